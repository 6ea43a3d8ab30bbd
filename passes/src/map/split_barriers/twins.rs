//! Values that can take turns in one array, so that a branch around a barrier need not copy them.

use crate::analysis::Uniformity;
use hat_dialect::{Function, Op, OpKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// For each value that shares an array, the first that had it. A result of a branch takes the array of a value that
/// one side passes through, if nothing needs that later. So does what the other side computes after its last use.
pub fn find<'c>(
    function: Function<'c>,
    cuts: &FxHashSet<Op<'c>>,
    uniformity: &Uniformity<'c>,
) -> FxHashMap<Value<'c>, Value<'c>> {
    let (ops, mut firsts, mut taken) = (function.0.walk(), FxHashMap::default(), FxHashSet::default());
    let order: FxHashMap<_, _> = ops.iter().copied().zip(0..).collect();
    // Whether an op from the one after `op` up to `end` uses a value.
    let is_used_after = |value: Value<'c>, op: Op<'c>, end: Op<'c>| {
        let later = order[&op.next().expect("a terminator follows")]..=order[&end];
        value.uses().iter().any(|user| later.contains(&order[&user.op]))
    };
    let is_plain = |op: &Op<'c>| !cuts.contains(op) && op.kind() != OpKind::Alloc;
    for &branch in ops.iter().filter(|op| op.kind() == OpKind::If && cuts.contains(op)) {
        let block = branch.parent_block();
        for result in branch.results().into_iter().filter(|&result| !uniformity.is_uniform(result)) {
            let ends_here = |old: &Value<'c>| {
                let has_own_array = old.op().is_some_and(|op| !op.kind().is_loop());
                let is_own = old.block() == block && has_own_array && !uniformity.is_uniform(*old);
                is_own && !is_used_after(*old, branch, block.terminator()) && taken.insert(*old)
            };
            let Some(old) = result.incoming().into_iter().find(ends_here) else { continue };
            let first = *firsts.entry(old).or_insert(old);
            firsts.insert(result, first);
            for (side, new) in branch.blocks().into_iter().zip(result.incoming()) {
                let maker = new.op().filter(|op| op.parent_block() == side && is_plain(op));
                if maker.is_some_and(|op| !is_used_after(old, op, side.terminator())) && taken.insert(new) {
                    firsts.insert(new, first);
                }
            }
        }
    }
    firsts
}
