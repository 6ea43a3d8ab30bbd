//! How a thread's work-items map to the SIMD registers of a CPU.

use crate::Target;
use crate::analysis::{Step, Uniformity};
use hat_dialect::{Axis, Op, OpKind, Value};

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
    let mut loops = divergent.peekable();
    loops.peek()?;
    let widest = vector_sizes(loops.flat_map(|op| op.block(0).arguments()), shapes).into_iter().fold(4, u32::max);
    Some(target.vector_bytes / widest)
}
