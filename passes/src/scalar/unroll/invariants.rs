//! Costly arithmetic under a condition in a loop, which gives the same in each iteration.
//!
//! LLVM takes that out of a loop. Once the loop is written out, the copies lie in different branches and never merge.

use hat_dialect::{Builder, Cost, Op, OpKind, Value, WideForm};
use rustc_hash::FxHashSet;

/// Moves it before the loop, with what it needs.
pub fn hoist<'c>(op: Op<'c>) {
    let (ops, mut movable, mut moving) = (op.walk(), FxHashSet::default(), FxHashSet::default());
    for &inner in ops.iter().filter(|&&inner| is_float_arithmetic(inner)) {
        let is_ready = |value: Value<'c>| !value.is_inside(op) || value.op().is_some_and(|it| movable.contains(&it));
        if inner.operands().into_iter().all(is_ready) {
            movable.insert(inner);
        }
    }
    for &inner in ops.iter().rev().filter(|inner| movable.contains(inner)) {
        let repays = inner.info().cost != Cost::Cheap && inner.parent() != Some(op);
        if repays {
            inner.remark("this is computed once, before the loop that is written out");
        }
        if repays || inner.result().uses().iter().any(|user| moving.contains(&user.op)) {
            moving.insert(inner);
        }
    }
    ops.into_iter().filter(|inner| moving.contains(inner)).for_each(|inner| Builder::before(op).take(inner));
}

/// It may run where its condition does not hold. An integer may owe its range to that.
fn is_float_arithmetic(op: Op) -> bool {
    let is_float = matches!(op.results()[..], [result] if result.ty().float().is_some());
    let is_known =
        op.kind() == OpKind::Constant || (op.info().wide_form == WideForm::Lanewise && op.kind() != OpKind::Custom);
    is_float && is_known && op.is_pure()
}
