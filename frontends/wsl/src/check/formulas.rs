//! The built-in functions that are spelled out in others. Their operands are cheap to repeat, and of one type.

use super::*;

pub(super) fn like(x: &Expr, value: i128) -> Expr {
    Expr::number(value, x.ty.clone(), x.at)
}

pub(super) fn with_scalar(x: Expr, scalar: Scalar) -> Expr {
    let ty = x.ty.with_scalar(scalar);
    x.convert(ty)
}

pub(super) fn holds(a: &Expr, comparison: Comparison, b: &Expr) -> Expr {
    a.clone().compare(comparison, b.clone())
}

pub(super) fn subtract(a: &Expr, b: &Expr) -> Expr {
    a.clone().binary(Binary::Subtract, b.clone())
}

pub(super) fn multiply(a: &Expr, b: &Expr) -> Expr {
    a.clone().binary(Binary::Multiply, b.clone())
}

pub(super) fn sign(x: &Expr) -> Expr {
    let not_positive = holds(x, Comparison::Less, &like(x, 0)).select(like(x, -1), like(x, 0));
    holds(x, Comparison::Greater, &like(x, 0)).select(like(x, 1), not_positive)
}

pub(super) fn clamp(x: &Expr, low: &Expr, high: &Expr) -> Expr {
    x.clone().binary(Binary::Max, low.clone()).binary(Binary::Min, high.clone())
}

/// Gives exactly `from` at 0 and `to` at 1.
pub(super) fn lerp(from: &Expr, to: &Expr, share: &Expr) -> Expr {
    multiply(from, &subtract(&like(share, 1), share)).binary(Binary::Add, multiply(to, share))
}

pub(super) fn dot(a: &Expr, b: &Expr) -> Expr {
    let Some(lanes) = a.ty.lanes() else { return multiply(a, b) };
    let product = |lane| multiply(&a.clone().lane(lane), &b.clone().lane(lane));
    (1..lanes).fold(product(0), |sum, lane| sum.binary(Binary::Add, product(lane)))
}

pub(super) fn cross(a: &Expr, b: &Expr) -> Expr {
    let product = |i, j| multiply(&a.clone().lane(i), &b.clone().lane(j));
    let lanes = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| subtract(&product(i, j), &product(j, i)));
    ExprKind::Construct(lanes.into()).typed(a.ty.clone(), a.at)
}

pub(super) fn length(x: &Expr) -> Expr {
    if x.ty.lanes().is_some() { dot(x, x).math(Math::Sqrt) } else { x.clone().unary(Unary::Abs) }
}

pub(super) fn against_infinity(x: &Expr, comparison: Comparison) -> Expr {
    x.clone().unary(Unary::Abs).compare(comparison, real(x, f64::INFINITY))
}

pub(super) fn count(x: &Expr, bits: Unary) -> Expr {
    with_scalar(x.clone().unary(bits), Scalar::U32)
}

/// Wraps to all ones for zero.
pub(super) fn first_bit_high(x: &Expr) -> Expr {
    let zeros = count(x, Unary::LeadingZeros);
    subtract(&like(&zeros, (x.scalar().bits() - 1).into()), &zeros)
}

pub(super) fn first_bit_low(x: &Expr) -> Expr {
    let zeros = count(x, Unary::TrailingZeros);
    holds(x, Comparison::Equal, &like(x, 0)).select(like(&zeros, -1), zeros)
}

/// A float in every lane.
pub(super) fn real(x: &Expr, value: f64) -> Expr {
    ExprKind::Constant(x.scalar().encode_float(value)).typed(x.ty.clone(), x.at)
}

pub(super) fn smoothstep(low: &Expr, high: &Expr, x: &Expr) -> Expr {
    let share = clamp(&subtract(x, low).binary(Binary::Divide, subtract(high, low)), &like(x, 0), &like(x, 1));
    multiply(&multiply(&share, &share), &subtract(&like(x, 3), &multiply(&like(x, 2), &share)))
}

/// What truncation drops, which is nothing of an infinity.
pub(super) fn fraction(x: &Expr) -> Expr {
    let rest = against_infinity(x, Comparison::Equal).select(like(x, 0), subtract(x, &x.clone().math(Math::Trunc)));
    ExprKind::Math(Math::CopySign, vec![rest, x.clone()]).typed(x.ty.clone(), x.at)
}

