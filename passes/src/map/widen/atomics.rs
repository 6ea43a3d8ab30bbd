//! Atomics of all lanes on one location, which are combined first.

use super::emitter::Emitter;
use crate::analysis::accumulators::combination;
use crate::rewrite::atomics::combine;
use hat_dialect::{Builder, MemoryAccess, Value};

impl<'c> Emitter<'_, 'c> {
    /// Builds a row's atomics on `place` as one, if nothing looks at the values in between. Gives a stand-in for those.
    pub fn combined_update(
        &self,
        b: Builder<'c>,
        access: MemoryAccess<'c>,
        place: [Value<'c>; 2],
        row: usize,
        active: Option<Value<'c>>,
    ) -> Option<Vec<Value<'c>>> {
        let how = combination(access)?;
        let all = self.vector(b, access.value?, row);
        let mut lanes = active.map_or(all, |active| b.select(active, all, b.int(all.ty(), how.identity().into())));
        for half in (0..self.lanes.ilog2()).rev().map(|bits| 1 << bits) {
            let [low, high] = [0, half].map(|start| b.shuffle(lanes, lanes, start..start + half));
            lanes = combine(b, access.op.keyword(), low, high);
        }
        let update = |b: Builder<'c>| _ = b.update(access.op.keyword(), place, b.lane(lanes, 0), None, None);
        match active {
            Some(active) => b.if_then(b.any(active), update),
            None => update(b),
        }
        Some(vec![b.zero(all.ty())])
    }
}
