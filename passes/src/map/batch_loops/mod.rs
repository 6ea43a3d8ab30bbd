//! `hat-batch-loops`: keeps the loads of several iterations in flight, in a loop that LLVM would run one by one.

mod folds;
mod searches;

use crate::analysis::batches;
use crate::analysis::searches::Search;
use crate::analysis::stage::work_item_kernels;
use crate::step::Step;
use hat_dialect::{Entry, Stage};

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
        fold.op.0.replace(&folds::build(&fold, size.into()));
    }
    for search in Search::all(entry) {
        search.op.0.remark(format!("once this search is long, it loads {size} iterations ahead"));
        search.op.0.replace(&searches::build(&search, size.into()));
    }
    entry.op().erase_dead_code();
}
