//! Analyses and passes on the `hat` dialect.
//!
//! This crate is internal. Depend on `hat`, which exports the parts that later releases keep.
#![warn(missing_docs)]

pub mod accumulators;
mod adopt_upstream;
pub mod analysis;
mod count_loops;
mod elide_checks;
mod expand_math;
mod flatten_branches;
mod formula;
mod inline;
mod insert_checks;
mod legalize_bf16;
pub mod level;
mod lower_checks;
mod lower_views;
mod narrow_integers;
mod pack_bytes;
mod pack_panels;
mod plan;
mod prefetch;
mod promote_memory;
mod promote_tiles;
mod prune_blocks;
mod rewrite;
mod select_entry;
mod simplify;
mod simplify_addresses;
mod split_barriers;
mod split_interior;
mod target;
mod unroll;
mod verify_barriers;
mod widen;

use hat_dialect::Pass;
pub use target::{Isa, Target, UnknownArch};

/// Every pass of this crate, in pipeline order.
#[rustfmt::skip]
pub static PASSES: &[&Pass] = &[
    &select_entry::PASS,
    &prune_blocks::PASS,
    &adopt_upstream::PASS,
    &inline::PASS,
    &lower_views::PASS,
    &promote_memory::PASS,
    &verify_barriers::PASS,
    &unroll::PASS,
    &insert_checks::PASS,
    &simplify::PASS,
    &count_loops::PASS,
    &split_interior::PASS,
    &elide_checks::PASS,
    &flatten_branches::PASS,
    &expand_math::PASS,
    &narrow_integers::PASS,
    &plan::PASS,
    &promote_tiles::PASS,
    &simplify_addresses::PASS,
    &prefetch::PASS,
    &widen::PASS,
    &pack_bytes::PASS,
    &legalize_bf16::PASS,
    &lower_checks::PASS,
    &split_barriers::PASS,
    &pack_panels::PASS,
];

/// Makes the passes known by name. Calling it again does nothing.
pub fn register() {
    for pass in PASSES {
        pass.register().expect("our passes have names of their own");
    }
}
