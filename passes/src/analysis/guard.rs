//! Branches that only the first work-items of a row take, as in a tree reduction.

use super::id_behind;
use hat_dialect::{Axis, Builder, If, IntPredicate, Op, OpKind, Sign, Value};

/// How many `&&` deep the comparison is looked for.
const MAX_DEPTH: u32 = 3;

/// `if local id x < bound`, or `<=` or `==`, perhaps among other conditions, and with nothing for the other work-items to do.
#[derive(Clone, Copy)]
pub struct Guard<'c> {
    pub id: Value<'c>,
    pub bound: Value<'c>,
    /// An ordering that holds between the two wherever the branch is taken.
    pub predicate: IntPredicate,
}

impl<'c> Guard<'c> {
    pub fn of(op: Op<'c>) -> Option<Self> {
        let one_sided = op.kind() == OpKind::If && If(op).else_block().is_none_or(|block| block.body().is_empty());
        (one_sided && op.results().is_empty()).then(|| Self::within(op.operand(0), MAX_DEPTH))?
    }

    fn within(condition: Value<'c>, depth: u32) -> Option<Self> {
        use IntPredicate::*;
        if let Some(both) = condition.defined_by(OpKind::AndI).filter(|_| depth > 0) {
            return both.operands().into_iter().find_map(|part| Self::within(part, depth - 1));
        }
        let compare = condition.defined_by(OpKind::CmpI)?;
        let is_id =
            |value| id_behind(value).is_some_and(|id| id.kind() == OpKind::LocalId && id.keyword::<Axis>() == Axis::X);
        let (predicate, a, b) = (compare.keyword::<IntPredicate>(), compare.operand(0), compare.operand(1));
        let sides = [(predicate, a, b), (predicate.swapped(), b, a)];
        sides.into_iter().filter(|side| is_id(side.1)).find_map(|(predicate, id, bound)| match predicate {
            Ult | Ule | Slt | Sle => Some(Self { id, bound, predicate }),
            Eq => Some(Self { id, bound, predicate: Ule }),
            _ => None,
        })
    }

    /// Builds how many of `extent` work-items may pass, as an index, from the value of the bound.
    pub fn passing(self, b: Builder<'c>, bound: Value<'c>, extent: Value<'c>) -> Value<'c> {
        let signed = self.predicate.sign() == Some(Sign::Signed);
        let bound = if signed { b.max(Sign::Signed, bound, b.zero(bound.ty())) } else { bound };
        let inclusive = i64::from(matches!(self.predicate, IntPredicate::Ule | IntPredicate::Sle));
        let bound = b.resize(Sign::Unsigned, bound, extent.ty());
        b.add_int(b.min(Sign::Unsigned, bound, b.add_int(extent, -inclusive)), inclusive)
    }
}
