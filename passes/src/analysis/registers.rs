//! How a thread's work-items map to the SIMD registers of a CPU.

use crate::Target;
use crate::analysis::{Step, Uniformity};
use hat_dialect::{Axis, Op, OpKind, Value, While};

/// The most ops in a loop that is built both without masks and with them.
const MAX_TWICE_OPS: usize = 120;

fn vector_sizes<'c>(values: impl Iterator<Item = Value<'c>>, shapes: &Uniformity<'c>) -> Vec<u32> {
    let is_vector = |&value: &Value<'c>| shapes.shape(value).along(Axis::X) == Step::Varying && !value.ty().is_bool();
    values.filter(is_vector).filter(|value| value.is_used()).map(|value| value.ty().size() as u32).collect()
}

/// The work-items whose values fill one register. Wider values take several, which pays only if they are few.
pub fn register_lanes<'c>(ops: &[Op<'c>], shapes: &Uniformity<'c>, target: &Target) -> u32 {
    let sizes = vector_sizes(ops.iter().flat_map(|op| op.results()), shapes);
    let element =
        [1, 2].into_iter().find(|&size| 4 * sizes.iter().filter(|&&other| other > size).count() < sizes.len());
    target.vector_bytes / element.unwrap_or(4)
}

/// If work-items leave a loop at different times, the lanes for which what it carries fills a register. A mask
/// for more would be packed and unpacked in each iteration.
pub fn mask_lanes<'c>(ops: &[Op<'c>], shapes: &Uniformity<'c>, target: &Target) -> Option<u32> {
    let divergent = ops.iter().filter(|&&op| op.kind() == OpKind::While && !shapes.divergence(op).is_uniform());
    let mut loops = divergent.filter(|&&op| !ends_together(While(op), shapes)).peekable();
    loops.peek()?;
    let widest = vector_sizes(loops.flat_map(|op| op.block(0).arguments()), shapes).into_iter().fold(4, u32::max);
    Some(target.vector_bytes / widest)
}

/// The two sides of the test of a small innermost loop, if it is a comparison that may be made twice.
pub fn compared<'c>(op: While<'c>) -> Option<Vec<Value<'c>>> {
    let ops = op.0.walk();
    let is_small = ops.len() <= MAX_TWICE_OPS && !ops[1..].iter().any(|op| op.kind().is_loop());
    (is_small && op.before().body().into_iter().all(Op::is_pure)).then_some(())?;
    op.condition().defined_by(OpKind::CmpI).map(Op::operands)
}

/// Whether such a loop's bounds follow the ids, so that neighbours leave it at nearly one time.
pub fn ends_together<'c>(op: While<'c>, shapes: &Uniformity<'c>) -> bool {
    compared(op).is_some_and(|sides| sides.into_iter().all(|side| shapes.shape(side).along(Axis::X) != Step::Varying))
}
