//! Pairs the ops of a branch's two sides, so that the pairs save the most.

use hat::ir::{Cost, Float, MemoryAccess, Op, OpKind, Value};

/// An op of the first side, one of the second, or one of each that can run as one.
pub type Slot<'c> = [Option<Op<'c>>; 2];

/// About how many instructions an op takes.
pub fn weight(op: Op) -> i32 {
    match (op.kind(), op.info().cost) {
        (OpKind::Constant, _) => 0,
        (OpKind::Read | OpKind::Write, _) | (_, Cost::Costly) => 8,
        (_, Cost::Library) => 32,
        _ => 1,
    }
}

/// Whether one is an addition and the other a subtraction of f32.
pub fn are_opposite(a: Op, b: Op) -> bool {
    let is_single = |op: Op| op.result().ty().float() == Some(Float::F32);
    matches!([a.kind(), b.kind()], [OpKind::AddF, OpKind::SubF] | [OpKind::SubF, OpKind::AddF])
        && is_single(a)
        && is_single(b)
}

fn can_meld<'c>(a: Op<'c>, b: Op<'c>) -> bool {
    let types = |op: Op<'c>| op.operands().into_iter().chain(op.results()).map(Value::ty).collect::<Vec<_>>();
    let base = |op| MemoryAccess::of(op).map(|access| access.base);
    // These need their very operands, which no select can stand for.
    let is_fixed = matches!(a.kind(), OpKind::Length | OpKind::Base | OpKind::Argument);
    let is_same = a.name() == b.name() && a.attrs() == b.attrs() && types(a) == types(b) && base(a) == base(b);
    (is_same && (!is_fixed || a.operands() == b.operands())) || are_opposite(a, b)
}

/// The heaviest common subsequence, with the other ops between its pairs. Each side keeps its order.
pub fn align<'c>(first: &[Op<'c>], second: &[Op<'c>]) -> Vec<Slot<'c>> {
    // `best[i][j]` is what can be saved from `first[i]` and `second[j]` on.
    let mut best = vec![vec![0; second.len() + 1]; first.len() + 1];
    let paired = |best: &[Vec<i32>], i: usize, j: usize| {
        can_meld(first[i], second[j]).then(|| best[i + 1][j + 1] + 2 * weight(first[i]) + 1)
    };
    for i in (0..first.len()).rev() {
        for j in (0..second.len()).rev() {
            best[i][j] = paired(&best, i, j).unwrap_or(0).max(best[i + 1][j]).max(best[i][j + 1]);
        }
    }
    let (mut slots, mut i, mut j) = (Vec::new(), 0, 0);
    while i < first.len() || j < second.len() {
        let takes = match (i < first.len(), j < second.len()) {
            (true, true) if paired(&best, i, j) == Some(best[i][j]) => [true, true],
            (true, true) => [best[i + 1][j] == best[i][j], best[i + 1][j] != best[i][j]],
            (left, right) => [left, right],
        };
        slots.push([takes[0].then(|| first[i]), takes[1].then(|| second[j])]);
        (i, j) = (i + usize::from(takes[0]), j + usize::from(takes[1]));
    }
    slots
}
