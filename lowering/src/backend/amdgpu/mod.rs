//! AMD GPUs.

mod link;
mod marks;
mod workarounds;

use super::gpu::{self, Gpu};
use super::workarounds::float_to_bit;
use super::{Backend, Code, DEFAULT_PASSES, Exchange, Ids, Machine, write_object};
use crate::convert::Kernel;
use crate::convert::atomics::Update;
use crate::convert::llvm::{Llvm, Ordering};
use crate::convert::signature::Inputs;
use crate::interface::Interface;
use hat_dialect::{Attribute, Builder, Entry, Ir, Op, OpKind, Result, Sign, Space, SubgroupKind, Value};
use hat_passes::Target;
use hat_runtime::{Contract, MAX_GROUP};
use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::targets::TargetMachine;

const GPU: Gpu = Gpu {
    thread_id: "rocdl.workitem.id",
    block_id: "rocdl.workgroup.id",
    group_scope: "workgroup",
    device_scope: "agent",
    stack_space: 5,
    max_declared: u64::MAX,
};

/// What this target adds to the end of LLVM's default pipeline.
const LAST_PASSES: &str = "function(infer-address-spaces),amdgpu-attributor";

pub struct Amdgpu(pub Target);

impl Backend for Amdgpu {
    fn target(&self) -> &Target {
        &self.0
    }

    fn dialects(&self) -> &'static [&'static str] {
        &["llvm", "rocdl"]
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

    /// The barriers order no memory by themselves. `rocdl` has no op for that of a wave.
    fn barrier<'c>(&self, b: Builder<'c>, kernel: &Kernel<'c>) {
        let l = Llvm(b);
        l.fence(Ordering::Release, GPU.group_scope);
        match gpu::threads_in_warp(&kernel.interface, &self.0) {
            Some(_) => l.intrinsic("llvm.amdgcn.wave.barrier", &[], None),
            None => l.op("rocdl.s.barrier", &[], None, &[]),
        };
        l.fence(Ordering::Acquire, GPU.group_scope);
    }

    fn exchange<'c>(&self, b: Builder<'c>, exchange: Exchange<'c>) -> Value<'c> {
        let (l, word, wave) = (Llvm(b), b.ir().int(32), b.ir().int(self.0.warp));
        let count = |half: &str, so_far| {
            l.intrinsic(&format!("llvm.amdgcn.mbcnt.{half}"), &[b.int(word, -1), so_far], Some(word)).result()
        };
        let low = count("lo", b.zero(word));
        let own = if self.0.warp > 32 { count("hi", low) } else { low };
        let first = exchange.first(b, own);
        let Some(source) = exchange.source else {
            let votes = l.intrinsic("llvm.amdgcn.ballot", &[exchange.value], Some(wave)).result();
            let ours = b.binary(OpKind::ShRUI, votes, b.resize(Sign::Unsigned, first, wave));
            return b.and(b.resize(Sign::Unsigned, ours, word), exchange.ones(b));
        };
        let within = b.and(source, b.int(word, (exchange.span - 1).into()));
        let thread = if exchange.kind == SubgroupKind::ReadXor { b.xor(own, within) } else { b.or(first, within) };
        l.intrinsic("llvm.amdgcn.ds.bpermute", &[b.shl(thread, 2), exchange.value], Some(word)).result()
    }

    /// LLVM must not know that the wave ends. The barrier keeps it from copying the block into the paths that lead
    /// there, where some threads would end the wave before the one with the record has written it.
    fn end_of_wave(&self) -> Option<fn(Builder)> {
        Some(|b| {
            Llvm(b).intrinsic("llvm.amdgcn.wave.barrier", &[], None);
            Llvm(b).assembly("s_endpgm", "", &[], &[]);
        })
    }

    fn atomic<'c>(&self, b: Builder<'c>, update: Update<'c>, _: &Kernel<'c>) -> Value<'c> {
        GPU.atomic(b, update)
    }

    fn allocate<'c>(&self, b: Builder<'c>, space: Space, bytes: u64, kernel: &mut Kernel<'c>) -> Value<'c> {
        GPU.allocate(b, space, bytes, kernel)
    }

    fn arithmetic<'c>(&self, op: Op<'c>, _: &Kernel<'c>) -> Option<Value<'c>> {
        gpu::any_lane(op).or_else(|| float_to_bit::convert(op))
    }

    fn kernel_marker(&self) -> Option<&'static str> {
        Some("rocdl.kernel")
    }

    fn function_attribute<'c>(&self, ir: Ir<'c>, interface: &Interface) -> (&'static str, Attribute<'c>) {
        let threads = interface.block.map_or(MAX_GROUP, |block| block.iter().product());
        ("rocdl.flat_work_group_size", ir.str_attr(&format!("1,{threads}")))
    }

    fn machine(&self, _: &Interface) -> Machine {
        let features = format!("+wavefrontsize{},{}", self.0.warp, workarounds::WITHOUT.join(","));
        Machine { triple: "amdgcn-amd-amdhsa", processor: self.0.arch.clone(), features }
    }

    fn llvm_passes(&self, _: &Interface, _: u32) -> Vec<&'static str> {
        [&DEFAULT_PASSES[..], &[LAST_PASSES]].concat()
    }

    fn work_around(&self, module: &Module) -> std::result::Result<(), BuilderError> {
        marks::add(module);
        workarounds::apply(module)
    }

    fn object(&self, machine: &TargetMachine, module: &Module) -> Code {
        link::link(&write_object(machine, module)?)
    }
}
