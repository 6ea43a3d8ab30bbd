//! What differs between kinds of processor. Each kind is one implementation of [`Backend`].

mod amdgpu;
mod cpu;
mod gpu;
mod nvptx;
pub mod workarounds;

pub use gpu::Exchange;

use crate::convert::Kernel;
use crate::convert::atomics::Update;
use crate::convert::signature::Inputs;
use crate::failures::llvm_error;
use crate::interface::Interface;
use hat_dialect::{Attribute, Builder, Diagnostics, Entry, Error, Ir, Op, Result, Schedule, Space, TileProduct, Value};
use hat_passes::Target;
use hat_runtime::abi::Accumulator;
use hat_runtime::{Contract, Platform};
use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::targets::{FileType, TargetMachine};
use workarounds::LOOP_VECTORIZER;

/// The back end of a target.
pub fn of(target: Target) -> Box<dyn Backend> {
    match target.platform {
        Platform::Cpu => Box::new(cpu::Cpu(target)),
        Platform::Cuda => Box::new(nvptx::Nvptx(target)),
        Platform::Hip => Box::new(amdgpu::Amdgpu(target)),
    }
}

/// The steps of `hat-to-llvm`, and then those of code generation, that depend on the target.
pub trait Backend: Send {
    fn target(&self) -> &Target;

    /// The dialects of its converted code.
    fn dialects(&self) -> &'static [&'static str];

    /// Refuses a flat kernel that was mapped for another kind of processor, or that exceeds this one's limits.
    fn check<'c>(&self, entry: Entry<'c>, contract: &Contract) -> Result<'c>;

    /// The threads that a launch starts together along each axis, if that is fixed.
    fn block(&self, _: &Contract) -> Option<[u32; 3]> {
        None
    }

    /// The parameters of which a launcher may give each thread a copy, with their atomics.
    fn accumulators<'c>(&self, _: Entry<'c>) -> Vec<(Accumulator, Vec<Op<'c>>)> {
        Vec::new()
    }

    /// Whether LLVM's vectorisers run, if that is for the schedule to say.
    fn autovec(&self, _: &Schedule) -> Option<bool> {
        None
    }

    /// Declares the function that a launcher calls, and the one that takes the kernel's body if that is another.
    fn declare<'c>(&self, entry: Entry<'c>, symbol: &str) -> Result<'c, Inputs<'c>>;

    /// Builds the start of a thread.
    fn ids<'c>(&self, b: Builder<'c>, kernel: &Kernel<'c>) -> Ids<'c>;

    /// Converts `hat.barrier`.
    fn barrier<'c>(&self, b: Builder<'c>, kernel: &Kernel<'c>);

    /// Converts a `hat.subgroup` between threads.
    fn exchange<'c>(&self, _: Builder<'c>, _: Exchange<'c>) -> Value<'c> {
        unreachable!("`check` refuses it where threads do not run side by side")
    }

    /// What ends a thread and all that run in step with it, for a processor that would otherwise let the others go on
    /// before a thread that has left them records its fault.
    fn end_of_wave(&self) -> Option<fn(Builder)> {
        None
    }

    /// Converts one of the ops for matrix units.
    fn tile_op<'c>(&self, _: Op<'c>, _: &Kernel<'c>) -> Vec<Value<'c>> {
        unreachable!("they are refused for a target without matrix units")
    }

    /// See [`Interface::extension`].
    fn extension(&self, _: &[TileProduct]) -> Option<&'static str> {
        None
    }

    /// Converts `hat.update`.
    fn atomic<'c>(&self, b: Builder<'c>, update: Update<'c>, kernel: &Kernel<'c>) -> Value<'c>;

    /// Converts `hat.alloc`, to a generic pointer.
    fn allocate<'c>(&self, b: Builder<'c>, space: Space, bytes: u64, kernel: &mut Kernel<'c>) -> Value<'c>;

    /// Converts `hat.prefetch`. A processor that hides latency with threads drops it.
    fn prefetch<'c>(&self, _: Builder<'c>, _base: Value<'c>, _offset: Value<'c>) {}

    /// A load or store that the target does better another way.
    fn access<'c>(&self, _: Op<'c>, _: &Kernel<'c>) -> Option<Vec<Value<'c>>> {
        None
    }

    /// What replaces an op on numbers, if the common conversion does not suit.
    fn arithmetic<'c>(&self, op: Op<'c>, kernel: &Kernel<'c>) -> Option<Value<'c>>;

    /// What replaces a float op that may be fused with others, unless that is left to LLVM.
    fn fuse<'c>(&self, _: Op<'c>) -> Option<Value<'c>> {
        None
    }

    /// The attribute that makes an `llvm.func` an entry, if it needs one.
    fn kernel_marker(&self) -> Option<&'static str> {
        None
    }

    /// The attribute of each `llvm.func` that tells LLVM how wide its work is.
    fn function_attribute<'c>(&self, ir: Ir<'c>, interface: &Interface) -> (&'static str, Attribute<'c>);

    /// LLVM's name for the kind of debug information that has only source lines.
    fn line_tables(&self) -> &'static str {
        "LineTablesOnly"
    }

    fn machine(&self, interface: &Interface) -> Machine;

    /// The stages of optimisation for a kernel of this many basic blocks.
    fn llvm_passes(&self, interface: &Interface, blocks: u32) -> Vec<&'static str>;

    /// Makes an optimised module safe for LLVM's code generator.
    fn work_around(&self, module: &Module) -> std::result::Result<(), BuilderError>;

    fn assembly(&self, machine: &TargetMachine, module: &Module) -> Code {
        write_assembly(machine, module)
    }

    /// What a launcher loads.
    fn object(&self, machine: &TargetMachine, module: &Module) -> Code;

    /// The extensions of the instruction set that a launcher must find.
    fn required_features(&self) -> Vec<String> {
        Vec::new()
    }
}

