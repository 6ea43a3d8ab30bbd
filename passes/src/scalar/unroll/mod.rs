//! `hat-unroll`: writes out short loops whose iterations are known at compile time.
//!
//! Their counters become constants, so that subscripts become displacements, conditions can be tested before the
//! loop, and thread arrays can go to registers. A loop that would grow past a small budget is left alone.
//!
//! Short means 16 iterations, or 64 for a loop over a thread array, which may also hold a triangle of others. Once
//! checks are explicit, a loop in another may have 64, and the bounds may be those of a window. Costly arithmetic that
//! all iterations would repeat under a condition is done once, before them.

mod invariants;
mod trips;
mod windows;

use crate::analysis::lengths::{LONG, SHORT, most_written_out};
use crate::analysis::stage::work_item_functions;
use crate::analysis::{Ranges, is_rare};
use crate::rewrite::simplify;
use crate::step::Step;
use hat_dialect::{Builder, Cost, For, Function, Mapping, MemoryAccess, Op, OpKind, Space, Stage, Value};
use std::cell::LazyCell;
use trips::{decides_inner_loops, iterations};
use windows::Window;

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
    let mut growth = 0;
    while sweep(function, &mut growth) {}
}

/// Says whether more loops may have a known length afterwards.
fn sweep(function: Function, growth: &mut usize) -> bool {
    let (before, is_checked, mut again) = (*growth, function.0.stage() >= Stage::Checked, false);
    let ranges = LazyCell::new(|| Ranges::new(function));
    for op in function.body().walk().into_iter().rev().filter(|&op| op.kind().is_loop() && !is_rare(op)) {
        let ops = op.walk();
        let in_array = ops.iter().filter_map(|&op| MemoryAccess::of(op)).any(|access| access.space() == Space::Thread);
        let nests = ops[1..].iter().any(|inner| inner.kind().is_loop());
        if nests && !(in_array && !is_checked && decides_inner_loops(op)) {
            continue;
        }
        let most = match (is_checked, in_array) {
            (true, _) => most_written_out(op),
            (false, true) => LONG,
            (false, false) => SHORT,
        };
        let fixed = iterations(op, most);
        let window = Window::of(op, most).filter(|_| is_checked && fixed.is_none());
        let Some(count) = fixed.or(window.as_ref().map(|window| window.length)) else { continue };
        let size = count * ops.iter().map(|&op| weight(op)).sum::<usize>();
        // The loops of a triangle are about as long as the one around them.
        let expected = if nests { size * count } else { size };
        if expected <= MAX_OPS && *growth + expected <= MAX_GROWTH {
            *growth += size;
            again |= nests && size > 0;
            if window.is_some() {
                op.remark(format!("this window is written out: it has up to {count} iterations"));
            }
            invariants::hoist(op);
            let b = Builder::before(op);
            op.replace(&window.map_or_else(|| write_out(b, op, count), |window| window.write_out(b, &ranges)));
        }
    }
    match (*growth > before, is_checked) {
        (false, _) => {}
        (true, false) => simplify::fold(function),
        (true, true) => simplify::simplify(function),
    }
    again
}

/// About how many instructions an op becomes.
fn weight(op: Op) -> usize {
    match op.kind() {
        OpKind::Constant => 0,
        kind if kind.info().cost == Cost::Library => 64,
        _ => 1,
    }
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
