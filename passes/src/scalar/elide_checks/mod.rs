//! `hat-elide-checks`: proves, merges and hoists checks.
//!
//! A check may move earlier, since memory is unspecified after a fault. But a launch faults afterwards exactly if it
//! did before, so one that leaves a loop holds if the loop, or the branch that it was in, does not run.

mod hoist;
mod merge;

use crate::analysis::Ranges;
use crate::analysis::stage::work_item_functions;
use crate::step::Step;
use hat_dialect::{FaultKind, For, Function, IntPredicate, Op, OpKind, Sign, Stage, Value};

pub static PASS: Step = Step {
    name: "hat-elide-checks",
    summary: "Prove, merge and hoist checks",
    needs: Stage::Checked,
    run: |root, _| {
        work_item_functions(root).into_iter().for_each(elide);
        Ok(())
    },
    ..Step::PLAIN
};

fn elide(function: Function) {
    if function.0.find(OpKind::Check).is_empty() {
        return;
    }
    let ranges = Ranges::new(function);
    for check in
        function.0.find(OpKind::Check).into_iter().filter(|&check| ranges.is_proven(check) || has_elements(check))
    {
        check.erase();
    }
    // What a work-item prints before its fault must get out.
    let may_move = function.as_kernel().is_none_or(|entry| !entry.prints());
    for op in function.0.walk().into_iter().rev().filter(|_| may_move) {
        op.blocks().into_iter().for_each(|block| merge::merge(block, &ranges));
        if op.kind() == OpKind::For {
            hoist::hoist(For(op), &ranges);
        }
    }
    function.0.erase_dead_code();
    for check in function.0.find(OpKind::Check) {
        let what = ["index", "null", "divisor"].get(check.keyword::<FaultKind>() as usize);
        what.into_iter().for_each(|what| check.remark(format!("this {what} check is kept")));
    }
}

/// A length before it was brought to another type.
fn unconverted(mut length: Value) -> Value {
    while let Some(op) = length.op().filter(|op| matches!(op.kind(), OpKind::Narrow | OpKind::IndexCastUI)) {
        length = op.operand(0);
    }
    length
}

/// Whether a check is that a parameter is not null, in a branch that has found something below its length.
fn has_elements(check: Op) -> bool {
    let is_null = check.operand(0).defined_by(OpKind::XOrI).filter(|not| not.operand(1).as_int() == Some(-1));
    let is_null = is_null.and_then(|not| not.operand(0).defined_by(OpKind::Same));
    let base = is_null.filter(|same| same.operand(1).defined_by(OpKind::Null).is_some()).map(|same| same.operand(0));
    let Some(parameter) = base.and_then(|base| base.defined_by(OpKind::Base)).map(|base| base.operand(0)) else {
        return false;
    };
    let mut blocks =
        check.ancestors().map(|op| op.parent_block()).take_while(|block| block.parent().kind() != OpKind::Func);
    blocks.any(|block| {
        let branch = Some(block.parent()).filter(|op| op.kind() == OpKind::If && op.block(0) == block);
        let test = branch.and_then(|op| op.operand(0).defined_by(OpKind::CmpI));
        let limit = test.filter(|test| test.keyword::<IntPredicate>() == IntPredicate::Ult).map(|test| test.operand(1));
        limit
            .and_then(|limit| unconverted(limit).defined_by(OpKind::Length))
            .is_some_and(|it| it.operand(0) == parameter)
    })
}

/// A check that `index < limit`, where the limit is below the middle of their type.
#[derive(Clone, Copy)]
struct Bound<'c> {
    check: Op<'c>,
    index: Value<'c>,
    limit: Value<'c>,
}

impl<'c> Bound<'c> {
    fn of(check: Op<'c>, ranges: &Ranges<'c>) -> Option<Self> {
        (check.kind() == OpKind::Check && check.keyword::<FaultKind>() == FaultKind::Index).then_some(())?;
        let compare = check.operand(0).defined_by(OpKind::CmpI)?;
        let (index, limit) = match compare.keyword() {
            IntPredicate::Ult => (compare.operand(0), compare.operand(1)),
            IntPredicate::Ugt => (compare.operand(1), compare.operand(0)),
            _ => return None,
        };
        let small = index.ty().bits() == Some(64) || ranges.of(limit).max <= hat_runtime::SMALL_LIMIT;
        (small && index.ty().bits() >= Some(32) && ranges.is_non_negative(limit)).then_some(Self {
            check,
            index,
            limit,
        })
    }

    /// The length, as the message gives it.
    fn length(self) -> Value<'c> {
        self.check.operand(2)
    }

    /// Whether the limit is the length. That for the end of a slice is one more.
    fn ends_at_length(self) -> bool {
        let [limit, length] = [self.limit, self.length()].map(unconverted);
        limit == length || limit.as_unsigned().is_some_and(|limit| Some(limit) == length.as_unsigned())
    }

    /// How the message reads an index of 32 bits.
    fn sign(self) -> Sign {
        let signed = self.check.operand(1).defined_by(OpKind::IndexCast).is_some();
        if signed { Sign::Signed } else { Sign::Unsigned }
    }
}
