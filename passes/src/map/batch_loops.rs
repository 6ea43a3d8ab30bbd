//! `hat-batch-loops`: keeps the loads of several iterations in flight, in a loop that LLVM would run one by one.
//!
//! The terms of a batch are computed op by op for all its iterations, with one branch for each check, and then the
//! rest of each iteration in order. The last batch repeats the terms of the last iteration where it reaches past that.

use crate::analysis::folds::{Fold, Role};
use crate::analysis::stage::work_item_kernels;
use crate::analysis::{batches, depends_on};
use crate::step::Step;
use hat_dialect::{Builder, Entry, IntPredicate, Mapping, Op, OpKind, Sign, Stage, Value};

pub static PASS: Step = Step {
    name: "hat-batch-loops",
    summary: "Keep the loads of several iterations in flight",
    needs: Stage::Planned,
    default_arch: "sm_80",
    run: |root, _| {
        work_item_kernels(root).into_iter().for_each(batch);
        Ok(())
    },
    ..Step::PLAIN
};

fn batch(entry: Entry) {
    let Some(size @ 2..) = entry.op().schedule().batch else { return };
    for fold in batches::candidates(entry) {
        fold.op.0.remark(format!("the loads of {size} iterations of this loop are in flight together"));
        fold.op.0.replace(&build(&fold, size.into()));
    }
    entry.op().erase_dead_code();
}

fn build<'c>(fold: &Fold<'c>, size: i64) -> Vec<Value<'c>> {
    let (op, b) = (fold.op, Builder::before(fold.op.0));
    let ty = op.counter().ty();
    let last = b.quotient(Sign::Unsigned, b.add_int(op.span(b), -1), op.step());
    let (whole, zero, one) = (b.quotient(Sign::Unsigned, last, b.int(ty, size)), b.zero(ty), b.int(ty, 1));
    let ragged = |b: Builder<'c>, number, carried: &[Value<'c>]| {
        let first = b.mul_int(number, size);
        one_batch(b, fold, size, (first, Some(b.sub(last, first))), carried)
    };
    // The rows of a sparse matrix are short, so a warp would run both kinds of batch one after the other.
    if depends_on(vec![op.lower()], |source| source.kind() == OpKind::Read) {
        let batches = b.select(op.runs(b), b.add(whole, one), zero);
        return b.for_loop(Sign::Unsigned, [zero, batches, one], &op.inits(), ragged);
    }
    b.if_else(op.runs(b), |b, runs| {
        if !runs {
            return op.inits();
        }
        let carried = b.for_loop(Sign::Unsigned, [zero, whole, one], &op.inits(), |b, number, carried| {
            one_batch(b, fold, size, (b.mul_int(number, size), None), carried)
        });
        ragged(b, whole, &carried)
    })
}

/// The batch from the iteration with the number `first`. One that may be the last knows how many `further` there are.
fn one_batch<'c>(
    b: Builder<'c>,
    fold: &Fold<'c>,
    size: i64,
    (first, further): (Value<'c>, Option<Value<'c>>),
    carried: &[Value<'c>],
) -> Vec<Value<'c>> {
    let (op, ty) = (fold.op, first.ty());
    let start = b.add(op.lower(), b.mul(first, op.step()));
    let enter = |at: i64| {
        let within = further.filter(|_| at > 0).map_or(b.int(ty, at), |it| b.min(Sign::Unsigned, it, b.int(ty, at)));
        let mut mapping = Mapping::default();
        mapping.set(op.counter(), b.add(start, b.mul(within, op.step())));
        mapping
    };
    let mut mappings: Vec<_> = (0..size).map(enter).collect();
    let (terms, rest): (Vec<_>, Vec<_>) =
        op.body().body().into_iter().partition(|&inner| fold.role(inner) == Some(Role::Term));
    terms.into_iter().for_each(|term| side_by_side(b, term, &mut mappings));
    (0..).zip(mappings).fold(carried.to_vec(), |carried, (at, mut mapping)| {
        let mut iteration = |b: Builder<'c>| {
            mapping.set_all(&op.carried(), &carried);
            rest.iter().for_each(|&inner| _ = b.copy(inner, &mut mapping));
            mapping.get_all(&op.body().terminator().operands())
        };
        match further.filter(|_| at > 0) {
            Some(further) => b.if_else(b.cmp(IntPredicate::Uge, further, b.int(ty, at)), |b, exists| {
                if exists { iteration(b) } else { carried.clone() }
            }),
            None => iteration(b),
        }
    })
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
