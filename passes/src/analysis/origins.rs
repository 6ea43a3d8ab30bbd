//! Where a value comes from.

use super::deciders;
use hat_dialect::{Entry, Function, MemoryAccess, Op, OpKind, Space, TypeKind, Value};
use hat_runtime::{Access, Variant};
use rustc_hash::FxHashSet;

/// The values that `value` may be, or be a view of, behind selects, branches and loops.
pub fn origins(value: Value) -> Vec<Value> {
    let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::from_iter([value]), vec![value]);
    while let Some(value) = pending.pop() {
        let sources = match value.op().map(|op| (op.kind(), op.operands())) {
            Some((OpKind::Select, operands)) => operands[1..].to_vec(),
            Some((OpKind::View | OpKind::View2d | OpKind::Slice, operands)) => vec![operands[0]],
            Some((OpKind::Cast | OpKind::Advance | OpKind::Broadcast, operands)) => vec![operands[0]],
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
    fast_kernel(access.op).is_some_and(|entry| {
        let is_only_read = |origin| parameter(origin).is_some_and(|param| entry.access(param) == Access::Read);
        origins(access.base).into_iter().all(|origin| is_value(origin) || is_only_read(origin))
    })
}

/// The parameter whose array an access reads, if the kernel never writes that.
pub fn read_only_array(access: MemoryAccess) -> Option<Value> {
    let buffer = access.base.defined_by(OpKind::Base).filter(|_| is_read_only(access))?.operand(0);
    matches!(buffer.ty().kind(), TypeKind::Ref { .. } | TypeKind::Buffer { .. }).then_some(buffer)
}

/// Whether a base is that of a table, or of a parameter that is passed by value.
fn is_value(base: Value) -> bool {
    base.defined_by(OpKind::Table).is_some()
        || base.defined_by(OpKind::Base).is_some_and(|op| !op.operand(0).ty().is_reference())
}

/// Whether two accesses go to different allocations.
pub fn are_apart<'c>(a: MemoryAccess<'c>, b: MemoryAccess<'c>) -> bool {
    let in_buffer = |access: MemoryAccess| matches!(access.space(), Space::Device | Space::Constant);
    if !(in_buffer(a) && in_buffer(b)) {
        let allocated = |access: MemoryAccess| access.base.defined_by(OpKind::Alloc).is_some();
        return a.space() != b.space() || (allocated(a) && allocated(b) && a.base != b.base);
    }
    is_fast(a.op) && parameter(a.base).zip(parameter(b.base)).is_some_and(|(ours, theirs)| ours != theirs)
}

/// The position of the parameter whose `hat.base` a value is.
pub fn parameter(base: Value) -> Option<usize> {
    Some(base.defined_by(OpKind::Base)?.operand(0).position())
}

/// The `hat.global_id` or `hat.local_id` that a value is, perhaps narrowed to no less than 32 bits.
pub fn id_behind(value: Value) -> Option<Op> {
    let narrow = value.defined_by(OpKind::Narrow).filter(|_| value.ty().bits() >= Some(32));
    narrow.map_or(value, |narrow| narrow.operand(0)).op().filter(|op| op.kind().is_id())
}

/// The values from which addresses are computed.
pub fn in_addresses<'c>(ops: &[Op<'c>]) -> FxHashSet<Value<'c>> {
    let mut found = FxHashSet::default();
    for &op in ops.iter().rev() {
        found.extend(MemoryAccess::of(op).map(|access| access.offset));
        if op.is_pure() && op.results().iter().any(|result| found.contains(result)) {
            found.extend(op.operands());
        }
    }
    found
}

/// What has a part in a value: the operands of its op, or what flows into it and what chooses among that.
pub fn inputs(value: Value) -> Vec<Value> {
    let owner = value.op().unwrap_or_else(|| value.block().parent());
    if owner.region_count() == 0 { owner.operands() } else { [value.incoming(), deciders(owner)].concat() }
}

/// Whether an op lies in a kernel of the fast variant, whose written buffers are distinct.
pub fn is_fast(op: Op) -> bool {
    fast_kernel(op).is_some()
}

fn fast_kernel(op: Op) -> Option<Entry> {
    op.function().and_then(Function::as_kernel).filter(|entry| entry.variant() == Variant::Fast)
}

/// Whether a `source` op has a part in deciding how often any of `ops` runs, or how long it loops.
pub fn control_depends_on<'c>(ops: impl IntoIterator<Item = Op<'c>>, source: impl Fn(Op<'c>) -> bool) -> bool {
    depends_on(ops.into_iter().flat_map(Op::ancestors).flat_map(deciders).collect(), source)
}

/// Whether a `source` op has a part in any of the values.
pub fn depends_on<'c>(mut pending: Vec<Value<'c>>, source: impl Fn(Op<'c>) -> bool) -> bool {
    let mut seen = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if source(value.op().unwrap_or_else(|| value.block().parent())) {
            return true;
        }
        pending.extend(inputs(value).into_iter().filter(|&input| seen.insert(input)));
    }
    false
}
