//! Iterators and their adapters. One is a counter and the way from its value to an item, so using it is a plain loop.

use super::loops::Counter;
use super::numbers::unsigned;
use super::places::{is_pointer, plain, pointee};
use super::*;
use crate::reflect::Range;
use std::rc::Rc;

#[derive(Clone)]
pub(super) struct Sequence {
    source: Source,
    /// It may go on to the next iteration instead of giving an item.
    item: Item,
    /// The first adapter whose closure must see the items, and so keeps later adapters from leaving any out.
    observer: Option<Name>,
    /// An adapter that may leave out the last items of a `map`. Going backwards, the host maps those too.
    shortener: Option<Name>,
    is_filtered: bool,
}

type Item = Rc<dyn Fn(&mut Lowerer, Expr) -> Outcome>;

/// What the loop counts. All expressions are cheap to repeat.
#[derive(Clone)]
enum Source {
    /// From 0 to a `usize`.
    Positions(Expr),
    /// A step of -1 runs through the same values backwards.
    Range { start: Expr, end: Expr, is_inclusive: bool, step: i128 },
}

impl Sequence {
    /// `count` is a `usize` that is cheap to repeat.
    pub fn new(count: Expr, item: impl Fn(&mut Lowerer, Expr) -> Outcome + 'static) -> Self {
        Self::over(Source::Positions(count), Rc::new(item))
    }

    fn over(source: Source, item: Item) -> Self {
        Self { source, item, observer: None, shortener: None, is_filtered: false }
    }

    /// Changes each item.
    fn then(self, change: impl Fn(&mut Lowerer, Expr) -> Outcome + 'static) -> Self {
        let item = self.item;
        Self { item: Rc::new(move |this, counter| item(this, counter).and_then(|item| change(this, item))), ..self }
    }

    /// Notes that an adapter may leave out the last items.
    fn shortened_by(self, adapter: Name) -> Self {
        Self { shortener: self.observer.and(Some(adapter)), ..self }
    }

    /// Counts another source, from whose values `inner` gives those of the present one.
    fn through(self, count: Expr, inner: impl Fn(Expr) -> Expr + 'static) -> Self {
        let item = self.item;
        Self {
            source: Source::Positions(count),
            item: Rc::new(move |this, position| item(this, inner(position))),
            ..self
        }
    }
}

fn known(expr: &Expr) -> Option<i128> {
    if let ExprKind::Constant(bits) = expr.kind { Some(expr.scalar().decode_integer(bits)) } else { None }
}

impl Lowerer {
    /// Runs `body` for each item.
    pub(super) fn each(
        &mut self,
        label: Option<Name>,
        mut items: Sequence,
        at: Location,
        body: impl FnOnce(&mut Self, Expr) -> Outcome,
    ) -> Outcome<()> {
        let counter = match items.source.clone() {
            Source::Range { start, end, is_inclusive: false, step: -1 } => Counter { start: end, end: start, step: -1 },
            Source::Range { start, end, is_inclusive: false, step } => Counter { start, end, step },
            _ => Counter::up_to(self.by_position(&mut items)),
        };
        self.count(label, counter, at, |this, counter| (items.item)(this, counter).and_then(|item| body(this, item)))
    }

    pub(super) fn range(&mut self, range: &Range, at: Location) -> Outcome {
        let Some(start) = &range.start else { return refuse("this range needs a start", at) };
        let start = self.kept(start)?;
        if !start.ty.scalar().is_some_and(Scalar::is_integer) {
            return refuse(
                "a range of anything but integers is not supported in kernels, except before `contains`",
                at,
            );
        }
        let limit = *start.scalar().range().end();
        let end = range.end.as_ref().map_or(Ok(like(&start, limit)), |end| self.kept(end))?;
        let (end, is_inclusive) = match known(&end) {
            Some(last) if range.is_inclusive && last < limit => (like(&end, last + 1), false),
            _ => (end, range.is_inclusive || range.end.is_none()),
        };
        let source = Source::Range { start, end, is_inclusive, step: 1 };
        Ok(self.iterator(Sequence::over(source, Rc::new(|_, value| Ok(value))), at))
    }

