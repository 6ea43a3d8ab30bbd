//! Members and subscripts that a program defines, through getters, setters and anders.
//!
//! An expression is first checked as a read. An assignment then retraces it into a [`Path`].

use super::calls::Argument;
use super::operator_rules::accessor_name;
use super::*;
use crate::ast::{Accessor, Operator};

/// A place in memory or in a variable, and the way from its value to a part that has no place.
pub(super) struct Path {
    pub root: Place,
    pub steps: Vec<Step>,
}

pub(super) struct Step {
    pub kind: StepKind,
    pub subscript: Option<Expr>,
    pub ty: Type,
}

pub(super) enum StepKind {
    Field(usize),
    Element,
    Swizzle(Vec<u8>),
    /// Takes a pointer to thread memory.
    Ander(FunctionId),
    Accessors {
        getter: FunctionId,
        setter: FunctionId,
    },
}

impl Path {
    pub fn ty(&self) -> &Type {
        self.steps.last().map_or(&self.root.ty, |step| &step.ty)
    }

    fn then(mut self, kind: StepKind, subscript: Option<Expr>, ty: Type) -> Self {
        self.steps.push(Step { kind, subscript, ty });
        self
    }
}

fn target_of(pointer: Expr) -> Outcome<Place> {
    let (ty, at) = (pointer.ty.element().ok_or(Reported)?, pointer.at);
    Ok(PlaceKind::Deref(pointer, Vec::new()).typed(ty, at))
}

