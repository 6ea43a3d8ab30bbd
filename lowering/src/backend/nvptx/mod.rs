//! NVIDIA GPUs. The driver compiles our PTX when it loads it.

mod matrix;
mod workarounds;

use super::gpu::{self, Gpu};
use super::workarounds::float_to_bit;
use super::{Backend, Code, DEFAULT_PASSES, Exchange, Ids, Machine, write_assembly};
use crate::convert::Kernel;
use crate::convert::atomics::Update;
use crate::convert::llvm::Llvm;
use crate::convert::signature::Inputs;
use crate::interface::Interface;
use hat_dialect::{Attribute, Axis, Builder, Entry, Ir, Op, OpKind, Result, Space, SubgroupKind, TileProduct, Value};
use hat_passes::{Isa, Target};
use hat_runtime::{Contract, MAX_DECLARED_BYTES, MAX_GROUP, Subgroups};
use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::targets::TargetMachine;

const GPU: Gpu = Gpu {
    thread_id: "nvvm.read.ptx.sreg.tid",
    block_id: "nvvm.read.ptx.sreg.ctaid",
    group_scope: "block",
    device_scope: "device",
    stack_space: 0,
    max_declared: MAX_DECLARED_BYTES,
};

pub struct Nvptx(pub Target);

impl Backend for Nvptx {
    fn target(&self) -> &Target {
        &self.0
    }

    fn dialects(&self) -> &'static [&'static str] {
        &["llvm", "nvvm"]
    }

    fn check<'c>(&self, entry: Entry<'c>, contract: &Contract) -> Result<'c> {
        gpu::check(entry, contract, &self.0)
    }

    fn block(&self, contract: &Contract) -> Option<[u32; 3]> {
        gpu::block(contract)
    }

    fn declare<'c>(&self, entry: Entry<'c>, symbol: &str) -> Result<'c, Inputs<'c>> {
        GPU.declare(entry, symbol)
    }

    fn ids<'c>(&self, b: Builder<'c>, kernel: &Kernel<'c>) -> Ids<'c> {
        GPU.ids(b, kernel)
    }

    /// A warp's barrier takes the set of the threads that it waits for.
    fn barrier<'c>(&self, b: Builder<'c>, kernel: &Kernel<'c>) {
        let Some(threads) = gpu::threads_in_warp(&kernel.interface, &self.0) else {
            Llvm(b).op("nvvm.barrier0", &[], None, &[]);
            return;
        };
        let (word, warp) = (b.ir().int(32), self.0.warp);
        let members = if kernel.interface.contract.groups_per_block == 1 || threads == warp {
            b.int(word, -1)
        } else {
            let first = b.and(b.mul_int(GPU.thread(b, Axis::Z), threads.into()), b.int(word, i64::from(warp) - 1));
            b.binary(OpKind::ShLI, b.int(word, (1 << threads) - 1), first)
        };
        Llvm(b).op("nvvm.bar.warp.sync", &[members], None, &[]);
    }

    /// Both instructions take the set of the threads that they wait for.
    fn exchange<'c>(&self, b: Builder<'c>, exchange: Exchange<'c>) -> Value<'c> {
        let (l, word, is_whole) = (Llvm(b), b.ir().int(32), exchange.span == self.0.warp);
        let own = || l.value("nvvm.read.ptx.sreg.laneid", &[], word, &[]);
        let first = if is_whole { b.zero(word) } else { exchange.first(b, own()) };
        let members =
            if exchange.is_converged { b.int(word, -1) } else { b.binary(OpKind::ShLI, exchange.ones(b), first) };
        let Some(source) = exchange.source else {
            let votes = l.intrinsic("llvm.nvvm.vote.ballot.sync", &[members, exchange.value], Some(word)).result();
            return b.and(b.binary(OpKind::ShRUI, votes, first), exchange.ones(b));
        };
        let mode = if exchange.kind == SubgroupKind::ReadXor { "bfly" } else { "idx" };
        // The bits of the position that stay, and the last lane.
        let segment = b.int(word, i64::from((self.0.warp - exchange.span) << 8 | 31));
        let operands = [members, exchange.value, b.and(source, b.int(word, (exchange.span - 1).into())), segment];
        l.intrinsic(&format!("llvm.nvvm.shfl.sync.{mode}.i32"), &operands, Some(word)).result()
    }

    fn tile_op<'c>(&self, op: Op<'c>, kernel: &Kernel<'c>) -> Vec<Value<'c>> {
        matrix::convert(op, kernel, &self.0)
    }

    fn extension(&self, products: &[TileProduct]) -> Option<&'static str> {
        products.iter().any(|product| product.is_for_warp_groups()).then_some("sm_90a")
    }

    fn atomic<'c>(&self, b: Builder<'c>, update: Update<'c>, _: &Kernel<'c>) -> Value<'c> {
        GPU.atomic(b, update)
    }

    fn allocate<'c>(&self, b: Builder<'c>, space: Space, bytes: u64, kernel: &mut Kernel<'c>) -> Value<'c> {
        GPU.allocate(b, space, bytes, kernel)
    }

    fn arithmetic<'c>(&self, op: Op<'c>, _: &Kernel<'c>) -> Option<Value<'c>> {
        gpu::any_lane(op).or_else(|| float_to_bit::convert(op)).or_else(|| matrix::dot(op))
    }

    fn kernel_marker(&self) -> Option<&'static str> {
        Some("nvvm.kernel")
    }

    /// Without a bound on the block, a kernel may take more registers than a large group can have.
    fn function_attribute<'c>(&self, ir: Ir<'c>, interface: &Interface) -> (&'static str, Attribute<'c>) {
        match interface.block {
            Some(block) => ("nvvm.reqntid", ir.i32s_attr(&block.map(u32::cast_signed))),
            None => ("nvvm.maxntid", ir.i32s_attr(&[MAX_GROUP.cast_signed()])),
        }
    }

    /// With any other kind the PTX is marked for debugging, and `ptxas` does not optimise it.
    fn line_tables(&self) -> &'static str {
        "DebugDirectivesOnly"
    }

    fn machine(&self, interface: &Interface) -> Machine {
        let processor = interface.extension.clone().unwrap_or_else(|| self.0.arch.clone());
        // `movmatrix` is from PTX 7.8, which LLVM chooses by itself only from sm_89 on.
        let is_older = matches!(self.0.isa, Isa::Nvptx(80..89)) && interface.contract.subgroups != Subgroups::None;
        Machine { triple: "nvptx64-nvidia-cuda", processor, features: if is_older { "+ptx78" } else { "" }.to_owned() }
    }

    fn llvm_passes(&self, _: &Interface, _: u32) -> Vec<&'static str> {
        DEFAULT_PASSES.to_vec()
    }

    fn work_around(&self, module: &Module) -> std::result::Result<(), BuilderError> {
        workarounds::after_optimization(module)
    }

    fn assembly(&self, machine: &TargetMachine, module: &Module) -> Code {
        write_assembly(machine, module).map(|ptx| workarounds::ptx::rewrite(&ptx))
    }

    fn object(&self, machine: &TargetMachine, module: &Module) -> Code {
        self.assembly(machine, module)
    }
}
