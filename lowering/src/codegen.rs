//! From the LLVM dialect to machine code, through inkwell.

use crate::backend::{self, Backend, Machine, workarounds};
use crate::convert;
use crate::failures::{contain, llvm_error};
use crate::interface::{Interface, damaged};
use hat_dialect::{Diagnostics, Module, Op, Stage};
use hat_runtime::abi::WIDE_ALIGN;
use hat_runtime::{Platform, Program, Variant};
use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::llvm_sys::support::LLVMParseCommandLineOptions;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{CodeModel, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple};
use std::ffi::CStr;
use std::sync::Once;
use std::sync::atomic::AtomicPtr;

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

pub(crate) fn initialize() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let config = InitializationConfig { disassembler: false, ..InitializationConfig::default() };
        Target::initialize_x86(&config);
        Target::initialize_aarch64(&config);
        Target::initialize_nvptx(&config);
        Target::initialize_amd_gpu(&config);
        // In a function with fewer blocks, CodeGenPrepare starts again after each branch that it changes.
        let words = [c"hat", c"-cgpp-huge-func=200"].map(CStr::as_ptr);
        unsafe { LLVMParseCommandLineOptions(words.len() as i32, words.as_ptr(), c"".as_ptr()) };
    });
}

/// Generates code for a module that `hat-to-llvm` has converted, or can.
pub fn emit(module: &Module, kind: Emit) -> Result<Vec<u8>, Diagnostics> {
    generate(module, kind).map(|program| program.code)
}

/// As [`emit`], with all that a launcher needs.
pub fn compile(module: &Module) -> Result<Program, Diagnostics> {
    generate(module, Emit::Obj)
}

fn generate(module: &Module, kind: Emit) -> Result<Program, Diagnostics> {
    let mut copy = None;
    if module.inspect(|root| root.stage() < Stage::Llvm) {
        crate::register();
        copy.insert(module.clone()).run_pipeline(convert::PASS.name)?;
    }
    let module = copy.as_ref().unwrap_or(module);
    let (backend, interface) = module.inspect(|root| examine(root).map_err(Diagnostics::from))?;
    let (platform, features) = (backend.target().platform, backend.required_features());
    let Interface {
        arch,
        contract,
        symbol,
        fault_sites,
        scratch_bytes,
        threadgroup_bytes,
        accumulators,
        extension,
        ..
    } = interface.clone();

    initialize();
    let context = Context::create();
    // The translation gives a new module of this context. Both go to LLVM's thread, where inkwell owns them.
    let translated = AtomicPtr::new(unsafe { module.translate(context.raw().cast()) }?);
    let code = contain(context, move |_| {
        let llvm = unsafe { inkwell::module::Module::new(translated.into_inner().cast()) };
        optimize_and_write(&llvm, &*backend, &interface, kind)
    })?;
    let alignment = if platform != Platform::Cpu && contract.variant == Variant::Fast { WIDE_ALIGN } else { 1 };
    Ok(Program {
        alignment,
        contract,
        platform,
        arch: extension.unwrap_or(arch),
        features,
        symbol,
        code,
        fault_sites,
        scratch_bytes,
        threadgroup_bytes,
        accumulators,
    })
}

/// Reads what `hat-to-llvm` recorded, and checks that other passes have left the module true to it.
fn examine(root: Op) -> hat_dialect::Result<(Box<dyn Backend>, Interface)> {
    let (interface, target) = (Interface::read(root)?, hat_passes::level::target(root)?);
    let Interface { arch, symbol, .. } = &interface;
    if *arch != target.arch {
        return Err(root.error(format!("the module was converted for {arch}, so it cannot be for {}", target.arch)));
    }
    let backend = backend::of(target);
    if interface.block != backend.block(&interface.contract) {
        return Err(damaged(root, "its `block` does not follow from its `contract`"));
    }
    let is_known = |op: &Op| op.name().split_once('.').is_some_and(|(name, _)| backend.dialects().contains(&name));
    if let Some(op) = root.block(0).walk().into_iter().find(|op| !is_known(op)) {
        let dialects = backend.dialects().join("` and `");
        return Err(
            op.error(format!("`{}` is left after `hat-to-llvm`; {arch} takes only `{dialects}` ops", op.name()))
        );
    }
    let is_entry = |function: &Op| {
        let is_visible = function.attr("linkage") == Some(convert::llvm::linkage(function.ir(), "external"));
        function.str_attr("sym_name").is_some_and(|name| name == *symbol) && is_visible
    };
    let entry = convert::llvm::definitions(root).into_iter().find(is_entry);
    let entry = entry.ok_or_else(|| root.error(format!("the module no longer exports its entry `{symbol}`")))?;
    if let Some(marker) = backend.kernel_marker().filter(|marker| entry.attr(marker).is_none()) {
        return Err(entry.error(format!("the entry `{symbol}` has lost its attribute `{marker}`")));
    }
    Ok((backend, interface))
}

fn optimize_and_write(
    llvm: &inkwell::module::Module,
    backend: &dyn Backend,
    interface: &Interface,
    kind: Emit,
) -> Result<Vec<u8>, Diagnostics> {
    let machine = create(&backend.machine(interface))?;
    llvm.set_triple(&machine.get_triple());
    llvm.set_data_layout(&machine.get_target_data().get_data_layout());
    llvm.verify().map_err(llvm_error)?;

    workarounds::before_optimization(llvm).map_err(llvm_error)?;
    let blocks = llvm.get_functions().map(|function| function.count_basic_blocks()).sum();
    for passes in backend.llvm_passes(interface, blocks) {
        workarounds::pin_for(llvm, passes);
        llvm.run_passes(passes, &machine, PassBuilderOptions::create()).map_err(llvm_error)?;
        workarounds::unpin(llvm);
    }
    workarounds::after_optimization(llvm);
    backend.work_around(llvm).map_err(llvm_error)?;

    match kind {
        Emit::Llvm => Ok(llvm.print_to_string().to_bytes().to_vec()),
        Emit::Asm => backend.assembly(&machine, llvm),
        Emit::Obj => backend.object(&machine, llvm),
    }
}

fn create(Machine { triple, processor, features }: &Machine) -> Result<TargetMachine, Diagnostics> {
    let (triple, level) = (TargetTriple::create(triple), OptimizationLevel::Aggressive);
    Target::from_triple(&triple)
        .map_err(llvm_error)?
        .create_target_machine(&triple, processor, features, level, RelocMode::PIC, CodeModel::Default)
        .ok_or_else(|| llvm_error(format!("it has no target {processor}")))
}
