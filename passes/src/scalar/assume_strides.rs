//! `hat-assume-strides`: leaves it to the launcher to test that the stores of an outer loop move on.
//!
//! The iterations of `a[k * n + i] -= x` are independent unless `n` is 0. With that excluded, they can be spread.

use crate::analysis::Recurrences;
use crate::analysis::axes::{may_assume, moves_on};
use crate::analysis::crews::{obstacle, outer_loops};
use crate::analysis::stage::work_item_kernels;
use crate::step::Step;
use hat_dialect::{Entry, For, MemoryAccess, OpKind, Stage};

pub static PASS: Step = Step {
    name: "hat-assume-strides",
    summary: "Take it that the stores of an outer loop move on, for the launches in which they do",
    needs: Stage::Checked,
    run: |root, _| {
        work_item_kernels(root).into_iter().filter(|&entry| may_assume(entry)).for_each(assume);
        Ok(())
    },
    ..Step::PLAIN
};

/// This bounds the launcher's work.
const MAX_STORES: usize = 16;

fn assume(entry: Entry) {
    let loops = outer_loops(entry).into_iter().filter(|op| op.kind() == OpKind::For && obstacle(entry).is_none());
    let strided = loops.flat_map(|op| {
        let it = Recurrences::new(For(op));
        let stores = For(op).body().body().into_iter().filter_map(MemoryAccess::of).filter(|access| access.writes());
        stores.filter_map(move |store| Some((store, moves_on(store, &it).filter(|needs| !needs.is_empty())?)))
    });
    for (store, needs) in strided.take(MAX_STORES) {
        store.op.remark("each iteration stores to another element: the launcher tests that the stride is not 0");
        entry.assume(needs);
    }
}
