//! `hat-bound-loops`: counts loops with `<=` or `>=`, and leaves it to the launcher to test that they can end.
//!
//! `k <= n` always holds if `n` is the greatest value of its type. Where the bound follows from arguments, ids and
//! outer counters, the fast variant takes it to be less. A launch for which that is not sure gets the literal variant.

use crate::analysis::Ranges;
use crate::analysis::axes::{Symbols, may_assume};
use crate::analysis::stage::work_item_kernels;
use crate::rewrite::counting::Counting;
use crate::rewrite::simplify::simplify;
use crate::step::Step;
use hat_dialect::{Entry, OpKind, Sign, Stage, While};
use hat_runtime::Formula;

pub static PASS: Step = Step {
    name: "hat-bound-loops",
    summary: "Count loops with inclusive bounds, for the launches in which these are short of their type's end",
    needs: Stage::Checked,
    run: |root, _| {
        work_item_kernels(root).into_iter().filter(|&entry| may_assume(entry)).for_each(bound);
        Ok(())
    },
    ..Step::PLAIN
};

fn bound(entry: Entry) {
    let loops = || entry.op().find(OpKind::While).into_iter().filter_map(|op| Counting::of(While(op)));
    if loops().all(|counting| counting.endless_bound().is_none()) {
        return;
    }
    let (ranges, mut symbols) = (Ranges::new(entry.0), Symbols::new());
    // Outer loops come first, so that their counters have bounds.
    for counting in loops() {
        if counting.has_room(&ranges) {
            counting.close();
        } else if symbols
            .attempt(|symbols| require_room(&counting, symbols).filter(|()| symbols.suits(entry)))
            .is_some()
        {
            counting.op.0.remark("this loop is counted: the launcher tests that its bound is not the end of its type");
            counting.close();
        }
    }
    entry.assume(symbols.needs);
    simplify(entry.0);
}

fn require_room<'c>(counting: &Counting<'c>, symbols: &mut Symbols<'c>) -> Option<()> {
    let (sign, endless) = counting.endless_bound()?;
    let bound = symbols.exact(counting.bound, sign)?;
    let [least, most] = symbols.interval(&bound)?;
    match (counting.goes_up(), sign) {
        // An exact value fits the signed type too.
        (true, Sign::Unsigned) => Some(()),
        (true, Sign::Signed) => symbols.require(most.at_most(endless - 1)),
        (false, _) => symbols.require(Formula::from(endless + 1).at_most(least)),
    }
}
