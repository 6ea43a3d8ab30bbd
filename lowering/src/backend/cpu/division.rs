//! `hat.div` and `hat.rem` of vectors. CPUs have no such division of integers, so it is done with floats.

use crate::convert::numbers::Division;
use hat_dialect::{Builder, Float, IntPredicate, Op, OpKind, Sign, Value};

/// Of up to 32 bits, for which a quotient in f64 is exact. LLVM multiplies where the divisor is a constant.
pub fn of_words(op: Op) -> Option<Value> {
    let (b, ty) = (Builder::before(op), op.result().ty());
    (ty.lanes().is_some() && ty.lane().bits() <= Some(32) && op.operand(1).constant().is_none()).then_some(())?;
    let division @ Division { dividend, divisor, .. } = Division::of(op);
    let is_short = ty.lane().bits() <= Some(16);
    let wide = ty.with_lane(b.ir().float(if is_short { Float::F32 } else { Float::F64 }));
    let to_float = |value, ty| b.value(division.pick(OpKind::SIToFP, OpKind::UIToFP), &[value], ty);
    let ratio = if has_one_divisor(op) {
        // A quotient of n-bit integers is short of the next whole number by at least 2^-(n+1) of itself. The excess
        // is less than that, and more than two roundings can take away.
        let excess = 0.5f64.powi(if is_short { 20 } else { 40 });
        let reciprocal = over(b, 1.0 + excess, to_float(b.lane(divisor, 0), wide.lane()));
        b.mul(to_float(dividend, wide), b.splat_like(reciprocal, wide))
    } else {
        b.binary(OpKind::DivF, to_float(dividend, wide), to_float(divisor, wide))
    };
    let quotient = b.value(division.pick(OpKind::FPToSI, OpKind::FPToUI), &[ratio], ty);
    Some(match op.kind() {
        OpKind::Div => division.finish(b, quotient),
        _ => b.sub(dividend, b.mul(quotient, divisor)),
    })
}

/// Of 64 bits, for a CPU that converts and multiplies such vectors. LLVM would take even a constant lane by lane.
pub fn of_longs(op: Op) -> Option<Value> {
    let (b, ty) = (Builder::before(op), op.result().ty());
    (ty.lanes() >= Some(8) && ty.lane() == b.ir().int(64)).then_some(())?;
    let constants = constant_lanes(op.operand(1));
    let are_all = |holds: fn(u64) -> bool| constants.as_ref().is_some_and(|all| all.iter().copied().all(holds));
    (!are_all(u64::is_power_of_two)).then_some(())?;
    let steps = if are_all(|divisor| (1 << 16..1 << 63).contains(&divisor)) { 1 } else { 2 };
    let division = Division::of(op);
    let negate_by = |value, tested| match op.keyword() {
        Sign::Signed => b.negated_if_negative(value, tested),
        Sign::Unsigned => value,
    };
    let [dividend, divisor] = [division.dividend, division.divisor].map(|value| negate_by(value, value));
    let [quotient, remainder] = divide_unsigned(b, dividend, divisor, has_one_divisor(op), steps);
    Some(match op.kind() {
        OpKind::Div => division.finish(b, negate_by(quotient, b.xor(division.dividend, division.divisor))),
        _ => negate_by(remainder, division.dividend),
    })
}

/// The quotient and the remainder.
///
/// The reciprocal is short by 2^-50 of itself, which is more than four roundings can add. So an estimate is never too
/// large, and lacks less than 1 and 2^-49 of itself. One step takes a quotient below 2^48 to 0 or 1, and two take any.
fn divide_unsigned<'c>(
    b: Builder<'c>,
    dividend: Value<'c>,
    divisor: Value<'c>,
    is_common: bool,
    steps: u32,
) -> [Value<'c>; 2] {
    let (ty, double) = (dividend.ty(), b.ir().float(Float::F64));
    let to_float = |value: Value<'c>| b.value(OpKind::UIToFP, &[value], value.ty().with_lane(double));
    let reciprocal = over(b, 1.0 - 0.5f64.powi(50), to_float(if is_common { b.lane(divisor, 0) } else { divisor }));
    let reciprocal = if is_common { b.splat_like(reciprocal, ty.with_lane(double)) } else { reciprocal };
    let (quotient, rest) = (0..steps).fold((b.zero(ty), dividend), |(quotient, rest), _| {
        let estimate = b.value(OpKind::FPToUI, &[b.mul(to_float(rest), reciprocal)], ty);
        (b.add(quotient, estimate), b.sub(rest, b.mul(estimate, divisor)))
    });
    let is_short = b.cmp(IntPredicate::Uge, rest, divisor);
    [b.select(is_short, b.add_int(quotient, 1), quotient), b.select(is_short, b.sub(rest, divisor), rest)]
}

fn has_one_divisor(op: Op) -> bool {
    op.operand(1).defined_by(OpKind::Broadcast).is_some_and(|splat| splat.operand(0).ty().is_scalar())
}

fn constant_lanes(value: Value) -> Option<Vec<u64>> {
    value.defined_by(OpKind::Broadcast).map_or(value, |splat| splat.operand(0)).constant()?.as_bits()
}

fn over<'c>(b: Builder<'c>, numerator: f64, divisor: Value<'c>) -> Value<'c> {
    b.binary(OpKind::DivF, b.float(divisor.ty(), numerator), divisor)
}
