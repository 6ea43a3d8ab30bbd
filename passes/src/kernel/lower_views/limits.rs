//! The launches in which an id, size or length would not fit the type through which the kernel reads it.

use crate::analysis::origins;
use hat_dialect::{Axis, Entry, OpKind, Sign, TypeKind, Value};
use hat_runtime::MAX_GROUP;

/// Limits the launch for each `hat.narrow`.
pub fn record(entry: Entry) {
    for narrow in entry.op().find(OpKind::Narrow) {
        let Some(bits) = narrow.result().ty().bits().filter(|&bits| bits < 64) else { continue };
        let most = (1u64 << (bits - u32::from(narrow.keyword::<Sign>() == Sign::Signed))) - 1;
        for op in origins(narrow.operand(0)).into_iter().filter_map(Value::op) {
            if op.kind() == OpKind::Length {
                if !is_short_slice(op.operand(0), most) {
                    limit_lengths(entry, op.operand(0), most);
                }
            } else if op.kind().is_geometry() {
                let axis = op.keyword::<Axis>();
                let local = entry.local_size().map(|size| u64::from(size[axis as usize]));
                let is_id = matches!(op.kind(), OpKind::GlobalId | OpKind::GroupId | OpKind::LocalId);
                let count = most + u64::from(is_id);
                match op.kind() {
                    OpKind::LocalId | OpKind::LocalSize if local.unwrap_or(MAX_GROUP.into()) <= count => {}
                    OpKind::GroupId | OpKind::NumGroups => entry.limit_global(axis, count * local.unwrap_or(1)),
                    _ => entry.limit_global(axis, count),
                }
            }
        }
    }
}

/// Whether a reference is a slice whose count is at most `most`, however long its source is.
fn is_short_slice(reference: Value, most: u64) -> bool {
    reference.defined_by(OpKind::Slice).is_some_and(|slice| {
        let count = slice.operand(2);
        let bits = count.defined_by(OpKind::IndexCastUI).and_then(|cast| cast.operand(0).ty().bits());
        let largest = count.as_unsigned().or(bits.map(|bits| u64::MAX >> (64 - bits.min(64))));
        largest.is_some_and(|largest| largest <= most)
    })
}

fn limit_lengths<'c>(entry: Entry<'c>, reference: Value<'c>, most: u64) {
    let params = entry.0.params();
    let sources = origins(reference);
    // A reference that comes out of memory or a struct may be any parameter.
    let unknown =
        sources.iter().filter_map(|source| source.op()).any(|op| matches!(op.kind(), OpKind::Load | OpKind::Extract));
    for param in params {
        let has_length = matches!(param.ty().kind(), TypeKind::Ref { .. } | TypeKind::Buffer { .. });
        if has_length && (sources.contains(&param) || (unknown && param.ty().element() == reference.ty().element())) {
            entry.limit_length(param.position(), most);
        }
    }
}
