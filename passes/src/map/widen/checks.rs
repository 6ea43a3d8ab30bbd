//! Checks. One that fails in any lane names the first such work-item, and ends the whole thread.

use super::emitter::Emitter;
use super::mask::{Mask, both, first_lane};
use crate::analysis::{Step, Test};
use hat_dialect::{Axis, Builder, Op, OpKind, Sign, Value};

impl<'c> Emitter<'_, 'c> {
    /// A `hat.check`, or a `hat.fault`, which is a check that never holds.
    pub fn check(&self, b: Builder<'c>, op: Op<'c>, mask: &Mask<'c>) {
        let condition = (op.kind() == OpKind::Check).then(|| op.operand(0));
        if condition.is_some_and(|condition| self.scope.decided.get(&condition) == Some(&true)) {
            return;
        }
        match condition.and_then(|condition| Test::new(condition, true, self.shapes)).filter(|_| self.lanes > 1) {
            Some(test) => {
                b.if_then(b.not(self.holds_for_all(b, &test, self.lanes)), |b| self.check_lanes(b, op, condition, mask))
            }
            None => self.check_lanes(b, op, condition, mask),
        }
    }

    fn check_lanes(&self, b: Builder<'c>, op: Op<'c>, condition: Option<Value<'c>>, mask: &Mask<'c>) {
        let details = &op.operands()[if condition.is_some() { 1 } else { 3 }..];
        for row in 0..condition.map_or(1, |condition| self.row_count(condition)).max(mask.rows()) {
            let fails = condition.map_or_else(|| b.bool(true), |condition| b.not(self.again(b, condition, row, 3)));
            let fails = mask.for_copy(b, row, self.rows).map_or(fails, |active| both(b, fails, active));
            b.if_then(b.any(fails), |b| {
                let lane = first_lane(b, Some(fails));
                let work_item = if self.is_flat {
                    [0, 1, 2].map(|axis| self.one_lane(b, op.operand(axis), row, lane))
                } else {
                    let [x, y, z] = [Axis::X, Axis::Y, Axis::Z].map(|axis| self.id(b, OpKind::GlobalId, axis, row));
                    [b.add(x, lane), y, z]
                };
                let details: Vec<_> = details.iter().map(|&detail| self.one_lane(b, detail, row, lane)).collect();
                b.fault(op.keyword(), work_item, &details);
            });
        }
    }

    /// A condition computed anew, so that the vectors for it are not built on the fast path.
    fn again(&self, b: Builder<'c>, condition: Value<'c>, row: usize, depth: u32) -> Value<'c> {
        match condition.op().filter(|_| depth > 0 && self.step(condition) == Step::Varying).map(|op| (op.kind(), op)) {
            Some((OpKind::CmpI, op)) => self.compute_row(b, op, row)[0],
            Some((kind @ (OpKind::OrI | OpKind::AndI), op)) => {
                let [x, y] = [0, 1].map(|position| self.fill(b, self.again(b, op.operand(position), row, depth - 1)));
                b.binary(kind, x, y)
            }
            _ => self.entry(condition, row),
        }
    }

    /// The value that one work-item has.
    pub fn one_lane(&self, b: Builder<'c>, value: Value<'c>, row: usize, lane: Value<'c>) -> Value<'c> {
        let cast = value.op().filter(|op| matches!(op.kind(), OpKind::IndexCast | OpKind::IndexCastUI));
        match (cast, self.step(value)) {
            (_, Step::Uniform) => self.entry(value, row),
            (Some(cast), _) => b.like(cast, &[self.one_lane(b, cast.operand(0), row, lane)], &[value.ty()]).result(),
            (_, Step::Stride(stride)) => {
                b.add(self.entry(value, row), b.mul_int(b.resize(Sign::Unsigned, lane, value.ty()), stride))
            }
            _ => b.lane_at(self.entry(value, row), lane),
        }
    }
}
