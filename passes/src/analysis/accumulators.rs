//! Buffers that a kernel only accumulates into, such as the bins of a histogram.
//!
//! Integer atomics of one kind whose results are unused give the same in any order and any grouping. So each CPU
//! thread can work on a copy of its own without locking, and the launcher combines the copies.
//!
//! Sums of floats are listed too. They get no copies, but need not lock while one thread runs the launch alone.

use crate::analysis::{origins, parameter};
use hat_dialect::{AtomicKind, Entry, MemoryAccess, Op, OpKind, Space, TypeKind};
use hat_runtime::Variant;
use hat_runtime::abi::{Accumulator, Combination};
use std::collections::BTreeMap;

/// How an access changes memory, if it is such an atomic.
pub fn combination(access: MemoryAccess) -> Option<Combination> {
    let op = Some(access.op).filter(|op| op.kind() == OpKind::Update && !op.result().is_used())?;
    (access.ty().lane().kind() == TypeKind::Int(32)).then_some(())?;
    Some(match op.keyword() {
        AtomicKind::Add => Combination::Add,
        AtomicKind::And => Combination::And,
        AtomicKind::Or => Combination::Or,
        AtomicKind::Xor => Combination::Xor,
        AtomicKind::SMin => Combination::SignedMin,
        AtomicKind::SMax => Combination::SignedMax,
        AtomicKind::UMin => Combination::UnsignedMin,
        AtomicKind::UMax => Combination::UnsignedMax,
        AtomicKind::Exchange | AtomicKind::CompareExchange => return None,
    })
}

fn float_sum(access: MemoryAccess) -> Option<Combination> {
    let adds = access.op.kind() == OpKind::Update && access.op.keyword::<AtomicKind>() == AtomicKind::Add;
    (adds && access.ty().lane().float().is_some()).then_some(Combination::FloatAdd)
}

/// The accumulators of a flat kernel, each with its atomics.
pub fn accumulators<'c>(entry: Entry<'c>) -> Vec<(Accumulator, Vec<Op<'c>>)> {
    let mut users = BTreeMap::<usize, Vec<(Op, Option<Combination>)>>::new();
    let accesses = entry.0.body().walk().into_iter().filter_map(MemoryAccess::of);
    for access in accesses.filter(|access| access.space() == Space::Device) {
        let sources = origins(access.base);
        for &source in sources.iter().filter(|source| source.defined_by(OpKind::Null).is_none()) {
            // A base that was kept in memory may be any buffer's.
            let Some(param) = parameter(source) else { return Vec::new() };
            let how = combination(access).or_else(|| float_sum(access)).filter(|_| sources.len() == 1);
            users.entry(param).or_default().push((access.op, how));
        }
    }
    let accumulator = |(param, users): (usize, Vec<(Op<'c>, Option<Combination>)>)| {
        let plain = matches!(entry.0.body().argument(param).ty().kind(), TypeKind::Ptr { .. } | TypeKind::Ref { .. });
        let combination = users[0].1.filter(|&first| plain && users.iter().all(|user| user.1 == Some(first)))?;
        Some((Accumulator { param, combination }, users.into_iter().map(|user| user.0).collect()))
    };
    let distinct = entry.variant() == Variant::Fast && !entry.is_once();
    users.into_iter().filter(|_| distinct).filter_map(accumulator).collect()
}
