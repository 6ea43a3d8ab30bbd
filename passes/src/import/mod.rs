//! Passes that turn upstream's forms into ours.

pub mod adopt_upstream;
pub mod entry;
pub mod gpu;
pub mod launch;
pub mod linalg;
pub mod memrefs;
pub mod prune_blocks;
