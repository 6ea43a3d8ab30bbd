//! Where a value comes from.

use hat_dialect::{Function, MemoryAccess, OpKind, Value};
use hat_runtime::{Access, Variant};
use rustc_hash::FxHashSet;

/// The values that `value` may be, or be a view of, behind selects, branches and loops.
pub fn origins(value: Value) -> Vec<Value> {
    let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::from_iter([value]), vec![value]);
    while let Some(value) = pending.pop() {
        let sources = match value.op().map(|op| (op.kind(), op.operands())) {
            Some((OpKind::Select, operands)) => operands[1..].to_vec(),
            Some((OpKind::View | OpKind::View2d | OpKind::Cast | OpKind::Advance | OpKind::Broadcast, operands)) => {
                vec![operands[0]]
            }
            _ => value.incoming(),
        };
        if sources.is_empty() {
            found.push(value);
        }
        pending.extend(sources.into_iter().filter(|&source| seen.insert(source)));
    }
    found
}

/// Whether an access goes to memory that does not change during the launch.
pub fn is_read_only(access: MemoryAccess) -> bool {
    let entry = access.op.function().and_then(Function::as_kernel).filter(|entry| entry.variant() == Variant::Fast);
    let param = |origin: Value| Some(origin.defined_by(OpKind::Base)?.operand(0).position());
    entry.is_some_and(|entry| {
        origins(access.base)
            .into_iter()
            .all(|origin| param(origin).is_some_and(|param| entry.access(param) == Access::Read))
    })
}
