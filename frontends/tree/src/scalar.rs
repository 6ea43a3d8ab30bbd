//! The kinds of scalars, and conversions between their values and the bits of constants.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use crate::Scalar;

/// What front ends and the command line need to know of a [`Scalar`].
pub trait ScalarExt: Copy {
    /// The width of the value, which is 1 for `Bool`.
    fn bits(self) -> u32;

    /// Whether this is a floating-point type.
    fn is_float(self) -> bool;

    /// Whether this is a signed integer type.
    fn is_signed(self) -> bool;

    /// Whether this is an unsigned integer type, which `Bool` is not.
    fn is_unsigned(self) -> bool;

    /// Whether this is an integer type, which `Bool` is not.
    fn is_integer(self) -> bool;

    /// The values of an integer type or of `Bool`.
    fn range(self) -> RangeInclusive<i128>;

    /// The bits of an integer as this type: wrapped, or rounded once.
    fn encode_integer(self, value: i128) -> u64;

    /// The integer that these bits stand for.
    fn decode_integer(self, bits: u64) -> i128;

    /// The bits of the float of this type that is nearest to a value, with ties to even.
    fn encode_float(self, value: f64) -> u64;

    /// Like [`encode_float`](Self::encode_float) for a number that is only known by the `f64` nearest to it, and by
    /// how it compares with that. Rounds once.
    fn encode_inexact(self, nearest: f64, number: Ordering) -> u64;

    /// The float that these bits stand for.
    fn decode_float(self, bits: u64) -> f64;
}

impl ScalarExt for Scalar {
    fn bits(self) -> u32 {
        if self == Self::Bool { 1 } else { 8 * self.size() as u32 }
    }

    fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::BF16 | Self::F32 | Self::F64)
    }

    fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    fn is_integer(self) -> bool {
        self.is_signed() || self.is_unsigned()
    }

    fn range(self) -> RangeInclusive<i128> {
        let count = 1i128 << self.bits();
        if self.is_signed() { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
    }

    fn encode_integer(self, value: i128) -> u64 {
        if !self.is_float() {
            return value as u64 & (u64::MAX >> (64 - self.bits()));
        }
        let nearest = value as f64;
        self.encode_inexact(nearest, value.cmp(&(nearest as i128)))
    }

    fn decode_integer(self, bits: u64) -> i128 {
        let unused = 64 - self.bits();
        if self.is_signed() { (((bits << unused) as i64) >> unused).into() } else { bits.into() }
    }

    #[inline]
    fn encode_float(self, value: f64) -> u64 {
        let (fraction, bias) = match self {
            Self::F64 => return value.to_bits(),
            Self::F32 => return (value as f32).to_bits().into(),
            _ => narrow_format(self),
        };
        let sign = u64::from(value.is_sign_negative()) << 15;
        let infinity = 0x7FFF >> fraction << fraction;
        if value.is_nan() {
            return infinity | 1 << (fraction - 1);
        }
        let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).clamp(1 - bias, bias + 1);
        // The leading bit of the significand, and a carry out of it, add to the exponent field.
        let significand = (value.abs() * power_of_two(fraction - exponent)).round_ties_even() as u64;
        sign | (((exponent + bias - 1) as u64) << fraction).saturating_add(significand).min(infinity)
    }

    fn encode_inexact(self, nearest: f64, number: Ordering) -> u64 {
        let is_final = self == Self::F64 || nearest.to_bits() & 1 == 1 || !nearest.is_finite();
        self.encode_float(match number {
            Ordering::Greater if !is_final => nearest.next_up(),
            Ordering::Less if !is_final => nearest.next_down(),
            _ => nearest,
        })
    }

    fn decode_float(self, bits: u64) -> f64 {
        let (fraction, bias) = match self {
            Self::F64 => return f64::from_bits(bits),
            Self::F32 => return f32::from_bits(bits as u32).into(),
            _ => narrow_format(self),
        };
        let (field, low) = ((bits as i32 & 0x7FFF) >> fraction, bits as i32 & ((1 << fraction) - 1));
        let magnitude = match field {
            0 => f64::from(low) * power_of_two(1 - bias - fraction),
            _ if field <= 2 * bias => f64::from(low + (1 << fraction)) * power_of_two(field - bias - fraction),
            _ if low == 0 => f64::INFINITY,
            _ => f64::NAN,
        };
        if bits & 0x8000 == 0 { magnitude } else { -magnitude }
    }
}

/// The fraction bits and the exponent bias of a 16-bit float.
fn narrow_format(scalar: Scalar) -> (i32, i32) {
    if scalar == Scalar::F16 { (10, 15) } else { (7, 127) }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_narrow_float_and_every_tie_rounds_to_nearest_even() {
        for (scalar, infinity) in [(Scalar::F16, 0x7C00), (Scalar::BF16, 0x7F80)] {
            for bits in 0..infinity - 1 {
                let (low, high) = (scalar.decode_float(bits), scalar.decode_float(bits + 1));
                let tie = (low + high) / 2.0;
                assert_eq!(scalar.encode_float(-low), bits | 0x8000);
                assert_eq!(scalar.encode_float(tie), bits + (bits & 1));
                assert_eq!(scalar.encode_inexact(tie, Ordering::Less), bits);
                assert_eq!(scalar.encode_inexact(tie, Ordering::Greater), bits + 1);
            }
            assert_eq!(scalar.encode_float(1e300), infinity);
            assert!(scalar.decode_float(scalar.encode_float(f64::NAN)).is_nan());
        }
    }

    #[test]
    fn known_values() {
        assert_eq!(Scalar::F16.encode_float(1.0), 0x3C00);
        assert_eq!(Scalar::F16.encode_float(65519.9), 0x7BFF);
        assert_eq!(Scalar::F16.encode_float(65520.0), 0x7C00);
        assert_eq!(Scalar::BF16.encode_integer(16_842_753), 0x4B81);
        assert_eq!(Scalar::F32.encode_integer((1 << 60) + (1 << 36) + 1), 0x5D80_0001);
        assert_eq!(Scalar::I8.decode_integer(Scalar::I8.encode_integer(200)), -56);
    }
}
