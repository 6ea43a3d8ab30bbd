//! The names of user-defined operators, and the rules that their definitions obey whether or not they are used.

use super::*;
use crate::ast::{Accessor, Operator};

/// The name of the accessor of a property, or else of subscripts.
pub(super) fn accessor_name(accessor: Accessor, property: Option<&str>) -> String {
    let selector = property.map_or("[]".into(), |name| format!(".{name}"));
    match accessor {
        Accessor::Getter => format!("operator{selector}"),
        Accessor::Setter => format!("operator{selector}="),
        Accessor::Ander => format!("operator&{selector}"),
    }
}

pub(super) fn symbol_name(symbol: &str) -> String {
    format!("operator{symbol}")
}

fn is_pointer(ty: &Type) -> bool {
    matches!(ty, Type::Reference(Reference::Pointer, ..))
}

/// The least and the most parameters.
fn arity(operator: Operator) -> (usize, usize) {
    let count = match operator {
        Operator::Symbol("+" | "-") => return (1, 2),
        Operator::Symbol("~" | "++" | "--") | Operator::Conversion => 1,
        Operator::Symbol(_) => 2,
        Operator::Accessor(accessor, property) => {
            1 + usize::from(property.is_none()) + usize::from(accessor == Accessor::Setter)
        }
    };
    (count, count)
}

impl Checker<'_, '_> {
    pub(super) fn operator_name(&self, operator: Operator, result: &Outcome<Type>) -> String {
        match operator {
            Operator::Symbol(symbol) => symbol_name(symbol),
            Operator::Accessor(accessor, property) => accessor_name(accessor, property),
            // A faulty result makes a name that is no other function's.
            Operator::Conversion => match result {
                Ok(ty) => self.conversion_name(ty),
                Err(Reported) => format!("operator {}", self.signatures.len()),
            },
        }
    }

    pub(super) fn conversion_name(&self, ty: &Type) -> String {
        format!("operator {}", self.show(ty))
    }

    /// A faulty operator loses its result, so that its uses report nothing more.
    pub(super) fn check_operators(&mut self) {
        for (id, source) in self.file.functions.iter().enumerate() {
            let (Some(operator), signature) = (source.operator, &self.signatures[id]) else { continue };
            let (Ok(parameters), Ok(result)) = (all(signature.parameters.clone()), &signature.result) else { continue };
            let broken = match source.role {
                ast::Role::Helper => self.broken_rule(operator, &parameters, result),
                _ => Some("cannot be a kernel or a `test` function".into()),
            };
            if let Some(rule) = broken {
                let message = format!("`{}` {rule}", signature.name);
                self.signatures[id].result = Err(self.error(message, source.name.span));
            }
        }
    }

    fn broken_rule(&self, operator: Operator, parameters: &[Type], result: &Type) -> Option<String> {
        let (least, most) = arity(operator);
        if !(least..=most).contains(&parameters.len()) {
            let wanted = match most {
                1 => "1 parameter".into(),
                _ if least < most => format!("{least} or {most} parameters"),
                _ => format!("{most} parameters"),
            };
            return Some(format!("takes {wanted}, not {}", parameters.len()));
        }
        let returns = |ty: &Type| (ty != result).then(|| format!("must return `{}`", self.show(ty)));
        match operator {
            Operator::Symbol("++" | "--") => returns(&parameters[0]),
            Operator::Symbol("==" | "<" | "<=" | ">" | ">=") => returns(&Type::BOOL),
            Operator::Accessor(Accessor::Ander, property) => self.broken_ander_rule(property, parameters, result),
            Operator::Accessor(..) if is_pointer(&parameters[0]) => {
                Some("cannot take a pointer; take the value, or define `operator&`".into())
            }
            Operator::Accessor(Accessor::Setter, property) => {
                let (value, selector) = parameters.split_last()?;
                let getter = accessor_name(Accessor::Getter, property);
                if self.exact(&getter, selector.to_vec()).is_none() {
                    let types = Vec::from_iter(selector.iter().map(|ty| self.show(ty))).join(", ");
                    return Some(format!("needs a getter `{} {getter}({types})`", self.show(value)));
                }
                returns(&parameters[0]).or_else(|| self.disagreement(property, selector.to_vec(), value))
            }
            Operator::Conversion if parameters[0] == *result => Some("cannot convert a type to itself".into()),
            Operator::Conversion | Operator::Accessor(..) if *result == Type::Unit => {
                Some("must return a value".into())
            }
            _ => None,
        }
    }

    fn broken_ander_rule(&self, property: Option<&str>, parameters: &[Type], result: &Type) -> Option<String> {
        let Type::Reference(Reference::Pointer, value, _) = result else {
            return Some(format!("must return a pointer, not `{}`", self.show(result)));
        };
        let mut selector = parameters.to_vec();
        match &parameters[0] {
            Type::Reference(Reference::Pointer, base, _) => selector[0] = Type::clone(base),
            Type::Reference(..) => {}
            other => return Some(format!("must take a pointer or an array reference, not `{}`", self.show(other))),
        }
        self.disagreement(property, selector, value)
    }

    /// Whether there is a getter with these parameters that gives another type.
    fn disagreement(&self, property: Option<&str>, parameters: Vec<Type>, value: &Type) -> Option<String> {
        let getter = self.exact(&accessor_name(Accessor::Getter, property), parameters)?;
        let result = self.signatures[getter.0].result.as_ref().ok().filter(|result| *result != value)?;
        Some(format!(
            "and its getter must agree on the type, but have `{}` and `{}`",
            self.show(value),
            self.show(result)
        ))
    }
}
