//! The counts of slices that are given by their two ends, as in `a[i * n..(i + 1) * n]`.
//!
//! Both ends may follow an id while their difference does not, and only then can a loop over the slice be shared.
//! Integers wrap, so multiplying out and cancelling keeps every bit.

use hat_dialect::{Axis, Builder, Function, OpKind, Value};

/// How many sums and products are multiplied out for one count.
const BUDGET: u32 = 16;
const MAX_TERMS: usize = 32;

/// A coefficient, and factors that may repeat.
type Term<'c> = (i64, Vec<Value<'c>>);

/// Rewrites each count that is a difference in which terms cancel.
pub fn cancel(function: Function) {
    for slice in function.0.find(OpKind::Slice) {
        let cast = slice.operand(2).op().filter(|op| matches!(op.kind(), OpKind::IndexCast | OpKind::IndexCastUI));
        let count = cast.map_or(slice.operand(2), |cast| cast.operand(0));
        let Some(difference) = count.defined_by(OpKind::SubI) else { continue };
        let written = expand(count, &mut { BUDGET });
        let mut terms: Vec<Term> = Vec::new();
        for (coefficient, factors) in &written {
            match terms.iter_mut().find(|term| is_same_product(&term.1, factors)) {
                Some(term) => term.0 = term.0.wrapping_add(*coefficient),
                None => terms.push((*coefficient, factors.clone())),
            }
        }
        terms.retain(|term| term.0 != 0);
        if terms.len() < written.len() {
            let b = Builder::before(difference);
            let products = terms.into_iter().map(|(coefficient, factors)| {
                factors.into_iter().fold(b.int(count.ty(), coefficient), |product, factor| b.mul(factor, product))
            });
            difference
                .replace(&[products.reduce(|sum, product| b.add(sum, product)).unwrap_or_else(|| b.zero(count.ty()))]);
        }
    }
}

fn expand<'c>(value: Value<'c>, budget: &mut u32) -> Vec<Term<'c>> {
    let whole = vec![value.as_int().map_or_else(|| (1, vec![value]), |constant| (constant, Vec::new()))];
    let is_arithmetic = |kind| matches!(kind, OpKind::AddI | OpKind::SubI | OpKind::MulI);
    let Some(op) = value.op().filter(|op| is_arithmetic(op.kind()) && *budget > 0) else { return whole };
    *budget -= 1;
    let (left, right) = (expand(op.operand(0), budget), expand(op.operand(1), budget));
    let terms: Vec<Term> = match op.kind() {
        OpKind::AddI => [left, right].concat(),
        OpKind::SubI => left.into_iter().chain(right.into_iter().map(|term| (term.0.wrapping_neg(), term.1))).collect(),
        _ => {
            let times = |a: &Term<'c>, b: &Term<'c>| (a.0.wrapping_mul(b.0), [&a.1[..], &b.1].concat());
            left.iter().flat_map(|a| right.iter().map(move |b| times(a, b))).collect()
        }
    };
    if terms.len() <= MAX_TERMS { terms } else { whole }
}

fn is_same_product<'c>(a: &[Value<'c>], b: &[Value<'c>]) -> bool {
    let times = |factors: &[Value<'c>], factor| factors.iter().filter(|&&other| is_same(factor, other)).count();
    a.len() == b.len() && a.iter().all(|&factor| times(a, factor) == times(b, factor))
}

/// Nothing has merged equal ops yet, so each mention of an id or a conversion is an op of its own.
fn is_same<'c>(mut a: Value<'c>, mut b: Value<'c>) -> bool {
    for _ in 0..BUDGET {
        let ops = a.op().zip(b.op()).filter(|(x, y)| a != b && a.ty() == b.ty() && x.kind() == y.kind());
        match ops.map(|(x, y)| (x.kind(), x, y)) {
            Some((kind, x, y)) if kind.is_geometry() => return x.keyword::<Axis>() == y.keyword::<Axis>(),
            Some((OpKind::Narrow | OpKind::ExtUI | OpKind::ExtSI | OpKind::TruncI, x, y)) => {
                (a, b) = (x.operand(0), y.operand(0));
            }
            _ => break,
        }
    }
    a == b
}
