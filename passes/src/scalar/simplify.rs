//! `hat-simplify`: applies a fixed list of local rewrites until none applies.
//!
//! Integer constants and identities fold, conversions in a row merge, branches on one condition merge, and loops stop
//! carrying what they do not change or nothing needs. Float arithmetic is left alone.
//!
//! It stands in for upstream's `canonicalize`, whose patterns change with each release, and in MLIR 22 miscount loops
//! and drop values that a loop forwards twice.

use crate::analysis::stage::functions_at;
use crate::rewrite::simplify::simplify;
use crate::step::Step;
use hat_dialect::Stage;

pub static PASS: Step = Step {
    name: "hat-simplify",
    summary: "Fold integer arithmetic, and tidy branches and loops",
    needs: Stage::Flat,
    run: |root, _| {
        functions_at(root, Stage::Flat).into_iter().for_each(simplify);
        Ok(())
    },
    ..Step::PLAIN
};
