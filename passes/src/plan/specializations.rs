//! Which launches get code for the values of their arguments: the large ones in which these make a loop short.

use super::profile::Profile;
use crate::analysis::axes::{Symbols, may_assume};
use crate::analysis::lengths::{most_written_out, usual_length};
use hat_dialect::{For, OpKind, Schedule};
use hat_runtime::{Formula, Input};

/// A launch with fewer work-items is unlikely to repay a compilation.
const MIN_ITEMS: i64 = 1 << 12;
/// These bound the launcher's work.
const MAX_CONDITIONS: usize = 8;
const MAX_LENGTH_SIZE: usize = 24;

/// The conditions on a launch, for a kernel that is to have this schedule.
pub fn conditions(profile: &Profile, schedule: &Schedule) -> Vec<Formula> {
    let entry = profile.entry;
    let is_for_loops = schedule.tile.max(schedule.crew) > Some(0) || schedule.panels == Some(true);
    if is_for_loops || schedule.specialize == Some(false) || !may_assume(entry) {
        return Vec::new();
    }
    let is_argument = |input: &Input| match *input {
        Input::Integer { position, .. } => entry.0.params()[position].ty().is_integer(),
        _ => false,
    };
    let items = (0..3).fold(Formula::from(1), |items, axis| items * Input::Size(axis));
    let is_large = if schedule.specialize == Some(true) { 1.into() } else { Formula::from(MIN_ITEMS).at_most(items) };
    let (mut symbols, mut conditions) = (Symbols::new(), Vec::new());
    for op in profile.loops().filter(|op| op.kind() == OpKind::For && op.find(OpKind::Barrier).is_empty()) {
        let Some(length) = usual_length(For(op), &mut symbols) else { continue };
        let arguments = length.inputs();
        if arguments.is_empty() || !arguments.iter().all(is_argument) || length.size() > MAX_LENGTH_SIZE {
            continue;
        }
        op.remark("a large launch whose arguments make this loop short gets code of its own");
        let is_short = length.clone().at_most(most_written_out(op) as i64) * Formula::from(1).at_most(length);
        let condition = is_short * is_large.clone();
        if !conditions.contains(&condition) && conditions.len() < MAX_CONDITIONS {
            conditions.push(condition);
        }
    }
    conditions
}
