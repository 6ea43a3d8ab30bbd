//! Facts about IR, for our passes and yours.

pub(crate) mod accumulators;
mod assumptions;
pub(crate) mod axes;
mod barriers;
pub(crate) mod batches;
pub(crate) mod bins;
mod branches;
mod call_graph;
mod constants;
pub(crate) mod contractions;
pub(crate) mod crews;
pub(crate) mod folds;
mod guard;
mod legality;
pub(crate) mod lengths;
mod linear;
mod origins;
mod places;
pub(crate) mod products;
mod ranges;
mod recurrence;
pub(crate) mod registers;
pub(crate) mod searches;
pub(crate) mod stage;
pub(crate) mod subgroups;
#[cfg(test)]
mod tests;
pub(crate) mod tiles;
mod unanimity;
mod uniformity;
mod walks;
pub(crate) mod widths;

pub(crate) use assumptions::Assumptions;
pub(crate) use barriers::{check_barriers, check_subgroups};
pub(crate) use branches::{LIKELY, is_rare, is_trivial};
pub use call_graph::CallGraph;
pub(crate) use constants::{compare, evaluate, evaluate_lane, wrap};
pub use folds::{Fold, Role};
pub(crate) use guard::Guard;
pub(crate) use legality::{check_schedule, impossible, sharing};
pub(crate) use linear::Linear;
pub use origins::{are_apart, is_read_only};
pub(crate) use origins::{
    control_depends_on, depends_on, id_behind, in_addresses, inputs, is_fast, origins, parameter, read_only_array,
};
pub use places::{Overlap, Place};
pub(crate) use ranges::always;
pub use ranges::{Range, Ranges};
pub use recurrence::{Change, Recurrences};
pub(crate) use recurrence::{is_invariant, recompute};
pub(crate) use unanimity::Test;
pub(crate) use uniformity::{Scope, deciders, undoes_narrowed_id};
pub use uniformity::{Shape, Step, Uniformity};
pub(crate) use walks::{counter_casts, sequential_accesses};
