//! Powers.

use super::coefficients::{EXPM1, LN_2, LOG_PRECISE, RSQRT};
use super::exponential::{EXP_LIMIT, Exponent};
use super::logarithm::{K_SCALE, Parts};
use super::{PerFormat, polynomial};
use crate::rewrite::formula::{Encoding, Real};
use hat_dialect::Float;

/// A number with about twice the precision of a float: the sum of a float and a much smaller one.
#[derive(Clone, Copy)]
struct Pair<'c> {
    high: Real<'c>,
    low: Real<'c>,
}

impl<'c> Pair<'c> {
    fn times(self, factor: Real<'c>) -> Self {
        let high = self.high * factor;
        Self { high, low: self.low.fma(factor, self.high.fma(factor, -high)) }
    }

    /// `a * b + c`, which must be within a factor of 2 of `c`.
    fn of_fma(a: Real<'c>, b: Real<'c>, c: f64) -> Self {
        let high = a.fma(b, c);
        Self { high, low: a.fma(b, a.like(c) - high) }
    }

    fn fma(self, factor: Real<'c>, addend: f64) -> Self {
        let sum = Self::of_fma(self.high, factor, addend);
        Self { low: self.low.fma(factor, sum.low), ..sum }
    }
}

/// The logarithm of `x >= 0`. Where it is not finite, only the high part is right.
fn precise_log(x: Real) -> Pair {
    /// The lowest terms of the polynomial, whose rounding errors would show in the largest powers.
    const PAIRED_TERMS: PerFormat<usize> = PerFormat { single: 2, double: 4 };
    let Parts { scaled_k, f } = Parts::of(x);
    let (paired, rest) = LOG_PRECISE.of(x).split_at(PAIRED_TERMS.of(x));
    let start = Pair::of_fma(polynomial(f, &rest[1..]), f, rest[0]);
    let of_fraction = paired.iter().rev().fold(start, |sum, &term| sum.fma(f, term)).fma(f, 1.0).times(f);

    let k = x.eq(0.0).select(x.like(f64::NEG_INFINITY), scaled_k);
    let [ln2_high, ln2_low] = LN_2.of(x).map(|part| part / K_SCALE);
    let high = k.fma(ln2_high, of_fraction.high);
    let rounding = k.fma(ln2_high, -high) + of_fraction.high;
    Pair { high, low: k.fma(ln2_low, of_fraction.low) + rounding }
}

/// Exact enough before its last rounding that small powers of integers come out whole.
fn precise_exp(x: Pair) -> Real {
    let limit = EXP_LIMIT.of(x.high);
    let high = x.high.at_least(-limit).at_most(limit);
    let low = high.eq(x.high).select(x.low, high.like(0.0));
    let n = Exponent::of_exp(high);
    let [ln2_high, ln2_low] = LN_2.of(high);
    let (high, low) = (n.value.fma(-ln2_high, high), n.value.fma(-ln2_low, low));
    let r = high + low;
    let tail = polynomial(r, EXPM1.of(r)).fma(r * r, high - r + low);
    let head = r + 1.0;
    n.scale(head + (r - (head - 1.0) + tail))
}

pub fn pow<'c>(x: Real<'c>, y: Real<'c>) -> Real<'c> {
    let a = x.abs();
    let magnitude = (a.eq(1.0) | y.eq(0.0)).select(x.like(1.0), precise_exp(precise_log(a).times(y)));
    let is_whole = y.trunc().eq(y);
    let is_odd = is_whole & !((y * 0.5).trunc() * 2.0).eq(y);
    let is_complex = x.lt(0.0) & x.gt(f64::NEG_INFINITY) & !is_whole;
    is_complex.select(x.like(f64::NAN), is_odd.select(magnitude.copysign(x), magnitude))
}

pub fn rsqrt(x: Real) -> Real {
    let by_division = || x.like(1.0) / x.sqrt();
    if x.format() != Float::F32 {
        return by_division();
    }
    // Halving and negating the bits does the same to the logarithm, to within 3.5%.
    let guess = (x.bits().like(0x5f37_642f) - (x.bits() >> 1)).float();
    let close = polynomial(x * guess * guess, RSQRT) * guess;
    let result = (-(x * close)).fma(close, 1.0).fma(close * 0.5, close);
    let (least_normal, infinity) = (Float::F32.fraction_mask() + 1, Float::F32.encode(f64::INFINITY));
    let is_irregular = (x.bits() - least_normal).ge(infinity - least_normal);
    let [result] = is_irregular.rarely([result], || [by_division()]);
    result
}
