//! Puts neighbouring checks behind one branch. A GPU issues no load past a branch, so each would wait for the last.

use hat_dialect::{Block, Builder, Op, OpKind, Value};
use rustc_hash::FxHashSet;

/// The most checks behind one branch. Their subscripts are all in registers at once.
const MAX_CHECKS: usize = 16;

/// Checks that can all be made where the first is.
#[derive(Default)]
struct Group<'c> {
    checks: Vec<Op<'c>>,
    /// The ops since the first check that cannot move above it, or do not.
    late: FxHashSet<Op<'c>>,
    /// The others.
    movable: FxHashSet<Op<'c>>,
}

pub fn gather(block: Block) {
    let mut group = Group::default();
    for op in block.body() {
        let is_late = op.operands().into_iter().filter_map(Value::op).any(|source| group.late.contains(&source));
        let is_check = op.kind() == OpKind::Check;
        let is_access = matches!(op.kind(), OpKind::Read | OpKind::Write | OpKind::Argument);
        if !(is_check || is_access || op.is_pure()) || (is_check && (is_late || group.checks.len() == MAX_CHECKS)) {
            std::mem::take(&mut group).close();
        }
        match () {
            () if is_check => group.checks.push(op),
            () if group.checks.is_empty() => {}
            () if is_late || is_access => _ = group.late.insert(op),
            () => _ = group.movable.insert(op),
        }
    }
    group.close();
}

impl<'c> Group<'c> {
    fn close(mut self) {
        let checks = std::mem::take(&mut self.checks);
        let [first, _, ..] = checks[..] else { return };
        let b = Builder::before(first);
        checks.iter().flat_map(|check| check.operands()).for_each(|operand| self.raise(b, operand));
        let all = checks.iter().fold(b.bool(true), |all, check| b.and(all, check.operand(0)));
        b.if_then(b.not(all), |b| checks.iter().for_each(|&check| b.take(check)));
    }

    fn raise(&mut self, b: Builder<'c>, value: Value<'c>) {
        if let Some(op) = value.op().filter(|op| self.movable.remove(op)) {
            op.operands().into_iter().for_each(|operand| self.raise(b, operand));
            b.take(op);
        }
    }
}
