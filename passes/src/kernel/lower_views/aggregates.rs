//! Struct and array values.

use super::memory::{self, Place};
use super::{Flattener, constants, parts};
use hat_dialect::{Builder, Op, OpKind, Type, Value};
use std::ops::Range;

/// Which parts of a small `whole` belong to its member of type `ty` at `offset`.
fn span<'c>(whole: Type<'c>, ty: Type<'c>, offset: u64) -> Range<usize> {
    let start = parts::leaves(whole).partition_point(|&(_, at)| at < offset);
    start..start + parts::leaves(ty).len()
}

/// The type and the offset of what a `hat.extract` or `hat.insert` selects.
pub fn member(op: Op) -> (Type, u64) {
    let (whole, position) = (op.operand(op.operand_count() - 1).ty(), op.int_attr("position").unwrap_or_default());
    whole.member(position as u64).expect("the verifier found the member")
}

impl<'c> Flattener<'c> {
    pub(super) fn aggregate(&mut self, b: Builder<'c>, op: Op<'c>) -> Vec<Value<'c>> {
        let result = op.result();
        if self.copies.unbuilt.contains(&result) {
            return parts::types(result.ty()).into_iter().map(|ty| b.zero(ty)).collect();
        } else if op.kind() == OpKind::Zero {
            return self.zero(b, result);
        } else if self.copies.tables.contains(&result) && parts::is_large(result.ty()) {
            return self.borrow(b, result, table(b, result));
        }
        let source = op.operand(op.operand_count() - 1);
        let (whole, parts, (ty, offset)) = (source.ty(), self.parts(source), member(op));
        let is_borrowed = self.originals.contains_key(&source);
        match (op.kind(), parts::is_large(whole)) {
            (OpKind::Extract, false) => parts[span(whole, ty, offset)].to_vec(),
            (OpKind::Extract, true) if parts::is_large(ty) => {
                let place = Place::of(parts).at(b, offset);
                if is_borrowed { self.borrow(b, result, place) } else { place.parts() }
            }
            (OpKind::Extract, true) => memory::read(b, ty, Place::of(parts).at(b, offset)),
            (_, false) => {
                let mut parts = parts.to_vec();
                parts[span(whole, ty, offset)].copy_from_slice(self.parts(op.operand(0)));
                parts
            }
            (_, true) => {
                // A chain of insertions builds its value in one place.
                let fresh = source.op().is_some_and(|maker| {
                    matches!(maker.kind(), OpKind::Zero | OpKind::Insert) && maker.parent_block() == op.parent_block()
                });
                let reuse = fresh && !is_borrowed && source.uses().len() == 1;
                let place = if reuse { Place::of(parts) } else { self.snapshot(b, whole, Place::of(parts)) };
                memory::write(b, ty, self.parts(op.operand(0)), place.at(b, offset));
                place.parts()
            }
        }
    }

    /// The parts of a large value that lies at `original`. Control flow passes on only thread memory, and for longer
    /// than the original is known to last, so a value that it takes is copied.
    pub(super) fn borrow(&mut self, b: Builder<'c>, value: Value<'c>, original: Place<'c>) -> Vec<Value<'c>> {
        use OpKind::{Argument, Base, Extract, Insert, Store};
        if value.uses().iter().all(|user| matches!(user.op.kind(), Store | Extract | Insert | Base | Argument)) {
            self.originals.insert(value, original);
            return original.parts();
        }
        self.snapshot(b, value.ty(), original).parts()
    }

    /// Where the value of one of the [`Copies::aliases`](super::Copies::aliases) lies.
    pub(super) fn place_of(&self, b: Builder<'c>, value: Value<'c>) -> Place<'c> {
        match value.op() {
            _ if parts::is_large(value.ty()) => Place::of(self.parts(value)),
            None => memory::passed(b, value),
            Some(op) if op.kind() == OpKind::Extract => self.place_of(b, op.operand(0)).at(b, member(op).1),
            Some(op) if op.kind() == OpKind::Load => self.originals[&value],
            Some(_) => table(b, value),
        }
    }

    fn zero(&self, b: Builder<'c>, value: Value<'c>) -> Vec<Value<'c>> {
        if !parts::is_large(value.ty()) || memory::is_only_stored(value) {
            return parts::types(value.ty()).into_iter().map(|ty| b.zero(ty)).collect();
        }
        let place = self.temporary(b, value.ty());
        memory::clear(b, value.ty(), place);
        place.parts()
    }
}

fn table<'c>(b: Builder<'c>, value: Value<'c>) -> Place<'c> {
    Place { base: b.table(&constants::bytes(value)), offset: b.index(0) }
}
