//! Branches and loops.

use super::emitter::Emitter;
use super::mask::{Mask, both, pick};
use crate::analysis::{Guard, LIKELY, Test, is_trivial};
use hat_dialect::{Builder, For, If, Op, OpKind, Type, Value, While};

impl<'c> Emitter<'_, 'c> {
    fn all_types(&self, values: &[Value<'c>]) -> Vec<Type<'c>> {
        values.iter().flat_map(|&value| self.types(value)).collect()
    }

    /// One side of a branch, and the entries that it yields.
    fn side(&mut self, b: Builder<'c>, op: If<'c>, taken: bool, mask: &Mask<'c>) -> Vec<Value<'c>> {
        let Some(block) = (if taken { Some(op.then_block()) } else { op.else_block() }) else { return Vec::new() };
        self.block(b, block, mask);
        self.flow(b, &block.terminator().operands(), &op.0.results())
    }

    pub fn branch(&mut self, b: Builder<'c>, op: Op<'c>, mask: &Mask<'c>) {
        // The test of the first lane is what lets `hat-split-barriers` leave out the threads that fail it.
        let divergent =
            |guard: &Guard<'c>| self.shapes.is_uniform(guard.bound) && !self.shapes.is_uniform(op.operand(0));
        match Guard::of(op).filter(divergent).filter(|_| !self.target.has_threads()) {
            Some(Guard { id, bound, predicate }) => {
                let first_passes = b.cmp(predicate, self.entry(id, 0), self.entry(bound, 0));
                b.if_then(first_passes, |b| self.sides(b, If(op), mask));
            }
            None => self.sides(b, If(op), mask),
        }
    }

    fn sides(&mut self, b: Builder<'c>, op: If<'c>, mask: &Mask<'c>) {
        let condition = op.condition();
        let entries = if let Some(&taken) = self.scope.decided.get(&condition) {
            self.side(b, op, taken, mask)
        } else if self.shapes.is_uniform(condition) {
            b.if_else(self.entry(condition, 0), |b, taken| self.side(b, op, taken, mask))
        } else if let Some(all) = self.unanimous(b, op, mask) {
            b.if_else(all, |b, all| {
                if !all {
                    return self.masked_branch(b, op, mask);
                }
                if op.0.ancestors().any(|outer| outer.kind().is_loop()) {
                    b.block().parent().set_attr(LIKELY, b.ir().unit_attr());
                }
                self.side(b, op, true, mask)
            })
        } else {
            self.masked_branch(b, op, mask)
        };
        self.bind(&op.0.results(), &entries);
    }

    /// Where masks are slow, a scalar test that every work-item takes the branch.
    fn unanimous(&self, b: Builder<'c>, op: If<'c>, mask: &Mask<'c>) -> Option<Value<'c>> {
        let pays = (!self.target.has_fast_masks || self.row_count(op.condition()) > 1) && !is_trivial(op.then_block());
        let test = Test::new(op.condition(), true, self.shapes).filter(|_| pays && mask.is_full())?;
        op.0.find(OpKind::Subgroup).is_empty().then_some(())?;
        Some(self.holds_for_all(b, &test, self.lanes))
    }

    fn masked_branch(&mut self, b: Builder<'c>, op: If<'c>, mask: &Mask<'c>) -> Vec<Value<'c>> {
        let (holds, types) = (self.entries(op.condition()), self.all_types(&op.0.results()));
        let trivial: Vec<_> = op.0.blocks().into_iter().map(is_trivial).collect();
        if self.target.has_simd() && trivial.len() == 2 && trivial[0] != trivial[1] {
            return self.one_side(b, op, trivial[1], &holds, mask);
        }
        let mut sides = Vec::new();
        for (block, taken) in op.0.blocks().into_iter().zip([true, false]) {
            if is_trivial(block) {
                sides.push(self.side(b, op, taken, mask));
                continue;
            }
            let lanes: Vec<_> = holds.iter().map(|&row| if taken { row } else { b.not(row) }).collect();
            let inner = mask.and(b, &lanes);
            sides.push(b.if_else(inner.any(b), |b, any| {
                if any { self.side(b, op, taken, &inner) } else { types.iter().map(|&ty| b.zero(ty)).collect() }
            }));
        }
        self.blend(b, &holds, &op.0.results(), &sides[0], &sides[sides.len() - 1])
    }

    /// A branch in which only the side for `taken` does much. Where no lane takes that, nothing is blended either.
    fn one_side(
        &mut self,
        b: Builder<'c>,
        op: If<'c>,
        taken: bool,
        holds: &[Value<'c>],
        mask: &Mask<'c>,
    ) -> Vec<Value<'c>> {
        let other = self.side(b, op, !taken, mask);
        let lanes: Vec<_> = holds.iter().map(|&row| if taken { row } else { b.not(row) }).collect();
        let inner = mask.and(b, &lanes);
        b.if_else(inner.any(b), |b, any| {
            if !any {
                return other.clone();
            }
            let own = self.side(b, op, taken, &inner);
            self.blend(b, &lanes, &op.0.results(), &own, &other)
        })
    }

    /// For the entries of `values`: `yes` where the condition holds, else `no`.
    fn blend(
        &self,
        b: Builder<'c>,
        holds: &[Value<'c>],
        values: &[Value<'c>],
        yes: &[Value<'c>],
        no: &[Value<'c>],
    ) -> Vec<Value<'c>> {
        let rows = values.iter().flat_map(|&value| 0..self.row_count(value));
        rows.zip(yes.iter().zip(no)).map(|(row, (&yes, &no))| b.select(pick(holds, row), yes, no)).collect()
    }

    /// An `scf.for`, whose bounds are uniform by now.
    pub fn counted_loop(&mut self, b: Builder<'c>, op: Op<'c>, mask: &Mask<'c>) {
        let old = For(op);
        let [lower, upper, step] = [old.lower(), old.upper(), old.step()].map(|bound| self.entry(bound, 0));
        let inits = self.flow(b, &old.inits(), &old.carried());
        let (lower, inits) = mask.is_full().then(|| self.walk_rows(b, old, &inits)).flatten().unwrap_or((lower, inits));
        let new = b.open_for(old.sign(), [lower, upper, step], &inits);
        let inner = b.inside(new.body());
        self.bind(&old.body().arguments(), &new.body().arguments());
        self.block(inner, old.body(), mask);
        inner.yield_values(&self.flow(inner, &old.body().terminator().operands(), &old.carried()));
        self.bind(&op.results(), &new.0.results());
    }

    pub fn general_loop(&mut self, b: Builder<'c>, op: Op<'c>, mask: &Mask<'c>) {
        let old = While(op);
        let (params, passed) = (old.before().arguments(), old.after().arguments());
        // A divergent loop also carries which work-items still run, and the results of those that have left. What
        // else it carries for them goes on changing, and is never looked at.
        let divergent = !self.shapes.is_uniform(old.condition());
        let kept: Vec<_> = op.results().into_iter().filter(|result| divergent && result.is_used()).collect();
        let running = if divergent { self.types(old.condition()) } else { Vec::new() };
        let extra_inits =
            running.iter().map(|&ty| b.int(ty, 1)).chain(self.all_types(&kept).into_iter().map(|ty| b.zero(ty)));
        let extra_inits: Vec<_> = extra_inits.collect();
        let inits = self.flow(b, &op.operands(), &params);
        let inits = mask.is_full().then(|| self.in_lockstep(b, old, &inits)).flatten().unwrap_or(inits);
        let inits = [inits, extra_inits].concat();
        let new = b.open_while(&inits, &[self.all_types(&passed), running.clone(), self.all_types(&kept)].concat());
        let (before, after) = (b.inside(new.before()), b.inside(new.after()));
        let within = |b, running: &[Value<'c>]| if divergent { mask.and(b, running) } else { mask.clone() };

        let arguments = new.before().arguments();
        let (ran, so_far) = self.bind(&params, &arguments).split_at(running.len());
        self.block(before, old.before(), &within(before, ran));
        // A uniform part of the condition ends the loop for all, so it stays out of the mask.
        let parts =
            old.condition().defined_by(OpKind::AndI).filter(|_| divergent).map(Op::operands).unwrap_or_default();
        let common = parts.iter().position(|&part| self.shapes.is_uniform(part));
        let holds = self.entries(common.map_or(old.condition(), |common| parts[1 - common]));
        let runs: Vec<_> = ran.iter().zip(&holds).map(|(&ran, &holds)| both(before, ran, holds)).collect();
        let leaving: Vec<_> = kept.iter().map(|result| old.forwarded()[result.position()]).collect();
        let results = self.blend(before, ran, &kept, &self.flow(before, &leaving, &kept), so_far);
        let goes_on = if divergent { within(before, &runs).any(before) } else { holds[0] };
        let goes_on = common.map_or(goes_on, |common| before.and(self.entry(parts[common], 0), goes_on));
        before.condition(goes_on, &[self.flow(before, &old.forwarded(), &passed), runs, results].concat());

        let arguments = new.after().arguments();
        let extra = self.bind(&passed, &arguments);
        self.block(after, old.after(), &within(after, &extra[..running.len()]));
        after.yield_values(&[&self.flow(after, &old.after().terminator().operands(), &params), extra].concat());

        let results = new.0.results();
        if divergent {
            self.bind(&kept, &results[results.len() - self.all_types(&kept).len()..]);
        } else {
            self.bind(&op.results(), &results);
        }
    }
}
