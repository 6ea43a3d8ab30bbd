//! The typed tree that front ends build, and its translation to the text of kernel-level `hat` IR.
//!
//! A front end checks its own language's rules and hands [`emit`] a well-typed [`Program`]. The tree may leave loops
//! and blocks early; the IR has structured control flow only, counted loops as `scf.for`, and SSA values for every
//! local that needs no address.
//!
//! Expressions never jump. A block with a value is a [`StmtKind::Block`] that assigns a local before it breaks, which
//! costs nothing in the IR.
//!
//! Translation recurses over the tree, so the front end bounds its height or provides the stack.
//!
//! This crate is internal. Depend on `hat`, which exports the parts that later releases keep.
#![warn(missing_docs)]

mod construct;
mod emit;
mod fold;
mod fragment;
mod scalar;
mod structure;
mod tree;
mod types;
mod usage;
mod wave;

pub use emit::{MAX_REGION_DEPTH, TooDeep, emit};
pub use fragment::{FRAGMENT_LANES, Fragment};
pub use hat_runtime::{Format, MAX_GROUP, MAX_LOCAL_SIZE, Printed, SUBGROUP, Scalar};
pub use scalar::ScalarExt;
pub use tree::*;
pub use types::*;
pub use wave::Wave;
