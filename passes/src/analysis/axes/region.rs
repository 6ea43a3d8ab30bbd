//! The work-items that do anything.

use super::{Digits, Polynomial, Symbols};
use hat_dialect::{Block, Entry, IntPredicate, Op, OpKind, Value};
use hat_runtime::{Formula, Input, Operator};

/// How many `&&` deep a guard is followed.
const MAX_DEPTH: u32 = 6;

/// A test that only the first work-items along an axis pass, and without which a work-item has no effect.
pub struct Limit<'c> {
    /// How many pass. It is uniform.
    pub count: Polynomial,
    pub test: Value<'c>,
    /// The outcome that they have.
    pub passes: bool,
}

/// The innermost limit of each axis. Checks that all work-items make alike may come before it.
pub fn limits<'c>(entry: Entry<'c>, symbols: &mut Symbols<'c>) -> [Option<Limit<'c>>; 3] {
    let (mut tests, mut block) = (Vec::new(), entry.0.body());
    while let Some((guard, side)) = only_guard(block) {
        parts(guard.operand(0), side == guard.block(0), &mut tests);
        block = side;
    }
    let mut found = [None, None, None];
    for (test, passes) in tests {
        symbols.attempt(|symbols| {
            let (axis, count) = count(test, passes, symbols)?;
            found[axis] = Some(Limit { count, test, passes });
            Some(())
        });
    }
    found
}

impl<'c> Symbols<'c> {
    /// For which only the work-items matter that pass the kernel's limits.
    pub fn within_guards(entry: Entry<'c>) -> Self {
        let mut symbols = Self::new();
        for (axis, limit) in limits(entry, &mut symbols).into_iter().enumerate() {
            if let Some(count) = limit.and_then(|limit| symbols.formula(&limit.count)) {
                symbols.extents[axis] = Formula::from(Input::Size(axis)).with(Operator::Min, count);
            }
        }
        symbols
    }
}

/// The branch that holds all effects of a block on one side, and that side.
fn only_guard(block: Block) -> Option<(Op, Block)> {
    let acts = |op: &Op| !(op.is_pure() || op.kind() == OpKind::Check && is_common(op.operand(0), MAX_DEPTH));
    let [guard] = block.body().into_iter().filter(acts).collect::<Vec<_>>()[..] else { return None };
    let sides: Vec<_> = guard.blocks().into_iter().filter(|side| !side.body().is_empty()).collect();
    (guard.kind() == OpKind::If && guard.results().is_empty() && sides.len() == 1).then(|| (guard, sides[0]))
}

/// Whether a value outside all loops follows from the arguments alone.
fn is_common(value: Value, depth: u32) -> bool {
    value.op().is_none_or(|op| {
        let follows = depth > 0 && op.is_pure() && !op.kind().is_id();
        follows && op.operands().into_iter().all(|operand| is_common(operand, depth - 1))
    })
}

/// The simplest conditions, with their outcomes, that follow from the outcome of this one.
pub(super) fn parts<'c>(condition: Value<'c>, holds: bool, found: &mut Vec<(Value<'c>, bool)>) {
    fn within<'c>(condition: Value<'c>, holds: bool, depth: u32, found: &mut Vec<(Value<'c>, bool)>) {
        match (condition.op().filter(|_| depth > 0).map(|op| (op, op.kind())), holds) {
            (Some((op, OpKind::AndI)), true) | (Some((op, OpKind::OrI)), false) => {
                op.operands().into_iter().for_each(|part| within(part, holds, depth - 1, found));
            }
            (Some((op, OpKind::XOrI)), _) if op.operand(1).as_int() == Some(-1) => {
                within(op.operand(0), !holds, depth - 1, found);
            }
            _ => found.push((condition, holds)),
        }
    }
    within(condition, holds, MAX_DEPTH, found);
}

/// A polynomial that is positive exactly where an ordering of two integers has this outcome.
pub(super) fn gap<'c>(test: Value<'c>, holds: bool, symbols: &mut Symbols<'c>) -> Option<Polynomial> {
    use IntPredicate::*;
    let op = test.defined_by(OpKind::CmpI)?;
    let predicate = if holds { op.keyword::<IntPredicate>() } else { op.keyword::<IntPredicate>().negated() };
    let (less, more) = if matches!(predicate, Slt | Sle | Ult | Ule) { (0, 1) } else { (1, 0) };
    let sign = predicate.sign()?;
    let gap = symbols.exact(op.operand(more), sign)?.minus(&symbols.exact(op.operand(less), sign)?)?;
    gap.plus(&Polynomial::number(matches!(predicate, Sle | Ule | Sge | Uge).into()))
}

/// The axis along which a comparison has this outcome only for the first work-items, and how many those are.
fn count<'c>(test: Value<'c>, holds: bool, symbols: &mut Symbols<'c>) -> Option<(usize, Polynomial)> {
    let gap = gap(test, holds, symbols)?;
    let quotient = Polynomial::atom(gap.atoms().find(|&atom| !symbols.is_uniform(atom))?);
    let Digits { axis, low, .. } = symbols.digits(&quotient)?;
    let count = gap.plus(&quotient)?.times(&low.into())?;
    symbols.formula(&count).map(|_| (axis, count))
}
