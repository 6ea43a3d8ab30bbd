//! Atomics of all lanes on one location, which are combined first.

use super::emitter::Emitter;
use crate::analysis::accumulators::combination;
use crate::rewrite::atomics::combine;
use hat_dialect::{AtomicKind, Builder, MemoryAccess, Value};

impl<'c> Emitter<'_, 'c> {
    /// Builds a row's atomics on `place` as one, if it can. Gives what they find, or a stand-in if nothing looks.
    pub fn combined_update(
        &self,
        b: Builder<'c>,
        access: MemoryAccess<'c>,
        place: [Value<'c>; 2],
        row: usize,
        active: Option<Value<'c>>,
    ) -> Option<Vec<Value<'c>>> {
        let (combination, kind) = (combination(access), access.op.keyword());
        // A GPU's own assembler combines the additions of a warp.
        let takes_turns = kind == AtomicKind::Add && access.ty().is_integer() && self.target.has_simd();
        (combination.is_some() || takes_turns).then_some(())?;
        let (all, identity) = (self.vector(b, access.value?, row), combination.map_or(0, |how| how.identity()));
        let own = active.map_or(all, |active| b.select(active, all, b.int(all.ty(), identity.into())));
        let update = |b: Builder<'c>, lanes, lane| b.update(kind, place, b.lane(lanes, lane), None, None);
        if combination.is_some() {
            let total = self.total(b, kind, own);
            match active {
                Some(active) => b.if_then(b.any(active), |b| _ = update(b, total, 0)),
                None => _ = update(b, total, 0),
            }
            return Some(vec![b.zero(all.ty())]);
        }
        access.op.remark("the lanes add to this place with one atomic");
        let so_far = self.running_sums(b, own);
        let add = |b| update(b, so_far, self.lanes - 1);
        let first = match active {
            Some(active) => b.if_else(b.any(active), |b, any| vec![if any { add(b) } else { b.zero(access.ty()) }])[0],
            None => add(b),
        };
        Some(vec![b.add(b.splat(first, self.lanes), b.sub(so_far, own))])
    }

    /// All lanes combined into one.
    fn total(&self, b: Builder<'c>, kind: AtomicKind, all: Value<'c>) -> Value<'c> {
        (0..self.lanes.ilog2()).rev().map(|bits| 1 << bits).fold(all, |lanes, half| {
            let [low, high] = [0, half].map(|start| b.shuffle(lanes, lanes, start..start + half));
            combine(b, kind, low, high)
        })
    }

    /// The sum of each lane and those before it.
    fn running_sums(&self, b: Builder<'c>, all: Value<'c>) -> Value<'c> {
        let (lanes, zero) = (self.lanes, b.zero(all.ty()));
        let shifted = |sums, by: u32| b.shuffle(zero, sums, lanes - by..2 * lanes - by);
        (0..lanes.ilog2()).fold(all, |sums, bits| b.add(sums, shifted(sums, 1 << bits)))
    }
}
