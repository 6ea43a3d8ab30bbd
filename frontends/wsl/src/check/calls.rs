//! Calls, conversions and constructors.

use super::literals::fits;
use super::operators::{lane_type, number_type};
use super::*;
use crate::ast::Flexible;

/// An argument of a call. One of literals alone waits for the parameter's type.
pub(super) struct Argument<'a> {
    pub source: &'a ast::Expr<'a>,
    pub checked: Option<Expr>,
}

impl<'a> Argument<'a> {
    /// A value that stands where `source` does.
    pub fn of(value: Expr, source: &'a ast::Expr<'a>) -> Self {
        Self { source, checked: Some(value) }
    }

    pub fn ty(&self) -> Option<&Type> {
        self.checked.as_ref().map(|checked| &checked.ty)
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn call(
        &mut self,
        callee: &'a ast::Type,
        sources: &'a [ast::Expr],
        hint: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        let name = callee.name;
        let is_function = self.overloads.contains_key(name.text);
        let is_type = callee.arguments.is_some() || callee.space.is_some() || !callee.suffixes.is_empty();
        let ty = if is_type { Some(self.ty(callee)) } else { self.named_type(name).filter(|_| !is_function) };
        let arguments = all(sources.iter().map(|source| self.argument(source, None)));
        if let Some(ty) = ty {
            return self.construct(ty?, arguments?, span).map(rvalue);
        }
        let builtin = builtins::find(name.text);
        if !is_function && builtin.is_none() {
            if self.frame.function.is_none()
                && self.file.functions.iter().any(|function| function.name.text == name.text)
            {
                return Err(self.error("a call of a function is not a constant expression", span));
            }
            // The intrinsics of an unsupported type fail on their arguments, which is error enough.
            return Err(if arguments.is_err() && !self.unsupported.is_empty() {
                Reported
            } else {
                self.unknown("function", name)
            });
        }
        let arguments = arguments?;
        match (self.overload(name.text, &arguments, name.span)?, builtin) {
            (Some(function), _) => self.call_function(function, arguments, span),
            (None, Some(builtin)) => self.builtin(builtin, name, arguments, hint).map(rvalue),
            (None, None) => Err(self.no_overload(name.text, &arguments, name.span)),
        }
    }

    pub(super) fn argument(&mut self, source: &'a ast::Expr, hint: Option<&Type>) -> Outcome<Argument<'a>> {
        let checked = if self.is_flexible(source)? { None } else { Some(self.expr(source, hint)?) };
        Ok(Argument { source, checked })
    }

    /// The argument, with literals typed by the hint.
    pub(super) fn finish(&mut self, argument: Argument<'a>, hint: Option<&Type>) -> Outcome<Expr> {
        argument.checked.map_or_else(|| self.expr(argument.source, hint), Ok)
    }

    pub(super) fn pass(&mut self, argument: Argument<'a>, parameter: &Type) -> Outcome<Expr> {
        let span = argument.source.span;
        let expr = self.finish(argument, Some(parameter))?;
        self.require(expr, parameter, span)
    }

    fn construct(&mut self, ty: Type, arguments: Vec<Argument<'a>>, span: Span) -> Outcome<Expr> {
        self.refuse_void(&ty, span)?;
        // A literal number converts to a number in the built-in way, which rounds once.
        let is_literal = |argument: &Argument| argument.source.flexible.is_some_and(|kind| kind.is_number());
        if !(lane_type(&ty).is_some() && arguments.iter().all(is_literal))
            && let Some(conversion) = self.overload(&self.conversion_name(&ty), &arguments, span)?
        {
            return self.call_function(conversion, arguments, span);
        }
        match (<[Argument; 1]>::try_from(arguments), &ty) {
            (Ok([argument]), _) => self.conversion(ty, argument, span),
            (Err(arguments), _) if arguments.is_empty() => Ok(Expr::zero(ty, span.location())),
            (Err(arguments), _) if aggregates::has_members(&ty) => self.assemble(ty, arguments, span),
            _ => {
                Err(self.error(format!("`{}(...)` takes one value to copy or convert, or none", self.show(&ty)), span))
            }
        }
    }

    fn conversion(&mut self, ty: Type, argument: Argument<'a>, span: Span) -> Outcome<Expr> {
        if argument.ty() != Some(&ty) && self.is_only_member(&argument, &ty, span)? {
            return self.assemble(ty, vec![argument], span);
        }
        let hint = literal_type(argument.source, &ty);
        let (value, at) = (self.finish(argument, hint.as_ref())?, span.location());
        match (&value.ty, &ty) {
            (from, to) if from == to => Ok(value),
            (Type::Scalar(_), Type::Scalar(scalar) | Type::Vector(scalar, _)) => {
                Ok(value.convert((*scalar).into()).splat(&ty))
            }
            (Type::Vector(_, from), Type::Vector(_, to)) if from == to => Ok(value.convert(ty)),
            (Type::Scalar(_), Type::Matrix(..)) => Ok(self.convert_rows(value, &ty)),
            (Type::Matrix(_, a, b), Type::Matrix(_, c, d)) if (a, b) == (c, d) => Ok(self.convert_rows(value, &ty)),
            (Type::Newtype(_, base), Type::Scalar(to)) if base == to && types::is_atomic(&value.ty) => {
                Ok(self.atomic_read(value, ty))
            }
            (Type::Newtype(_, a), Type::Scalar(b)) | (Type::Scalar(a), Type::Newtype(_, b)) if a == b => {
                Ok(value.convert(ty))
            }
            (from, to) => Err(self.error(format!("cannot convert `{}` to `{}`", self.show(from), self.show(to)), span)),
        }
        .map(|converted| if matches!(converted.kind, ExprKind::Convert(_)) { converted.located(at) } else { converted })
    }
}

/// The type that literals take as the operand of a conversion to `target`.
///
/// One literal becomes the target if it fits, so that it rounds once. Arithmetic stays in `int` or `float`, as
/// `float(7 / 2)` does in the original language, unless it is too large for that or the target is a wider type of its
/// own kind. A suffix is a written conversion of its own.
fn literal_type(source: &ast::Expr, target: &Type) -> Option<Type> {
    let (flexible, Some(scalar)) = (source.flexible?, number_type(target)) else {
        return Some(target.scalar().map_or_else(|| target.clone(), Type::Scalar));
    };
    if flexible == Flexible::Braces {
        return Some(target.clone());
    }
    let (natural, target) = (flexible.natural(), Type::Scalar(scalar));
    let is_wider = scalar.bits() == 64 && scalar.is_float() == natural.is_float();
    let is_plain = source.height == 1 && flexible != Flexible::Single;
    let prefers_target = is_plain || is_wider || !fits(source, &natural.into());
    (prefers_target && fits(source, &target)).then_some(target)
}
