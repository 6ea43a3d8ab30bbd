//! Prefetches: one for each cache line that the thread's work-items ask for, active or not.

use crate::map::widen::emitter::Emitter;
use crate::target::CACHE_LINE;
use hat_dialect::{Axis, Builder, Op};

/// How many of `count` places that lie `stride` apart share a cache line.
fn per_line(stride: Option<i64>, count: usize) -> usize {
    stride
        .map_or(1, |stride| (CACHE_LINE as u64).checked_div(stride.unsigned_abs()).map_or(count, |n| n.max(1) as usize))
}

impl<'c> Emitter<'_, 'c> {
    pub fn prefetch(&self, b: Builder<'c>, op: Op<'c>) {
        let (base, offset) = (op.operand(0), op.operand(1));
        // The copy for the edges runs too rarely to gain.
        if self.scope.shifted || !self.shapes.is_uniform(base) {
            return;
        }
        let [along_x, along_y] = [Axis::X, Axis::Y].map(|axis| self.shapes.shape(offset).along(axis).stride());
        let rows = self.row_count(offset);
        let rows_per_line = if self.folded { 1 } else { per_line(along_y, rows) };
        for row in (0..rows).step_by(rows_per_line) {
            let entry = self.entry(offset, row);
            for lane in (0..self.lanes).step_by(per_line(along_x, self.lanes as usize)) {
                let own = |stride: i64| b.add_int(entry, stride.wrapping_mul(lane.into()));
                b.prefetch(self.entry(base, 0), along_x.map_or_else(|| b.lane(entry, lane), own));
            }
        }
    }
}
