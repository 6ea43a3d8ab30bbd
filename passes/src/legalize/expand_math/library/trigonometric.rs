//! `sin`, `cos` and `tan`.
//!
//! In f32, `sin` and `cos` reduce by half turns and need only a polynomial for the sine. That is not exact enough for
//! `tan` or in f64, which reduce by quarter turns and choose between two polynomials.

use super::coefficients::{COS, PI, SIN, SIN_WIDE, TURNS_PER_RADIAN};
use super::{PerFormat, odd_polynomial, polynomial, ratio, rounder};
use crate::rewrite::formula::{Bits, Encoding, Real, two_to};
use hat_dialect::{Float, Op, OpKind, Sign};
use std::f64::consts::FRAC_1_PI;

/// The attribute of `hat.reduce_angle` that holds the position of a [`Grid`].
const GRID: &str = "grid";

pub fn sin(x: Real) -> Real {
    let (magnitude, sign) = sine_of_magnitude(x, false);
    flip(magnitude, sign ^ (x.bits() & x.format().sign_mask()))
}

pub fn cos(x: Real) -> Real {
    let (magnitude, sign) = sine_of_magnitude(x, true);
    flip(magnitude, sign)
}

pub fn tan(x: Real) -> Real {
    let (r, steps) = reduce(x.abs(), Grid::QuarterTurns);
    let (sine, cosine) = (odd_polynomial(r.abs(), SIN.of(x)), small_cosine(r));
    let is_even = (steps & 1).eq(0);
    let magnitude = ratio(is_even.select(sine, cosine), is_even.select(cosine, sine));
    flip(magnitude, (steps << (steps.width() - 1)) ^ ((r.bits() ^ x.bits()) & x.format().sign_mask()))
}

fn flip<'c>(x: Real<'c>, sign: Bits<'c>) -> Real<'c> {
    (x.bits() ^ sign).float()
}

fn small_cosine(r: Real) -> Real {
    let square = r * r;
    polynomial(square, COS.of(r)).fma(square, 1.0)
}

/// The sine of `|x|`, or of a quarter turn more, as a number and a sign bit to flip it by.
fn sine_of_magnitude(x: Real, is_ahead: bool) -> (Real, Bits) {
    let top = x.format().bits() - 1;
    if x.format() == Float::F32 {
        let (r, steps) = reduce(x.abs(), if is_ahead { Grid::HalfTurnsAhead } else { Grid::HalfTurns });
        return (odd_polynomial(r, SIN_WIDE), steps << top);
    }
    let (r, steps) = reduce(x.abs(), Grid::QuarterTurns);
    let steps = if is_ahead { steps + 1 } else { steps };
    ((steps & 1).eq(0).select(odd_polynomial(r, SIN.of(x)), small_cosine(r)), (steps >> 1) << top)
}

/// The angles that a reduction measures from.
#[derive(Clone, Copy, PartialEq)]
enum Grid {
    /// `n pi / 2`
    QuarterTurns,
    /// `n pi`
    HalfTurns,
    /// `(n - 1/2) pi`
    HalfTurnsAhead,
}

impl Grid {
    /// The bits of `n` that count steps within one turn.
    fn bits(self) -> u32 {
        if self == Grid::QuarterTurns { 2 } else { 1 }
    }

    /// The step as a multiple of pi.
    fn step(self) -> f64 {
        two_to(1 - self.bits() as i32)
    }
}

/// How far `a >= 0` is from the nearest angle of the grid, and the low bits of that angle's `n`.
fn reduce(a: Real, grid: Grid) -> (Real, Bits) {
    /// Up to here, three floats hold enough of pi.
    const LIMIT: PerFormat<f64> = PerFormat { single: 131_072.0, double: 1e12 };
    let (sum, n) = if grid == Grid::HalfTurnsAhead {
        let sum = a.fma(FRAC_1_PI, 0.5) + rounder(a);
        (sum, sum - rounder(a) - 0.5)
    } else {
        let sum = a.fma(FRAC_1_PI / grid.step(), rounder(a));
        (sum, sum - rounder(a))
    };
    let r = PI.of(a).iter().fold(a, |rest, part| n.fma(-grid.step() * part, rest));
    let [r, steps] = a.gt(LIMIT.of(a)).rarely([r, sum], || a.deferred(OpKind::ReduceAngle, (GRID, grid as i64)));
    (r, steps.bits())
}

