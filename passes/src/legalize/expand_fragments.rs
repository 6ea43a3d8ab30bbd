//! `hat-expand-fragments`: spells a product of fragments with reads of other lanes, and sums in order.
//!
//! It leaves one of f16 or bf16 to the matrix units, where the target has them and the mode is `tensor`.

use crate::rewrite::tile_ops::multiply_fragments;
use crate::step::{ARCH, Job, Step};
use hat_dialect::{Op, OpKind, Result};

pub static PASS: Step = Step {
    name: "hat-expand-fragments",
    summary: "Spell out the products of fragments that no matrix unit takes",
    options: &[ARCH],
    run,
    ..Step::PLAIN
};

fn run<'c>(root: Op<'c>, job: &Job) -> Result<'c> {
    for op in root.find(OpKind::MultiplyFragments) {
        match (op.operand(0).ty().size() == 2 && job.target.has_matrix_units(), job.config.tensor_fp) {
            (true, true) => op.remark("this product runs on matrix units"),
            (could, _) => {
                could.then(|| op.remark("this product is summed in order; with --fp tensor it runs on matrix units"));
                multiply_fragments(op);
            }
        }
    }
    Ok(())
}
