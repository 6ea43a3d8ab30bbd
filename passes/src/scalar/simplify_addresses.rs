//! `hat-simplify-addresses`: moves arithmetic from 32-bit subscripts to 64-bit offsets, where a back end can fold it.
//!
//! A subscript may wrap, so LLVM must compute each in full. But one that is in range has not wrapped. Its constant
//! part becomes a displacement, which also makes neighbouring accesses share an address; and in a loop that uses it
//! every time round, it becomes a start plus a 64-bit step.

use crate::analysis::stage::work_item_functions;
use crate::analysis::{Change, Linear, Recurrences, Uniformity};
use crate::step::Step;
use hat_dialect::{Axis, Block, Builder, For, Function, MemoryAccess, OpKind, Sign, Stage, Value};
use rustc_hash::FxHashSet;

pub static PASS: Step = Step {
    name: "hat-simplify-addresses",
    summary: "Turn constants and loop counters in subscripts into displacements and steps",
    needs: Stage::Checked,
    run: |root, _| {
        work_item_functions(root).into_iter().for_each(simplify);
        Ok(())
    },
    ..Step::PLAIN
};

/// Well inside the margin of `hat.in_range`.
const MAX_DISPLACEMENT: u64 = 1 << 16;
/// A subscript is compared with this many earlier ones, which keeps long blocks linear.
const WINDOW: usize = 64;

fn simplify(function: Function) {
    let shapes = Uniformity::of_flat(function);
    let mut own_starts = shapes.computed_from_ids(function);
    own_starts.retain(|&value| shapes.shape(value).along(Axis::X) != crate::analysis::Step::Uniform);
    function.0.walk().into_iter().flat_map(|op| op.blocks()).for_each(|block| rewrite_offsets(block, &own_starts));
    function.0.erase_dead_code();
}

/// `own_starts` are the values that follow from ids and differ along x.
fn rewrite_offsets<'c>(block: Block<'c>, own_starts: &FxHashSet<Value<'c>>) {
    let recurrences = (block.parent().kind() == OpKind::For).then(|| Recurrences::new(For(block.parent())));
    let mut known: Vec<(Linear, Value)> = Vec::new();
    for access in block.ops().into_iter().filter_map(MemoryAccess::of) {
        let (b, mut offset) = (Builder::before(access.op), Linear::of(access.offset));
        let mut changed = false;
        for (term, factor) in &mut offset.terms {
            let Some(subscript) = term.defined_by(OpKind::InRange).map(|op| op.operand(0)) else { continue };
            let sum = Linear::of(subscript);
            if sum.constant.unsigned_abs() > MAX_DISPLACEMENT {
                continue;
            }
            let earlier = known.iter().rev().take(WINDOW).find(|(other, _)| other.has_terms_of(&sum));
            *term = earlier.map(|&(_, value)| value).unwrap_or_else(|| {
                let stepped = recurrences
                    .as_ref()
                    .and_then(|recurrences| stepped(b, subscript, sum.constant, recurrences, own_starts));
                let value = stepped.unwrap_or_else(|| in_range(b, sum.build_terms(b, subscript.ty())));
                known.push((sum.clone(), value));
                value
            });
            offset.constant = offset.constant.wrapping_add(sum.constant.wrapping_mul(*factor));
            changed = true;
        }
        if changed {
            access.op.set_operand(1, b.add_int(offset.build_terms(b, access.offset.ty()), offset.constant));
        }
    }
}

fn in_range<'c>(b: Builder<'c>, subscript: Value<'c>) -> Value<'c> {
    b.value(OpKind::InRange, &[subscript], b.ir().index())
}

/// `subscript - constant` as its value in the first iteration, plus a step for each one since.
fn stepped<'c>(
    b: Builder<'c>,
    subscript: Value<'c>,
    constant: i64,
    recurrences: &Recurrences<'c>,
    own_starts: &FxHashSet<Value<'c>>,
) -> Option<Value<'c>> {
    let (op, index) = (recurrences.op, b.ir().index());
    // With a step of 1 the counter cannot wrap, and so it counts the iterations.
    (recurrences.change(subscript) == Change::Linear && op.step().as_int() == Some(1)).then_some(())?;
    let before = Builder::before(op.0).at(b.location());
    let (first, step) = recurrences.first_and_step(before, subscript);
    let start = in_range(before, Linear::of(before.add_int(first, -constant)).rebuild(before, first.ty()));
    let step = before.resize(Sign::Signed, step, index);
    let wide = |value| b.resize(op.sign(), value, index);
    // Only the narrow difference is known to be the same for work-items that start apart.
    let iterations = match own_starts.contains(&op.lower()) {
        true => b.resize(Sign::Unsigned, b.sub(op.counter(), op.lower()), index),
        false => b.sub(wide(op.counter()), wide(op.lower())),
    };
    Some(b.add(start, b.mul(iterations, step)))
}
