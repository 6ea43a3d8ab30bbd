//! `hat-box-loops`: gives all work-items the same bounds for a loop over a triangle, and each a guard for its own.
//!
//! That is done where the loop is a product: with one counter for all, the work-items of a row share one read and
//! those of a column another. The common bounds follow from the launch.

use crate::analysis::axes::{Sources, Symbols, may_change};
use crate::analysis::crews::outer_loops;
use crate::analysis::stage::work_item_kernels;
use crate::rewrite::axes::{Formulas, geometry};
use crate::step::Step;
use hat_dialect::{Axis, Builder, Entry, For, IntPredicate, OpKind, Stage};

pub static PASS: Step = Step {
    name: "hat-box-loops",
    summary: "Give a product over a triangle the same bounds for all work-items",
    needs: Stage::Checked,
    run: |root, _| {
        for entry in work_item_kernels(root).into_iter().filter(|&entry| may_change(entry)) {
            let loops = outer_loops(entry).into_iter().filter(|op| op.kind() == OpKind::For);
            loops.take(MAX_LOOPS).for_each(|op| _ = make_box(entry, For(op)));
        }
        Ok(())
    },
    ..Step::PLAIN
};

const MAX_LOOPS: usize = 4;

fn make_box<'c>(entry: Entry<'c>, op: For<'c>) -> Option<()> {
    let ids = geometry(entry).into_iter().filter(|op| op.kind().is_id());
    let given = ids.map(|id| (id.result(), 1 << id.keyword::<Axis>() as u32)).chain([(op.counter(), 0)]);
    let (sources, bounds) = (Sources::new(entry, given), [op.lower(), op.upper()]);
    // With two bounds of its own a work-item covers a band, which is a small part of the box.
    let side = match bounds.map(|bound| sources.of_all(&[bound]) != 0) {
        [true, false] => 0,
        [false, true] => 1,
        _ => return None,
    };
    let is_plain = op.step().as_int() == Some(1) && op.counter().ty().bits() >= Some(32);
    (is_plain && sources.shares_reads(op.0, 1, 2)).then_some(())?;

    let mut symbols = Symbols::within_guards(entry);
    let own = symbols.exact(bounds[side], op.sign())?;
    let extreme = symbols.interval(&own)?[side].clone();
    op.0.remark("all work-items run this loop with the same bounds, and skip the iterations that are not theirs");
    entry.assume(symbols.needs);
    op.0.set_operand(side, Formulas::new(entry, symbols.inputs, 64).build(&extreme, op.counter().ty()));

    let (ops, end, less) = (op.body().body(), op.body().terminator(), IntPredicate::less(op.sign()));
    let b = Builder::before(end).at(op.0.location());
    let is_own = b.cmp(if side == 0 { less.negated() } else { less }, op.counter(), bounds[side]);
    end.set_operands(&b.if_else(is_own, |b, is_own| {
        if !is_own {
            return op.carried();
        }
        ops.iter().for_each(|&inner| b.take(inner));
        end.operands()
    }));
    Some(())
}
