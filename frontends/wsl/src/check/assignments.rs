//! `=`, compound assignments, `++` and `--`.
//!
//! The target's subscripts are evaluated once and first, then its old value if that is needed, then the right side.

use super::accessors::{Path, StepKind};
use super::calls::Argument;
use super::operator_rules::symbol_name;
use super::operators::{applies, is_shift, lane_type, number_type};
use super::*;
use crate::ast::Infix;

fn repeats_a_lane(lanes: &[u8]) -> bool {
    HashSet::<&u8>::from_iter(lanes).len() < lanes.len()
}

impl<'a> Checker<'a, '_> {
    pub(super) fn assignment(
        &mut self,
        operator: Option<Binary>,
        token: Name,
        [target, source]: &'a [ast::Expr; 2],
    ) -> Outcome<Expr> {
        let path = self.writable(target).map_err(|Reported| self.check_only(source))?;
        let (ty, at) = (path.ty().clone(), token.span.location());
        let Some(operator) = operator else {
            let value = self.expect(source, &ty)?;
            return match path.steps[..] {
                [] => Ok(path.root.assign(value)),
                _ => self.modify(path, None, token.span, |_, _| Ok(value)),
            };
        };
        let symbol = token.text.trim_end_matches('=');
        let hint = if is_shift(operator) { &UINT } else { &ty };
        let right = self.argument(source, Some(hint))?;
        let mut operands = [Argument::of(Expr::zero(ty.clone(), at), target), right];
        let is_own = self.own_operator(symbol, &mut operands, token.span)?.is_some();
        let [_, right] = operands;
        if path.steps.is_empty() && !is_own && !matches!(ty, Type::Matrix(..)) {
            let value = self.finish(right, Some(hint))?;
            let value = self.right_operand(operator, token, &ty, value)?;
            return Ok(ExprKind::Update(path.root.into(), operator, value.into(), Gives::New).typed(ty, at));
        }
        self.modify(path, Some(Gives::New), token.span, |this, old| {
            let operands = [Argument::of(old.expect("it is an update"), target), right];
            let new = this.binary(Infix::Arithmetic(operator), symbol, token, operands)?;
            this.require(new, &ty, token.span)
        })
    }

    pub(super) fn step(&mut self, operator: Binary, token: Name, gives: Gives, target: &'a ast::Expr) -> Outcome<Expr> {
        let path = self.writable(target)?;
        let (ty, at) = (path.ty().clone(), token.span.location());
        let own = self.exact(&symbol_name(token.text), vec![ty.clone()]);
        if own.is_none() && !number_type(&ty).is_some_and(|scalar| applies(operator, scalar)) {
            return Err(self.undefined(token.text, &[&ty], token.span));
        }
        let one = |ty: &Type| Expr::number(1, ty.clone(), at);
        if path.steps.is_empty() && own.is_none() && lane_type(&ty).is_some() {
            return Ok(ExprKind::Update(path.root.into(), operator, one(&ty).into(), gives).typed(ty, at));
        }
        self.modify(path, Some(gives), token.span, |this, old| match own {
            Some(id) => this.invoke(id, Vec::from_iter(old), token.span),
            None => Ok(this.by_rows(Vec::from_iter(old), &ty, at, |mut old| {
                let one = one(&old[0].ty);
                old.remove(0).binary(operator, one)
            })),
        })
    }

    /// Stores what `compute` makes of the old value, which is read only for an `update`.
    fn modify(
        &mut self,
        mut path: Path,
        update: Option<Gives>,
        span: Span,
        compute: impl FnOnce(&mut Self, Option<Expr>) -> Outcome<Expr>,
    ) -> Outcome<Expr> {
        let mut bindings = Vec::new();
        path.root = self.pin(path.root, &mut bindings);
        for step in &mut path.steps {
            step.subscript = step.subscript.take().map(|subscript| self.settle(subscript, &mut bindings));
        }
        let old = update.map(|_| self.load(&path, span)).transpose()?;
        let old = old.map(|old| self.bind(old, &mut bindings).read());
        let new = compute(self, old.clone())?;
        let new = self.bind(new, &mut bindings).read();
        let store = self.store(path.root, &path.steps, new.clone(), span)?;
        let result = old.filter(|_| update == Some(Gives::Old)).unwrap_or(new);
        Ok(bound(bindings, sequence(store, result), span.location()))
    }

    fn settle(&mut self, value: Expr, bindings: &mut Bindings) -> Expr {
        if matches!(value.kind, ExprKind::Constant(_)) { value } else { self.bind(value, bindings).read() }
    }

    /// The same place, with its references and subscripts evaluated once.
    pub(super) fn pin(&mut self, place: Place, bindings: &mut Bindings) -> Place {
        let kind = match place.kind {
            PlaceKind::Field(parent, position) => PlaceKind::Field(self.pin(*parent, bindings).into(), position),
            PlaceKind::Swizzle(parent, lanes) => PlaceKind::Swizzle(self.pin(*parent, bindings).into(), lanes),
            PlaceKind::Element(parent, subscript) => {
                PlaceKind::Element(self.pin(*parent, bindings).into(), self.settle(subscript, bindings))
            }
            PlaceKind::Deref(reference, subscripts) => {
                let reference = self.settle(reference, bindings);
                PlaceKind::Deref(reference, subscripts.into_iter().map(|it| self.settle(it, bindings)).collect())
            }
            kind => kind,
        };
        Place { kind, ..place }
    }

    fn writable(&mut self, source: &'a ast::Expr) -> Outcome<Path> {
        let (place, span) = (self.expr(source, None)?.into_place(), source.span);
        let path = self.path(place, 0, span)?;
        let is_length = matches!(source.kind, ast::ExprKind::Member(_, Name { text: "length", .. }));
        if is_length && path.steps.is_empty() && matches!(path.root.kind, PlaceKind::Temporary(_)) {
            return Err(self.error("`length` is read-only", span));
        }
        let space = self.lvalue(&path.root, "assign to", span)?;
        self.refuse_constant(space, span)?;
        let mut places = std::iter::successors(Some(&path.root), |place| place.parent());
        if places.any(|place| matches!(&place.kind, PlaceKind::Swizzle(_, lanes) if repeats_a_lane(lanes)))
            || path.steps.iter().any(|step| matches!(&step.kind, StepKind::Swizzle(lanes) if repeats_a_lane(lanes)))
        {
            return Err(self.error("cannot assign to a swizzle that repeats a lane", span));
        }
        Ok(path)
    }
}
