//! Keeps upstream's `convert-scf-to-cf` linear. For each branch or loop it moves all later ops of the block.

use hat_dialect::{Builder, Function, Op, OpKind, OpSpec};

/// The most branches and loops that stay in one block.
const MAX_RUN: usize = 64;

/// Moves the rest of each block that has more into an `scf.execute_region`, which is one op to move.
pub fn shorten(function: Function) {
    for block in function.0.walk().into_iter().flat_map(Op::blocks) {
        let (mut ops, end) = (block.body(), block.terminator());
        let branches = (0..ops.len()).filter(|&position| ops[position].region_count() > 0);
        let cuts: Vec<_> = branches.step_by(MAX_RUN).skip(1).collect();
        let mut rest = None;
        for cut in cuts.into_iter().rev() {
            let (b, values) = (Builder::before(end), end.operands());
            let results: Vec<_> = values.iter().map(|value| value.ty()).collect();
            let name = OpKind::ExecuteRegion.name();
            let region = b.create(OpSpec { name, results: &results, regions: 1, ..OpSpec::default() });
            let inner = b.inside(region.add_block(0));
            ops.drain(cut..).chain(rest.replace(region)).for_each(|op| inner.take(op));
            inner.yield_values(&values);
            end.set_operands(&region.results());
        }
    }
}
