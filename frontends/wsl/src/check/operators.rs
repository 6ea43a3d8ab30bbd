//! Arithmetic and comparisons. A scalar operand beside a vector stands for each of its lanes.

use super::calls::Argument;
use super::operator_rules::symbol_name;
use super::*;
use crate::ast::{Flexible, Infix, Prefix};

pub(super) fn is_shift(operator: Binary) -> bool {
    matches!(operator, Binary::ShiftLeft | Binary::ShiftRight)
}

/// Whether the operator is defined for this type.
pub(super) fn applies(operator: Binary, scalar: Scalar) -> bool {
    match operator {
        Binary::And | Binary::Or | Binary::Xor => !scalar.is_float(),
        Binary::ShiftLeft | Binary::ShiftRight => scalar.is_integer(),
        _ => scalar != Scalar::Bool,
    }
}

/// What a scalar or vector holds. Enums and atomics have no arithmetic.
pub(super) fn lane_type(ty: &Type) -> Option<Scalar> {
    ty.scalar().filter(|_| !matches!(ty, Type::Newtype(..)))
}

/// What a scalar, vector or matrix holds.
pub(super) fn number_type(ty: &Type) -> Option<Scalar> {
    if let Type::Matrix(scalar, ..) = ty { Some(*scalar) } else { lane_type(ty) }
}

/// Whether an operand is made of literals, with no call of the program's shift that gives it another kind of type.
fn is_literal(source: &ast::Expr, ty: Option<&Type>) -> bool {
    source.flexible.is_some_and(|kind| !kind.is_number() || ty.is_none_or(|ty| matches!(ty, Type::Scalar(_))))
}

/// Whether any or all lanes of a truth value hold, by `Or` or `And`. The value is read once for each lane.
pub(super) fn reduce(value: &Expr, operator: Binary) -> Expr {
    let Some(lanes) = value.ty.lanes() else { return value.clone() };
    (1..lanes).fold(value.clone().lane(0), |total, lane| total.binary(operator, value.clone().lane(lane)))
}

