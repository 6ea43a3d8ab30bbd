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
    for check in function.0.find(OpKind::Check).into_iter().filter(|&check| ranges.is_proven(check)) {
        check.erase();
    }
    for op in function.0.walk().into_iter().rev() {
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

    /// How the message reads an index of 32 bits.
    fn sign(self) -> Sign {
        let signed = self.check.operand(1).defined_by(OpKind::IndexCast).is_some();
        if signed { Sign::Signed } else { Sign::Unsigned }
    }
}
