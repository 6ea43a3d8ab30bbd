//! The cost model for GPUs. Widening takes threads away, so it needs a reason: wide accesses, or shared loads.

use super::crews::Crews;
use super::profile::{Pattern, Profile, power_below};
use super::{Choice, bins, refuse_keys, specializations, tiles};
use crate::analysis::contractions::{Factor, Sharers, loop_around};
use crate::analysis::searches::Search;
use crate::analysis::{Step, batches, impossible, sharing};
use crate::target::{TEAM, allocated};
use hat_dialect::{Axis, MemoryAccess, Op, OpKind, Result, Schedule, Space};
use hat_runtime::Grouping;

const BLOCK_THREADS: u32 = 256;
/// The bytes of a thread's registers that the values carried by a loop may take.
const TILE_BYTES: u32 = 256;
/// A larger kernel is bound by arithmetic, and would only run out of registers.
const MAX_OPS: usize = 600;
/// With this many reads of one array, neighbours have many loads in common.
const MANY_READS: usize = 9;
/// With at most this many work-items, large register tiles would leave multiprocessors without a group.
const SMALL_PRODUCT: u64 = 1 << 21;
/// With at most this many, the GPU has room for all of them at once, and none to spare for widening.
const RESIDENT: u64 = 1 << 18;
/// With at most this many, each scheduler has one warp even if that is half full. Scattered accesses then go faster.
const SPARSE: u64 = 1 << 13;
/// The iterations whose loads are in flight together.
const BATCH: u32 = 8;
/// A loop with more ops would run out of registers with so many.
const SHORT_BODY: usize = 36;
/// With this many reads of one array, and up to so many ops, rows gain from being in one thread.
const SOME_READS: usize = 4;
const MAX_ROW_OPS: usize = 1000;
/// Accesses that are at most this many bytes apart share their sectors of memory.
const MAX_NEAR: u64 = 16;

/// Up to how many work-items a launch is better served by another schedule, if any is.
pub fn small_launch(profile: &Profile, crews: Option<&Crews>) -> Option<u64> {
    if common_loop(profile).is_some() {
        return Some(RESIDENT);
    }
    let in_rows = profile.read_that_rows_share().or(window_loop(profile));
    let widened = profile.contraction().map(|_| SMALL_PRODUCT).or(in_rows.map(|_| RESIDENT));
    let plain = widened.or(loops_along_x(profile).then_some(SPARSE));
    crews.and_then(|crews| crews.few(profile)).or(plain.filter(|_| profile.entry.grouping() == Grouping::Free))
}

fn loops_along_x(profile: &Profile) -> bool {
    let ids = [Axis::X, Axis::Y, Axis::Z].map(|axis| profile.uses_id(axis));
    ids == [true, false, false] && profile.loops().next().is_some()
}

