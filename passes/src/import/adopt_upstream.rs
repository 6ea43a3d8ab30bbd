//! `hat-adopt-upstream`: rewrites hand-written upstream ops to the forms that later passes know.
//!
//! Divisions, float conversions, narrowings of `index` and float `min` and `max` become `hat` ops, since upstream's
//! folders give them another meaning. Switches become `scf.if`, and flags that license other results are dropped.

use crate::rewrite::upstream::adopt_all;
use crate::step::Step;

pub static PASS: Step = Step {
    name: "hat-adopt-upstream",
    summary: "Turn upstream arithmetic and control flow into the forms that hat defines",
    run: |root, _| adopt_all(root),
    ..Step::PLAIN
};
