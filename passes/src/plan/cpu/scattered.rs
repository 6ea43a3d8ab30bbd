//! Loops that are made of accesses for each lane, so that vectors gain nothing.

use super::{FEW_OPS, carries_floats, is_innermost};
use crate::analysis::{Linear, Step, control_depends_on, deciders, depends_on, is_invariant, sequential_accesses};
use crate::plan::profile::{Pattern, Profile};
use hat_dialect::{Axis, For, MemoryAccess, Op, OpKind, Space, Value};
use rustc_hash::FxHashSet;

/// A loop with at most this many ops for each gather of words, those for its address among them, does little else.
const OPS_PER_GATHER: usize = 8;
/// How many of those a gather of bytes or halves costs, which goes lane by lane.
const NARROW_COST: usize = 3;
/// Lanes that lie at most so many elements apart are shuffled, not gathered.
const NEAR: u64 = 4;
/// How many ops deep a subscript is followed to the start of its row.
const MAX_DEPTH: u32 = 8;

/// An op and those in it, less the checks and what only they use.
pub fn without_checks(op: Op) -> Vec<Op> {
    let (mut ops, mut checking) = (op.walk(), FxHashSet::default());
    for &inner in ops.iter().rev() {
        let mut users = inner.results().into_iter().flat_map(|result| result.uses());
        if inner.kind() == OpKind::Check
            || (inner.is_pure() && !inner.is_terminator() && users.all(|user| checking.contains(&user.op)))
        {
            checking.insert(inner);
        }
    }
    ops.retain(|inner| !checking.contains(inner));
    ops
}

/// An atomic in a short loop, at a place of each work-item's own. It is on floats, or data decides who runs the loop.
pub fn scattered_sums<'c>(profile: &Profile<'_, 'c>) -> Option<Op<'c>> {
    let is_sum = |access: &MemoryAccess<'c>| {
        let in_short_loop = |op: Op| op.kind().is_loop() && without_checks(op).len() <= FEW_OPS;
        let is_sparse = |op: Op<'c>| {
            let reads_own = |source: Op<'c>| source.kind() == OpKind::Read && profile.varies(source.result(), Axis::X);
            op.parent().is_some_and(|outer| control_depends_on([outer], reads_own))
        };
        let is_atomic = access.op.kind() == OpKind::Update
            && (access.ty().float().is_some() || access.op.parent().is_some_and(is_sparse));
        is_atomic && profile.varies(access.offset, Axis::X) && access.op.parent().is_some_and(in_short_loop)
    };
    profile.accesses().find(is_sum).map(|access| access.op)
}

/// A loop whose length differs between work-items, and that mostly gathers, or moves elements about as a sort does.
pub fn ragged_gathers<'c>(profile: &Profile<'_, 'c>) -> Option<Op<'c>> {
    let has_barriers = profile.has_barriers();
    let only_gathers = |op: Op<'c>| {
        let (ops, gathers) = (without_checks(op).len(), gathers(profile, op));
        let moves = gathers.len() >= 2 && gathers.iter().any(|access| access.op.kind() == OpKind::Write);
        // Beside barriers such a loop usually fills a tile, and the work comes after it.
        let cost: usize = gathers.iter().map(|&access| if has_barriers { 1 } else { cost(access, op) }).sum();
        // One costly read decides only if its loop is all that the kernel has.
        let is_all = || profile.loops().count() == 1 && profile.ops.len() <= ops + 2 * FEW_OPS;
        let is_enough = match gathers[..] {
            [only] => only.op.kind() == OpKind::Read && cost >= 2 && is_all(),
            _ => true,
        };
        let is_uneven = || (moves && !descends(op)) || is_sparse_row(op);
        match op.kind() {
            OpKind::For => is_enough && ops <= OPS_PER_GATHER * cost && !merges(For(op)),
            _ => ops <= 2 * OPS_PER_GATHER * gathers.len() && !has_barriers && is_uneven(),
        }
    };
    profile.loops().find(|&op| profile.is_divergent(op) && only_gathers(op))
}

/// A loop that does little but access bytes or halves in each work-item's own row, and cannot transpose them.
/// Reads alone cost too little for that, unless they have a mask.
pub fn narrow_rows<'c>(profile: &Profile<'_, 'c>) -> Option<Op<'c>> {
    let only_gathers = |op: Op<'c>| {
        let is_even = op.kind() == OpKind::For && !profile.is_divergent(op);
        let walks = if is_even { sequential_accesses(For(op)) } else { Vec::new() };
        let is_slow = |access: &&MemoryAccess<'c>| {
            let is_walk = walks.iter().any(|walk| walk.op == access.op);
            let is_costly = (access.writes() || !is_even) && !is_walk && !is_invariant(access.offset, op);
            is_costly && is_narrow(**access, op) && is_in_own_row(profile, access.offset, MAX_DEPTH)
        };
        without_checks(op).len() <= OPS_PER_GATHER * NARROW_COST * gathers(profile, op).iter().filter(is_slow).count()
    };
    profile.loops().find(|&op| is_innermost(op) && only_gathers(op)).filter(|_| !profile.has_barriers())
}

