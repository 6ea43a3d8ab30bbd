//! Which variables a program could tell from a copy.

use crate::{Op, OpKind, Space, Value};

/// Whether a call is done with the reference at an operand's position when it returns.
type OnlyBorrows<'a, 'c> = &'a dyn Fn(Op<'c>, usize) -> bool;

/// Whether copies of this `hat.variable` must share their memory: it is a threadgroup variable, or its address may
/// outlive the block that declares it.
#[doc(hidden)]
pub fn has_one_location(variable: Op) -> bool {
    has_one_location_given(variable, &|_, _| false)
}

/// As [`has_one_location`], with knowledge of what calls do.
#[doc(hidden)]
pub fn has_one_location_given<'c>(variable: Op<'c>, only_borrows: OnlyBorrows<'_, 'c>) -> bool {
    variable.result().ty().space() == Some(Space::Threadgroup) || escapes(variable.result(), only_borrows)
}

/// Whether a reference, or one into the same object, may outlive the block that defines it.
#[doc(hidden)]
pub fn escapes<'c>(reference: Value<'c>, only_borrows: OnlyBorrows<'_, 'c>) -> bool {
    let mut pending = vec![reference];
    while let Some(reference) = pending.pop() {
        for user in reference.uses() {
            match user.op.kind() {
                OpKind::Load | OpKind::Atomic | OpKind::Length => {}
                OpKind::Store if user.position == 1 => {}
                OpKind::Element | OpKind::Field | OpKind::View | OpKind::View2d | OpKind::Slice | OpKind::Cast => {
                    pending.push(user.op.result());
                }
                // Comparing with anything else needs another reference, which has escaped if it is to a copy.
                OpKind::Same => {}
                OpKind::Call if only_borrows(user.op, user.position) => {}
                _ => return true,
            }
        }
    }
    false
}
