//! Which variables a program could tell from a copy.

use crate::{Op, OpKind, Space};

/// Whether copies of this `hat.variable` must share their memory: it is a threadgroup variable, or its address may
/// outlive the block that declares it.
#[doc(hidden)]
pub fn has_one_location(variable: Op) -> bool {
    let mut pending = vec![variable.result()];
    while let Some(reference) = pending.pop() {
        for user in reference.uses() {
            match user.op.kind() {
                OpKind::Load | OpKind::Atomic | OpKind::Length => {}
                OpKind::Store if user.position == 1 => {}
                OpKind::Element | OpKind::Field | OpKind::View | OpKind::View2d | OpKind::Cast => {
                    pending.push(user.op.result());
                }
                // Comparing with anything else needs another reference, which has escaped if it is to a copy.
                OpKind::Same => {}
                _ => return true,
            }
        }
    }
    variable.result().ty().space() == Some(Space::Threadgroup)
}
