//! On a CPU, loops with bounds for each work-item, such as a grid-stride loop or one over a window or a chunk.
//!
//! Neighbouring work-items often leave such a loop at nearly the same time. So it first runs without masks for as long
//! as all of them do, and the masked loop only finishes.

use crate::analysis::Test;
use crate::analysis::registers::{compared, ends_together};
use crate::map::widen::emitter::Emitter;
use crate::map::widen::mask::Mask;
use hat_dialect::{Builder, IntPredicate, Value, While};

/// All lanes must lie within a small part of the type.
const MAX_STRIDE: i64 = 1 << 16;

impl<'c> Emitter<'_, 'c> {
    /// Builds the iterations that all work-items make, and gives what the loop carries after them.
    pub fn in_lockstep(&mut self, b: Builder<'c>, old: While<'c>, inits: &[Value<'c>]) -> Option<Vec<Value<'c>>> {
        let condition = old.condition();
        let is_divergent = !self.shapes.is_uniform(condition);
        let has_bound = compared(old)?.into_iter().any(|side| !side.is_inside(old.0) && side.as_int().is_none());
        (self.target.has_simd() && is_divergent && (has_bound || ends_together(old, self.shapes))).then_some(())?;

        old.0.remark("this loop runs without masks until its first work-item leaves");
        let (params, passed, all) = (old.before().arguments(), old.after().arguments(), Mask::default());
        let new = b.open_while(inits, &inits.iter().map(|init| init.ty()).collect::<Vec<_>>());
        let (before, after) = (b.inside(new.before()), b.inside(new.after()));
        self.bind(&params, &new.before().arguments());
        self.block(before, old.before(), &all);
        before.condition(self.all_go_on(before, condition), &new.before().arguments());

        self.bind(&params, &new.after().arguments());
        self.block(after, old.before(), &all);
        self.bind(&passed, &self.flow(after, &old.forwarded(), &passed));
        self.block(after, old.after(), &all);
        after.yield_values(&self.flow(after, &old.after().terminator().operands(), &params));
        Some(new.0.results())
    }

    /// Builds a sufficient test that a comparison holds for all work-items.
    fn all_go_on(&self, b: Builder<'c>, condition: Value<'c>) -> Value<'c> {
        if let Some(test) = Test::new(condition, true, self.shapes) {
            return self.holds_for_all(b, &test, self.lanes);
        }
        let compare = condition.op().expect("it is a comparison");
        let (predicate, sides) = (compare.keyword::<IntPredicate>(), [compare.operand(0), compare.operand(1)]);
        let is_near = |stride: &i64| (1..=MAX_STRIDE).contains(stride) && sides[0].ty().bits() >= Some(32);
        let stride =
            self.step(sides[0]).stride().filter(|_| self.step(sides[0]) == self.step(sides[1])).filter(is_near);
        let row = |row| match stride.zip(predicate.sign()).filter(|_| self.lanes > 1) {
            // Values that step alike compare as their first lanes do, unless one wraps.
            Some((stride, sign)) => {
                let ([x, y], span) = (sides.map(|side| self.entry(side, row)), stride * i64::from(self.lanes - 1));
                let rises = |first| b.cmp(IntPredicate::less(sign), first, b.add_int(first, span));
                b.and(b.cmp(predicate, x, y), b.and(rises(x), rises(y)))
            }
            None => b.all(self.entry(condition, row)),
        };
        (0..self.row_count(condition)).map(row).fold(b.bool(true), |all, next| b.and(all, next))
    }
}
