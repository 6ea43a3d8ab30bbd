//! Loops. A `for` counts from 0 to the number of its items, unless it runs over a range that can be its own counter.

use super::control::as_expr;
use super::numbers::unsigned;
use super::places::{is_pointer, plain, pointee};
use super::*;
use crate::reflect::Range;

/// A number of items, and the way to the one at a position.
struct Sequence {
    count: Expr,
    item: Box<Item>,
}

type Item = dyn FnOnce(&mut Lowerer, Expr) -> Outcome;

/// Runs from `start` by `step` while short of `end`. Only -1 steps down, and then the items are below the counter.
struct Counter {
    start: Expr,
    end: Expr,
    step: i128,
}

impl Counter {
    fn up_to(end: Expr) -> Self {
        Self { start: like(&end, 0), end, step: 1 }
    }
}

fn known(expr: &Expr) -> Option<i128> {
    if let ExprKind::Constant(bits) = expr.kind { Some(expr.scalar().decode_integer(bits)) } else { None }
}

impl Lowerer {
    pub(super) fn while_loop(&mut self, name: Option<Name>, test: Option<&Node>, body: &Node, at: Location) -> Outcome {
        let mut condition = Expr::truth(true, at);
        let (label, body, join) = self.targeted(name, true, |this| {
            if let Some(test) = test {
                let (stmts, test) = this.branch(|this| this.value(test))?;
                match test.as_ref().and_then(|test| as_expr(&stmts, test)) {
                    Some(test) => condition = test,
                    None => {
                        this.frame.stmts.extend(stmts);
                        let leave = vec![StmtKind::Break(this.innermost_loop()).at(at)];
                        this.push(StmtKind::If(test.ok_or(Stop::Diverged)?, Vec::new(), leave).at(at));
                    }
                }
            }
            this.value(body)
        })?;
        let body = self.deliver(&mut Join::default(), body)?;
        let repeat = Loop { label, counters: Vec::new(), condition, test: Test::First, body, step: Vec::new() };
        match self.merge(join, StmtKind::Loop(repeat.into()).at(at)) {
            Err(Stop::Diverged) if test.is_some() => Ok(unit(at)),
            outcome => outcome,
        }
    }

    pub(super) fn for_loop(
        &mut self,
        name: Option<Name>,
        pattern: &Pattern,
        items: &Items,
        body: &Node,
        at: Location,
    ) -> Outcome<()> {
        let run = |this: &mut Self, item| this.bind(pattern, item).and_then(|()| this.value(body));
        let (range, step, is_reversed) = match items {
            Items::Range(range) => (Some(range), None, false),
            Items::Reversed(inner) => (inner.as_range(), None, true),
            Items::StepBy(inner, step) => (inner.as_range(), Some(step), false),
            _ => (None, None, false),
        };
        let Sequence { count, item } = match range {
            None => self.sequence(items, at)?,
            Some(range) => {
                let (start, end, is_inclusive) = self.bounds(range, at)?;
                let step = step.map_or(Ok(Expr::number(1, USIZE, at)), |step| self.kept(step))?;
                // The counter must not wrap on its way past the end.
                let limit = *end.scalar().range().end();
                let is_safe =
                    |step| step == 1 || known(&end).is_some_and(|end| step > 0 && end.max(0) + step - 1 <= limit);
                if let Some(step) = known(&step).filter(|&step| !is_inclusive && is_safe(step)) {
                    let counter = if is_reversed {
                        Counter { start: end, end: start, step: -1 }
                    } else {
                        Counter { start, end, step }
                    };
                    return self.count(name, counter, at, run);
                }
                let all = self.range(start, end, is_inclusive);
                if is_reversed { reversed(all) } else { self.step_by(all, step) }
            }
        };
        self.count(name, Counter::up_to(count), at, |this, position| {
            item(this, position).and_then(|item| run(this, item))
        })
    }

    /// Stores one value in every element of an array or a slice.
    pub(super) fn fill(&mut self, elements: Place, value: Expr, at: Location) -> Outcome<()> {
        let length = self.length(elements.clone(), at)?;
        let counter = Counter::up_to(self.keep(length));
        self.count(None, counter, at, |this, position| {
            let element = this.element(elements, vec![position], at)?;
            this.store(element, value).map(|()| unit(at))
        })
    }

    fn count(
        &mut self,
        name: Option<Name>,
        Counter { start, end, step }: Counter,
        at: Location,
        body: impl FnOnce(&mut Self, Expr) -> Outcome,
    ) -> Outcome<()> {
        let counter = self.declare(None, start.located(at));
        let (now, amount) = (counter.clone().read(), like(&end, step.abs()));
        let (comparison, operator, item) = match step {
            -1 => (Comparison::Greater, Binary::Subtract, now.clone().binary(Binary::Subtract, amount.clone())),
            _ => (Comparison::Less, Binary::Add, now.clone()),
        };
        let (label, body, _) = self.targeted(name, true, |this| {
            let item = this.keep(item);
            body(this, item)
        })?;
        let repeat = Loop {
            label,
            counters: Vec::from_iter(counter.as_local()),
            condition: now.clone().compare(comparison, end),
            test: Test::First,
            body: self.deliver(&mut Join::default(), body)?,
            step: vec![counter.assign(now.binary(operator, amount)).into_stmt()],
        };
        self.push(StmtKind::Loop(repeat.into()).at(at));
        Ok(())
    }

    fn kept(&mut self, node: &Node) -> Outcome {
        self.value(node).map(|value| self.keep(value))
    }

