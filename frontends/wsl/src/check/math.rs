//! Built-in functions of numbers. Those that the tree lacks are spelled out here, in `float` for the 16-bit floats so
//! that they round once.

use super::calls::Argument;
use super::operators::{lane_type, reduce};
use super::*;
use crate::ast::Flexible;

/// The types that a function takes, as scalars or vectors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Domain {
    Any,
    Numbers,
    Floats,
    Integers,
    /// Numbers of this many bits.
    Bits(u32),
    /// Vectors of three floats.
    Space,
}

impl Domain {
    fn contains(self, scalar: Scalar) -> bool {
        match self {
            Self::Any => true,
            Self::Numbers => scalar != Scalar::Bool,
            Self::Floats | Self::Space => scalar.is_float(),
            Self::Integers => scalar.is_integer(),
            Self::Bits(bits) => scalar.bits() == bits,
        }
    }

    fn describe(self) -> String {
        match self {
            Self::Any => "scalars or vectors".into(),
            Self::Numbers => "numbers".into(),
            Self::Floats => "floating-point numbers".into(),
            Self::Integers => "integers".into(),
            Self::Bits(bits) => format!("{bits}-bit numbers"),
            Self::Space => "floating-point vectors of three lanes".into(),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Numeric {
    domain: Domain,
    count: usize,
    body: Body,
}

#[derive(Clone, Copy)]
enum Body {
    Math(Math),
    Unary(Unary),
    Binary(Binary),
    Bitcast(Scalar),
    /// Built from operands that are cheap to repeat.
    Formula(fn(&[Expr]) -> Expr),
    /// A formula of several roundings.
    Widened(fn(&[Expr]) -> Expr),
    ReverseBits,
}

pub(super) fn find(name: &str) -> Option<Numeric> {
    use Domain::*;
    let (domain, count, body) = match name {
        "abs" => (Numbers, 1, Body::Unary(Unary::Abs)),
        "min" => (Numbers, 2, Body::Binary(Binary::Min)),
        "max" => (Numbers, 2, Body::Binary(Binary::Max)),
        "fmod" => (Floats, 2, Body::Binary(Binary::Remainder)),
        "pow" => (Floats, 2, Body::Math(Math::Pow)),
        "atan2" => (Floats, 2, Body::Math(Math::Atan2)),
        "copysign" => (Floats, 2, Body::Math(Math::CopySign)),
        "fma" => (Floats, 3, Body::Math(Math::Fma)),
        "sign" => (Numbers, 1, Body::Formula(|x| sign(&x[0]))),
        "clamp" => (Numbers, 3, Body::Formula(|x| clamp(&x[0], &x[1], &x[2]))),
        "saturate" => (Floats, 1, Body::Formula(|x| clamp(&x[0], &like(&x[0], 0), &like(&x[0], 1)))),
        "step" => {
            (Floats, 2, Body::Formula(|x| holds(&x[1], Comparison::GreaterEqual, &x[0]).convert(x[0].ty.clone())))
        }
        "frac" => (Floats, 1, Body::Formula(|x| subtract(&x[0], &x[0].clone().math(Math::Floor)))),
        "rcp" => (Floats, 1, Body::Formula(|x| like(&x[0], 1).binary(Binary::Divide, x[0].clone()))),
        "mad" => (Numbers, 3, Body::Widened(|x| multiply(&x[0], &x[1]).binary(Binary::Add, x[2].clone()))),
        "lerp" => (Floats, 3, Body::Widened(|x| lerp(&x[0], &x[1], &x[2]))),
        "dot" => (Numbers, 2, Body::Widened(|x| dot(&x[0], &x[1]))),
        "cross" => (Space, 2, Body::Widened(|x| cross(&x[0], &x[1]))),
        "length" => (Floats, 1, Body::Widened(|x| length(&x[0]))),
        "normalize" => {
            (Floats, 1, Body::Widened(|x| x[0].clone().binary(Binary::Divide, length(&x[0]).splat(&x[0].ty))))
        }
        "isnan" => (Floats, 1, Body::Formula(|x| holds(&x[0], Comparison::NotEqual, &x[0]))),
        "isinf" => (Floats, 1, Body::Formula(|x| against_infinity(&x[0], Comparison::Equal))),
        "isfinite" => (Floats, 1, Body::Formula(|x| against_infinity(&x[0], Comparison::Less))),
        "all" => (Any, 1, Body::Formula(|x| reduce(&with_scalar(x[0].clone(), Scalar::Bool), Binary::And))),
        "any" => (Any, 1, Body::Formula(|x| reduce(&with_scalar(x[0].clone(), Scalar::Bool), Binary::Or))),
        "count_bits" => (Integers, 1, Body::Formula(|x| count(&x[0], Unary::CountOnes))),
        "firstbithigh" => (Integers, 1, Body::Formula(|x| first_bit_high(&x[0]))),
        "firstbitlow" => (Integers, 1, Body::Formula(|x| first_bit_low(&x[0]))),
        "reversebits" => (Integers, 1, Body::ReverseBits),
        _ => match name.strip_prefix("as").and_then(types::builtin_type) {
            Some(Type::Scalar(scalar)) if scalar.bits() >= 16 => (Bits(scalar.bits()), 1, Body::Bitcast(scalar)),
            _ => (Floats, 1, Body::Math(library(name)?)),
        },
    };
    Some(Numeric { domain, count, body })
}

fn library(name: &str) -> Option<Math> {
    Some(match name {
        "round" => Math::RoundEven,
        "log" => Math::Log,
        "erf" => Math::Erf,
        _ => return Math::named(name),
    })
}

impl<'a> Checker<'a, '_> {
    pub(super) fn numeric(
        &mut self,
        function: Numeric,
        name: Name,
        arguments: Vec<Argument<'a>>,
        hint: Option<&Type>,
    ) -> Outcome<Expr> {
        self.count(name, &arguments, function.count)?;
        // The context says nothing about an operand whose bits are read.
        let hint = hint.filter(|_| {
            matches!(function.body, Body::ReverseBits) || !matches!(function.domain, Domain::Bits(_) | Domain::Integers)
        });
        let mut operands = self.uniform(function.domain, name, arguments, hint)?;
        let (ty, at) = (operands[0].ty.clone(), name.span.location());
        let expr = match function.body {
            Body::Math(math) => ExprKind::Math(math, operands).typed(ty, at),
            Body::Unary(operator) => operands.remove(0).unary(operator),
            Body::Binary(operator) => operands.remove(0).binary(operator, operands.remove(0)),
            Body::Bitcast(scalar) => ExprKind::Bitcast(operands.remove(0).into()).typed(ty.with_scalar(scalar), at),
            Body::Widened(formula) if matches!(operands[0].scalar(), Scalar::F16 | Scalar::BF16) => {
                let (narrow, operands) =
                    (operands[0].scalar(), operands.into_iter().map(|x| with_scalar(x, Scalar::F32)));
                with_scalar(self.with_values(operands.collect(), at, |_, values| formula(&values)), narrow)
            }
            Body::Formula(formula) | Body::Widened(formula) => {
                self.with_values(operands, at, |_, values| formula(&values))
            }
            Body::ReverseBits => self.reverse_bits(operands.remove(0), at),
        };
        Ok(expr.located(at))
    }

    /// The arguments with one type from the domain. Scalars beside vectors stand for each lane.
    pub(super) fn uniform(
        &mut self,
        domain: Domain,
        name: Name,
        arguments: Vec<Argument<'a>>,
        hint: Option<&Type>,
    ) -> Outcome<Vec<Expr>> {
        let typed = arguments.iter().filter_map(|argument| Some(&argument.checked.as_ref()?.ty));
        let ty = typed
            .min_by_key(|ty| ty.lanes().is_none())
            .cloned()
            .unwrap_or_else(|| literal_type(domain, &arguments, hint));
        let scalar = lane_type(&ty).filter(|&scalar| domain.contains(scalar));
        let Some(scalar) = scalar.filter(|_| domain != Domain::Space || ty.lanes() == Some(3)) else {
            return Err(
                self.error(format!("`{}` takes {}, not `{}`", name.text, domain.describe(), self.show(&ty)), name.span)
            );
        };
        all(arguments.into_iter().map(|argument| {
            let is_vector = argument.checked.as_ref().is_some_and(|checked| checked.ty.lanes().is_some());
            Ok(self.pass(argument, &if is_vector { ty.clone() } else { scalar.into() })?.splat(&ty))
        }))
    }

    /// Swaps neighbouring bits, then pairs, and so on up to halves.
    fn reverse_bits(&mut self, value: Expr, at: Location) -> Expr {
        (0..value.scalar().bits().ilog2())
            .fold(value, |value, level| self.with_values(vec![value], at, |_, mut x| x.remove(0).swap_units(level)))
    }
}

/// The type of arguments that are all literals.
fn literal_type(domain: Domain, arguments: &[Argument], hint: Option<&Type>) -> Type {
    let kinds = arguments.iter().filter_map(|argument| argument.source.flexible);
    let natural = kinds.fold(Flexible::Integer, |kind, next| kind.join(next).unwrap_or(kind)).natural();
    let others =
        [Scalar::U32, Scalar::I64, Scalar::U64, Scalar::F32, Scalar::F64, Scalar::I16, Scalar::U16, Scalar::F16];
    let mut candidates = hint.and_then(lane_type).into_iter().chain([natural]).chain(others);
    let fits = |scalar: Scalar| arguments.iter().all(|argument| literals::fits(argument.source, &scalar.into()));
    candidates.find(|&scalar| domain.contains(scalar) && fits(scalar)).unwrap_or(natural).into()
}

fn like(x: &Expr, value: i128) -> Expr {
    Expr::number(value, x.ty.clone(), x.at)
}

fn with_scalar(x: Expr, scalar: Scalar) -> Expr {
    let ty = x.ty.with_scalar(scalar);
    x.convert(ty)
}

fn holds(a: &Expr, comparison: Comparison, b: &Expr) -> Expr {
    a.clone().compare(comparison, b.clone())
}

fn subtract(a: &Expr, b: &Expr) -> Expr {
    a.clone().binary(Binary::Subtract, b.clone())
}

fn multiply(a: &Expr, b: &Expr) -> Expr {
    a.clone().binary(Binary::Multiply, b.clone())
}

fn sign(x: &Expr) -> Expr {
    let not_positive = holds(x, Comparison::Less, &like(x, 0)).select(like(x, -1), like(x, 0));
    holds(x, Comparison::Greater, &like(x, 0)).select(like(x, 1), not_positive)
}

fn clamp(x: &Expr, low: &Expr, high: &Expr) -> Expr {
    x.clone().binary(Binary::Max, low.clone()).binary(Binary::Min, high.clone())
}

/// Gives exactly `from` at 0 and `to` at 1.
fn lerp(from: &Expr, to: &Expr, share: &Expr) -> Expr {
    multiply(from, &subtract(&like(share, 1), share)).binary(Binary::Add, multiply(to, share))
}

fn dot(a: &Expr, b: &Expr) -> Expr {
    let Some(lanes) = a.ty.lanes() else { return multiply(a, b) };
    let product = |lane| multiply(&a.clone().lane(lane), &b.clone().lane(lane));
    (1..lanes).fold(product(0), |sum, lane| sum.binary(Binary::Add, product(lane)))
}

fn cross(a: &Expr, b: &Expr) -> Expr {
    let product = |i, j| multiply(&a.clone().lane(i), &b.clone().lane(j));
    let lanes = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| subtract(&product(i, j), &product(j, i)));
    ExprKind::Construct(lanes.into()).typed(a.ty.clone(), a.at)
}

fn length(x: &Expr) -> Expr {
    if x.ty.lanes().is_some() { dot(x, x).math(Math::Sqrt) } else { x.clone().unary(Unary::Abs) }
}

fn against_infinity(x: &Expr, comparison: Comparison) -> Expr {
    let infinity = ExprKind::Constant(x.scalar().encode_float(f64::INFINITY)).typed(x.ty.clone(), x.at);
    x.clone().unary(Unary::Abs).compare(comparison, infinity)
}

fn count(x: &Expr, bits: Unary) -> Expr {
    with_scalar(x.clone().unary(bits), Scalar::U32)
}

/// Wraps to all ones for zero.
fn first_bit_high(x: &Expr) -> Expr {
    let zeros = count(x, Unary::LeadingZeros);
    subtract(&like(&zeros, (x.scalar().bits() - 1).into()), &zeros)
}

fn first_bit_low(x: &Expr) -> Expr {
    let zeros = count(x, Unary::TrailingZeros);
    holds(x, Comparison::Equal, &like(x, 0)).select(like(&zeros, -1), zeros)
}
