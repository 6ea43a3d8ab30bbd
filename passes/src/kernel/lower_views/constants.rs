//! Arrays and structs whose scalars are all constants, as tables.

use hat_dialect::{Op, OpKind, Type, TypeKind, Value};
use rustc_hash::FxHashMap;

/// A table has at most this many bytes for each constant that is written out. Sparser ones are built at run time.
const BYTES_PER_CONSTANT: u64 = 64;

pub fn is_aggregate(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Array { .. } | TypeKind::Struct)
}

/// For each value that `hat.insert` builds from nothing but constants, how many it takes.
pub fn count<'c>(ops: &[Op<'c>]) -> FxHashMap<Value<'c>, u64> {
    let mut counts = FxHashMap::<_, u64>::default();
    for op in ops.iter().filter(|op| op.kind() == OpKind::Insert) {
        let of = |value: Value<'c>| match value.defined_by(OpKind::Zero) {
            Some(_) => Some(0),
            None => counts.get(&value).copied().or_else(|| lanes(value).map(|lanes| lanes.len() as u64)),
        };
        if let Some((member, rest)) = of(op.operand(0)).zip(of(op.operand(1))) {
            counts.insert(op.result(), member.saturating_add(rest));
        }
    }
    counts
}

pub fn is_dense(ty: Type, count: u64) -> bool {
    ty.size() <= count.saturating_mul(BYTES_PER_CONSTANT)
}

/// The bits of each lane of a constant number or vector.
fn lanes(value: Value) -> Option<Vec<u64>> {
    let bits = |value: Value| value.constant()?.as_bits();
    match value.defined_by(OpKind::FromElements) {
        Some(vector) => vector.operands().into_iter().map(|lane| bits(lane)?.pop()).collect(),
        None => bits(value),
    }
}

/// The contents in memory of a value that [`count`] lists.
pub fn bytes(value: Value) -> Vec<u8> {
    let mut bytes = vec![0; value.ty().size() as usize];
    write(value, &mut bytes);
    bytes
}

fn write(value: Value, to: &mut [u8]) {
    let Some(last) = value.defined_by(OpKind::Insert) else {
        to.fill(0);
        let size = value.ty().lane().size().max(1) as usize;
        for (bytes, bits) in to.chunks_mut(size).zip(lanes(value).unwrap_or_default()) {
            bytes.copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        return;
    };
    let chain: Vec<_> = std::iter::successors(Some(last), |op| op.operand(1).defined_by(OpKind::Insert)).collect();
    to.fill(0);
    for op in chain.into_iter().rev() {
        let (ty, offset) = super::aggregates::member(op);
        write(op.operand(0), &mut to[offset as usize..][..ty.size() as usize]);
    }
}
