//! Identities of integers that wrap, and of selects.

use super::{is_word, negation_of, replace};
use crate::analysis::{compare, wrap};
use hat_dialect::{Builder, IntPredicate, Op, OpKind, Sign, Value};

/// The operands of an op on two scalar integers.
fn pair(op: Op) -> Option<(Value, Value)> {
    (op.operand_count() == 2 && op.region_count() == 0 && is_word(op.operand(0)))
        .then(|| (op.operand(0), op.operand(1)))
}

fn parts(value: Value, kind: OpKind) -> Option<(Value, Value)> {
    pair(value.defined_by(kind)?)
}

/// `3 + x` is `x + 3`, and `3 < x` is `x > 3`.
pub fn constant_last(op: Op) -> bool {
    use OpKind::*;
    let commutes = matches!(op.kind(), AddI | MulI | AndI | OrI | XOrI | MinSI | MinUI | MaxSI | MaxUI | CmpI);
    let Some((x, y)) = pair(op).filter(|(x, y)| commutes && x.as_int().is_some() && y.as_int().is_none()) else {
        return false;
    };
    op.set_operands(&[y, x]);
    if op.kind() == CmpI {
        let (name, swapped) = op.ir().keyword(op.keyword::<IntPredicate>().swapped());
        op.set_attr(name, swapped);
    }
    true
}

/// An op that gives one of its inputs, or a constant.
pub fn identity(op: Op) -> bool {
    replace(op, pair(op).and_then(|(x, y)| trivial(op, x, y).or_else(|| cancelled(op, x, y))))
}

fn trivial<'c>(op: Op<'c>, x: Value<'c>, y: Value<'c>) -> Option<Value<'c>> {
    use OpKind::*;
    let (b, ty) = (Builder::before(op), x.ty());
    let greatest = (wrap(u64::MAX, ty) / 2) as i64;
    Some(match (op.kind(), y.as_int()) {
        (AndI | OrI | MinSI | MinUI | MaxSI | MaxUI, _) if x == y => x,
        (SubI | XOrI, _) if x == y => b.zero(ty),
        (CmpI, _) if x == y => b.bool(compare(op.keyword(), 0, 0, ty)),
        (AddI | SubI | OrI | XOrI | ShLI | ShRSI | ShRUI | MaxUI, Some(0)) | (MulI, Some(1)) => x,
        (AndI | MinUI, Some(-1)) => x,
        (MulI | AndI | MinUI, Some(0)) | (OrI | MaxUI, Some(-1)) => y,
        (kind @ (MinSI | MaxSI), Some(limit)) if limit == greatest || limit == !greatest => {
            if (kind == MinSI) == (limit == greatest) { x } else { y }
        }
        (XOrI, Some(-1)) => {
            let test = x.defined_by(CmpI)?;
            b.cmp(test.keyword::<IntPredicate>().negated(), test.operand(0), test.operand(1))
        }
        _ => return None,
    })
}

/// `(p - y) + y`, `(p + y) - y`, `(p ^ y) ^ y` and `(p & y) & y`, with the operands in any order.
fn cancelled<'c>(op: Op<'c>, x: Value<'c>, y: Value<'c>) -> Option<Value<'c>> {
    use OpKind::*;
    let other_than = |(p, q), known| if q == known { Some(p) } else { (p == known).then_some(q) };
    let one_way = |x, y| match op.kind() {
        AddI => parts(x, SubI).filter(|&(_, q)| q == y).map(|(p, _)| p),
        XOrI => other_than(parts(x, XOrI)?, y),
        AndI => other_than(parts(x, AndI)?, y).map(|_| x),
        _ => None,
    };
    if op.kind() == SubI { other_than(parts(x, AddI)?, y) } else { one_way(x, y).or_else(|| one_way(y, x)) }
}

/// `±value + constant`.
#[derive(Clone, Copy)]
struct Shifted<'c> {
    value: Value<'c>,
    negated: bool,
    constant: i64,
}

impl<'c> Shifted<'c> {
    fn of(op: Op<'c>) -> Option<Self> {
        let (x, y) = pair(op)?;
        match (op.kind(), x.as_int(), y.as_int()) {
            (OpKind::AddI, None, Some(constant)) => Some(Self { value: x, negated: false, constant }),
            (OpKind::SubI, None, Some(less)) => Some(Self { value: x, negated: false, constant: less.wrapping_neg() }),
            (OpKind::SubI, Some(constant), None) => Some(Self { value: y, negated: true, constant }),
            _ => None,
        }
    }
}

/// Two sums or two products with constants become one.
pub fn reassociate(op: Op) -> bool {
    replace(op, merged_sum(op).or_else(|| merged_product(op)))
}

fn merged_sum(op: Op) -> Option<Value> {
    let outer = Shifted::of(op)?;
    let (b, inner) = (Builder::before(op), Shifted::of(outer.value.op()?)?);
    let constant =
        outer.constant.wrapping_add(if outer.negated { inner.constant.wrapping_neg() } else { inner.constant });
    let constant = b.int(inner.value.ty(), constant);
    Some(if outer.negated == inner.negated { b.add(inner.value, constant) } else { b.sub(constant, inner.value) })
}

fn merged_product(op: Op) -> Option<Value> {
    let (x, outer) = pair(op).filter(|_| op.kind() == OpKind::MulI)?;
    let (value, inner) = parts(x, OpKind::MulI)?;
    let factor = outer.as_int()?.wrapping_mul(inner.as_int()?);
    Some(Builder::before(op).mul_int(value, factor))
}

/// A select that needs no choice, or a simpler one.
pub fn select(op: Op) -> bool {
    op.kind() == OpKind::Select && op.operand(0).ty().is_bool() && replace(op, simpler_select(op))
}

fn simpler_select(op: Op) -> Option<Value> {
    let (b, [condition, yes, no]) = (Builder::before(op), [0, 1, 2].map(|position| op.operand(position)));
    if let Some(opposite) = negation_of(condition) {
        return Some(b.select(opposite, no, yes));
    }
    let [inner_yes, inner_no] = [(yes, 1), (no, 2)].map(|(arm, side)| {
        arm.defined_by(OpKind::Select).filter(|inner| inner.operand(0) == condition).map_or(arm, |op| op.operand(side))
    });
    if yes == no || (inner_yes, inner_no) != (yes, no) {
        return Some(b.select(condition, inner_yes, inner_no));
    }
    let ty = yes.ty();
    match (yes.as_unsigned()?, no.as_unsigned()?) {
        (1, 0) if !ty.is_index() => Some(b.resize(Sign::Unsigned, condition, ty)),
        (0, 1) if !ty.is_index() => Some(b.resize(Sign::Unsigned, b.not(condition), ty)),
        _ => None,
    }
}
