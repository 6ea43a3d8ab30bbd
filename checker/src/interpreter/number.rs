//! What each arithmetic operation means, on one lane. Integers are zero-extended to 64 bits.

use super::float::Float;
use hat_dialect::Sign;
use std::cmp::Ordering;

/// An integer type of 1 to 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Int(pub(crate) u8);

impl Int {
    pub(crate) const INDEX: Self = Self(64);

    #[inline]
    pub(crate) fn wrap(self, bits: u64) -> u64 {
        bits & u64::MAX >> (64 - self.0)
    }

    #[inline]
    pub(crate) fn value(self, sign: Sign, bits: u64) -> i128 {
        match sign {
            Sign::Signed => ((bits << (64 - self.0)) as i64 >> (64 - self.0)).into(),
            Sign::Unsigned => bits.into(),
        }
    }

    fn range(self, sign: Sign) -> std::ops::RangeInclusive<i128> {
        match sign {
            Sign::Signed => -(1 << (self.0 - 1))..=(1 << (self.0 - 1)) - 1,
            Sign::Unsigned => 0..=(1 << self.0) - 1,
        }
    }
}

/// The outcomes for which a comparison is true.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcomes(pub(crate) u8);

impl Outcomes {
    pub(crate) const LESS: u8 = 1;
    pub(crate) const EQUAL: u8 = 2;
    pub(crate) const GREATER: u8 = 4;
    pub(crate) const UNORDERED: u8 = 8;

    #[inline]
    fn include(self, outcome: Option<Ordering>) -> u64 {
        let bit = match outcome {
            Some(Ordering::Less) => Self::LESS,
            Some(Ordering::Equal) => Self::EQUAL,
            Some(Ordering::Greater) => Self::GREATER,
            None => Self::UNORDERED,
        };
        (self.0 & bit != 0).into()
    }
}

/// Which neighbour an inexact result becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    NearestEven,
    NearestAway,
    Down,
    Up,
    TowardZero,
}

/// An operation on one operand.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Unary {
    Resize(Int, Sign, Int),
    AbsInt(Int),
    LeadingZeros(Int),
    TrailingZeros(Int),
    CountOnes,
    Negate(Float),
    Abs(Float),
    Sqrt(Float),
    ToIntegral(Float, Rounding),
    IsNan(Float),
    IsInfinite(Float),
    IsFinite(Float),
    IsNormal(Float),
    FloatToFloat(Float, Float, Rounding),
    IntToFloat(Int, Sign, Float),
    /// Truncates and saturates; NaN gives 0.
    FloatToInt(Float, Int, Sign),
    /// Whether truncating a float gives a number of the integer type.
    FloatFits(Float, Int, Sign),
    /// Whether an integer of the first type is also one of the second.
    IntFits(Int, Sign, Int),
}

impl Unary {
    #[inline]
    pub(crate) fn apply(self, a: u64) -> u64 {
        match self {
            Self::Resize(from, sign, to) => to.wrap(from.value(sign, a) as u64),
            Self::AbsInt(int) => int.wrap(int.value(Sign::Signed, a).unsigned_abs() as u64),
            Self::LeadingZeros(int) => u64::from(a.leading_zeros()) - u64::from(64 - int.0),
            Self::TrailingZeros(int) => a.trailing_zeros().min(int.0.into()).into(),
            Self::CountOnes => a.count_ones().into(),
            Self::Negate(float) => a ^ float.sign_bit(),
            Self::Abs(float) => a & !float.sign_bit(),
            Self::Sqrt(float) => float.round(float.value(a).sqrt()),
            Self::ToIntegral(float, rounding) => float.round(to_integral(float.value(a), rounding)),
            Self::IsNan(float) => float.value(a).is_nan().into(),
            Self::IsInfinite(float) => float.value(a).is_infinite().into(),
            Self::IsFinite(float) => float.value(a).is_finite().into(),
            Self::IsNormal(float) => float.is_normal(a).into(),
            Self::FloatToFloat(from, to, rounding) => round_with(from.value(a), to, rounding),
            Self::IntToFloat(int, sign, float) => {
                let value = int.value(sign, a);
                float.round_scaled(value < 0, value.unsigned_abs() as u64, 0)
            }
            Self::FloatToInt(float, int, sign) => {
                let range = int.range(sign);
                int.wrap((float.value(a) as i128).clamp(*range.start(), *range.end()) as u64)
            }
            Self::FloatFits(float, int, sign) => {
                (!float.value(a).is_nan() && int.range(sign).contains(&(float.value(a) as i128))).into()
            }
            Self::IntFits(from, sign, to) => to.range(sign).contains(&from.value(sign, a)).into(),
        }
    }
}

fn to_integral(value: f64, rounding: Rounding) -> f64 {
    match rounding {
        Rounding::NearestEven => value.round_ties_even(),
        Rounding::NearestAway => value.round(),
        Rounding::Down => value.floor(),
        Rounding::Up => value.ceil(),
        Rounding::TowardZero => value.trunc(),
    }
}

