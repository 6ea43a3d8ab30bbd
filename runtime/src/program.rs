//! A kernel as the compiler hands it to a launcher.

use crate::Contract;
use crate::abi::Accumulator;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A family of processors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Platform {
    /// The host's own cores.
    Cpu,
    /// NVIDIA GPUs.
    Cuda,
    /// AMD GPUs.
    Hip,
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cpu => "cpu",
            Self::Cuda => "cuda",
            Self::Hip => "hip",
        })
    }
}

/// Why a work-item stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FaultKind {
    /// An index at or past the length.
    Index,
    /// A null dereference.
    Null,
    /// An integer division or remainder by zero.
    Divisor,
    /// An explicit trap.
    Trap,
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Index => "index out of range",
            Self::Null => "null dereference",
            Self::Divisor => "integer division by zero",
            Self::Trap => "trap",
        })
    }
}

/// A place in the code that can fault.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FaultSite {
    /// What goes wrong there.
    pub kind: FaultKind,
    /// The source file, or an empty string if the IR has no location.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

/// Machine code for one kernel, one architecture and one variant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Program {
    /// How to launch it.
    pub contract: Contract,
    /// Where it runs.
    pub platform: Platform,
    /// `sm_90`, `gfx942`, `x86-64-v3`, or LLVM's name for a processor.
    pub arch: String,
    /// CPU: the instruction set extensions that the code may use, by LLVM's names.
    pub features: Vec<String>,
    /// The name of the entry in `code`.
    pub symbol: String,
    /// A relocatable ELF object for the CPU, PTX text for CUDA, a linked code object for HIP.
    pub code: Vec<u8>,
    /// Indexed by [`FaultRecord::site`](crate::abi::FaultRecord::site) minus one. Empty if nothing can fault.
    pub fault_sites: Vec<FaultSite>,
    /// CPU: the scratch memory that a running group needs.
    pub scratch_bytes: u64,
    /// Threadgroup memory per group.
    pub threadgroup_bytes: u64,
    /// CPU: the parameters of which each thread may be given a copy. A launcher is free to ignore them.
    pub accumulators: Vec<Accumulator>,
    /// What the address of each buffer must be a multiple of, besides the alignment of its elements.
    pub alignment: u64,
}

/// The most threadgroup memory that PTX can declare. A kernel that needs more gets all of it from the launcher.
#[doc(hidden)]
pub const MAX_DECLARED_BYTES: u64 = 48 * 1024;

impl Program {
    /// The threadgroup memory that each launch must ask for.
    pub(crate) fn requested_bytes(&self) -> u32 {
        let is_requested = self.platform == Platform::Cuda && self.threadgroup_bytes > MAX_DECLARED_BYTES;
        if is_requested { self.threadgroup_bytes.try_into().unwrap_or(u32::MAX) } else { 0 }
    }
}
