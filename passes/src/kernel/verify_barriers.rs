//! `hat-verify-barriers`: refuses a barrier that not every work-item of a group reaches, and a `hat.subgroup` that
//! not every work-item of a subgroup does.
//!
//! The error shows the chain from an id, or another source of difference, to the branch. A test that only looks as if
//! it differed within a group, such as `gix() / 8 < n` in groups of 8, is rewritten so that later passes see it too.

use crate::analysis::stage::work_item_functions;
use crate::rewrite::barriers::make_uniform;
use crate::step::Step;
use hat_dialect::Stage;

pub static PASS: Step = Step {
    name: "hat-verify-barriers",
    summary: "Refuse barriers under control flow that may differ within a group",
    needs: Stage::Flat,
    asks: true,
    run: |root, _| work_item_functions(root).into_iter().try_for_each(make_uniform),
    ..Step::PLAIN
};
