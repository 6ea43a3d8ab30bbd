//! Arithmetic. Nothing here is undefined for any input, since inactive lanes compute on whatever they hold.

use super::llvm::Llvm;
use crate::backend::Backend;
use crate::backend::workarounds::edit::FENCE;
use hat_dialect::{Builder, Dot, Float, FloatPredicate, IntPredicate, Op, OpKind, Sign, Type, Value};

pub const CONTRACT: &str = "#arith.fastmath<contract>";

/// What replaces an op, or `None` if it stays for upstream's conversion.
pub fn convert<'c>(op: Op<'c>, may_fuse: bool, backend: &dyn Backend) -> Option<Value<'c>> {
    use OpKind::*;
    let b = Builder::before(op);
    let (x, ty) = (|| op.operand(0), || op.result().ty());
    let infinite =
        |predicate| b.cmp_float(predicate, b.value(AbsF, &[x()], x().ty()), b.float(x().ty(), f64::INFINITY));
    Some(match op.kind() {
        Div | Rem => divide(b, op),
        Convert => convert_number(b, op.optional_keyword(), x(), ty()),
        Dot => dot(b, op),
        Pick => b.pick_by_lane(x(), op.operand(1)),
        Narrow => b.value(IndexCastUI, &[x()], ty()),
        InRange => b.value(IndexCast, &[x()], ty()),
        Min => Llvm(b).intrinsic("llvm.minimumnum", &op.operands(), Some(ty())).result(),
        Max => Llvm(b).intrinsic("llvm.maximumnum", &op.operands(), Some(ty())).result(),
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
        AddF | SubF | MulF | NegF if may_fuse && ty().lane().bits() > Some(16) => {
            if let Some(fused) = backend.fuse(op) {
                return Some(fused);
            }
            op.set_attr("fastmath", b.ir().parse_attr(CONTRACT)?);
            return None;
        }
        _ => return None,
    })
}

/// LLVM knows this form of the sums of pairs, for vectors of any length.
fn dot<'c>(b: Builder<'c>, op: Op<'c>) -> Value<'c> {
    let Some(lanes) = op.result().ty().lanes().filter(|_| Dot::of(op) == Some(Dot::Shorts)) else {
        return Dot::spell_out(op);
    };
    let shorts = |side| b.value(OpKind::VectorBitcast, &[op.operand(side)], b.ir().int(16).vector(2 * lanes));
    let [x, y] = [0, 1].map(|side| b.resize(Sign::Signed, shorts(side), b.ir().int(32)));
    let products = b.mul(x, y);
    let [even, odd] = [0, 1].map(|first| b.shuffle(products, products, (first..2 * lanes).step_by(2)));
    b.add(op.operand(2), b.add(even, odd))
}

/// The operands of a `hat.div` or `hat.rem`, made safe.
#[derive(Clone, Copy)]
pub struct Division<'c> {
    pub dividend: Value<'c>,
    /// With 1 in place of 0 and of a signed -1.
    pub divisor: Value<'c>,
    signed: bool,
    negates: Value<'c>,
}

impl<'c> Division<'c> {
    pub fn of(op: Op<'c>) -> Self {
        let (b, dividend, divisor) = (Builder::before(op), op.operand(0), op.operand(1));
        let (ty, signed) = (dividend.ty(), op.keyword::<Sign>() == Sign::Signed);
        let is = |value| b.cmp(IntPredicate::Eq, divisor, b.int(ty, value));
        let negates = if signed { is(-1) } else { b.zero(ty.with_lane(b.ir().bool())) };
        Self { dividend, divisor: b.select(b.or(is(0), negates), b.int(ty, 1), divisor), signed, negates }
    }

    pub fn pick(self, if_signed: OpKind, if_unsigned: OpKind) -> OpKind {
        if self.signed { if_signed } else { if_unsigned }
    }

    /// The result of `hat.div`, from the quotient of the safe operands.
    pub fn finish(self, b: Builder<'c>, quotient: Value<'c>) -> Value<'c> {
        b.select(self.negates, b.sub(b.zero(quotient.ty()), self.dividend), quotient)
    }
}

fn divide<'c>(b: Builder<'c>, op: Op<'c>) -> Value<'c> {
    let division @ Division { dividend, divisor, .. } = Division::of(op);
    match op.kind() {
        OpKind::Div => division.finish(b, b.binary(division.pick(OpKind::DivSI, OpKind::DivUI), dividend, divisor)),
        _ => b.binary(division.pick(OpKind::RemSI, OpKind::RemUI), dividend, divisor),
    }
}

/// A half as an f32, and any other number as it is.
fn at_least_single<'c>(b: Builder<'c>, x: Value<'c>) -> Value<'c> {
    let is_half = x.ty().lane().float().is_some_and(|float| float.bits() == 16);
    if is_half { b.value(OpKind::ExtF, &[x], x.ty().with_lane(b.ir().float(Float::F32))) } else { x }
}

fn convert_number<'c>(b: Builder<'c>, sign: Option<Sign>, x: Value<'c>, to: Type<'c>) -> Value<'c> {
    let x = at_least_single(b, x);
    match sign {
        None if x.ty() == to => x,
        // LLVM 22 takes an integer with few significant bits to convert exactly to f16, though it may overflow to
        // infinity, and then drops the rounding. The fence hides the integer while it optimises.
        None if to.lane().float() == Some(Float::F16) => {
            b.value(OpKind::TruncF, &[Llvm(b).intrinsic(FENCE, &[x], Some(x.ty())).result()], to)
        }
        None => b.value(if to.lane().bits() > x.ty().lane().bits() { OpKind::ExtF } else { OpKind::TruncF }, &[x], to),
        Some(sign) if to.lane().is_integer() => saturate(b, sign, x, to, to.lane()),
        Some(sign) => b.value(if sign == Sign::Signed { OpKind::SIToFP } else { OpKind::UIToFP }, &[x], to),
    }
}

/// A float as an integer, by way of the type `whole`. LLVM's own saturating conversion goes lane by lane on x86.
pub fn saturate<'c>(b: Builder<'c>, sign: Sign, x: Value<'c>, to: Type<'c>, whole: Type<'c>) -> Value<'c> {
    let (x, whole, signed) = (at_least_single(b, x), to.with_lane(whole), sign == Sign::Signed);
    let value_bits = to.lane().bits().unwrap_or(64) - u32::from(signed);
    let (limit, most) = (2f64.powi(value_bits as i32), ((1i128 << value_bits) - 1) as i64);
    let (least, smallest) = if signed { (-limit, !most) } else { (0.0, 0) };
    let test = |predicate, bound| b.cmp_float(predicate, x, b.float(x.ty(), bound));
    let plain = b.resize(sign, b.value(if signed { OpKind::FPToSI } else { OpKind::FPToUI }, &[x], whole), to.lane());
    let low = b.select(test(FloatPredicate::Ole, least), b.int(to, smallest), b.zero(to));
    b.select(test(FloatPredicate::Oge, limit), b.int(to, most), b.select(test(FloatPredicate::Ogt, least), plain, low))
}
