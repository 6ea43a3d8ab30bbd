//! `hat-flatten-branches`: turns branches that only compute a little into selects.
//!
//! A read that repeats one before the branch is first replaced by it, where the kernel never writes that memory.
//! What both sides of any branch compute is computed before it, so that their subscripts can be compared.
//! A branch with any other access, a check or a costly op is left alone.

use crate::analysis::stage::work_item_functions;
use crate::analysis::{is_read_only, is_trivial};
use crate::step::Step;
use hat_dialect::{Block, Builder, Function, MemoryAccess, Op, OpKind, Stage, Type, Value};
use rustc_hash::FxHashMap;

pub static PASS: Step = Step {
    name: "hat-flatten-branches",
    summary: "Reuse reads of constant memory, and turn small pure branches into selects",
    needs: Stage::Checked,
    run: |root, _| {
        work_item_functions(root).into_iter().for_each(flatten);
        Ok(())
    },
    ..Step::PLAIN
};

fn flatten(function: Function) {
    reuse_reads(function.body(), &mut FxHashMap::default());
    for op in function.0.find(OpKind::If).into_iter().rev() {
        hoist_common(op);
        if !op.results().is_empty() && op.blocks().into_iter().all(is_trivial) {
            let b = Builder::before(op);
            let [yes, no] = [0, 1].map(|side| b.take_block(op.block(side), &[]));
            op.replace(&yes.into_iter().zip(no).map(|(yes, no)| select(b, op.operand(0), yes, no)).collect::<Vec<_>>());
        }
    }
}

fn hoist_common<'c>(branch: Op<'c>) {
    let [yes, no] = branch.blocks()[..] else { return };
    let is_plain =
        |op: &Op| op.is_pure() && op.region_count() == 0 && !matches!(op.kind(), OpKind::Other | OpKind::Custom);
    let key = |op: Op<'c>| (op.kind(), op.operands(), op.result_types(), op.attrs());
    let theirs: FxHashMap<_, _> = yes.body().into_iter().filter(is_plain).map(|op| (key(op), op)).collect();
    for op in no.body().into_iter().filter(is_plain) {
        if let Some(&twin) = theirs.get(&key(op)) {
            if twin.parent() == Some(branch) {
                Builder::before(branch).take(twin);
            }
            op.replace(&twin.results());
        }
    }
}

/// Conditions stay logic, which the analyses see through.
fn select<'c>(b: Builder<'c>, condition: Value<'c>, yes: Value<'c>, no: Value<'c>) -> Value<'c> {
    match (yes.ty().is_bool(), yes.as_int(), no.as_int()) {
        (true, _, Some(0)) => b.and(condition, yes),
        (true, Some(-1), _) => b.or(condition, no),
        _ => b.select(condition, yes, no),
    }
}

fn reuse_reads<'c>(block: Block<'c>, earlier: &mut FxHashMap<(Value<'c>, Value<'c>, Type<'c>), Value<'c>>) {
    let mut own = Vec::new();
    for op in block.ops() {
        op.blocks().into_iter().for_each(|inner| reuse_reads(inner, earlier));
        let Some(read) = MemoryAccess::of(op).filter(|&access| !access.writes() && is_read_only(access)) else {
            continue;
        };
        let key = (read.base, read.offset, read.ty());
        match earlier.get(&key) {
            Some(&value) => op.replace(&[value]),
            None => {
                earlier.insert(key, op.result());
                own.push(key);
            }
        }
    }
    for key in own {
        earlier.remove(&key);
    }
}