/// Scales in two steps, so that a power of two which is out of range itself can give a result in range.
pub(super) fn ldexp(x: &Expr, exponent: &Expr) -> Expr {
    let bias = if x.scalar() == Scalar::F64 { 1023 } else { 127 };
    let last = clamp(&exponent.clone().math(Math::Trunc), &like(x, 1 - bias), &like(x, bias));
    let rest = subtract(exponent, &last);
    let rest = holds(&rest, Comparison::Greater, &like(x, bias)).select(like(x, bias), rest);
    multiply(&multiply(x, &rest.math(Math::Exp2)), &last.math(Math::Exp2))
}

pub(super) fn reflect(incident: &Expr, normal: &Expr) -> Expr {
    let along = dot(incident, normal);
    subtract(incident, &multiply(&multiply(&like(&along, 2), &along).splat(&normal.ty), normal))
}

/// Zero where the ray is wholly reflected.
pub(super) fn refract(incident: &Expr, normal: &Expr, ratio: &Expr) -> Expr {
    let (along, one) = (dot(normal, incident).splat(&normal.ty), like(normal, 1));
    let square = subtract(&one, &multiply(&multiply(ratio, ratio), &subtract(&one, &multiply(&along, &along))));
    let depth = multiply(ratio, &along).binary(Binary::Add, square.clone().math(Math::Sqrt));
    let bent = subtract(&multiply(ratio, incident), &multiply(&depth, normal));
    holds(&square, Comparison::Less, &like(normal, 0)).select(like(normal, 0), bent)
}

pub(super) fn faceforward(normal: &Expr, incident: &Expr, reference: &Expr) -> Expr {
    multiply(&normal.clone().unary(Unary::Negate), &sign(&dot(incident, reference)).splat(&normal.ty))
}

fn four(lanes: [Expr; 4]) -> Expr {
    let (ty, at) = (Type::Vector(lanes[0].scalar(), 4), lanes[0].at);
    ExprKind::Construct(lanes.into()).typed(ty, at)
}

/// The ambient, diffuse and specular coefficients, and 1.
pub(super) fn lit(light: &Expr, halfway: &Expr, exponent: &Expr) -> Expr {
    let (zero, one) = (like(light, 0), like(light, 1));
    let is_dark = holds(light, Comparison::Less, &zero).binary(Binary::Or, holds(halfway, Comparison::Less, &zero));
    let specular = ExprKind::Math(Math::Pow, vec![halfway.clone(), exponent.clone()]).typed(light.ty.clone(), light.at);
    four([one.clone(), light.clone().binary(Binary::Max, zero.clone()), is_dark.select(zero, specular), one])
}

pub(super) fn dst(a: &Expr, b: &Expr) -> Expr {
    let product = multiply(&a.clone().lane(1), &b.clone().lane(1));
    four([like(&product, 1), product, a.clone().lane(2), b.clone().lane(3)])
}

pub(super) fn is_normal(x: &Expr) -> Expr {
    let least = match x.scalar() {
        Scalar::F16 => 2f64.powi(-14),
        Scalar::F64 => f64::MIN_POSITIVE,
        _ => f32::MIN_POSITIVE.into(),
    };
    let is_large = x.clone().unary(Unary::Abs).compare(Comparison::GreaterEqual, real(x, least));
    is_large.binary(Binary::And, against_infinity(x, Comparison::Less))
}

pub(super) fn is_ordered(a: &Expr, b: &Expr) -> Expr {
    holds(a, Comparison::Equal, a).binary(Binary::And, holds(b, Comparison::Equal, b))
}

fn bits_as(x: Expr, scalar: Scalar) -> Expr {
    let (ty, at) = (x.ty.with_scalar(scalar), x.at);
    ExprKind::Bitcast(x.into()).typed(ty, at)
}

/// The `half` in the low 16 bits of an integer, as a `float`.
pub(super) fn from_half_bits(x: &Expr) -> Expr {
    with_scalar(bits_as(with_scalar(x.clone(), Scalar::U16), Scalar::F16), Scalar::F32)
}

pub(super) fn to_half_bits(x: &Expr) -> Expr {
    with_scalar(bits_as(with_scalar(x.clone(), Scalar::F16), Scalar::U16), Scalar::U32)
}
