//! Arithmetic. Nothing here is undefined for any input, since inactive lanes compute on whatever they hold.

use super::llvm::Llvm;
use crate::Settings;
use crate::workarounds::FENCE;
use hat_dialect::{Builder, Float, FloatPredicate, IntPredicate, Op, OpKind, Sign, Type, Value};

const CONTRACT: &str = "#arith.fastmath<contract>";

/// What replaces an op, or `None` if it stays for upstream's conversion.
pub fn convert<'c>(op: Op<'c>, settings: &Settings) -> Option<Value<'c>> {
    use OpKind::*;
    let (b, exact) = (Builder::before(op), op.attr("hat.exact").is_some());
    let (x, ty) = (|| op.operand(0), || op.result().ty());
    op.remove_attr("hat.exact");
    let infinite =
        |predicate| b.cmp_float(predicate, b.value(AbsF, &[x()], x().ty()), b.float(x().ty(), f64::INFINITY));
    Some(match op.kind() {
        Div | Rem => divide(b, op, !settings.target.is_gpu()),
        Convert => convert_number(b, op.optional_keyword(), x(), ty()),
        Narrow => b.value(IndexCastUI, &[x()], ty()),
        InRange => b.value(IndexCast, &[x()], ty()),
        Min => Llvm(b).intrinsic("llvm.minimumnum", &op.operands(), Some(ty())).result(),
        Max => Llvm(b).intrinsic("llvm.maximumnum", &op.operands(), Some(ty())).result(),
        CmpI if settings.target.is_gpu() => any_lane(b, op)?,
        IsNan => b.cmp_float(FloatPredicate::Uno, x(), x()),
        IsInf => infinite(FloatPredicate::Oeq),
        IsFinite => infinite(FloatPredicate::Olt),
        ShLI | ShRSI | ShRUI => {
            op.set_operand(
                1,
                b.and(op.operand(1), b.int(ty(), i64::from(ty().lane().bits()?.next_power_of_two()) - 1)),
            );
            return None;
        }
        AddF | SubF | MulF | NegF if settings.contract_fp && !exact && ty().lane().bits() > Some(16) => {
            if let Some(fused) = (!settings.target.is_gpu()).then(|| fuse(b, op)).flatten() {
                return Some(fused);
            }
            op.set_attr("fastmath", b.ir().parse_attr(CONTRACT)?);
            return None;
        }
        _ => return None,
    })
}

