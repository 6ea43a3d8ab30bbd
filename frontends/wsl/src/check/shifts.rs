//! Shifts of literals. `1 << n` takes its type from the context, as `1` does, unless the type of `n` makes it a call
//! of the program's operator. So `n` is checked before the context is chosen, and kept until the shift is.

use super::calls::Argument;
use super::operator_rules::symbol_name;
use super::operators::{is_shift, number_type};
use super::*;
use crate::ast::{ExprKind as Source, Infix};

/// The counts that were checked ahead of their shifts, by the address of their source.
pub(super) type EarlyCounts = HashMap<*const (), Expr>;

fn key(count: &ast::Expr) -> *const () {
    std::ptr::from_ref(count).cast()
}

impl<'a> Checker<'a, '_> {
    /// Whether the context may choose the type of an expression.
    pub(super) fn is_flexible(&mut self, source: &'a ast::Expr) -> Outcome<bool> {
        let mut pending = vec![source];
        while let Some(part) = pending.pop() {
            match &part.kind {
                _ if part.flexible.is_none() => return Ok(false),
                Source::Infix(Infix::Arithmetic(operator), token, operands) if is_shift(*operator) => {
                    if self.leaves_integers(*token, operands)? {
                        return Ok(false);
                    }
                    pending.push(&operands[0]);
                }
                Source::Infix(.., operands) => pending.extend(operands.iter()),
                Source::Prefix(_, operand) => pending.push(operand),
                Source::Conditional(operands) => pending.extend(&operands[1..]),
                Source::Comma(parts) => pending.extend(parts.last()),
                _ => {}
            }
        }
        Ok(true)
    }

    /// Whether a shift of literals calls an operator whose result is no integer.
    fn leaves_integers(&mut self, token: Name, [left, right]: &'a [ast::Expr; 2]) -> Outcome<bool> {
        if right.flexible.is_some() || !self.overloads.contains_key(&symbol_name(token.text)) {
            return Ok(false);
        }
        let count = self.count_of_shift(right)?;
        let own = self.own_shift(token, left, &count)?;
        self.frame.early_counts.extend(count.checked.map(|checked| (key(right), checked)));
        let Some(id) = own else { return Ok(false) };
        Ok(!matches!(self.signatures[id.0].result.clone()?, Type::Scalar(scalar) if scalar.is_integer()))
    }

    fn count_of_shift(&mut self, source: &'a ast::Expr) -> Outcome<Argument<'a>> {
        match self.frame.early_counts.remove(&key(source)) {
            Some(checked) => Ok(Argument::of(checked, source)),
            None => self.argument(source, Some(&UINT)),
        }
    }

    /// The program's operator for a shift of literals by a count that the built-in one does not take.
    fn own_shift(&mut self, token: Name, left: &'a ast::Expr, count: &Argument<'a>) -> Outcome<Option<FunctionId>> {
        let Some(checked) = count.checked.clone().filter(|count| number_type(&count.ty) != Some(Scalar::U32)) else {
            return Ok(None);
        };
        let operands = [Argument { source: left, checked: None }, Argument::of(checked, count.source)];
        self.overload(&symbol_name(token.text), &operands, token.span)
    }

    /// Literals on the left take the hint, unless the program's operator needs another type.
    pub(super) fn shift_operands(
        &mut self,
        token: Name,
        [left, right]: &'a [ast::Expr; 2],
        hint: Option<&Type>,
    ) -> Outcome<[Argument<'a>; 2]> {
        if left.flexible.is_none() {
            let (first, count) = (self.expr(left, hint), self.count_of_shift(right));
            return Ok([Argument::of(first?, left), count?]);
        }
        let count = self.count_of_shift(right)?;
        let hinted = Vec::from_iter(hint.into_iter().chain(count.ty()).cloned());
        let own = match self.exact(&symbol_name(token.text), hinted) {
            Some(_) => None,
            None => self.own_shift(token, left, &count)?,
        };
        let parameter = own.map(|id| self.signatures[id.0].parameters[0].clone()).transpose()?;
        Ok([Argument::of(self.expr(left, parameter.as_ref().or(hint))?, left), count])
    }
}
