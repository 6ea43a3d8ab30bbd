//! The cost model for CPUs: fill the SIMD registers, and keep several in flight where the code waits on itself.

mod scattered;

use super::profile::{Pattern, Profile, power_below};
use super::{Choice, refuse_keys};
use crate::analysis::accumulators::{accumulators, combination};
use crate::analysis::{
    Recurrences, Step, deciders, depends_on, impossible, is_invariant, is_read_only, sequential_accesses,
};
use crate::target::allocated;
use hat_dialect::{AtomicKind, Axis, For, MemoryAccess, Op, OpKind, Result, Schedule, Space};
use hat_runtime::Grouping;
use hat_runtime::abi::Combination;
use scattered::{is_best_scalar, narrow_rows, ragged_gathers, scattered_sums, without_checks};

/// A thread's arrays should stay in the second-level cache.
const MAX_THREAD_BYTES: u64 = 256 * 1024;
/// Beyond this many ops, further vectors or rows cost more compile time than they gain.
const MAX_UNROLLED_OPS: usize = 1000;
/// A kernel of this many ops waits for memory.
const FEW_OPS: usize = 32;
/// Each register of a divergent loop has a mask, and more than these would not stay in registers.
const MAX_MASKS: u32 = 4;
/// The rows of a group that shares a panel.
const PANEL_ROWS: u32 = 128;

pub fn width<'c>(profile: &Profile<'_, 'c>) -> Choice<'c> {
    if !profile.uses_id(Axis::X) {
        return Choice::scalar("nothing in it differs along x", None);
    }
    let lanes = profile.register_lanes();
    let fitting = power_below((MAX_THREAD_BYTES / allocated(profile.entry, Space::Thread).max(1)) as u32);
    if fitting < lanes {
        return Choice::new([fitting, 1], "its thread memory is large", None);
    }
    let model = Model { profile, lanes };
    let special = model.tile().or_else(|| model.chases()).or_else(|| model.rows()).or_else(|| model.columns());
    special
        .or_else(|| model.streams())
        .or_else(|| model.walks_columns())
        .or_else(|| model.counts())
        .or_else(|| model.latency())
        .unwrap_or_else(|| Choice::new([lanes, 1], "its values fill a SIMD register at that width", None))
}

/// The kinds of kernel for which one register of lanes is not best.
struct Model<'p, 'a, 'c> {
    profile: &'p Profile<'a, 'c>,
    lanes: u32,
}

impl<'c> Model<'_, '_, 'c> {
    /// The SIMD registers that one register of lanes takes for what a loop carries.
    fn registers(&self, op: Op<'c>) -> u32 {
        (self.profile.carried_bytes(op) * self.lanes).div_ceil(self.profile.target.vector_bytes).max(1)
    }

    /// The registers that all lanes may take for that.
    fn budget(&self) -> u32 {
        if self.profile.ops.len() > MAX_UNROLLED_OPS { 1 } else { self.profile.target.vector_registers / 2 }
    }

    fn is_scattered(&self, access: MemoryAccess<'c>) -> bool {
        self.profile.pattern(access) == Pattern::Scattered
    }

    fn is_regular(&self, op: Op<'c>) -> bool {
        !self.profile.accesses().any(|access| op.contains(access.op) && self.is_scattered(access))
    }

    /// Whether a loop is short and does little but wait for gathers.
    fn only_looks_up(&self, op: Op<'c>) -> bool {
        let is_short = is_innermost(op) && without_checks(op).len() <= 2 * FEW_OPS;
        is_short && op.find(OpKind::Write).is_empty() && !self.is_regular(op)
    }

    fn splits_id(&self) -> bool {
        let divisions = self.profile.ops.iter().filter(|op| matches!(op.kind(), OpKind::Div | OpKind::Rem));
        divisions
            .map(|op| op.operand(0))
            .any(|dividend| self.profile.step(dividend, Axis::X).stride().is_some_and(|stride| stride != 0))
    }

