//! From the LLVM dialect to machine code, through inkwell.

use crate::to_llvm::{self, Gpu, Lowered};
use crate::workarounds::{self, LOOP_VECTORIZER, countdowns, ptx};
use crate::{Settings, amdgpu, cpu, nvptx};
use hat_dialect::{Diagnostics, Module};
use hat_runtime::{Platform, Program};
use inkwell::OptimizationLevel;
use inkwell::attributes::AttributeLoc;
use inkwell::context::Context;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{CodeModel, FileType, InitializationConfig, RelocMode, Target, TargetTriple};
use std::fmt::Display;
use std::sync::Once;

/// LLVM's `default<O3>`, cut around the loop vectoriser.
pub(crate) const DEFAULT_PASSES: [&str; 3] = [
    "thinlto-pre-link<O3>,function(float2int,lower-constant-intrinsics,loop(loop-rotate,loop-deletion))",
    LOOP_VECTORIZER,
    "function(infer-alignment,loop-load-elim,instcombine<no-verify-fixpoint>,\
    simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-arithmetic;switch-to-lookup;no-keep-loops;\
    hoist-common-insts;sink-common-insts>,slp-vectorizer,vector-combine,instcombine<no-verify-fixpoint>,\
    loop-unroll<O3>,sroa<preserve-cfg>,infer-alignment,instcombine<no-verify-fixpoint>,loop-mssa(licm),loop-sink,\
    instsimplify,div-rem-pairs,simplifycfg<switch-range-to-icmp;switch-to-arithmetic;speculate-unpredictables>),\
    globaldce,constmerge",
];

/// A form of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emit {
    /// Optimised LLVM IR, as text.
    Llvm,
    /// Assembly; for CUDA that is PTX.
    Asm,
    /// What a launcher loads: a relocatable object for the CPU, PTX for CUDA, a linked code object for HIP.
    Obj,
}

/// What LLVM needs to know of a target.
pub(crate) struct Machine {
    pub triple: &'static str,
    pub processor: String,
    /// In LLVM's syntax: `+avx2,-sse4a`.
    pub features: String,
    /// The calling convention of the entry.
    pub convention: u32,
    /// String attributes of every function that we define.
    pub attributes: Vec<(&'static str, String)>,
}

pub(crate) fn llvm_error(error: impl Display) -> Diagnostics {
    Diagnostics::error(format!("LLVM failed: {error}"))
}

pub(crate) fn initialize() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let config = InitializationConfig { disassembler: false, ..InitializationConfig::default() };
        Target::initialize_x86(&config);
        Target::initialize_aarch64(&config);
        Target::initialize_nvptx(&config);
        Target::initialize_amd_gpu(&config);
    });
}

/// Generates code for a module that has been through [`pipeline`](crate::pipeline).
pub fn emit(module: &Module, settings: &Settings, kind: Emit) -> Result<Vec<u8>, Diagnostics> {
    generate(module, settings, kind).map(|(code, _)| code)
}

/// As [`emit`], with all that a launcher needs.
pub fn compile(module: &Module, settings: &Settings) -> Result<Program, Diagnostics> {
    let (code, Lowered { contract, symbol, fault_sites, scratch_bytes, threadgroup_bytes, accumulators, .. }) =
        generate(module, settings, Emit::Obj)?;
    let (platform, arch) = (settings.target.platform, settings.target.arch.clone());
    let features = if platform == Platform::Cpu { cpu::required_features(&settings.target) } else { Vec::new() };
    Ok(Program {
        contract,
        platform,
        arch,
        features,
        symbol,
        code,
        fault_sites,
        scratch_bytes,
        threadgroup_bytes,
        accumulators,
    })
}

