//! How values in a counted loop depend on its counter.

use super::Linear;
use hat_dialect::{Builder, For, Mapping, Op, OpKind, Sign, Value};
use rustc_hash::FxHashMap;

/// How a value changes from one iteration to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Change {
    /// Not at all.
    None,
    /// By the same amount each time, modulo the width of its type.
    Linear,
    /// It follows from the counter and from values outside the loop, by pure ops.
    Computable,
    /// In any way.
    Unknown,
}

/// The values of one loop.
pub struct Recurrences<'c> {
    /// The loop.
    pub op: For<'c>,
    changes: FxHashMap<Value<'c>, Change>,
}

impl<'c> Recurrences<'c> {
    /// Follows the pure ops of the body.
    pub fn new(op: For<'c>) -> Self {
        let mut this = Self { op, changes: FxHashMap::from_iter([(op.counter(), Change::Linear)]) };
        for inner in op.body().walk().into_iter().filter(|inner| inner.is_pure()) {
            let changes: Vec<_> = inner.operands().into_iter().map(|operand| this.change(operand)).collect();
            let linear = match inner.kind() {
                OpKind::AddI | OpKind::SubI | OpKind::Narrow | OpKind::TruncI => true,
                OpKind::IndexCast | OpKind::IndexCastUI => inner.operand(0).ty().bits() == inner.result().ty().bits(),
                OpKind::MulI => changes.contains(&Change::None),
                OpKind::ShLI => changes[1] == Change::None,
                _ => false,
            };
            let most = changes.into_iter().max().unwrap_or(Change::None);
            let change = if most == Change::Linear && !linear { Change::Computable } else { most };
            this.changes.extend(inner.results().into_iter().map(|result| (result, change)));
        }
        this
    }

    /// How a value changes.
    pub fn change(&self, value: Value<'c>) -> Change {
        let outside = || if value.is_inside(self.op.0) { Change::Unknown } else { Change::None };
        self.changes.get(&value).copied().unwrap_or_else(outside)
    }

    /// What an offset gains when the counter gains 1, if that is a constant.
    pub fn growth(&self, offset: Value<'c>) -> Option<i64> {
        let counter = self.op.counter();
        Linear::of(offset).terms.into_iter().try_fold(0i64, |sum, (term, factor)| {
            let step = match term.op().map(|op| (op.kind(), op)) {
                _ if self.change(term) == Change::None => 0,
                _ if term == counter => 1,
                Some((OpKind::InRange, op)) => self.growth(op.operand(0))?,
                Some((kind @ (OpKind::IndexCast | OpKind::IndexCastUI), op)) if op.operand(0) == counter => {
                    ((kind == OpKind::IndexCast) == (self.op.sign() == Sign::Signed)).then_some(1)?
                }
                _ => return None,
            };
            sum.checked_add(factor.checked_mul(step)?)
        })
    }

    /// Builds a value whose change is known, as it is when the counter is `counter`.
    pub(crate) fn at(&self, b: Builder<'c>, value: Value<'c>, counter: Value<'c>) -> Value<'c> {
        let mut mapping = Mapping::default();
        mapping.set(self.op.counter(), counter);
        recompute(b, value, &mut mapping, &|value| value.is_inside(self.op.0))
    }

    /// Builds the first value of a linear recurrence and what each iteration adds.
    pub(crate) fn first_and_step(&self, b: Builder<'c>, value: Value<'c>) -> (Value<'c>, Value<'c>) {
        (self.at(b, value, self.op.lower()), self.step(b, value, &mut Mapping::default()))
    }

    fn step(&self, b: Builder<'c>, value: Value<'c>, known: &mut Mapping<'c>) -> Value<'c> {
        let op = match value.op() {
            _ if known.contains(value) => return known.get(value),
            _ if self.change(value) == Change::None => return b.zero(value.ty()),
            None => return self.op.step(),
            Some(op) => op,
        };
        let sums = matches!(op.kind(), OpKind::AddI | OpKind::SubI);
        let part = |operand| match self.change(operand) {
            Change::None if !sums => self.at(b, operand, self.op.lower()),
            _ => self.step(b, operand, known),
        };
        let step = match op.operands().into_iter().map(part).collect::<Vec<_>>()[..] {
            [x, y] => b.binary(op.kind(), x, y),
            ref wide => b.resize(Sign::Signed, wide[0], value.ty()),
        };
        known.set(value, step);
        step
    }

    /// Builds the number of iterations before the one with this counter.
    pub(crate) fn iterations_before(&self, b: Builder<'c>, counter: Value<'c>) -> Value<'c> {
        b.quotient(Sign::Unsigned, b.sub(counter, self.op.lower()), self.op.step())
    }
}

/// Whether a value follows by a few pure ops from those outside a loop.
pub fn is_invariant<'c>(value: Value<'c>, outer: Op<'c>) -> bool {
    fn within<'c>(value: Value<'c>, outer: Op<'c>, depth: u32) -> bool {
        let follows =
            |op: Op<'c>| op.is_pure() && op.operands().into_iter().all(|input| within(input, outer, depth - 1));
        !value.is_inside(outer) || (depth > 0 && value.op().is_some_and(follows))
    }
    within(value, outer, 10)
}

/// Copies the ops that compute `value`, down to what `mapping` has or `follow` refuses.
pub fn recompute<'c>(
    b: Builder<'c>,
    value: Value<'c>,
    mapping: &mut Mapping<'c>,
    follow: &dyn Fn(Value<'c>) -> bool,
) -> Value<'c> {
    if let Some(op) = value.op().filter(|_| !mapping.contains(value) && follow(value)) {
        for operand in op.operands() {
            recompute(b, operand, mapping, follow);
        }
        match op.operands()[..] {
            [x, y] if matches!(op.kind(), OpKind::AddI | OpKind::SubI | OpKind::MulI) => {
                mapping.set(value, b.binary(op.kind(), mapping.get(x), mapping.get(y)));
            }
            _ => _ = b.copy(op, mapping),
        }
    }
    mapping.get(value)
}
