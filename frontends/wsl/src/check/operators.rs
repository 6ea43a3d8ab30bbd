//! Arithmetic, comparisons and assignments. A scalar operand beside a vector stands for each of its lanes.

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

/// Whether any or all lanes of a truth value hold, by `Or` or `And`. The value is read once for each lane.
pub(super) fn reduce(value: &Expr, operator: Binary) -> Expr {
    let Some(lanes) = value.ty.lanes() else { return value.clone() };
    (1..lanes).fold(value.clone().lane(0), |total, lane| total.binary(operator, value.clone().lane(lane)))
}

impl<'a> Checker<'a, '_> {
    fn undefined(&mut self, operator: &str, operands: &[&Type], span: Span) -> Reported {
        let mut shown = Vec::from_iter(operands.iter().map(|ty| format!("`{}`", self.show(ty))));
        shown.dedup();
        let advice = match operands {
            [Type::Scalar(a), Type::Scalar(b)] if a != b => "; mismatched types need a conversion",
            [Type::Reference(Reference::Pointer, ..), Type::Scalar(_)] => "; pointers have no arithmetic",
            _ => "",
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
        if !lane_type(&operand.ty).is_some_and(|scalar| applies(like, scalar)) {
            return Err(self.undefined(text, &[&operand.ty], span));
        }
        Ok(match operator {
            Prefix::Minus => operand.unary(Unary::Negate).located(span.location()),
            Prefix::Complement => operand.unary(Unary::Not).located(span.location()),
            _ => rvalue(operand),
        })
    }

    pub(super) fn infix(
        &mut self,
        operator: Infix,
        token: Name,
        [left, right]: &'a [ast::Expr; 2],
        hint: Option<&Type>,
    ) -> Outcome<Expr> {
        let expr = match operator {
            Infix::And | Infix::Or => {
                let (left, right) = (self.condition(left), self.condition(right));
                if operator == Infix::And { left?.and_then(right?) } else { left?.or_else(right?) }
            }
            Infix::Compare(comparison) => self.comparison(comparison, token, left, right)?,
            Infix::Arithmetic(operator) => {
                let [left, right] = if is_shift(operator) {
                    let (left, right) = (self.expr(left, hint), self.expr(right, Some(&UINT)));
                    [left?, right?]
                } else {
                    self.pair(left, right, hint)?
                };
                let left = if left.ty.scalar().is_some() { left.splat(&right.ty) } else { left };
                let right = self.right_operand(operator, token, &left.ty, right)?;
                left.binary(operator, right)
            }
        };
        Ok(expr.located(token.span.location()))
    }

    /// Checks an operator whose result has the type on its left.
    fn right_operand(&mut self, operator: Binary, token: Name, left: &Type, right: Expr) -> Outcome<Expr> {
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

    fn comparison(
        &mut self,
        comparison: Comparison,
        token: Name,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
    ) -> Outcome<Expr> {
        let both_null = [left, right].iter().all(|operand| operand.flexible == Some(Flexible::Null));
        let [mut left, mut right] = self.pair(left, right, both_null.then(|| UINT.pointer(Space::Thread)).as_ref())?;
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

    pub(super) fn assignment(
        &mut self,
        operator: Option<Binary>,
        token: Name,
        [target, value]: &'a [ast::Expr; 2],
    ) -> Outcome<Expr> {
        let place = self.writable(target).map_err(|Reported| self.check_only(value))?;
        let Some(operator) = operator else {
            let value = self.expect(value, &place.ty)?;
            return Ok(place.assign(value));
        };
        let value = self.expr(value, Some(if is_shift(operator) { &UINT } else { &place.ty }))?;
        let (value, ty) = (self.right_operand(operator, token, &place.ty, value)?, place.ty.clone());
        Ok(ExprKind::Update(place.into(), operator, value.into(), Gives::New).typed(ty, token.span.location()))
    }

    pub(super) fn step(&mut self, operator: Binary, token: Name, gives: Gives, target: &'a ast::Expr) -> Outcome<Expr> {
        let place = self.writable(target)?;
        let (ty, at) = (place.ty.clone(), token.span.location());
        if !lane_type(&ty).is_some_and(|scalar| applies(operator, scalar)) {
            return Err(self.undefined(token.text, &[&ty], token.span));
        }
        Ok(ExprKind::Update(place.into(), operator, Expr::number(1, ty.clone(), at).into(), gives).typed(ty, at))
    }
}
