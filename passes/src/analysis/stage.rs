//! Which functions a pass may work on, and whether their ops bear out the stage that they claim.

use hat_dialect::{Entry, Function, Op, OpKind, Result, Stage, TypeKind};

/// Refuses `cf` control flow.
pub fn require_structured(function: Function) -> Result {
    match function.0.walk().into_iter().find(|op| !op.successors().is_empty() || op.blocks().len() > op.region_count())
    {
        Some(op) => Err(op.error("this control flow is not structured; run `lift-cf-to-scf` first")),
        None => Ok(()),
    }
}

/// Whether `hat-widen` or `hat-split-barriers` has run, so that the body is no longer that of one work-item.
pub fn is_regrouped(function: Function) -> bool {
    function.as_kernel().is_some_and(|entry| entry.width().is_some_and(|width| width != [1, 1]) || entry.is_per_group())
}

/// Whether the function is in the form that `hat-lower-views` gives.
pub fn is_flat(function: Function) -> bool {
    form(function) >= Stage::Flat
}

/// The last stage, up to [`Stage::Checked`], that may have all of a function's ops. A pass from outside may have added
/// ops of an earlier stage than the one that is recorded.
pub(crate) fn form<'c>(function: Function<'c>) -> Stage {
    let vectors = is_regrouped(function);
    let last_stage = |op: Op<'c>| match op.kind() {
        OpKind::Base | OpKind::Length | OpKind::Argument => {
            let on_parameter = op.operand(0).op().is_none() && op.operand(0).block() == function.body();
            if on_parameter { Stage::Checked } else { Stage::Inlined }
        }
        kind => {
            let flat_types = op.operands().into_iter().chain(op.results()).all(|value| {
                let ty = if vectors { value.ty().lane() } else { value.ty() };
                ty.is_integer() || ty.float().is_some() || matches!(ty.kind(), TypeKind::Base(_)) || ty.is_llvm()
            });
            let may_fault = matches!(kind, OpKind::Div | OpKind::Rem) && op.attr("unchecked").is_none();
            kind.info().last_stage.min(match (flat_types, may_fault) {
                (false, _) => Stage::Inlined,
                (true, true) => Stage::Flat,
                (true, false) => Stage::Checked,
            })
        }
    };
    function.body().walk().into_iter().map(last_stage).min().unwrap_or(Stage::Checked)
}

/// The functions that have reached a stage.
pub(crate) fn functions_at(root: Op, stage: Stage) -> Vec<Function> {
    root.functions().into_iter().filter(|function| function.0.stage() >= stage).collect()
}

/// The flat functions whose body is still that of one work-item.
pub(crate) fn work_item_functions(root: Op) -> Vec<Function> {
    functions_at(root, Stage::Flat).into_iter().filter(|&function| !is_regrouped(function)).collect()
}

/// The kernels among the [`work_item_functions`].
pub(crate) fn work_item_kernels(root: Op) -> Vec<Entry> {
    work_item_functions(root).into_iter().filter_map(Function::as_kernel).collect()
}
