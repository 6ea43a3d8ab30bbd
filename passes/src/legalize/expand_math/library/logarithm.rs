//! Logarithms.

use super::coefficients::{LN_2, LOG, LOG2_E, LOG10_2, LOG10_E};
use super::polynomial;
use crate::rewrite::formula::{Encoding, Real, two_to};
use std::f64::consts::FRAC_1_SQRT_2;

/// `x = 2^k * (1 + f)`, with `1 + f` between `sqrt(1/2)` and `sqrt(2)`.
pub(super) struct Parts<'c> {
    /// `k * K_SCALE`. It is `x` itself for infinity and NaN, and meaningless unless `x > 0`.
    pub scaled_k: Real<'c>,
    pub f: Real<'c>,
}

/// Makes a unit of `k` so large that `x` times the least normal number rounds away against it, unless `x` is infinite.
pub(super) const K_SCALE: f64 = 32.0;

impl<'c> Parts<'c> {
    pub fn of(x: Real<'c>) -> Self {
        let format = x.format();
        let (fraction_bits, least_normal) = (format.fraction_bits(), two_to(1 - format.bias()));
        let is_subnormal = x.lt(least_normal);
        let normal = is_subnormal.select(x * two_to(fraction_bits as i32), x);

        let low_end = format.encode(FRAC_1_SQRT_2);
        let shifted = normal.bits() + (format.encode(1.0) - low_end);
        let f = ((shifted & format.fraction_mask()) + low_end).float() - 1.0;

        // The biased exponent goes into the low bits of a float, and a subtraction takes it out as a number.
        let carrier = K_SCALE * two_to(fraction_bits as i32);
        let zero = carrier + K_SCALE * f64::from(format.bias());
        let zero = is_subnormal.select(x.like(zero + K_SCALE * f64::from(fraction_bits)), x.like(zero));
        let biased = ((shifted >> fraction_bits) | format.encode(carrier)).float();
        Self { scaled_k: biased - x.fma(-least_normal, zero), f }
    }

    /// `log(1 + f) / f - 1`.
    fn tail(&self) -> Real<'c> {
        polynomial(self.f, LOG.of(self.f)) * self.f
    }
}

fn within_domain<'c>(x: Real<'c>, logarithm: Real<'c>) -> Real<'c> {
    x.gt(0.0).select(logarithm, x.eq(0.0).select(x.like(f64::NEG_INFINITY), x.like(f64::NAN)))
}

pub fn log(x: Real) -> Real {
    let parts = Parts::of(x);
    let of_fraction = parts.tail().fma(parts.f, parts.f);
    within_domain(x, parts.scaled_k.fma(LN_2.of(x)[0] / K_SCALE, of_fraction))
}

pub fn log2(x: Real) -> Real {
    let parts = Parts::of(x);
    let [high, low] = LOG2_E.of(x);
    let of_fraction = parts.f.fma(high, parts.tail().fma(high, low) * parts.f);
    within_domain(x, parts.scaled_k.fma(1.0 / K_SCALE, of_fraction))
}

/// The low part of `log10(2)` is what makes powers of ten come out whole.
pub fn log10(x: Real) -> Real {
    let parts = Parts::of(x);
    let ([high, low], [k_high, k_low]) = (LOG10_E.of(x), LOG10_2.of(x));
    let finite_k = parts.scaled_k.at_most(two_to(20));
    let small = finite_k.fma(k_low / K_SCALE, parts.tail().fma(high, low) * parts.f);
    within_domain(x, parts.scaled_k.fma(k_high / K_SCALE, parts.f.fma(high, small)))
}
