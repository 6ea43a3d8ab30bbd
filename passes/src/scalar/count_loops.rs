//! `hat-count-loops`: makes a loop an `scf.for` exactly where its counter cannot wrap in a run that ends.
//!
//! An `scf.while` that adds a fixed step to a counter while that is below a fixed bound becomes counted, if the ranges
//! of the bound and the step show that the last step stays in the type. So does one whose step is a power of two,
//! since after a wrap its counter never reaches the bound. Any other `scf.for` becomes an `scf.while`; a small innermost
//! one gets both forms, under a test of its bound and its step.

use crate::analysis::LIKELY;
use crate::analysis::stage::work_item_functions;
use crate::analysis::{Ranges, is_invariant, is_read_only, recompute, wrap};
use crate::rewrite::{loops, simplify::simplify};
use crate::step::Step;
use hat_dialect::{
    Builder, For, Function, IntPredicate, Mapping, MemoryAccess, Op, OpKind, Sign, Stage, Type, Value, While,
};
use rustc_hash::FxHashSet;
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

fn count(function: Function) {
    exclude_bounds(function);
    let candidates = function.0.find(OpKind::While).into_iter().rev();
    if candidates.filter_map(|op| Counting::of(While(op)).map(Counting::close)).count() > 0 {
        // The old counters are still carried beside the new ones.
        simplify(function);
    }
    let is_even = |op: For| op.step().as_int().is_some_and(|step| step > 0 && step.count_ones() == 1);
    let is_plain = |op: For| op.iterations().is_some() || (is_even(op) && op.upper().as_int().is_none());
    let doubtful: Vec<_> = function.0.find(OpKind::For).into_iter().map(For).filter(|&op| !is_plain(op)).collect();
    if !doubtful.is_empty() {
        let ranges = Ranges::new(function);
        for op in doubtful.into_iter().rev().filter(|&op| ranges.may_wrap(op)) {
            if !give_both_forms(op) {
                op.0.remark("this loop is not counted: its counter may wrap");
                loops::open(op);
            }
        }
    }
}

/// Turns a loop's test `counter <= bound` into `counter < bound + 1`, where the bound is fixed and that cannot wrap.
fn exclude_bounds(function: Function) {
    let ranges = LazyCell::new(|| Ranges::new(function));
    let inclusive = |op| {
        let test = While(op).condition().defined_by(OpKind::CmpI)?;
        let (counter, bound) = match test.keyword() {
            IntPredicate::Sle | IntPredicate::Ule => (test.operand(0), test.operand(1)),
            IntPredicate::Sge | IntPredicate::Uge => (test.operand(1), test.operand(0)),
            _ => return None,
        };
        let sign = test.keyword::<IntPredicate>().sign()?;
        (test.parent() == Some(op) && !bound.is_inside(op) && ranges.of(bound).max < greatest(sign, bound.ty()))
            .then_some((test, sign, counter, bound))
    };
    for (test, sign, counter, bound) in
        function.0.find(OpKind::While).into_iter().filter_map(inclusive).collect::<Vec<_>>()
    {
        let b = Builder::before(test);
        test.replace(&[b.cmp(IntPredicate::less(sign), counter, b.add_int(bound, 1))]);
    }
}

fn greatest(sign: Sign, ty: Type) -> u64 {
    wrap(u64::MAX, ty) >> u32::from(sign == Sign::Signed)
}

/// An `scf.while` that means the same as an `scf.for`.
struct Counting<'c> {
    op: While<'c>,
    /// The ops before the test, none of which depends on the loop.
    invariant: Vec<Op<'c>>,
    counter: Value<'c>,
    sign: Sign,
    bound: Value<'c>,
    step: Value<'c>,
}

