//! Batches of a counted loop.
//!
//! The terms of a batch are computed op by op for all its iterations, with one branch for each check, and then the
//! rest of each iteration in order. The last batch repeats the terms of the last iteration where it reaches past that.

use crate::analysis::depends_on;
use crate::analysis::folds::{Fold, Role};
use hat_dialect::{Builder, IntPredicate, Mapping, Op, OpKind, Sign, Value};

/// With more terms after the last load, `ptxas` puts each load next to its use, where it waits for the one before.
/// So these loads are made one batch ahead.
const MAX_LATE_TERMS: usize = 12;

struct Batches<'a, 'c> {
    fold: &'a Fold<'c>,
    size: i64,
    /// The number of the last iteration.
    last: Value<'c>,
    /// The terms that run one batch ahead.
    early: Vec<Op<'c>>,
}

/// A batch by its number, and whether it may be the last.
type Batch<'c> = (Value<'c>, bool);

pub fn build<'c>(fold: &Fold<'c>, size: i64) -> Vec<Value<'c>> {
    let (op, b) = (fold.op, Builder::before(fold.op.0));
    let ty = op.counter().ty();
    let last = b.quotient(Sign::Unsigned, b.add_int(op.span(b), -1), op.step());
    let (whole, zero, one) = (b.quotient(Sign::Unsigned, last, b.int(ty, size)), b.zero(ty), b.int(ty, 1));
    // The rows of a sparse matrix are short, so a warp would run both kinds of batch one after the other.
    if depends_on(vec![op.lower()], |source| source.kind() == OpKind::Read) {
        let batches = Batches { fold, size, last, early: Vec::new() };
        let bounds = [zero, b.select(op.runs(b), b.add(whole, one), zero), one];
        return b
            .for_loop(Sign::Unsigned, bounds, &op.inits(), |b, at, carried| batches.run(b, (at, true), carried, &[]));
    }
    let (batches, count) = (Batches { fold, size, last, early: early_terms(fold) }, op.inits().len());
    if !batches.early.is_empty() {
        op.0.remark("they are made one batch ahead, since much follows them");
    }
    b.if_else(op.runs(b), |b, runs| {
        if !runs {
            return op.inits();
        }
        let inits = [op.inits(), batches.fetch(b, (zero, true))].concat();
        let values = b.for_loop(Sign::Unsigned, [zero, whole, one], &inits, |b, number, values| {
            let next = b.add(number, one);
            let fetched = match batches.early.is_empty() {
                true => Vec::new(),
                false => {
                    b.if_else(b.cmp(IntPredicate::Eq, next, whole), |b, is_last| batches.fetch(b, (next, is_last)))
                }
            };
            [batches.run(b, (number, false), &values[..count], &values[count..]), fetched].concat()
        });
        batches.run(b, (whole, true), &values[..count], &values[count..])
    })
}

/// The terms up to the last load or check, if many follow.
fn early_terms<'c>(fold: &Fold<'c>) -> Vec<Op<'c>> {
    let mut terms = fold.part(Role::Term);
    let late = terms.iter().rev().take_while(|op| op.is_pure()).count();
    terms.truncate(if late > MAX_LATE_TERMS { terms.len() - late } else { 0 });
    terms
}

impl<'c> Batches<'_, 'c> {
    /// The counter of each iteration. A batch that may be the last also gives how many there are after its first.
    fn enter(&self, b: Builder<'c>, (number, is_last): Batch<'c>) -> (Vec<Mapping<'c>>, Option<Value<'c>>) {
        let (op, ty, first) = (self.fold.op, number.ty(), b.mul_int(number, self.size));
        let (start, further) = (b.add(op.lower(), b.mul(first, op.step())), is_last.then(|| b.sub(self.last, first)));
        let iteration = |at: i64| {
            let within = b.int(ty, at);
            let within = further.filter(|_| at > 0).map_or(within, |further| b.min(Sign::Unsigned, further, within));
            let mut mapping = Mapping::default();
            mapping.set(op.counter(), b.add(start, b.mul(within, op.step())));
            mapping
        };
        ((0..self.size).map(iteration).collect(), further)
    }

    /// The values that the early terms hand on. What is pure is computed again.
    fn loaded(&self) -> Vec<Value<'c>> {
        self.early.iter().filter(|op| !op.is_pure()).flat_map(|op| op.results()).collect()
    }

    fn fetch(&self, b: Builder<'c>, batch: Batch<'c>) -> Vec<Value<'c>> {
        let (mut mappings, _) = self.enter(b, batch);
        self.early.iter().for_each(|&term| side_by_side(b, term, &mut mappings));
        mappings.iter().flat_map(|mapping| mapping.get_all(&self.loaded())).collect()
    }

    fn run(&self, b: Builder<'c>, batch: Batch<'c>, carried: &[Value<'c>], fetched: &[Value<'c>]) -> Vec<Value<'c>> {
        let (op, (mut mappings, further), loaded) = (self.fold.op, self.enter(b, batch), self.loaded());
        for (at, mapping) in mappings.iter_mut().enumerate() {
            mapping.set_all(&loaded, &fetched[at * loaded.len()..][..loaded.len()]);
        }
        let (mut terms, rest): (Vec<_>, Vec<_>) =
            op.body().body().into_iter().partition(|&inner| self.fold.role(inner) == Some(Role::Term));
        terms.retain(|term| term.is_pure() || !self.early.contains(term));
        terms.into_iter().for_each(|term| side_by_side(b, term, &mut mappings));
        (0..).zip(mappings).fold(carried.to_vec(), |carried, (at, mut mapping)| {
            let mut iteration = |b: Builder<'c>| {
                mapping.set_all(&op.carried(), &carried);
                rest.iter().for_each(|&inner| _ = b.copy(inner, &mut mapping));
                mapping.get_all(&op.body().terminator().operands())
            };
            match further.filter(|_| at > 0) {
                Some(further) => b.if_else(b.cmp(IntPredicate::Uge, further, b.int(further.ty(), at)), |b, exists| {
                    if exists { iteration(b) } else { carried.clone() }
                }),
                None => iteration(b),
            }
        })
    }
}

/// Copies an op for each iteration. With a branch for each check, LLVM would move each load behind the one before.
fn side_by_side<'c>(b: Builder<'c>, op: Op<'c>, mappings: &mut [Mapping<'c>]) {
    let holds = (op.kind() == OpKind::Check)
        .then(|| mappings.iter().fold(b.bool(true), |all, it| b.and(all, it.get(op.operand(0)))));
    let mut copies = |b: Builder<'c>| mappings.iter_mut().for_each(|mapping| _ = b.copy(op, mapping));
    match holds {
        Some(all) => b.if_then(b.not(all), copies),
        None => copies(b),
    }
}
