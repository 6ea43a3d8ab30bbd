//! From the flat level to the LLVM dialect.
//!
//! The `hat` ops become LLVM ops in a new function with the launcher's signature. Upstream's conversions then do
//! `scf`, `arith`, `math` and `vector`. Every base is a generic pointer; LLVM infers the address spaces.

mod accepted;
mod atomics;
mod avx512;
mod faults;
mod gpu_ids;
mod halves;
mod llvm;
mod memory;
mod numbers;
mod signature;

use crate::Settings;
use crate::cpu::uses_avx512;
use hat_dialect::{
    Axis, Builder, Diagnostics, Entry, IntPredicate, MemoryAccess, Module, Op, OpKind, OpSpec, Result, Space, Value,
};
use hat_passes::accumulators::accumulators;
use hat_runtime::abi::Accumulator;
use hat_runtime::{Contract, FaultSite};
use llvm::{Llvm, Ordering};
use signature::Inputs;

/// What the conversion needs to know of a GPU's intrinsics and address spaces.
pub struct Gpu {
    /// Intrinsics without the final axis.
    pub thread_id: &'static str,
    pub block_id: &'static str,
    /// The barrier's intrinsic for a block, and its argument.
    pub barrier: (&'static str, Option<i64>),
    /// That for threads of one warp, and whether it takes the set of them.
    pub warp_barrier: (&'static str, bool),
    /// Whether a barrier needs fences around it to order memory.
    pub fences: bool,
    /// The scopes of atomics on threadgroup and on device memory.
    pub group_scope: &'static str,
    pub device_scope: &'static str,
    /// The address spaces of the stack and of buffer parameters.
    pub stack_space: u32,
    pub buffer_space: u32,
}

/// The address space of threadgroup memory on both kinds of GPU.
const SHARED_SPACE: u32 = 3;
/// A CPU kernel may run on the caller's thread, so it keeps what exceeds this in scratch memory.
const MAX_STACK_BYTES: u64 = 96 * 1024;
/// The name of the function that a CPU kernel's entry calls with the arguments unpacked.
pub const BODY: &str = "hat.body";

/// What the conversion found out.
pub struct Lowered {
    pub contract: Contract,
    pub symbol: String,
    pub fault_sites: Vec<FaultSite>,
    pub scratch_bytes: u64,
    pub threadgroup_bytes: u64,
    pub accumulators: Vec<Accumulator>,
    /// The threads of a GPU block along each axis, if every launch has the same.
    pub block: Option<[u32; 3]>,
}

/// Converts the module's only kernel. `gpu` is `None` for a CPU.
pub fn convert(
    module: &mut Module,
    settings: &Settings,
    gpu: Option<&Gpu>,
) -> std::result::Result<Lowered, Diagnostics> {
    let mut lowered = module.edit(|root| convert_hat_ops(root, settings, gpu))?;
    module.run_pipeline("convert-scf-to-cf")?;
    let (sites, exotic_vectors) = module.edit(|root| {
        use OpKind::*;
        let exotic = |op: &Op| matches!(op.kind(), Step | Reduction | ExtractStridedSlice | InsertStridedSlice);
        Ok((faults::connect(root), root.walk().iter().any(exotic)))
    })?;
    lowered.fault_sites = sites;
    if exotic_vectors {
        module.run_pipeline("convert-vector-to-llvm")?;
    }
    module.run_pipeline("convert-to-llvm,reconcile-unrealized-casts")?;
    Ok(lowered)
}

fn convert_hat_ops<'c>(root: Op<'c>, settings: &Settings, gpu: Option<&Gpu>) -> Result<'c, Lowered> {
    let entry = Entry::of(root)?;
    accepted::check(entry, &settings.target)?;
    let ir = root.ir();
    assert!(ir.load_dialect("llvm") && ir.load_dialect("cf"), "the context knows all upstream dialects");
    let contract = entry.contract();
    let (accumulators, accumulating): (_, Vec<_>) = accumulators(entry).into_iter().filter(|_| gpu.is_none()).unzip();
    let lowered = Lowered {
        symbol: signature::symbol(&contract.name),
        block: gpu.and_then(|_| gpu_ids::block(&contract)),
        contract,
        fault_sites: Vec::new(),
        scratch_bytes: 0,
        threadgroup_bytes: 0,
        accumulators,
    };
    let old = root.block(0).ops();
    let inputs = signature::declare(entry, &lowered, gpu)?;
    let top = Builder::at_end(inputs.function.body()).at(entry.op().location());
    let ids = match gpu {
        Some(gpu) => gpu_ids::compute(top, gpu, &lowered, &inputs),
        None => [inputs.group, inputs.group, inputs.group],
    };
    top.take_block(entry.0.body(), &[]);
    top.op(OpKind::Return, &[], &[], &[]);
    inputs.replace_scalars(entry);
    halves::retype(inputs.function);
    let body = inputs.function.body().walk();

