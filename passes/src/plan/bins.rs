//! Whether the groups of a GPU accumulate into copies, and how many work-items then share one.

use super::Choice;
use super::profile::Profile;
use crate::analysis::bins::bins;
use crate::analysis::impossible;
use crate::target::allocated;
use hat_dialect::{Axis, Result, Schedule, Space};

/// The longest array that gets a copy, unless another length is asked for.
const WORDS: u32 = 2048;
/// The most words of one array that a work-item clears.
const MAX_OWN_WORDS: u32 = 16;
/// A kernel of this many ops does little but its atomics.
const FEW_OPS: usize = 100;
const THREADS: u32 = 256;
/// The work-items of a thread in such a kernel.
const LANES: u32 = 16;

/// The more work-items share a copy, the fewer atomics are passed on.
pub fn width<'c>(profile: &Profile<'_, 'c>, schedule: &Schedule) -> Option<Choice<'c>> {
    let is_light = profile.ops.len() <= FEW_OPS && profile.loops().next().is_none();
    let applies = is_light
        && schedule.bins != Some(0)
        && schedule.small_launch != Some(true)
        && allocated(profile.entry, Space::Thread) == 0;
    let atomic = bins(profile.entry).first().filter(|_| applies)?.atomics[0];
    let width = if profile.uses_id(Axis::Y) { [1, LANES] } else { [LANES, 1] };
    Some(Choice::new(width, "many work-items then share a copy of these bins", Some(atomic)))
}

/// Sets the bins, and the group with them. Bins that were asked for and that the kernel cannot have are an error.
pub fn choose<'c>(profile: &Profile<'_, 'c>, schedule: &mut Schedule) -> Result<'c> {
    let (entry, arrays, [x, y]) = (profile.entry, bins(profile.entry), schedule.sizes());
    let usual = if profile.uses_id(Axis::Y) { [64 * x, THREADS / 64 * y, 1] } else { [THREADS * x, y, 1] };
    let (words, group) = (schedule.bins.unwrap_or(WORDS), schedule.group.unwrap_or(usual));
    let why = match () {
        () if words == 0 => {
            schedule.bins = schedule.bins.filter(|_| !arrays.is_empty());
            return Ok(());
        }
        () if arrays.is_empty() => "it has no array of integers that it only accumulates into",
        // A launcher tests only the conditions of the plan for many.
        () if schedule.bins.is_none() && schedule.small_launch == Some(true) => "the launch is small",
        () if schedule.tile > Some(0) => "its groups have tiles or a crew",
        () if group[2] > 1 || words > MAX_OWN_WORDS * group[0] * group[1] => "its groups are too small, or not flat",
        () if 4 * u64::from(words) * arrays.len() as u64 > profile.target.threadgroup_budget => {
            "they do not fit in threadgroup memory"
        }
        () => {
            for array in arrays {
                let name = entry.0.param_name(array.buffer.position());
                array.atomics[0].remark(format!(
                    "each group accumulates into a copy of `{name}`, if that has up to {words} elements"
                ));
            }
            (schedule.bins, schedule.group) = (Some(words), Some(group));
            return Ok(());
        }
    };
    match (schedule.bins, arrays.first()) {
        (Some(_), _) => return Err(impossible(entry, entry.op(), format!("it can have no bins, since {why}"))),
        (None, Some(array)) => array.atomics[0].remark(format!("groups have no copy of this array: {why}")),
        (None, None) => {}
    }
    Ok(())
}
