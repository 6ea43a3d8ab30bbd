//! Loops that walk along memory.

use super::{Change, Recurrences, are_apart, is_fast, is_read_only};
use hat_dialect::{FaultKind, For, MemoryAccess, Op, OpKind, Sign, Space};

const MAX_OPS: usize = 100;

/// The accesses in a loop that go to the next element in each iteration, and may move within a few iterations.
pub fn sequential_accesses<'c>(op: For<'c>) -> Vec<MemoryAccess<'c>> {
    let ops = op.body().walk();
    let accesses: Vec<_> = ops.iter().copied().filter_map(MemoryAccess::of).collect();
    let recurrences = Recurrences::new(op);
    // Accesses move past a check only if it cannot be theirs.
    let is_on_data = |check: Op<'c>| match check.keyword() {
        FaultKind::Index => check.operands().get(1).is_some_and(|&index| recurrences.change(index) == Change::Unknown),
        kind => kind == FaultKind::Divisor,
    };
    let plain = ops.iter().all(|&op| match op.kind() {
        OpKind::Read | OpKind::Write | OpKind::Prefetch | OpKind::If | OpKind::Yield => true,
        OpKind::Check => is_on_data(op),
        _ => op.is_pure(),
    });
    if !is_fast(op.0)
        || !plain
        || ops.len() > MAX_OPS
        || op.step().as_int() != Some(1)
        || op.counter().ty().bits() < Some(32)
    {
        return Vec::new();
    }
    let walks = |access: MemoryAccess<'c>| {
        let stays = access.op.parent() == Some(op.0) && recurrences.change(access.base) == Change::None;
        stays && recurrences.growth(access.offset) == Some(access.ty().size() as i64)
    };
    // An element that an iteration reads and then writes is no other iteration's.
    let movable = |access: MemoryAccess<'c>| {
        let near: Vec<_> = accesses.iter().copied().filter(|&other| !are_apart(access, other)).collect();
        match near[..] {
            _ if is_read_only(access) => true,
            _ if near.len() == 1 || near.iter().all(|other| !other.writes()) => access.space() == Space::Device,
            [read, write] => {
                let same_element = (read.base, read.offset, read.ty()) == (write.base, write.offset, write.ty());
                same_element
                    && !read.writes()
                    && write.writes()
                    && walks(read)
                    && walks(write)
                    && read.space() == Space::Device
            }
            _ => false,
        }
    };
    accesses.iter().copied().filter(|&access| walks(access) && movable(access)).collect()
}

/// The ops that make an `index` of a loop's counter, with the loop's sign. They step as evenly as the counter does.
pub fn counter_casts(op: For) -> Vec<Op> {
    let kind = if op.sign() == Sign::Signed { OpKind::IndexCast } else { OpKind::IndexCastUI };
    let users = op.counter().uses().into_iter().map(|user| user.op);
    users.filter(|user| user.kind() == kind && user.result().ty().is_index()).collect()
}
