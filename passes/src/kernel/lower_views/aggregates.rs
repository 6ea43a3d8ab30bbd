//! Struct and array values.

use super::memory::{self, Place};
use super::{Flattener, parts};
use hat_dialect::{Builder, Op, OpKind, Type, Value};
use std::ops::Range;

/// Which parts of a small `whole` belong to its member of type `ty` at `offset`.
fn span<'c>(whole: Type<'c>, ty: Type<'c>, offset: u64) -> Range<usize> {
    let start = parts::leaves(whole).partition_point(|&(_, at)| at < offset);
    start..start + parts::leaves(ty).len()
}

impl<'c> Flattener<'c> {
    pub(super) fn aggregate(&self, b: Builder<'c>, op: Op<'c>) -> Vec<Value<'c>> {
        if op.kind() == OpKind::Zero {
            return self.zero(b, op.result());
        }
        let source = op.operand(op.operand_count() - 1);
        let (whole, parts) = (source.ty(), self.parts(source));
        let position = op.int_attr("position").unwrap_or_default() as u64;
        let (ty, offset) = whole.member(position).expect("the verifier found the member");
        match (op.kind(), parts::is_large(whole)) {
            (OpKind::Extract, false) => parts[span(whole, ty, offset)].to_vec(),
            (OpKind::Extract, true) if parts::is_large(ty) => Place::of(parts).at(b, offset).parts(),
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
                let reuse = fresh && source.uses().len() == 1;
                let place = if reuse { Place::of(parts) } else { self.snapshot(b, whole, Place::of(parts)) };
                memory::write(b, ty, self.parts(op.operand(0)), place.at(b, offset));
                place.parts()
            }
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
