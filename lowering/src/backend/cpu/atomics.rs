//! Atomics. One locks only where another thread may reach its memory.

use crate::convert::Kernel;
use crate::convert::atomics::{Update, updated};
use crate::convert::llvm::{Llvm, SYSTEM_SCOPE};
use hat_dialect::{Builder, IntPredicate, Space, Value};

pub fn convert<'c>(b: Builder<'c>, update: Update<'c>, kernel: &Kernel<'c>) -> Value<'c> {
    if matches!(update.space, Space::Thread | Space::Threadgroup) {
        return unshared(b, update);
    }
    let locked = |b| update.in_turn(b, Some(SYSTEM_SCOPE));
    if !kernel.accumulating.contains(&update.access.op) {
        return locked(b);
    }
    // The launcher says so if this thread has the accumulators to itself.
    let exclusive = b.cmp(IntPredicate::Ne, kernel.inputs.group_offset[0], b.index(0));
    b.if_else(exclusive, |b, own| vec![if own { unshared(b, update) } else { locked(b) }])[0]
}

/// For memory that only this thread reaches.
fn unshared<'c>(b: Builder<'c>, update: Update<'c>) -> Value<'c> {
    let (mut access, ty, l) = (update.access, update.value.ty(), Llvm(b));
    let offsets = access.offset.constant().and_then(|offsets| offsets.as_bits()).unwrap_or_default();
    let neighbours = access.base.ty().lanes().is_none()
        && offsets.iter().copied().eq((0..).step_by(4).take(ty.lanes().unwrap_or(0) as usize));
    if neighbours && offsets.len() > 1 && access.mask.is_none() {
        let old = l.load(access.base, ty, 4);
        l.store(updated(b, access.op.keyword(), old, update.value, access.expected), access.base, 4);
        return old;
    }
    let Some(mask) = access.mask.take() else { return update.in_turn(b, None) };
    // Inactive lanes update a spare word, which costs less than a branch for each lane.
    let top = Llvm(Builder::at_start(access.op.function().expect("an update is in a function").body()));
    let spare = top.alloca(4, 4, 0);
    top.store(top.0.zero(ty.lane()), spare, 4);
    let spare = l.address(spare, b.zero(ty.with_lane(b.ir().index())), 1);
    let address = l.value("llvm.select", &[mask, update.address, spare], update.address.ty(), &[]);
    Update { access, address, ..update }.in_turn(b, None)
}
