//! `hat-lower-checks`: each check becomes a branch to a `hat.fault`, which records it and ends the thread.
//!
//! The other threads of the group go on past barriers with values that were never stored. They stay in bounds, since
//! their own accesses are checked, but a loop that depends on memory might never end. In a kernel that has one, each
//! barrier is followed by a look at the fault record, and the group leaves together.

use crate::analysis::{control_depends_on, is_read_only};
use crate::level::checked_functions;
use hat_dialect::{Axis, Builder, Function, MemoryAccess, Op, OpKind, Options, Pass, PassOption, Result, Sign};
use hat_runtime::Grouping;

pub static PASS: Pass = Pass {
    name: "hat-lower-checks",
    summary: "Turn checks into fault records",
    options: &[PassOption {
        name: "concurrent",
        default: "false",
        help: "The threads of a group run side by side, as on a GPU, and must learn of each other's faults",
    }],
    run,
};

fn run<'c>(root: Op<'c>, options: &Options) -> Result<'c> {
    let concurrent: bool = options.get("concurrent", root)?;
    for function in checked_functions(root)? {
        lower(function);
        if concurrent && !function.0.find(OpKind::Fault).is_empty() && has_loop_on_memory(function) {
            for barrier in function.0.find(OpKind::Barrier) {
                if barrier.next().is_none_or(|next| next.kind() != OpKind::LeaveIfFaulted) {
                    Builder::after(barrier).op(OpKind::LeaveIfFaulted, &[], &[], &[]);
                }
            }
        }
    }
    Ok(())
}

pub fn lower(function: Function) {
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

/// Whether the number of iterations of some loop, or whether it runs at all, depends on memory that the kernel writes.
fn has_loop_on_memory(function: Function) -> bool {
    let loops = function.body().walk().into_iter().filter(|op| matches!(op.kind(), OpKind::For | OpKind::While));
    control_depends_on(loops, |op| MemoryAccess::of(op).is_some_and(|access| !is_read_only(access)))
}
