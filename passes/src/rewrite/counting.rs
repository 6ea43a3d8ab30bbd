//! An `scf.while` that counts, and the `scf.for` that means the same.

use crate::analysis::{Linear, Ranges, is_invariant, is_read_only, recompute, wrap};
use hat_dialect::{Builder, For, IntPredicate, Mapping, MemoryAccess, Op, OpKind, Sign, Type, Value, While};
use rustc_hash::FxHashSet;

/// The greatest integer of a type.
pub fn greatest(sign: Sign, ty: Type) -> u64 {
    wrap(u64::MAX, ty) >> u32::from(sign == Sign::Signed)
}

/// A loop that moves a counter towards a fixed bound: up by a fixed step, or down by 1.
pub struct Counting<'c> {
    pub op: While<'c>,
    /// The ops before the test, none of which depends on the loop.
    invariant: Vec<Op<'c>>,
    counter: Value<'c>,
    /// How the counter compares with the bound while the loop goes on.
    test: IntPredicate,
    pub bound: Value<'c>,
    /// `None` if the counter goes down.
    pub step: Option<Value<'c>>,
}

impl<'c> Counting<'c> {
    pub fn of(op: While<'c>) -> Option<Self> {
        use IntPredicate::*;
        let mut invariant = op.before().body();
        let compare = invariant.pop().filter(|test| test.kind() == OpKind::CmpI && test.result() == op.condition())?;
        let is_carried = |value: Value<'c>| value.op().is_none() && value.block() == op.before();
        let (test, counter, bound) = match (compare.keyword::<IntPredicate>(), compare.operand(0), compare.operand(1)) {
            (test, left, right) if is_carried(left) => (test, left, right),
            (test, left, right) => (test.swapped(), right, left),
        };
        let mut fixed = FxHashSet::default();
        for &inner in &invariant {
            let is_constant_read = MemoryAccess::of(inner).is_some_and(is_read_only);
            let repeats = inner.is_pure() || inner.kind() == OpKind::Check || is_constant_read;
            let is_known = |value: &Value<'c>| fixed.contains(value) || !value.is_inside(op.0);
            (repeats && inner.operands().iter().all(is_known)).then_some(())?;
            fixed.extend(inner.results());
        }
        let plain = is_carried(counter) && op.forwarded().into_iter().all(is_carried) && counter.ty().bits() > Some(1);
        (plain && (fixed.contains(&bound) || !bound.is_inside(op.0))).then_some(())?;

        let is_counter =
            |value: Value<'c>| value.op().is_none() && value.block() == op.after() && value.incoming() == [counter];
        let next = counter.incoming()[1];
        let sum = Linear::of(next);
        let change = matches!(sum.terms[..], [(term, 1)] if is_counter(term)).then_some(sum.constant);
        let step = match (test, change) {
            (Sgt | Ugt | Sge | Uge | Ne, Some(-1)) => None,
            (Slt | Ult | Sle | Ule, _) | (Ne, Some(1)) => {
                let terms = next.defined_by(OpKind::AddI)?.operands();
                let step = terms[1 - terms.iter().position(|&term| is_counter(term))?];
                // Upstream's verifier refuses a constant step that is not positive.
                (step.as_int().is_none_or(|step| step > 0) && is_invariant(step, op.0)).then_some(())?;
                Some(step)
            }
            _ => return None,
        };
        Some(Self { op, invariant, counter, test, bound, step })
    }

    /// For a test with `<=` or `>=`: its sign, and the bound that every counter would pass.
    pub fn endless_bound(&self) -> Option<(Sign, i64)> {
        use IntPredicate::*;
        let sign = self.test.sign().filter(|_| matches!(self.test, Sle | Ule | Sge | Uge))?;
        let greatest = greatest(sign, self.bound.ty()) as i64;
        Some((sign, if self.goes_up() { greatest } else { !greatest & -i64::from(sign == Sign::Signed) }))
    }

