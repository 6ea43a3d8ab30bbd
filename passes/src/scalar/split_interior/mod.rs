//! `hat-split-interior`: gives the work-items for which no subscript is clamped or wrapped a copy of the code
//! without the clamps.
//!
//! A stencil keeps its neighbours inside the image with `min`, `max`, `%`, a select or a branch, which changes nothing
//! away from the edges. In the copy its subscripts differ by constants again, so checks merge and accesses are contiguous.
//! The pass leaves alone kernels with barriers, code with loops, and limits that most work-items would reach.
//! It finds a clamp that is written with `if` only after `hat-flatten-branches`.

mod clamps;

use crate::analysis::stage::work_item_kernels;
use crate::analysis::{LIKELY, id_behind, recompute};
use crate::rewrite::simplify;
use crate::step::Step;
use clamps::{Clamp, Clamps, Need};
use hat_dialect::{Axis, Builder, Entry, IntPredicate, Mapping, Op, OpKind, Stage, Value};
use rustc_hash::FxHashSet;

pub static PASS: Step = Step {
    name: "hat-split-interior",
    summary: "Give the work-items whose subscripts need no clamping a copy of the code without it",
    needs: Stage::Checked,
    run: |root, _| {
        work_item_kernels(root).into_iter().for_each(split);
        Ok(())
    },
    ..Step::PLAIN
};

/// A larger kernel is not worth the time that a copy takes to compile.
const MAX_OPS: usize = 3000;

fn split(entry: Entry) {
    let ops = entry.0.body().walk();
    let unsuitable = |op: &Op| op.kind().is_convergent() || op.attr(LIKELY).is_some();
    if ops.len() > MAX_OPS || entry.is_once() || ops.iter().any(unsuitable) {
        return;
    }
    let clamps = Clamps::new(entry);
    let along_x = |origin| id_behind(origin).is_none_or(|id| id.keyword::<Axis>() == Axis::X);
    if let Some(tail) = clamps.tail().filter(|_| clamps.found.iter().any(|clamp| along_x(clamp.at.origin))) {
        clamps.found[0].op.remark("work-items away from the edges run a copy without this clamp");
        clamps.rewrite(&tail);
        match clamps.found.iter().any(|clamp| clamp.outcome.is_some()) {
            true => simplify::simplify(entry.0),
            false => entry.op().erase_dead_code(),
        }
    }
}

impl<'c> Clamps<'c> {
    /// The ops from the first clamp to the end of the innermost block that holds them all, if the test can come first.
    fn tail(&self) -> Option<Vec<Op<'c>>> {
        let holds_all = |op: &Op<'c>| {
            self.found.iter().all(|clamp| {
                clamp.op.ancestors().any(|outer| outer.parent().is_some() && outer.parent_block() == op.parent_block())
            })
        };
        let first = self.found.first()?.op.ancestors().take_while(|op| op.kind() != OpKind::Func).find(holds_all)?;
        let tail: Vec<_> = first.parent_block().body().into_iter().skip_while(|&op| op != first).collect();

        let is_loop = |op: Op| op.kind().is_loop();
        let mut late = FxHashSet::default();
        for op in tail.iter().flat_map(|op| op.walk()) {
            if !op.is_pure() || op.operands().iter().any(|value| late.contains(value)) {
                late.extend(op.results());
            }
        }
        let early = self.found.iter().all(|clamp| !late.contains(&clamp.op.result()));
        let loops = first.ancestors().chain(tail.iter().flat_map(|op| op.walk())).any(is_loop);
        (early && !loops).then_some(tail)
    }

    fn rewrite(&self, tail: &[Op<'c>]) {
        let (end, inside): (_, FxHashSet<_>) =
            (tail[0].parent_block().terminator(), tail.iter().flat_map(|op| op.walk()).collect());
        let (b, mut ahead) = (Builder::before(end).at(self.found[0].op.location()), Mapping::default());
        let in_tail = |value: Value<'c>| value.op().is_some_and(|op| inside.contains(&op));
        // The tests of later clamps may take the earlier ones to have passed.
        for Clamp { op, at, outcome, .. } in &self.found {
            let origin = recompute(b, at.origin, &mut ahead, &in_tail);
            ahead.set(op.result(), outcome.map_or_else(|| b.add_int(origin, at.shift), |outcome| b.bool(outcome)));
        }
        let interior: Vec<_> = self.found.iter().map(|clamp| ahead.get(clamp.op.result())).collect();
        let holds = all(b, &self.conditions(b, &mut |value| recompute(b, value, &mut ahead, &in_tail)));

        let results = b.if_else(holds, |b, holds| {
            let mut mapping = Mapping::default();
            for &op in tail {
                let copy = b.copy(op, &mut mapping);
                for (old, new) in op.walk().into_iter().zip(copy.walk()).filter(|_| holds) {
                    if let Some(position) = self.found.iter().position(|clamp| clamp.op == old) {
                        new.result().replace_uses(interior[position]);
                        mapping.set(old.result(), interior[position]);
                    }
                }
            }
            mapping.get_all(&end.operands())
        });
        end.set_operands(&results);
        let branch = end.parent_block().body().pop().expect("the branch was built there");
        branch.set_attr(LIKELY, b.ir().unit_attr());
        tail.iter().for_each(|op| op.erase());
    }

    /// Builds what all clamps need. Of the coordinates with one origin, the two outermost decide.
    fn conditions(&self, b: Builder<'c>, early: &mut dyn FnMut(Value<'c>) -> Value<'c>) -> Vec<Value<'c>> {
        let (mut conditions, mut seen) = (Vec::new(), FxHashSet::default());
        for origin in self.found.iter().map(|clamp| clamp.at.origin).filter(|&origin| seen.insert(origin)) {
            let own = || self.found.iter().filter(|clamp| clamp.at.origin == origin);
            let (least, most) =
                own().fold((0, 0), |(least, most), clamp| (clamp.at.shift.min(least), clamp.at.shift.max(most)));
            let [lowest, highest] = [least, most].map(|shift| b.add_int(early(origin), shift));
            let at_least = |value: Value<'c>, floor| b.cmp(IntPredicate::Sge, value, b.int(value.ty(), floor));
            let mut needs = vec![Need::AtLeast(0)];
            for need in own().flat_map(|clamp| &clamp.needs) {
                if !needs.contains(need) {
                    needs.push(*need);
                }
            }
            conditions.push(at_least(highest, 0));
            conditions.extend(needs.into_iter().map(|need| match need {
                Need::AtLeast(floor) => at_least(lowest, floor),
                Need::Within(predicate, limit) => b.cmp(predicate, highest, early(limit)),
                Need::Outcome(condition, true) => early(condition),
                Need::Outcome(condition, false) => b.not(early(condition)),
                Need::NotNegative(sum) => at_least(early(sum), 0),
            }));
        }
        conditions
    }
}

/// The conjunction as a balanced tree, which the analyses follow to its leaves.
fn all<'c>(b: Builder<'c>, conditions: &[Value<'c>]) -> Value<'c> {
    match conditions.split_at(conditions.len() / 2) {
        ([], only) => only[0],
        (left, right) => b.and(all(b, left), all(b, right)),
    }
}