pub fn width<'c>(profile: &Profile<'_, 'c>, is_small: bool) -> Choice<'c> {
    let entry = profile.entry;
    if allocated(entry, Space::Thread) > 0 {
        return Choice::scalar("it has arrays in thread memory", None);
    }
    if let Some(read) = window(profile).filter(|_| profile.ops.len() <= MAX_ROW_OPS) {
        return Choice::new([1, 4], "rows may share reads like this one, and overlap the others", Some(read));
    }
    if let Some(op) = profile.contraction().filter(|op| op.results().iter().any(|result| result.ty().is_bool())) {
        return Choice::scalar("a thread has few registers for the truth values that this loop carries", Some(op));
    }
    if let Some(op) = convolution(profile) {
        // Eight rows and their checks do not fit in a thread's registers.
        let large = if profile.has_checks() { [2, 4] } else { [1, 8] };
        return Choice::new(if is_small { [1, 4] } else { large }, "rows share the many loads in this loop", Some(op));
    }
    // Rows have the arithmetic on a window's counters in common.
    if profile.ops.len() > if window_loop(profile).is_some() { MAX_ROW_OPS } else { MAX_OPS } {
        return Choice::scalar("it is long enough to be bound by arithmetic", None);
    }
    if let Some(op) = profile.loops().find(|&op| profile.is_divergent(op)) {
        return Choice::scalar("work-items leave this loop at different times", Some(op));
    }
    if entry.grouping() == Grouping::Observed {
        return in_groups(profile);
    }
    if let Some(op) = profile.contraction() {
        let tile = power_below(TILE_BYTES / profile.carried_bytes(op).max(4));
        let width = [tile.min(4), (tile / 4).clamp(1, if is_small { 4 } else { 16 })];
        return Choice::new(width, "rows share the loads in this loop", Some(op));
    }
    if let Some(op) = profile.read_that_rows_share().filter(|_| !is_small) {
        return Choice::new([1, 4], "rows share this read", Some(op));
    }
    if let Some(op) = window_loop(profile).filter(|_| !is_small) {
        return Choice::new([1, 2], "two rows keep more loads of this loop in flight", Some(op));
    }
    if let Some(op) = common_loop(profile).filter(|_| !is_small) {
        return Choice::new([2, 2], "all work-items share the loads in this loop", Some(op));
    }
    if let Some(op) = profile.loops().next() {
        return Choice::scalar("a launch with this loop may be too small to spare threads", Some(op));
    }
    match (streaming(profile, 16), profile.most_reads_of_one_array()) {
        (Choice { width: [x, _], .. }, _) if let Some(op) = specializations::uneven_rows(profile, x) => {
            Choice::new([1, 4], "its rows are not aligned for wide accesses, but their loads can overlap", Some(op))
        }
        (Choice { width: [x @ 2..=4, 1], .. }, Some((MANY_READS.., read))) if profile.uses_id(Axis::Y) => {
            Choice::new([x, 2], "neighbours may share many reads like this one", Some(read))
        }
        (choice, _) => choice,
    }
}

/// One of several reads of an image in a kernel without loops, which cannot have wide accesses but stores densely.
fn window<'c>(profile: &Profile<'_, 'c>) -> Option<Op<'c>> {
    let is_plain = profile.entry.grouping() == Grouping::Free && profile.loops().next().is_none();
    let is_scattered = profile.accesses().any(|access| profile.pattern(access) == Pattern::Scattered);
    let is_dense = |store: MemoryAccess<'c>| {
        profile.step(store.offset, Axis::X).stride().is_some_and(|bytes| bytes.unsigned_abs() <= MAX_NEAR)
    };
    let applies = is_plain
        && is_scattered
        && profile.uses_id(Axis::Y)
        && profile.accesses().filter(|it| it.writes()).all(is_dense);
    applies.then(|| profile.most_reads_of_one_array())?.filter(|&(count, _)| count >= SOME_READS).map(|(_, read)| read)
}

/// A product whose loop has many reads. Most ops around it are the checks for those.
fn convolution<'c>(profile: &Profile<'_, 'c>) -> Option<Op<'c>> {
    let is_plain = profile.entry.grouping() == Grouping::Free && !profile.loops().any(|op| profile.is_divergent(op));
    let suits = |op: &Op| op.find(OpKind::Read).len() > MANY_READS && op.walk().len() <= MAX_OPS;
    profile.contraction().filter(|op| is_plain && profile.ops.len() <= 4 * MAX_OPS && suits(op))
}

/// A loop over a window, whose rows may be those of the neighbour along y.
fn window_loop<'c>(profile: &Profile<'_, 'c>) -> Option<Op<'c>> {
    let slides =
        |read: &Factor<'c>| read.sharers == Sharers::None && profile.pattern(read.access) == Pattern::Contiguous;
    profile.factors().find(slides).map(|read| read.repeater)
}

/// A loop that reads the same for each point of a plane.
fn common_loop<'c>(profile: &Profile<'_, 'c>) -> Option<Op<'c>> {
    let is_plain = profile.entry.grouping() == Grouping::Free && !profile.loops().any(|op| profile.is_divergent(op));
    let applies = is_plain && profile.uses_id(Axis::Y) && only_computes_in_loops(profile);
    profile.factors().next().filter(|_| applies).map(|read| read.repeater)
}