fn round_with(exact: f64, float: Float, rounding: Rounding) -> u64 {
    let nearest = float.round(exact);
    if rounding == Rounding::NearestEven {
        return nearest;
    }
    let other = float.other_neighbour(nearest, exact);
    let (inner, outer) = (nearest.min(other), nearest.max(other));
    match rounding {
        Rounding::TowardZero => inner,
        Rounding::Down | Rounding::Up if (rounding == Rounding::Up) == (exact > 0.0) => outer,
        Rounding::Down | Rounding::Up => inner,
        _ if exact - float.value(inner) == float.value(outer) - exact => outer,
        _ => nearest,
    }
}

/// An integer operation that can overflow.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Wrapping {
    Add,
    Sub,
    Mul,
    ShiftLeft,
}

/// Which operand of two a float minimum or maximum prefers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnNan {
    Other,
    Nan,
}

/// An operation on two operands. All are total: what upstream leaves undefined is tested by a second operation.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Binary {
    Wrapping(Wrapping, Int),
    /// Whether the exact result is a number of the type.
    Fits(Wrapping, Int, Sign),
    MulHigh(Int, Sign),
    /// A zero divisor acts as 1, here and in `Rem`.
    Div(Int, Sign, Rounding),
    Rem(Int, Sign),
    /// Whether the divisor is not zero and the quotient is a number of the type.
    Divisible(Int, Sign),
    Power(Int),
    And,
    Or(Int),
    Xor,
    ShiftRight(Int, Sign),
    /// Whether a shift to the right drops only zeros.
    ShiftIsExact,
    MinInt(Int, Sign),
    MaxInt(Int, Sign),
    CompareInt(Int, Sign, Outcomes),
    Add(Float),
    Sub(Float),
    Mul(Float),
    Quotient(Float),
    Fmod(Float),
    CopySign(Float),
    Min(Float, OnNan),
    Max(Float, OnNan),
    Compare(Float, Outcomes),
}

impl Binary {
    #[inline]
    pub(crate) fn apply(self, a: u64, b: u64) -> u64 {
        match self {
            Self::Wrapping(Wrapping::Add, int) => int.wrap(a.wrapping_add(b)),
            Self::Wrapping(Wrapping::Sub, int) => int.wrap(a.wrapping_sub(b)),
            Self::Wrapping(Wrapping::Mul, int) => int.wrap(a.wrapping_mul(b)),
            Self::Wrapping(Wrapping::ShiftLeft, int) => int.wrap(a << (b & 63)),
            Self::Fits(operation, int, sign) => {
                let (x, y) = (int.value(sign, a), int.value(sign, b));
                let exact = match operation {
                    Wrapping::Add => x + y,
                    Wrapping::Sub => x - y,
                    Wrapping::Mul => x.saturating_mul(y),
                    Wrapping::ShiftLeft => x.saturating_mul(1 << (b & 63)),
                };
                int.range(sign).contains(&exact).into()
            }
            Self::MulHigh(int, sign) => int.wrap((int.value(sign, a).wrapping_mul(int.value(sign, b)) >> int.0) as u64),
            Self::Div(int, sign, rounding) => {
                let (x, y) = (int.value(sign, a), int.value(sign, b.max(1)));
                let adjustment = match rounding {
                    Rounding::Down if x % y != 0 && (x < 0) != (y < 0) => -1,
                    Rounding::Up if x % y != 0 && (x < 0) == (y < 0) => 1,
                    _ => 0,
                };
                int.wrap((x / y + adjustment) as u64)
            }
            Self::Rem(int, sign) => int.wrap((int.value(sign, a) % int.value(sign, b.max(1))) as u64),
            Self::Divisible(int, sign) => {
                (b != 0 && int.range(sign).contains(&(int.value(sign, a) / int.value(sign, b)))).into()
            }
            Self::Power(int) => int.wrap(power(int.value(Sign::Signed, a) as i64, int.value(Sign::Signed, b) as i64)),
            Self::And => a & b,
            Self::Or(_) => a | b,
            Self::Xor => a ^ b,
            Self::ShiftRight(int, sign) => int.wrap((int.value(sign, a) >> (b & 63)) as u64),
            Self::ShiftIsExact => (u64::from(a.trailing_zeros()) >= b).into(),
            Self::MinInt(int, sign) => std::cmp::min_by_key(a, b, |&bits| int.value(sign, bits)),
            Self::MaxInt(int, sign) => std::cmp::max_by_key(a, b, |&bits| int.value(sign, bits)),
            Self::CompareInt(int, sign, outcomes) => {
                outcomes.include(Some(int.value(sign, a).cmp(&int.value(sign, b))))
            }
            Self::Add(float) => float.round(float.value(a) + float.value(b)),
            Self::Sub(float) => float.round(float.value(a) - float.value(b)),
            Self::Mul(float) => float.round(float.value(a) * float.value(b)),
            Self::Quotient(float) => float.round(float.value(a) / float.value(b)),
            Self::Fmod(float) => float.round(float.value(a) % float.value(b)),
            Self::CopySign(float) => a & !float.sign_bit() | b & float.sign_bit(),
            Self::Min(float, on_nan) => extreme(float, Ordering::Less, on_nan, a, b),
            Self::Max(float, on_nan) => extreme(float, Ordering::Greater, on_nan, a, b),
            Self::Compare(float, outcomes) => outcomes.include(float.value(a).partial_cmp(&float.value(b))),
        }
    }

