//! Loops that walk along memory.

use super::{Recurrences, are_apart, is_fast, is_read_only};
use hat_dialect::{For, MemoryAccess, OpKind, Space};

const MAX_OPS: usize = 80;

/// The accesses in a loop that go to the next element in each iteration, and may move within a few iterations.
pub fn sequential_accesses<'c>(op: For<'c>) -> Vec<MemoryAccess<'c>> {
    let ops = op.body().walk();
    let accesses: Vec<_> = ops.iter().copied().filter_map(MemoryAccess::of).collect();
    let plain = ops.iter().all(|op| {
        op.is_pure()
            || matches!(op.kind(), OpKind::Read | OpKind::Write | OpKind::Prefetch | OpKind::If | OpKind::Yield)
    });
    if !is_fast(op.0)
        || !plain
        || ops.len() > MAX_OPS
        || op.step().as_int() != Some(1)
        || op.counter().ty().bits() < Some(32)
    {
        return Vec::new();
    }
    let recurrences = Recurrences::new(op);
    let walks = |access: MemoryAccess<'c>| {
        access.op.parent() == Some(op.0) && recurrences.growth(access.offset) == Some(access.ty().size() as i64)
    };
    // An element that an iteration reads and then writes is no other iteration's.
    let movable = |access: MemoryAccess<'c>| {
        let near: Vec<_> = accesses.iter().copied().filter(|&other| !are_apart(access, other)).collect();
        match near[..] {
            _ if is_read_only(access) => true,
            [_] => access.space() == Space::Device,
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
