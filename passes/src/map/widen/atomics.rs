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
        let Some(how) = combination(access) else { return self.tickets(b, access, place, row, active) };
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

    /// Integer additions, as if the lanes took turns. A GPU's own assembler combines those of a warp.
    fn tickets(
        &self,
        b: Builder<'c>,
        access: MemoryAccess<'c>,
        place: [Value<'c>; 2],
        row: usize,
        active: Option<Value<'c>>,
    ) -> Option<Vec<Value<'c>>> {
        let adds = access.op.keyword::<AtomicKind>() == AtomicKind::Add && access.ty().is_integer();
        (adds && self.target.has_simd()).then_some(())?;
        access.op.remark("the lanes add to this place with one atomic");
        let (lanes, all) = (self.lanes, self.vector(b, access.value?, row));
        let zero = b.zero(all.ty());
        let own = active.map_or(all, |active| b.select(active, all, zero));
        let so_far = (0..lanes.ilog2())
            .fold(own, |sums, bits| b.add(sums, b.shuffle(zero, sums, (0..lanes).map(|at| lanes + at - (1 << bits)))));
        let update = |b: Builder<'c>| b.update(AtomicKind::Add, place, b.lane(so_far, lanes - 1), None, None);
        let first = match active {
            Some(active) => {
                b.if_else(b.any(active), |b, any| vec![if any { update(b) } else { b.zero(access.ty()) }])[0]
            }
            None => update(b),
        };
        Some(vec![b.add(b.splat(first, lanes), b.sub(so_far, own))])
    }
}
