//! `hat-join-loops`: makes one loop of a nest that goes through memory as one loop would.
//!
//! In `for b for t sum += a[(b * T + t) * n + i]` each subscript goes on where the inner loop left off. The inner loop
//! can then run alone, as long as both together, and the nest is a plain fold or product to later passes. The outer
//! loop must hold nothing else that has an effect, and pass what it carries through. The launcher tests that the
//! longer counter does not wrap.

use crate::analysis::axes::{Polynomial, Symbols, may_assume};
use crate::analysis::stage::work_item_kernels;
use crate::analysis::{Change, Linear, Recurrences};
use crate::rewrite::simplify::simplify;
use crate::step::Step;
use hat_dialect::{Builder, Entry, For, Op, OpKind, Stage, Value};
use rustc_hash::FxHashSet;

pub static PASS: Step = Step {
    name: "hat-join-loops",
    summary: "Make one loop of a nest whose subscripts go on where the inner loop left off",
    needs: Stage::Checked,
    run: |root, _| {
        work_item_kernels(root).into_iter().filter(|&entry| may_assume(entry)).for_each(join_all);
        Ok(())
    },
    ..Step::PLAIN
};

const MOST: i64 = i32::MAX as i64;

fn join_all(entry: Entry) {
    while entry.op().find(OpKind::For).into_iter().rev().any(|outer| try_to_join(entry, For(outer)).is_some()) {
        simplify(entry.0);
    }
}

fn try_to_join<'c>(entry: Entry<'c>, outer: For<'c>) -> Option<()> {
    let (inner, mut symbols) = (only_inner_loop(outer)?, Symbols::new());
    goes_on(outer, inner, &mut symbols)?;
    require_room(outer, inner, &mut symbols).filter(|()| symbols.suits(entry))?;
    outer.0.remark("this loop and the one in it are one loop: the subscripts go on where that left off");
    entry.assume(symbols.needs);
    join(outer, inner);
    Some(())
}

/// The loop that is all that another does, if its bounds are the same each time.
fn only_inner_loop(outer: For) -> Option<For> {
    let effects: Vec<_> = outer.body().body().into_iter().filter(|op| !op.is_pure()).collect();
    let [inner] = effects[..] else { return None };
    let inner = Some(inner).filter(|op| op.kind() == OpKind::For).map(For)?;
    let counts = |op: For| op.step().as_int() == Some(1) && op.counter().ty().bits() >= Some(32);
    let passes_on = inner.inits() == outer.carried()
        && outer.carried().iter().all(|carried| carried.uses().len() == 1)
        && inner.0.results() == outer.body().terminator().operands();
    let is_fixed = |bound| Recurrences::new(outer).change(bound) == Change::None;
    let is_alike = counts(outer) && counts(inner) && outer.counter().ty() == inner.counter().ty();
    (is_alike && passes_on && is_fixed(inner.lower()) && is_fixed(inner.upper())).then_some(inner)
}

/// Proves that a step of the outer counter is to each use what a whole run of the inner one is.
fn goes_on<'c>(outer: For<'c>, inner: For<'c>, symbols: &mut Symbols<'c>) -> Option<()> {
    let bits = inner.counter().ty().bits()?;
    let Linear { terms, constant } = Linear::difference(inner.upper(), inner.lower());
    let each = terms.into_iter().try_fold(Polynomial::number(constant), |sum, (term, factor)| {
        sum.plus(&symbols.modular(term, bits).times(&Polynomial::number(factor))?)
    })?;
    let [slow, fast] = [outer, inner].map(|op| symbols.modular(op.counter(), bits));
    for value in uses_of_counters(outer, inner) {
        let polynomial = symbols.modular(value, value.ty().bits()?);
        let [by_slow, by_fast] = [polynomial.coefficient(&slow)?, polynomial.coefficient(&fast)?];
        let rest = polynomial.minus(&by_slow.times(&slow)?)?.minus(&by_fast.times(&fast)?)?;
        let is_fixed = |part: &Polynomial| symbols.values(part).all(|it| !it.is_inside(outer.0));
        ([&by_slow, &by_fast, &rest].into_iter().all(is_fixed) && by_slow == by_fast.times(&each)?).then_some(())?;
    }
    Some(())
}

/// Leaves it to the launcher that neither loop has a negative length, and that the joined counter does not wrap.
fn require_room<'c>(outer: For<'c>, inner: For<'c>, symbols: &mut Symbols<'c>) -> Option<()> {
    let mut start_and_length = |op: For<'c>| {
        let [lower, upper] = [op.lower(), op.upper()].map(|bound| symbols.exact(bound, op.sign()));
        let (lower, upper) = (symbols.formula(&lower?)?, symbols.formula(&upper?)?);
        symbols.require(lower.clone().at_most(upper.clone()))?;
        symbols.require((upper.clone() - lower.clone()).at_most(MOST))?;
        Some((lower.clone(), upper - lower))
    };
    let ((_, runs), (start, each)) = (start_and_length(outer)?, start_and_length(inner)?);
    symbols.require((start + runs * each).at_most(MOST))
}

/// The sums and products of the counters that other ops use.
fn uses_of_counters<'c>(outer: For<'c>, inner: For<'c>) -> Vec<Value<'c>> {
    use OpKind::*;
    let is_ring = |op: Op| matches!(op.kind(), AddI | SubI | MulI | ShLI | TruncI);
    let (mut pending, mut seen, mut used) = (vec![outer.counter(), inner.counter()], FxHashSet::default(), Vec::new());
    while let Some(value) = pending.pop() {
        let (sums, others): (Vec<_>, Vec<_>) = value.uses().into_iter().map(|it| it.op).partition(|&op| is_ring(op));
        pending.extend(sums.into_iter().map(Op::result).filter(|&sum| seen.insert(sum)));
        used.extend((!others.is_empty()).then_some(value));
    }
    used
}

fn join<'c>(outer: For<'c>, inner: For<'c>) {
    let b = Builder::before(outer.0);
    let (runs, arguments) = (b.sub(outer.upper(), outer.lower()), [vec![outer.lower()], outer.inits()].concat());
    let results = b.take_block(outer.body(), &arguments);
    let b = Builder::before(inner.0);
    inner.0.set_operand(1, b.add(inner.lower(), b.mul(runs, b.sub(inner.upper(), inner.lower()))));
    outer.0.replace(&results);
}
