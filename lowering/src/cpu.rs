//! x86-64 and AArch64.

use crate::codegen::Machine;
use crate::to_llvm::Lowered;
use hat_passes::{Isa, Target};
use inkwell::targets::TargetMachine;

/// The extensions that each level of x86-64 adds, as far as generated code uses them.
const X86_LEVELS: [&[&str]; 4] = [
    &["sse2"],
    &["sse3", "ssse3", "sse4.1", "sse4.2", "popcnt"],
    &["avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe"],
    &["avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"],
];

fn host_features() -> String {
    TargetMachine::get_host_cpu_features().to_string_lossy().into_owned()
}

pub fn machine(target: &Target, lowered: &Lowered) -> Machine {
    let (processor, mut features) = match (target.arch.as_str(), target.isa) {
        ("native", _) => (TargetMachine::get_host_cpu_name().to_string_lossy().into_owned(), host_features()),
        (_, Isa::AArch64) => ("generic".to_owned(), "+neon".to_owned()),
        (level, _) => (level.to_owned(), String::new()),
    };
    // LLVM 22 cannot select some operations on AVX-512 masks of under 8 lanes, and AVX2 serves those widths as well.
    if target.isa == Isa::X86(4) && matches!(lowered.contract.width[0], 2 | 4) {
        features = [features.as_str(), "-avx512f"].join(",").trim_start_matches(',').to_owned();
    }
    let bits = (8 * target.vector_bytes).to_string();
    Machine {
        triple: if target.isa == Isa::AArch64 { "aarch64-unknown-linux-gnu" } else { "x86_64-unknown-linux-gnu" },
        processor,
        features,
        convention: 0,
        attributes: vec![("prefer-vector-width", bits.clone()), ("min-legal-vector-width", bits)],
    }
}

/// The extensions that code for this target may use.
pub fn required_features(target: &Target) -> Vec<String> {
    match (target.arch.as_str(), target.isa) {
        ("native", _) => {
            host_features().split(',').filter_map(|feature| feature.strip_prefix('+')).map(str::to_owned).collect()
        }
        (_, Isa::X86(level)) => X86_LEVELS[..level.into()].concat().into_iter().map(str::to_owned).collect(),
        _ => vec!["neon".to_owned()],
    }
}
