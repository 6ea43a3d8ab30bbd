//! `exp` and the functions that are made of it.

use super::coefficients::{ERF, EXP, EXP2, EXPM1, LN_2, LOG_ERFC};
use super::{PerFormat, polynomial, ratio, rounder};
use crate::rewrite::formula::{Bits, Encoding, Real};
use std::f64::consts::{self, LOG2_E};

/// Beyond plus and minus this, `exp` is infinite and zero.
pub(super) const EXP_LIMIT: PerFormat<f64> = PerFormat { single: 105.0, double: 746.0 };

/// An integer `n`, for scaling by `2^n` where that is too large or too small for one float.
#[derive(Clone, Copy)]
pub(super) struct Exponent<'c> {
    pub value: Real<'c>,
    /// The low bits hold `n` plus twice the exponent bias.
    biased: Bits<'c>,
}

impl<'c> Exponent<'c> {
    /// The integer nearest to `x / ln 2`.
    pub fn of_exp(x: Real<'c>) -> Self {
        Self::from_sum(x.fma(LOG2_E, Self::offset(x)))
    }

    fn offset(x: Real) -> f64 {
        rounder(x) + f64::from(2 * x.format().bias())
    }

    fn from_sum(sum: Real<'c>) -> Self {
        Self { value: sum - Self::offset(sum), biased: sum.bits() }
    }

    /// `x * 2^n`, rounded once.
    pub fn scale(self, x: Real<'c>) -> Real<'c> {
        let half = self.biased >> 1;
        x * power_of_two(half) * power_of_two(self.biased - half)
    }
}

/// The power of two whose biased exponent is in the low bits.
fn power_of_two(biased: Bits) -> Real {
    (biased << biased.float_format().fraction_bits()).float()
}

/// `x - n * multiple * ln 2`.
fn reduce<'c>(x: Real<'c>, n: Real<'c>, multiple: f64) -> Real<'c> {
    LN_2.of(x).iter().fold(x, |rest, part| n.fma(-multiple * part, rest))
}

pub fn exp(x: Real) -> Real {
    exp_within_limit(limited(x, EXP_LIMIT.of(x), consts::LN_2))
}

/// `x` up to `limit`. Far below zero it becomes the multiple of `log_of_two` whose scale is zero, since a product
/// that underflows takes some processors a hundred cycles.
fn limited(x: Real, limit: f64, log_of_two: f64) -> Real {
    x.lt(-limit).select(x.like(-2.0 * f64::from(x.format().bias()) * log_of_two), x).at_most(limit)
}

/// `exp(r) * 2^n * 2^n`. Reducing by powers of 4 takes two more terms, but then one scale covers the whole range.
fn exp_within_limit(x: Real) -> Real {
    let offset = rounder(x) + f64::from(x.format().bias());
    let sum = x.fma(LOG2_E / 2.0, offset);
    let r = reduce(x, sum - offset, 2.0);
    let scale = power_of_two(sum.bits());
    polynomial(r, EXP.of(x)).fma(r, 1.0).fma(r, 1.0) * scale * scale
}

pub fn exp2(x: Real) -> Real {
    let x = limited(x, EXP_LIMIT.of(x) * LOG2_E, 1.0);
    let n = Exponent::from_sum(x + Exponent::offset(x));
    let r = x - n.value;
    n.scale(polynomial(r, EXP2.of(x)).fma(r, 1.0))
}

pub fn sinh(x: Real) -> Real {
    half_sum_of_exps(x, -1.0).copysign(x)
}

pub fn cosh(x: Real) -> Real {
    half_sum_of_exps(x, 1.0)
}

/// `(exp(|x|) + sign * exp(-|x|)) / 2`, from the even and odd parts of `exp(r)`, so that nothing cancels near 0.
fn half_sum_of_exps(x: Real, sign: f64) -> Real {
    let a = x.abs().at_most(EXP_LIMIT.of(x));
    let n = Exponent::of_exp(a);
    let r = reduce(a, n.value, 1.0);
    let square = r * r;
    let part = |first| {
        let coefficients: Vec<f64> = EXPM1.of(x).iter().copied().skip(first).step_by(2).collect();
        polynomial(square, &coefficients) * square
    };
    let (cosh_less_one, sinh) = (part(0), part(1).fma(r, r));
    // 4^-n, which stops mattering long before it leaves the normal range.
    let small = power_of_two(n.value.at_most(32.0).fma(-2.0, rounder(x) + f64::from(x.format().bias())).bits());
    let (even, odd) = (small.fma(sign, 1.0), small.fma(-sign, 1.0));
    Exponent { biased: n.biased - 1, ..n }.scale(odd.fma(sinh, even.fma(cosh_less_one, even)))
}

/// `e / (e + 2)` with `e = exp(2 |x|) - 1`.
pub fn tanh(x: Real) -> Real {
    let a = x.abs().at_most(20.0) * 2.0;
    let offset = rounder(x) + f64::from(x.format().bias());
    let sum = a.fma(LOG2_E, offset);
    let r = reduce(a, sum - offset, 1.0);
    let scale = power_of_two(sum.bits());
    let e = (polynomial(r, EXPM1.of(x)) * r).fma(r, r).fma(scale, scale - 1.0);
    ratio(e, e + 2.0).copysign(x)
}

pub fn erf(x: Real) -> Real {
    const ROUNDS_TO_ONE: PerFormat<f64> = PerFormat { single: 4.0, double: 6.0 };
    let a = x.abs().at_most(ROUNDS_TO_ONE.of(x));
    let near = polynomial(a * a, ERF.of(x)).fma(a, a);
    let far = x.like(1.0) - exp_within_limit(polynomial(a - 1.0, LOG_ERFC.of(x)));
    a.gt(1.0).select(far, near).copysign(x)
}