    /// Whether one operand decides the result whatever the other is, as a mask does for an inactive lane.
    pub(crate) fn is_decided_by(self, operand: u64) -> bool {
        match self {
            Self::And => operand == 0,
            Self::Or(int) => operand == int.wrap(u64::MAX),
            _ => false,
        }
    }
}

fn extreme(float: Float, wanted: Ordering, on_nan: OnNan, a: u64, b: u64) -> u64 {
    let (x, y) = (float.value(a), float.value(b));
    let first = match (x.is_nan(), y.is_nan()) {
        (false, false) => x.total_cmp(&y) == wanted,
        (nan, _) => nan == (on_nan == OnNan::Nan),
    };
    if first { a } else { b }
}

fn power(base: i64, exponent: i64) -> u64 {
    if exponent < 0 && base.unsigned_abs() != 1 {
        return 0;
    }
    let multiply = |product: i64, bit: u32| {
        let factor = if exponent.unsigned_abs() >> bit & 1 == 1 { base } else { 1 };
        product.wrapping_mul(product).wrapping_mul(factor)
    };
    (0..64).rev().fold(1, multiply) as u64
}

#[cfg(test)]
mod tests {
    use super::Sign::{Signed, Unsigned};
    use super::*;

    #[test]
    fn bytes_agree_with_rust_on_every_pair() {
        let int = Int(8);
        for (a, b) in (0..=255_u8).flat_map(|a| (1..=255_u8).map(move |b| (a, b))) {
            let run = |operation: Binary| operation.apply(a.into(), b.into()) as u8;
            let (x, y) = (a as i8, b as i8);
            assert_eq!(run(Binary::Div(int, Signed, Rounding::TowardZero)), x.wrapping_div(y) as u8);
            assert_eq!(run(Binary::Div(int, Signed, Rounding::Down)), (x as f32 / y as f32).floor() as i32 as u8);
            assert_eq!(run(Binary::Div(int, Unsigned, Rounding::Up)), a.div_ceil(b));
            assert_eq!(run(Binary::Rem(int, Signed)), x.wrapping_rem(y) as u8);
            assert_eq!(run(Binary::Divisible(int, Signed)) == 1, x.checked_div(y).is_some());
            assert_eq!(run(Binary::Fits(Wrapping::Mul, int, Signed)) == 1, x.checked_mul(y).is_some());
            assert_eq!(run(Binary::Fits(Wrapping::Sub, int, Unsigned)) == 1, a.checked_sub(b).is_some());
            assert_eq!(run(Binary::MulHigh(int, Signed)), ((i16::from(x) * i16::from(y)) >> 8) as u8);
            assert_eq!(run(Binary::MinInt(int, Signed)), x.min(y) as u8);
            assert!(y < 0 || run(Binary::Power(int)) == a.wrapping_pow(b.into()));
        }
        assert_eq!(Binary::MulHigh(Int::INDEX, Unsigned).apply(u64::MAX, u64::MAX), u64::MAX - 1);
    }

    #[test]
    fn floats_saturate_and_order_their_zeros() {
        let convert = |value: f64, sign| Unary::FloatToInt(Float::F64, Int(8), sign).apply(value.to_bits());
        assert_eq!([300.0, -300.0, f64::NAN, -1.9].map(|value| convert(value, Signed)), [127, 128, 0, 255]);
        assert_eq!([f64::INFINITY, -3.0].map(|value| convert(value, Unsigned)), [255, 0]);
        assert_eq!(Binary::Min(Float::F16, OnNan::Other).apply(0, 0x8000), 0x8000);
        assert_eq!(Binary::Max(Float::F16, OnNan::Other).apply(0x7c01, 0xbc00), 0xbc00);
        assert_eq!(Binary::Max(Float::F16, OnNan::Nan).apply(0xbc00, 0x7c01), 0x7c01);
    }

    #[test]
    fn directed_roundings_pick_their_neighbour() {
        let modes = [Rounding::NearestEven, Rounding::NearestAway, Rounding::Down, Rounding::Up, Rounding::TowardZero];
        let narrow = |bits| modes.map(|mode| Unary::FloatToFloat(Float::F32, Float::BF16, mode).apply(bits));
        assert_eq!(narrow(0x3f80_8000), [0x3f80, 0x3f81, 0x3f80, 0x3f81, 0x3f80]);
        assert_eq!(narrow(0xbf80_8001), [0xbf81, 0xbf81, 0xbf81, 0xbf80, 0xbf80]);
    }
}
