//! The cost model for CPUs: fill the SIMD registers, and keep several in flight where a loop waits on itself.

use super::Choice;
use super::profile::{Pattern, Profile, power_below};
use crate::target::allocated;
use crate::widen::sequential_accesses;
use hat_dialect::{Axis, For, OpKind, Space};
use hat_runtime::Grouping;

/// A thread's arrays should stay in the second-level cache.
const MAX_THREAD_BYTES: u64 = 256 * 1024;
/// Beyond this many ops, further vectors or rows cost more compile time than they gain.
const MAX_UNROLLED_OPS: usize = 1000;
/// A kernel of this many ops waits for memory.
const FEW_OPS: usize = 32;

pub fn width<'c>(profile: &Profile<'_, 'c>) -> Choice<'c> {
    let target = profile.target;
    if !profile.uses_id(Axis::X) {
        return Choice::scalar("nothing in it differs along x", None);
    }
    // Wider values take several registers, which pays only if they are few.
    let sizes: Vec<_> = profile.vectors().map(|value| value.ty().size()).collect();
    let element =
        [1, 2].into_iter().find(|&size| 4 * sizes.iter().filter(|&&other| other > size).count() < sizes.len());
    let lanes = target.vector_bytes / element.unwrap_or(4) as u32;
    let fitting = power_below((MAX_THREAD_BYTES / allocated(profile.entry, Space::Thread).max(1)) as u32);
    if fitting < lanes {
        return Choice::new([fitting, 1], "its thread memory is large", None);
    }
    // The SIMD registers that one register of lanes takes for what a loop carries.
    let registers = |op| (profile.carried_bytes(op) * lanes).div_ceil(target.vector_bytes).max(1);
    let budget = if profile.ops.len() > MAX_UNROLLED_OPS { 1 } else { target.vector_registers / 2 };
    let counted = profile.loops().filter(|op| op.kind() == OpKind::For);
    let walk =
        counted.flat_map(|op| sequential_accesses(For(op))).find(|&walk| profile.pattern(walk) == Pattern::Scattered);
    if let Some(op) = profile.loop_with_reuse() {
        let tile = power_below(budget / registers(op));
        let across = profile
            .entry
            .fixed_local_size()
            .map_or(2, |size| power_below(size[0] / lanes))
            .min(if walk.is_some() { 1 } else { 2 })
            .min(power_below(tile / 2));
        return Choice::new(
            [(lanes * across).min(64), (tile / across).min(8)],
            "rows share the loads in this loop",
            Some(op),
        );
    }
    if let Some(walk) = walk {
        return Choice::new(
            [lanes.min(16), 1],
            "each work-item walks a row here, and the cache holds only so many",
            Some(walk.op),
        );
    }
    if let Some(access) = profile.column_access().filter(|_| profile.ops.len() <= MAX_UNROLLED_OPS / 8) {
        return Choice::new([lanes.min(16), 8], "this access is contiguous along y", Some(access.op));
    }
    if profile.ops.len() <= FEW_OPS && profile.loops().next().is_none() && !profile.has_barriers() {
        let mut scattered =
            profile.accesses().filter(|&access| profile.pattern(access) == Pattern::Scattered).peekable();
        if scattered.peek().is_none() {
            return Choice::new(
                [(4 * lanes).min(64), 1],
                "it only streams, and several registers keep more loads in flight",
                None,
            );
        }
        if let Some(atomic) =
            scattered.find(|access| access.op.kind() == OpKind::Update && access.space() == Space::Device)
        {
            return Choice::scalar("it does little but this atomic, which has no vector form", Some(atomic.op));
        }
    }
    let waits = profile.loops().filter(|&op| profile.carried_bytes(op) > 0).max_by_key(|&op| registers(op));
    match waits.filter(|&op| 2 * registers(op) <= budget && lanes < 64) {
        Some(op) => Choice::new([2 * lanes, 1], "two registers in flight hide the latency of this loop", Some(op)),
        None => Choice::new([lanes, 1], "its values fill a SIMD register at that width", None),
    }
}

/// Prefers tall groups where rows share loads or cache lines, so that what they share stays in the cache.
pub fn arrange(profile: &Profile, [x, y]: [u32; 2]) {
    if profile.entry.grouping() != Grouping::Free {
        return;
    }
    if profile.column_access().is_some() {
        profile.entry.set_group_shape([64, 64, 1]);
    } else if y > 1 {
        profile.entry.set_group_shape([x, 16 * y, 1]);
    }
}
