//! Variables, loads and stores.

use super::{Flattener, parts};
use hat_dialect::{Builder, IntPredicate, Op, OpKind, Sign, Space, Type, TypeKind, Value};

/// An address that is known to be valid.
#[derive(Clone, Copy)]
pub struct Place<'c> {
    pub base: Value<'c>,
    pub offset: Value<'c>,
}

impl<'c> Place<'c> {
    pub fn of(parts: &[Value<'c>]) -> Self {
        Self { base: parts[0], offset: parts[1] }
    }

    pub fn parts(self) -> Vec<Value<'c>> {
        vec![self.base, self.offset]
    }

    pub fn plus(self, b: Builder<'c>, bytes: Value<'c>) -> Self {
        Self { offset: b.add(self.offset, bytes), ..self }
    }

    pub fn at(self, b: Builder<'c>, bytes: u64) -> Self {
        self.plus(b, b.index(bytes as i64))
    }
}

/// Gives the scalar of a type at an offset from the start of some value.
type Source<'a, 'c> = &'a dyn Fn(Builder<'c>, Type<'c>, Value<'c>) -> Value<'c>;

/// A truth value takes a byte in memory.
fn in_memory(leaf: Type) -> Type {
    if leaf.is_bool() { leaf.ir().int(8) } else { leaf }
}

fn from_memory<'c>(b: Builder<'c>, leaf: Type<'c>, value: Value<'c>) -> Value<'c> {
    if leaf.is_bool() { b.cmp(IntPredicate::Ne, value, b.zero(value.ty())) } else { value }
}

/// Stores all scalars of a `ty` that starts `at` bytes into `to`, with loops over large arrays.
fn fill<'c>(b: Builder<'c>, ty: Type<'c>, to: Place<'c>, at: Value<'c>, source: Source<'_, 'c>) {
    match ty.kind() {
        TypeKind::Array { length, element } if parts::is_large(ty) => {
            b.repeat(b.index(length as i64), 1, |b, position| {
                fill(b, element, to, b.add(at, b.mul_int(position, element.size() as i64)), source);
            })
        }
        TypeKind::Struct if parts::is_large(ty) => {
            for field in ty.fields() {
                fill(b, field.ty, to, b.add_int(at, field.offset as i64), source);
            }
        }
        _ => {
            for (leaf, offset) in parts::leaves(ty) {
                let at = b.add_int(at, offset as i64);
                b.write(to.base, to.plus(b, at).offset, None, source(b, in_memory(leaf), at));
            }
        }
    }
}

pub fn clear<'c>(b: Builder<'c>, ty: Type<'c>, to: Place<'c>) {
    fill(b, ty, to, b.index(0), &|b, leaf, _| b.zero(leaf));
}

pub fn read<'c>(b: Builder<'c>, ty: Type<'c>, from: Place<'c>) -> Vec<Value<'c>> {
    let leaf =
        |(leaf, offset)| from_memory(b, leaf, b.read(from.base, from.at(b, offset).offset, None, in_memory(leaf)));
    parts::leaves(ty).into_iter().map(leaf).collect()
}

pub fn write<'c>(b: Builder<'c>, ty: Type<'c>, values: &[Value<'c>], to: Place<'c>) {
    if parts::is_large(ty) {
        let from = Place::of(values);
        return fill(b, ty, to, b.index(0), &|b, leaf, at| b.read(from.base, from.plus(b, at).offset, None, leaf));
    }
    for ((leaf, offset), &value) in parts::leaves(ty).into_iter().zip(values) {
        let value = if leaf.is_bool() { b.resize(Sign::Unsigned, value, in_memory(leaf)) } else { value };
        b.write(to.base, to.at(b, offset).offset, None, value);
    }
}

/// Whether each use of a value stores it, so that a large zero needs no memory of its own.
pub fn is_only_stored(value: Value) -> bool {
    value.uses().iter().all(|user| user.op.kind() == OpKind::Store)
}

/// Where an array or struct lies that is passed by value.
pub fn passed<'c>(b: Builder<'c>, param: Value<'c>) -> Place<'c> {
    Place { base: b.value(OpKind::Base, &[param], b.ir().base(Space::Constant)), offset: b.index(0) }
}

