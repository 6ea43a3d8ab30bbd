//! What differs between targets, as data.

use hat_dialect::{Entry, Op, OpKind, Result, Space};
use hat_runtime::{MAX_DECLARED_BYTES, Platform};

/// A processor that kernels are compiled for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// The family.
    pub platform: Platform,
    /// Its name: `sm_90`, `gfx942`, `x86-64-v3`, or `native` for the host.
    pub arch: String,
    /// The instruction set.
    pub isa: Isa,
    /// The bytes of a SIMD register on a CPU, or of the widest access on a GPU.
    pub vector_bytes: u32,
    /// The SIMD registers of a CPU.
    pub vector_registers: u32,
    /// Whether masked vector accesses cost no more than plain ones.
    pub has_fast_masks: bool,
    /// Threads that run in step on a GPU; 1 on a CPU.
    pub warp: u32,
    /// The limit on threadgroup memory per group.
    pub threadgroup_bytes: u64,
    /// The limit on thread memory per work-item.
    pub thread_bytes: u64,
    /// The threadgroup memory up to which the compiler adds its own, so that several groups still run side by side.
    #[doc(hidden)]
    pub threadgroup_budget: u64,
    pub(crate) f16: HalfSupport,
    pub(crate) bf16: HalfSupport,
    /// Whether a NaN from f32 arithmetic is known to have no low bits set that no operand has.
    pub(crate) has_short_nans: bool,
}

/// What a target does natively, and exactly, with bf16 or f16.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HalfSupport {
    /// Addition, subtraction, multiplication and `fma`.
    pub arithmetic: bool,
    pub conversion: HalfConversion,
}

/// How a target converts between f32 and a half.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HalfConversion {
    /// It has no instruction, or one that flushes subnormals.
    Integer,
    Native,
    /// The back end would merge the conversion with the op before it, into one that loses the sign of zero.
    NativeIfApart,
}

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isa {
    /// x86-64 at a level from 1 to 4.
    X86(u8),
    /// 64-bit Arm with NEON.
    AArch64,
    /// PTX for a compute capability, such as 90.
    Nvptx(u32),
    /// AMD's GCN and RDNA.
    Amdgpu,
}

/// The bytes of a cache line on a CPU.
pub(crate) const CACHE_LINE: i64 = 64;
/// The GPU threads along x that take the same copy of a widened body.
pub(crate) const TEAM: u32 = 32;

const X86_LEVELS: [&str; 4] = ["x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"];
const CAPABILITIES: [u32; 8] = [75, 80, 86, 87, 89, 90, 100, 120];
/// AMD's GPUs with waves of 64 threads, and those with waves of 32.
const CDNA: [&str; 4] = ["gfx908", "gfx90a", "gfx942", "gfx950"];
const RDNA: [&str; 17] = [
    "gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036", "gfx1100", "gfx1101", "gfx1102",
    "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153", "gfx1200", "gfx1201",
];

/// An architecture that the platform does not have.
#[derive(Debug, thiserror::Error)]
#[error("unknown architecture `{name}`; the known ones are {}", known.join(", "))]
pub struct UnknownArch {
    name: String,
    known: Vec<String>,
}

fn host_isa() -> Isa {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;
        let v4 = has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl");
        let v3 = has!("avx2") && has!("fma") && has!("f16c") && has!("bmi2");
        Isa::X86(1 + u8::from(has!("sse4.2")) + u8::from(v3) + u8::from(v3 && v4))
    }
    #[cfg(not(target_arch = "x86_64"))]
    Isa::AArch64
}

fn architectures(platform: Platform) -> Vec<(String, Isa)> {
    match platform {
        Platform::Cpu => {
            let x86 = X86_LEVELS.into_iter().zip((1..).map(Isa::X86));
            let all = [("native", host_isa())].into_iter().chain(x86).chain([("aarch64", Isa::AArch64)]);
            all.map(|(name, isa)| (name.to_owned(), isa)).collect()
        }
        Platform::Cuda => CAPABILITIES.map(|number| (format!("sm_{number}"), Isa::Nvptx(number))).into(),
        Platform::Hip => CDNA.into_iter().chain(RDNA).map(|name| (name.to_owned(), Isa::Amdgpu)).collect(),
    }
}

/// For f16 and for bf16.
fn half_support(isa: Isa) -> (HalfSupport, HalfSupport) {
    let none = HalfSupport { arithmetic: false, conversion: HalfConversion::Integer };
    let full = HalfSupport { arithmetic: true, conversion: HalfConversion::Native };
    match isa {
        Isa::X86(..3) => (none, none),
        Isa::X86(_) | Isa::AArch64 => (HalfSupport { arithmetic: false, ..full }, none),
        Isa::Nvptx(..80) => (full, none),
        Isa::Nvptx(_) => (full, full),
        Isa::Amdgpu => (HalfSupport { conversion: HalfConversion::NativeIfApart, ..full }, none),
    }
}

impl Target {
    /// The target of a platform with this architecture; by default the host, `sm_80` or `gfx942`.
    pub fn new(platform: Platform, arch: Option<&str>) -> std::result::Result<Self, UnknownArch> {
        let default = match platform {
            Platform::Cpu => "native",
            Platform::Cuda => "sm_80",
            Platform::Hip => "gfx942",
        };
        Self::among(&[platform], arch.unwrap_or(default))
    }

    /// The target with this architecture, on whichever platform has it.
    pub fn named(arch: &str) -> std::result::Result<Self, UnknownArch> {
        Self::among(&[Platform::Cpu, Platform::Cuda, Platform::Hip], arch)
    }

