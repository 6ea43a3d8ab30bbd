//! The processor as LLVM knows it, and the passes that LLVM runs for it.

use crate::backend::{DEFAULT_PASSES, Machine};
use crate::interface::Interface;
use hat_passes::{Isa, Target};
use inkwell::targets::TargetMachine;

/// The extensions that each level of x86-64 adds, as far as generated code uses them.
const X86_LEVELS: [&[&str]; 4] = [
    &["sse2"],
    &["sse3", "ssse3", "sse4.1", "sse4.2", "popcnt"],
    &["avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe"],
    &["avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"],
];

/// The part of LLVM's default pipeline that widened code gains from. It lacks the vectorisers, which would pack the
/// addresses of rows into vectors only to take them out again. It is cut where unrolling has made masks constant, so
/// that their loads are pinned no longer.
const PASSES_WITHOUT_VECTORIZERS: [&str; 2] = [
    "always-inline,globaldce,function(\
    lower-expect,sroa<modify-cfg>,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,reassociate,\
    loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm,simple-loop-unswitch),\
    simplifycfg,loop(indvars,loop-deletion),loop-unroll<O3;no-partial;no-runtime;no-peeling>,sroa<modify-cfg>,gvn)",
    "function(instcombine<no-verify-fixpoint>,jump-threading,correlated-propagation,dse,loop-mssa(licm),\
    vector-combine,adce,simplifycfg,loop-sink,div-rem-pairs)",
];

/// Several of LLVM's passes take quadratic time in the number of blocks, so a kernel with more gets only these.
const MANY_BLOCKS: u32 = 1000;
const FEW_PASSES: &str = "always-inline,globaldce,function(\
    lower-expect,sroa<modify-cfg>,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,adce)";

/// The stages of optimisation for a kernel of this many basic blocks.
pub fn passes(interface: &Interface, blocks: u32) -> &'static [&'static str] {
    match interface.autovec {
        _ if blocks > MANY_BLOCKS => &[FEW_PASSES],
        Some(true) => &DEFAULT_PASSES,
        _ => &PASSES_WITHOUT_VECTORIZERS,
    }
}

/// Whether the code may use AVX-512. LLVM 22 cannot select some operations on its masks of under 8 lanes, and AVX2
/// serves those widths as well.
pub fn uses_avx512(target: &Target, interface: &Interface) -> bool {
    target.isa == Isa::X86(4) && !matches!(interface.contract.width[0], 2 | 4)
}

fn host_features() -> String {
    TargetMachine::get_host_cpu_features().to_string_lossy().into_owned()
}

pub fn describe(target: &Target, interface: &Interface) -> Machine {
    let (processor, mut features) = match (target.arch.as_str(), target.isa) {
        // Also as the host. Its extensions bring other instructions for halves, and vectors of unknown length.
        (_, Isa::AArch64) => ("generic".to_owned(), "+neon".to_owned()),
        ("native", _) => (TargetMachine::get_host_cpu_name().to_string_lossy().into_owned(), host_features()),
        (level, _) => (level.to_owned(), String::new()),
    };
    if target.isa == Isa::X86(4) && !uses_avx512(target, interface) {
        features = [features.as_str(), "-avx512f"].join(",").trim_start_matches(',').to_owned();
    }
    Machine {
        triple: if target.isa == Isa::AArch64 { "aarch64-unknown-linux-gnu" } else { "x86_64-unknown-linux-gnu" },
        processor,
        features,
    }
}

/// The extensions that code for this target may use.
pub fn required_features(target: &Target) -> Vec<String> {
    match (target.arch.as_str(), target.isa) {
        ("native", Isa::X86(_)) => {
            host_features().split(',').filter_map(|feature| feature.strip_prefix('+')).map(str::to_owned).collect()
        }
        (_, Isa::X86(level)) => X86_LEVELS[..level.into()].concat().into_iter().map(str::to_owned).collect(),
        _ => vec!["neon".to_owned()],
    }
}
