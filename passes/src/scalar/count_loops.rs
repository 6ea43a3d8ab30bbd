//! `hat-count-loops`: makes a loop an `scf.for` exactly where its counter cannot wrap in a run that ends.
//!
//! An `scf.while` that adds a fixed step to a counter while that is below a fixed bound becomes counted, if the ranges
//! of the bound and the step show that the last step stays in the type. So does one whose step is a power of two,
//! since after a wrap its counter never reaches the bound, and one that goes down by 1 or ends with `!=`. A test with
//! `<=` or `>=` needs a bound short of the end of its type.
//!
//! Any other `scf.for` becomes an `scf.while`. A small innermost loop gets both forms, under a test of its bound.
//!
//! Other integers that advance evenly in a counted loop, as a running subscript does, are computed from its counter.
//! A small innermost loop that skips values from a constant on counts its iterations instead.

use crate::analysis::stage::work_item_functions;
use crate::analysis::{LIKELY, Ranges};
use crate::rewrite::counting::{Counting, greatest};
use crate::rewrite::{inductions, loops, simplify::simplify};
use crate::step::Step;
use hat_dialect::{Builder, For, Function, IntPredicate, Mapping, Op, OpKind, Sign, Stage, Value, While};
use std::cell::LazyCell;

pub static PASS: Step = Step {
    name: "hat-count-loops",
    summary: "Count the loops whose counters cannot wrap, and no others",
    needs: Stage::Checked,
    run: |root, _| {
        work_item_functions(root).into_iter().for_each(count);
        Ok(())
    },
    ..Step::PLAIN
};

/// The most ops in a loop that gets both forms.
const MAX_COPIED_OPS: usize = 200;
/// A longer step is that of a group's threads, or of tiles.
const MAX_SKIPPING_STEP: i64 = 16;

fn count(function: Function) {
    let (ranges, mut changed) = (LazyCell::new(|| Ranges::new(function)), false);
    for counting in function.0.find(OpKind::While).into_iter().filter_map(|op| Counting::of(While(op))) {
        if counting.endless_bound().is_none() || counting.has_room(&ranges) {
            counting.close();
            changed = true;
        } else {
            changed |= count_unless_endless(counting);
        }
    }
    if changed {
        // The old counters are still carried beside the new ones.
        simplify(function);
    }
    // Inner loops come first, so that what they leave is a fixed step for the outer ones.
    if function.0.find(OpKind::For).into_iter().rev().filter(|&op| inductions::replace(For(op))).count() > 0 {
        simplify(function);
    }
    let is_even = |op: For| op.step().as_int().is_some_and(|step| step > 0 && step.count_ones() == 1);
    let is_plain = |op: For| op.iterations().is_some() || (is_even(op) && op.upper().as_int().is_none());
    let doubtful: Vec<_> = function.0.find(OpKind::For).into_iter().map(For).filter(|&op| !is_plain(op)).collect();
    if !doubtful.is_empty() {
        let ranges = Ranges::new(function);
        for op in doubtful.into_iter().rev().filter(|&op| ranges.may_wrap(op)) {
            if !count_unless_wrapping(op) {
                op.0.remark("this loop is not counted: its counter may wrap");
                loops::open(op);
            }
        }
    }
    if function.0.find(OpKind::For).into_iter().filter_map(|op| number_iterations(For(op))).count() > 0 {
        simplify(function);
    }
}

fn number_iterations(op: For) -> Option<()> {
    let step = op.step().as_int().filter(|step| (2..=MAX_SKIPPING_STEP).contains(step))?;
    let (first, ty) = (op.lower().as_int()?, op.counter().ty());
    (first >= 0 && ty.bits() >= Some(32) && is_worth_a_copy(op.0, op.upper())).then_some(())?;
    let (b, one) = (Builder::before(op.0), Builder::before(op.0).int(ty, 1));
    let (whole, rest) =
        (b.quotient(Sign::Unsigned, op.span(b), op.step()), b.remainder(Sign::Unsigned, op.span(b), op.step()));
    let bounds = [b.zero(ty), b.add(whole, b.min(Sign::Unsigned, rest, one)), one];
    op.0.remark("this loop counts its iterations, so that later passes see a step of 1");
    op.0.replace(&b.for_loop(op.sign(), bounds, &op.inits(), |b, number, carried| {
        b.take_block(op.body(), &[&[b.add_int(b.mul_int(number, step), first)], carried].concat())
    }));
    Some(())
}

/// Whether a loop with this bound is small enough for both forms, and gains anything from being counted.
fn is_worth_a_copy(op: Op, bound: Value) -> bool {
    let ops = &op.walk()[1..];
    let is_plain = |op: &Op| !(op.kind().is_loop() || op.kind().is_convergent() || op.kind() == OpKind::Alloc);
    let gains = ops.iter().any(|&op| op.kind() == OpKind::Read) && bound.as_int().is_none();
    gains && ops.len() <= MAX_COPIED_OPS && ops.iter().all(is_plain)
}

/// Replaces a loop by a copy for where a condition holds, as it nearly always does, and one for where it does not.
fn both_forms<'c>(op: Op<'c>, usual: Value<'c>) -> Vec<Op<'c>> {
    let (b, mut copies) = (Builder::before(op), Vec::new());
    let results = b.if_else(usual, |b, _| {
        copies.push(b.copy(op, &mut Mapping::default()));
        copies[copies.len() - 1].results()
    });
    copies[0].parent().expect("the branch holds it").set_attr(LIKELY, b.ir().unit_attr());
    op.replace(&results);
    copies
}

fn count_unless_endless(mut counting: Counting) -> bool {
    let (op, bound) = (counting.op.0, counting.bound);
    let Some((_, endless)) = counting.endless_bound().filter(|_| is_worth_a_copy(op, bound)) else {
        op.remark("this loop is not counted: its bound may be the end of its type, which no counter passes");
        return false;
    };
    counting.hoist_bound();
    let b = Builder::before(op);
    let copies = both_forms(op, b.cmp(IntPredicate::Ne, bound, b.int(bound.ty(), endless)));
    Counting::of(While(copies[0])).expect("it is a copy of such a loop").close();
    true
}

/// Keeps a loop counted for the bounds that leave room for its last step.
fn count_unless_wrapping(op: For) -> bool {
    if !is_worth_a_copy(op.0, op.upper()) || op.step().as_int().is_some_and(|step| step <= 0) {
        return false;
    }
    let (b, ty) = (Builder::before(op.0), op.counter().ty());
    let greatest = b.int(ty, greatest(op.sign(), ty) as i64);
    let mut has_room = b.cmp(IntPredicate::Ule, op.upper(), b.sub(greatest, b.add_int(op.step(), -1)));
    if op.step().as_int().is_none() {
        has_room = b.and(has_room, b.cmp(IntPredicate::Sgt, op.step(), b.zero(ty)));
    }
    loops::open(For(both_forms(op.0, has_room)[1]));
    true
}
