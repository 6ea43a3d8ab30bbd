//! The axes that a kernel has besides those of its launch: independent loops, and the digits of ids.
//!
//! Integers are read as polynomials over ids, counters and arguments. What that reading takes for granted, such as that
//! nothing wraps, becomes a condition that the launcher tests.

mod dependence;
mod domain;
mod polynomial;
mod region;
mod sources;
mod strides;
mod symbols;

pub use dependence::independent;
pub use domain::Domain;
pub use polynomial::{Polynomial, Term};
pub use region::{Limit, limits};
pub use sources::Sources;
pub use strides::{Moving, moves_on, scattering};
pub use symbols::{Digits, Symbols};

use hat_dialect::{Entry, Stage};
use hat_runtime::{Grouping, Variant};

/// A shorter axis would leave most lanes of a register or a warp idle.
pub const MIN_LANES: i64 = 16;
/// Larger kernels are not analysed.
const MAX_OPS: usize = 4000;

/// Whether a kernel may leave conditions to its launcher.
pub fn may_assume(entry: Entry) -> bool {
    let is_open = entry.op().stage() < Stage::Planned && !entry.is_once();
    is_open && entry.variant() == Variant::Fast && entry.op().walk().len() <= MAX_OPS
}

/// Whether a kernel may run another launch than the one that is asked for.
pub fn may_change(entry: Entry) -> bool {
    entry.grouping() == Grouping::Free && !entry.has_own_axes() && may_assume(entry)
}
