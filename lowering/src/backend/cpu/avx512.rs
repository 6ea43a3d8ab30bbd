//! What AVX-512 has one instruction for, where LLVM would take several.

use crate::convert::llvm::Llvm;
use hat_dialect::{Builder, Float, Op, OpKind, Value};

const REGISTER_BITS: u32 = 512;
/// The intrinsic's code for "no change to the rounding mode".
const CURRENT_ROUNDING: i64 = 4;

/// `hat.min` or `hat.max` on whole registers, as `vrange`. That orders zeros and passes over a quiet NaN.
pub fn min_or_max(op: Op) -> Option<Value> {
    let (b, ty) = (Builder::before(op), op.result().ty());
    let (float, lanes) = (ty.lane().float()?, ty.lanes()?);
    let name = match float {
        Float::F32 => "llvm.x86.avx512.mask.range.ps.512",
        Float::F64 => "llvm.x86.avx512.mask.range.pd.512",
        Float::F16 | Float::BF16 => return None,
    };
    // LLVM knows what a constant is not, and needs one instruction too.
    let (register, constant) = (REGISTER_BITS / float.bits(), op.operands().iter().any(|x| x.constant().is_some()));
    (lanes.is_power_of_two() && lanes >= register && !constant).then_some(())?;

    let (word, keeps_sign) = (b.ir().int(32), 0b100);
    let (choice, all) =
        (b.int(word, keeps_sign | i64::from(op.kind() == OpKind::Max)), b.int(b.ir().int(register), -1));
    let range = |x, y| {
        Llvm(b).intrinsic(name, &[x, y, choice, x, all, b.int(word, CURRENT_ROUNDING)], Some(Value::ty(x))).result()
    };
    let piece = |position: usize, start: u32| {
        let whole = op.operand(position);
        let x = b.shuffle(whole, whole, start..start + register);
        if is_quiet(whole, name) { x } else { range(x, x) }
    };
    let pieces = (0..lanes).step_by(register as usize).map(|start| range(piece(0, start), piece(1, start)));
    Some(b.concatenate(&pieces.collect::<Vec<_>>()))
}

/// Whether a value comes from the intrinsic `range`, and so is no signalling NaN. A result of arithmetic may be one,
/// once LLVM has dropped a product with 1.
fn is_quiet(value: Value, range: &str) -> bool {
    value.op().is_some_and(|op| match op.kind() {
        OpKind::Shuffle => op.operands().into_iter().all(|part| is_quiet(part, range)),
        _ => op.str_attr("intrin").is_some_and(|name| name == range),
    })
}
