//! Which launches get code for the values of their arguments: large ones in which these make a loop short, divide
//! ids, or leave rows unaligned for a GPU's wide accesses. And which products get code for a single row.

use super::profile::{Pattern, Profile};
use crate::analysis::axes::{Symbols, may_assume, may_change};
use crate::analysis::lengths::{length_before_break, most_written_out, usual_length};
use hat_dialect::{Axis, For, Op, OpKind, Schedule, While};
use hat_runtime::{Formula, Grouping, Input, Operator};

/// A launch with fewer work-items is unlikely to repay a compilation: for a short loop, and for the smaller gains.
const FOR_LOOPS: i64 = 1 << 12;
const FOR_SUBSCRIPTS: i64 = 1 << 20;
const FOR_ONE_ROW: i64 = 1 << 6;
/// These bound the launcher's work.
const MAX_CONDITIONS: usize = 8;
const MAX_CONDITION_SIZE: usize = 48;

/// The conditions on a launch, for a kernel that was asked for one schedule and got the other.
pub fn conditions(profile: &Profile, asked: &Schedule, chosen: &Schedule) -> Vec<Formula> {
    let entry = profile.entry;
    let needs_loops = asked.tile.max(asked.crew) > Some(0) || asked.panels == Some(true);
    if needs_loops || asked.specialize == Some(false) || !may_assume(entry) {
        return Vec::new();
    }
    let mut found = Vec::new();
    found.extend(short_loops(profile).map(|it| (it, FOR_LOOPS, "make this loop short")));
    if chosen.tile <= Some(0) && chosen.panels != Some(true) {
        found.extend(divisors(profile).map(|it| (it, FOR_SUBSCRIPTS, "give this divisor")));
        let rows = unaligned_rows(profile, chosen.sizes()[0]).into_iter().filter(|_| profile.loops().next().is_none());
        found.extend(rows.map(|it| (it, FOR_SUBSCRIPTS, "leave these rows unaligned")));
    }

    let is_argument = |input: &Input| match *input {
        Input::Integer { position, .. } => entry.0.params()[position].ty().is_integer(),
        _ => false,
    };
    let items = (0..3).fold(Formula::from(1), |items, axis| items * Input::Size(axis));
    let is_large = |least: i64| match asked.specialize {
        Some(true) => 1.into(),
        _ => Formula::from(least).at_most(items.clone()),
    };
    let mut conditions = Vec::new();
    // A GPU's tiles would be nearly empty.
    let is_open = profile.target.is_gpu() && may_change(entry) && asked.group.is_none() && asked.width.is_none();
    if let Some(op) = profile.contraction().filter(|_| is_open && asked.matrix.is_none()) {
        op.remark("a launch with one row gets code of its own");
        conditions.push(Formula::from(Input::Size(1)).at_most(1) * is_large(FOR_ONE_ROW));
    }
    for ((op, holds), least, what) in found {
        let (arguments, size) = (holds.inputs(), holds.size());
        let condition = holds * is_large(least);
        let is_new = !conditions.contains(&condition) && conditions.len() < MAX_CONDITIONS;
        if is_new && !arguments.is_empty() && arguments.iter().all(is_argument) && size <= MAX_CONDITION_SIZE {
            op.remark(format!("a large launch whose arguments {what} gets code of its own"));
            conditions.push(condition);
        }
    }
    conditions
}

fn is_positive(formula: Formula) -> Formula {
    Formula::from(1).at_most(formula)
}

fn short_loops<'c>(profile: &Profile<'_, 'c>) -> impl Iterator<Item = (Op<'c>, Formula)> {
    let mut symbols = Symbols::new();
    // Written out, a window that leaps from lane to lane would be many gathers under masks.
    let leaps = |op: Op<'c>| {
        op.kind() == OpKind::For && !matches!(profile.step(For(op).lower(), Axis::X).stride(), Some(0 | 1))
    };
    let gains = profile.target.is_gpu() || !profile.loops().any(leaps);
    // A CPU would have a loop over the group for each barrier that is written out.
    let suits = move |op: &Op| gains && (profile.target.is_gpu() || op.find(OpKind::Barrier).is_empty());
    profile.loops().filter(suits).filter_map(move |op| {
        let length = match op.kind() {
            OpKind::For => usual_length(For(op), &mut symbols)?,
            _ => length_before_break(While(op), &mut symbols)?,
        };
        Some((op, length.clone().at_most(most_written_out(op) as i64) * is_positive(length)))
    })
}

/// Division by a constant is a multiplication. One quotient for a whole row of lanes is cheap as it is.
fn divisors<'c>(profile: &Profile<'_, 'c>) -> impl Iterator<Item = (Op<'c>, Formula)> {
    let mut symbols = Symbols::new();
    let divisions = profile.ops.iter().filter(|op| matches!(op.kind(), OpKind::Div | OpKind::Rem));
    divisions.filter(|op| profile.target.is_gpu() && profile.varies(op.operand(0), Axis::X)).filter_map(move |&op| {
        let divisor = symbols.modular(op.operand(1), op.result().ty().bits()?);
        Some((op, is_positive(symbols.formula(&divisor)?)))
    })
}

/// Contiguous accesses, each with a condition under which some of its rows start between two threads of this width.
fn unaligned_rows<'c>(profile: &Profile<'_, 'c>, lanes: u32) -> Vec<(Op<'c>, Formula)> {
    let (mut symbols, mut found) = (Symbols::new(), Vec::new());
    let applies = profile.target.needs_alignment() && lanes > 1 && profile.entry.grouping() == Grouping::Free;
    for access in profile.accesses().filter(|&access| applies && profile.pattern(access) == Pattern::Contiguous) {
        let (offset, wide) = (symbols.modular(access.offset, 32), i64::from(lanes) * access.ty().size() as i64);
        for axis in 1..3 {
            let id = symbols.id(axis);
            let pitch = offset.coefficient(&id).and_then(|pitch| symbols.formula(&pitch));
            found.extend(pitch.map(|pitch| (access.op, is_positive(pitch.with(Operator::Rem, wide)))));
        }
    }
    found
}

/// An access whose rows are known to be so.
pub fn uneven_rows<'c>(profile: &Profile<'_, 'c>, lanes: u32) -> Option<Op<'c>> {
    unaligned_rows(profile, lanes).into_iter().find(|(_, holds)| *holds == 1.into()).map(|(op, _)| op)
}
