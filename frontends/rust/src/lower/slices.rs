//! Parts of slices, and the methods of slices and arrays that give elements, parts or iterators.

use super::expressions::construct;
use super::iterators::Sequence;
use super::loops::Counter;
use super::places::pointee;
use super::*;
use crate::reflect::Range;
use std::rc::Rc;

/// A longer array from a closure is filled by a loop.
const MAX_SPELLED_ARRAY: u64 = 64;

/// Whether `slice_method` takes this one.
pub(super) fn is_slice_method(name: &str) -> bool {
    let name = name.trim_end_matches("_mut");
    matches!(
        name,
        "iter" | "get" | "first" | "last" | "split_at" | "chunks" | "chunks_exact" | "windows" | "copy_from_slice"
    )
}

fn minus(a: &Expr, b: &Expr) -> Expr {
    a.clone().binary(Binary::Subtract, b.clone())
}

fn length_of(slice: &Expr) -> Expr {
    ExprKind::Length(slice.clone().into()).typed(USIZE, slice.at)
}

impl Lowerer {
    /// An array or a slice as a slice that is cheap to repeat.
    fn whole_slice(&mut self, elements: Place, at: Location) -> Outcome {
        let (Type::Array(element, _) | Type::Reference(Reference::Slice, element, _)) = elements.ty.clone() else {
            return refuse("a part of this value is not supported in kernels", at);
        };
        let slice = self.coerce(elements, &element.slice(Space::Thread))?;
        Ok(self.keep(slice).located(at))
    }

    /// The start and the end of a range of subscripts, cheap to repeat.
    fn ends(&mut self, range: &Range, slice: &Expr) -> Outcome<[Expr; 2]> {
        let start = range.start.as_ref().map_or(Ok(Expr::zero(USIZE, slice.at)), |start| self.kept(start))?;
        let end = range.end.as_ref().map_or(Ok(length_of(slice)), |end| self.kept(end))?;
        // The last `usize` stays itself, which is past the end of any slice too.
        let end = if range.is_inclusive {
            like(&end, 1).binary(Binary::Add, end.clone()).binary(Binary::Max, end)
        } else {
            end
        };
        Ok([start, self.keep(end)])
    }

    fn part(&mut self, slice: &Expr, [start, end]: &[Expr; 2]) -> Expr {
        self.keep(slice.clone().slice(start.clone(), minus(end, start)))
    }

    /// `elements[range]`.
    pub(super) fn sub_slice(&mut self, elements: Place, range: &Range, at: Location) -> Outcome<Place> {
        let slice = self.whole_slice(elements, at)?;
        let ends = self.ends(range, &slice)?;
        Ok(self.part(&slice, &ends).into_place())
    }

    pub(super) fn slice_method(&mut self, name: &str, receiver: &Node, others: &[Node], at: Location) -> Outcome {
        let access = if name.ends_with("_mut") || name == "copy_from_slice" { Access::Mutable } else { Access::Shared };
        let (name, elements) = (name.trim_end_matches("_mut"), pointee(self.base(receiver, access)?));
        if name == "iter" {
            let reference = self.borrow(elements);
            return self.sequence(reference).map(|items| self.iterator(items, at));
        }
        let slice = self.whole_slice(elements, at)?;
        let (length, number) = (self.keep(length_of(&slice)), |value| Expr::number(value, USIZE, at));
        if let ("get", Some(Kind::Range(range))) = (name, others.first().map(|node| &*node.kind)) {
            let ends = self.ends(range, &slice)?;
            let at_most = |a: &Expr, b: &Expr| a.clone().compare(Comparison::LessEqual, b.clone());
            let fits = at_most(&ends[0], &ends[1]).binary(Binary::And, at_most(&ends[1], &length));
            return self.some_if(fits, at, |this| Ok(this.part(&slice, &ends)));
        }
        let operand = match (name, others) {
            ("first", _) => number(0),
            ("last", _) => minus(&length, &number(1)),
            ("copy_from_slice", [source]) => self.value_as(source, &slice.ty, Access::Shared)?,
            _ => Some(self.value(&others[0])?)
                .filter(|operand| operand.ty == USIZE)
                .map_or_else(|| refuse("kernels take a range as a subscript only where it is written out", at), Ok)?,
        };
        let operand = self.keep(operand);
        match name {
            "get" | "first" | "last" => self.some_if(operand.clone().compare(Comparison::Less, length), at, |this| {
                this.element(slice.into_place(), vec![operand], at).map(|element| this.borrow(element))
            }),
            "split_at" => {
                let halves =
                    vec![self.part(&slice, &[number(0), operand.clone()]), self.part(&slice, &[operand, length])];
                self.tuple(halves, at)
            }
            "copy_from_slice" => {
                self.require(length_of(&operand).compare(Comparison::Equal, length.clone()), at);
                self.count(None, Counter::up_to(length), at, |this, position| {
                    let element = this.element(operand.into_place(), vec![position.clone()], at)?;
                    let target = this.element(slice.into_place(), vec![position], at)?;
                    this.store(target, read(element)).map(|()| unit(at))
                })?;
                Ok(unit(at))
            }
            _ => {
                let items = self.pieces(name, slice, length, operand, at);
                Ok(self.iterator(items, at))
            }
        }
    }

