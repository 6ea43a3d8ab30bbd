//! Scalar tests that a condition has one outcome in all lanes.

use crate::analysis::Uniformity;
use hat_dialect::{Axis, IntPredicate, OpKind, Value};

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
}
