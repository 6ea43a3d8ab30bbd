//! Thread arrays that are filled with constants and then only read.

use crate::analysis::Linear;
use hat_dialect::{Builder, For, Function, MemoryAccess, Op, OpKind, Space};

/// A table has at most this many bytes for each store that fills it. Sparser ones are built at run time.
const BYTES_PER_STORE: usize = 64;
/// The longest loop that is followed.
const MAX_CLEARED: u64 = 1 << 17;

/// Replaces each by a `hat.table`. Says whether there was one.
pub fn promote(function: Function) -> bool {
    let allocations = function.0.find(OpKind::Alloc).into_iter();
    allocations.filter(|alloc| alloc.result().ty().space() == Some(Space::Thread)).filter_map(replace).count() > 0
}

fn replace<'c>(alloc: Op<'c>) -> Option<()> {
    let uses = alloc.result().uses().into_iter();
    let accesses = uses.map(|user| MemoryAccess::of(user.op).filter(|_| user.position == 0));
    let (writes, reads): (Vec<_>, Vec<_>) =
        accesses.collect::<Option<Vec<_>>>()?.into_iter().partition(|access| access.writes());
    let size = Some(alloc.int_attr("bytes")? as usize).filter(|&size| size <= writes.len() * BYTES_PER_STORE)?;
    let mut fills = writes.into_iter().map(Fill::of).collect::<Option<Vec<_>>>()?;
    let block = fills.first()?.op.parent_block();
    fills.iter().all(|fill| fill.op.parent_block() == block).then_some(())?;
    // The stores of one loop are in no order here, which is right since they all store 0.
    fills.sort_by(|a, b| b.op.is_before(a.op).cmp(&a.op.is_before(b.op)));
    let last = fills.last()?.op;
    let is_later = |op: Op<'c>| op.parent() == last.parent() && op.parent_block() == block && last.is_before(op);
    reads.iter().all(|read| read.op.kind() == OpKind::Read && read.op.ancestors().any(is_later)).then_some(())?;

    let mut bytes = vec![0; size];
    for fill in &fills {
        for &start in &fill.starts {
            bytes.get_mut(start..)?.get_mut(..fill.bytes.len())?.copy_from_slice(&fill.bytes);
        }
    }
    alloc.remark("this array holds only constants, so it is part of the code");
    let table = Builder::before(alloc).table(&bytes);
    fills.iter().for_each(|fill| fill.store.erase());
    alloc.replace(&[table]);
    Some(())
}

/// A store of a constant at a constant offset, or of 0 in each iteration of a loop such as clears an array.
struct Fill<'c> {
    store: Op<'c>,
    /// The store, or its loop.
    op: Op<'c>,
    starts: Vec<usize>,
    bytes: Vec<u8>,
}

impl<'c> Fill<'c> {
    fn of(access: MemoryAccess<'c>) -> Option<Self> {
        let (store, ty) = (access.op, access.ty());
        (store.kind() == OpKind::Write && ty.is_scalar()).then_some(())?;
        let bits = access.value?.constant()?.as_bits()?.pop()?;
        let bytes = bits.to_le_bytes()[..ty.size() as usize].to_vec();
        if let Some(start) = access.offset.as_unsigned() {
            return Some(Self { store, op: store, starts: vec![start as usize], bytes });
        }
        let around = For(store.parent().filter(|op| op.kind() == OpKind::For && bits == 0)?);
        let Linear { terms, constant } = Linear::of(access.offset);
        let [(counter, step)] = terms[..] else { return None };
        let is_plain = counter == around.counter() && around.lower().as_int() == Some(0);
        let count = around.iterations().filter(|&count| is_plain && count <= MAX_CLEARED)?;
        let step = step.checked_mul(around.step().as_int()?)?;
        let start = |number: u64| usize::try_from(step.checked_mul(number as i64)?.checked_add(constant)?).ok();
        Some(Self { store, op: around.0, starts: (0..count).map(start).collect::<Option<_>>()?, bytes })
    }
}
