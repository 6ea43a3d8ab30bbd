//! Rules on `scf.for` and `scf.while`.

use super::redirect;
use hat_dialect::{Builder, For, Op, OpKind, While};
use rustc_hash::FxHashMap;

/// A loop that never goes round again is its first iteration, if it has one.
pub fn at_most_once(op: Op) -> bool {
    let (b, counted) = (Builder::before(op), For(op));
    let results = match op.kind() {
        OpKind::For if counted.lower() == counted.upper() || counted.iterations() == Some(0) => counted.inits(),
        OpKind::For if counted.iterations() == Some(1) => {
            b.take_block(counted.body(), &[vec![counted.lower()], counted.inits()].concat())
        }
        OpKind::While if While(op).condition().as_int() == Some(0) => {
            b.take_block(While(op).before(), &op.operands()).split_off(1)
        }
        _ => return false,
    };
    op.replace(&results);
    true
}

/// A carried value that the loop never changes is its first value.
pub fn invariant(op: Op) -> bool {
    if !op.kind().is_loop() {
        return false;
    }
    let mut changed = false;
    for carried in op.block(0).arguments() {
        let [init, mut next] = carried.incoming()[..] else { continue };
        if op.kind() == OpKind::While && next.op().is_none() && next.block() == While(op).after() {
            next = next.incoming()[0];
        }
        if next == init || next == carried {
            changed |= redirect(carried, || init);
            changed |= op.kind() == OpKind::For && redirect(op.results()[carried.position() - 1], || init);
        }
    }
    changed
}

/// What an `scf.while` forwards is known after it, if it comes from outside, is the condition, or is forwarded twice.
pub fn forwarded(op: Op) -> bool {
    if op.kind() != OpKind::While {
        return false;
    }
    let (b, passed, results) = (Builder::before(op), While(op).after().arguments(), op.results());
    let (mut changed, mut positions) = (false, FxHashMap::default());
    for (position, value) in While(op).forwarded().into_iter().enumerate() {
        let first = *positions.entry(value).or_insert(position);
        for (receivers, goes_on) in [(&passed, true), (&results, false)] {
            let receiver = receivers[position];
            changed |= match () {
                () if !value.is_inside(op) => redirect(receiver, || value),
                () if value == While(op).condition() => redirect(receiver, || b.bool(goes_on)),
                () => first != position && redirect(receiver, || receivers[first]),
            };
        }
    }
    changed
}
