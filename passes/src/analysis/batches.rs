//! Loops whose loads LLVM does not overlap by itself.

use super::folds::{Fold, Role};
use super::{Change, Uniformity, is_rare};
use hat_dialect::{Entry, For, MemoryAccess, OpKind, Space};

/// A longer body has enough to do while it waits.
const MAX_OPS: usize = 60;

/// The small inner loops whose terms read device memory, and that have checks, a step other than 1, or bounds that differ
/// between work-items.
pub fn candidates<'c>(entry: Entry<'c>) -> Vec<Fold<'c>> {
    let loops = entry.op().find(OpKind::For);
    let shapes = (!loops.is_empty()).then(|| Uniformity::of_flat(entry.0));
    let candidate = |op: For<'c>| {
        let ops = op.body().walk();
        let is_plain = ops.len() <= MAX_OPS && !ops.iter().any(|op| op.kind().is_loop() || op.kind().is_convergent());
        (is_plain && op.counter().ty().bits() >= Some(32) && !is_rare(op.0)).then_some(())?;
        let (fold, is_divergent) = (Fold::new(op), !shapes.as_ref()?.divergence(op.0).is_uniform());
        let terms = fold.part(Role::Term);
        let is_far = |read: MemoryAccess<'c>| {
            matches!(read.space(), Space::Device | Space::Constant)
                && fold.recurrences.change(read.offset) != Change::None
        };
        let loads =
            terms.iter().filter(|op| op.kind() == OpKind::Read).filter_map(|&op| MemoryAccess::of(op)).any(is_far);
        // A repeated term must leave memory as it was.
        let repeats = !terms.iter().flat_map(|op| op.walk()).filter_map(MemoryAccess::of).any(|it| it.writes());
        let is_held_up =
            is_divergent || op.step().as_int() != Some(1) || terms.iter().any(|op| op.kind() == OpKind::Check);
        (loads && repeats && is_held_up).then_some(fold)
    };
    loops.into_iter().map(For).filter_map(candidate).collect()
}
