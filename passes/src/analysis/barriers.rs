//! Whether a whole group reaches each barrier, and a whole subgroup each of its ops.
//!
//! The error shows the chain from a source of difference to the branch.

use super::{Uniformity, deciders, inputs};
use hat_dialect::{Axis, Error, Function, Op, OpKind, Result, Value};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// Refuses a barrier of a flat function that lies under control flow which is not uniform.
pub fn check_barriers(function: Function) -> Result {
    check(function.0.find(OpKind::Barrier), || Uniformity::of_flat(function))
}

/// The same for the calls of subgroups, within subgroups.
pub fn check_subgroups(function: Function) -> Result {
    let calls = function.body().walk().into_iter().filter(|op| op.kind().uses_subgroups() && op.kind().is_convergent());
    check(calls.collect(), || Uniformity::in_subgroups(function))
}

fn check<'c>(ops: Vec<Op<'c>>, uniformity: impl FnOnce() -> Uniformity<'c>) -> Result<'c> {
    let Some(uniformity) = (!ops.is_empty()).then(uniformity) else { return Ok(()) };
    for op in ops {
        if let Some(control) = op.ancestors().filter(|&op| !uniformity.divergence(op).is_uniform()).last() {
            return Err(explain(op, control, &uniformity));
        }
    }
    Ok(())
}

fn explain<'c>(op: Op<'c>, control: Op<'c>, uniformity: &Uniformity<'c>) -> Error<'c> {
    let [name, team] = if op.kind() == OpKind::Barrier { ["barrier", "group"] } else { ["subgroup call", "subgroup"] };
    let mut error = op.error(format!("divergent {name}: not every work-item of the {team} may reach it"));
    let (chain, mut shown) = (chain(control, uniformity), None);
    for (step, &value) in chain.iter().enumerate() {
        let line = value.location().position().map(|position| (position.file, position.line));
        if step == 0 {
            error = error.note(value.location(), source(value));
        } else if line != shown {
            error = error.note(value.location(), "so this value may differ too");
        }
        shown = line;
    }
    let what = if control.kind() == OpKind::If { "this branch" } else { "the number of iterations of this loop" };
    error = error.note(control.location(), format!("and so may {what}, which the {name} is under"));
    match chain.first().and_then(|value| value.defined_by(OpKind::Update)) {
        Some(atomic) => error.note(
            atomic.location(),
            "if all work-items see the same value here, let one of them store it in a plain `threadgroup` variable, \
             wait at a barrier, and test that variable",
        ),
        None => error,
    }
}

fn source(value: Value) -> String {
    match value.op().map(|op| (op.kind(), op)) {
        Some((OpKind::GlobalId, op)) => {
            format!("the global id along {} differs between work-items", op.keyword::<Axis>())
        }
        Some((OpKind::LocalId, op)) => {
            format!("the local id along {} differs between work-items", op.keyword::<Axis>())
        }
        Some((OpKind::LaneId, _)) => "the lane differs between work-items".into(),
        Some((OpKind::SubgroupId, _)) => "this differs between subgroups".into(),
        Some((OpKind::Subgroup | OpKind::MultiplyFragments, _)) => {
            "the result of this call differs between work-items".into()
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
