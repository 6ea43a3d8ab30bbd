//! What a pass needs of the IR that it gets. A pass that works on the flat level brings kernel-level IR there first,
//! so that each can run alone.

use crate::{insert_checks, lower_views, promote_memory};
use hat_dialect::{Entry, Function, Op, OpKind, Result};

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
    use OpKind::*;
    let vectors = is_regrouped(function);
    function.body().walk().into_iter().all(|op| match op.kind() {
        Call | Load | Store | Atomic | Variable | Extract | IndexSwitch | ExecuteRegion => false,
        Base | Length | Argument => op.operand(0).op().is_none() && op.operand(0).block() == function.body(),
        _ => op.operands().into_iter().chain(op.results()).all(|value| {
            let ty = if vectors { value.ty().lane() } else { value.ty() };
            ty.is_integer() || ty.float().is_some() || matches!(ty.kind(), hat_dialect::TypeKind::Base(_))
        }),
    })
}

/// The functions that are at the flat level, after bringing there all that can be: calls are inlined, references
/// become bases and offsets, and thread variables become values. IR that is flat already stays as it is.
pub fn flat_functions(root: Op) -> Result<Vec<Function>> {
    root.functions().into_iter().try_for_each(require_structured)?;
    if !root.functions().into_iter().all(is_flat) {
        lower_views::run(root)?;
        root.functions().into_iter().filter(|&function| is_flat(function)).for_each(promote_memory::promote);
    }
    Ok(root.functions().into_iter().filter(|&function| is_flat(function)).collect())
}

/// As [`flat_functions`], with every check explicit.
pub fn checked_functions(root: Op) -> Result<Vec<Function>> {
    let functions = flat_functions(root)?;
    for &function in &functions {
        insert_checks::make_explicit(function, true);
    }
    Ok(functions)
}

/// Those of the [`checked_functions`] whose body is still that of one work-item.
pub(crate) fn work_item_functions(root: Op) -> Result<Vec<Function>> {
    Ok(checked_functions(root)?.into_iter().filter(|&function| !is_regrouped(function)).collect())
}

/// The kernels among the [`work_item_functions`].
pub(crate) fn work_item_kernels(root: Op) -> Result<Vec<Entry>> {
    Ok(work_item_functions(root)?.into_iter().filter_map(Function::as_kernel).collect())
}