/// The width at which the largest elements in device memory make the widest access.
fn streaming<'c>(profile: &Profile<'_, 'c>, most: u32) -> Choice<'c> {
    let accesses = || profile.accesses().filter(|access| access.space() != Space::Threadgroup);
    let scattered = || accesses().filter(|&access| profile.pattern(access) == Pattern::Scattered);
    // Scattered reads gain nothing, but are in flight together.
    let column = profile.column_access().filter(|access| access.space() != Space::Threadgroup);
    if let Some(access) = scattered().find(|access| access.writes()).or(column) {
        return Choice::scalar("neighbouring work-items do not access neighbouring elements here", Some(access.op));
    }
    let most = if scattered().next().is_some() { most.min(4) } else { most };
    let contiguous = accesses().filter(|&access| profile.pattern(access) == Pattern::Contiguous);
    match contiguous.map(|access| access.ty().size() as u32).max() {
        Some(size) => {
            Choice::new([(profile.target.vector_bytes / size).min(most), 1], "that makes its accesses wide", None)
        }
        None => Choice::scalar("it has no access that could be wide", None),
    }
}

/// A kernel that observes its groups keeps about a warp for each. More than 4 lanes would meet in the banks of
/// threadgroup memory.
fn in_groups<'c>(profile: &Profile<'_, 'c>) -> Choice<'c> {
    let Some(size @ [across, down, _]) = profile.entry.local_size() else {
        return Choice::scalar("it observes groups but declares no local size", None);
    };
    let picks_lane = |op: &&Op<'c>| {
        op.kind() == OpKind::Subgroup && op.operands().get(1).is_some_and(|&lane| profile.varies(lane, Axis::X))
    };
    if let Some(&op) = profile.ops.iter().find(picks_lane) {
        return Choice::scalar("each lane would have to read all those of another thread here", Some(op));
    }
    let spare = power_below(size.iter().product::<u32>() / profile.target.warp);
    let x = spare.min(1 << across.trailing_zeros()).min(4);
    if let Some(op) = profile.contraction() {
        let fitting = power_below(TILE_BYTES / profile.carried_bytes(op).max(4));
        let (x, y) = (x.min(fitting), (2 * spare / x).min(1 << down.trailing_zeros()).min(4));
        return Choice::new([x, y.min(fitting / x)], "rows share the loads in this loop", Some(op));
    }
    let is_irregular = |&access: &MemoryAccess<'c>| {
        let matters = access.space() == Space::Threadgroup || loop_around(access.op).is_some();
        matters && access.op.kind() != OpKind::Update && profile.step(access.offset, Axis::X) == Step::Varying
    };
    match profile.accesses().find(is_irregular) {
        Some(access) => Choice::scalar("each lane would need an access of its own here", Some(access.op)),
        None => streaming(profile, x),
    }
}

/// Completes a schedule that has its width. `small_launch` is the size up to which a launch counts as small.
pub fn arrange<'c>(profile: &Profile<'_, 'c>, schedule: &mut Schedule, small_launch: Option<u64>) -> Result<'c> {
    let for_cpus = [("prefetch", schedule.prefetch), ("panels", schedule.panels), ("autovec", schedule.autovec)];
    refuse_keys(profile, &for_cpus.map(|(key, value)| (key, value == Some(true))))?;
    (schedule.prefetch, schedule.panels, schedule.autovec) = (None, None, None);
    if schedule.crew <= Some(0) {
        tiles::choose(profile, schedule)?;
    }
    if schedule.batch.is_none() && schedule.sizes() == [1, 1] {
        let folds = batches::candidates(profile.entry).into_iter().map(|fold| fold.op.0);
        let searches = Search::all(profile.entry).into_iter().map(|search| search.op.0);
        let longest = folds.chain(searches).map(|op| op.walk().len()).max();
        schedule.batch = longest.map(|ops| if ops > SHORT_BODY { BATCH / 2 } else { BATCH });
    }
    bins::choose(profile, schedule)?;
    if profile.entry.grouping() == Grouping::Free && schedule.group.is_none() {
        let is_sparse = schedule.small_launch == Some(true) && small_launch == Some(SPARSE);
        schedule.group = Some(group(profile, schedule.sizes(), is_sparse));
    }
    schedule.groups_per_block = groups_per_block(profile, schedule)?;
    Ok(())
}

