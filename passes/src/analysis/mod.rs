//! Facts about IR, for our passes and yours.

mod call_graph;
mod origins;
mod ranges;
mod uniformity;

pub use call_graph::CallGraph;
pub(crate) use origins::{is_read_only, origins};
pub(crate) use ranges::always;
pub use ranges::{Range, Ranges};
pub(crate) use uniformity::deciders;
pub use uniformity::{Shape, Step, Uniformity};
