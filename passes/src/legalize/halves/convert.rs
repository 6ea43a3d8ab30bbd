//! Conversions to and from bf16 and f16 that round exactly once.

use crate::rewrite::formula::{Bits, Encoding, Real, two_to};
use crate::target::HalfConversion;
use hat_dialect::Float;

/// What is known of an f32 that is to become a half.
#[derive(Clone, Copy, PartialEq)]
pub enum Known {
    Nothing,
    /// If it is NaN, its low 16 bits are clear.
    ShortNan,
    /// The half holds it without rounding.
    Exact,
}

/// A half, and the same number as an f32 if that came about on the way.
pub struct Narrowed<'c> {
    pub half: Real<'c>,
    pub wide: Option<Real<'c>>,
}

/// The f32 that equals a half.
pub fn widen(half: Real, conversion: HalfConversion) -> Real {
    match (half.format(), conversion) {
        (Float::BF16, _) => (half.bits().resize(32) << 16).float(),
        (_, HalfConversion::Integer) => f16_to_f32(half.bits().resize(32)),
        _ => half.convert(Float::F32),
    }
}

/// Rounds an f32 to a half.
pub fn narrow(x: Real, format: Float, conversion: HalfConversion, known: Known) -> Narrowed {
    let half = match (format, conversion) {
        (_, HalfConversion::Native) => x.convert(format),
        // A choice in between hides from the back end where the f32 comes from.
        (_, HalfConversion::NativeIfApart) => x.is_nan().select(x.like(f64::NAN), x).convert(format),
        (Float::BF16, HalfConversion::Integer) => return f32_to_bf16(x, known),
        (_, HalfConversion::Integer) => f32_to_f16(x).resize(16).float_of(format),
    };
    Narrowed { half, wide: None }
}

/// Adds what makes dropping the low bits round to nearest, and to even in a tie.
fn round_off(bits: Bits, dropped: u32) -> Bits {
    bits + ((1 << (dropped - 1)) - 1) + ((bits >> dropped) & 1)
}

fn f32_to_bf16(x: Real, known: Known) -> Narrowed {
    let rounded = match known {
        Known::Exact => x.bits(),
        Known::ShortNan => round_off(x.bits(), 16),
        // Rounding would turn some NaNs into infinity or zero.
        Known::Nothing => x.is_nan().select(x.like(f64::NAN).bits(), round_off(x.bits(), 16)),
    };
    Narrowed { half: (rounded >> 16).resize(16).float_of(Float::BF16), wide: Some((rounded & 0xffff_0000).float()) }
}

/// The difference between the exponent biases of f32 and f16, in f32's exponent field.
const REBIAS: u64 = (127 - 15) << 23;
const F16_INFINITY: u64 = 0x7c00;
const F16_NAN: u64 = 0x7e00;

fn f16_to_f32(half: Bits) -> Real {
    let magnitude = half & 0x7fff;
    let moved = magnitude << 13;
    let normal = moved + magnitude.ge(F16_INFINITY).select(half.like(2 * REBIAS), half.like(REBIAS));
    // A subnormal is the normal number with the same fraction, less its leading 1.
    let subnormal = (moved + (REBIAS + (1 << 23))).float() - two_to(-14);
    (magnitude.ge(0x400).select(normal, subnormal.bits()) | ((half & 0x8000) << 16)).float()
}

fn f32_to_f16(x: Real) -> Bits {
    let a = x.abs();
    let normal = round_off(a.bits() - REBIAS, 13) >> 13;
    // The last place of 1/2 is the least f16, so the addition does the rounding.
    let subnormal = (a + 0.5).bits() - Float::F32.encode(0.5);
    let beyond = a.is_nan().select(normal.like(F16_NAN), normal.like(F16_INFINITY));
    let magnitude = a.lt(65536.0).select(a.lt(two_to(-14)).select(subnormal, normal), beyond);
    magnitude | ((x.bits() >> 16) & 0x8000)
}

/// Rounds an f64 to f32 *to odd*: an inexact result is the neighbour whose last bit is set. That bit stands for all
/// that was dropped, so a later rounding to at least two bits fewer gives what rounding only once would.
pub fn odd_f32_of_f64(x: Real) -> Real {
    let nearest = x.convert(Float::F32);
    let (back, size) = (nearest.convert(Float::F64).abs(), x.abs());
    let bits = nearest.bits();
    back.gt(size).select((bits - 1) | 1, back.lt(size).select(bits | 1, bits)).float()
}

/// `a + b`, rounded to odd.
pub fn odd_sum<'c>(a: Real<'c>, b: Real<'c>) -> Real<'c> {
    // Knuth's two-sum. The error is NaN if the sum is not finite, and then nothing changes.
    let sum = a + b;
    let b_part = sum - a;
    let error = (a - (sum - b_part)) + (b - b_part);
    let bits = sum.bits();
    let is_too_large = (bits ^ error.bits()).ge(sum.format().sign_mask());
    error.abs().gt(0.0).select(is_too_large.select(bits - 1, bits) | 1, bits).float()
}

/// An integer of at most 64 bits as an f32 that keeps at least 10 bits, the last of them rounded to odd.
pub fn odd_f32_of_integer<'c>(integer: Bits<'c>, to_f32: impl Fn(Bits<'c>) -> Real<'c>) -> Real<'c> {
    const STEP: u32 = 14;
    if integer.width() <= 24 {
        return to_f32(integer);
    }
    let size = to_f32(integer).abs();
    let thresholds = (24..integer.width()).step_by(STEP as usize);
    let dropped = thresholds.fold(integer.like(0), |fewer, threshold| {
        size.ge(two_to(threshold as i32)).select(integer.like((1 << (threshold - 24 + STEP)) - 1), fewer)
    });
    // This floors and then sets the last bit, which is as right for negative numbers.
    to_f32((integer | ((integer & dropped) + dropped)) & !dropped)
}
