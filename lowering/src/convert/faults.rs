//! Ending a thread early. That needs branches, so it is finished after `scf` is gone.

use super::llvm::{self, Llvm, Ordering, SYSTEM_SCOPE};
use hat_dialect::{AtomicKind, Block, Builder, IntPredicate, Op, OpKind, OpSpec, Sign, Value};
use hat_runtime::{FaultKind, FaultSite};

/// Marks the op that stands for the end of the thread.
const LEAVE: &str = "leave";
/// See [`mark_urgent`].
const URGENT: &str = "urgent";

/// Ends the thread.
pub fn leave(b: Builder) {
    Llvm(b).intrinsic("llvm.donothing", &[], None).set_attr(LEAVE, b.ir().unit_attr());
}

/// Ends the thread if the record at `fault` is taken.
pub fn poll<'c>(b: Builder<'c>, fault: Value<'c>) -> Vec<Value<'c>> {
    let site = Llvm(b).volatile_load(fault, b.ir().int(64));
    b.if_then(b.cmp(IntPredicate::Ne, site, b.zero(site.ty())), leave);
    Vec::new()
}

/// Tells LLVM that a branch which can only fault is cold.
pub fn mark_unlikely(branch: Op) {
    let ops = branch.block(0).walk();
    let only_faults =
        ops.iter().all(|op| op.is_pure() || matches!(op.kind(), OpKind::If | OpKind::Yield | OpKind::Fault));
    if only_faults && branch.results().is_empty() && ops.iter().any(|op| op.kind() == OpKind::Fault) {
        llvm::expect(branch, false);
    }
}

/// Marks the faults after which other threads may wait for this one, or use what it never gave them.
pub fn mark_urgent(root: Op) {
    let ops = root.walk();
    let Some(last) = ops.iter().rposition(|op| matches!(op.kind(), OpKind::Barrier | OpKind::Subgroup)) else { return };
    let repeated = ops[last].ancestors().filter(|op| op.kind().is_loop()).last().map(Op::walk).unwrap_or_default();
    for fault in ops[..last].iter().chain(&repeated).filter(|op| op.kind() == OpKind::Fault) {
        fault.set_attr(URGENT, root.ir().unit_attr());
    }
}

/// Turns each fault and each [`leave`] into a branch, and gives the sites in the order of their numbers, each with
/// its message.
///
/// Faults share a block that records them and returns. With `end_of_wave`, an urgent one has its own, which ends the
/// wave and seems to lead back, so that LLVM leaves it where it is.
pub fn connect(root: Op, end_of_wave: Option<fn(Builder)>) -> Vec<(FaultSite, Option<String>)> {
    let (mut sites, mut shared, mut end) = (Vec::new(), None, None);
    for op in root.walk().into_iter().filter(|op| op.kind() == OpKind::Fault || op.attr(LEAVE).is_some()) {
        let (block, word) = (op.parent_block(), op.ir().int(64));
        let (function, rest) = (block.parent(), block.add_block_after());
        while let Some(next) = op.next() {
            Builder::at_end(rest).take(next);
        }
        let b = Builder::after(op);
        // Upstream's conversions pass over blocks that nothing leads to, so the rest stays a successor.
        if op.kind() == OpKind::Fault {
            let (file, line, column) =
                op.location().position().map(|at| (at.file, at.line, at.column)).unwrap_or_default();
            let site = FaultSite { kind: op.keyword(), file, line, column };
            let site = (site, op.message().filter(|_| op.keyword::<FaultKind>() == FaultKind::Trap));
            let number = sites.iter().position(|known| *known == site).unwrap_or_else(|| {
                sites.push(site);
                sites.len() - 1
            });
            let mut words: Vec<_> =
                op.operands().into_iter().map(|value| b.resize(Sign::Signed, value, word)).collect();
            words.resize(5, b.zero(word));
            words.rotate_left(3);
            words.insert(0, b.int(word, number as i64 + 1));
            let recorder = match end_of_wave.filter(|_| op.attr(URGENT).is_some()) {
                Some(end_wave) => {
                    let last = jump(function, rest);
                    end_wave(Builder::before(last));
                    record(function, || jump(function, last.parent_block()))
                }
                None => *shared.get_or_insert_with(|| record(function, || returning(function))),
            };
            branch(b, b.bool(true), &words, [recorder, rest]);
        } else {
            branch(b, b.bool(true), &[], [*end.get_or_insert_with(|| returning(function).parent_block()), rest]);
        }
        op.erase();
    }
    sites
}

/// `cf.cond_br`, with `arguments` for the first successor.
fn branch<'c>(b: Builder<'c>, condition: Value<'c>, arguments: &[Value<'c>], successors: [Block<'c>; 2]) {
    b.create(OpSpec {
        name: OpKind::CondBr.name(),
        operands: &[&[condition], arguments].concat(),
        attributes: &[("operandSegmentSizes", b.ir().i32s_attr(&[1, arguments.len() as i32, 0]))],
        successors: &successors,
        ..OpSpec::default()
    });
}

/// The return of a new block.
fn returning(function: Op) -> Op {
    Builder::at_end(function.add_block(0)).op(OpKind::Return, &[], &[], &[])
}

/// The branch of a new block.
fn jump<'c>(function: Op<'c>, to: Block<'c>) -> Op<'c> {
    Builder::at_end(function.add_block(0)).create(OpSpec { name: "cf.br", successors: &[to], ..OpSpec::default() })
}

/// A block that takes the six words of a fault record, and stores them if they are the first. `finish` makes the
/// blocks in which that ends, and gives their terminators.
fn record<'c>(function: Op<'c>, finish: impl Fn() -> Op<'c>) -> Block<'c> {
    let (claim, fault) = (function.add_block(0), function.block(0).argument(0));
    let words: Vec<_> = (0..6).map(|_| claim.add_argument(function.ir().int(64))).collect();
    let (first, later) = (finish(), finish());

    let b = Builder::at_end(claim);
    let free = b.zero(words[0].ty());
    let before = Llvm(b).atomic(AtomicKind::CompareExchange, fault, words[0], Some(free), SYSTEM_SCOPE);
    // The threads that wait at a barrier must find the record when this one's end releases them.
    Llvm(b).fence(Ordering::Release, SYSTEM_SCOPE);
    branch(b, b.cmp(IntPredicate::Eq, before, free), &[], [first.parent_block(), later.parent_block()]);

    let l = Llvm(Builder::before(first));
    for (position, &word) in words.iter().enumerate().skip(1) {
        l.store(word, l.at(fault, 8 * position as u64), 8);
    }
    claim
}
