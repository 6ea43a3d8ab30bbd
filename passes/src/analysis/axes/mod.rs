//! The axes that a kernel has besides those of its launch: independent loops, and the digits of ids.
//!
//! Integers are read as polynomials over ids, counters and arguments. What that reading takes for granted, such as that
//! nothing wraps, becomes a condition that the launcher tests.

mod dependence;
mod polynomial;
mod region;
mod sources;
mod symbols;

pub use dependence::independent;
pub use polynomial::{Polynomial, Term};
pub use region::{Limit, limits};
pub use sources::Sources;
pub use symbols::{Digits, Symbols};

use hat_dialect::{Entry, OpKind, Stage};
use hat_runtime::{Grouping, Variant};

/// A shorter axis would leave most lanes of a register or a warp idle.
pub const MIN_LANES: i64 = 16;
/// Larger kernels are not analysed.
const MAX_OPS: usize = 4000;

/// Whether a kernel has a loop, and may run another launch than the one that is asked for.
pub fn may_change(entry: Entry) -> bool {
    let is_open = entry.op().stage() < Stage::Planned && entry.axes().is_none() && !entry.is_once();
    let is_free = entry.variant() == Variant::Fast && entry.grouping() == Grouping::Free;
    is_open && is_free && {
        let ops = entry.op().walk();
        ops.len() <= MAX_OPS && ops.iter().any(|op| op.kind() == OpKind::For)
    }
}
