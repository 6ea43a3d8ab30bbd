//! Angles from ratios.

use super::coefficients::{ASIN, ATAN, PI};
use super::{odd_polynomial, polynomial, ratio};
use crate::rewrite::formula::{Encoding, Real, Truth, two_to};

/// `multiple * pi - angle`.
fn from_pi(multiple: f64, angle: Real) -> Real {
    let [high, low, _] = PI.of(angle);
    angle.like(multiple * low) - angle + multiple * high
}

/// Whether `|x| > 1/2`; and then `acos(|x|) / 2`, otherwise `asin(|x|)`.
fn small_arcsine(x: Real) -> (Truth, Real) {
    let a = x.abs();
    let is_steep = a.gt(0.5);
    let square = is_steep.select(a.fma(-0.5, 0.5), a * a);
    let sine = is_steep.select(square.sqrt(), a);
    (is_steep, (polynomial(square, ASIN.of(x)) * square).fma(sine, sine))
}

pub fn asin(x: Real) -> Real {
    let (is_steep, angle) = small_arcsine(x);
    is_steep.select(from_pi(0.5, angle * 2.0), angle).copysign(x)
}

pub fn acos(x: Real) -> Real {
    let (is_steep, angle) = small_arcsine(x);
    let twice = angle * 2.0;
    is_steep.select(x.lt(0.0).select(from_pi(1.0, twice), twice), from_pi(0.5, angle.copysign(x)))
}

pub fn atan(x: Real) -> Real {
    let a = x.abs();
    let is_steep = a.gt(1.0);
    let slope = is_steep.select(ratio(x.like(1.0), a.at_most(two_to(64))), a);
    let angle = odd_polynomial(slope, ATAN.of(x));
    is_steep.select(from_pi(0.5, angle), angle).copysign(x)
}

pub fn atan2<'c>(y: Real<'c>, x: Real<'c>) -> Real<'c> {
    let (rise, run) = (y.abs(), x.abs());
    let is_steep = rise.gt(run);
    let slope = is_steep.select(run, rise) / is_steep.select(rise, run);
    // Two zeros and two infinities have no slope.
    let diagonal = run.eq(0.0).select(run, x.like(PI.of(x)[0] / 4.0));
    let angle = rise.eq(run).select(diagonal, odd_polynomial(slope, ATAN.of(x)));
    let is_left = x.bits().ge(x.format().sign_mask());
    let steep = from_pi(0.5, angle.copysign(x));
    is_steep.select(steep, is_left.select(from_pi(1.0, angle), angle)).copysign(y)
}
