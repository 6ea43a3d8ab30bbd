//! Literals, and the types that they can take.

use std::cmp::Ordering;

use super::calls::Argument;
use super::*;
use crate::ast::{ExprKind as Source, Flexible, Infix, Prefix};

impl Flexible {
    /// The type where the context asks for none.
    pub(super) fn natural(self) -> Scalar {
        match self {
            Self::Integer | Self::Null | Self::Braces => Scalar::I32,
            Self::Unsigned => Scalar::U32,
            Self::Float | Self::Single => Scalar::F32,
            Self::Double => Scalar::F64,
        }
    }

    /// Whether literals of this kind can have the type, if their values fit.
    pub(super) fn suits(self, scalar: Scalar) -> bool {
        match self {
            Self::Integer => scalar != Scalar::Bool,
            Self::Unsigned => scalar.is_unsigned(),
            Self::Float => scalar.is_float(),
            Self::Single => scalar.is_float() && scalar != Scalar::F64,
            Self::Double => scalar == Scalar::F64,
            Self::Null | Self::Braces => false,
        }
    }

    /// The type in a context that would like to have `hint`, or its lanes.
    pub(super) fn choose(self, hint: Option<&Type>) -> Scalar {
        match hint {
            Some(Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Matrix(scalar, ..)) if self.suits(*scalar) => {
                *scalar
            }
            _ => self.natural(),
        }
    }
}

/// Whether an expression of literals can have this type.
pub(super) fn fits(expr: &ast::Expr, ty: &Type) -> bool {
    match (expr.flexible, ty) {
        (Some(Flexible::Null), Type::Reference(..)) => true,
        (Some(flexible), Type::Scalar(scalar)) => flexible.suits(*scalar) && values_fit(expr, *scalar),
        _ => false,
    }
}

fn values_fit(expr: &ast::Expr, scalar: Scalar) -> bool {
    match &expr.kind {
        Source::Integer(_) | Source::Float(_) => encode(expr, scalar).is_some(),
        Source::Prefix(operator, operand) => {
            !(scalar.is_float() && *operator == Prefix::Complement) && values_fit(operand, scalar)
        }
        Source::Infix(Infix::Arithmetic(operator), _, operands) => {
            let typed = if operators::is_shift(*operator) { &operands[..1] } else { &operands[..] };
            operators::applies(*operator, scalar) && typed.iter().all(|operand| values_fit(operand, scalar))
        }
        Source::Conditional(operands) => operands[1..].iter().all(|operand| values_fit(operand, scalar)),
        Source::Comma(parts) => parts.last().is_some_and(|last| values_fit(last, scalar)),
        _ => true,
    }
}

/// The bits of a number as this type, if it is in range.
fn encode(literal: &ast::Expr, scalar: Scalar) -> Option<u64> {
    let bits = match &literal.kind {
        Source::Integer(value) if scalar.is_float() || scalar.range().contains(value) => scalar.encode_integer(*value),
        Source::Float(digits) => round(digits, scalar)?,
        _ => return None,
    };
    (!scalar.is_float() || scalar.decode_float(bits).is_finite()).then_some(bits)
}

/// Rounds decimal text once. The nearest `f64` decides unless it is a tie of the narrower type.
fn round(digits: &str, scalar: Scalar) -> Option<u64> {
    let nearest: f64 = digits.parse().ok()?;
    let [below, above] = [Ordering::Less, Ordering::Greater].map(|side| scalar.encode_inexact(nearest, side));
    if below == above || nearest == 0.0 {
        return Some(scalar.encode_float(nearest));
    }
    // A tie of an `f32` has fewer than 200 significant digits.
    let magnitude = normalised(digits)?.cmp(&normalised(&format!("{nearest:.200e}"))?);
    Some(scalar.encode_inexact(nearest, if nearest < 0.0 { magnitude.reverse() } else { magnitude }))
}

/// The position of the first significant digit and the significant digits, which order magnitudes other than zero.
fn normalised(text: &str) -> Option<(i64, String)> {
    let (mantissa, exponent) =
        text.trim_start_matches('-').split_once('e').unwrap_or((text.trim_start_matches('-'), "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let significant = digits.trim_start_matches('0');
    let position = exponent.parse::<i64>().ok()? + significant.len() as i64 - fraction.len() as i64;
    Some((position, significant.trim_end_matches('0').into()))
}

impl<'a> Checker<'a, '_> {
    pub(super) fn number(&mut self, literal: &ast::Expr, hint: Option<&Type>) -> Outcome<Expr> {
        let scalar = literal.flexible.map_or(Scalar::I32, |flexible| flexible.choose(hint));
        match encode(literal, scalar) {
            Some(bits) => Ok(ExprKind::Constant(bits).typed(scalar.into(), literal.span.location())),
            None => Err(self.error(format!("this literal does not fit `{}`", self.show(&scalar.into())), literal.span)),
        }
    }

    pub(super) fn null(&mut self, hint: Option<&Type>, span: Span) -> Outcome<Expr> {
        match hint {
            Some(ty @ Type::Reference(..)) => Ok(Expr::zero(ty.clone(), span.location())),
            Some(ty) => Err(self.error(format!("mismatched types: expected `{}`, found `null`", self.show(ty)), span)),
            None => Err(self.error("`null` needs a context that gives it a reference type", span)),
        }
    }

    /// Warns of a division of integer literals that is one of floats here, unless that makes no difference.
    pub(super) fn warn_of_division(&mut self, operands: &[ast::Expr; 2], quotient: &Expr) {
        let are_integers = operands.iter().all(|operand| operand.flexible == Some(Flexible::Integer));
        let Some(scalar) = quotient.ty.scalar().filter(|scalar| are_integers && scalar.is_float()) else { return };
        // Folding each link of a chain would take quadratic time.
        let value = operands.iter().all(|operand| operand.height <= 8).then(|| quotient.fold()).flatten();
        if value.is_none_or(|bits| scalar.decode_float(bits[0]).fract() != 0.0) {
            let ty = self.show(&scalar.into());
            let message = format!(
                "this divides as `{ty}`, where C would divide integers; write `1.0 / 2` to say so, or `{ty}(1 / 2)`"
            );
            self.warnings.push(Problem::new(message, operands[0].span.to(operands[1].span)));
        }
    }

    /// An expression of any integer type. Literals take one that they fit.
    pub(super) fn integer(&mut self, source: &'a ast::Expr) -> Outcome<Expr> {
        let hint = [Scalar::I32, Scalar::U32, Scalar::I64, Scalar::U64]
            .map(Type::Scalar)
            .into_iter()
            .find(|ty| fits(source, ty));
        let expr = self.expr(source, hint.as_ref())?;
        self.require_integer(expr, source.span)
    }

    /// An argument of any integer type.
    pub(super) fn integer_argument(&mut self, Argument { source, checked }: Argument<'a>) -> Outcome<Expr> {
        match checked {
            Some(expr) => self.require_integer(expr, source.span),
            None => self.integer(source),
        }
    }

    fn require_integer(&mut self, expr: Expr, span: Span) -> Outcome<Expr> {
        match expr {
            expr @ Expr { ty: Type::Scalar(scalar), .. } if scalar.is_integer() => Ok(expr),
            expr => Err(self.error(format!("expected an integer, found `{}`", self.show(&expr.ty)), span)),
        }
    }
}