    /// Whether the launch is one long row. The rows of any other may be shorter than a wide thread.
    fn is_flat(&self) -> bool {
        !self.profile.uses_id(Axis::Y) && !self.profile.uses_id(Axis::Z) && !self.splits_id()
    }

    /// Whether LLVM can make the iterations of each innermost loop the lanes, and little is computed elsewhere.
    fn runs_along(&self, gains: impl Fn(For<'c>) -> bool) -> bool {
        let innermost: Vec<_> = self.profile.loops().filter(|&op| is_innermost(op)).collect();
        let is_outside = |op: &&Op<'c>| innermost.iter().all(|inner| !inner.contains(**op));
        let floats_outside = self.profile.ops.iter().filter(is_outside).filter(|op| is_float_arithmetic(op)).count();
        let suits = |&op: &Op<'c>| {
            op.kind() == OpKind::For && op.find(OpKind::If).is_empty() && folds_exactly(For(op)) && gains(For(op))
        };
        !self.profile.has_barriers() && floats_outside <= FEW_OPS / 2 && innermost.iter().all(suits)
    }

    /// A count of wide values that pass a test. Across work-items, the masks would be packed in each iteration.
    fn counts(&self) -> Option<Choice<'c>> {
        let profile = self.profile;
        let is_wide_test = |op: &Op<'c>| {
            let compares = matches!(op.kind(), OpKind::CmpI | OpKind::CmpF) && profile.varies(op.result(), Axis::X);
            compares && op.operand(0).ty().size() == 8
        };
        let gains = |op: For<'c>| {
            let ops = op.body().walk();
            let only_walks = ops.iter().filter_map(|&op| MemoryAccess::of(op)).count() == sequential_accesses(op).len();
            only_walks && !op.carried().is_empty() && ops.iter().filter(|op| is_wide_test(op)).count() >= 2
        };
        let op = profile.loops().find(|&op| is_innermost(op))?;
        let reason = "this loop folds integers in any order, which is faster along the loop than across work-items";
        (!profile.target.has_fast_masks && self.runs_along(gains)).then(|| Choice::scalar(reason, Some(op)))
    }

    fn tile(&self) -> Option<Choice<'c>> {
        let op = self.profile.contraction()?;
        let tile = power_below(self.budget() / self.registers(op));
        let room = self.profile.entry.fixed_local_size().map_or(2, |size| power_below(size[0] / self.lanes));
        let across = room.min(2).min(power_below(tile / 4));
        let width = [(self.lanes * across).min(64), (tile / across).min(8)];
        Some(Choice::new(width, "rows share the loads in this loop", Some(op)))
    }

    /// A short loop whose gather takes its address from the last one. A work-item alone would wait for each in turn.
    fn chases(&self) -> Option<Choice<'c>> {
        let is_link = |access: &MemoryAccess<'c>| {
            let Some(op) = access.op.parent().filter(|op| op.kind() == OpKind::For) else { return false };
            let is_short = without_checks(op).len() <= FEW_OPS && self.registers(op) == 1;
            is_short && self.is_scattered(*access) && depends_on(vec![access.offset], |source| source == access.op)
        };
        let access =
            self.profile.accesses().find(is_link).filter(|_| self.is_flat() && !self.profile.has_barriers())?;
        // Where the row is also written, as in a sort, one work-item alone would wait for its stores too.
        let walks = sequential_accesses(For(access.op.parent()?));
        if is_read_only(access) && walks.iter().any(|walk| walk.base == access.base) {
            return Some(Choice::scalar("this looks back into the row that the loop has just read", Some(access.op)));
        }
        let reason = "each of these gathers waits for the last, so many work-items take turns";
        Some(Choice::new([(4 * self.lanes).min(64), 1], reason, Some(access.op)))
    }

    /// Loops in which each work-item walks along a row of its own.
    fn rows(&self) -> Option<Choice<'c>> {
        if let Some(op) = ragged_gathers(self.profile) {
            let reason = "this loop mostly gathers, and its length differs between work-items";
            return Some(Choice::scalar(reason, Some(op)));
        }
        if let Some(op) = narrow_rows(self.profile) {
            let reason = "each work-item has its own row of bytes or halves here, which no instruction gathers";
            return Some(Choice::scalar(reason, Some(op)));
        }
        if let Some(op) = scattered_sums(self.profile) {
            return Some(Choice::scalar("its loop does little but this atomic, which has no vector form", Some(op)));
        }
        let walks_of = |op: Op<'c>| sequential_accesses(For(op)).into_iter().filter(|&walk| self.is_scattered(walk));
        // The windows of neighbours lie in the same rows.
        let is_window = |op: Op<'c>| {
            let is_inner = op.ancestors().skip(1).any(|outer| outer.kind().is_loop());
            let is_looked_up = depends_on(vec![For(op).lower()], |source| source.kind() == OpKind::Read);
            is_inner && !is_looked_up && self.profile.step(For(op).lower(), Axis::X) == Step::Varying
        };
        let walk =
            self.profile.loops().filter(|&op| op.kind() == OpKind::For && !is_window(op)).flat_map(walks_of).next()?;
        if self.runs_along(|op| walks_of(op.0).next().is_some()) {
            let reason = "each work-item walks a row here, which is faster along the row than across rows";
            return Some(Choice::scalar(reason, Some(walk.op)));
        }
        let reason = "each work-item walks a row here, and the cache holds only so many";
        // One register of doubles is enough, unless a loop also goes down columns.
        let is_column = |access: MemoryAccess<'c>| {
            let moves = |op: Op<'c>| op.kind().is_loop() && !is_invariant(access.offset, op);
            self.profile.pattern(access) == Pattern::Contiguous && access.op.parent().is_some_and(moves)
        };
        let most = if walk.ty().size() == 8 && !self.profile.accesses().any(is_column) { 8 } else { 16 };
        Some(Choice::new([self.lanes.min(most), 1], reason, Some(walk.op)))
    }

    /// Short loops in which each work-item walks down a column. A row is far from the next, so a visit should take much.
    fn walks_columns(&self) -> Option<Choice<'c>> {
        let profile = self.profile;
        let is_short = |op: Op<'c>| op.walk().len() <= 3 * FEW_OPS / 2;
        let is_light =
            profile.ops.len() <= MAX_UNROLLED_OPS / 2 && profile.loops().filter(|&op| is_innermost(op)).all(is_short);
        (self.is_flat() && is_light).then_some(())?;
        let leaps = |access: &MemoryAccess<'c>| {
            let Some(op) = access.op.parent().filter(|op| op.kind() == OpKind::For) else { return false };
            // Beside barriers, any other such loop only copies a tile.
            let is_outermost = !op.ancestors().skip(1).any(|outer| outer.kind().is_loop());
            let is_main = !profile.has_barriers() || (is_outermost && profile.carried_bytes(op) > 0);
            let is_far = || Recurrences::new(For(op)).growth(access.offset).zip(For(op).step().as_int()).is_none();
            is_main && is_innermost(op) && self.is_regular(op) && access.space() != Space::Threadgroup && is_far()
        };
        let access = profile.accesses().filter(|&access| profile.pattern(access) == Pattern::Contiguous).find(leaps)?;
        let count = power_below(self.budget() / profile.loops().map(|op| self.registers(op)).max()?);
        let reason = "each work-item walks a column here, and many share a pass over a row";
        Some(Choice::new([(count * self.lanes).min(64), 1], reason, Some(access.op)))
    }

    fn columns(&self) -> Option<Choice<'c>> {
        let access = self.profile.column_access().filter(|_| self.profile.ops.len() <= MAX_UNROLLED_OPS / 8)?;
        Some(Choice::new([self.lanes.min(16), 8], "this access is contiguous along y", Some(access.op)))
    }

    /// Kernels that do little but access memory.
    fn streams(&self) -> Option<Choice<'c>> {
        let profile = self.profile;
        (profile.ops.len() <= FEW_OPS && profile.loops().next().is_none() && !profile.has_barriers()).then_some(())?;
        // Lanes that update one place combine their values in registers.
        let is_total = |access: MemoryAccess<'c>| {
            let combines = || combination(access).is_some() || access.op.keyword::<AtomicKind>() == AtomicKind::Add;
            access.op.kind() == OpKind::Update && !profile.varies(access.offset, Axis::X) && combines()
        };
        let is_apart = |&access: &MemoryAccess<'c>| {
            let is_lookup = access.op.kind() == OpKind::Read && profile.step(access.offset, Axis::X) == Step::Varying;
            self.is_scattered(access) && !is_total(access) && !(is_lookup && self.is_flat())
        };
        let scattered = || profile.accesses().filter(is_apart);
        if scattered().next().is_none() {
            let reason = "it only streams, and several registers keep more loads in flight";
            return Some(Choice::new([(4 * self.lanes).min(64), 1], reason, None));
        }
        let is_locked = |&access: &MemoryAccess<'c>| {
            access.op.kind() == OpKind::Update && access.space() == Space::Device && combination(access).is_none()
        };
        let access = scattered().find(is_locked)?;
        Some(Choice::scalar("it does little but this atomic, which has no vector form", Some(access.op)))
    }

    fn latency(&self) -> Option<Choice<'c>> {
        let profile = self.profile;
        // Ops on bytes are quick.
        (self.lanes < profile.target.vector_bytes).then_some(())?;
        // A loop waits for what it carries, or for data to say where it ends.
        let ends_by_data =
            |op: Op<'c>| profile.is_divergent(op) && depends_on(deciders(op), |source| source.kind() == OpKind::Read);
        let waits = profile.loops().filter(|&op| profile.carried_bytes(op) > 0 || ends_by_data(op));
        let waits = waits.max_by_key(|&op| (self.registers(op), profile.carried_bytes(op) > 0));
        if let Some(op) = waits {
            // A long loop over integers keeps the processor busy as it is, and a wider thread would straddle rows.
            let is_busy = op.walk().len() > 3 * FEW_OPS && !carries_floats(op);
            (!(is_busy && self.splits_id())).then_some(())?;
            // A short loop that only computes is one chain of dependent ops, and so is a function of the math library.
            let is_chain = op.walk().len() <= FEW_OPS && !profile.accesses().any(|access| op.contains(access.op));
            let steps = op.walk().iter().filter(|op| op.kind() == OpKind::Fma).count();
            let is_long_chain =
                steps >= FEW_OPS / 4 && self.is_flat() && self.is_regular(op) && !profile.has_barriers();
            let has_room = |count: u32| count * self.registers(op) <= self.budget();
            let is_search = ends_by_data(op) && self.is_flat() && !profile.has_barriers() && self.only_looks_up(op);
            let count = if (is_chain && has_room(8)) || ((is_long_chain || is_search) && has_room(4)) { 4 } else { 2 };
            let reason = "several registers in flight hide the latency of this loop";
            let most = profile.mask_lanes().map_or(64, |lanes| (MAX_MASKS * lanes).clamp(self.lanes, 64));
            let width = [(count * self.lanes).min(most), 1];
            return (2 * self.registers(op) <= self.budget()).then(|| Choice::new(width, reason, Some(op)));
        }
        (profile.ops.len() <= MAX_UNROLLED_OPS / 2 && !profile.has_barriers()).then_some(())?;
        let reason = if profile.ops.iter().filter(|op| is_float_arithmetic(op)).count() > FEW_OPS / 2 {
            "two registers in flight hide the latency of its arithmetic"
        } else {
            let is_narrow = |access: MemoryAccess<'c>| access.op.kind() == OpKind::Read && access.ty().size() == 1;
            let is_straight = profile.ops.iter().all(|op| !op.kind().is_loop() && op.kind() != OpKind::Update);
            (is_straight && profile.accesses().any(is_narrow)).then_some(())?;
            "a register's worth of its bytes is little beside a thread's tests"
        };
        Some(Choice::new([2 * self.lanes, 1], reason, None))
    }
}

