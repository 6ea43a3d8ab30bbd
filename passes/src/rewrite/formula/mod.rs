//! Building numeric code by writing it as a formula: `x.fma(0.5, y) * x` builds two ops.
//!
//! Values are scalars or vectors, and Rust numbers among the operands become constants of the same type. All ops go
//! before the op that the formula is to replace, and get its location. Float arithmetic is marked `hat.exact`, so that
//! it rounds as written in every mode.

mod bits;
mod real;
mod truth;

pub use bits::Bits;
pub use real::Real;
pub use truth::Truth;

use hat_dialect::{Float, Value};

/// [`Real`] or [`Bits`].
pub trait Term<'c>: Copy {
    fn value(self) -> Value<'c>;

    /// Another value in the same formula.
    fn with(self, value: Value<'c>) -> Self;
}

/// A term, or a Rust number that stands for one.
pub trait Operand<T> {
    fn beside(self, other: T) -> T;
}

impl<T> Operand<T> for T {
    fn beside(self, _: T) -> T {
        self
    }
}

/// `2^exponent`, in f64's normal range.
pub fn two_to(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// The fields of f32 and f64.
pub trait Encoding: Copy {
    fn fraction_bits(self) -> u32;
    fn bias(self) -> i32;
    fn sign_mask(self) -> u64;
    /// The bits of the nearest float.
    fn encode(self, number: f64) -> u64;

    fn fraction_mask(self) -> u64 {
        (1 << self.fraction_bits()) - 1
    }
}

impl Encoding for Float {
    fn fraction_bits(self) -> u32 {
        if self == Float::F32 { 23 } else { 52 }
    }

    fn bias(self) -> i32 {
        if self == Float::F32 { 127 } else { 1023 }
    }

    fn sign_mask(self) -> u64 {
        1 << (self.bits() - 1)
    }

    fn encode(self, number: f64) -> u64 {
        if self == Float::F32 { (number as f32).to_bits().into() } else { number.to_bits() }
    }
}
