//! Local rewrites that keep every bit, and the driver that applies them.
//!
//! A rule looks at one op, changes the IR if it applies, and says whether it did. None touches float arithmetic, and
//! none assumes that a counter does not wrap.

mod algebra;
mod branches;
mod conversions;
mod known;
mod loops;
mod unused;

use hat_dialect::{Block, Builder, Function, Op, OpKind, Value};
use rustc_hash::FxHashMap;

type Rule = for<'c> fn(Op<'c>) -> bool;

/// What constants, allocations and the launch decide.
const KNOWN: &[Rule] = &[known::value, known::dereference, branches::decided];

const ALL: &[Rule] = &[
    known::value,
    known::dereference,
    algebra::constant_last,
    algebra::identity,
    algebra::reassociate,
    algebra::select,
    conversions::chain,
    conversions::extended_operands,
    branches::decided,
    branches::results,
    branches::empty_else,
    branches::nested,
    branches::adjacent,
    loops::at_most_once,
    loops::invariant,
    loops::forwarded,
];

/// Nearly every function is done after three sweeps. The limit keeps the time linear in the others.
const MAX_SWEEPS: usize = 8;

/// Folds constants and the branches that follow from them, and leaves other code as it was written.
pub fn fold(function: Function) {
    sweep(function.body(), KNOWN);
    function.0.erase_dead_code();
}

/// Applies every rule until nothing changes.
pub fn simplify(function: Function) {
    for _ in 0..MAX_SWEEPS {
        gather_constants(function);
        let mut changed = branches::propagate_conditions(function);
        changed |= sweep(function.body(), ALL);
        changed |= unused::remove(function);
        if !changed {
            break;
        }
    }
    function.0.erase_dead_code();
    gather_constants(function);
}

/// Tries the rules on each op, and on a branch or loop again after what it holds.
fn sweep(block: Block, rules: &[Rule]) -> bool {
    fn list<'c>(block: Block<'c>, order: &mut Vec<Op<'c>>) {
        for op in block.body() {
            order.push(op);
            op.blocks().into_iter().for_each(|inner| list(inner, order));
            order.extend((op.region_count() > 0).then_some(op));
        }
    }
    let (mut order, mut changed) = (Vec::new(), false);
    list(block, &mut order);
    for op in order {
        while !op.is_erased() && rules.iter().any(|rule| rule(op)) {
            changed = true;
        }
    }
    changed
}

/// Keeps one constant of each value, at the top, so that equal constants are equal values.
fn gather_constants(function: Function) {
    let (mut seen, mut distinct) = (FxHashMap::default(), Vec::new());
    for op in function.0.find(OpKind::Constant) {
        let first = *seen.entry(op.attr("value")).or_insert(op);
        if first == op { distinct.push(op) } else { op.replace(&[first.result()]) }
    }
    distinct.into_iter().for_each(|op| Builder::at_start(function.body()).take(op));
}

/// Replaces an op of one result, if there is a value for it.
fn replace<'c>(op: Op<'c>, value: Option<Value<'c>>) -> bool {
    value.inspect(|&value| op.replace(&[value])).is_some()
}

/// Makes the users of `old` use what `new` gives, if there are any.
fn redirect<'c>(old: Value<'c>, new: impl FnOnce() -> Value<'c>) -> bool {
    old.is_used().then(|| old.replace_uses(new())).is_some()
}

/// The condition of which this one is the negation.
fn negation_of(condition: Value) -> Option<Value> {
    condition.defined_by(OpKind::XOrI).filter(|op| op.operand(1).as_int() == Some(-1)).map(|op| op.operand(0))
}

/// Whether a value is a scalar integer of up to 64 bits.
fn is_word(value: Value) -> bool {
    value.ty().is_integer() && value.ty().bits() <= Some(64)
}
