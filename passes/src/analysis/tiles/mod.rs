//! Loops whose reads a group can stage in threadgroup memory, and the room that takes.

mod candidate;
mod layout;

pub use candidate::{Candidate, Facts, Read, Sharing, common_start, require};
pub use layout::Tiling;
