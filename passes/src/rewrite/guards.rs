//! Takes a loop out of the branches around it, so that the whole group reaches its barriers.

use hat_dialect::{Axis, Builder, Entry, IntPredicate, Op, OpKind, Sign, Value};

/// Puts the body under a test that the work-item is part of the launch, and that `also` holds.
pub fn guard_launch<'c>(entry: Entry<'c>, also: impl FnOnce(Builder<'c>) -> Value<'c>) {
    let (ops, b) = (entry.0.body().body(), Builder::before(entry.0.body().terminator()));
    let inside = [Axis::X, Axis::Y].map(|axis| {
        let [id, size] = [OpKind::GlobalId, OpKind::GlobalSize]
            .map(|kind| b.resize(Sign::Unsigned, b.geometry(kind, axis), b.ir().int(32)));
        b.cmp(IntPredicate::Ult, id, size)
    });
    b.if_then(b.and(b.and(inside[0], inside[1]), also(b)), |b| ops.into_iter().for_each(|op| b.take(op)));
}

/// Turns `if c { before; op; after }` into `if c { before }; op; if c { after }` until `op` is at the top. What
/// `stays_early` accepts leaves the first branch too, unless it needs a value from there.
pub fn lift<'c>(op: Op<'c>, stays_early: impl Fn(Op<'c>) -> bool) {
    while let Some(guard) = op.parent().filter(|parent| parent.kind() == OpKind::If) {
        let (block, b) = (op.parent_block(), Builder::after(guard));
        let mut before = block.body();
        let after = before.split_off(before.iter().position(|&other| other == op).expect("the block holds the op"));
        for &early in &before {
            if stays_early(early) && !early.operands().into_iter().any(|operand| operand.is_inside(guard)) {
                Builder::before(guard).take(early);
            }
        }
        b.take(op);
        let taken = if block == guard.block(0) { guard.operand(0) } else { b.not(guard.operand(0)) };
        b.if_then(taken, |b| after[1..].iter().for_each(|&later| b.take(later)));

        let escapes = |value: &Value<'c>| value.uses().iter().any(|user| !guard.contains(user.op));
        let passed: Vec<_> = block.body().into_iter().flat_map(Op::results).filter(escapes).collect();
        if guard.blocks().len() == 1 {
            Builder::at_end(guard.add_block(1)).yield_values(&[]);
        }
        for side in guard.blocks() {
            let zero = |value: &Value<'c>| {
                if side == block { *value } else { Builder::before(side.terminator()).zero(value.ty()) }
            };
            side.terminator().set_operands(&passed.iter().map(zero).collect::<Vec<_>>());
        }
        let guard = guard.extend(&[], &passed.iter().map(|value| value.ty()).collect::<Vec<_>>());
        for (value, result) in passed.into_iter().zip(guard.results()) {
            for user in value.uses().into_iter().filter(|user| !guard.contains(user.op)) {
                user.op.set_operand(user.position, result);
            }
        }
    }
}
