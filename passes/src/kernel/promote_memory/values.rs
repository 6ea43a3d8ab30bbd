//! Reads of tables and of values that are passed, at offsets that have become constant.

use hat_dialect::{Builder, Function, MemoryAccess, Op, OpKind, Value};
use rustc_hash::FxHashMap;

/// Replaces each by a constant or a `hat.argument`. Says whether there was one.
pub fn resolve(function: Function) -> bool {
    let (mut tables, mut changed) = (FxHashMap::default(), false);
    for read in function.0.find(OpKind::Read).into_iter().filter_map(MemoryAccess::of) {
        if let Some(value) = value_of(read, &mut tables) {
            read.op.replace(&[value]);
            changed = true;
        }
    }
    changed
}

fn value_of<'c>(read: MemoryAccess<'c>, tables: &mut FxHashMap<Op<'c>, Vec<u8>>) -> Option<Value<'c>> {
    let (b, ty, source) = (Builder::before(read.op), read.ty(), read.base.op()?);
    let start = read.offset.as_unsigned().filter(|_| ty.is_scalar() && read.mask.is_none())?;
    let end = start.checked_add(ty.size())?;
    match source.kind() {
        OpKind::Table => {
            let bytes =
                tables.entry(source).or_insert_with(|| source.table_bytes()).get(start as usize..end as usize)?;
            let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | i64::from(byte));
            let integer = if ty.is_integer() { ty } else { b.ir().int(8 * ty.size() as u32) };
            Some(b.bitcast(b.int(integer, bits), ty))
        }
        OpKind::Base => {
            let param =
                Some(source.operand(0)).filter(|param| !param.ty().is_reference() && end <= param.ty().size())?;
            Some(b.value(OpKind::Argument, &[param, read.offset], ty))
        }
        _ => None,
    }
}
