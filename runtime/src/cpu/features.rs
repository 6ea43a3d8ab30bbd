//! What the host's processor is, and which code it can run.

use super::runner::runner_for;
use crate::{Platform, Program};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::sync::LazyLock;

/// ELF's number for the host's instruction set.
pub(super) const HOST_MACHINE: u16 =
    if cfg!(target_arch = "aarch64") { elf::abi::EM_AARCH64 } else { elf::abi::EM_X86_64 };

/// The processor's marketing name, or else its architecture.
pub(crate) fn name() -> &'static str {
    static NAME: LazyLock<Option<String>> = LazyLock::new(|| {
        // The whole file takes milliseconds where there are many cores.
        let mut lines = BufReader::new(File::open("/proc/cpuinfo").ok()?).lines().map_while(Result::ok);
        lines.find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.trim().to_owned()))
    });
    NAME.as_deref().unwrap_or(std::env::consts::ARCH)
}

/// Whether it is code for another instruction set.
pub(super) fn is_foreign(program: &Program) -> bool {
    let object = elf::ElfBytes::<elf::endian::LittleEndian>::minimal_parse(&program.code);
    program.platform == Platform::Cpu && object.is_ok_and(|object| object.ehdr.e_machine != HOST_MACHINE)
}

/// The number of extensions that `program` uses, or why it cannot run here.
pub(crate) fn rank(program: &Program) -> Result<usize, String> {
    if is_foreign(program) {
        return runner_for(program).map(|_| 0).ok_or_else(|| format!("this processor is {}", std::env::consts::ARCH));
    }
    let used = program.features.iter().filter(|name| !name.starts_with('-')).map(|name| name.trim_start_matches('+'));
    let missing: Vec<_> = used.clone().filter(|name| is_missing(name)).collect();
    if missing.is_empty() { Ok(used.count()) } else { Err(format!("this processor lacks {}", missing.join(", "))) }
}

/// Knows the extensions that LLVM picks instructions from by itself. The others are never used.
#[cfg(target_arch = "x86_64")]
fn is_missing(name: &str) -> bool {
    use std::arch::x86_64::__cpuid_count;
    macro_rules! detect {
        ($($name:tt)*) => {
            match name {
                $($name => return !is_x86_feature_detected!($name),)*
                _ => {}
            }
        };
    }
    detect!("sse3" "ssse3" "sse4.1" "sse4.2" "sse4a" "popcnt" "lzcnt" "movbe" "adx" "tbm" "bmi2" "f16c" "fma" "gfni"
        "avx" "avx2" "avxvnni" "avxifma" "avxneconvert" "avxvnniint8" "avxvnniint16" "avx512f" "avx512cd" "avx512bw"
        "avx512dq" "avx512vl" "avx512ifma" "avx512vbmi" "avx512vbmi2" "avx512vnni" "avx512bitalg" "avx512vpopcntdq"
        "avx512bf16" "avx512fp16");
    let has_leaf = |leaf| __cpuid_count(0, 0).eax >= leaf;
    match name {
        "bmi" => !is_x86_feature_detected!("bmi1"),
        "xop" => __cpuid_count(0x8000_0001, 0).ecx & (1 << 11) == 0,
        "fma4" => __cpuid_count(0x8000_0001, 0).ecx & (1 << 16) == 0,
        "egpr" | "ndd" | "nf" | "ccmp" | "ppx" | "push2pop2" | "zu" => {
            !has_leaf(7) || __cpuid_count(7, 1).edx & (1 << 21) == 0
        }
        "avx10.2" | "avx10.2-512" => !has_leaf(0x24) || __cpuid_count(0x24, 0).ebx & 0xff < 2,
        _ => false,
    }
}

#[cfg(target_arch = "aarch64")]
fn is_missing(name: &str) -> bool {
    use std::arch::is_aarch64_feature_detected;
    match name {
        "fullfp16" => !is_aarch64_feature_detected!("fp16"),
        "lse" => !is_aarch64_feature_detected!("lse"),
        "bf16" => !is_aarch64_feature_detected!("bf16"),
        "dotprod" => !is_aarch64_feature_detected!("dotprod"),
        "sve" => !is_aarch64_feature_detected!("sve"),
        "sve2" => !is_aarch64_feature_detected!("sve2"),
        _ => false,
    }
}
