//! Facts about IR, for our passes and yours.

mod barriers;
mod call_graph;
mod constants;
mod guard;
mod linear;
mod origins;
mod ranges;
mod recurrence;
#[cfg(test)]
mod tests;
mod uniformity;

pub(crate) use barriers::check_barriers;
pub use call_graph::CallGraph;
pub(crate) use constants::{compare, evaluate, wrap};
pub(crate) use guard::Guard;
pub(crate) use linear::Linear;
pub(crate) use origins::{are_apart, control_depends_on, id_behind, inputs, is_read_only, origins, parameter};
pub(crate) use ranges::always;
pub use ranges::{Range, Ranges};
pub(crate) use recurrence::{Change, Recurrences, recompute};
pub(crate) use uniformity::{Scope, deciders, undoes_narrowed_id};
pub use uniformity::{Shape, Step, Uniformity};
