//! Calls with overloading, conversions and constructors.

use super::literals::fits;
use super::operators::lane_type;
use super::*;
use crate::ast::Flexible;

/// An argument of a call. One of literals alone waits for the parameter's type.
pub(super) struct Argument<'a> {
    pub source: &'a ast::Expr<'a>,
    pub checked: Option<Expr>,
}

impl Argument<'_> {
    /// How far the argument is from what the parameter takes, if it can be passed.
    fn distance(&self, parameter: &Type) -> Option<u32> {
        if let Some(checked) = &self.checked {
            return (checked.ty == *parameter).then_some(0);
        }
        let natural = self.source.flexible?.natural();
        fits(self.source, parameter).then(|| match parameter.scalar() {
            Some(scalar) if scalar.is_float() != natural.is_float() => 3 + u32::from(scalar != Scalar::F32),
            Some(scalar) if scalar != natural => 1 + u32::from(scalar.bits() != natural.bits()),
            _ => 0,
        })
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
        let ty =
            if callee.lanes.is_some() { Some(self.ty(callee)) } else { self.named_type(name).filter(|_| !is_function) };
        let arguments = all(sources.iter().map(|source| {
            Ok(Argument { source, checked: source.flexible.is_none().then(|| self.expr(source, None)).transpose()? })
        }));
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
        match (self.overload(name, &arguments)?, builtin) {
            (Some(function), _) => self.call_function(function, arguments, span),
            (None, Some(builtin)) => self.builtin(builtin, name, arguments, hint).map(rvalue),
            (None, None) => Err(self.no_overload(name, arguments)),
        }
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

    /// The function of this name whose parameters are nearest to the arguments.
    fn overload(&mut self, name: Name<'a>, arguments: &[Argument]) -> Outcome<Option<FunctionId>> {
        let types = arguments.iter().map(|argument| Some(argument.checked.as_ref()?.ty.clone())).collect::<Option<_>>();
        if let Some(&exact) = types.and_then(|types| self.by_parameters.get(&(name.text, types))) {
            return Ok(Some(exact));
        }
        let mut candidates = Vec::new();
        for &id in self.overloads.get(name.text).into_iter().flatten() {
            let parameters = all(self.signatures[id.0].parameters.iter().map(|ty| ty.as_ref().map_err(|_| Reported)))?;
            let distance: Option<u32> =
                arguments.iter().zip(&parameters).map(|(argument, ty)| argument.distance(ty)).sum();
            candidates.extend(distance.filter(|_| parameters.len() == arguments.len()).map(|distance| (distance, id)));
        }
        candidates.sort_by_key(|candidate| candidate.0);
        match candidates[..] {
            [(best, first), (next, second), ..] if best == next => {
                let (first, second) = (self.show_signature(first), self.show_signature(second));
                Err(self.error(format!("this call is ambiguous between {first} and {second}"), name.span))
            }
            _ => Ok(candidates.first().map(|candidate| candidate.1)),
        }
    }

    fn show_signature(&self, id: FunctionId) -> String {
        let parameters = Vec::from_iter(self.signatures[id.0].parameters.iter().flatten().map(|ty| self.show(ty)));
        format!("`{}({})`", self.file.functions[id.0].name.text, parameters.join(", "))
    }

    fn no_overload(&mut self, name: Name, arguments: Vec<Argument<'a>>) -> Reported {
        let candidates = &self.overloads[name.text];
        if self.file.doubtful.contains(name.text) {
            return Reported;
        }
        let known = Vec::from_iter(candidates.iter().take(8).map(|&id| self.show_signature(id))).join(", ");
        let found =
            Vec::from_iter(arguments.iter().map(|argument| match (&argument.checked, argument.source.flexible) {
                (Some(checked), _) => self.show(&checked.ty),
                (None, Some(Flexible::Null) | None) => "null".into(),
                (None, Some(flexible)) => format!("{} literal", self.show(&flexible.natural().into())),
            }));
        self.error(format!("no function `{}` takes `({})`; there is {known}", name.text, found.join(", ")), name.span)
    }

    fn call_function(&mut self, id: FunctionId, arguments: Vec<Argument<'a>>, span: Span) -> Outcome<Expr> {
        let ast::Function { name, role, .. } = &self.file.functions[id.0];
        if !matches!(role, ast::Role::Helper) {
            let what = if matches!(role, ast::Role::Test) { "`test` function" } else { "kernel" };
            return Err(self.error(format!("cannot call the {what} `{}`: it is an entry point", name.text), span));
        }
        if let Some(caller) = self.frame.function {
            self.signatures[caller.0].calls.push((id, span));
        }
        let (parameters, result) = (self.signatures[id.0].parameters.clone(), self.signatures[id.0].result.clone());
        let arguments = all(arguments.into_iter().zip(parameters).map(|(argument, ty)| self.pass(argument, &ty?)))?;
        Ok(ExprKind::Call(id, arguments).typed(result?, span.location()))
    }

    fn construct(&mut self, ty: Type, arguments: Vec<Argument<'a>>, span: Span) -> Outcome<Expr> {
        self.refuse_void(&ty, span)?;
        match (<[Argument; 1]>::try_from(arguments), &ty) {
            (Ok([argument]), _) => self.conversion(ty, argument, span),
            (Err(arguments), _) if arguments.is_empty() => Ok(Expr::zero(ty, span.location())),
            (Err(arguments), &Type::Vector(scalar, lanes)) => {
                let parts = all(arguments.into_iter().map(|argument| {
                    let shape = argument.checked.as_ref().map_or(scalar.into(), |part| part.ty.with_scalar(scalar));
                    self.pass(argument, &shape)
                }))?;
                match parts.iter().map(|part| usize::from(part.ty.lanes().unwrap_or(1))).sum::<usize>() {
                    total if total == usize::from(lanes) => Ok(ExprKind::Construct(parts).typed(ty, span.location())),
                    total => {
                        Err(self.error(format!("`{}` has {lanes} lanes, but {total} are given", self.show(&ty)), span))
                    }
                }
            }
            _ => {
                Err(self.error(format!("`{}(...)` takes one value to copy or convert, or none", self.show(&ty)), span))
            }
        }
    }

    fn conversion(&mut self, ty: Type, argument: Argument<'a>, span: Span) -> Outcome<Expr> {
        let hint = literal_type(argument.source, &ty);
        let (value, at) = (self.finish(argument, hint.as_ref())?, span.location());
        match (&value.ty, &ty) {
            (from, to) if from == to => Ok(value),
            (Type::Scalar(_), Type::Scalar(scalar) | Type::Vector(scalar, _)) => {
                Ok(value.convert((*scalar).into()).splat(&ty))
            }
            (Type::Vector(_, from), Type::Vector(_, to)) if from == to => Ok(value.convert(ty)),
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
    let (flexible, Some(scalar)) = (source.flexible?, lane_type(target)) else {
        return Some(target.scalar().map_or_else(|| target.clone(), Type::Scalar));
    };
    let (natural, target) = (flexible.natural(), Type::Scalar(scalar));
    let is_wider = scalar.bits() == 64 && scalar.is_float() == natural.is_float();
    let is_plain = source.height == 1 && flexible != Flexible::Single;
    let prefers_target = is_plain || is_wider || !fits(source, &natural.into());
    (prefers_target && fits(source, &target)).then_some(target)
}
