//! The pipelines that `hat-opt` knows by name. Each goes on from where the module is.

use super::{CONVERSION, REMAINING, Request, imports, pass_name, split, standard};
use crate::step::{ARCH, SCHEDULE, X, Y, given, requested};
use hat_dialect::{CompoundPass, Op, Options, PassOption, Reported, Result, Running, Stage};
use hat_runtime::{Platform, Variant};

const OPTIONS: &[PassOption] = &[
    ARCH,
    PassOption { name: "entry", default: "", help: "The kernel; needed if there are several" },
    PassOption { name: "general", default: "false", help: "Allow aliased buffers and sizes above 2^31 - 2^20" },
    PassOption { name: "unchecked", default: "false", help: "Drop the index, null and divisor checks" },
    PassOption { name: "contract", default: "false", help: "Allow fused multiply-add" },
    PassOption { name: "tensor", default: "false", help: "Allow that, and matrix units for products of f16 or bf16" },
    X,
    Y,
    SCHEDULE,
];

const fn pipeline(name: &'static str, summary: &'static str) -> CompoundPass {
    CompoundPass { name, summary, options: OPTIONS, run }
}

pub static PIPELINES: [CompoundPass; 4] = [
    pipeline("hat-pipeline", "All passes for the module's target, down to the LLVM dialect"),
    pipeline("hat-cpu-pipeline", "The default passes for a CPU"),
    pipeline("hat-nvptx-pipeline", "The default passes for an NVIDIA GPU"),
    pipeline("hat-amdgpu-pipeline", "The default passes for an AMD GPU"),
];
pub static IMPORT: CompoundPass = CompoundPass {
    name: "hat-import",
    summary: "All passes that bring upstream's kernels to the kernel level",
    options: &[PassOption { name: "entry", default: "", help: "The function, if not all are to be imported" }],
    run: import,
};
const PLATFORMS: [Option<Platform>; 4] = [None, Some(Platform::Cpu), Some(Platform::Cuda), Some(Platform::Hip)];

/// The platform that a pipeline is named after.
pub fn platform_of(pass: &str) -> Option<Platform> {
    PLATFORMS[PIPELINES.iter().position(|pipeline| pipeline.name == pass_name(pass))?]
}

fn import(running: &mut Running, options: &Options) -> std::result::Result<(), Reported> {
    let passes = running.edit(|root| Ok(imports(root, given(options, "entry").as_deref())))?;
    if passes.is_empty() { Ok(()) } else { running.run_pipeline(&passes.join(",")) }
}

fn run(running: &mut Running, options: &Options) -> std::result::Result<(), Reported> {
    import(running, options)?;
    let passes = running.edit(|root| passes(root, options))?;
    running.run_pipeline(&passes.join(","))
}

fn passes<'c>(root: Op<'c>, options: &Options) -> Result<'c, Vec<String>> {
    let request = Request {
        platform: platform_of(options.owner()),
        arch: given(options, ARCH.name),
        entry: given(options, "entry"),
        variant: Some(if options.get("general", root)? { Variant::General } else { Variant::Fast }),
        unchecked: options.get("unchecked", root)?,
        contract_fp: options.get("contract", root)?,
        tensor_fp: options.get("tensor", root)?,
        schedule: requested(options, root)?,
    };
    let before = root.config().and_then(|config| config.arch);
    let target = request.record(root)?;
    let remaining = root.str_attr(REMAINING).filter(|_| before.as_ref() == Some(&target.arch));
    let mut passes = match remaining {
        Some(remaining) => split(&remaining),
        None if root.stage() == Stage::Llvm => Vec::new(),
        None => standard(&target),
    };
    root.remove_attr(REMAINING);
    if let Some(conversion) = request.platform.and(passes.iter().position(|pass| pass_name(pass) == CONVERSION)) {
        passes.truncate(conversion);
    }
    Ok(passes)
}