    pub(super) fn iterator(&mut self, items: Sequence, at: Location) -> Expr {
        self.static_value(Static::Iterator(items.into()), at)
    }

    pub(super) fn kept(&mut self, node: &Node) -> Outcome {
        self.value(node).map(|value| self.keep(value))
    }

    /// The items of an iterator, of an array, or behind a reference.
    pub(super) fn sequence(&mut self, collection: Expr) -> Outcome<Sequence> {
        if let Some(Static::Iterator(items)) = self.as_static(&collection) {
            return Ok(Sequence::clone(items));
        }
        let (at, by_reference) = (collection.at, is_pointer(&collection.ty) || self.types.is_view(&collection.ty));
        let elements = match collection.kind {
            ExprKind::Address(place) if place.as_local().is_some() => *place,
            _ => self.declare(None, collection),
        };
        let elements = pointee(elements);
        let count = self.length(elements.clone(), at)?;
        Ok(Sequence::new(self.keep(count), move |this, position| {
            let element = this.element(elements.clone(), vec![position], at)?;
            Ok(if by_reference { this.borrow(element) } else { read(element) })
        }))
    }

    /// Makes the items ones that are counted from 0, and gives their number. A range of all 2^64 values loses its
    /// last, which no loop lives to see.
    fn by_position(&mut self, items: &mut Sequence) -> Expr {
        let (start, end, is_inclusive, step) = match items.source.clone() {
            Source::Positions(count) => return count,
            Source::Range { start, end, is_inclusive, step } => (start, end, is_inclusive, step),
        };
        let span = unsigned(end.clone().binary(Binary::Subtract, start.clone())).convert(USIZE);
        let (span, comparison) = match is_inclusive {
            true => (span.clone().binary(Binary::Add, like(&span, 1)).binary(Binary::Max, span), Comparison::LessEqual),
            false => (span, Comparison::Less),
        };
        let none = like(&span, 0);
        let count = self.keep(start.clone().compare(comparison, end).conditional(span, none));
        let value = move |position: Expr| position.convert(start.ty.clone()).binary(Binary::Add, start.clone());
        let all = items.clone().through(count.clone(), value);
        *items = if step == -1 { self.reversed(all) } else { self.step_by(all, like(&count, step)) };
        self.by_position(items)
    }

    fn reversed(&mut self, mut items: Sequence) -> Sequence {
        if let Source::Range { step: step @ 1, .. } = &mut items.source {
            *step = -1;
            return items;
        }
        let count = self.by_position(&mut items);
        let last = count.clone().binary(Binary::Subtract, like(&count, 1));
        items.through(count, move |position| last.clone().binary(Binary::Subtract, position))
    }

    /// A step of 0 faults as a division by zero.
    fn step_by(&mut self, mut items: Sequence, step: Expr) -> Sequence {
        match (known(&step), &mut items.source) {
            (Some(1), _) => return items,
            // The counter must not wrap on its way past the end.
            (Some(new @ 2..), Source::Range { end, is_inclusive: false, step: old @ 1, .. })
                if known(end).is_some_and(|last| last.max(0) + new - 1 <= *end.scalar().range().end()) =>
            {
                *old = new;
                return items;
            }
            _ => {}
        }
        let count = self.by_position(&mut items);
        let first = count.clone().binary(Binary::Min, like(&count, 1));
        let others =
            count.binary(Binary::Subtract, first.clone()).binary(Binary::Divide, step.clone()).located(step.at);
        let count = self.keep(others.binary(Binary::Add, first));
        items.through(count, move |position| position.binary(Binary::Multiply, step.clone()))
    }