/// Whether LLVM would lose by making vectors of such a loop, which is usually short. It would gather, or unroll a fold
/// of floats, which only adds branches that are hard to predict.
pub fn is_best_scalar<'c>(op: Op<'c>) -> bool {
    let mut reads = op.find(OpKind::Read).into_iter().filter_map(MemoryAccess::of);
    carries_floats(op) || reads.any(|read| follows_read(read.offset, op))
}

fn gathers<'c>(profile: &Profile<'_, 'c>, op: Op<'c>) -> Vec<MemoryAccess<'c>> {
    let is_gather = |&access: &MemoryAccess<'c>| {
        let stride = profile.step(access.offset, Axis::X).stride().filter(|_| access.op.kind() != OpKind::Update);
        let is_near = stride.is_some_and(|stride| (1..=NEAR * access.ty().size()).contains(&stride.unsigned_abs()));
        profile.pattern(access) == Pattern::Scattered && !is_near
    };
    op.walk().into_iter().filter_map(MemoryAccess::of).filter(is_gather).collect()
}

/// In gathers of words. Elements or subscripts of 64 bits take two instructions.
fn cost<'c>(access: MemoryAccess<'c>, op: Op<'c>) -> usize {
    let is_long = Linear::of(access.offset).terms.iter().all(|(term, _)| term.defined_by(OpKind::InRange).is_none());
    if is_narrow(access, op) { NARROW_COST } else { 1 + usize::from(access.ty().size() == 8 || is_long) }
}

/// A lookup does not count, since its table may fit in registers.
fn is_narrow<'c>(access: MemoryAccess<'c>, op: Op<'c>) -> bool {
    access.ty().size() < 4 && access.space() != Space::Thread && !computed_from_read(access.offset, op, MAX_DEPTH)
}

fn computed_from_read<'c>(value: Value<'c>, op: Op<'c>, depth: u32) -> bool {
    value.op().filter(|&inner| depth > 0 && op.contains(inner)).is_some_and(|inner| {
        inner.kind() == OpKind::Read || inner.operands().into_iter().any(|it| computed_from_read(it, op, depth - 1))
    })
}

/// Whether what a loop reads has any part in a value, be it through the loop's length.
fn follows_read<'c>(value: Value<'c>, op: Op<'c>) -> bool {
    depends_on(vec![value], |source| source.kind() == OpKind::Read && op.contains(source))
}

/// Whether a sum has a term that is the id times a length.
fn is_in_own_row<'c>(profile: &Profile<'_, 'c>, value: Value<'c>, depth: u32) -> bool {
    use OpKind::{AddI, ExtSI, ExtUI, InRange, IndexCast, IndexCastUI, MulI, SubI};
    let Some(op) = value.op().filter(|_| depth > 0 && profile.varies(value, Axis::X)) else { return false };
    let is_sum = matches!(op.kind(), AddI | SubI | MulI | InRange | IndexCast | IndexCastUI | ExtSI | ExtUI);
    let is_id = |operand| matches!(profile.step(operand, Axis::X), Step::Stride(_));
    (op.kind() == MulI && op.operands().into_iter().any(is_id))
        || (is_sum && op.operands().into_iter().any(|operand| is_in_own_row(profile, operand, depth - 1)))
}

/// Whether a loop branches on its data, for a length that data has no part in. Masks then spare many wrong guesses.
fn merges(op: For) -> bool {
    let is_even = !depends_on(vec![op.lower(), op.upper()], |source| source.kind() == OpKind::Read);
    let chooses = |branch: &Op| branch.blocks().iter().filter(|side| !side.body().is_empty()).count() == 2;
    is_even && op.0.find(OpKind::If).into_iter().filter(chooses).any(|branch| follows_read(branch.operand(0), op.0))
}

/// Whether a loop doubles or halves what it carries, as on the way through a heap. Work-items then leave it together.
fn descends(op: Op) -> bool {
    let carried = op.blocks().into_iter().flat_map(|block| block.arguments());
    carried.flat_map(|value| value.uses()).any(|user| match user.op.kind() {
        OpKind::MulI | OpKind::Div => user.op.operand(1).as_int() == Some(2),
        OpKind::ShLI | OpKind::ShRSI | OpKind::ShRUI => user.op.operand(1).as_int() == Some(1),
        _ => false,
    })
}

/// Whether a loop that may `break` has its start and its end from one array.
fn is_sparse_row<'c>(op: Op<'c>) -> bool {
    let mut starts = op.operands().into_iter().filter_map(|start| MemoryAccess::of(start.op()?));
    starts.any(|start| {
        let is_end =
            |end: MemoryAccess<'c>| end.op != start.op && end.base == start.base && is_invariant(end.offset, op);
        depends_on(deciders(op), |source| MemoryAccess::of(source).is_some_and(is_end))
    })
}
