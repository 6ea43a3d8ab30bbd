//! The local size of a kernel that leaves grouping to the launcher.

use super::schedule::is_worth_sharing;
use crate::geometry::product;
use crate::{Contract, Geometry};
use std::array;

/// Work-items per group at which the cost of a call no longer shows.
const LONG_RUN: u64 = 16 << 10;
/// The same as a time, in seconds. Other threads wait about as long for the last group.
const GROUP_TIME: f64 = 10e-6;
/// Groups per thread that even out uneven work.
const RUNS_PER_THREAD: u64 = 32;
/// The same for the compiler's tiles, which lose their reuse of cached data when they shrink.
const TILES_PER_THREAD: u64 = 4;
/// Groups in a launch that is expected to be short: enough for others to step in if it is not.
const FEW: u64 = 4;

/// The compiler's tile, or else long runs along x, halved until there are enough groups. `global` has no zero.
/// `seconds` is how long one thread would take, or infinity if that is not known.
pub(super) fn choose(contract: &Contract, global: [u64; 3], threads: usize, seconds: f64) -> Geometry {
    let width = [u64::from(contract.width[0]), u64::from(contract.width[1]), 1];
    let short_runs = if seconds.is_finite() { (seconds / GROUP_TIME) as u64 } else { 0 };
    let (preferred, enough) = match contract.group_shape {
        Some(shape) => (shape.map(u64::from), threads as u64 * TILES_PER_THREAD),
        None => ([LONG_RUN, (LONG_RUN / global[0]).max(1), 1], short_runs.max(threads as u64 * RUNS_PER_THREAD)),
    };
    let wanted = match threads {
        1 => 1,
        _ if is_worth_sharing(seconds) => enough,
        _ => FEW,
    };
    let mut steps: [u64; 3] = array::from_fn(|axis| preferred[axis].min(global[axis]).div_ceil(width[axis]));
    loop {
        let geometry = Geometry::with_local(global, array::from_fn(|axis| steps[axis] * width[axis]));
        let divisible = (0..3).filter(|&axis| steps[axis] > 1);
        let axis = match contract.group_shape {
            Some(_) => divisible.max_by_key(|&axis| geometry.local[axis]),
            None => divisible.max(),
        };
        match axis {
            Some(axis) if product(geometry.groups) < wanted => steps[axis] = steps[axis].div_ceil(2),
            _ => return geometry,
        }
    }
}
