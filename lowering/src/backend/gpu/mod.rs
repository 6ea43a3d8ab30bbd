//! What the back ends for GPUs have in common.

mod exchange;
mod ids;

pub use exchange::Exchange;
pub use ids::block;

use super::unsuited;
use crate::convert::Kernel;
use crate::convert::atomics::Update;
use crate::convert::llvm::{self, Llvm};
use crate::convert::signature::{self, Convention, Inputs};
use crate::interface::Interface;
use hat_dialect::{Axis, Builder, Entry, IntPredicate, Op, OpKind, OpSpec, Result, Space, Value};
use hat_passes::Target;
use hat_runtime::{Contract, Grouping, MAX_GROUP};

/// The address spaces of buffers and of threadgroup memory.
pub const GLOBAL_SPACE: u32 = 1;
pub const SHARED_SPACE: u32 = 3;
const MAX_ARGUMENT_BYTES: u64 = 4096;

/// The names and numbers in which GPUs differ.
pub struct Gpu {
    /// Ops without the final axis.
    pub thread_id: &'static str,
    pub block_id: &'static str,
    /// The scopes of atomics on threadgroup and on device memory.
    pub group_scope: &'static str,
    pub device_scope: &'static str,
    /// The address space of the stack.
    pub stack_space: u32,
    /// The most threadgroup memory that code can declare. Beyond it the launcher asks for all of it.
    pub max_declared: u64,
}

impl Gpu {
    pub fn declare<'c>(&self, entry: Entry<'c>, symbol: &str) -> Result<'c, Inputs<'c>> {
        let convention =
            Convention { buffer_space: GLOBAL_SPACE, aggregate_space: Some(self.stack_space), extras: &[] };
        let slots = convention.slots(entry);
        let bytes = slots.iter().fold(0u64, |end, slot| end.next_multiple_of(slot.align) + slot.size);
        if bytes > MAX_ARGUMENT_BYTES {
            let name = entry.0.name();
            return Err(entry.op().error(format!(
                "the arguments of `{name}` take {bytes} bytes, over the limit of {MAX_ARGUMENT_BYTES}"
            )));
        }
        Ok(signature::declare(entry, symbol, &slots, convention))
    }

    /// An atomic locks only among the threads that may reach its memory.
    pub fn atomic<'c>(&self, b: Builder<'c>, update: Update<'c>) -> Value<'c> {
        let scope = match update.space {
            Space::Thread => None,
            Space::Threadgroup => Some(self.group_scope),
            _ => Some(self.device_scope),
        };
        update.in_turn(b, scope)
    }

    /// Threadgroup memory is a global, with a part for each group of the block.
    pub fn allocate<'c>(&self, b: Builder<'c>, space: Space, bytes: u64, kernel: &Kernel<'c>) -> Value<'c> {
        if space != Space::Threadgroup {
            return kernel.inputs.top(b).alloca(bytes, 16, self.stack_space);
        }
        let (l, function) = (Llvm(b), kernel.inputs.function.0);
        if kernel.all_threadgroup_bytes > self.max_declared {
            let start = kernel.interface.threadgroup_bytes - bytes;
            return l.at(shared_global(b, kernel, "shared_all", None), start);
        }
        let groups = u64::from(kernel.interface.contract.groups_per_block);
        let stride = if groups > 1 { bytes.next_multiple_of(16) } else { bytes };
        let name = format!("shared_{}", function.parent_block().ops().len());
        let all = shared_global(b, kernel, &name, Some((stride * groups).max(1)));
        let slot = if groups > 1 { self.thread(b, Axis::Z) } else { b.index(0) };
        l.address(all, slot, stride)
    }
}

/// A generic pointer to threadgroup memory with this name, which is declared if it is new. Without a size, it is what
/// the launcher asks for.
fn shared_global<'c>(b: Builder<'c>, kernel: &Kernel<'c>, name: &str, bytes: Option<u64>) -> Value<'c> {
    let (ir, l, function) = (b.ir(), Llvm(b), kernel.inputs.function.0);
    let is_known = |op: &Op| op.name() == "llvm.mlir.global" && op.str_attr("sym_name").as_deref() == Some(name);
    if bytes.is_some() || !function.parent_block().ops().iter().any(is_known) {
        let attributes = [
            ("sym_name", ir.str_attr(name)),
            ("global_type", ir.type_attr(llvm::array(ir, bytes.unwrap_or(0), 8))),
            ("linkage", llvm::linkage(ir, if bytes.is_some() { "internal" } else { "external" })),
            // The pieces of a tile are permuted by the bits of their address.
            ("alignment", ir.i64_attr(if kernel.has_tiles { 1024 } else { 16 })),
            ("addr_space", ir.int_attr(ir.int(32), SHARED_SPACE.into())),
        ];
        let global = OpSpec { name: "llvm.mlir.global", attributes: &attributes, regions: 1, ..OpSpec::default() };
        Builder::before(function).create(global);
    }
    let symbol = [("global_name", ir.symbol_attr(name))];
    l.generic(l.value("llvm.mlir.addressof", &[], llvm::pointer(ir, SHARED_SPACE), &symbol))
}

pub fn check<'c>(entry: Entry<'c>, contract: &Contract, target: &Target) -> Result<'c> {
    let refuse = |why: &str| Err(unsuited(entry, target, why));
    let threads = block(contract).map(|block| block.map(u64::from).iter().product::<u64>());
    let lacks_shape = contract.grouping == Grouping::Padded && contract.group_shape.is_none();
    let packed = u64::from(contract.groups_per_block);
    if entry.is_per_group() {
        refuse("`hat-split-barriers` is for CPUs")
    } else if entry.is_per_subgroup() {
        refuse("it is widened for a CPU's subgroups")
    } else if packed > 1 && packed * hat_passes::allocated(entry, Space::Threadgroup) > target.threadgroup_budget {
        refuse("the groups of a block need too much threadgroup memory")
    } else if threads > Some(MAX_GROUP.into()) || lacks_shape {
        refuse(&format!("its group shape does not make a block of at most {MAX_GROUP} threads"))
    } else if packed > 1 && !threads.is_some_and(|all| (all / packed).is_power_of_two()) {
        refuse("groups can share a block only if each has a power of two of threads")
    } else {
        target.check_memory(entry)
    }
}

/// The threads of a group, if they are known to fit one warp. Its barriers then need not wait for the block.
pub fn threads_in_warp(interface: &Interface, target: &Target) -> Option<u32> {
    let threads = interface.block?.iter().product::<u32>() / interface.contract.groups_per_block;
    (threads <= target.warp).then_some(threads)
}

/// A GPU keeps each lane of a mask in a predicate of its own, so packing them to test for any is a detour.
pub fn any_lane(compare: Op) -> Option<Value> {
    let b = Builder::before(compare);
    (compare.kind() == OpKind::CmpI).then_some(())?;
    (compare.keyword::<IntPredicate>() == IntPredicate::Ne && compare.operand(1).as_int() == Some(0)).then_some(())?;
    let packed = compare.operand(0).defined_by(OpKind::VectorExtract)?.operand(0);
    let mask = packed.defined_by(OpKind::VectorBitcast).filter(|_| packed.ty().lanes() == Some(1))?.operand(0);
    let lanes = mask.ty().lanes().filter(|_| mask.ty().lane().is_bool())?;
    (0..lanes).map(|lane| b.lane(mask, lane)).reduce(|any, lane| b.or(any, lane))
}
