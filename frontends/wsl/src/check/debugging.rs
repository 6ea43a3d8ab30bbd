//! The statements `printf` and `assert`.

use super::*;
use crate::ast::ExprKind as Source;

impl<'a> Checker<'a, '_> {
    /// `None` unless the expression is one of these calls. The program's own functions of these names come first.
    pub(super) fn debugging(&mut self, source: &'a ast::Expr) -> Option<Outcome<Stmt>> {
        let Source::Call(callee, arguments) = &source.kind else { return None };
        match callee.name.text {
            name if self.overloads.contains_key(name) || !callee.suffixes.is_empty() => None,
            "printf" => Some(self.printf(arguments, source.span)),
            "assert" => Some(self.assertion(arguments, source.span)),
            _ => None,
        }
    }

    fn printf(&mut self, arguments: &'a [ast::Expr], span: Span) -> Outcome<Stmt> {
        let [first, values @ ..] = arguments else { return Err(self.error("`printf` needs a format", span)) };
        let text = self.string(first)?;
        let format = Format::parse(&text).map_err(|why| self.error(format!("this format {why}"), first.span))?;
        let takes: Vec<_> = format.takes().collect();
        if takes.len() != values.len() {
            return Err(
                self.error(format!("the format takes {} values, but is given {}", takes.len(), values.len()), span)
            );
        }
        let values = all(takes.into_iter().zip(values).map(|(printed, value)| self.printed(printed, value)))?;
        Ok(ExprKind::Print(text.into(), values).typed(Type::Unit, span.location()).into_stmt())
    }

    /// As in C, what is narrower than an `int` becomes one.
    fn printed(&mut self, printed: Printed, source: &'a ast::Expr) -> Outcome<Expr> {
        let wants_float = printed == Printed::Float;
        let value = self.expr(source, wants_float.then_some(&Type::Scalar(Scalar::F64)))?;
        match value.ty {
            Type::Scalar(scalar) | Type::Newtype(_, scalar)
                if scalar.is_float() == wants_float && !types::is_atomic(&value.ty) =>
            {
                Ok(value.convert(if wants_float || scalar.bits() >= 32 { scalar } else { Scalar::I32 }.into()))
            }
            _ => {
                let wanted = if wants_float { "a float" } else { "an integer" };
                Err(self.error(format!("the format takes {wanted} here, not `{}`", self.show(&value.ty)), source.span))
            }
        }
    }

    fn assertion(&mut self, arguments: &'a [ast::Expr], span: Span) -> Outcome<Stmt> {
        let (condition, message) = match arguments {
            [condition] => (self.condition(condition)?, "assertion failed".to_owned()),
            [condition, message] => (self.condition(condition)?, self.string(message)?),
            _ => return Err(self.error("`assert` takes a condition, and perhaps a message", span)),
        };
        let at = span.location();
        Ok(StmtKind::If(condition, Vec::new(), vec![StmtKind::Trap(Some(message)).at(at)]).at(at))
    }

    fn string(&mut self, source: &ast::Expr) -> Outcome<String> {
        let Source::Text(quoted) = source.kind else { return Err(self.error("expected a string", source.span)) };
        let (mut characters, mut text) = (quoted[1..quoted.len() - 1].chars(), String::new());
        while let Some(character) = characters.next() {
            text.push(match (character == '\\').then(|| characters.next()).flatten() {
                None => character,
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some(same @ ('\\' | '"' | '\'')) => same,
                Some(other) => {
                    let message = format!(
                        "there is no escape `\\{}`; there are \\n, \\r, \\t, \\\\, \\\" and \\'",
                        other.escape_debug()
                    );
                    return Err(self.error(message, source.span));
                }
            });
        }
        Ok(text)
    }
}
