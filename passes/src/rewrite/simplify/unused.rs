//! Removes what no effect depends on, also where it only feeds itself around a loop.

use crate::analysis::LIKELY;
use crate::analysis::{deciders, inputs};
use hat_dialect::{Block, Builder, For, Function, If, Op, OpKind, Value, While};
use rustc_hash::FxHashSet;

fn is_control(op: Op) -> bool {
    matches!(op.kind(), OpKind::If | OpKind::For | OpKind::While)
}

/// Whether an op matters even if its results are unused.
fn is_effect(op: Op) -> bool {
    match op.kind() {
        OpKind::Read | OpKind::Gather | OpKind::Alloc => false,
        OpKind::Yield | OpKind::Condition => !op.parent().is_some_and(is_control),
        _ => !is_control(op) && !op.is_pure(),
    }
}

#[derive(Default)]
struct Needed<'c> {
    ops: FxHashSet<Op<'c>>,
    values: FxHashSet<Value<'c>>,
    pending: Vec<Value<'c>>,
}

impl<'c> Needed<'c> {
    fn new(function: Function<'c>) -> Self {
        let mut this = Self::default();
        function.0.walk().into_iter().filter(|&op| is_effect(op)).for_each(|op| this.keep(op));
        while let Some(value) = this.pending.pop() {
            if this.values.insert(value) {
                this.keep(value.op().unwrap_or_else(|| value.block().parent()));
                this.pending.extend(inputs(value));
            }
        }
        this
    }

    fn keep(&mut self, op: Op<'c>) {
        for op in op.ancestors().take_while(|&op| self.ops.insert(op)) {
            self.pending.extend(if is_control(op) { deciders(op) } else { op.operands() });
        }
    }

    /// The positions at which one of the lists has a value that is needed.
    fn positions(&self, lists: &[Vec<Value<'c>>]) -> Vec<usize> {
        (0..lists[0].len()).filter(|&at| lists.iter().any(|list| self.values.contains(&list[at]))).collect()
    }
}

/// What a branch or loop keeps: of the values that enter it, and of those that leave it.
struct Kept<'c> {
    op: Op<'c>,
    entering: Vec<usize>,
    leaving: Vec<usize>,
}

impl<'c> Kept<'c> {
    /// `None` if it keeps all.
    fn new(op: Op<'c>, needed: &Needed<'c>) -> Option<Self> {
        let (entering, leaving) = match op.kind() {
            OpKind::If => (vec![Vec::new()], vec![op.results()]),
            OpKind::For => (vec![Vec::new()], vec![op.results(), For(op).carried()]),
            OpKind::While => (vec![While(op).before().arguments()], vec![op.results(), While(op).after().arguments()]),
            _ => return None,
        };
        let kept = Self { op, entering: needed.positions(&entering), leaving: needed.positions(&leaving) };
        (kept.entering.len() < entering[0].len() || kept.leaving.len() < leaving[0].len()).then_some(kept)
    }

    fn rebuild(self) {
        let Self { op, entering, leaving } = self;
        let b = Builder::before(op);
        let results = match op.kind() {
            OpKind::If => b.if_else(If(op).condition(), |b, taken| {
                op.attr(LIKELY).into_iter().for_each(|mark| b.block().parent().set_attr(LIKELY, mark));
                pick(&b.take_block(op.block(usize::from(!taken)), &[]), &leaving)
            }),
            OpKind::For => {
                let old = For(op);
                let (bounds, inits) = ([old.lower(), old.upper(), old.step()], pick(&old.inits(), &leaving));
                b.for_loop(old.sign(), bounds, &inits, |b, counter, carried| {
                    connect(&old.carried(), &leaving, carried);
                    pick(&b.take_block(old.body(), &[counter]), &leaving)
                })
            }
            _ => {
                let types: Vec<_> = pick(&op.results(), &leaving).into_iter().map(Value::ty).collect();
                let new = b.open_while(&pick(&op.operands(), &entering), &types);
                let moved = |from: Block<'c>, positions: &[usize], to: Block<'c>| {
                    connect(&from.arguments(), positions, &to.arguments());
                    b.inside(to).take_block(from, &[])
                };
                let test = moved(While(op).before(), &entering, new.before());
                b.inside(new.before()).condition(test[0], &pick(&test[1..], &leaving));
                b.inside(new.after()).yield_values(&pick(&moved(While(op).after(), &leaving, new.after()), &entering));
                new.0.results()
            }
        };
        connect(&op.results(), &leaving, &results);
        op.erase();
    }
}

fn pick<'c>(values: &[Value<'c>], positions: &[usize]) -> Vec<Value<'c>> {
    positions.iter().map(|&position| values[position]).collect()
}

/// Lets the new values stand for the old ones at these positions.
fn connect<'c>(old: &[Value<'c>], positions: &[usize], new: &[Value<'c>]) {
    pick(old, positions).into_iter().zip(new).for_each(|(old, &new)| old.replace_uses(new));
}

/// Says whether anything went.
pub fn remove(function: Function) -> bool {
    let needed = Needed::new(function);
    let ops = function.0.walk().into_iter().filter(|op| !op.is_terminator());
    let (kept, unused): (Vec<_>, Vec<_>) = ops.partition(|op| needed.ops.contains(op));
    let shrinking: Vec<_> = kept.into_iter().filter_map(|op| Kept::new(op, &needed)).collect();
    let changed = !shrinking.is_empty() || !unused.is_empty();
    unused.into_iter().rev().for_each(Op::erase);
    shrinking.into_iter().for_each(Kept::rebuild);
    changed
}
