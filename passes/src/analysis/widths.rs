//! How far a kernel can be widened, and what its values look like then.

use super::{Assumptions, Ranges, Uniformity};
use crate::Target;
use hat_dialect::{Entry, Op, OpKind, WideForm};
use hat_runtime::{Grouping, SUBGROUP, Subgroups};

/// The shapes that values would have on the fast path, at a usual width.
pub fn fast_shapes<'c>(entry: Entry<'c>, target: &Target) -> Uniformity<'c> {
    let ranges = Ranges::new(entry.0);
    let assumptions = Assumptions::new(entry, &ranges, possible_width(entry, [16, 2], target), target);
    Uniformity::within(entry.0, &ranges, &assumptions.fast)
}

/// What keeps a kernel from being widened at all.
pub fn obstacle(entry: Entry) -> Option<(Op, String)> {
    if entry.is_once() {
        return Some((entry.op(), "it is a plain function, which runs once".into()));
    }
    let unknown = entry.0.body().walk().into_iter().find(|op| op.info().wide_form == WideForm::None);
    unknown.map(|op| (op, format!("`{}` has no wide form", op.name())))
}

/// The width, less what a group cannot fill. Rows are not masked in a kernel with barriers.
///
/// A thread has a part of one subgroup, and all of it where threads cannot pass values to each other.
pub fn possible_width(entry: Entry, [x, y]: [u32; 2], target: &Target) -> [u32; 2] {
    match entry.subgroups() {
        Subgroups::None => {}
        _ if !target.has_threads() => return [SUBGROUP, 1],
        Subgroups::InGroup => return [1, 1],
        Subgroups::InRow => return [x.min(SUBGROUP), 1],
    }
    let has_barriers = !entry.op().find(OpKind::Barrier).is_empty();
    match entry.fixed_local_size() {
        Some([across, down, _]) if entry.grouping() == Grouping::Padded => {
            [x.min(1 << across.trailing_zeros()), y.min(1 << down.trailing_zeros())]
        }
        Some([across, down, _]) => [x.min(across.next_power_of_two()), y.min(1 << down.trailing_zeros())],
        None if has_barriers => [x, 1],
        None => [x, y],
    }
}