    /// A method of an iterator. The operands are cheap to repeat.
    pub(super) fn iterate(
        &mut self,
        name: Name,
        mut items: Sequence,
        operands: &[Expr],
        result: Type,
        at: Location,
    ) -> Outcome {
        let obstacle = match name {
            "skip" | "step_by" | "nth" => items.observer,
            "take" | "zip" | "enumerate" => items.is_filtered.then_some("filter"),
            _ => None,
        };
        if let Some(earlier) = obstacle {
            return refuse(format!("`{name}` after `{earlier}` is not supported in kernels"), at);
        }
        let items = match (name, operands.first().cloned()) {
            ("into_iter", _) => items,
            ("rev", _) if let Some(adapter) = items.shortener => {
                let message = format!("`rev` after `map` and `{adapter}` is not supported in kernels; map last");
                return refuse(message, at);
            }
            ("rev", _) => self.reversed(items),
            ("copied", _) => items.then(|_, item| Ok(plain(item))),
            ("cloned", _) => items.then(move |this, item| {
                let item = plain(item);
                this.require_plain_clone(&item.ty, at).map(|()| item)
            }),
            ("map", Some(closure)) => {
                items.observer.get_or_insert(name);
                items.then(move |this, item| this.apply(&closure, vec![item], at))
            }
            ("filter", Some(closure)) => {
                (items.observer, items.is_filtered) = (items.observer.or(Some(name)), true);
                items.then(move |this, item| {
                    let (item, passes) = this.test_by_reference(&closure, item, at)?;
                    let skip = vec![StmtKind::Continue(this.innermost_loop()).at(at)];
                    this.push(StmtKind::If(passes, Vec::new(), skip).at(at));
                    Ok(item)
                })
            }
            ("step_by", Some(step)) => self.step_by(items, step),
            ("take", Some(most)) => {
                let count = self.by_position(&mut items).binary(Binary::Min, most);
                items.through(self.keep(count), |position| position).shortened_by(name)
            }
            ("skip", Some(skipped)) => {
                let count = self.by_position(&mut items);
                let count = count.clone().binary(Binary::Subtract, count.binary(Binary::Min, skipped.clone()));
                items.through(self.keep(count), move |position| position.binary(Binary::Add, skipped.clone()))
            }
            ("enumerate", _) => {
                let positions = Sequence::new(self.by_position(&mut items), |_, position| Ok(position));
                self.zip(positions, items, at)
            }
            ("zip", Some(other)) => match self.sequence(other)? {
                other if other.is_filtered => return refuse("`zip` with a `filter` is not supported in kernels", at),
                other => self.zip(items, other, at).shortened_by(name),
            },
            ("nth", Some(position)) => {
                let exists = position.clone().compare(Comparison::Less, self.by_position(&mut items));
                return self.some_if(exists, at, |this| (items.item)(this, position));
            }
            _ => return self.consume(name, items, operands, result, at),
        };
        Ok(self.iterator(items, at))
    }

    fn zip(&mut self, mut first: Sequence, mut second: Sequence, at: Location) -> Sequence {
        let count = self.by_position(&mut first).binary(Binary::Min, self.by_position(&mut second));
        let (observer, shortener) = (first.observer.or(second.observer), first.shortener.or(second.shortener));
        let pair = move |this: &mut Self, position: Expr| {
            let members = this.in_order([&first, &second], |this, items| (items.item)(this, position.clone()))?;
            this.tuple(members, at)
        };
        Sequence { observer, shortener, ..Sequence::new(self.keep(count), pair) }
    }

    /// The value, now cheap to repeat, and what a closure says of a reference to it.
    pub(super) fn test_by_reference(&mut self, closure: &Expr, value: Expr, at: Location) -> Outcome<(Expr, Expr)> {
        let value = self.keep(value);
        let copy = self.declare(None, value.clone());
        let reference = self.borrow(copy);
        Ok((value, self.apply(closure, vec![reference], at)?))
    }
}
