//! What the conversion accepts on every target. It errs towards refusal, since only here an error has a location.

use crate::backend::Backend;
use hat_dialect::{Cost, Entry, Error, Float, Op, OpKind, Result, Stage, TileProduct, Type, TypeKind, Value};
use hat_passes::Target;

pub fn check<'c>(entry: Entry<'c>, backend: &dyn Backend) -> Result<'c> {
    for op in entry.0.body().walk() {
        if let Some(pass) = missing_pass(op) {
            return Err(needs(op, pass));
        }
        if let Some(dialect) = op.target_dialect() {
            if !backend.dialects().contains(&dialect) {
                return Err(op.error(format!("`{}` is for another target than {}", op.name(), backend.target().arch)));
            }
            continue;
        }
        let known_types = op.result_types().into_iter().all(|ty| {
            matches!(ty.lane().kind(), TypeKind::Int(1..=64) | TypeKind::Index | TypeKind::Float(_) | TypeKind::Base(_))
        });
        if matches!(op.kind(), OpKind::Other | OpKind::Custom | OpKind::Module | OpKind::Func) || !known_types {
            return Err(op.error(format!("this `{}` is not supported in a kernel", op.name())));
        }
    }
    Ok(())
}

/// Refuses the ops for matrix units where there are none, or the block is not the one that they are for.
pub fn check_tile_ops<'c>(entry: Entry<'c>, target: &Target) -> Result<'c> {
    let ([x, y], shape) = (entry.width().unwrap_or([1, 1]), entry.fixed_local_size().unwrap_or_default());
    let suits = |op: Op| match op.kind() {
        OpKind::CopyBytes | OpKind::AwaitCopies | OpKind::AwaitSums => target.has_matrix_units(),
        OpKind::MultiplyFragments => target.has_matrix_units() && op.operand(0).ty().size() == 2 && [x, y] == [1, 1],
        OpKind::MultiplyTiles => TileProduct::of(op).is_some_and(|product| {
            let has_warps =
                !product.is_for_warp_groups() || (target.has_warp_groups() && product.rows.element.size() == 2);
            target.has_matrix_units() && has_warps && shape[0] / x * (shape[1] / y) * shape[2] == product.threads()
        }),
        _ => true,
    };
    match entry.0.body().walk().into_iter().find(|&op| !suits(op)) {
        Some(op) => Err(op.error(format!("this `{}` does not suit {} or the kernel's groups", op.name(), target.arch))),
        None => Ok(()),
    }
}

/// The error for an op that a pass should have removed.
pub fn needs<'c>(op: Op<'c>, pass: &str) -> Error<'c> {
    op.error(format!("`{}` cannot be compiled; the pipeline needs `{pass}`", op.name()))
}

/// The pass that should have removed this op.
fn missing_pass(op: Op) -> Option<&'static str> {
    use OpKind::*;
    let info = op.kind().info();
    let is_parameter = |value: Value| value.op().is_none() && value.block().parent().kind() == Func;
    let has_references = || op.operands().into_iter().chain(op.results()).any(|value| value.ty().is_reference());
    let takes_aggregate = || op.operands().into_iter().any(|value| is_parameter(value) && !value.ty().is_scalar());
    let is_half = |ty: Type| matches!(ty.lane().float(), Some(Float::F16 | Float::BF16));
    Some(match op.kind() {
        Br | CondBr | Switch | Unreachable => "lift-cf-to-scf",
        IndexSwitch | ExecuteRegion | Assert => "hat-adopt-upstream",
        Print => "hat-lower-prints",
        _ if info.last_stage < Stage::Inlined => "hat-inline",
        _ if info.last_stage < Stage::Flat => "hat-lower-views",
        Length if !is_parameter(op.operand(0)) => "hat-lower-views",
        Base | Argument | Length => return None,
        _ if has_references() || takes_aggregate() => "hat-lower-views",
        _ if info.last_stage < Stage::Checked => "hat-insert-checks",
        Div | Rem if op.attr("unchecked").is_none() => "hat-insert-checks",
        LaneId | SubgroupId => "hat-expand-subgroups",
        Subgroup if !hat_passes::is_exchange(op) => "hat-expand-subgroups",
        Check => "hat-lower-checks",
        kind if info.cost == Cost::Library || matches!(kind, RemF | Round) => "hat-expand-math",
        Sqrt | Floor | Ceil | Trunc | RoundEven | DivF if is_half(op.result().ty()) => "hat-legalize-bf16",
        _ => return None,
    })
}