fn generate(module: &Module, settings: &Settings, kind: Emit) -> Result<(Vec<u8>, Lowered), Diagnostics> {
    type Describe = fn(&hat_passes::Target, &Lowered) -> Machine;
    let (gpu, describe): (Option<&Gpu>, Describe) = match settings.target.platform {
        Platform::Cpu => (None, cpu::machine),
        Platform::Cuda => (Some(&nvptx::GPU), nvptx::machine),
        Platform::Hip => (Some(&amdgpu::GPU), amdgpu::machine),
    };
    let mut module = module.clone();
    let lowered = to_llvm::convert(&mut module, settings, gpu)?;
    let description = describe(&settings.target, &lowered);

    initialize();
    let triple = TargetTriple::create(description.triple);
    let (processor, features) = (&description.processor, &description.features);
    let machine = Target::from_triple(&triple)
        .map_err(llvm_error)?
        .create_target_machine(
            &triple,
            processor,
            features,
            OptimizationLevel::Aggressive,
            RelocMode::PIC,
            CodeModel::Default,
        )
        .ok_or_else(|| llvm_error(format!("it has no target {processor}")))?;
    let context = Context::create();
    // The translation gives a new module of this context, which inkwell then owns.
    let llvm = unsafe { inkwell::module::Module::new(module.translate(context.raw().cast())?.cast()) };
    llvm.set_triple(&triple);
    llvm.set_data_layout(&machine.get_target_data().get_data_layout());
    prepare_functions(&context, &llvm, &description, &lowered.symbol);
    llvm.verify().map_err(llvm_error)?;

    countdowns::hide_steps(&llvm).map_err(llvm_error)?;
    let blocks = llvm.get_functions().map(|function| function.count_basic_blocks()).sum();
    let stages = match settings.target.platform {
        Platform::Cpu => cpu::passes(settings, &lowered, blocks).to_vec(),
        Platform::Cuda => DEFAULT_PASSES.to_vec(),
        Platform::Hip => [&DEFAULT_PASSES[..], &[amdgpu::LAST_PASSES]].concat(),
    };
    for passes in stages {
        workarounds::pin_for(&llvm, passes);
        llvm.run_passes(passes, &machine, PassBuilderOptions::create()).map_err(llvm_error)?;
        workarounds::unpin(&llvm);
    }
    workarounds::after_optimization(&llvm, &settings.target).map_err(llvm_error)?;

    let write = |file_type| machine.write_to_memory_buffer(&llvm, file_type).map_err(llvm_error);
    let text = |bytes: &[u8]| bytes.strip_suffix(&[0]).unwrap_or(bytes).to_vec();
    let code = match (kind, settings.target.platform) {
        (Emit::Llvm, _) => llvm.print_to_string().to_bytes().to_vec(),
        (_, Platform::Cuda) => ptx::rewrite(&text(write(FileType::Assembly)?.as_slice())),
        (Emit::Asm, _) => text(write(FileType::Assembly)?.as_slice()),
        (Emit::Obj, Platform::Cpu) => write(FileType::Object)?.as_slice().to_vec(),
        (Emit::Obj, Platform::Hip) => amdgpu::link(write(FileType::Object)?.as_slice())?,
    };
    Ok((code, lowered))
}

fn prepare_functions<'l>(context: &'l Context, llvm: &inkwell::module::Module<'l>, machine: &Machine, entry: &str) {
    let flag = |name| context.create_enum_attribute(inkwell::attributes::Attribute::get_named_enum_kind_id(name), 0);
    for function in llvm.get_functions().filter(|function| function.count_basic_blocks() > 0) {
        for (name, value) in &machine.attributes {
            function.add_attribute(AttributeLoc::Function, context.create_string_attribute(name, value));
        }
        function.add_attribute(AttributeLoc::Function, flag("nounwind"));
        if function.get_name().to_bytes() == entry.as_bytes() {
            function.set_call_conventions(machine.convention);
        } else {
            function.set_linkage(inkwell::module::Linkage::Internal);
            function.add_attribute(AttributeLoc::Function, flag("alwaysinline"));
        }
    }
}
