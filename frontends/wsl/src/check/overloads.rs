//! The choice among the functions of one name.

use super::calls::Argument;
use super::literals::fits;
use super::*;
use crate::ast::Flexible;

impl<'a> Checker<'a, '_> {
    /// How far an argument is from what the parameter takes, if it can be passed.
    pub(super) fn distance(&self, argument: &Argument, parameter: &Type) -> Option<u32> {
        if let Some(ty) = argument.ty() {
            return (ty == parameter).then_some(0);
        }
        if argument.source.flexible == Some(Flexible::Braces) {
            return self.braces_fit(argument.source, parameter).then_some(0);
        }
        let natural = argument.source.flexible?.natural();
        fits(argument.source, parameter).then(|| match parameter.scalar() {
            Some(scalar) if scalar.is_float() != natural.is_float() => 3 + u32::from(scalar != Scalar::F32),
            Some(scalar) if scalar != natural => 1 + u32::from(scalar.bits() != natural.bits()),
            _ => 0,
        })
    }

    /// The function of this name with just these parameters.
    pub(super) fn exact(&self, name: &str, parameters: Vec<Type>) -> Option<FunctionId> {
        self.by_parameters.get(&(name.into(), parameters)).copied()
    }

    /// The function of this name whose parameters are nearest to the arguments.
    pub(super) fn overload(&mut self, name: &str, arguments: &[Argument], span: Span) -> Outcome<Option<FunctionId>> {
        let Some(ids) = self.overloads.get(name) else { return Ok(None) };
        if let Some(types) = arguments.iter().map(|argument| argument.ty().cloned()).collect() {
            let exact = self.exact(name, types);
            // After an error, the function that is meant may be one whose signature is faulty.
            if exact.is_some() || self.problems.is_empty() {
                return Ok(exact);
            }
        }
        let mut candidates = Vec::new();
        for &id in ids {
            let parameters = all(self.signatures[id.0].parameters.iter().map(|ty| ty.as_ref().map_err(|_| Reported)))?;
            let distance: Option<u32> =
                arguments.iter().zip(&parameters).map(|(argument, ty)| self.distance(argument, ty)).sum();
            candidates.extend(distance.filter(|_| parameters.len() == arguments.len()).map(|distance| (distance, id)));
        }
        candidates.sort_by_key(|candidate| candidate.0);
        match candidates[..] {
            [(best, first), (next, second), ..] if best == next => {
                let (first, second) = (self.show_signature(first), self.show_signature(second));
                Err(self.error(format!("this call is ambiguous between {first} and {second}"), span))
            }
            _ => Ok(candidates.first().map(|candidate| candidate.1)),
        }
    }

    fn show_signature(&self, id: FunctionId) -> String {
        let parameters = Vec::from_iter(self.signatures[id.0].parameters.iter().flatten().map(|ty| self.show(ty)));
        format!("`{}({})`", self.signatures[id.0].name, parameters.join(", "))
    }

    /// The first few functions of a name, for a message.
    pub(super) fn show_overloads(&self, name: &str) -> Option<String> {
        Some(Vec::from_iter(self.overloads.get(name)?.iter().take(8).map(|&id| self.show_signature(id))).join(", "))
    }

    pub(super) fn no_overload(&mut self, name: &str, arguments: &[Argument], span: Span) -> Reported {
        if self.file.doubtful.contains(name) {
            return Reported;
        }
        let known = self.show_overloads(name).unwrap_or_default();
        let found = Vec::from_iter(arguments.iter().map(|argument| match (argument.ty(), argument.source.flexible) {
            (Some(ty), _) => self.show(ty),
            (None, Some(Flexible::Null) | None) => "null".into(),
            (None, Some(Flexible::Braces)) => "{...}".into(),
            (None, Some(flexible)) => format!("{} literal", self.show(&flexible.natural().into())),
        }));
        self.error(format!("no function `{name}` takes `({})`; there is {known}", found.join(", ")), span)
    }

    pub(super) fn call_function(&mut self, id: FunctionId, arguments: Vec<Argument<'a>>, span: Span) -> Outcome<Expr> {
        let parameters = self.signatures[id.0].parameters.clone();
        let arguments = all(arguments.into_iter().zip(parameters).map(|(argument, ty)| self.pass(argument, &ty?)))?;
        self.invoke(id, arguments, span)
    }

    /// A call with arguments of the right types.
    pub(super) fn invoke(&mut self, id: FunctionId, arguments: Vec<Expr>, span: Span) -> Outcome<Expr> {
        let ast::Function { name, role, operator, .. } = &self.file.functions[id.0];
        if !matches!(role, ast::Role::Helper) && operator.is_none() {
            let what = if matches!(role, ast::Role::Test) { "`test` function" } else { "kernel" };
            return Err(self.error(format!("cannot call the {what} `{}`: it is an entry point", name.text), span));
        }
        if let Some(caller) = self.frame.function {
            self.signatures[caller.0].calls.push((id, span));
        }
        Ok(ExprKind::Call(id, arguments).typed(self.signatures[id.0].result.clone()?, span.location()))
    }
}
