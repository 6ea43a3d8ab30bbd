//! `hat-promote-tiles`: stages the device data that a group re-reads in a loop through threadgroup memory.
//!
//! The loop must be counted, the same for the whole group, and do nothing but compute on reads of buffers that the
//! kernel never writes. Each read must be shared: by the work-items of a row, of a column or of the group, or as a
//! window that slides along x. The loop is cut into tiles of as many iterations as the schedule says, which the threads load together.
//!
//! Every work-item then runs the loop, also one that a guard or the end of the launch had kept out, and a read under
//! a condition is staged whatever that gives. That is safe, since the loads are tested against the buffer's length and the rest is pure. The order of arithmetic is kept.

mod rewrite;

use crate::Target;
use crate::analysis::stage::work_item_kernels;
use crate::analysis::tiles::{Candidate, Facts, Tiling};
use crate::step::{ARCH, Step};
use hat_dialect::{Entry, For, OpKind, Stage};
use hat_runtime::Grouping;

pub static PASS: Step = Step {
    name: "hat-promote-tiles",
    summary: "Stage device data that a group re-reads in a loop through threadgroup tiles",
    options: &[ARCH],
    needs: Stage::Planned,
    default_arch: "sm_80",
    run: |root, job| {
        work_item_kernels(root).into_iter().for_each(|entry| promote(entry, &job.target));
        Ok(())
    },
    ..Step::PLAIN
};

fn promote(entry: Entry, target: &Target) {
    let schedule = entry.op().schedule();
    let Some(depth) =
        schedule.tile.filter(|&depth| depth > 0 && schedule.crew <= Some(0) && entry.grouping() != Grouping::Padded)
    else {
        return;
    };
    let (facts, sizes) = (Facts::new(entry), (entry.group_shape(), schedule.sizes(), depth));
    let tiled = entry.op().find(OpKind::For).into_iter().find_map(|op| {
        let candidate = Candidate::new(For(op), &facts).ok()?;
        Some((Tiling::new(entry, &candidate, target, sizes).ok()?, candidate))
    });
    let Some((tiling, candidate)) = tiled else {
        return entry.op().remark("no loop is tiled after all: the one that the plan was for has changed");
    };
    rewrite::rewrite(entry, candidate, &tiling);
    entry.op().erase_dead_code();
}
