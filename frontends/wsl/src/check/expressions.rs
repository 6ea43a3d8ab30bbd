//! Expressions in general, names, and operands that must agree in type.

use super::definitions::Meaning;
use super::*;
use crate::ast::{ExprKind as Source, Flexible};

impl<'a> Checker<'a, '_> {
    /// Checks an expression. The hint is the type that the context would like, and only guides literals.
    pub(super) fn expr(&mut self, source: &'a ast::Expr, hint: Option<&Type>) -> Outcome<Expr> {
        let chosen = source.flexible.filter(Flexible::is_number).map(|flexible| flexible.choose(hint).into());
        let (hint, span) = (chosen.as_ref().or(hint), source.span);
        self.deeper(span, |this| match &source.kind {
            Source::Integer(_) | Source::Float(_) => this.number(source, hint),
            Source::Bool(value) => Ok(Expr::truth(*value, span.location())),
            Source::Text(_) => Err(this.error("only the statements `printf` and `assert` take a string", span)),
            Source::Null => this.null(hint, span),
            Source::Name(name) => this.name(*name, hint),
            Source::Prefix(operator, operand) => this.prefix(*operator, operand, hint, span),
            Source::Infix(operator, token, operands) => this.infix(*operator, *token, operands, hint),
            Source::Assign(operator, token, operands) => this.assignment(*operator, *token, operands),
            Source::Step(operator, token, gives, operand) => this.step(*operator, *token, *gives, operand),
            Source::Conditional(operands) => this.conditional(operands, hint, span),
            Source::Comma(parts) => this.comma(parts, hint, span),
            Source::Braces(members) => this.braces(members, hint, span),
            Source::Member(base, name) => this.member(base, *name, span),
            Source::Index(operands) => this.index(operands, span),
            Source::Call(callee, arguments) => this.call(callee, arguments, hint, span),
        })
    }

    /// Checks an expression that must have this type.
    pub(super) fn expect(&mut self, source: &'a ast::Expr, ty: &Type) -> Outcome<Expr> {
        let expr = self.expr(source, Some(ty))?;
        self.require(expr, ty, source.span)
    }

    pub(super) fn require(&mut self, expr: Expr, ty: &Type, span: Span) -> Outcome<Expr> {
        if expr.ty == *ty {
            return Ok(expr);
        }
        let (wanted, found) = (self.show(ty), self.show(&expr.ty));
        let converts = matches!((ty, &expr.ty), (Type::Scalar(_) | Type::Vector(..), Type::Scalar(_)));
        let advice = if converts { format!("; convert with `{wanted}(...)`") } else { String::new() };
        Err(self.error(format!("mismatched types: expected `{wanted}`, found `{found}`{advice}"), span))
    }

    /// Finds the errors within an expression whose context is faulty.
    pub(super) fn check_only(&mut self, source: &'a ast::Expr) -> Reported {
        if source.flexible.is_none() {
            let _ = self.expr(source, None);
        }
        Reported
    }

    /// A `bool`, or a number that is compared with zero.
    pub(super) fn condition(&mut self, source: &'a ast::Expr) -> Outcome<Expr> {
        let expr = self.expr(source, None)?;
        self.truth(expr, source.span)
    }

    pub(super) fn truth(&mut self, expr: Expr, span: Span) -> Outcome<Expr> {
        match expr.ty {
            Type::Scalar(_) => Ok(expr.convert(Type::BOOL)),
            _ => Err(self.error(format!("a condition is a `bool` or a number, not `{}`", self.show(&expr.ty)), span)),
        }
    }

    /// Two operands whose literals take the type of the other operand, or else the hint.
    pub(super) fn pair(
        &mut self,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
        hint: Option<&Type>,
    ) -> Outcome<[Expr; 2]> {
        let joined = left.flexible.zip(right.flexible).and_then(|(left, right)| left.join(right));
        let chosen = joined.filter(Flexible::is_number).map(|joined| joined.choose(hint).into());
        let is_swapped = left.flexible.is_some() && right.flexible.is_none();
        let (first, second) = if is_swapped { (right, left) } else { (left, right) };
        let first = self.expr(first, chosen.as_ref().or(hint)).map_err(|Reported| self.check_only(second))?;
        let second = self.expr(second, Some(&first.ty))?;
        Ok(if is_swapped { [second, first] } else { [first, second] })
    }

    fn name(&mut self, name: Name, hint: Option<&Type>) -> Outcome<Expr> {
        let at = name.span.location();
        let meaning = self.binding(name.text).map(|binding| binding.map(Meaning::Value)).or_else(|| self.global(name));
        let special = match (meaning.transpose()?, name.text) {
            (Some(Meaning::Value(Binding::Local(local))), _) => return Ok(self.local(local, at).read()),
            (Some(Meaning::Value(Binding::Constant(value))), _) => return Ok(self.use_constant(value, at)),
            (Some(Meaning::Type(_)), text) => {
                return Err(self.error(format!("`{text}` is a type, not a value"), name.span));
            }
            (None, "INFINITY") => f64::INFINITY,
            (None, "NAN") => f64::NAN,
            (None, text) if types::builtin_type(text).is_some() => {
                let message =
                    format!("`{text}` is a type, not a value; a conversion is written as a call: `{text}(...)`");
                return Err(self.error(message, name.span));
            }
            (None, _) => return Err(self.unknown("variable", name)),
        };
        let scalar = Flexible::Float.choose(hint);
        Ok(ExprKind::Constant(scalar.encode_float(special)).typed(scalar.into(), at))
    }

    fn conditional(
        &mut self,
        [condition, then, otherwise]: &'a [ast::Expr; 3],
        hint: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        let condition = self.expect(condition, &Type::BOOL);
        let [first, second] = self.pair(then, otherwise, hint)?;
        let second = self.require(second, &first.ty, otherwise.span)?;
        Ok(condition?.conditional(first, second).located(span.location()))
    }

    fn comma(&mut self, parts: &'a [ast::Expr], hint: Option<&Type>, span: Span) -> Outcome<Expr> {
        let last = parts.len() - 1;
        let parts =
            all(parts.iter().enumerate().map(|(position, part)| self.expr(part, hint.filter(|_| position == last))))?;
        let ty = parts[last].ty.clone();
        Ok(ExprKind::Sequence(parts).typed(ty, span.location()))
    }
}
