//! The methods that run an iterator.

use super::iterators::Sequence;
use super::places::plain;
use super::*;

impl Lowerer {
    /// The operands are cheap to repeat.
    pub(super) fn consume(
        &mut self,
        name: Name,
        items: Sequence,
        operands: &[Expr],
        result: Type,
        at: Location,
    ) -> Outcome {
        match (name, operands) {
            ("sum" | "product", []) => {
                let Some(scalar) = result.scalar().filter(|scalar| !matches!(scalar, Scalar::F16 | Scalar::BF16))
                else {
                    return refuse(format!("`{name}` of this type is not supported in kernels; use `fold`"), at);
                };
                // As on the host, floats are summed from -0, which changes no term.
                let (operator, start) = match name {
                    "sum" => (Binary::Add, if scalar.is_float() { scalar.encode_float(-0.0) } else { 0 }),
                    _ => (Binary::Multiply, scalar.encode_integer(1)),
                };
                self.fold(items, ExprKind::Constant(start).typed(result, at), at, |_, total, item| match plain(item) {
                    item if item.ty == total.ty => Ok(total.binary(operator, item).located(at)),
                    _ => refuse(format!("`{name}` of these items is not supported in kernels; use `fold`"), at),
                })
            }
            ("count", []) => self.fold(items, Expr::zero(USIZE, at), at, |this, count, item| {
                this.discard(item);
                Ok(like(&count, 1).binary(Binary::Add, count))
            }),
            ("fold", [start, closure]) => {
                let start = self.coerce(start.clone().into_place(), &result)?;
                self.fold(items, start, at, |this, so_far, item| this.apply(closure, vec![so_far, item], at))
            }
            ("for_each", [closure]) => {
                self.each(None, items, at, |this, item| this.apply(closure, vec![item], at)).map(|()| unit(at))
            }
            ("any" | "all", [closure]) => {
                let verdict = self.declare(None, Expr::truth(name == "all", at));
                self.each(None, items, at, |this, item| {
                    let holds = this.apply(closure, vec![item], at)?;
                    this.store(verdict.clone(), holds.clone())?;
                    this.leave_loop_unless(if name == "all" { holds } else { holds.unary(Unary::Not) }, at);
                    Ok(unit(at))
                })?;
                Ok(verdict.read())
            }
            ("position", [closure]) => {
                let passed = self.declare(None, Expr::zero(USIZE, at));
                self.search(items, at, |this, found, item| {
                    let (holds, position) = (this.apply(closure, vec![item], at)?, this.keep(passed.clone().read()));
                    this.store(passed, like(&position, 1).binary(Binary::Add, position.clone()))?;
                    this.stop_at(found, holds, position, at)
                })
            }
            ("find", [closure]) => self.search(items, at, |this, found, item| {
                let (item, holds) = this.test_by_reference(closure, item, at)?;
                this.stop_at(found, holds, item, at)
            }),
            ("reduce", [closure]) => {
                self.reduce(items, at, |this, so_far, item| this.apply(closure, vec![so_far, item], at))
            }
            // Of equal items `min` keeps the first, and `max` the last.
            ("min" | "max", []) => self.reduce(items, at, |this, best, item| {
                let comparison = if name == "min" { Comparison::Less } else { Comparison::GreaterEqual };
                let is_better = this.compare(comparison, plain(item.clone()), plain(best.clone()), at)?;
                Ok(is_better.conditional(item, best))
            }),
            _ => refuse(format!("`{name}` of an iterator is not supported in kernels"), at),
        }
    }

    fn fold(
        &mut self,
        items: Sequence,
        start: Expr,
        at: Location,
        step: impl FnOnce(&mut Self, Expr, Expr) -> Outcome,
    ) -> Outcome {
        let so_far = self.declare(None, start);
        self.each(None, items, at, |this, item| {
            let next = step(this, read(so_far.clone()), item)?;
            this.store(so_far.clone(), next).map(|()| unit(at))
        })?;
        Ok(read(so_far))
    }

    /// Gives an `Option` that starts as `None`. `step` gives its local a type.
    fn search(
        &mut self,
        items: Sequence,
        at: Location,
        step: impl FnOnce(&mut Self, Local, Expr) -> Outcome<()>,
    ) -> Outcome {
        let found = self.local(None, Type::Unit);
        self.push(StmtKind::Declare(found, None).at(at));
        self.each(None, items, at, |this, item| step(this, found, item).map(|()| unit(at)))?;
        match self.place_of(found, at) {
            Place { ty: Type::Unit, .. } => refuse("this iterator can never give an item", at),
            place => Ok(place.read()),
        }
    }

    /// Ends a search with a value if a condition holds.
    fn stop_at(&mut self, found: Local, condition: Expr, value: Expr, at: Location) -> Outcome<()> {
        let (mut stop, _) = self.branch(|this| {
            let value = this.some(value, at)?;
            this.store(this.place_of(found, at), value)
        })?;
        stop.push(StmtKind::Break(self.innermost_loop()).at(at));
        self.push(StmtKind::If(condition, stop, Vec::new()).at(at));
        Ok(())
    }

    fn reduce(
        &mut self,
        items: Sequence,
        at: Location,
        step: impl FnOnce(&mut Self, Expr, Expr) -> Outcome,
    ) -> Outcome {
        self.search(items, at, |this, found, item| {
            let item = this.keep(item);
            this.frame.locals[found.0].ty = this.types.option(item.ty.clone());
            let so_far = this.keep(this.place_of(found, at).read());
            let later =
                this.branch(|this| this.payload(&so_far).and_then(|so_far| step(this, so_far, item.clone())))?;
            let next = this.choose(this.is_some(&so_far), later, (Vec::new(), Some(item)), at)?;
            let next = this.some(next, at)?;
            this.store(this.place_of(found, at), next)
        })
    }
}
