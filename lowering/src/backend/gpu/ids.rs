//! The ids of a GPU thread, from the hardware's registers.

use super::Gpu;
use crate::backend::Ids;
use crate::convert::llvm::Llvm;
use crate::convert::{Kernel, faults};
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
fn register<'c>(b: Builder<'c>, name: &str, axis: Axis) -> Value<'c> {
    Llvm(b).value(&format!("{name}.{axis}"), &[], b.ir().int(32), &[])
}

impl Gpu {
    /// The thread's position in its block.
    pub fn thread<'c>(&self, b: Builder<'c>, axis: Axis) -> Value<'c> {
        register(b, self.thread_id, axis)
    }

    /// Gives the ids of the thread's first work-item, and ends a thread that has none.
    pub fn ids<'c>(&self, b: Builder<'c>, Kernel { inputs, interface, .. }: &Kernel<'c>) -> Ids<'c> {
        let (contract, ir) = (&interface.contract, b.ir());
        let small = contract.variant == Variant::Fast;
        let ty = ir.int(if small { 32 } else { 64 });
        let cast = |value| b.resize(Sign::Unsigned, value, ty);
        let (packed, fixed) = (i64::from(contract.groups_per_block), local_size(contract));
        let (mut ids, mut outside) = ([inputs.global_size; 3], b.bool(false));
        for (position, &axis) in Axis::ALL.iter().enumerate() {
            let single = interface.block.is_some_and(|block| block[position] == 1) || (axis == Axis::Z && packed > 1);
            let thread = if single { b.zero(ty) } else { cast(self.thread(b, axis)) };
            let mut group = cast(register(b, self.block_id, axis));
            if axis == Axis::X && packed > 1 {
                group = b.add(b.mul_int(group, packed), cast(self.thread(b, Axis::Z)));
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
        let [group, local, global] = ids;
        Ids { group, local, global }
    }
}
