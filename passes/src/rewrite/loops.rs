//! Loops from one form to the other.

use hat_dialect::{Builder, For, IntPredicate, While};

/// Replaces an `scf.for` by the `scf.while` with the same meaning.
pub fn open(op: For) -> While {
    let (b, inits) = (Builder::before(op.0), [vec![op.lower()], op.inits()].concat());
    let new = b.open_while(&inits, &inits.iter().map(|init| init.ty()).collect::<Vec<_>>());
    let (before, after, counter) = (b.inside(new.before()), b.inside(new.after()), new.after().argument(0));
    let goes_on = before.cmp(IntPredicate::less(op.sign()), new.before().argument(0), op.upper());
    before.condition(goes_on, &new.before().arguments());
    let next = after.take_block(op.body(), &new.after().arguments());
    after.yield_values(&[vec![after.add(counter, op.step())], next].concat());
    op.0.replace(&new.0.results()[1..]);
    new
}
