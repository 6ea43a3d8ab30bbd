//! From checks to faults.

use hat_dialect::{Axis, Builder, Function, Op, OpKind, Sign, Value};
use hat_runtime::Grouping;

const DEFINED: &str = "hat.defined";

/// Marks an allocation whose contents make sense even after a thread has faulted.
pub fn defined(allocation: Value) -> Value {
    allocation.op().into_iter().for_each(|alloc| alloc.set_attr(DEFINED, alloc.ir().unit_attr()));
    allocation
}

pub fn is_defined(base: Value) -> bool {
    base.op().is_some_and(|alloc| alloc.attr(DEFINED).is_some())
}

/// Turns each `hat.check` into a branch to a `hat.fault`.
pub fn lower_checks(function: Function) {
    let padded = function.as_kernel().is_some_and(|entry| entry.grouping() == Grouping::Padded);
    for check in function.0.find(OpKind::Check) {
        lower_check(check, |b| [Axis::X, Axis::Y, Axis::Z].map(|axis| own_id(b, axis, padded)));
    }
}

/// Turns one check into a fault of the work-item with these ids.
pub fn lower_check<'c>(check: Op<'c>, work_item: impl FnOnce(Builder<'c>) -> [Value<'c>; 3]) {
    let b = Builder::before(check);
    b.if_then(b.not(check.operand(0)), |b| b.fault(check.keyword(), work_item(b), &check.operands()[1..]));
    check.erase();
}

/// The id that a fault reports. A thread past the end faults only on what is uniform, and then the last work-item
/// does too.
pub fn own_id(b: Builder, axis: Axis, padded: bool) -> Value {
    let id = b.geometry(OpKind::GlobalId, axis);
    if padded { b.min(Sign::Signed, id, b.add_int(b.geometry(OpKind::GlobalSize, axis), -1)) } else { id }
}
