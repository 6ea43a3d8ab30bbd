//! `hat-widen`: makes one thread run the work-items that the schedule gives it.
//!
//! Work-items along x become the lanes of vectors, and those along y become copies, called rows. What is uniform
//! stays scalar, and what has a stride is known by its first lane. A divergent branch runs both sides under masks,
//! and a divergent loop runs until no lane is left. Races are outside the language, so only the order within a
//! work-item is kept, and no alias analysis is needed.
//!
//! The pass leaves alone a plain function, a kernel that is already widened, and one with an op it does not know.

mod atomics;
mod checks;
mod conditions;
mod control;
mod emitter;
mod mask;
mod memory;
mod simd;
mod simt;
mod versions;

use crate::analysis::stage::work_item_kernels;
use crate::analysis::widths::obstacle;
use crate::analysis::{Uniformity, check_schedule};
use crate::rewrite::{barriers, loops, subgroups};
use crate::step::{ARCH, Job, Step, X, Y};
use hat_dialect::{Entry, For, Function, OpKind, Result, Stage};
use hat_runtime::Subgroups;

pub static PASS: Step = Step {
    name: "hat-widen",
    summary: "Run several work-items per thread",
    options: &[X, Y, ARCH],
    needs: Stage::Planned,
    ends: Some(Stage::Mapped),
    run: |root, job| work_item_kernels(root).into_iter().try_for_each(|entry| widen(entry, job)),
    ..Step::PLAIN
};

fn widen<'c>(entry: Entry<'c>, job: &Job) -> Result<'c> {
    barriers::make_uniform(entry.0)?;
    let schedule = entry.op().schedule();
    let mut width = schedule.sizes();
    // Passes since the plan may have added what has no wide form.
    if let Some((op, why)) = obstacle(entry).filter(|_| width != [1, 1]) {
        op.remark(format!("`{}` is not widened after all: {why}", entry.0.name()));
        entry.set_groups_per_block(1);
        width = [1, 1];
    }
    if width != [1, 1] {
        check_schedule(entry, &schedule, &job.target)?;
        if entry.subgroups() == Subgroups::InGroup {
            subgroups::flatten(entry);
        }
        open_divergent_loops(entry.0);
        versions::widen(entry, width, &job.target);
        entry.op().erase_dead_code();
    }
    entry.set_width(width);
    entry.op().advance_to(Stage::Mapped);
    Ok(())
}

/// Turns each `scf.for` whose bounds differ between work-items into an `scf.while`.
fn open_divergent_loops(function: Function) {
    let uniformity = Uniformity::in_subgroups(function);
    let divergent = function.0.find(OpKind::For).into_iter().filter(|&op| !uniformity.divergence(op).is_uniform());
    for op in divergent.collect::<Vec<_>>() {
        loops::open(For(op));
    }
}
