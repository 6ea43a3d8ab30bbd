//! The ids of a GPU thread, from the hardware's registers.

use super::llvm::Llvm;
use super::signature::Inputs;
use super::{Gpu, Lowered, faults};
use hat_dialect::{Axis, Builder, IntPredicate, Keyword, Sign, Value};
use hat_runtime::{Contract, Geometry, Grouping, NDRange, Variant};

/// The work-items of a group, if every launch has the same.
fn local_size(contract: &Contract) -> Option<[u32; 3]> {
    if contract.grouping == Grouping::Observed {
        return contract.local_size;
    }
    Geometry::new(contract, &NDRange::from(1)).ok().map(|geometry| geometry.local.map(|size| size as u32))
}

/// The threads of a block, if every launch has the same.
pub fn block(contract: &Contract) -> Option<[u32; 3]> {
    let [x, y, z] = local_size(contract)?;
    Some([x.div_ceil(contract.width[0]), y.div_ceil(contract.width[1]), z * contract.groups_per_block])
}

/// One axis of a special register.
pub fn register<'c>(l: Llvm<'c>, name: &str, axis: Axis) -> Value<'c> {
    l.intrinsic(&format!("{name}.{axis}"), &[], Some(l.0.ir().int(32))).result()
}

/// Gives the group id, local id and global id of the thread's first work-item, and ends a thread that has none.
pub fn compute<'c>(b: Builder<'c>, gpu: &Gpu, lowered: &Lowered, inputs: &Inputs<'c>) -> [[Value<'c>; 3]; 3] {
    let (contract, ir) = (&lowered.contract, b.ir());
    let small = contract.variant == Variant::Fast;
    let ty = ir.int(if small { 32 } else { 64 });
    let cast = |value| b.resize(Sign::Unsigned, value, ty);
    let (packed, fixed) = (i64::from(contract.groups_per_block), local_size(contract));
    let (mut ids, mut outside) = ([inputs.global_size; 3], b.bool(false));
    for (position, &axis) in Axis::ALL.iter().enumerate() {
        let single = lowered.block.is_some_and(|block| block[position] == 1) || (axis == Axis::Z && packed > 1);
        let thread = if single { b.zero(ty) } else { cast(register(Llvm(b), gpu.thread_id, axis)) };
        let mut group = cast(register(Llvm(b), gpu.block_id, axis));
        if axis == Axis::X && packed > 1 {
            group = b.add(b.mul_int(group, packed), cast(register(Llvm(b), gpu.thread_id, Axis::Z)));
        }
        if axis != Axis::X || !small {
            group = b.add(group, cast(inputs.group_offset[position]));
        }
        let local = b.mul_int(thread, contract.width.get(position).map_or(1, |&width| width.into()));
        let size = fixed.map_or_else(|| cast(inputs.local_size[position]), |size| b.int(ty, size[position].into()));
        let global = b.add(b.mul(group, size), local);
        if axis == Axis::X && packed > 1 {
            outside = b.or(outside, b.cmp(IntPredicate::Uge, group, cast(inputs.num_groups[position])));
        }
        if contract.grouping == Grouping::Free && !single {
            outside = b.or(outside, b.cmp(IntPredicate::Uge, global, cast(inputs.global_size[position])));
        }
        for (kind, id) in [group, local, global].into_iter().enumerate() {
            ids[kind][position] = b.resize(Sign::Unsigned, id, ir.index());
        }
    }
    if outside.as_int().is_none() {
        b.if_then(outside, faults::leave);
    }
    ids
}