    fn require(&mut self, condition: Expr, at: Location) {
        if condition.fold().as_deref() != Some(&[1]) {
            self.push(StmtKind::If(condition, Vec::new(), vec![StmtKind::Trap(None).at(at)]).at(at));
        }
    }

    /// `chunks`, `chunks_exact` or `windows`. A size of 0 faults.
    fn pieces(&mut self, name: &str, slice: Expr, length: Expr, size: Expr, at: Location) -> Sequence {
        let (one, by_size) = (like(&size, 1), |operator| length.clone().binary(operator, size.clone()).located(at));
        let (count, stride) = match name {
            "windows" => {
                self.require(size.clone().compare(Comparison::NotEqual, like(&size, 0)), at);
                (minus(&length, &length.clone().binary(Binary::Min, minus(&size, &one))), one)
            }
            "chunks" => {
                let partial = by_size(Binary::Remainder).binary(Binary::Min, one);
                (by_size(Binary::Divide).binary(Binary::Add, partial), size.clone())
            }
            _ => (by_size(Binary::Divide), size.clone()),
        };
        let may_be_short = name == "chunks";
        Sequence::new(self.keep(count), move |this, position| {
            let start = this.keep(position.binary(Binary::Multiply, stride.clone()));
            let size =
                if may_be_short { minus(&length, &start).binary(Binary::Min, size.clone()) } else { size.clone() };
            Ok(this.keep(slice.clone().slice(start, size)))
        })
    }

    /// `array::from_fn`, or with an array to start from `map`. The operands are cheap to repeat.
    pub(super) fn array_from(&mut self, closure: &Expr, source: Option<&Expr>, result: &Type, at: Location) -> Outcome {
        let Type::Array(declared, length) = result.clone() else {
            return refuse("an array of closures or iterators is not supported in kernels", at);
        };
        let element = |this: &mut Self, position: Expr| {
            let argument = match source {
                Some(source) => read(this.element(source.clone().into_place(), vec![position], at)?),
                None => position,
            };
            this.apply(closure, vec![argument], at)
        };
        if *declared == Type::Unit {
            return refuse("an array cannot hold `()` in kernels", at);
        } else if length <= MAX_SPELLED_ARRAY {
            let members = (0..length).map(|position| element(self, Expr::number(position.into(), USIZE, at)));
            let members: Vec<_> = members.collect::<Outcome<_>>()?;
            let ty = members.first().map_or(declared, |first| Rc::new(first.ty.clone()));
            return Ok(construct(members, Type::Array(ty, length), at));
        }
        let array = self.declare(None, Expr::zero(result.clone(), at));
        self.count(None, Counter::up_to(Expr::number(length.into(), USIZE, at)), at, |this, position| {
            let value = element(this, position.clone())?;
            let target = this.element(array.clone(), vec![position], at)?;
            this.store(target, value).map(|()| unit(at))
        })?;
        Ok(array.read())
    }
}
