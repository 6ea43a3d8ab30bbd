//! What code generation accepts. LLVM ends the process on what it cannot compile, so this errs towards refusal.

use hat_dialect::{Entry, Float, Op, OpKind, Result, TypeKind};
use hat_passes::Target;
use hat_runtime::{Grouping, MAX_GROUP};

pub fn check<'c>(entry: Entry<'c>, target: &Target) -> Result<'c> {
    for op in entry.0.body().walk() {
        if let Some(pass) = missing_pass(op, target) {
            return Err(op.error(format!("`{}` cannot be compiled; the pipeline needs `{pass}`", op.name())));
        }
        let known_types = op.result_types().into_iter().all(|ty| {
            matches!(ty.lane().kind(), TypeKind::Int(1..=64) | TypeKind::Index | TypeKind::Float(_) | TypeKind::Base(_))
        });
        if matches!(op.kind(), OpKind::Other | OpKind::Module | OpKind::Func) || !known_types {
            return Err(op.error(format!("this `{}` is not supported in a kernel", op.name())));
        }
    }
    let refuse = |why: &str| {
        Err(entry.op().error(format!("`{}` cannot be compiled for {}: {why}", entry.0.name(), target.arch)))
    };
    if !target.is_gpu() {
        return if entry.is_per_group() { Ok(()) } else { refuse("the pipeline needs `hat-split-barriers`") };
    }
    let contract = entry.contract();
    let threads = super::gpu_ids::block(&contract).map(|block| block.map(u64::from).iter().product::<u64>());
    let packed = u64::from(contract.groups_per_block);
    if entry.is_per_group() {
        refuse("`hat-split-barriers` is for CPUs")
    } else if threads > Some(MAX_GROUP.into())
        || (contract.grouping == Grouping::Padded && contract.group_shape.is_none())
    {
        refuse(&format!("its group shape does not make a block of at most {MAX_GROUP} threads"))
    } else if packed > 1 && !threads.is_some_and(|all| (all / packed).is_power_of_two()) {
        refuse("groups can share a block only if each has a power of two of threads")
    } else {
        target.check_memory(entry)
    }
}

/// The pass that should have removed this op.
fn missing_pass(op: Op, target: &Target) -> Option<&'static str> {
    use OpKind::*;
    let on_parameter = || op.operand(0).op().is_none() && op.operand(0).block().parent().kind() == Func;
    let on_bases = || op.operands().into_iter().chain(op.results()).all(|value| !value.ty().is_reference());
    let inexact = |ty: hat_dialect::Type| matches!(ty.lane().float(), Some(Float::F16 | Float::BF16));
    Some(match op.kind() {
        Br | CondBr | Switch | Unreachable => "lift-cf-to-scf",
        Call => "hat-inline",
        Variable | Load | Store | Atomic | Element | Field | View | View2d | Cast | Zero | Extract | Insert => {
            "hat-lower-views"
        }
        Length if !on_parameter() => "hat-lower-views",
        Base | Argument | Length => return None,
        _ if !on_bases()
            || op
                .operands()
                .iter()
                .any(|v| v.op().is_none() && v.block().parent().kind() == Func && !v.ty().is_scalar()) =>
        {
            "hat-lower-views"
        }
        Subscript | Deref | Trap => "hat-insert-checks",
        Div | Rem if op.attr("unchecked").is_none() => "hat-insert-checks",
        Check => "hat-lower-checks",
        IndexSwitch | ExecuteRegion | Assert => "hat-adopt-upstream",
        Math | RemF | Round | Exp | Exp2 | Log | Log2 | Log10 | Sin | Cos | SinCos | Tan | Asin | Acos | Atan
        | Atan2 | Sinh | Cosh | Tanh | Erf | Rsqrt | PowF => "hat-expand-math",
        Sqrt | Floor | Ceil | Trunc | RoundEven | DivF if inexact(op.result().ty()) => "hat-legalize-bf16",
        Barrier | GlobalId | LocalId if !target.is_gpu() => "hat-split-barriers",
        _ => return None,
    })
}