fn is_innermost(op: Op) -> bool {
    !op.walk()[1..].iter().any(|inner| inner.kind().is_loop())
}

fn carries_floats(op: Op) -> bool {
    op.block(0).arguments().iter().any(|carried| carried.ty().float().is_some())
}

fn is_float_arithmetic(op: &Op) -> bool {
    matches!(op.kind(), OpKind::Fma | OpKind::MulF | OpKind::AddF)
}

/// Whether all that a loop carries are integers that it updates by one op, in which the order does not matter. The
/// update may have a condition.
fn folds_exactly(op: For) -> bool {
    use OpKind::*;
    op.carried().into_iter().zip(op.body().terminator().operands()).all(|(carried, next)| {
        let choice = next.defined_by(Select).filter(|select| select.operand(2) == carried);
        let update = choice.map_or(next, |select| select.operand(1));
        let is_exact = |fold: &Op| matches!(fold.kind(), AddI | AndI | OrI | XOrI | MinSI | MinUI | MaxSI | MaxUI);
        let is_alone = carried.uses().len() == 1 + choice.iter().len();
        // A running count that the loop also uses is a chain.
        let is_private = choice.is_none() || (next.uses().len() == 1 && update.uses().len() == 1);
        update.op().filter(is_exact).is_some_and(|fold| fold.operands().contains(&carried)) && is_alone && is_private
    })
}