impl<'c> Counting<'c> {
    fn of(op: While<'c>) -> Option<Self> {
        use IntPredicate::*;
        let mut invariant = op.before().body();
        let test = invariant.pop().filter(|test| test.kind() == OpKind::CmpI && test.result() == op.condition())?;
        let (counter, bound) = match test.keyword() {
            Slt | Ult => (test.operand(0), test.operand(1)),
            Sgt | Ugt => (test.operand(1), test.operand(0)),
            _ => return None,
        };
        let mut fixed = FxHashSet::default();
        for &inner in &invariant {
            let is_constant_read = MemoryAccess::of(inner).is_some_and(is_read_only);
            let repeats = inner.is_pure() || inner.kind() == OpKind::Check || is_constant_read;
            let is_known = |value: &Value<'c>| fixed.contains(value) || !value.is_inside(op.0);
            (repeats && inner.operands().iter().all(is_known)).then_some(())?;
            fixed.extend(inner.results());
        }
        let is_carried = |value: Value<'c>| value.op().is_none() && value.block() == op.before();
        let plain = is_carried(counter) && op.forwarded().into_iter().all(is_carried);
        (plain && (fixed.contains(&bound) || !bound.is_inside(op.0))).then_some(())?;

        let sum = counter.incoming()[1].defined_by(OpKind::AddI)?.operands();
        let is_counter =
            |value: Value<'c>| value.op().is_none() && value.block() == op.after() && value.incoming() == [counter];
        let step = sum[1 - sum.iter().position(|&term| is_counter(term))?];
        let sign = test.keyword::<IntPredicate>().sign()?;
        // Upstream's verifier refuses a constant step that is not positive.
        let is_positive = step.as_int().is_none_or(|step| step > 0);
        let usable = is_positive && is_invariant(step, op.0) && counter.ty().bits() > Some(1);
        usable.then_some(Self { op, invariant, counter, sign, bound, step })
    }

    fn close(self) {
        let (op, b) = (self.op, Builder::before(self.op.0));
        self.invariant.iter().for_each(|&inner| b.take(inner));
        let (inits, sources) = (op.0.operands(), op.forwarded());
        let step = recompute(b, self.step, &mut Mapping::default(), &|value| value.is_inside(op.0));
        let bounds = [inits[self.counter.position()], self.bound, step];
        let results = b.for_loop(self.sign, bounds, &inits, |b, counter, carried| {
            let passed =
                |source: &Value<'c>| if *source == self.counter { counter } else { carried[source.position()] };
            b.take_block(op.after(), &sources.iter().map(passed).collect::<Vec<_>>())
        });
        op.0.replace(&sources.iter().map(|source| results[source.position()]).collect::<Vec<_>>());
    }
}

/// Keeps a loop counted for the bounds that leave room for its last step, if counting gains anything.
fn give_both_forms(op: For) -> bool {
    let ops = op.body().walk();
    let is_plain = |op: &Op| !matches!(op.kind(), OpKind::For | OpKind::While | OpKind::Barrier | OpKind::Alloc);
    let gains = ops.iter().any(|&op| op.kind() == OpKind::Read) && op.upper().as_int().is_none();
    let worthwhile = gains && ops.len() <= MAX_COPIED_OPS && ops.iter().all(is_plain);
    if !worthwhile || op.step().as_int().is_some_and(|step| step <= 0) {
        return false;
    }
    let (b, ty) = (Builder::before(op.0), op.counter().ty());
    let greatest = b.int(ty, greatest(op.sign(), ty) as i64);
    let mut has_room = b.cmp(IntPredicate::Ule, op.upper(), b.sub(greatest, b.add_int(op.step(), -1)));
    if op.step().as_int().is_none() {
        has_room = b.and(has_room, b.cmp(IntPredicate::Sgt, op.step(), b.zero(ty)));
    }
    let mut copies = Vec::new();
    let results = b.if_else(has_room, |b, _| {
        copies.push(b.copy(op.0, &mut Mapping::default()));
        copies[copies.len() - 1].results()
    });
    copies[0].parent().expect("the branch holds it").set_attr(LIKELY, b.ir().unit_attr());
    loops::open(For(copies[1]));
    op.0.replace(&results);
    true
}