/// A sum or difference with a product that has no other use. The x86 back end would fuse it too, but not once LLVM has
/// merged the product with an equal one.
fn fuse<'c>(b: Builder<'c>, op: Op<'c>) -> Option<Value<'c>> {
    matches!(op.kind(), OpKind::AddF | OpKind::SubF).then_some(())?;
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

/// A GPU keeps each lane of a mask in a predicate of its own, so packing them to test for any is a detour.
fn any_lane<'c>(b: Builder<'c>, compare: Op<'c>) -> Option<Value<'c>> {
    (compare.keyword::<IntPredicate>() == IntPredicate::Ne && compare.operand(1).as_int() == Some(0)).then_some(())?;
    let packed = compare.operand(0).defined_by(OpKind::VectorExtract)?.operand(0);
    let mask = packed.defined_by(OpKind::VectorBitcast).filter(|_| packed.ty().lanes() == Some(1))?.operand(0);
    let lanes = mask.ty().lanes().filter(|_| mask.ty().lane().is_bool())?;
    (0..lanes).map(|lane| b.lane(mask, lane)).reduce(|any, lane| b.or(any, lane))
}

fn divide<'c>(b: Builder<'c>, op: Op<'c>, cpu: bool) -> Value<'c> {
    let (sign, dividend, divisor) = (op.keyword::<Sign>(), op.operand(0), op.operand(1));
    let (ty, signed) = (dividend.ty(), sign == Sign::Signed);
    let is = |value| b.cmp(IntPredicate::Eq, divisor, b.int(ty, value));
    let negates = if signed { is(-1) } else { b.zero(ty.with_lane(b.ir().bool())) };
    let safe = b.select(b.or(is(0), negates), b.int(ty, 1), divisor);
    // CPUs have no vector division of integers, and in f64 that of 32 bits is exact.
    let through_floats = cpu && ty.lanes().is_some() && ty.lane().bits() <= Some(32) && divisor.constant().is_none();
    let pick = |if_signed, if_unsigned| if signed { if_signed } else { if_unsigned };
    let quotient = if through_floats {
        let wide = ty.with_lane(b.ir().float(if ty.lane().bits() <= Some(16) { Float::F32 } else { Float::F64 }));
        let [x, y] = [dividend, safe].map(|value| b.value(pick(OpKind::SIToFP, OpKind::UIToFP), &[value], wide));
        b.value(pick(OpKind::FPToSI, OpKind::FPToUI), &[b.binary(OpKind::DivF, x, y)], ty)
    } else {
        b.binary(pick(OpKind::DivSI, OpKind::DivUI), dividend, safe)
    };
    match op.kind() {
        OpKind::Div => b.select(negates, b.sub(b.zero(ty), dividend), quotient),
        _ if through_floats => b.sub(dividend, b.mul(quotient, safe)),
        _ => b.binary(pick(OpKind::RemSI, OpKind::RemUI), dividend, safe),
    }
}

fn convert_number<'c>(b: Builder<'c>, sign: Option<Sign>, x: Value<'c>, to: Type<'c>) -> Value<'c> {
    let single = x.ty().with_lane(b.ir().float(Float::F32));
    let x = if x.ty().lane().float().is_some_and(|float| float.bits() == 16) {
        b.value(OpKind::ExtF, &[x], single)
    } else {
        x
    };
    match sign {
        None if x.ty() == to => x,
        // LLVM 22 takes an integer with few significant bits to convert exactly to f16, though it may overflow to
        // infinity, and then drops the rounding. The fence hides the integer while it optimises.
        None if to.lane().float() == Some(Float::F16) => {
            b.value(OpKind::TruncF, &[Llvm(b).intrinsic(FENCE, &[x], Some(x.ty())).result()], to)
        }
        None => b.value(if to.lane().bits() > x.ty().lane().bits() { OpKind::ExtF } else { OpKind::TruncF }, &[x], to),
        Some(sign) if to.lane().is_integer() => saturate(b, sign, x, to),
        Some(sign) => b.value(if sign == Sign::Signed { OpKind::SIToFP } else { OpKind::UIToFP }, &[x], to),
    }
}

/// LLVM's own saturating conversion goes lane by lane on x86.
fn saturate<'c>(b: Builder<'c>, sign: Sign, x: Value<'c>, to: Type<'c>) -> Value<'c> {
    let signed = sign == Sign::Signed;
    let value_bits = to.lane().bits().unwrap_or(64) - u32::from(signed);
    let (limit, most) = (2f64.powi(value_bits as i32), ((1i128 << value_bits) - 1) as i64);
    let (least, smallest) = if signed { (-limit, !most) } else { (0.0, 0) };
    let test = |predicate, bound| b.cmp_float(predicate, x, b.float(x.ty(), bound));
    // NVPTX takes a conversion to one bit for a comparison with zero.
    let whole = if to.lane().is_bool() { to.with_lane(b.ir().int(32)) } else { to };
    let plain = b.resize(sign, b.value(if signed { OpKind::FPToSI } else { OpKind::FPToUI }, &[x], whole), to.lane());
    let low = b.select(test(FloatPredicate::Ole, least), b.int(to, smallest), b.zero(to));
    b.select(test(FloatPredicate::Oge, limit), b.int(to, most), b.select(test(FloatPredicate::Ogt, least), plain, low))
}
