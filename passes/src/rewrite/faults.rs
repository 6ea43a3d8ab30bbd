//! From checks to faults.

use hat_dialect::{Axis, Builder, Function, OpKind, Sign};
use hat_runtime::Grouping;

/// Turns each `hat.check` into a branch to a `hat.fault`.
pub fn lower_checks(function: Function) {
    let padded = function.as_kernel().is_some_and(|entry| entry.grouping() == Grouping::Padded);
    for check in function.0.find(OpKind::Check) {
        let b = Builder::before(check);
        b.if_then(b.not(check.operand(0)), |b| {
            let work_item = [Axis::X, Axis::Y, Axis::Z].map(|axis| {
                let id = b.geometry(OpKind::GlobalId, axis);
                // A thread past the end faults only on what is uniform, and then the last work-item does too.
                if padded { b.min(Sign::Signed, id, b.add_int(b.geometry(OpKind::GlobalSize, axis), -1)) } else { id }
            });
            b.fault(check.keyword(), work_item, &check.operands()[1..]);
        });
        check.erase();
    }
}
