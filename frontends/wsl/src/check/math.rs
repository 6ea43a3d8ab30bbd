//! Built-in functions of numbers. Those that the tree lacks are formulas, in `float` for the 16-bit floats so that
//! they round once.

use super::calls::Argument;
use super::formulas::*;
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
    /// Floats with this many lanes, or scalars for `None`.
    Shaped(Option<u8>),
}

impl Domain {
    fn contains(self, scalar: Scalar) -> bool {
        match self {
            Self::Any => true,
            Self::Numbers => scalar != Scalar::Bool,
            Self::Floats | Self::Shaped(_) => scalar.is_float(),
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
            Self::Shaped(None) => "floating-point scalars".into(),
            Self::Shaped(Some(3)) => "floating-point vectors of three lanes".into(),
            Self::Shaped(Some(_)) => "floating-point vectors of four lanes".into(),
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

pub(super) const LDEXP: Numeric =
    Numeric { domain: Domain::Floats, count: 2, body: Body::Widened(|x| ldexp(&x[0], &x[1])) };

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
        "cross" => (Shaped(Some(3)), 2, Body::Widened(|x| cross(&x[0], &x[1]))),
        "length" => (Floats, 1, Body::Widened(|x| length(&x[0]))),
        "normalize" => {
            (Floats, 1, Body::Widened(|x| x[0].clone().binary(Binary::Divide, length(&x[0]).splat(&x[0].ty))))
        }
        "distance" => (Floats, 2, Body::Widened(|x| length(&subtract(&x[0], &x[1])))),
        "degrees" => (Floats, 1, Body::Widened(|x| multiply(&x[0], &real(&x[0], 1f64.to_degrees())))),
        "radians" => (Floats, 1, Body::Widened(|x| multiply(&x[0], &real(&x[0], 1f64.to_radians())))),
        "smoothstep" => (Floats, 3, Body::Widened(|x| smoothstep(&x[0], &x[1], &x[2]))),
        "reflect" => (Floats, 2, Body::Widened(|x| reflect(&x[0], &x[1]))),
        "refract" => (Floats, 3, Body::Widened(|x| refract(&x[0], &x[1], &x[2]))),
        "faceforward" => (Floats, 3, Body::Widened(|x| faceforward(&x[0], &x[1], &x[2]))),
        "lit" => (Shaped(None), 3, Body::Formula(|x| lit(&x[0], &x[1], &x[2]))),
        "dst" => (Shaped(Some(4)), 2, Body::Formula(|x| dst(&x[0], &x[1]))),
        "f16tof32" => (Integers, 1, Body::Formula(|x| from_half_bits(&x[0]))),
        "f32tof16" => (Floats, 1, Body::Formula(|x| to_half_bits(&x[0]))),
        "isnormal" => (Floats, 1, Body::Formula(|x| is_normal(&x[0]))),
        "isordered" => (Floats, 2, Body::Formula(|x| is_ordered(&x[0], &x[1]))),
        "isunordered" => (Floats, 2, Body::Formula(|x| is_ordered(&x[0], &x[1]).unary(Unary::Not))),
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
        let Some(scalar) = scalar.filter(|_| !matches!(domain, Domain::Shaped(lanes) if lanes != ty.lanes())) else {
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
