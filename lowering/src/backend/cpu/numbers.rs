//! Arithmetic that a CPU does better another way.

use crate::convert::llvm::Llvm;
use crate::convert::numbers::{CONTRACT, Division};
use hat_dialect::{Builder, Float, Op, OpKind, Value};

/// A `hat.div` or `hat.rem` of vectors. CPUs have no such division of integers, and in f64 that of 32 bits is exact.
/// Where all lanes have one divisor, they multiply.
pub fn divide_as_floats(op: Op) -> Option<Value> {
    let (b, ty) = (Builder::before(op), op.result().ty());
    (ty.lanes().is_some() && ty.lane().bits() <= Some(32) && op.operand(1).constant().is_none()).then_some(())?;
    let division @ Division { dividend, divisor, .. } = Division::of(op);
    let wide = ty.with_lane(b.ir().float(if ty.lane().bits() <= Some(16) { Float::F32 } else { Float::F64 }));
    let to_float = |value, ty| b.value(division.pick(OpKind::SIToFP, OpKind::UIToFP), &[value], ty);
    let ratio = match op.operand(1).defined_by(OpKind::Broadcast).filter(|splat| splat.operand(0).ty().is_scalar()) {
        Some(_) => {
            let reciprocal = generous_reciprocal(b, to_float(b.lane(divisor, 0), wide.lane()));
            b.mul(to_float(dividend, wide), b.splat_like(reciprocal, wide))
        }
        None => b.binary(OpKind::DivF, to_float(dividend, wide), to_float(divisor, wide)),
    };
    let quotient = b.value(division.pick(OpKind::FPToSI, OpKind::FPToUI), &[ratio], ty);
    Some(match op.kind() {
        OpKind::Div => division.finish(b, quotient),
        _ => b.sub(dividend, b.mul(quotient, divisor)),
    })
}

/// A little more than `1 / divisor`. A quotient of n-bit integers is short of the next whole number by at least
/// 2^-(n+1) of itself. The excess is less than that, and more than two roundings can take away.
fn generous_reciprocal<'c>(b: Builder<'c>, divisor: Value<'c>) -> Value<'c> {
    let excess = 0.5f64.powi(if divisor.ty().float() == Some(Float::F32) { 20 } else { 40 });
    b.binary(OpKind::DivF, b.float(divisor.ty(), 1.0 + excess), divisor)
}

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