    pub fn start(&self) -> Value<'c> {
        self.op.0.operand(self.counter.position())
    }

    pub fn goes_up(&self) -> bool {
        self.step.is_some()
    }

    /// Whether the bound is known not to be the endless one.
    pub fn has_room(&self, ranges: &Ranges<'c>) -> bool {
        match self.endless_bound() {
            Some((sign, _)) => is_short_of_end(self.bound, sign, self.goes_up(), ranges, 3),
            None => true,
        }
    }

    /// Moves what the test computes to before the loop.
    pub fn hoist_bound(&mut self) {
        self.invariant.drain(..).for_each(|inner| Builder::before(self.op.0).take(inner));
    }

    /// Replaces the loop, whose bound must not be the endless one.
    pub fn close(mut self) {
        self.hoist_bound();
        let (op, b, ty) = (self.op, Builder::before(self.op.0), self.bound.ty());
        let (inits, sources) = (op.0.operands(), op.forwarded());
        let (start, direction) = (self.start(), if self.goes_up() { 1 } else { -1 });
        let end = b.add_int(self.bound, if self.endless_bound().is_some() { direction } else { 0 });
        let step = self.step.map(|step| recompute(b, step, &mut Mapping::default(), &|value| value.is_inside(op.0)));
        // Any but a plain rising counter follows from the number of the iteration.
        let numbered = |count| (Sign::Unsigned, [b.zero(ty), count, b.int(ty, 1)], true);
        let (sign, bounds, is_numbered) = match (self.test.sign(), step) {
            (Some(sign), Some(step)) => (sign, [start, end, step], false),
            (Some(sign), None) => numbered(b.span(sign, end, start)),
            (None, Some(_)) => numbered(b.sub(end, start)),
            (None, None) => numbered(b.sub(start, end)),
        };
        let results = b.for_loop(sign, bounds, &inits, |b, number, carried| {
            let counter = match (is_numbered, step) {
                (false, _) => number,
                (true, Some(_)) => b.add(start, number),
                (true, None) => b.sub(start, number),
            };
            let passed =
                |source: &Value<'c>| if *source == self.counter { counter } else { carried[source.position()] };
            b.take_block(op.after(), &sources.iter().map(passed).collect::<Vec<_>>())
        });
        op.0.replace(&sources.iter().map(|source| results[source.position()]).collect::<Vec<_>>());
    }
}

/// Whether a value is never the greatest of its type, or without `top` the least.
fn is_short_of_end<'c>(value: Value<'c>, sign: Sign, top: bool, ranges: &Ranges<'c>, depth: u32) -> bool {
    let (greatest, sum) = (i128::from(greatest(sign, value.ty())), Linear::of(value));
    let least = if sign == Sign::Signed { -greatest - 1 } else { 0 };
    let stays = |value: Value<'c>, shift: i128| {
        let [low, high] = [ranges.of(value).min, ranges.of(value).max].map(|end| i128::from(end) + shift);
        if top { least <= low && high < greatest } else { least < low && high <= greatest }
    };
    let limiter = match (sign, top) {
        (Sign::Signed, true) => OpKind::MinSI,
        (Sign::Unsigned, true) => OpKind::MinUI,
        (Sign::Signed, false) => OpKind::MaxSI,
        (Sign::Unsigned, false) => OpKind::MaxUI,
    };
    let is_limited = value.defined_by(limiter).filter(|_| depth > 0).is_some_and(|op| {
        op.operands().into_iter().any(|operand| is_short_of_end(operand, sign, top, ranges, depth - 1))
    });
    let owner = value.block().parent();
    let is_counter = owner.kind() == OpKind::For && For(owner).counter() == value && For(owner).sign() == sign;
    let by_terms = match sum.terms[..] {
        [] => wrap(sum.constant as u64, value.ty()) != wrap(if top { greatest } else { least } as u64, value.ty()),
        [(term, 1)] => stays(term, sum.constant.into()),
        _ => false,
    };
    stays(value, 0) || by_terms || is_limited || (top && is_counter)
}