    fn among(platforms: &[Platform], name: &str) -> std::result::Result<Self, UnknownArch> {
        let mut known = Vec::new();
        for &platform in platforms {
            for (arch, isa) in architectures(platform) {
                if arch == name {
                    return Ok(Self::describe(platform, arch, isa));
                }
                known.push(arch);
            }
        }
        Err(UnknownArch { name: name.to_owned(), known })
    }

    fn describe(platform: Platform, arch: String, isa: Isa) -> Self {
        const KIB: u64 = 1024;
        let (vector_bytes, vector_registers, warp, threadgroup_bytes, thread_bytes) = match isa {
            Isa::X86(4) => (64, 32, 1, 16384 * KIB, 4096 * KIB),
            Isa::X86(3) => (32, 16, 1, 16384 * KIB, 4096 * KIB),
            Isa::X86(_) => (16, 16, 1, 16384 * KIB, 4096 * KIB),
            Isa::AArch64 => (16, 32, 1, 16384 * KIB, 4096 * KIB),
            Isa::Nvptx(75) => (16, 0, 32, 64 * KIB, 512 * KIB),
            Isa::Nvptx(80 | 87) => (16, 0, 32, 163 * KIB, 512 * KIB),
            Isa::Nvptx(90 | 100) => (16, 0, 32, 227 * KIB, 512 * KIB),
            Isa::Nvptx(_) => (16, 0, 32, 99 * KIB, 512 * KIB),
            Isa::Amdgpu if arch == "gfx950" => (16, 0, 64, 160 * KIB, 120 * KIB),
            Isa::Amdgpu if CDNA.contains(&arch.as_str()) => (16, 0, 64, 64 * KIB, 120 * KIB),
            Isa::Amdgpu => (16, 0, 32, 64 * KIB, 120 * KIB),
        };
        let threadgroup_budget = match platform {
            Platform::Cpu => threadgroup_bytes,
            Platform::Cuda => MAX_DECLARED_BYTES,
            Platform::Hip => 64 * KIB,
        };
        let (f16, bf16) = half_support(isa);
        let has_short_nans = platform == Platform::Cpu;
        Self {
            platform,
            arch,
            isa,
            vector_bytes,
            vector_registers,
            has_fast_masks: isa == Isa::X86(4),
            warp,
            threadgroup_bytes,
            thread_bytes,
            threadgroup_budget,
            f16,
            bf16,
            has_short_nans,
        }
    }

    /// Refuses a flat kernel that declares more threadgroup or thread memory than the target has.
    pub fn check_memory<'c>(&self, entry: Entry<'c>) -> Result<'c> {
        for (space, limit) in [(Space::Threadgroup, self.threadgroup_bytes), (Space::Thread, self.thread_bytes)] {
            let bytes = allocated(entry, space);
            if bytes > limit {
                let (name, arch) = (entry.0.name(), &self.arch);
                let message =
                    format!("`{name}` needs {bytes} bytes of {space} memory, but the limit on {arch} is {limit}");
                let largest =
                    allocations(entry, space).max_by_key(|&(_, bytes)| bytes).expect("something takes the bytes");
                return Err(largest.0.error(message));
            }
        }
        Ok(())
    }

    /// Whether this is a GPU.
    pub fn is_gpu(&self) -> bool {
        self.platform != Platform::Cpu
    }

    /// Whether the threads of a group run side by side. Otherwise one runs after the other, between barriers.
    pub(crate) fn has_threads(&self) -> bool {
        self.warp > 1
    }

    /// Whether the lanes of a vector share a register, in which they can be shuffled and masked.
    pub(crate) fn has_simd(&self) -> bool {
        self.vector_registers > 0
    }

    /// Whether `hat.pick` takes a few instructions for all lanes.
    pub(crate) fn has_permutes(&self) -> bool {
        self.isa == Isa::X86(4)
    }

    /// Whether it has the ops for tiles of a product.
    #[doc(hidden)]
    pub fn has_matrix_units(&self) -> bool {
        matches!(self.isa, Isa::Nvptx(80..))
    }

    /// How many products of bytes one `hat.dot` sums, if an instruction does that.
    pub(crate) fn dot_factors(&self) -> Option<u32> {
        match self.isa {
            Isa::X86(_) => Some(2),
            Isa::Nvptx(_) => Some(4),
            Isa::AArch64 | Isa::Amdgpu => None,
        }
    }

    /// Whether four warps can multiply tiles of halves together, straight from threadgroup memory.
    #[doc(hidden)]
    pub fn has_warp_groups(&self) -> bool {
        self.isa == Isa::Nvptx(90)
    }

    /// Whether an access is wide only if it is aligned to its size.
    pub(crate) fn needs_alignment(&self) -> bool {
        self.is_gpu()
    }

    /// Whether a thread waits for memory that it has not asked for in time.
    pub(crate) fn needs_prefetches(&self) -> bool {
        !self.is_gpu()
    }
}

fn allocations(entry: Entry, space: Space) -> impl Iterator<Item = (Op, u64)> {
    let ours =
        entry.op().find(OpKind::Alloc).into_iter().filter(move |alloc| alloc.result().ty().space() == Some(space));
    ours.map(|alloc| (alloc, alloc.int_attr("bytes").unwrap_or(0) as u64))
}

/// The bytes that a flat kernel allocates in one space, with the padding between allocations.
#[doc(hidden)]
pub fn allocated(entry: Entry, space: Space) -> u64 {
    allocations(entry, space).fold(0u64, |end, (_, bytes)| end.next_multiple_of(16).saturating_add(bytes).min(1 << 62))
}
