//! Rules on `scf.if`.

use super::{negation_of, redirect};
use hat_dialect::{Block, Builder, Function, If, Mapping, Op, OpKind, Value};
use rustc_hash::FxHashMap;

fn branch(op: Op) -> Option<If> {
    (op.kind() == OpKind::If).then_some(If(op))
}

fn side(op: If, taken: bool) -> Option<Block> {
    if taken { Some(op.then_block()) } else { op.else_block() }
}

/// A branch on a constant is the side that it takes.
pub fn decided(op: Op) -> bool {
    let Some(holds) = branch(op).and_then(|op| op.condition().as_int()) else { return false };
    op.replace(&side(If(op), holds != 0).map(|block| Builder::before(op).take_block(block, &[])).unwrap_or_default());
    true
}

/// A result that neither side computes is a select.
pub fn results(op: Op) -> bool {
    let Some(branch) = branch(op) else { return false };
    op.results().into_iter().fold(false, |changed, result| {
        let [yes, no] = result.incoming()[..] else { return changed };
        let is_ready = !yes.is_inside(op) && !no.is_inside(op);
        (is_ready && redirect(result, || Builder::before(op).select(branch.condition(), yes, no))) || changed
    })
}

pub fn empty_else(op: Op) -> bool {
    let idle = branch(op).and_then(If::else_block).filter(|block| block.first().is_some_and(Op::is_terminator));
    idle.filter(|_| op.results().is_empty()).map(Block::erase).is_some()
}

/// `if a { if b { … } }` is `if a && b { … }`.
pub fn nested(op: Op) -> bool {
    let one_sided = |op| branch(op).filter(|branch| branch.else_block().is_none());
    let Some(inner) = one_sided(op).and_then(|outer| one_sided(outer.then_block().first()?)) else { return false };
    if !inner.0.next().is_some_and(Op::is_terminator) {
        return false;
    }
    let b = Builder::before(op);
    inner.0.set_operand(0, b.and(op.operand(0), inner.condition()));
    b.take(inner.0);
    op.erase();
    true
}

/// Branches in a row on one condition, or on a condition and its negation, are one branch.
pub fn adjacent(op: Op) -> bool {
    let Some(first) = branch(op) else { return false };
    let condition = first.condition();
    let agrees = |op| {
        let theirs = branch(op)?.condition();
        let opposite = negation_of(theirs) == Some(condition) || negation_of(condition) == Some(theirs);
        (theirs == condition || opposite).then_some((If(op), !opposite))
    };
    let run: Vec<_> = std::iter::successors(agrees(op), |(last, _)| agrees(last.0.next()?)).collect();
    if run.len() < 2 {
        return false;
    }
    let mut merged = Builder::before(op).if_else(condition, |b, taken| {
        // A later branch sees the results that the earlier ones have on this side.
        let (mut mapping, mut all) = (Mapping::default(), Vec::new());
        for &(member, same) in &run {
            let Some(block) = side(member, taken == same) else { continue };
            for user in block.walk() {
                (0..user.operand_count()).for_each(|at| user.set_operand(at, mapping.get(user.operand(at))));
            }
            let yielded = b.take_block(block, &[]);
            mapping.set_all(&member.0.results(), &yielded);
            all.extend(yielded);
        }
        all
    });
    for (member, _) in run.into_iter().rev() {
        member.0.replace(&merged.split_off(merged.len() - member.0.results().len()));
    }
    true
}

/// Within a side of a branch, its condition is a constant, and so is the memory that it has chosen.
pub fn propagate_conditions(function: Function) -> bool {
    fn visit<'c>(block: Block<'c>, known: &mut FxHashMap<Value<'c>, bool>, top: Builder<'c>) -> bool {
        let mut changed = false;
        for op in block.ops() {
            for (position, operand) in op.operands().into_iter().enumerate() {
                if let Some(&holds) = known.get(&operand) {
                    op.set_operand(position, top.bool(holds));
                    changed = true;
                } else if let Some(select) =
                    operand.defined_by(OpKind::Select).filter(|_| operand.ty().space().is_some())
                    && let Some(&holds) = known.get(&select.operand(0))
                {
                    op.set_operand(position, select.operand(if holds { 1 } else { 2 }));
                    changed = true;
                }
            }
            let condition = branch(op).map(If::condition).filter(|condition| condition.as_int().is_none());
            for (side, inner) in op.blocks().into_iter().enumerate() {
                known.extend(condition.map(|condition| (condition, side == 0)));
                changed |= visit(inner, known, top);
            }
            condition.into_iter().for_each(|condition| _ = known.remove(&condition));
        }
        changed
    }
    visit(function.body(), &mut FxHashMap::default(), Builder::at_start(function.body()))
}
