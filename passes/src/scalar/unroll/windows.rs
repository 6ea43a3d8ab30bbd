//! Loops over a window: their bounds differ by a constant, though each may be clamped to the edge of an array.

use crate::analysis::{Linear, Ranges};
use crate::rewrite::counting::greatest;
use hat_dialect::{Builder, For, IntPredicate, Mapping, Op, OpKind, Sign, Value};

/// A loop from `max(first, floor)` to below `min(first + length, limit)`, or up to the same less 1.
pub struct Window<'c> {
    op: For<'c>,
    first: Value<'c>,
    pub length: usize,
    floor: Option<Value<'c>>,
    /// With how a counter compares with it.
    limit: Option<(IntPredicate, Value<'c>)>,
}

/// The ways to read a value as one that is limited by another, or by nothing.
fn readings(value: Value, clamp: OpKind) -> Vec<(Value, Option<Value>)> {
    let sides = value.defined_by(clamp).map(|op| [(0, 1), (1, 0)].map(|(a, b)| (op.operand(a), Some(op.operand(b)))));
    [(value, None)].into_iter().chain(sides.into_iter().flatten()).collect()
}

impl<'c> Window<'c> {
    pub fn of(op: Op<'c>, most: usize) -> Option<Self> {
        let op = Some(For(op)).filter(|op| op.0.kind() == OpKind::For && op.step().as_int() == Some(1))?;
        (op.counter().ty().bits() >= Some(32)).then_some(())?;
        let (max, min, at_most) = match op.sign() {
            Sign::Signed => (OpKind::MaxSI, OpKind::MinSI, IntPredicate::Sle),
            Sign::Unsigned => (OpKind::MaxUI, OpKind::MinUI, IntPredicate::Ule),
        };
        let last = op.upper().defined_by(OpKind::AddI).filter(|sum| sum.operand(1).as_int() == Some(1));
        let exclusive = readings(op.upper(), min).into_iter().map(|end| (end, 0, IntPredicate::less(op.sign())));
        let inclusive = last.into_iter().flat_map(|sum| readings(sum.operand(0), min)).map(|end| (end, 1, at_most));
        exclusive.chain(inclusive).find_map(|((end, limit), more, test)| {
            readings(op.lower(), max).into_iter().find_map(|(first, floor)| {
                let distance = Some(Linear::difference(end, first)).filter(|distance| distance.terms.is_empty())?;
                let length = usize::try_from(distance.constant).ok()?.checked_add(more)?;
                let limit = limit.map(|limit| (test, limit));
                (1..=most).contains(&length).then_some(Self { op, first, length, floor, limit })
            })
        })
    }

    /// Whether neither end of the window wraps.
    fn is_whole(&self, ranges: &Ranges<'c>) -> bool {
        let (Linear { terms, constant }, sign) = (Linear::of(self.first), self.op.sign());
        let [low, high] = match terms[..] {
            [] => [0, 0],
            [(origin, 1)] => [ranges.of(origin).min, ranges.of(origin).max].map(i128::from),
            _ => return false,
        };
        let greatest = i128::from(greatest(sign, self.first.ty()));
        let least = if sign == Sign::Signed { -greatest } else { 0 };
        least <= low + i128::from(constant) && high + i128::from(constant) + self.length as i128 <= greatest
    }

    /// Builds each iteration, under the test that it is within the clamps.
    pub fn write_out(&self, b: Builder<'c>, ranges: &Ranges<'c>) -> Vec<Value<'c>> {
        let (op, not_below) = (self.op, IntPredicate::less(self.op.sign()).negated());
        let all = |b: Builder<'c>| {
            (0..self.length as i64).fold(op.inits(), |carried, done| {
                let counter = b.add_int(self.first, done);
                let iteration = |b: Builder<'c>| {
                    let mut mapping = Mapping::default();
                    mapping.set_all(&op.body().arguments(), &[&[counter], &carried[..]].concat());
                    b.copy_block(op.body(), &mut mapping)
                };
                let tests = self.floor.map(|floor| (not_below, floor)).into_iter().chain(self.limit);
                match tests.map(|(test, limit)| b.cmp(test, counter, limit)).reduce(|x, y| b.and(x, y)) {
                    Some(inside) => b.if_else(inside, |b, inside| if inside { iteration(b) } else { carried.clone() }),
                    None => iteration(b),
                }
            })
        };
        // A window that wraps is empty.
        if self.is_whole(ranges) {
            all(b)
        } else {
            b.if_else(op.runs(b), |b, runs| if runs { all(b) } else { op.inits() })
        }
    }
}