pub type Code = std::result::Result<Vec<u8>, Diagnostics>;

/// The ids of a thread's first work-item along each axis.
pub struct Ids<'c> {
    pub group: [Value<'c>; 3],
    pub local: [Value<'c>; 3],
    pub global: [Value<'c>; 3],
}

/// What LLVM needs to know of a target.
pub struct Machine {
    pub triple: &'static str,
    pub processor: String,
    /// In LLVM's syntax: `+avx2,-sse4a`.
    pub features: String,
}

/// LLVM's `default<O3>`, cut around the loop vectoriser.
const DEFAULT_PASSES: [&str; 3] = [
    "thinlto-pre-link<O3>,function(float2int,lower-constant-intrinsics,loop(loop-rotate,loop-deletion))",
    LOOP_VECTORIZER,
    "function(infer-alignment,loop-load-elim,instcombine<no-verify-fixpoint>,\
    simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-arithmetic;switch-to-lookup;no-keep-loops;\
    hoist-common-insts;sink-common-insts>,slp-vectorizer,vector-combine,instcombine<no-verify-fixpoint>,\
    loop-unroll<O3>,sroa<preserve-cfg>,infer-alignment,instcombine<no-verify-fixpoint>,loop-mssa(licm),loop-sink,\
    instsimplify,div-rem-pairs,simplifycfg<switch-range-to-icmp;switch-to-arithmetic;speculate-unpredictables>),\
    globaldce,constmerge",
];

/// The error for a kernel that does not suit a target.
fn unsuited<'c>(entry: Entry<'c>, target: &Target, why: &str) -> Error<'c> {
    entry.op().error(format!("`{}` cannot be compiled for {}: {why}", entry.0.name(), target.arch))
}

fn write_object(machine: &TargetMachine, module: &Module) -> Code {
    Ok(machine.write_to_memory_buffer(module, FileType::Object).map_err(llvm_error)?.as_slice().to_vec())
}

fn write_assembly(machine: &TargetMachine, module: &Module) -> Code {
    let buffer = machine.write_to_memory_buffer(module, FileType::Assembly).map_err(llvm_error)?;
    Ok(buffer.as_slice().strip_suffix(&[0]).unwrap_or(buffer.as_slice()).to_vec())
}
