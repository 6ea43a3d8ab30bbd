//! Whether a kernel can have a schedule.

use super::control_depends_on;
use super::widths::possible_width;
use crate::Target;
use crate::target::allocated;
use hat_dialect::{Entry, Error, MemoryAccess, Op, OpKind, Result, Schedule, Space};
use hat_runtime::{Grouping, MAX_GROUP, MAX_LOCAL_SIZE};

/// The error for a schedule that a kernel cannot have.
pub fn impossible<'c>(entry: Entry<'c>, at: Op<'c>, why: impl std::fmt::Display) -> Error<'c> {
    at.error(format!("`{}` cannot have this schedule: {why}", entry.0.name()))
}

/// Refuses a width and a group that do not suit each other, the kernel or the target.
pub fn check_schedule<'c>(entry: Entry<'c>, schedule: &Schedule, target: &Target) -> Result<'c> {
    let (refuse, width @ [x, y]) = (|why: String| Err(impossible(entry, entry.op(), why)), schedule.sizes());
    let [most_x, most_y] = possible_width(entry, width, target);
    if [most_x, most_y] != width {
        return refuse(format!("its groups allow a width of {most_x}x{most_y}, not {x}x{y}"));
    }
    let Some([across, down, deep]) = schedule.group else { return Ok(()) };
    let threads = u64::from(across / x) * u64::from(down / y) * u64::from(deep);
    if entry.grouping() == Grouping::Observed {
        refuse("it observes its groups, so the launch chooses their size".into())
    } else if !across.is_multiple_of(x) || !down.is_multiple_of(y) {
        refuse(format!("a group of {across}x{down} is not made of whole threads of {x}x{y}"))
    } else if target.has_threads() && (threads > MAX_GROUP.into() || deep > MAX_LOCAL_SIZE[2]) {
        refuse(format!(
            "a group has {threads} threads, {deep} along z; the limits are {MAX_GROUP} and {}",
            MAX_LOCAL_SIZE[2]
        ))
    } else {
        Ok(())
    }
}

/// The threads of a group and the most groups that one block can hold, or why groups cannot share blocks.
pub fn sharing(entry: Entry, [x, y]: [u32; 2], target: &Target) -> std::result::Result<(u32, u32), &'static str> {
    let declared = entry.local_size().filter(|size| size[2] == 1 && entry.grouping() == Grouping::Observed);
    let [across, down, _] = declared.ok_or("only observed groups of a declared flat size can share a block")?;
    let threads = across.div_ceil(x) * down.div_ceil(y);
    if !threads.is_power_of_two() {
        return Err("groups can share a block only if each has a power of two of threads");
    }
    // Groups larger than a warp wait for each other too, so all must reach the same barriers.
    let differs = |op: Op| matches!(op.kind(), OpKind::GroupId | OpKind::GlobalId) || MemoryAccess::of(op).is_some();
    if threads > target.warp && control_depends_on(entry.op().find(OpKind::Barrier), differs) {
        return Err("its groups may reach different barriers, so they cannot share a block");
    }
    let fitting = target.threadgroup_budget / allocated(entry, Space::Threadgroup).next_multiple_of(16).max(1);
    Ok((threads, fitting.min((MAX_GROUP / threads).into()) as u32))
}
