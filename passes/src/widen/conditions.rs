//! Scalar tests that a condition has one outcome in all lanes.

use super::emitter::Emitter;
use crate::analysis::Uniformity;
use hat_dialect::{Axis, Builder, IntPredicate, OpKind, Sign, Value};

const MAX_DEPTH: u32 = 8;

/// A test that is sufficient: where it fails, the lanes may still agree.
pub enum Test<'c> {
    /// A condition that is the same in all lanes has this outcome.
    Is(Value<'c>, bool),
    /// A comparison holds between a value with the given stride and a uniform one.
    Compare(IntPredicate, Value<'c>, i64, Value<'c>),
    Both(Box<[Self; 2]>),
    Either(Box<[Self; 2]>),
}

impl<'c> Test<'c> {
    /// The test that `condition` is `outcome` everywhere, if there is a scalar one.
    pub fn new(condition: Value<'c>, outcome: bool, shapes: &Uniformity<'c>) -> Option<Self> {
        Self::within(condition, outcome, shapes, MAX_DEPTH)
    }

    fn within(condition: Value<'c>, outcome: bool, shapes: &Uniformity<'c>, depth: u32) -> Option<Self> {
        let stride = |value| shapes.shape(value).along(Axis::X).stride();
        if stride(condition) == Some(0) {
            return Some(Self::Is(condition, outcome));
        }
        let (op, depth) = (condition.op()?, depth.checked_sub(1)?);
        let part = |position, outcome| Self::within(op.operand(position), outcome, shapes, depth);
        match (op.kind(), outcome) {
            (OpKind::XOrI, _) if op.operand(1).as_int() == Some(-1) => part(0, !outcome),
            (OpKind::AndI, true) | (OpKind::OrI, false) => {
                Some(Self::Both([part(0, outcome)?, part(1, outcome)?].into()))
            }
            (OpKind::AndI | OpKind::OrI, _) => Some(Self::Either([part(0, outcome)?, part(1, outcome)?].into())),
            (OpKind::CmpI, _) => {
                let (a, b, predicate) = (op.operand(0), op.operand(1), op.keyword::<IntPredicate>());
                let predicate = if outcome { predicate } else { predicate.negated() };
                let (predicate, a, stride, b) = match (stride(a)?, stride(b)?) {
                    (stride, 0) => (predicate, a, stride, b),
                    (0, stride) => (predicate.swapped(), b, stride, a),
                    _ => return None,
                };
                // All lanes must lie within a small part of the type.
                let near = stride.unsigned_abs() <= 1 << 16 && a.ty().bits() >= Some(32);
                (near && predicate != IntPredicate::Eq).then_some(Self::Compare(predicate, a, stride, b))
            }
            _ => None,
        }
    }

    /// The values that the test reads.
    pub fn inputs(&self) -> Vec<Value<'c>> {
        match self {
            Self::Is(condition, _) => vec![*condition],
            Self::Compare(_, a, _, b) => vec![*a, *b],
            Self::Both(parts) | Self::Either(parts) => parts.iter().flat_map(Self::inputs).collect(),
        }
    }

    /// Builds the test for all rows, and for `lanes` work-items from the emitter's first.
    pub fn build(&self, b: Builder<'c>, emitter: &Emitter<'_, 'c>, lanes: u32) -> Value<'c> {
        let rows = self.inputs().into_iter().map(|input| emitter.row_count(input)).max().unwrap_or(1);
        (0..rows).fold(b.bool(true), |all, row| b.and(all, self.row(b, &|value| emitter.entry(value, row), lanes)))
    }

    fn row(&self, b: Builder<'c>, first: &dyn Fn(Value<'c>) -> Value<'c>, lanes: u32) -> Value<'c> {
        use IntPredicate::*;
        match *self {
            Self::Is(condition, true) => first(condition),
            Self::Is(condition, false) => b.not(first(condition)),
            Self::Both(ref parts) => b.and(parts[0].row(b, first, lanes), parts[1].row(b, first, lanes)),
            Self::Either(ref parts) => b.or(parts[0].row(b, first, lanes), parts[1].row(b, first, lanes)),
            Self::Compare(predicate, value, stride, bound) => {
                let (bound, span) = (first(bound), stride.abs() * i64::from(lanes - 1));
                let (low, sign) = (b.add_int(first(value), if stride < 0 { -span } else { 0 }), predicate.sign());
                let Some(sign) = sign else { return b.cmp(Ugt, b.sub(bound, low), b.int(low.ty(), span)) };
                let bits = low.ty().bits().unwrap_or(64) - u32::from(sign == Sign::Signed);
                let least = if sign == Sign::Signed { -1 << bits } else { 0 };
                if matches!(predicate, Ult | Slt) {
                    // One comparison for each thread, with a limit that is the same for all.
                    let floor = b.int(low.ty(), least + span);
                    return b.cmp(predicate, low, b.add_int(b.max(sign, bound, floor), -span));
                }
                let high = b.add_int(low, span);
                let extreme = if matches!(predicate, Ule | Sle) { high } else { low };
                b.and(b.cmp(IntPredicate::less(sign), low, high), b.cmp(predicate, extreme, bound))
            }
        }
    }
}
