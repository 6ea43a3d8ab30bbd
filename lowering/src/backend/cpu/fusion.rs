//! Fused multiply-add.

use crate::convert::llvm::Llvm;
use crate::convert::numbers::CONTRACT;
use hat_dialect::{Builder, Op, OpKind, Value};

/// A sum or difference with a product that has no other use. The x86 back end would fuse it too, but not once LLVM has
/// merged the product with an equal one.
pub fn fuse<'c>(op: Op<'c>) -> Option<Value<'c>> {
    matches!(op.kind(), OpKind::AddF | OpKind::SubF).then_some(())?;
    let b = Builder::before(op);
    let may_fuse = |product: &Op<'c>| {
        product.attr("fastmath") == b.ir().parse_attr(CONTRACT) && product.result().uses().len() == 1
    };
    let (position, product) =
        (0..2).find_map(|at| Some((at, op.operand(at).defined_by(OpKind::MulF).filter(may_fuse)?)))?;
    let signed = |value: Value<'c>, side: usize| match (op.kind(), side) {
        (OpKind::SubF, 1) => b.value(OpKind::NegF, &[value], value.ty()),
        _ => value,
    };
    let operands =
        [signed(product.operand(0), position), product.operand(1), signed(op.operand(1 - position), 1 - position)];
    Some(Llvm(b).value("llvm.intr.fmuladd", &operands, op.result().ty(), &[]))
}
