//! The GPU that the environment asks for.

use crate::Result;
use std::env;

/// The instructions that a group may run, unless `HAT_EMULATOR_STEPS` says otherwise.
const STEPS: u64 = 200_000_000;

pub struct Gpu {
    pub arch: String,
    /// 9 for CDNA, and 10 to 12 for RDNA.
    pub generation: u32,
    /// A group that runs more instructions counts as hanging.
    pub step_limit: u64,
}

impl Gpu {
    pub fn from_environment() -> Result<Self> {
        let arch = env::var("HAT_EMULATOR_ARCH").unwrap_or_default();
        let generation = arch.strip_prefix("gfx").and_then(|name| name.get(..name.len().checked_sub(2)?)?.parse().ok());
        let generation = generation.ok_or("HAT_EMULATOR_ARCH must name a GPU, such as gfx942")?;
        let step_limit = env::var("HAT_EMULATOR_STEPS").map_or(Ok(STEPS), |steps| steps.parse());
        Ok(Self { arch, generation, step_limit: step_limit.map_err(|error| format!("HAT_EMULATOR_STEPS: {error}"))? })
    }

    /// Whether a thread's three ids arrive in one register.
    pub fn packs_ids(&self) -> bool {
        self.arch != "gfx908" && self.generation != 10
    }

    pub fn threadgroup_bytes(&self) -> usize {
        if self.arch == "gfx950" { 160 << 10 } else { 64 << 10 }
    }
}
