//! The cost model for GPUs. Widening takes threads away, so it needs a reason: wide accesses, or shared loads.

use super::Choice;
use super::profile::{Pattern, Profile, power_below};
use crate::target::allocated;
use crate::widen::TEAM;
use hat_dialect::{Axis, Space};
use hat_runtime::Grouping;

const BLOCK_THREADS: u32 = 256;
/// The bytes of a thread's registers that the values carried by a loop may take.
const TILE_BYTES: u32 = 256;
/// A larger kernel is bound by arithmetic, and would only run out of registers.
const MAX_OPS: usize = 600;

pub fn width<'c>(profile: &Profile<'_, 'c>) -> Choice<'c> {
    let entry = profile.entry;
    if allocated(entry, Space::Thread) > 0 {
        return Choice::scalar("it has arrays in thread memory", None);
    }
    if profile.ops.len() > MAX_OPS {
        return Choice::scalar("it is long enough to be bound by arithmetic", None);
    }
    if let Some(op) = profile.loops().find(|&op| profile.is_divergent(op)) {
        return Choice::scalar("work-items leave this loop at different times", Some(op));
    }
    if entry.grouping() == Grouping::Observed {
        return in_groups(profile);
    }
    if let Some(op) = profile.loop_with_reuse() {
        let tile = power_below(TILE_BYTES / profile.carried_bytes(op).max(4));
        return Choice::new([tile.min(4), (tile / 4).clamp(1, 8)], "rows share the loads in this loop", Some(op));
    }
    if let Some(op) = profile.loops().next() {
        return Choice::scalar("a launch with this loop may be too small to spare threads", Some(op));
    }
    streaming(profile, 16)
}

/// The width at which the smallest elements make the widest access.
fn streaming<'c>(profile: &Profile<'_, 'c>, most: u32) -> Choice<'c> {
    if let Some(access) = profile.accesses().find(|&access| profile.pattern(access) == Pattern::Scattered) {
        return Choice::scalar("neighbouring work-items do not access neighbouring elements here", Some(access.op));
    }
    let sizes: Vec<_> = profile
        .accesses()
        .filter(|&a| profile.pattern(a) == Pattern::Contiguous)
        .map(|a| a.ty().size() as u32)
        .collect();
    match sizes.iter().max() {
        Some(size) => {
            Choice::new([(profile.target.vector_bytes / size).min(most), 1], "that makes its accesses wide", None)
        }
        None => Choice::scalar("it has no access that could be wide", None),
    }
}

/// A kernel that observes its groups keeps about a warp for each.
fn in_groups<'c>(profile: &Profile<'_, 'c>) -> Choice<'c> {
    let Some(size @ [across, down, _]) = profile.entry.local_size() else {
        return Choice::scalar("it observes groups but declares no local size", None);
    };
    let spare = power_below(size.iter().product::<u32>() / profile.target.warp);
    let most = spare.min(1 << across.trailing_zeros());
    if let Some(op) = profile.loop_with_reuse() {
        let x = most.min(4);
        let y = (2 * spare / x).min(1 << down.trailing_zeros()).min(4);
        return Choice::new([x, y], "rows share the loads in this loop", Some(op));
    }
    match streaming(profile, most.min(8)) {
        Choice { width, .. } if width[0] > 1 && profile.has_barriers() && most == spare && spare <= 8 => {
            Choice::new([spare, 1], "its accesses become wide, and each group one warp", None)
        }
        choice => choice,
    }
}

pub fn arrange(profile: &Profile, [x, y]: [u32; 2]) {
    let (entry, warp) = (profile.entry, profile.target.warp);
    if entry.grouping() == Grouping::Free {
        let threads = if [x, y] == [1, 1] { BLOCK_THREADS } else { BLOCK_THREADS / 2 };
        let across = if entry.is_once() {
            1
        } else if profile.uses_id(Axis::Y) {
            TEAM
        } else {
            threads
        };
        let down = if entry.is_once() { 1 } else { threads / across };
        entry.set_group_shape([across * x, down * y, 1]);
    } else if let Some([across, down, 1]) = entry.local_size() {
        // A multiprocessor holds too few blocks to be filled by single warps.
        let fitting =
            profile.target.threadgroup_bytes / allocated(entry, Space::Threadgroup).next_multiple_of(16).max(1);
        let threads = across.div_ceil(x) * down.div_ceil(y);
        let groups = power_below((BLOCK_THREADS / 2 / threads).min(fitting.min(16) as u32));
        if threads <= warp && threads.is_power_of_two() && groups > 1 && (profile.has_barriers() || [x, y] == [1, 1]) {
            entry.set_groups_per_block(groups);
            entry.op().remark(format!(
                "a group fits in a warp, so {groups} share a block and barriers wait for the warp only"
            ));
        }
    }
}
