//! `hat-delegate-checks`: leaves to the launcher the checks that no test before a loop could stand for.
//!
//! Those are of subscripts that are clamped, or that a loop uses under a condition. Where the least and the greatest
//! value follow from arguments and sizes, the fast variant takes them to be in range. Any other launch gets the literal
//! variant, which has the checks. So a check stays if a condition that is not understood may be what keeps it from
//! failing, unless the subscript counts up from 0 as one into a whole array does.

use crate::analysis::axes::{Domain, Symbols, may_assume};
use crate::analysis::contractions::loop_around;
use crate::analysis::stage::work_item_kernels;
use crate::analysis::{Ranges, depends_on, is_invariant};
use crate::step::Step;
use hat_dialect::{Entry, FaultKind, IntPredicate, Op, OpKind, Sign, Stage};
use hat_runtime::Formula;

pub static PASS: Step = Step {
    name: "hat-delegate-checks",
    summary: "Leave the checks of clamped and guarded subscripts to the launcher",
    needs: Stage::Checked,
    run: |root, _| {
        work_item_kernels(root).into_iter().filter(|&entry| may_assume(entry)).for_each(delegate);
        Ok(())
    },
    ..Step::PLAIN
};

fn delegate(entry: Entry) {
    let checks: Vec<_> = entry.op().find(OpKind::Check).into_iter().filter(|&check| is_stuck(check)).collect();
    if checks.is_empty() {
        return;
    }
    let (ranges, mut symbols) = (Ranges::new(entry.0), Symbols::new());
    for check in checks.into_iter().filter(|&check| !ranges.is_proven(check)) {
        if symbols.attempt(|symbols| require_in_range(check, symbols).filter(|()| symbols.suits(entry))).is_some() {
            check.remark("the launcher makes this index check, for all work-items at once");
            check.erase();
        }
    }
    entry.assume(symbols.needs);
    entry.op().erase_dead_code();
}

fn is_stuck<'c>(check: Op<'c>) -> bool {
    use OpKind::*;
    let is_guarded_in = |around: Op<'c>| {
        let mut branches = check.ancestors().take_while(|&op| op != around).filter(|op| op.kind() == If);
        branches.any(|branch| !is_invariant(branch.operand(0), around))
    };
    let varies = |op: Op| op.kind().is_id() || op.kind() == For;
    let is_clamp = |op: Op<'c>| matches!(op.kind(), MinSI | MinUI | MaxSI | MaxUI) && depends_on(op.operands(), varies);
    check.keyword::<FaultKind>() == FaultKind::Index
        && (loop_around(check).is_some_and(is_guarded_in) || depends_on(vec![check.operand(1)], is_clamp))
}

fn require_in_range<'c>(check: Op<'c>, symbols: &mut Symbols<'c>) -> Option<()> {
    let test =
        check.operand(0).defined_by(OpKind::CmpI).filter(|it| it.keyword::<IntPredicate>() == IntPredicate::Ult)?;
    let subscript = symbols.modular(test.operand(0), test.operand(0).ty().bits()?);
    let limit = symbols.exact(test.operand(1), Sign::Unsigned)?;
    let mut domain = Domain::of(check, symbols);
    let (least, most) = (domain.end(subscript.clone(), false)?, domain.end(subscript, true)?);
    (domain.is_tight() || least.as_number() == Some(0)).then_some(())?;
    let [least, most, limit] = [least, most, limit].map(|end| symbols.formula(&end));
    symbols.require(Formula::from(0).at_most(least?))?;
    symbols.require((most? + 1).at_most(limit?))
}
