//! `hat-lower-checks`: each check becomes a branch to a `hat.fault`, which records it and ends the thread.
//! On a GPU, neighbouring checks share a branch.
//!
//! The other threads of the group go on past barriers with values that were never stored. They stay in bounds, since
//! their own accesses are checked, but a loop that depends on memory might never end. In a kernel that has one, each
//! barrier is followed by a look at the fault record, and the group leaves together.

mod gather;

use crate::analysis::stage::functions_at;
use crate::analysis::{control_depends_on, depends_on, is_read_only};
use crate::rewrite::faults::{is_defined, lower_checks};
use crate::step::{Job, Step};
use hat_dialect::{Block, Builder, For, Function, MemoryAccess, Op, OpKind, PassOption, Result, Stage};

pub static PASS: Step = Step {
    name: "hat-lower-checks",
    summary: "Turn checks into fault records",
    options: &[PassOption {
        name: "concurrent",
        default: "false",
        help: "The threads of a group run side by side, as on a GPU, and must learn of each other's faults",
    }],
    needs: Stage::Checked,
    run,
    ..Step::PLAIN
};

fn run<'c>(root: Op<'c>, job: &Job) -> Result<'c> {
    let concurrent = job.options.get::<bool>("concurrent", root)? || job.target.has_threads();
    for function in functions_at(root, Stage::Checked) {
        if concurrent {
            let has_access = |block: &Block| block.ops().into_iter().any(|op| MemoryAccess::of(op).is_some());
            function.0.walk().into_iter().flat_map(Op::blocks).filter(has_access).for_each(gather::gather);
        }
        lower_checks(function);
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

/// Whether memory that the kernel writes decides how long some loop runs, or whether one runs that need not end soon.
fn has_loop_on_memory(function: Function) -> bool {
    let is_written =
        |op: Op| MemoryAccess::of(op).is_some_and(|access| !is_read_only(access) && !is_defined(access.base));
    let loops = function.body().walk().into_iter().filter(|op| op.kind().is_loop());
    let (short, others): (Vec<_>, Vec<_>) =
        loops.partition(|&op| op.kind() == OpKind::For && For(op).counter().ty().bits().is_some_and(|bits| bits <= 32));
    let bounds = short.into_iter().map(For).flat_map(|op| [op.lower(), op.upper(), op.step()]);
    depends_on(bounds.collect(), is_written) || control_depends_on(others, is_written)
}
