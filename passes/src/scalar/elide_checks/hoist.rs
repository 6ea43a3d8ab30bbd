//! Takes the checks that every iteration makes out of a counted loop, also from a branch that all take alike.
//!
//! A subscript that moves by a fixed step cannot leave a range of less than half its type and come back without
//! being outside in between. So it is always in range exactly if its first value is, and its last before wrapping.

use super::Bound;
use crate::analysis::{Change, Ranges, Recurrences};
use hat_dialect::{Block, Builder, FaultKind, For, IntPredicate, Op, OpKind, Sign, Value};

pub fn hoist<'c>(op: For<'c>, ranges: &Ranges<'c>) {
    if op.0.find(OpKind::Check).is_empty() {
        return;
    }
    let recurrences = Recurrences::new(op);
    let idle = Builder::before(op.0).not(op.runs(Builder::before(op.0)));
    hoist_from(op.body(), idle, &recurrences, ranges);
}

/// For a block that every iteration runs, unless none does and `idle` holds.
fn hoist_from<'c>(block: Block<'c>, idle: Value<'c>, recurrences: &Recurrences<'c>, ranges: &Ranges<'c>) {
    let op = recurrences.op;
    for inner in block.ops() {
        let b = Builder::before(op.0).at(inner.location());
        if inner.kind() == OpKind::If && recurrences.change(inner.operand(0)) == Change::None {
            for side in
                inner.blocks().into_iter().filter(|side| side.walk().iter().any(|op| op.kind() == OpKind::Check))
            {
                let holds = recurrences.at(b, inner.operand(0), op.lower());
                let is_skipped = if side == inner.block(0) { b.not(holds) } else { holds };
                hoist_from(side, b.or(idle, is_skipped), recurrences, ranges);
            }
        }
        if inner.kind() == OpKind::Check && hoist_check(b, inner, idle, recurrences, ranges) {
            inner.erase();
        }
    }
}

/// Builds what stands for a check before the loop, if anything can.
fn hoist_check<'c>(
    b: Builder<'c>,
    check: Op<'c>,
    idle: Value<'c>,
    recurrences: &Recurrences<'c>,
    ranges: &Ranges<'c>,
) -> bool {
    let op = recurrences.op;
    let unless_idle = |cause, holds, details: &[_]| b.check(cause, b.or(holds, idle), details);
    let at_start = |value| recurrences.at(b, value, op.lower());
    if check.operands().into_iter().all(|operand| recurrences.change(operand) == Change::None) {
        let operands: Vec<_> = check.operands().into_iter().map(at_start).collect();
        unless_idle(check.keyword(), operands[0], &operands[1..]);
    } else if let Some(bound) = sweeping(check, recurrences, ranges) {
        let (index, length) = (b.ir().index(), at_start(bound.length()));
        let (first, step) = recurrences.first_and_step(b, bound.index);
        let starts = b.cmp(IntPredicate::Ult, first, at_start(bound.limit));
        unless_idle(FaultKind::Index, starts, &[b.resize(bound.sign(), first, index), length]);
        let start = if first.ty().bits() == Some(32) {
            b.value(OpKind::InRange, &[first], index)
        } else {
            b.resize(Sign::Signed, first, index)
        };
        let steps = b.resize(Sign::Unsigned, recurrences.iterations_before(b, b.add_int(op.upper(), -1)), index);
        let last = b.add(start, b.mul(steps, b.resize(Sign::Signed, step, index)));
        let limit =
            if bound.ends_at_length() { length } else { b.resize(Sign::Unsigned, at_start(bound.limit), index) };
        let mut ends = b.cmp(IntPredicate::Ult, last, limit);
        if first.ty().bits() == Some(64) {
            ends =
                b.and(ends, product_fits(b, [steps, step].map(|value| b.resize(Sign::Signed, value, b.ir().int(64)))));
        }
        if first.ty().bits() == Some(64) && !ranges.is_non_negative(op.counter()) {
            // In 2^63 steps a subscript passes every length, unless it stands still.
            let few = b.cmp(IntPredicate::Sge, steps, b.zero(index));
            ends = b.and(ends, b.or(few, b.cmp(IntPredicate::Eq, step, b.zero(step.ty()))));
        }
        unless_idle(FaultKind::Index, ends, &[last, length]);
    } else {
        return false;
    }
    true
}

/// The check as a bound on a subscript that moves by a fixed step, if its two ends decide it.
fn sweeping<'c>(check: Op<'c>, recurrences: &Recurrences<'c>, ranges: &Ranges<'c>) -> Option<Bound<'c>> {
    let (bound, op) = (Bound::of(check, ranges)?, recurrences.op);
    let fixed = [bound.limit, bound.length()].map(|value| recurrences.change(value)) == [Change::None; 2];
    let step = op.step().as_unsigned().filter(|&step| step > 0)?;
    let counter_stays = step == 1 || ranges.is_non_negative(op.counter());
    // If a 32-bit counter does wrap, the subscript has by then stood still or moved further than any length.
    let wrap_is_seen = step.is_power_of_two() && ranges.of(op.lower()).max.saturating_add(step) <= 1 << 20;
    let exact = match (bound.index.ty().bits(), op.counter().ty().bits()) {
        (Some(32), Some(32)) => counter_stays || wrap_is_seen,
        (Some(32), _) => counter_stays && ranges.of(op.counter()).max < 1 << 32,
        _ => counter_stays,
    };
    (fixed && exact && recurrences.change(bound.index) == Change::Linear).then_some(bound)
}

/// Whether `steps * step` is exact in 64 bits, for fewer than 2^63 steps.
fn product_fits<'c>(b: Builder<'c>, [steps, step]: [Value<'c>; 2]) -> Value<'c> {
    let product = b.op(OpKind::MulSIExtended, &[steps, step], &[steps.ty(); 2], &[]).results();
    b.cmp(IntPredicate::Eq, b.shr(Sign::Signed, product[0], 63), product[1])
}