impl<'a> Checker<'a, '_> {
    pub(super) fn undefined(&mut self, operator: &str, operands: &[&Type], span: Span) -> Reported {
        let mut shown = Vec::from_iter(operands.iter().map(|ty| format!("`{}`", self.show(ty))));
        shown.dedup();
        let advice = match operands {
            [Type::Scalar(a), Type::Scalar(b)] if a != b => {
                let ids = matches!((a, b), (Scalar::I32, Scalar::U32) | (Scalar::U32, Scalar::I32));
                let reason = if ids { " (ids and lengths are `uint`)" } else { "" };
                let [a, b] = [a, b].map(|scalar| self.show(&Type::Scalar(*scalar)));
                format!("; mismatched types need a conversion, `{a}(...)` or `{b}(...)`{reason}")
            }
            [Type::Reference(Reference::Pointer, ..), Type::Scalar(_)] => "; pointers have no arithmetic".into(),
            [Type::Reference(..), Type::Scalar(_)] => "; `slice(a, start, count)` gives a part of an array".into(),
            _ => String::new(),
        };
        self.error(format!("`{operator}` is not defined for {}{advice}", shown.join(" and ")), span)
    }

    pub(super) fn prefix(
        &mut self,
        operator: Prefix,
        source: &'a ast::Expr,
        hint: Option<&Type>,
        span: Span,
    ) -> Outcome<Expr> {
        let (text, like) = match operator {
            Prefix::Deref => return self.deref(source, span),
            Prefix::Address => return self.address(source, span),
            Prefix::View => return self.view(source, span),
            Prefix::Not => {
                let operand = match self.expr(source, None)? {
                    vector @ Expr { ty: Type::Vector(_, lanes), .. } => {
                        vector.convert(Type::Vector(Scalar::Bool, lanes))
                    }
                    operand => self.truth(operand, source.span)?,
                };
                return Ok(operand.unary(Unary::Not).located(span.location()));
            }
            Prefix::Plus => ("+", Binary::Add),
            Prefix::Minus => ("-", Binary::Subtract),
            Prefix::Complement => ("~", Binary::Xor),
        };
        let operand = self.expr(source, hint)?;
        let own =
            self.exact(&symbol_name(text), vec![operand.ty.clone()]).filter(|_| !is_literal(source, Some(&operand.ty)));
        if let Some(id) = own {
            return self.invoke(id, vec![operand], span);
        }
        if !number_type(&operand.ty).is_some_and(|scalar| applies(like, scalar)) {
            return Err(self.undefined(text, &[&operand.ty], span));
        }
        let (ty, at) = (operand.ty.clone(), span.location());
        let operator = match operator {
            Prefix::Minus => Unary::Negate,
            Prefix::Complement => Unary::Not,
            _ => return Ok(rvalue(operand)),
        };
        Ok(self.by_rows(vec![operand], &ty, at, |mut operands| operands.remove(0).unary(operator).located(at)))
    }

    pub(super) fn infix(
        &mut self,
        operator: Infix,
        token: Name,
        sources @ [left, right]: &'a [ast::Expr; 2],
        hint: Option<&Type>,
    ) -> Outcome<Expr> {
        let both_null = sources.iter().all(|operand| operand.flexible == Some(Flexible::Null));
        let any_pointer = UINT.pointer(Space::Thread);
        let hint = match operator {
            Infix::And | Infix::Or => {
                let (left, right) = (self.condition(left), self.condition(right));
                let expr = if operator == Infix::And { left?.and_then(right?) } else { left?.or_else(right?) };
                return Ok(expr.located(token.span.location()));
            }
            Infix::Compare(_) => both_null.then_some(&any_pointer),
            Infix::Arithmetic(_) => hint,
        };
        let shifts = matches!(operator, Infix::Arithmetic(operator) if is_shift(operator));
        let operands = if shifts {
            self.shift_operands(token, sources, hint)?
        } else if left.flexible.is_some() == right.flexible.is_some() {
            let [first, second] = self.pair(left, right, hint)?;
            [Argument::of(first, left), Argument::of(second, right)]
        } else {
            [self.argument(left, hint)?, self.argument(right, hint)?]
        };
        let expr = match operands.iter().all(|operand| is_literal(operand.source, operand.ty())) {
            true => self.built_in(operator, token, operands)?,
            false => self.binary(operator, if token.text == "!=" { "==" } else { token.text }, token, operands)?,
        };
        if operator == Infix::Arithmetic(Binary::Divide) {
            self.warn_of_division(sources, &expr);
        }
        Ok(expr)
    }

    /// The program's operator for these operands. A literal beside a number first takes that number's type, if it can.
    pub(super) fn own_operator(
        &mut self,
        symbol: &str,
        operands: &mut [Argument<'a>; 2],
        span: Span,
    ) -> Outcome<Option<FunctionId>> {
        let name = symbol_name(symbol);
        if !self.overloads.contains_key(&name) {
            return Ok(None);
        }
        for side in [0, 1] {
            let (source, other) = (operands[side].source, operands[1 - side].ty().and_then(number_type));
            let ty = other.map(|scalar| if matches!(symbol, "<<" | ">>") { UINT } else { scalar.into() });
            if let Some(ty) = ty.filter(|ty| operands[side].checked.is_none() && literals::fits(source, ty)) {
                operands[side].checked = Some(self.expr(source, Some(&ty))?);
            }
        }
        self.overload(&name, operands, span)
    }

    /// The program's operator with this symbol, or else the built-in one. At most one operand is not checked yet.
    pub(super) fn binary(
        &mut self,
        operator: Infix,
        symbol: &str,
        token: Name,
        mut operands: [Argument<'a>; 2],
    ) -> Outcome<Expr> {
        let Some(id) = self.own_operator(symbol, &mut operands, token.span)? else {
            return self.built_in(operator, token, operands);
        };
        let result = self.call_function(id, operands.into(), token.span)?;
        Ok(if operator == Infix::Compare(Comparison::NotEqual) { result.unary(Unary::Not) } else { result })
    }

    fn built_in(&mut self, operator: Infix, token: Name, [left, right]: [Argument<'a>; 2]) -> Outcome<Expr> {
        let shifts = matches!(operator, Infix::Arithmetic(operator) if is_shift(operator));
        let (left, at) = (self.finish(left, right.ty())?, token.span.location());
        let right = self.finish(right, Some(if shifts { &UINT } else { &left.ty }))?;
        let expr = match operator {
            _ if [&left, &right].iter().any(|operand| matches!(operand.ty, Type::Matrix(..))) => {
                self.matrix_operator(operator, token, left, right)?
            }
            Infix::Arithmetic(operator) => {
                let left = if left.ty.scalar().is_some() { left.splat(&right.ty) } else { left };
                let right = self.right_operand(operator, token, &left.ty, right)?;
                left.binary(operator, right)
            }
            Infix::Compare(comparison) => self.comparison(comparison, token, left, right)?,
            Infix::And | Infix::Or => unreachable!("these take conditions"),
        };
        Ok(expr.located(at))
    }

    /// Checks an operator whose result has the type on its left.
    pub(super) fn right_operand(&mut self, operator: Binary, token: Name, left: &Type, right: Expr) -> Outcome<Expr> {
        let scalar = lane_type(left).filter(|&scalar| applies(operator, scalar));
        let wanted = scalar.map(|scalar| if is_shift(operator) { Scalar::U32 } else { scalar });
        if wanted.is_some_and(|wanted| right.ty == wanted.into() || right.ty == left.with_scalar(wanted)) {
            Ok(right.splat(left))
        } else if wanted.is_some() && is_shift(operator) {
            Err(self.error(format!("a shift count is a `uint`, not `{}`", self.show(&right.ty)), token.span))
        } else {
            Err(self.undefined(token.text, &[left, &right.ty], token.span))
        }
    }

    fn comparison(&mut self, comparison: Comparison, token: Name, mut left: Expr, mut right: Expr) -> Outcome<Expr> {
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        let scalar = lane_type(&left.ty);
        if !is_equality && scalar.is_some() && scalar == lane_type(&right.ty) {
            left = left.splat(&right.ty);
            right = right.splat(&left.ty);
        }
        let is_defined = match is_equality {
            true => scalar.is_some() || left.ty.space().is_some() || self.members(&left.ty).is_some(),
            false => scalar.is_some_and(|scalar| scalar != Scalar::Bool),
        };
        if !is_defined || left.ty != right.ty {
            return Err(self.undefined(token.text, &[&left.ty, &right.ty], token.span));
        }
        let lanes = left.compare(comparison, right).located(token.span.location());
        if !is_equality || lanes.ty.lanes().is_none() {
            return Ok(lanes);
        }
        let operator = if comparison == Comparison::Equal { Binary::And } else { Binary::Or };
        Ok(self.with_values(vec![lanes], token.span.location(), |_, lanes| reduce(&lanes[0], operator)))
    }
}
