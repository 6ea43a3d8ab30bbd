//! Analyses and passes on the `hat` dialect.
//!
//! This crate is internal. Depend on `hat`, which exports the parts that later releases keep.
//!
//! The folders from `import` to `legalize` hold passes, in the order of the stages. A pass uses `analysis`, `rewrite`
//! and `target`, and never another pass. Only `pipeline` knows them all.
#![warn(missing_docs)]

pub mod analysis;
mod import;
mod kernel;
mod legalize;
pub mod level;
mod map;
pub mod pipeline;
mod plan;
mod print;
mod rewrite;
mod scalar;
mod step;
mod target;
mod tile;

pub use analysis::subgroups::is_exchange;
pub use legalize::expand_math::expand_reduction;
pub use pipeline::register;
#[doc(hidden)]
pub use rewrite::tile_ops::{is_tile_op, spell_out as spell_out_tile_ops};
pub use target::{Isa, Target, UnknownArch, allocated};

/// Buffers that a kernel only accumulates into.
pub mod accumulators {
    pub use crate::analysis::accumulators::accumulators;
    pub use crate::rewrite::atomics::combine;
}
