//! Exact functions that targets lack or get wrong.

use crate::rewrite::formula::{Encoding, Real, two_to};

pub fn fmod<'c>(x: Real<'c>, y: Real<'c>) -> Real<'c> {
    let format = x.format();
    let digits = format.fraction_bits() as i32;
    let divisor = y.abs();
    let is_defined = x.abs().lt(f64::INFINITY) & divisor.gt(0.0);
    let too_large = divisor * two_to(digits);

    // Each round takes off a multiple of the divisor that has the leading digits of what is left.
    let rest = is_defined.select(x.abs(), x.like(f64::NAN)).repeat_while(
        |rest| rest.ge(too_large),
        |rest| {
            let normal = divisor.lt(two_to(1 - format.bias())).select(too_large, divisor);
            let aligned = (normal.bits() & format.fraction_mask()) | (rest.bits() & !format.fraction_mask());
            short_remainder(rest, aligned.float() * two_to(2 - digits))
        },
    );
    rest.lt(divisor).select(rest, short_remainder(rest, divisor)).copysign(x)
}

/// The remainder of positive numbers whose quotient's integer part is exact as a float.
fn short_remainder<'c>(a: Real<'c>, b: Real<'c>) -> Real<'c> {
    let rest = (-(a / b).trunc()).fma(b, a);
    // The quotient may have been rounded up to an integer.
    rest.lt(0.0).select(rest + b, rest)
}

/// The nearest integer, and away from zero in a tie.
pub fn round(x: Real) -> Real {
    let below_half = 0.5 - two_to(-2 - x.format().fraction_bits() as i32);
    (x + x.like(below_half).copysign(x)).trunc()
}
