//! `hat-spread`: gives a few work-items a crew of threads for their loops. It is the reverse of widening.
//!
//! One thread for each work-item, its *owner*, runs the kernel as it is written. At an outer loop the whole crew
//! computes the terms of many iterations at once, with coalesced accesses. Each owner then
//! folds its work-item's terms in the order of the source, so the bits stay the same. The crew also stores what follows
//! from the fold, as in a running sum. A loop that turns out to be short stays with the owners.
//!
//! The crew is the part of a padded group that lies past the launch along z.

mod crew;
mod pieces;

use crate::analysis::crews::{Spread, obstacle, outer_loops};
use crate::analysis::stage::work_item_kernels;
use crate::analysis::tiles::{Facts, common_start};
use crate::rewrite::guards;
use crate::step::{ARCH, Step};
use crew::Crew;
use hat_dialect::{Builder, Entry, OpKind, Space, Stage};
use hat_runtime::Grouping;

pub static PASS: Step = Step {
    name: "hat-spread",
    summary: "Give a few work-items a crew of threads for their loops",
    options: &[ARCH],
    needs: Stage::Planned,
    default_arch: "sm_80",
    run: |root, _| {
        work_item_kernels(root).into_iter().for_each(spread);
        Ok(())
    },
    ..Step::PLAIN
};

fn spread(entry: Entry) {
    let schedule = entry.op().schedule();
    let (Some(threads @ 1..), Some(depth @ 1..), Some([items, 1, 1])) = (schedule.crew, schedule.tile, schedule.group)
    else {
        return;
    };
    if entry.grouping() == Grouping::Padded {
        return;
    }
    // The crew stands in for ids that come from outside a loop, but would copy one inside it and get its own.
    for id in entry.op().find(OpKind::GlobalId).into_iter().rev() {
        Builder::at_start(entry.0.body()).take(id);
    }
    let facts = Facts::new(entry);
    let loops: Vec<_> = outer_loops(entry).into_iter().filter_map(|op| Spread::new(op, &facts).ok()).collect();
    if loops.is_empty() || obstacle(entry).is_some() || schedule.sizes() != [1, 1] || !threads.is_multiple_of(items) {
        return entry.op().remark("no loop is spread after all: the kernel has changed since the plan");
    }
    let common = common_start(entry);
    guards::guard_launch(entry, Crew::is_owner);
    entry.set_group_shape([items, 1, threads / items]);
    entry.set_grouping(Grouping::Padded);

    let top = Builder::at_start(entry.0.body());
    let bytes = loops.iter().map(|spread| spread.tile_bytes(items, depth)).max().unwrap_or(0);
    let crew = Crew::new(entry, top, [threads, items, depth], top.alloc(bytes.max(16), Space::Threadgroup));
    for spread in loops {
        let op = spread.fold.op.0;
        let flags = crew.flag_arrival(top, op);
        let lengths = spread.is_ragged.then(|| crew.cleared_list(top, spread.fold.op.counter().ty()));
        guards::lift(op, |early| early.is_pure() || early.kind() == OpKind::Alloc || common.contains(&early));
        op.replace(&pieces::build(&crew, &facts, &spread, (flags, lengths)));
    }
    entry.op().erase_dead_code();
}
