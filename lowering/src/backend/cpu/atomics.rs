//! Atomics. One locks only where another thread may reach its memory.

use crate::convert::Kernel;
use crate::convert::atomics::{Update, updated};
use crate::convert::llvm::{Llvm, SYSTEM_SCOPE};
use hat_dialect::{AtomicKind, Builder, IntPredicate, Space, Value};

pub fn convert<'c>(b: Builder<'c>, update: Update<'c>, kernel: &Kernel<'c>) -> Value<'c> {
    if matches!(update.space, Space::Thread | Space::Threadgroup) {
        return unshared(b, update);
    }
    let locked = |b| match update.access.op.keyword() {
        _ if is_total(update) => add_locked(b, update),
        AtomicKind::Add | AtomicKind::Xor => update.in_turn(b, Some(SYSTEM_SCOPE)),
        _ => unless_settled(b, update),
    };
    if !kernel.accumulating.contains(&update.access.op) {
        return locked(b);
    }
    // The launcher says so if this thread has the accumulators to itself.
    let flag = kernel.inputs.group_offset[usize::from(update.value.ty().lane().float().is_some())];
    let exclusive = b.cmp(IntPredicate::Ne, flag, b.index(0));
    b.if_else(exclusive, |b, own| vec![if own { unshared(b, update) } else { locked(b) }])[0]
}

/// An atomic that would leave memory as it is, as most minima do, only reads. Threads then keep sharing the cache line.
fn unless_settled<'c>(b: Builder<'c>, update: Update<'c>) -> Value<'c> {
    let kind = update.access.op.keyword();
    update.by_lane(b, true, |b, address, value, expected| {
        let old = Llvm(b).volatile_load(address, value.ty());
        let changes = b.cmp(IntPredicate::Ne, updated(b, kind, old, value, expected), old);
        let lock = |b| Llvm(b).atomic(kind, address, value, expected, SYSTEM_SCOPE);
        b.if_else(changes, |b, changes| vec![if changes { lock(b) } else { old }])[0]
    })
}

/// For memory that only this thread reaches.
fn unshared<'c>(b: Builder<'c>, update: Update<'c>) -> Value<'c> {
    let (mut access, ty, l) = (update.access, update.value.ty(), Llvm(b));
    if is_total(update) {
        let add = |b| Llvm(b).store(add_lanes(b, update, Llvm(b).load(access.base, ty.lane(), 4)), access.base, 4);
        return if_any_lane(b, update, add);
    }
    let offsets = access.offset.constant().and_then(|offsets| offsets.as_bits()).unwrap_or_default();
    let size = ty.lane().size();
    let neighbours = access.base.ty().lanes().is_none()
        && offsets.iter().copied().eq((0..).step_by(size as usize).take(ty.lanes().unwrap_or(0) as usize));
    if neighbours && offsets.len() > 1 && access.mask.is_none() {
        let old = l.load(access.base, ty, size);
        l.store(updated(b, access.op.keyword(), old, update.value, access.expected), access.base, size);
        return old;
    }
    let Some(mask) = access.mask.take() else { return update.in_turn(b, None) };
    // Inactive lanes update spare words, which costs less than a branch for each. With only one they would wait in turn.
    let top = Llvm(Builder::at_start(access.op.function().expect("an update is in a function").body()));
    let spare = top.alloca(size * u64::from(ty.lanes().unwrap_or(1)), size, 0);
    top.store(top.0.zero(ty), spare, size);
    let positions = ty.lanes().map_or_else(|| b.index(0), |lanes| b.ramp(b.ir().index().vector(lanes), 1));
    let spare = l.address(spare, positions, size);
    let address = l.value("llvm.select", &[mask, update.address, spare], update.address.ty(), &[]);
    Update { access, address, ..update }.in_turn(b, None)
}

/// Whether several lanes add to one float, and nothing looks at the values in between.
fn is_total(Update { access, value, .. }: Update) -> bool {
    let offsets = access.offset.constant().and_then(|offsets| offsets.as_bits()).unwrap_or_default();
    let is_one_place = access.base.ty().lanes().is_none() && offsets.len() > 1 && offsets.iter().all(|&at| at == 0);
    let adds = access.op.keyword::<AtomicKind>() == AtomicKind::Add && value.ty().lane().float().is_some();
    is_one_place && adds && !access.op.result().is_used()
}

/// Adds the active lanes one after the other, which rounds as their atomics would.
fn add_lanes<'c>(b: Builder<'c>, Update { access, value, .. }: Update<'c>, start: Value<'c>) -> Value<'c> {
    let terms = access.mask.map_or(value, |mask| b.select(mask, value, b.float(value.ty(), -0.0)));
    (0..value.ty().lanes().unwrap_or(1)).fold(start, |sum, lane| b.add(sum, b.lane(terms, lane)))
}

/// The same with one lock for all lanes.
fn add_locked<'c>(b: Builder<'c>, update: Update<'c>) -> Value<'c> {
    let (address, ty, word) = (update.access.base, update.value.ty(), b.ir().int(32));
    let add = |b: Builder<'c>| {
        b.do_while(&[Llvm(b).volatile_load(address, word)], |b, expected| {
            let sum = b.bitcast(add_lanes(b, update, b.bitcast(expected[0], ty.lane())), word);
            let found = Llvm(b).atomic(AtomicKind::CompareExchange, address, sum, Some(expected[0]), SYSTEM_SCOPE);
            (b.cmp(IntPredicate::Ne, found, expected[0]), vec![found])
        });
    };
    if_any_lane(b, update, add)
}

/// Gives a stand-in for the result that nothing uses.
fn if_any_lane<'c>(b: Builder<'c>, update: Update<'c>, build: impl Fn(Builder<'c>)) -> Value<'c> {
    match update.access.mask {
        Some(mask) => b.if_then(b.any(mask), build),
        None => build(b),
    }
    b.zero(update.value.ty())
}
