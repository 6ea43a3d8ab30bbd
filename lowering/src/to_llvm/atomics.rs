//! Atomics. One locks only where another thread may reach its memory.

use super::Gpu;
use super::llvm::Llvm;
use super::memory::address;
use hat_dialect::{AtomicKind, Builder, IntPredicate, MemoryAccess, Op, Sign, Space, Value};

/// Locking atomics on more lanes than this become a loop.
const MAX_UNROLLED_LANES: u32 = 16;

/// Converts a `hat.update`. If it is on an accumulator, `exclusive` says whether this thread has that to itself.
pub fn convert<'c>(op: Op<'c>, gpu: Option<&Gpu>, exclusive: Option<Value<'c>>) -> Vec<Value<'c>> {
    let (access, b) = (MemoryAccess::of(op).expect("an update is an access"), Builder::before(op));
    let update = Update { access, value: op.operand(2), address: address(Llvm(b), access) };
    match (op.keyword(), gpu, exclusive) {
        (Space::Thread | Space::Threadgroup, None, _) => vec![update.unshared(b)],
        (_, None, Some(exclusive)) => {
            b.if_else(exclusive, |b, own| vec![if own { update.unshared(b) } else { update.in_turn(b, Some("")) }])
        }
        (_, None, None) => vec![update.in_turn(b, Some(""))],
        (Space::Thread, Some(_), _) => vec![update.in_turn(b, None)],
        (Space::Threadgroup, Some(gpu), _) => vec![update.in_turn(b, Some(gpu.group_scope))],
        (_, Some(gpu), _) => vec![update.in_turn(b, Some(gpu.device_scope))],
    }
}

#[derive(Clone, Copy)]
struct Update<'c> {
    access: MemoryAccess<'c>,
    value: Value<'c>,
    /// A pointer for each lane.
    address: Value<'c>,
}

impl<'c> Update<'c> {
    /// Each active lane after the other, locking in `scope` if there is one.
    fn in_turn(self, b: Builder<'c>, scope: Option<&str>) -> Value<'c> {
        let (access, kind) = (self.access, self.access.op.keyword());
        let one = |b: Builder<'c>, pick: &dyn Fn(Value<'c>) -> Value<'c>| {
            let (address, value, expected) = (pick(self.address), pick(self.value), access.expected.map(pick));
            if let Some(scope) = scope {
                return Llvm(b).atomic(kind, address, value, expected, scope);
            }
            let old = Llvm(b).load(address, value.ty(), 4);
            Llvm(b).store(updated(b, kind, old, value, expected), address, 4);
            old
        };
        let Some(lanes) = self.value.ty().lanes() else { return one(b, &|scalar| scalar) };
        if access.mask.is_none() && (lanes <= MAX_UNROLLED_LANES || scope.is_none()) {
            return b.vector_of(&(0..lanes).map(|lane| one(b, &|vector| b.lane(vector, lane))).collect::<Vec<_>>());
        }
        let bounds = [b.index(0), b.index(lanes.into()), b.index(1)];
        b.for_loop(Sign::Signed, bounds, &[b.zero(self.value.ty())], |b, lane, old| {
            let active = access.mask.map_or(b.bool(true), |mask| b.lane_at(mask, lane));
            b.if_else(active, |b, active| match active {
                true => vec![b.with_lane_at(old[0], lane, one(b, &|vector| b.lane_at(vector, lane)))],
                false => old.to_vec(),
            })
        })[0]
    }

    /// On a CPU, for memory that only this thread reaches.
    fn unshared(self, b: Builder<'c>) -> Value<'c> {
        let (mut access, ty, l) = (self.access, self.value.ty(), Llvm(b));
        let offsets = access.offset.constant().and_then(|offsets| offsets.as_bits()).unwrap_or_default();
        let neighbours = access.base.ty().lanes().is_none()
            && offsets.iter().copied().eq((0..).step_by(4).take(ty.lanes().unwrap_or(0) as usize));
        if neighbours && offsets.len() > 1 && access.mask.is_none() {
            let old = l.load(access.base, ty, 4);
            l.store(updated(b, access.op.keyword(), old, self.value, access.expected), access.base, 4);
            return old;
        }
        let Some(mask) = access.mask.take() else { return self.in_turn(b, None) };
        // Inactive lanes update a spare word, which costs less than a branch for each lane.
        let top = Llvm(Builder::at_start(access.op.function().expect("an update is in a function").body()));
        let spare = top.alloca(4, 4, 0);
        top.store(top.0.zero(ty.lane()), spare, 4);
        let spare = l.address(spare, b.zero(ty.with_lane(b.ir().index())), 1);
        let address = l.value("llvm.select", &[mask, self.address, spare], self.address.ty(), &[]);
        Self { access, address, ..self }.in_turn(b, None)
    }
}

/// What an atomic leaves in memory.
fn updated<'c>(
    b: Builder<'c>,
    kind: AtomicKind,
    old: Value<'c>,
    value: Value<'c>,
    expected: Option<Value<'c>>,
) -> Value<'c> {
    match expected {
        Some(expected) => b.select(b.cmp(IntPredicate::Eq, old, expected), value, old),
        None => hat_passes::accumulators::combine(b, kind, old, value),
    }
}
