//! Atomics, lane by lane. The back end says which of them lock, and in what scope.

use super::llvm::Llvm;
use super::memory::address;
use hat_dialect::{AtomicKind, Builder, IntPredicate, MemoryAccess, Op, Sign, Space, Value};

/// Locking atomics on more lanes than this become a loop.
const MAX_UNROLLED_LANES: u32 = 16;

/// A `hat.update` with its addresses worked out.
#[derive(Clone, Copy)]
pub struct Update<'c> {
    pub access: MemoryAccess<'c>,
    pub space: Space,
    pub value: Value<'c>,
    /// A pointer for each lane.
    pub address: Value<'c>,
}

impl<'c> Update<'c> {
    pub fn of(op: Op<'c>) -> Self {
        let access = MemoryAccess::of(op).expect("an update is an access");
        Self { access, space: op.keyword(), value: op.operand(2), address: address(Llvm(Builder::before(op)), access) }
    }

    /// Each active lane after the other, locking in `scope` if there is one.
    pub fn in_turn(self, b: Builder<'c>, scope: Option<&str>) -> Value<'c> {
        let kind = self.access.op.keyword();
        self.by_lane(b, scope.is_some(), |b, address, value, expected| {
            if let Some(scope) = scope {
                return Llvm(b).atomic(kind, address, value, expected, scope);
            }
            let old = Llvm(b).load(address, value.ty(), value.ty().size());
            Llvm(b).store(updated(b, kind, old, value, expected), address, value.ty().size());
            old
        })
    }

    /// The same with what `build` makes of each lane's address, value and expected value.
    pub fn by_lane(
        self,
        b: Builder<'c>,
        locks: bool,
        build: impl Fn(Builder<'c>, Value<'c>, Value<'c>, Option<Value<'c>>) -> Value<'c>,
    ) -> Value<'c> {
        let access = self.access;
        let one = |b: Builder<'c>, pick: &dyn Fn(Value<'c>) -> Value<'c>| {
            build(b, pick(self.address), pick(self.value), access.expected.map(pick))
        };
        let Some(lanes) = self.value.ty().lanes() else { return one(b, &|scalar| scalar) };
        if access.mask.is_none() && (lanes <= MAX_UNROLLED_LANES || !locks) {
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
}

/// What an atomic leaves in memory.
pub fn updated<'c>(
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