fn group(profile: &Profile, [x, y]: [u32; 2], is_sparse: bool) -> [u32; 3] {
    // Threads with many registers fill a multiprocessor better in small groups.
    let threads = if [x, y] == [1, 1] && profile.ops.len() <= MAX_OPS { BLOCK_THREADS } else { BLOCK_THREADS / 2 };
    let [across, down] = match (profile.entry.is_once(), profile.uses_id(Axis::Y)) {
        (true, _) => [1, 1],
        (_, false) if is_sparse => [profile.target.warp / 2, 1],
        (_, false) => [threads, 1],
        // A warp then covers whole sectors of memory along both axes.
        _ if x == 1 && profile.column_access().is_some() => [8, threads / 8],
        // A small square wastes few threads at the edges, and its work-items tend to branch alike.
        _ if [x, y] == [1, 1] && only_computes_in_loops(profile) => [8, 8],
        // Each row of a group begins and ends within a sector of memory, so these should be few.
        _ if x == 1 && y > 1 && profile.loops().next().is_none() => [2 * TEAM, threads / (2 * TEAM)],
        _ => [TEAM, threads / TEAM],
    };
    [across * x, down * y, 1]
}

fn only_computes_in_loops(profile: &Profile) -> bool {
    let mut repeated = profile.accesses().filter(|&access| loop_around(access.op).is_some());
    profile.loops().next().is_some() && repeated.all(|access| profile.pattern(access) == Pattern::Uniform)
}

/// A GPU starts about one block per clock and holds few per multiprocessor, so small groups do better together.
fn groups_per_block<'c>(profile: &Profile<'_, 'c>, schedule: &Schedule) -> Result<'c, Option<u32>> {
    let (entry, target) = (profile.entry, profile.target);
    let room = match schedule.tile {
        Some(1..) => Err("groups with tiles do not share a block"),
        _ => sharing(entry, schedule.sizes(), target),
    };
    let (threads, groups) = match (room, schedule.groups_per_block) {
        (Err(_), None | Some(1)) => return Ok(None),
        (Err(why), _) => return Err(impossible(entry, entry.op(), why)),
        (Ok((_, most)), Some(asked)) if asked > most.max(1) || !asked.is_power_of_two() => {
            return Err(impossible(
                entry,
                entry.op(),
                format!("a block holds a power of two of its groups, up to {most}"),
            ));
        }
        (Ok((threads, _)), Some(asked)) => (threads, asked),
        (Ok((threads, _)), None) => {
            let fitting = target.threadgroup_budget / allocated(entry, Space::Threadgroup).next_multiple_of(16).max(1);
            // Larger groups wait for each other at each barrier.
            let waits_often = profile.loops().any(|op| !op.find(OpKind::Barrier).is_empty());
            let (block, fitting) = match threads <= target.warp {
                true => (BLOCK_THREADS / 2, fitting),
                false if waits_often && threads >= BLOCK_THREADS / 2 => (threads, fitting),
                false => (BLOCK_THREADS, fitting / 2),
            };
            (threads, power_below((block / threads).min(fitting.min(16) as u32)))
        }
    };
    if groups > 1 {
        let barriers =
            if threads <= target.warp && profile.has_barriers() { ", and barriers wait for a warp only" } else { "" };
        entry.op().remark(format!("{groups} groups share a block{barriers}"));
    }
    Ok(Some(groups))
}
