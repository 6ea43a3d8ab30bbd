//! `hat-unroll`: writes out short loops whose iterations are known at compile time.
//!
//! Their counters become constants, so that subscripts become displacements, conditions can be tested before the
//! loop, and thread arrays can go to registers. A loop that would grow past a small budget is left alone.

use crate::analysis::evaluate;
use crate::analysis::stage::work_item_functions;
use crate::rewrite::simplify;
use crate::step::Step;
use hat_dialect::{Builder, Cost, For, Function, Mapping, Op, OpKind, Stage, Value, While};
use rustc_hash::FxHashMap;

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

const MAX_ITERATIONS: usize = 16;
/// The most ops that one loop may become, and that a function may gain.
const MAX_OPS: usize = 1024;
const MAX_GROWTH: usize = 3 * MAX_OPS;

fn unroll(function: Function) {
    let mut growth = 0;
    for op in function.body().walk().into_iter().rev() {
        let Some(count) = iterations(op) else { continue };
        // A call of the math library becomes dozens of ops.
        let size: usize = op.walk().iter().map(|op| if op.kind().info().cost == Cost::Library { 32 } else { 1 }).sum();
        let nests = op.walk()[1..].iter().any(|inner| inner.kind().is_loop());
        if !nests && count * size <= MAX_OPS && growth + count * size <= MAX_GROWTH {
            growth += count * size;
            op.replace(&write_out(op, count));
        }
    }
    if growth > 0 {
        simplify::fold(function);
    }
}

fn write_out(op: Op, count: usize) -> Vec<Value> {
    let b = Builder::before(op);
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

/// How often the body of a loop runs, if that is known and small.
fn iterations<'c>(op: Op<'c>) -> Option<usize> {
    match op.kind() {
        OpKind::For => For(op).iterations().map(|count| count as usize).filter(|&count| count <= MAX_ITERATIONS),
        OpKind::While => {
            let pass = |to: Vec<_>, from: Vec<_>, known: &Known<'c>| -> Known<'c> {
                to.into_iter().zip(from).filter_map(|(to, from)| Some((to, value_of(from, known, 4)?))).collect()
            };
            let (op, (before, after)) = (While(op), (While(op).before(), While(op).after()));
            let mut known = pass(before.arguments(), op.0.operands(), &Known::default());
            for count in 0..=MAX_ITERATIONS {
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