impl<'a> Checker<'a, '_> {
    /// Reads a property, or with a subscript an element. Gives the operands back if no accessor takes them.
    pub(super) fn access(
        &mut self,
        base: Argument<'a>,
        property: Option<&str>,
        subscript: Option<Argument<'a>>,
        span: Span,
    ) -> Outcome<Result<Expr, Vec<Argument<'a>>>> {
        let (source, at) = (base.source, span.location());
        let value = self.finish(base, None)?;
        let (ty, place) = (value.ty.clone(), value.into_place());
        let mut arguments =
            Vec::from_iter([Argument::of(Expr::zero(ty.clone(), at), source)].into_iter().chain(subscript));
        let mut find = |this: &mut Self, accessor, ty: Type| {
            arguments[0] = Argument::of(Expr::zero(ty, at), source);
            this.overload(&accessor_name(accessor, property), &arguments, span)
        };
        let read = |place: Place| match place.kind {
            PlaceKind::Temporary(value) => value,
            _ => place.read(),
        };
        let (mut bindings, is_slice) = (Vec::new(), matches!(ty, Type::Reference(Reference::Slice, ..)));
        let (id, first, is_ander) = if is_slice && let Some(id) = find(self, Accessor::Ander, ty.clone())? {
            (id, read(place), true)
        } else if let Some(space) = self.addressable(&place)
            && let Some(id) = find(self, Accessor::Ander, ty.pointer(space))?
        {
            (id, places::pointer_to(place, space), true)
        } else if let Some(id) = find(self, Accessor::Getter, ty.clone())? {
            (id, read(place), false)
        } else if let Some(id) = find(self, Accessor::Ander, ty.pointer(Space::Thread))? {
            (id, places::pointer_to(self.bind(read(place), &mut bindings), Space::Thread), true)
        } else {
            arguments[0] = Argument::of(read(place), source);
            return Ok(Err(arguments));
        };
        arguments[0] = Argument::of(first, source);
        let result = self.call_function(id, arguments, span)?;
        let value = if is_ander { target_of(result)?.read() } else { result };
        Ok(Ok(if bindings.is_empty() { value } else { bound(bindings, value, at) }))
    }

    /// The kind of accessor that a function is, and its property.
    fn as_accessor(&self, id: FunctionId) -> Option<(Accessor, Option<&'a str>)> {
        match self.file.functions[id.0].operator? {
            Operator::Accessor(accessor, property) => Some((accessor, property)),
            _ => None,
        }
    }

    /// Whether a value is what a getter gives, or an ander from a copy of its base.
    fn is_accessed(&self, value: &Expr) -> bool {
        match &value.kind {
            ExprKind::Call(id, _) => self.as_accessor(*id).is_some_and(|(accessor, _)| accessor == Accessor::Getter),
            ExprKind::Bind(_, body) => matches!(&body.kind, ExprKind::Read(place)
                if matches!(&place.kind, PlaceKind::Deref(Expr { kind: ExprKind::Call(..), .. }, _))),
            _ => false,
        }
    }

    /// Retraces what has been checked as a read.
    pub(super) fn path(&mut self, place: Place, depth: usize, span: Span) -> Outcome<Path> {
        if !matches!(&place.root().kind, PlaceKind::Temporary(value) if self.is_accessed(value)) {
            return Ok(Path { root: place, steps: Vec::new() });
        }
        if depth >= limits::ACCESSORS {
            let limit = limits::ACCESSORS;
            return Err(
                self.error(format!("this assignment has more levels of accessors than the limit of {limit}"), span)
            );
        }
        let (base, kind, subscript) = match place.kind {
            PlaceKind::Field(parent, position) => (*parent, StepKind::Field(position), None),
            PlaceKind::Element(parent, subscript) => (*parent, StepKind::Element, Some(subscript)),
            PlaceKind::Swizzle(parent, lanes) => (*parent, StepKind::Swizzle(lanes), None),
            PlaceKind::Temporary(Expr { kind: ExprKind::Call(getter, mut arguments), .. }) => {
                (arguments.remove(0).into_place(), self.writer(getter, span)?, arguments.pop())
            }
            PlaceKind::Temporary(Expr { kind: ExprKind::Bind(mut copy, body), .. })
                if let PlaceKind::Deref(pointer, _) = body.clone().into_place().kind
                    && let ExprKind::Call(ander, mut arguments) = pointer.kind =>
            {
                (copy.remove(0).1.into_place(), StepKind::Ander(ander), arguments.split_off(1).pop())
            }
            _ => unreachable!("the root is what an accessor gives"),
        };
        Ok(self.path(base, depth + 1, span)?.then(kind, subscript, place.ty))
    }

    /// How to write what a getter reads.
    fn writer(&mut self, getter: FunctionId, span: Span) -> Outcome<StepKind> {
        let (property, signature) = (self.as_accessor(getter).and_then(|it| it.1), &self.signatures[getter.0]);
        let (mut parameters, value) = (all(signature.parameters.clone())?, signature.result.clone()?);
        let name = accessor_name(Accessor::Setter, property);
        if let Some(setter) = self.exact(&name, [&parameters[..], &[value]].concat()) {
            return Ok(StepKind::Accessors { getter, setter });
        }
        let base = self.show(&parameters[0]);
        parameters[0] = parameters[0].pointer(Space::Thread);
        let ander = self.exact(&accessor_name(Accessor::Ander, property), parameters);
        ander
            .map(StepKind::Ander)
            .ok_or_else(|| self.error(format!("cannot assign to this: `{base}` has no `{name}`"), span))
    }

    /// What a step leads to. For accessors that is only a value. The subscript is cheap to repeat.
    fn follow(&mut self, base: Place, step: &Step, span: Span) -> Outcome<Place> {
        let with_subscript = |first| Vec::from_iter([first].into_iter().chain(step.subscript.clone()));
        let kind = match &step.kind {
            StepKind::Field(position) => PlaceKind::Field(base.into(), *position),
            StepKind::Swizzle(lanes) => PlaceKind::Swizzle(base.into(), lanes.clone()),
            StepKind::Element => PlaceKind::Element(base.into(), step.subscript.clone().expect("it has a subscript")),
            StepKind::Ander(id) => {
                return target_of(self.invoke(*id, with_subscript(places::pointer_to(base, Space::Thread)), span)?);
            }
            StepKind::Accessors { getter, .. } => {
                PlaceKind::Temporary(self.invoke(*getter, with_subscript(base.read()), span)?)
            }
        };
        Ok(kind.typed(step.ty.clone(), span.location()))
    }

    /// Reads what a path leads to. Its subscripts and references are cheap to repeat.
    pub(super) fn load(&mut self, path: &Path, span: Span) -> Outcome<Expr> {
        let (mut place, mut copies) = (path.root.clone(), Vec::new());
        for step in &path.steps {
            if matches!(step.kind, StepKind::Ander(_)) {
                place = self.bind(place.read(), &mut copies);
            }
            place = self.follow(place, step, span)?;
        }
        Ok(bound(copies, place.read(), span.location()))
    }

    /// Stores a value, and each changed copy back through the level above it. All operands are cheap to repeat.
    pub(super) fn store(&mut self, base: Place, steps: &[Step], value: Expr, span: Span) -> Outcome<Expr> {
        let [step, rest @ ..] = steps else { return Ok(base.assign(value)) };
        let (mut copies, at) = (Vec::new(), span.location());
        let stores = match step.kind {
            StepKind::Accessors { setter, .. } => {
                let (change, part) = if rest.is_empty() {
                    (None, value)
                } else {
                    let part = self.follow(base.clone(), step, span)?.read();
                    let copy = self.bind(part, &mut copies);
                    (Some(self.store(copy.clone(), rest, value, span)?), copy.read())
                };
                let arguments = [base.clone().read()].into_iter().chain(step.subscript.clone()).chain([part]);
                let update = base.assign(self.invoke(setter, arguments.collect(), span)?);
                change.into_iter().fold(update, |update, change| sequence(change, update))
            }
            StepKind::Ander(_) => {
                let copy = self.bind(base.clone().read(), &mut copies);
                let part = self.follow(copy.clone(), step, span)?;
                let part = self.pin(part, &mut copies);
                sequence(self.store(part, rest, value, span)?, base.assign(copy.read()))
            }
            _ => {
                let part = self.follow(base, step, span)?;
                return self.store(part, rest, value, span);
            }
        };
        Ok(bound(copies, stores, at))
    }
}
