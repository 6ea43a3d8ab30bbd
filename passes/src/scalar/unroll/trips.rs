//! The iterations of loops whose counters follow from constants.

use crate::analysis::evaluate;
use hat_dialect::{For, Op, OpKind, Value, While};
use rustc_hash::FxHashMap;

/// The integers that are known in one iteration, zero-extended.
type Known<'c> = FxHashMap<Value<'c>, u64>;

/// How often the body of a loop runs, if that is known and at most `most`.
pub fn iterations<'c>(op: Op<'c>, most: usize) -> Option<usize> {
    match op.kind() {
        OpKind::For => For(op).iterations().map(|count| count as usize).filter(|&count| count <= most),
        OpKind::While => {
            let pass = |to: Vec<_>, from: Vec<_>, known: &Known<'c>| -> Known<'c> {
                to.into_iter().zip(from).filter_map(|(to, from)| Some((to, value_of(from, known, 4)?))).collect()
            };
            let (op, (before, after)) = (While(op), (While(op).before(), While(op).after()));
            let mut known = pass(before.arguments(), op.0.operands(), &Known::default());
            for count in 0..=most {
                if value_of(op.condition(), &known, 6)? == 0 {
                    return Some(count);
                }
                known = pass(
                    before.arguments(),
                    after.terminator().operands(),
                    &pass(after.arguments(), op.forwarded(), &known),
                );
            }
            None
        }
        _ => None,
    }
}

/// The value of the arithmetic that loop counters are made of.
fn value_of<'c>(value: Value<'c>, known: &Known<'c>, depth: u32) -> Option<u64> {
    if let Some(bits) = value.as_unsigned().or(known.get(&value).copied()) {
        return Some(bits);
    }
    let op = value.op().filter(|_| depth > 0)?;
    let of = |value| value_of(value, known, depth - 1);
    match (op.kind(), &op.operands()[..]) {
        // A `break` makes the test of a loop the result of a branch.
        (OpKind::If, &[condition]) => of(value.incoming()[usize::from(of(condition)? == 0)]),
        (OpKind::Select, &[condition, yes, no]) => of(if of(condition)? == 0 { no } else { yes }),
        (_, &[x, y]) => evaluate(op, &[of(x)?, of(y)?]),
        _ => None,
    }
}

/// Whether the bounds of all loops in this one are constants once those around them are written out.
pub fn decides_inner_loops(outer: Op) -> bool {
    fn follows<'c>(value: Value<'c>, outer: Op<'c>, depth: u32) -> bool {
        match value.op() {
            _ if value.as_int().is_some() => true,
            _ if depth == 0 || !value.is_inside(outer) => false,
            Some(op) => op.is_pure() && op.operands().into_iter().all(|input| follows(input, outer, depth - 1)),
            None => value.block().parent().kind() == OpKind::For && value.position() == 0,
        }
    }
    outer
        .walk()
        .into_iter()
        .skip(1)
        .filter(|inner| inner.kind().is_loop())
        .all(|inner| inner.kind() == OpKind::For && inner.operands()[..3].iter().all(|&bound| follows(bound, outer, 3)))
}
