//! `hat-promote-tiles`: stages the device data that a group re-reads in a loop through threadgroup memory.
//!
//! The loop must be counted, the same for the whole group, and do nothing but compute on reads of buffers that the
//! kernel never writes. Each read must be shared: by the work-items of a row, of a column or of the group, or as a
//! window that slides along x. The loop is cut into tiles of iterations, which the threads load together.
//!
//! Every work-item then runs the loop, also one that a guard or the end of the launch had kept out. That is safe,
//! since the loads are tested against the buffer's length and the rest is pure. The order of arithmetic is kept.

mod candidate;
mod guards;
mod layout;
mod rewrite;

use crate::Target;
use crate::level::work_item_kernels;
use candidate::Candidate;
use hat_dialect::{Entry, For, OpKind, Pass, PassOption};
use hat_runtime::{Grouping, Variant};
use layout::Tiling;

pub static PASS: Pass = Pass {
    name: "hat-promote-tiles",
    summary: "Stage device data that a group re-reads in a loop through threadgroup tiles",
    options: &[PassOption { default: "sm_80", ..Target::OPTION }],
    run: |root, options| {
        let target = Target::from_options(options, root)?;
        work_item_kernels(root)?
            .into_iter()
            .filter(|entry| !entry.is_once() && entry.grouping() != Grouping::Padded)
            .for_each(|entry| promote(entry, &target));
        Ok(())
    },
};

fn promote(entry: Entry, target: &Target) {
    let loops = entry.op().find(OpKind::For);
    if loops.is_empty() {
        return;
    }
    if entry.variant() != Variant::Fast {
        return entry.op().remark("no loop is tiled: this variant allows one buffer for two parameters");
    }
    let facts = candidate::Facts::new(entry);
    for op in loops {
        match Candidate::new(For(op), &facts)
            .and_then(|candidate| Ok((Tiling::new(entry, &candidate, target)?, candidate)))
        {
            Ok((tiling, candidate)) => {
                let [x, y] = tiling.group;
                op.remark(format!(
                    "this loop reads from threadgroup tiles: {} iterations deep for {x} by {y} work-items, in {} bytes",
                    tiling.depth, tiling.bytes
                ));
                rewrite::rewrite(entry, candidate, &tiling);
                return entry.op().erase_dead_code();
            }
            Err(why) => op.remark(format!("this loop is not tiled: {why}")),
        }
    }
}
