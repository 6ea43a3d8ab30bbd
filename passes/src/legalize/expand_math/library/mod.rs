//! The math library: each function builds its own code, for f32 or f64 operands.
//!
//! It uses only operations that IEEE 754 defines exactly, so every target gives the same bits. None can fault or is
//! undefined, whatever the operands, and there are no tables, so the code widens well. Special cases are selected,
//! not branched to; only what is both rare and long sits in a region.

mod coefficients;
mod exponential;
mod inverse_trigonometric;
mod logarithm;
mod power;
mod remainder;
mod trigonometric;

pub use remainder::round;
pub use trigonometric::reduce_angle;

use crate::rewrite::formula::{Encoding, Real, two_to};
use hat_dialect::{Float, MathFunction};

pub fn call<'c>(function: MathFunction, operands: &[Real<'c>]) -> Real<'c> {
    let x = operands[0];
    match function {
        MathFunction::Exp => exponential::exp(x),
        MathFunction::Exp2 => exponential::exp2(x),
        MathFunction::Sinh => exponential::sinh(x),
        MathFunction::Cosh => exponential::cosh(x),
        MathFunction::Tanh => exponential::tanh(x),
        MathFunction::Erf => exponential::erf(x),
        MathFunction::Log => logarithm::log(x),
        MathFunction::Log2 => logarithm::log2(x),
        MathFunction::Log10 => logarithm::log10(x),
        MathFunction::Sin => trigonometric::sin(x),
        MathFunction::Cos => trigonometric::cos(x),
        MathFunction::Tan => trigonometric::tan(x),
        MathFunction::Asin => inverse_trigonometric::asin(x),
        MathFunction::Acos => inverse_trigonometric::acos(x),
        MathFunction::Atan => inverse_trigonometric::atan(x),
        MathFunction::Atan2 => inverse_trigonometric::atan2(x, operands[1]),
        MathFunction::Pow => power::pow(x, operands[1]),
        MathFunction::Rsqrt => power::rsqrt(x),
        MathFunction::Fmod => remainder::fmod(x, operands[1]),
    }
}

/// A constant that differs between f32 and f64.
pub struct PerFormat<T> {
    single: T,
    double: T,
}

impl<T: Copy> PerFormat<T> {
    fn of(&self, x: Real) -> T {
        if x.format() == Float::F32 { self.single } else { self.double }
    }
}

/// Horner's rule; the constant term comes first.
fn polynomial<'c>(x: Real<'c>, coefficients: &[f64]) -> Real<'c> {
    let terms = coefficients.iter().rev().map(|&coefficient| x.like(coefficient));
    terms.reduce(|sum, coefficient| sum.fma(x, coefficient)).unwrap_or_else(|| x.like(0.0))
}

/// `r + r^3 P(r^2)`.
fn odd_polynomial<'c>(r: Real<'c>, coefficients: &[f64]) -> Real<'c> {
    let square = r * r;
    polynomial(square, coefficients).fma(square * r, r)
}

/// Adding this rounds a small number to an integer, and leaves the integer in the low bits of the sum.
fn rounder(x: Real) -> f64 {
    1.5 * two_to(x.format().fraction_bits() as i32)
}

/// `a / b` for `b` between 2^-100 and 2^100. In f32, Newton's method is cheaper than dividing, and nearly as exact.
fn ratio<'c>(a: Real<'c>, b: Real<'c>) -> Real<'c> {
    if b.format() != Float::F32 {
        return a / b;
    }
    // Negating the bits negates the logarithm, to within 5%.
    let guess = (b.bits().like(0x7ef3_11c7) - b.bits()).float();
    let error = (-b).fma(guess, 1.0);
    let inverse = error.fma(error, error).fma(guess, guess);
    let refine = |quotient: Real<'c>| (-b).fma(quotient, a).fma(inverse, quotient);
    refine(refine(a * inverse))
}