    let mut converter =
        Converter { settings, gpu, inputs, ids, accumulating: accumulating.concat(), stack_bytes: 0, lowered };
    converter.retype_bases(&body);
    for op in body {
        if let Some(values) = converter.op(op) {
            op.replace(&values);
        }
    }
    // The code made above narrows indices too.
    for op in converter.inputs.function.0.find(OpKind::Narrow) {
        op.replace(&[Builder::before(op).value(OpKind::IndexCastUI, &op.operands(), op.result().ty())]);
    }
    old.into_iter().for_each(Op::erase);
    root.remove_attr("hat.explain");
    Ok(converter.lowered)
}

struct Converter<'a, 'c> {
    settings: &'a Settings,
    gpu: Option<&'a Gpu>,
    inputs: Inputs<'c>,
    /// The group id, the local id and the global id. A CPU kernel has only the first.
    ids: [[Value<'c>; 3]; 3],
    /// The atomics on accumulators.
    accumulating: Vec<Op<'c>>,
    stack_bytes: u64,
    lowered: Lowered,
}

impl<'c> Converter<'_, 'c> {
    /// Makes every base a pointer. The space of each access is kept in an attribute of its op until that is converted.
    fn retype_bases(&self, body: &[Op<'c>]) {
        let ir = self.inputs.function.0.ir();
        for &op in body {
            let base =
                if op.kind() == OpKind::Alloc { Some(op.result()) } else { MemoryAccess::of(op).map(|a| a.base) };
            if let Some(space) = base.and_then(|base| base.ty().space()) {
                let (name, value) = ir.keyword(space);
                op.set_attr(name, value);
            }
        }
        let generic = llvm::pointer(ir, 0);
        for &op in body {
            let arguments = op.blocks().into_iter().flat_map(|block| block.arguments());
            for value in op.results().into_iter().chain(arguments).filter(|value| value.ty().space().is_some()) {
                value.set_type(value.ty().with_lane(generic));
            }
        }
    }

    /// What replaces an op, or `None` if it stays.
    fn op(&mut self, op: Op<'c>) -> Option<Vec<Value<'c>>> {
        use OpKind::*;
        let b = Builder::before(op);
        let (l, axis) = (Llvm(b), || op.keyword::<Axis>() as usize);
        let param = || &self.inputs.params[op.operand(0).position()];
        let value = match op.kind() {
            GroupId => self.ids[0][axis()],
            LocalId => self.ids[1][axis()],
            GlobalId => self.ids[2][axis()],
            GlobalSize => self.inputs.global_size[axis()],
            LocalSize => self.inputs.local_size[axis()],
            NumGroups => self.inputs.num_groups[axis()],
            Base => param()[0],
            Length => param()[1],
            Argument => l.load(l.address(param()[0], op.operand(1), 1), op.result().ty(), op.result().ty().size()),
            Null => l.value("llvm.mlir.zero", &[], op.result().ty(), &[]),
            Same => l.value("llvm.icmp", &op.operands(), op.result().ty(), &[("predicate", b.ir().i64_attr(0))]),
            Advance => l.address(op.operand(0), op.operand(1), 1),
            Alloc => self.allocate(op),
            Barrier => return Some(self.barrier(l)),
            Read | Write | Gather | Scatter => return Some(memory::convert(op)),
            Prefetch => return Some(memory::prefetch(op, &self.settings.target)),
            Update => {
                let exclusive = || b.cmp(IntPredicate::Ne, self.inputs.group_offset[0], b.index(0));
                return Some(atomics::convert(op, self.gpu, self.accumulating.contains(&op).then(exclusive)));
            }
            LeaveIfFaulted => return Some(faults::poll(b, self.inputs.fault)),
            If => {
                faults::mark_unlikely(op);
                return None;
            }
            Min | Max if uses_avx512(&self.settings.target, &self.lowered) => {
                avx512::min_or_max(op).or_else(|| numbers::convert(op, self.settings))?
            }
            _ => return numbers::convert(op, self.settings).map(|value| vec![value]),
        };
        Some(vec![value])
    }

    fn allocate(&mut self, op: Op<'c>) -> Value<'c> {
        let (bytes, shared) = (op.int_attr("bytes").unwrap_or(0) as u64, op.keyword::<Space>() == Space::Threadgroup);
        let top = Llvm(Builder::at_start(self.inputs.function.body()).at(op.location()));
        let position = self.lowered.threadgroup_bytes.next_multiple_of(16);
        if shared {
            self.lowered.threadgroup_bytes = position + bytes;
        }
        match self.gpu {
            Some(_) if shared => self.shared_memory(op, bytes),
            Some(gpu) => top.alloca(bytes, 16, gpu.stack_space),
            None if self.stack_bytes + bytes <= MAX_STACK_BYTES => {
                self.stack_bytes += bytes.next_multiple_of(64);
                top.alloca(bytes, bytes.next_power_of_two().clamp(16, 64), 0)
            }
            None => {
                let start = self.lowered.scratch_bytes;
                self.lowered.scratch_bytes += bytes.next_multiple_of(64);
                Llvm(Builder::before(op)).at(self.inputs.scratch, start)
            }
        }
    }

    /// A global in shared memory, with a part for each group of the block.
    fn shared_memory(&self, op: Op<'c>, bytes: u64) -> Value<'c> {
        let (ir, function) = (op.ir(), self.inputs.function.0);
        let groups = u64::from(self.lowered.contract.groups_per_block);
        let stride = if groups > 1 { bytes.next_multiple_of(16) } else { bytes };
        let name = format!("shared_{}", function.parent_block().ops().len());
        let attributes = [
            ("sym_name", ir.str_attr(&name)),
            ("global_type", ir.type_attr(llvm::array(ir, (stride * groups).max(1), 8))),
            ("linkage", ir.parse_attr("#llvm.linkage<internal>").expect("the LLVM dialect is loaded")),
            ("alignment", ir.i64_attr(16)),
            ("addr_space", ir.int_attr(ir.int(32), SHARED_SPACE.into())),
        ];
        Builder::before(function).create(OpSpec {
            name: "llvm.mlir.global",
            attributes: &attributes,
            regions: 1,
            ..OpSpec::default()
        });
        let l = Llvm(Builder::before(op));
        let all = l.value(
            "llvm.mlir.addressof",
            &[],
            llvm::pointer(ir, SHARED_SPACE),
            &[("global_name", ir.symbol_attr(&name))],
        );
        let slot = self
            .gpu
            .filter(|_| groups > 1)
            .map_or_else(|| l.0.index(0), |gpu| gpu_ids::register(l, gpu.thread_id, Axis::Z));
        l.address(l.generic(all), slot, stride)
    }

    fn barrier(&self, l: Llvm<'c>) -> Vec<Value<'c>> {
        let gpu = self.gpu.expect("a CPU kernel's barriers are split");
        let threads =
            self.lowered.block.map(|block| block.iter().product::<u32>() / self.lowered.contract.groups_per_block);
        let (b, word, warp) = (l.0, l.0.ir().int(32), self.settings.target.warp);
        let members = |threads: u32| {
            if self.lowered.contract.groups_per_block == 1 || threads == warp {
                return b.int(word, -1);
            }
            let first = b.and(
                b.mul_int(gpu_ids::register(l, gpu.thread_id, Axis::Z), threads.into()),
                b.int(word, i64::from(warp) - 1),
            );
            b.binary(OpKind::ShLI, b.int(word, (1 << threads) - 1), first)
        };
        let (name, argument) = match threads.filter(|&threads| threads <= warp) {
            Some(threads) => (gpu.warp_barrier.0, gpu.warp_barrier.1.then(|| members(threads))),
            None => (gpu.barrier.0, gpu.barrier.1.map(|argument| b.int(word, argument))),
        };
        if gpu.fences {
            l.fence(Ordering::Release, gpu.group_scope);
        }
        l.intrinsic(name, argument.as_slice(), None);
        if gpu.fences {
            l.fence(Ordering::Acquire, gpu.group_scope);
        }
        Vec::new()
    }
}
