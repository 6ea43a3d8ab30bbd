//! `hat-simplify`: applies a fixed list of local rewrites until none applies.
//!
//! Integer constants and identities fold, conversions in a row merge, branches on one condition merge, and loops stop
//! carrying what they do not change or nothing needs. Float arithmetic is left alone.
//!
//! It stands in for upstream's `canonicalize`, whose patterns change with each release, and in MLIR 22 miscount loops
//! and drop values that a loop forwards twice.

use crate::level::flat_functions;
use crate::rewrite::simplify::simplify;
use hat_dialect::Pass;

pub static PASS: Pass = Pass {
    name: "hat-simplify",
    summary: "Fold integer arithmetic, and tidy branches and loops",
    options: &[],
    run: |root, _| flat_functions(root).map(|all| all.into_iter().for_each(simplify)),
};