impl<'c> Flattener<'c> {
    /// Thread memory for one value.
    pub(super) fn temporary(&self, b: Builder<'c>, ty: Type<'c>) -> Place<'c> {
        Place { base: self.allocate(b, ty.size(), Space::Thread), offset: b.index(0) }
    }

    /// A copy of a large value.
    pub(super) fn snapshot(&self, b: Builder<'c>, ty: Type<'c>, from: Place<'c>) -> Place<'c> {
        let copy = self.temporary(b, ty);
        write(b, ty, &from.parts(), copy);
        copy
    }

    pub(super) fn param(&mut self, b: Builder<'c>, param: Value<'c>) -> Vec<Value<'c>> {
        let (ty, ir) = (param.ty(), b.ir());
        let argument = |b: Builder<'c>, leaf, at| b.value(OpKind::Argument, &[param, at], leaf);
        if let Some(space) = ty.space() {
            let (base, length) =
                (b.value(OpKind::Base, &[param], ir.base(space)), || b.value(OpKind::Length, &[param], ir.index()));
            match ty.kind() {
                TypeKind::Buffer { .. } => vec![base, length()],
                TypeKind::Ref { .. } => vec![base, b.index(0), length()],
                _ => vec![base, b.index(0)],
            }
        } else if parts::is_one(ty) {
            vec![param]
        } else if parts::is_large(ty) {
            self.borrow(b, param, passed(b, param))
        } else {
            let leaf = |(leaf, offset)| from_memory(b, leaf, argument(b, in_memory(leaf), b.index(offset as i64)));
            parts::leaves(ty).into_iter().map(leaf).collect()
        }
    }

    pub(super) fn memory(&mut self, b: Builder<'c>, op: Op<'c>) -> Vec<Value<'c>> {
        let operands = op.operands();
        match op.kind() {
            // An alias gets its parts from its store.
            OpKind::Variable if self.copies.aliases.contains(&op.result()) => Vec::new(),
            OpKind::Variable => self.variable(b, op),
            OpKind::Load => self.load(b, op),
            OpKind::Store if self.copies.aliases.contains(&operands[1]) => {
                self.parts.insert(operands[1], self.place_of(b, operands[0]).parts());
                Vec::new()
            }
            OpKind::Store => {
                let (value, to) = (operands[0], self.address(b, operands[1], &operands[2..]));
                match value.defined_by(OpKind::Zero) {
                    Some(_) => clear(b, value.ty(), to),
                    None => write(b, value.ty(), self.parts(value), to),
                }
                Vec::new()
            }
            _ => {
                let (place, expected) = (self.address(b, operands[0], &[]), operands.get(2).map(|&v| self.scalar(v)));
                vec![b.update(op.keyword(), [place.base, place.offset], self.scalar(operands[1]), expected, None)]
            }
        }
    }

    fn load(&mut self, b: Builder<'c>, op: Op<'c>) -> Vec<Value<'c>> {
        let (value, operands) = (op.result(), op.operands());
        let (ty, from) = (value.ty(), self.address(b, operands[0], &operands[1..]));
        let copies = |store: Op<'c>| store.kind() == OpKind::Store && !self.copies.aliases.contains(&store.operand(1));
        let is_copied_at_once = matches!(value.uses()[..], [user] if Some(user.op) == op.next() && copies(user.op));
        let lasts = self.copies.lasting.contains(&value);
        if !parts::is_large(ty) {
            self.originals.extend(lasts.then_some((value, from)));
            read(b, ty, from)
        } else if lasts || is_copied_at_once {
            self.borrow(b, value, from)
        } else {
            self.snapshot(b, ty, from).parts()
        }
    }

    fn variable(&self, b: Builder<'c>, op: Op<'c>) -> Vec<Value<'c>> {
        let TypeKind::Ptr { element, space } = op.result().ty().kind() else { unreachable!("a variable is a pointer") };
        let place = Place { base: self.allocate(b, element.size(), space), offset: b.index(0) };
        if let Some((alloc, label)) = place.base.op().zip(op.attr("label")) {
            alloc.set_attr("label", label);
        }
        if space == Space::Thread {
            clear(b, element, place);
        }
        place.parts()
    }
}
