//! The reductions of huge angles. They are long and rare, so where calls are cheap all of a kind share one function.

use super::llvm;
use hat_dialect::{Builder, Function, Op, OpKind};
use rustc_hash::FxHashMap;

/// How the names of those functions begin.
pub const PREFIX: &str = "reduce_angle_";

/// Writes out each `hat.reduce_angle` of `function`: with `shares` in new functions, which it gives, or else in place.
pub fn expand(function: Function, shares: bool) -> Vec<Function> {
    let (mut helpers, mut positions) = (Vec::new(), FxHashMap::default());
    for op in function.0.find(OpKind::ReduceAngle) {
        if !shares {
            hat_passes::expand_reduction(op);
            continue;
        }
        let position = *positions.entry((op.operand(0).ty(), op.attr("grid"))).or_insert_with(|| {
            helpers.push(helper(Builder::before(function.0), &format!("{PREFIX}{}", helpers.len()), op));
            helpers.len() - 1
        });
        // A call saves all vector registers, which the usual path should not pay for.
        if let Some(branch) = op.parent().filter(|it| it.kind() == OpKind::If && it.block(0) == op.parent_block()) {
            llvm::expect(branch, false);
        }
        op.replace(&Builder::before(op).call(helpers[position], &op.operands()));
    }
    helpers
}

fn helper<'c>(b: Builder<'c>, name: &str, model: Op<'c>) -> Function<'c> {
    let helper = b.function(name, &[model.operand(0).ty()], &model.result_types());
    let b = Builder::at_end(helper.body()).at(model.location());
    let op = b.like(model, &helper.params(), &model.result_types());
    b.op(OpKind::Return, &op.results(), &[], &[]);
    hat_passes::expand_reduction(op);
    helper
}