/// Completes a schedule that has its width. LLVM may vectorise only what the cost model left scalar.
pub fn arrange<'c>(profile: &Profile<'_, 'c>, schedule: &mut Schedule, is_width_given: bool) -> Result<'c> {
    let (entry, width @ [x, _]) = (profile.entry, schedule.sizes());
    refuse_keys(
        profile,
        &[
            ("batch", schedule.batch > Some(1)),
            ("bins", schedule.bins > Some(0)),
            ("tile", schedule.tile > Some(0)),
            ("groups_per_block", schedule.groups_per_block > Some(1)),
        ],
    )?;
    (schedule.tile, schedule.groups_per_block) = (None, None);
    for (accumulator, atomics) in accumulators(entry) {
        let name = entry.0.param_name(accumulator.param);
        let how = match accumulator.combination {
            Combination::FloatAdd => "one thread may do that alone, without locks",
            _ => "each thread may do that in a copy",
        };
        atomics[0].remark(format!("`{name}` is only accumulated into, so {how}"));
    }
    if entry.grouping() == Grouping::Free {
        schedule.group = schedule.group.or_else(|| group(profile, width));
    }
    let is_one_wide = schedule.group.is_some_and(|group| group[0] == x);
    if *schedule.panels.get_or_insert(is_one_wide) && !is_one_wide {
        return Err(impossible(entry, entry.op(), "panels need groups that are one thread wide"));
    }
    schedule.prefetch.get_or_insert(x >= 4);
    let is_left_scalar = !is_width_given && width == [1, 1];
    schedule.autovec.get_or_insert(is_left_scalar && !ragged_gathers(profile).is_some_and(is_best_scalar));
    Ok(())
}

/// Prefers tall groups where rows share loads or cache lines, so that what they share stays in the cache.
fn group(profile: &Profile, [x, y]: [u32; 2]) -> Option<[u32; 3]> {
    if profile.contraction().is_some() && x > 1 {
        Some([x, PANEL_ROWS, 1])
    } else if profile.column_access().is_some() {
        Some([64, 64, 1])
    } else {
        (y > 1).then_some([x, 16 * y, 1])
    }
}