    /// The start, the end, and whether the end has to be included.
    fn bounds(&mut self, range: &Range, at: Location) -> Outcome<(Expr, Expr, bool)> {
        let Some(start) = &range.start else { return refuse("this range needs a start", at) };
        let start = self.kept(start)?;
        let limit = *start.scalar().range().end();
        let Some(end) = &range.end else { return Ok((start.clone(), like(&start, limit), true)) };
        let end = self.kept(end)?;
        Ok(match known(&end) {
            Some(last) if range.is_inclusive && last < limit => (start, like(&end, last + 1), false),
            _ => (start, end, range.is_inclusive),
        })
    }

    /// A range of all 2^64 values loses its last, which no loop lives to see.
    fn range(&mut self, start: Expr, end: Expr, is_inclusive: bool) -> Sequence {
        let span = unsigned(end.clone().binary(Binary::Subtract, start.clone())).convert(USIZE);
        let (span, comparison) = match is_inclusive {
            true => (span.clone().binary(Binary::Add, like(&span, 1)).binary(Binary::Max, span), Comparison::LessEqual),
            false => (span, Comparison::Less),
        };
        let none = like(&span, 0);
        let count = self.keep(start.clone().compare(comparison, end).conditional(span, none));
        let item =
            move |_: &mut Self, position: Expr| Ok(position.convert(start.ty.clone()).binary(Binary::Add, start));
        Sequence { count, item: Box::new(item) }
    }

    /// A step of 0 faults as a division by zero.
    fn step_by(&mut self, Sequence { count, item }: Sequence, step: Expr) -> Sequence {
        if known(&step) == Some(1) {
            return Sequence { count, item };
        }
        let first = count.clone().binary(Binary::Min, like(&count, 1));
        let others =
            count.binary(Binary::Subtract, first.clone()).binary(Binary::Divide, step.clone()).located(step.at);
        let count = self.keep(others.binary(Binary::Add, first));
        Sequence { count, item: Box::new(|this, position| item(this, position.binary(Binary::Multiply, step))) }
    }

    fn sequence(&mut self, items: &Items, at: Location) -> Outcome<Sequence> {
        let inner = match items {
            Items::Range(range) => {
                return self.bounds(range, at).map(|(start, end, is_inclusive)| self.range(start, end, is_inclusive));
            }
            Items::Of(collection) => {
                let collection = self.value(collection)?;
                let by_reference = is_pointer(&collection.ty) || self.types.is_view(&collection.ty);
                return self.elements(collection, by_reference);
            }
            Items::Borrowed(collection, access) => {
                let collection = pointee(self.base(collection, *access)?);
                let reference = self.borrow(collection);
                return self.elements(reference, true);
            }
            Items::Reversed(inner)
            | Items::Enumerated(inner)
            | Items::Copied(inner)
            | Items::StepBy(inner, _)
            | Items::Skip(inner, _)
            | Items::Take(inner, _)
            | Items::Zip(inner, _) => self.sequence(inner, at)?,
        };
        let Sequence { count, item } = inner;
        Ok(match items {
            Items::Copied(_) => Sequence { count, item: Box::new(|this, position| item(this, position).map(plain)) },
            Items::StepBy(_, step) => self.kept(step).map(|step| self.step_by(Sequence { count, item }, step))?,
            Items::Take(_, most) => {
                let most = self.kept(most)?;
                Sequence { count: self.keep(count.binary(Binary::Min, most)), item }
            }
            Items::Skip(_, skipped) => {
                let skipped = self.kept(skipped)?;
                let count = count.clone().binary(Binary::Subtract, count.binary(Binary::Min, skipped.clone()));
                let item = |this: &mut Self, position: Expr| item(this, position.binary(Binary::Add, skipped));
                Sequence { count: self.keep(count), item: Box::new(item) }
            }
            Items::Enumerated(_) => {
                let positions = Sequence { count: count.clone(), item: Box::new(|_, position| Ok(position)) };
                self.zip(positions, Sequence { count, item }, at)
            }
            Items::Zip(_, other) => {
                self.sequence(other, at).map(|other| self.zip(Sequence { count, item }, other, at))?
            }
            _ => reversed(Sequence { count, item }),
        })
    }

    fn elements(&mut self, collection: Expr, by_reference: bool) -> Outcome<Sequence> {
        let at = collection.at;
        let elements = match collection.kind {
            ExprKind::Address(place) if place.as_local().is_some() => *place,
            _ => self.declare(None, collection),
        };
        let elements = pointee(elements);
        let count = self.length(elements.clone(), at)?;
        let item = move |this: &mut Self, position| {
            let element = this.element(elements, vec![position], at)?;
            Ok(if by_reference { this.borrow(element) } else { read(element) })
        };
        Ok(Sequence { count: self.keep(count), item: Box::new(item) })
    }

    fn zip(&mut self, first: Sequence, second: Sequence, at: Location) -> Sequence {
        let count = self.keep(first.count.binary(Binary::Min, second.count));
        let item = move |this: &mut Self, position: Expr| {
            let members = vec![(first.item)(this, position.clone())?, (second.item)(this, position)?];
            this.tuple(members, at)
        };
        Sequence { count, item: Box::new(item) }
    }
}

fn reversed(Sequence { count, item }: Sequence) -> Sequence {
    let last = count.clone().binary(Binary::Subtract, like(&count, 1));
    Sequence { count, item: Box::new(|this, position| item(this, last.binary(Binary::Subtract, position))) }
}

impl Items {
    fn as_range(&self) -> Option<&Range> {
        if let Self::Range(range) = self { Some(range) } else { None }
    }
}
