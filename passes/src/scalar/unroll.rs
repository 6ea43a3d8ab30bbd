//! `hat-unroll`: writes out short loops whose iterations are known at compile time.
//!
//! Their counters become constants, so that subscripts become displacements, conditions can be tested before the
//! loop, and thread arrays can go to registers. A loop that would grow past a small budget is left alone.
//!
//! Short means 16 iterations, or 64 for a loop over a thread array. Once checks are explicit it also means 64 for a loop
//! in another, and the bounds need only differ by a constant, as those of a window do.

use crate::analysis::lengths::{LONG, SHORT, most_written_out};
use crate::analysis::stage::work_item_functions;
use crate::analysis::{Linear, Ranges, evaluate, is_rare};
use crate::rewrite::counting::greatest;
use crate::rewrite::simplify;
use crate::step::Step;
use hat_dialect::{Builder, Cost, For, Function, Mapping, MemoryAccess, Op, OpKind, Sign, Space, Stage, Value, While};
use rustc_hash::FxHashMap;
use std::cell::LazyCell;

pub static PASS: Step = Step {
    name: "hat-unroll",
    summary: "Write out short loops with a constant number of iterations",
    needs: Stage::Flat,
    run: |root, _| {
        work_item_functions(root).into_iter().for_each(unroll);
        Ok(())
    },
    ..Step::PLAIN
};

/// The most ops that one loop may become, and that a function may gain.
const MAX_OPS: usize = 2048;
const MAX_GROWTH: usize = 2 * MAX_OPS;

fn unroll(function: Function) {
    let (mut growth, is_checked) = (0, function.0.stage() >= Stage::Checked);
    let ranges = LazyCell::new(|| Ranges::new(function));
    for op in function.body().walk().into_iter().rev().filter(|op| op.kind().is_loop()) {
        let ops = op.walk();
        if ops[1..].iter().any(|inner| inner.kind().is_loop()) || is_rare(op) {
            continue;
        }
        let in_array = |op: &Op| MemoryAccess::of(*op).is_some_and(|access| access.space() == Space::Thread);
        let most = match is_checked {
            true => most_written_out(op),
            false if ops.iter().any(in_array) => LONG,
            false => SHORT,
        };
        let (fixed, moving) = (iterations(op, most), span(op).filter(|&span| is_checked && span <= most));
        let Some(count) = fixed.or(moving) else { continue };
        let size = count * ops.iter().map(|&op| weight(op)).sum::<usize>();
        if size > MAX_OPS || growth + size > MAX_GROWTH {
            continue;
        }
        growth += size;
        let b = Builder::before(op);
        op.replace(&match fixed.is_some() || surely_runs(For(op), count, &ranges) {
            true => write_out(b, op, count),
            false => b.if_else(For(op).runs(b), |b, runs| if runs { write_out(b, op, count) } else { For(op).inits() }),
        });
    }
    match (growth, is_checked) {
        (0, _) => {}
        (_, false) => simplify::fold(function),
        (_, true) => simplify::simplify(function),
    }
}

/// About how many instructions an op becomes.
fn weight(op: Op) -> usize {
    match op.kind() {
        OpKind::Constant => 0,
        kind if kind.info().cost == Cost::Library => 64,
        _ => 1,
    }
}

/// The constant distance between the bounds of a loop with single steps. It runs so often, unless they have wrapped.
fn span(op: Op) -> Option<usize> {
    (op.kind() == OpKind::For && For(op).step().as_int() == Some(1)).then_some(())?;
    let distance = Linear::difference(For(op).upper(), For(op).lower());
    usize::try_from(distance.constant).ok().filter(|_| distance.terms.is_empty())
}

/// Whether neither bound of such a loop wraps.
fn surely_runs<'c>(op: For<'c>, span: usize, ranges: &Ranges<'c>) -> bool {
    let Linear { terms, constant } = Linear::of(op.lower());
    let [(origin, 1)] = terms[..] else { return false };
    let (range, greatest) = (ranges.of(origin), i128::from(greatest(op.sign(), origin.ty())));
    let least = if op.sign() == Sign::Signed { -greatest } else { 0 };
    let [first, last] = [range.min, range.max].map(|end| i128::from(end) + i128::from(constant));
    least <= first && last + span as i128 <= greatest
}

fn write_out<'c>(b: Builder<'c>, op: Op<'c>, count: usize) -> Vec<Value<'c>> {
    let run = |region: usize, arguments: &[_]| {
        let mut mapping = Mapping::default();
        mapping.set_all(&op.block(region).arguments(), arguments);
        b.copy_block(op.block(region), &mut mapping)
    };
    if op.kind() == OpKind::While {
        return run(0, &(0..count).fold(op.operands(), |values, _| run(1, &run(0, &values)[1..]))).split_off(1);
    }
    let counter = |done: usize| b.add(For(op).lower(), b.mul_int(For(op).step(), done as i64));
    (0..count).fold(For(op).inits(), |values, done| run(0, &[vec![counter(done)], values].concat()))
}

/// The integers that are known in one iteration, zero-extended.
type Known<'c> = FxHashMap<Value<'c>, u64>;

/// How often the body of a loop runs, if that is known and at most `most`.
fn iterations<'c>(op: Op<'c>, most: usize) -> Option<usize> {
    match op.kind() {
        OpKind::For => For(op).iterations().map(|count| count as usize).filter(|&count| count <= most),
        OpKind::While => {
            let pass = |to: Vec<_>, from: Vec<_>, known: &Known<'c>| -> Known<'c> {
                to.into_iter().zip(from).filter_map(|(to, from)| Some((to, value_of(from, known, 4)?))).collect()
            };
            let (op, (before, after)) = (While(op), (While(op).before(), While(op).after()));
            let mut known = pass(before.arguments(), op.0.operands(), &Known::default());
            for count in 0..=most {
                if value_of(op.condition(), &known, 4)? == 0 {
                    return Some(count);
                }
                known = pass(
                    before.arguments(),
                    after.terminator().operands(),
                    &pass(after.arguments(), op.forwarded(), &known),
                );
            }
            None
        }
        _ => None,
    }
}

/// The value of the arithmetic that loop counters are made of.
fn value_of<'c>(value: Value<'c>, known: &Known<'c>, depth: u32) -> Option<u64> {
    if let Some(bits) = value.as_unsigned().or(known.get(&value).copied()) {
        return Some(bits);
    }
    let op = value.op().filter(|op| depth > 0 && op.operand_count() == 2)?;
    evaluate(op, &[value_of(op.operand(0), known, depth - 1)?, value_of(op.operand(1), known, depth - 1)?])
}
