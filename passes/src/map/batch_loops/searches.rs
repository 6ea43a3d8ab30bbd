//! Batches of a loop that ends when it finds something.
//!
//! The loads of a batch are made first, each only if it lies inside its buffer. The iterations then run as they are
//! written, with their checks, and take those values. Many searches end at once, so the first iterations have no batch.

use crate::analysis::recompute;
use crate::analysis::searches::{Lookup, Search};
use crate::rewrite::loads::read_inside;
use hat_dialect::{Builder, IntPredicate, Mapping, Op, Value};

const PLAIN_ITERATIONS: i64 = 4;

pub fn build<'c>(search: &Search<'c>, size: i64) -> Vec<Value<'c>> {
    let (op, b) = (search.op, Builder::before(search.op.0));
    let begun = beginning(b, search);
    b.if_else(begun[0], |b, goes_on| {
        if !goes_on {
            return begun[1..].to_vec();
        }
        let inits = half(b, search, 1, &begun[1..], &[]);
        let (moving, fixed): (Vec<_>, Vec<_>) = search.lookups.iter().partition(|lookup| lookup.moves);
        let fixed = fetch(b, search, &fixed, (&inits, 0));
        let new = b.open_while(&inits, &op.0.result_types());
        let (before, after, carried) = (b.inside(new.before()), b.inside(new.after()), new.before().arguments());
        let loads: Vec<_> = (0..size)
            .map(|ahead| [fetch(before, search, &moving, (&carried, ahead)), fixed.clone()].concat())
            .collect();
        let outcome = iterations(before, search, &carried, &loads);
        before.condition(outcome[0], &outcome[1..]);
        after.yield_values(&half(after, search, 1, &new.after().arguments(), &[]));
        new.0.results()
    })
}

/// A read of the loop, and the value that stands for it.
type Load<'c> = (Op<'c>, Value<'c>);

/// Runs the first iterations. Gives whether the loop goes on, and what it forwards.
fn beginning<'c>(b: Builder<'c>, search: &Search<'c>) -> Vec<Value<'c>> {
    let (op, ty) = (search.op.0, b.ir().int(32));
    let new = b.open_while(
        &[vec![b.zero(ty)], op.operands()].concat(),
        &[vec![ty, b.ir().bool()], op.result_types()].concat(),
    );
    let (before, after) = (b.inside(new.before()), b.inside(new.after()));
    let (carried, passed) = (new.before().arguments(), new.after().arguments());
    let outcome = half(before, search, 0, &carried[1..], &[]);
    let is_early = before.cmp(IntPredicate::Ult, carried[0], before.int(ty, PLAIN_ITERATIONS - 1));
    before.condition(before.and(outcome[0], is_early), &[&carried[..1], &outcome].concat());
    after.yield_values(&[vec![after.add_int(passed[0], 1)], half(after, search, 1, &passed[2..], &[])].concat());
    new.0.results().split_off(1)
}

/// Copies one region of the loop, and gives the operands of its terminator.
fn half<'c>(
    b: Builder<'c>,
    search: &Search<'c>,
    region: usize,
    arguments: &[Value<'c>],
    loads: &[Load<'c>],
) -> Vec<Value<'c>> {
    let (block, mut mapping) = (search.op.0.block(region), Mapping::default());
    mapping.set_all(&block.arguments(), arguments);
    let mut copies = Vec::new();
    for op in block.body() {
        match loads.iter().find(|load| load.0 == op) {
            Some(&(_, value)) => mapping.set(op.result(), value),
            None => copies.extend(op.walk().into_iter().zip(b.copy(op, &mut mapping).walk())),
        }
    }
    for (op, copy) in copies {
        loads.iter().filter(|load| load.0 == op).for_each(|&(_, value)| copy.replace(&[value]));
    }
    mapping.get_all(&block.terminator().operands())
}

/// One iteration for each list of loads, while the loop goes on.
fn iterations<'c>(
    b: Builder<'c>,
    search: &Search<'c>,
    carried: &[Value<'c>],
    loads: &[Vec<Load<'c>>],
) -> Vec<Value<'c>> {
    let outcome = half(b, search, 0, carried, &loads[0]);
    if loads.len() == 1 {
        return outcome;
    }
    b.if_else(outcome[0], |b, goes_on| match goes_on {
        true => iterations(b, search, &half(b, search, 1, &outcome[1..], &[]), &loads[1..]),
        false => [&[b.bool(false)], &outcome[1..]].concat(),
    })
}

/// The loads of the iteration that is so far ahead of the one with these carried values.
fn fetch<'c>(
    b: Builder<'c>,
    search: &Search<'c>,
    lookups: &[&Lookup<'c>],
    (carried, ahead): (&[Value<'c>], i64),
) -> Vec<Load<'c>> {
    let mut mapping = Mapping::default();
    for &(counter, step) in &search.counters {
        mapping.set(counter, b.add(carried[counter.position()], b.mul_int(step, ahead)));
    }
    let load = |lookup: &&Lookup<'c>| {
        let (b, access) = (b.at(lookup.access.op.location()), lookup.access);
        let offset = recompute(b, access.offset, &mut mapping, &|value| value.is_inside(search.op.0));
        (access.op, read_inside(b, lookup.buffer, [access.base, offset], access.ty(), b.bool(true)))
    };
    lookups.iter().map(load).collect()
}