/// The code of a `hat.reduce_angle`.
pub fn reduce_angle(op: Op) -> [Real; 2] {
    let grid = [Grid::QuarterTurns, Grid::HalfTurns, Grid::HalfTurnsAhead][op.int_attr(GRID).unwrap_or(0) as usize];
    let (r, steps) = reduce_huge(Real::new(op.operand(0), op), grid);
    [r, steps.float()]
}

/// Payne and Hanek's reduction, in fixed point.
fn reduce_huge(a: Real, grid: Grid) -> (Real, Bits) {
    let (format, width) = (a.format(), a.format().bits());
    let [high, low] = fraction_of_turn(a);
    let high = if grid == Grid::HalfTurnsAhead { high + (1 << (width - 2)) } else { high };
    let whole = grid.bits();
    let steps = (high + (1 << (width - whole - 1))) >> (width - whole);
    // The signed fraction of a step, in three pieces that are exact as floats.
    let (high, low) = ((high << whole) | (low >> (width - whole)), low << whole);
    let (quarter, half) = (width / 4, width / 2);
    let first = high.shift_right_signed(quarter).convert(Sign::Signed, format) * two_to(-3 * quarter as i32);
    let second = (((high & ((1 << quarter) - 1)) << half) | (low >> half)).convert(Sign::Signed, format)
        * two_to(-3 * half as i32);
    let third = (low & ((1 << half) - 1)).convert(Sign::Signed, format) * two_to(-2 * width as i32);
    let sum = first + second;
    let rest = first - sum + second + third;
    let [pi_high, pi_low, _] = PI.of(a).map(|part| part * grid.step());
    let r = sum.fma(pi_high, rest.fma(pi_high, sum * pi_low));
    // Infinity gives NaN.
    (a.fma(0.0, r), steps)
}

/// The first two words of the fraction of `a / (2 pi)`.
fn fraction_of_turn(a: Real) -> [Bits; 2] {
    let format = a.format();
    let significand = (a.bits() & format.fraction_mask()) | (format.fraction_mask() + 1);
    let [first, second, third] = digits_that_matter(a);
    let carried = high_product(significand, third);
    let low = significand * second + carried;
    let high = significand * first + high_product(significand, second);
    [low.ge(carried).select(high, high + 1), low]
}

/// Three words of `1 / (2 pi)`, from the first digit that adds more than whole turns when multiplied by `a`.
fn digits_that_matter(a: Real) -> [Bits; 3] {
    let (format, width) = (a.format(), a.format().bits());
    let unit_exponent = format.bias() as u64 + u64::from(format.fraction_bits());
    let start = (a.bits() >> format.fraction_bits()) - (unit_exponent - u64::from(width));
    let last_word = (format.bias() as u32 - format.fraction_bits() + width) / width;
    let word = |index: u32| {
        let bit = index * width + 64 - width;
        start.like(TURNS_PER_RADIAN[bit as usize / 64] >> (64 - width - bit % 64))
    };
    // A barrel shifter stands in for a table.
    let mut words: Vec<Bits> = (0..last_word + 4).map(word).collect();
    for distance in (0..=last_word.ilog2()).rev().map(|bit| 1_usize << bit) {
        let stays = (start & (distance as u64 * u64::from(width))).eq(0);
        let moved = |i: usize| words.get(i + distance).map_or(words[i], |&later| stays.select(words[i], later));
        words = (0..distance + 3).map(moved).collect();
    }
    let last_bit = u64::from(width - 1);
    let shift = start & last_bit;
    [0, 1, 2].map(|i| (words[i] << shift) | (words[i + 1] >> 1 >> (shift ^ last_bit)))
}

/// The upper word of an unsigned product.
fn high_product<'c>(a: Bits<'c>, b: Bits<'c>) -> Bits<'c> {
    if a.width() == 32 {
        return ((a.resize(64) * b.resize(64)) >> 32).resize(32);
    }
    let halves = |word: Bits<'c>| (word >> 32, word & 0xffff_ffff);
    let ((a_high, a_low), (b_high, b_low)) = (halves(a), halves(b));
    let (carry, middle) = halves(a_high * b_low + ((a_low * b_low) >> 32));
    a_high * b_high + carry + ((a_low * b_high + middle) >> 32)
}
