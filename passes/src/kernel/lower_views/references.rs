//! Pointers, array references and views.

use super::{Flattener, memory::Place, parts};
use hat_dialect::{Builder, IntPredicate, Op, OpKind, Type, TypeKind, Value};

/// Whether the op that made a reference would have faulted rather than give null.
fn is_never_null(reference: Value) -> bool {
    reference.op().is_some_and(|op| matches!(op.kind(), OpKind::Variable | OpKind::Element | OpKind::Field))
}

fn same<'c>(b: Builder<'c>, x: Value<'c>, y: Value<'c>) -> Value<'c> {
    if x.ty().is_index() { b.cmp(IntPredicate::Eq, x, y) } else { b.value(OpKind::Same, &[x, y], b.ir().bool()) }
}

fn element<'c>(b: Builder<'c>, array: Place<'c>, ty: Type<'c>, index: Value<'c>, length: Value<'c>) -> Place<'c> {
    let in_range = index.as_unsigned().zip(length.as_unsigned()).is_some_and(|(index, length)| index < length);
    let index = if in_range { index } else { b.value(OpKind::Subscript, &[index, length], index.ty()) };
    array.plus(b, b.mul_int(index, ty.size() as i64))
}

/// Gives a position, and faults if it lies past the end.
fn up_to<'c>(b: Builder<'c>, position: Value<'c>, length: Value<'c>) -> Value<'c> {
    let known = position.as_unsigned();
    if known == Some(0) || known.zip(length.as_unsigned()).is_some_and(|(position, length)| position <= length) {
        return position;
    }
    let check = b.op(OpKind::Subscript, &[position, length], &[position.ty()], &[]);
    check.set_attr("inclusive", b.ir().unit_attr());
    check.result()
}

/// The parts of `count` elements from `start` on. With both at most the length, their sum has not wrapped.
fn slice<'c>(b: Builder<'c>, whole: &[Value<'c>], ty: Type<'c>, start: Value<'c>, count: Value<'c>) -> Vec<Value<'c>> {
    let start = up_to(b, start, whole[2]);
    up_to(b, b.add(start, count), whole[2]);
    up_to(b, count, whole[2]);
    let first = Place::of(whole).plus(b, b.mul_int(start, ty.size() as i64));
    vec![first.base, first.offset, count]
}

impl<'c> Flattener<'c> {
    /// The start of what a pointer or buffer refers to, which faults on null.
    fn target(&self, b: Builder<'c>, reference: Value<'c>) -> Place<'c> {
        let parts = self.parts(reference);
        if !is_never_null(reference) {
            b.op(OpKind::Deref, &parts[..1], &[], &[]);
        }
        match reference.ty().kind() {
            TypeKind::Buffer { .. } => Place { base: parts[0], offset: b.index(0) },
            _ => Place::of(parts),
        }
    }

    /// The place that a reference and its subscripts select, which faults on null and out of range.
    pub(super) fn address(&self, b: Builder<'c>, reference: Value<'c>, subscripts: &[Value<'c>]) -> Place<'c> {
        let (parts, subscripts) = (self.parts(reference), self.all_parts(subscripts));
        match (reference.ty().kind(), &subscripts[..]) {
            (TypeKind::Ref { element: ty, .. }, &[index]) => element(b, Place::of(parts), ty, index, parts[2]),
            (TypeKind::View2d { element: ty, .. }, &[x, y]) => {
                element(b, Place::of(parts), ty, b.add(b.mul(y, parts[3]), x), parts[2])
            }
            (TypeKind::Ptr { element: array, .. }, &[index]) => {
                let (length, ty) = array.sequence().expect("the verifier asks for an array");
                element(b, self.target(b, reference), ty, index, b.index(length as i64))
            }
            _ => self.target(b, reference),
        }
    }

    pub(super) fn reference(&self, b: Builder<'c>, op: Op<'c>) -> Vec<Value<'c>> {
        if op.kind() == OpKind::Null {
            return parts::types(op.result().ty()).into_iter().map(|ty| b.zero(ty)).collect();
        }
        let (source, operands) = (op.operand(0), op.operands());
        let parts = self.parts(source);
        match (op.kind(), source.ty().kind()) {
            (OpKind::Element, _) => self.address(b, source, &operands[1..]).parts(),
            (OpKind::Field, TypeKind::Ptr { element: owner, .. } | TypeKind::Buffer { header: owner, .. }) => {
                let field = owner.fields().into_iter().find(|field| Some(&field.name) == op.str_attr("field").as_ref());
                self.target(b, source).at(b, field.expect("the verifier found the field").offset).parts()
            }
            (OpKind::View, _) => self.view(b, source, op.result().ty()),
            (OpKind::Slice, TypeKind::Ref { element, .. }) => {
                slice(b, parts, element, self.scalar(operands[1]), self.scalar(operands[2]))
            }
            (OpKind::Length, TypeKind::Buffer { .. }) => vec![parts[1]],
            (OpKind::Length, _) => vec![parts[2]],
            (OpKind::Same, _) => {
                let pairs = parts.iter().zip(self.parts(operands[1]));
                // Null is the only reference with a null base.
                let count = if operands.iter().any(|v| v.defined_by(OpKind::Null).is_some()) { 1 } else { parts.len() };
                vec![pairs.take(count).fold(b.bool(true), |all, (&x, &y)| b.and(all, same(b, x, y)))]
            }
            _ => self.all_parts(&operands),
        }
    }

    fn view(&self, b: Builder<'c>, source: Value<'c>, result: Type<'c>) -> Vec<Value<'c>> {
        let parts = self.parts(source);
        let unless_null = |value: u64| {
            let null = if is_never_null(source) { b.bool(false) } else { same(b, parts[0], b.zero(parts[0].ty())) };
            b.select(null, b.index(0), b.index(value as i64))
        };
        match source.ty().kind() {
            TypeKind::Ptr { element, .. } => {
                let array = element.sequence().filter(|_| Some(element) != result.element());
                vec![parts[0], parts[1], unless_null(array.map_or(1, |(length, _)| length))]
            }
            TypeKind::Buffer { .. } => vec![parts[0], b.index(source.ty().array_offset() as i64), parts[1]],
            _ => parts[..3].to_vec(),
        }
    }
}
