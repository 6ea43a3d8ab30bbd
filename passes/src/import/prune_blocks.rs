//! `hat-prune-blocks`: removes the blocks of `cf` control flow that no path reaches.
//!
//! Upstream's `lift-cf-to-scf` fails on them, or never ends.

use crate::step::Step;
use hat_dialect::Op;
use rustc_hash::FxHashSet;

pub static PASS: Step = Step {
    name: "hat-prune-blocks",
    summary: "Remove unreachable blocks",
    run: |root, _| {
        root.walk().into_iter().rev().for_each(|op| (0..op.region_count()).for_each(|region| prune(op, region)));
        Ok(())
    },
    ..Step::PLAIN
};

fn prune(op: Op, region: usize) {
    let blocks = op.region_blocks(region);
    let [first, _, ..] = blocks[..] else { return };
    let (mut reached, mut pending) = (FxHashSet::from_iter([first]), vec![first]);
    while let Some(block) = pending.pop() {
        pending.extend(block.terminator().successors().into_iter().filter(|&next| reached.insert(next)));
    }
    blocks.into_iter().filter(|block| !reached.contains(block)).for_each(|block| block.erase());
}
