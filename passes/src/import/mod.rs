//! Passes that turn upstream's forms into ours.

pub mod adopt_upstream;
pub mod prune_blocks;
