//! `hat-verify-barriers`: refuses a barrier that not every work-item of a group reaches. It changes nothing.
//!
//! The error shows the chain from an id, or another source of difference, to the branch.

use crate::analysis::{Uniformity, deciders, inputs};
use crate::level::{flat_functions, is_flat, is_regrouped};
use hat_dialect::{Axis, Builder, Error, Function, Mapping, Op, OpKind, Pass, Result, Value};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

pub static PASS: Pass = Pass {
    name: "hat-verify-barriers",
    summary: "Refuse barriers under control flow that may differ within a group",
    options: &[],
    run: |root, _| run(root),
};

fn run(root: Op) -> Result {
    let verify_all = |functions: Vec<_>| functions.into_iter().filter(|&f| !is_regrouped(f)).try_for_each(verify);
    if root.functions().into_iter().all(is_flat) {
        return verify_all(flat_functions(root)?);
    }
    // Calls and variables hide what is uniform, so look at a flat copy.
    let copy = root.ir().parse_module("module {}", "copy").expect("an empty module parses");
    let b = Builder::at_end(copy.block(0));
    for op in if root.kind() == OpKind::Module { root.block(0).ops() } else { vec![root] } {
        b.copy(op, &mut Mapping::default());
    }
    verify_all(flat_functions(copy)?)
}

pub fn verify(function: Function) -> Result {
    let barriers = function.0.find(OpKind::Barrier);
    if barriers.is_empty() {
        return Ok(());
    }
    let uniformity = Uniformity::of_flat(function);
    for barrier in barriers {
        if let Some(control) = barrier.ancestors().filter(|&op| !uniformity.divergence(op).is_uniform()).last() {
            return Err(explain(barrier, control, &uniformity));
        }
    }
    Ok(())
}

fn explain<'c>(barrier: Op<'c>, control: Op<'c>, uniformity: &Uniformity<'c>) -> Error<'c> {
    let mut error = barrier.error("divergent barrier: not every work-item of the group may reach it");
    let mut shown = None;
    for (step, value) in chain(control, uniformity).into_iter().enumerate() {
        let line = value.location().position().map(|position| (position.file, position.line));
        if step == 0 {
            error = error.note(value.location(), source(value));
        } else if line != shown {
            error = error.note(value.location(), "so this value may differ too");
        }
        shown = line;
    }
    let what = if control.kind() == OpKind::If { "this branch" } else { "the number of iterations of this loop" };
    error.note(control.location(), format!("and so may {what}, which the barrier is under"))
}

fn source(value: Value) -> String {
    match value.op().map(|op| (op.kind(), op)) {
        Some((OpKind::GlobalId, op)) => {
            format!("the global id along {} differs between work-items", op.keyword::<Axis>())
        }
        Some((OpKind::LocalId, op)) => {
            format!("the local id along {} differs between work-items", op.keyword::<Axis>())
        }
        Some((OpKind::Update, _)) => "the result of an atomic differs between work-items".into(),
        _ => "thread memory may differ between work-items".into(),
    }
}

/// The shortest path of differing values from a source to what decides `control`.
fn chain<'c>(control: Op<'c>, uniformity: &Uniformity<'c>) -> Vec<Value<'c>> {
    let differing = |values: Vec<Value<'c>>| values.into_iter().filter(|&value| !uniformity.is_uniform(value));
    let mut pending: VecDeque<_> = differing(deciders(control)).collect();
    let mut user: FxHashMap<_, _> = pending.iter().map(|&value| (value, None)).collect();
    while let Some(value) = pending.pop_front() {
        let inputs: Vec<_> = differing(inputs(value)).collect();
        if inputs.is_empty() || value.defined_by(OpKind::Update).is_some() {
            return std::iter::successors(Some(value), |value| user[value]).collect();
        }
        for input in inputs {
            user.entry(input).or_insert_with(|| {
                pending.push_back(input);
                Some(value)
            });
        }
    }
    Vec::new()
}
