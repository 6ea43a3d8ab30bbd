//! Integer conversions that follow each other, or that an op does not need.

use super::{is_word, replace};
use hat_dialect::{Builder, IntPredicate, Op, OpKind, Sign, Value};

/// The narrower value that this one extends, and how.
fn extended(value: Value) -> Option<(Value, Sign)> {
    let op = value.op().filter(|_| is_word(value))?;
    match op.kind() {
        OpKind::ExtUI => Some((op.operand(0), Sign::Unsigned)),
        OpKind::ExtSI => Some((op.operand(0), Sign::Signed)),
        _ => None,
    }
}

/// Two conversions become one, or none.
pub fn chain(op: Op) -> bool {
    replace(op, merged(op))
}

fn merged(op: Op) -> Option<Value> {
    use OpKind::*;
    let kind = Some(op.kind()).filter(|kind| matches!(kind, ExtSI | ExtUI | TruncI | IndexCast | IndexCastUI))?;
    let (b, input, to) = (Builder::before(op), op.operand(0), op.result().ty());
    (is_word(input) && is_word(op.result())).then_some(())?;
    if let Some((source, sign)) = extended(input) {
        // Zeros on top of copies of the sign are no single extension.
        let mixed = sign == Sign::Signed && matches!(kind, ExtUI | IndexCastUI) && to.bits() > input.ty().bits();
        return (!mixed).then(|| b.resize(sign, source, to));
    }
    let inner = input.op().filter(|inner| inner.operand_count() == 1 && is_word(inner.operand(0)))?;
    let source = inner.operand(0);
    match (kind, inner.kind()) {
        (TruncI, TruncI) => Some(b.resize(Sign::Unsigned, source, to)),
        (IndexCast | IndexCastUI, IndexCast | IndexCastUI) if source.ty() == to && input.ty().bits() >= to.bits() => {
            Some(source)
        }
        _ => None,
    }
}

/// Logic and tests of equality on extended values work on the narrow ones.
pub fn extended_operands(op: Op) -> bool {
    replace(op, narrowed(op))
}

fn narrowed(op: Op) -> Option<Value> {
    use OpKind::*;
    let kind = Some(op.kind()).filter(|kind| matches!(kind, AndI | OrI | XOrI | CmpI))?;
    let (b, (x, sign)) = (Builder::before(op), extended(op.operand(0))?);
    let predicate = (kind == CmpI).then(|| op.keyword::<IntPredicate>());
    if predicate == Some(IntPredicate::Ne) && x.ty().is_bool() && op.operand(1).as_int() == Some(0) {
        return Some(x);
    }
    let (y, _) = extended(op.operand(1)).filter(|&(y, theirs)| y.ty() == x.ty() && theirs == sign)?;
    match predicate {
        Some(predicate) => predicate.sign().is_none().then(|| b.cmp(predicate, x, y)),
        None => Some(b.resize(sign, b.binary(kind, x, y), op.result().ty())),
    }
}
