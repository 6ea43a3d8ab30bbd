//! `hat-rebase-loops`: counts from 0 in a loop that runs over a work-item's own row, as `p = y * n; p < y * n + n` does.
//!
//! All work-items then have the same bounds, so later passes see the usual loop over a row. The launcher tests that
//! neither bound wraps. A window, whose start moves by a constant from one work-item to the next, is left alone.

use crate::analysis::axes::{Symbols, may_assume};
use crate::analysis::stage::work_item_kernels;
use crate::rewrite::axes::Formulas;
use crate::rewrite::simplify::simplify;
use crate::step::Step;
use hat_dialect::{Builder, Entry, For, OpKind, Sign, Stage};
use hat_runtime::Formula;

pub static PASS: Step = Step {
    name: "hat-rebase-loops",
    summary: "Count from 0 in loops over rows of one length",
    needs: Stage::Checked,
    run: |root, _| {
        work_item_kernels(root).into_iter().filter(|&entry| may_assume(entry)).for_each(rebase);
        Ok(())
    },
    ..Step::PLAIN
};

fn rebase(entry: Entry) {
    let mut changed = false;
    for op in entry.op().find(OpKind::For).into_iter().map(For).filter(|op| op.lower().as_int().is_none()) {
        let mut symbols = Symbols::new();
        let Some(length) = common_length(op, &mut symbols).filter(|_| symbols.suits(entry)) else { continue };
        op.0.remark("this loop counts from 0: the rows of all work-items have one length");
        entry.assume(symbols.needs);
        let (b, ty) = (Builder::before(op.0), op.counter().ty());
        let length = Formulas::new(entry, symbols.inputs, ty.bits().unwrap_or(64)).build(&length, ty);
        op.0.replace(&b.for_loop(Sign::Signed, [b.zero(ty), length, op.step()], &op.inits(), |b, number, carried| {
            b.take_block(op.body(), &[&[b.add(op.lower(), number)], carried].concat())
        }));
        changed = true;
    }
    if changed {
        simplify(entry.0);
    }
}

/// The difference of the bounds, if the launch alone decides it and the start moves with an id by an unknown amount.
fn common_length<'c>(op: For<'c>, symbols: &mut Symbols<'c>) -> Option<Formula> {
    (op.step().as_int() == Some(1) && op.counter().ty().bits() >= Some(32)).then_some(())?;
    // Neither is negative then, so their difference fits the signed type.
    let (lower, upper) = (symbols.exact(op.lower(), Sign::Unsigned)?, symbols.exact(op.upper(), Sign::Unsigned)?);
    let mut pitches = (0..3).filter_map(|axis| lower.coefficient(&symbols.id(axis)));
    pitches.any(|pitch| pitch.as_number().is_none()).then_some(())?;
    symbols.formula(&upper.minus(&lower)?)
}
