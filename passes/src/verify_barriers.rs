//! `hat-verify-barriers`: refuses a barrier that not every work-item of a group reaches.
//!
//! The error shows the chain from an id, or another source of difference, to the branch. A test that only looks as if
//! it differed within a group, such as `gix() / 8 < n` in groups of 8, is rewritten so that later passes see it too.

use crate::level::{flat_functions, is_flat, is_regrouped};
use crate::rewrite::barriers::make_uniform;
use hat_dialect::{Builder, Mapping, Op, OpKind, Pass, Result};

pub static PASS: Pass = Pass {
    name: "hat-verify-barriers",
    summary: "Refuse barriers under control flow that may differ within a group",
    options: &[],
    run: |root, _| run(root),
};

fn run(root: Op) -> Result {
    let verify_all = |functions: Vec<_>| functions.into_iter().filter(|&f| !is_regrouped(f)).try_for_each(make_uniform);
    if root.functions().into_iter().all(is_flat) {
        return verify_all(flat_functions(root)?);
    }
    // Calls and variables hide what is uniform, so look at a flat copy.
    let copy = root.ir().parse_module("module {}", "copy").expect("an empty module parses");
    let b = Builder::at_end(copy.block(0));
    for op in if root.kind() == OpKind::Module { root.block(0).ops() } else { vec![root] } {
        b.copy(op, &mut Mapping::default());
    }
    verify_all(flat_functions(copy)?)
}
