//! Integers that a counted loop carries and advances by the same amount each time, as `at++` or `row += n` does.

use crate::analysis::{Linear, is_invariant, recompute};
use hat_dialect::{Builder, For, Mapping, OpKind, Sign, Use, Value};

/// Computes each from the counter instead. Says whether there was one.
pub fn replace(op: For) -> bool {
    op.step().as_int() == Some(1) && (0..op.inits().len()).filter_map(|position| replace_one(op, position)).count() > 0
}

fn replace_one<'c>(op: For<'c>, position: usize) -> Option<()> {
    let (carried, result, init) = (op.carried()[position], op.0.results()[position], op.inits()[position]);
    let (end, ty) = (op.body().terminator(), carried.ty());
    // A wider one would be an extension of the counter, which no analysis of subscripts follows.
    (ty.is_integer() && ty.bits() >= Some(32) && ty.bits() <= op.counter().ty().bits()).then_some(())?;
    let is_advance = |user: &Use<'c>| user.op.results() == [end.operand(position)];
    let next = end.operand(position).op().filter(|next| matches!(next.kind(), OpKind::AddI | OpKind::SubI))?;
    // A plain count gains nothing.
    (!carried.uses().iter().all(is_advance) || next.result().uses().len() > 1).then_some(())?;
    let mut gain = Linear::difference(next.result(), carried);
    gain.terms.iter().all(|&(term, _)| is_invariant(term, op.0)).then_some(())?;

    let (b, mut mapping) = (Builder::before(op.0), Mapping::default());
    for (term, _) in &mut gain.terms {
        *term = recompute(b, *term, &mut mapping, &|value| value.is_inside(op.0));
    }
    let gain = gain.rebuild(b, ty);
    let after = |b: Builder<'c>, done: Value<'c>| b.add(init, b.mul(b.resize(Sign::Unsigned, done, ty), gain));
    result.replace_uses(after(b, op.span(b)));
    let top = Builder::at_start(op.body()).at(op.0.location());
    carried.replace_uses(after(top, top.sub(op.counter(), op.lower())));
    end.set_operand(position, carried);
    Some(())
}
