//! The choice of what runs a kernel.

use crate::cache::Cache;
use crate::compilation::{Compilation, compile_error, on_big_stack};
use crate::{Options, Source, printable};
use clap::ValueEnum;
use hat_passes::Target;
use hat_runtime::{Device, Error, Executable, Kernel, Platform, Result, Variant};
use std::num::NonZeroUsize;

/// What `--target` and `HAT_TARGET` can say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub(crate) enum TargetName {
    Auto,
    Cpu,
    Cuda,
    Hip,
    Interp,
}

impl TargetName {
    pub(crate) fn parse(name: &str) -> Result<Self, String> {
        let unknown = |_| format!("unknown target `{}`; use auto, cpu, cuda, hip or interp", printable::line(name));
        Self::from_str(name.trim(), true).map_err(unknown)
    }

    pub(crate) fn from_environment() -> Result<Self, String> {
        let Some(name) = std::env::var_os("HAT_TARGET").filter(|name| !name.is_empty()) else { return Ok(Self::Auto) };
        Self::parse(&name.to_string_lossy()).map_err(|problem| format!("HAT_TARGET: {problem}"))
    }

    /// The platform that is named, or that an architecture implies. `None` leaves the choice to the machine.
    pub(crate) fn platform(self, arch: Option<&str>) -> Result<Option<Platform>> {
        Ok(match self {
            Self::Auto => arch.map(Target::named).transpose().map_err(compile_error)?.map(|target| target.platform),
            Self::Cpu | Self::Interp => Some(Platform::Cpu),
            Self::Cuda => Some(Platform::Cuda),
            Self::Hip => Some(Platform::Hip),
        })
    }
}

/// A device, or the interpreter on the host.
#[derive(Clone, Debug)]
pub(crate) struct Engine {
    pub(crate) device: Device,
    pub(crate) interpreted: bool,
}

impl Engine {
    pub(crate) fn open(name: TargetName, arch: Option<&str>, threads: Option<NonZeroUsize>) -> Result<Self> {
        let device = match name.platform(arch)? {
            Some(Platform::Cpu) => Device::cpu(threads),
            Some(platform) => Device::open(platform)?,
            None => first_usable_gpu().unwrap_or_else(|| Device::cpu(threads)),
        };
        Ok(Self { device, interpreted: name == TargetName::Interp })
    }

    /// As `--target` spells it.
    pub(crate) fn name(&self) -> String {
        if self.interpreted { "interp".to_owned() } else { self.device.platform().to_string() }
    }

    pub(crate) fn compilation(&self, source: Source, options: Options) -> Result<Compilation> {
        let target = match options.arch.as_deref() {
            Some(arch) if self.interpreted => Target::named(arch).map_err(compile_error)?,
            Some(arch) => {
                check_arch(self.device.platform(), arch, "the accelerator").map_err(compile_error)?;
                Target::new(self.device.platform(), Some(arch)).map_err(compile_error)?
            }
            None => target_of(&self.device)?,
        };
        Ok(Compilation { source, options, target })
    }

    /// Gets the fast variant now, and other code when a launch needs it.
    pub(crate) fn load(&self, compilation: Compilation, reuse: Reuse) -> Result<Kernel> {
        let cache = Cache::from_environment().map_err(compile_error)?.filter(|_| !self.interpreted);
        let supply = Supply { engine: self.clone(), cache: cache.clone().filter(|_| reuse == Reuse::All) };
        let kernel = supply.kernel(compilation.clone())?;
        let winners = cache.map(|cache| on_big_stack(|| cache.winners_of(&compilation))).transpose()?;
        for winner in winners.into_iter().flatten() {
            let (supply, Some(tuned)) = (supply.clone(), winner.applied_to(&compilation)) else { continue };
            kernel.add_tuned(winner.niche, move || supply.executable(&tuned, winner.variant).ok());
        }
        Ok(kernel.specialized_by(move |fixed| supply.kernel(compilation.specialized(fixed))))
    }
}

/// What a kernel takes from the cache.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reuse {
    All,
    /// The winners of tuning, but no code.
    Schedules,
}

/// Where a kernel's code comes from.
#[derive(Clone)]
struct Supply {
    engine: Engine,
    cache: Option<Cache>,
}

impl Supply {
    fn kernel(&self, compilation: Compilation) -> Result<Kernel> {
        let supply = self.clone();
        Kernel::new(&self.engine.device, move |variant| supply.executable(&compilation, variant))
    }

    fn executable(&self, compilation: &Compilation, variant: Variant) -> Result<Executable> {
        on_big_stack(|| match &self.cache {
            _ if self.engine.interpreted => Ok(compilation.interpreter(variant)?.into_executable()),
            Some(cache) => cache.executable(compilation, &self.engine.device, variant),
            None => compilation.executable(&self.engine.device, variant),
        })?
    }
}

/// Refuses an architecture of another platform. `chooser` is what named the platform.
pub(crate) fn check_arch(platform: Platform, arch: &str, chooser: &str) -> Result<(), String> {
    let Some(other) = Target::named(arch).ok().map(|target| target.platform).filter(|&other| other != platform) else {
        return Ok(());
    };
    let example = match platform {
        Platform::Cpu => "x86-64-v3",
        Platform::Cuda => "sm_90",
        Platform::Hip => "gfx942",
    };
    Err(format!(
        "the architecture `{arch}` is for {other}, but {chooser} selects {platform}; \
         use the target {other}, or an architecture such as {example}"
    ))
}

fn first_usable_gpu() -> Option<Device> {
    let open = |platform| usable(platform).inspect_err(|error| Device::pass_over(platform, error)).ok();
    [Platform::Cuda, Platform::Hip].into_iter().find_map(open)
}

/// The device of a platform, if it is present and we can compile for it.
pub(crate) fn usable(platform: Platform) -> Result<Device> {
    let device = Device::open(platform)?;
    target_of(&device).map(|_| device)
}

/// The best architecture that the compiler has for a device.
pub(crate) fn target_of(device: &Device) -> Result<Target> {
    let platform = device.platform();
    // NVIDIA's driver compiles the PTX of older generations.
    let generation = device.arch().and_then(|arch| arch.strip_prefix("sm_")?.parse::<u32>().ok()).unwrap_or(0);
    let older = (0..generation).rev().map(|older| Target::new(platform, Some(&format!("sm_{older}"))));
    Target::new(platform, device.arch()).or_else(|unknown| {
        older.flatten().next().ok_or_else(|| Error::Unavailable { platform, reason: unknown.to_string() })
    })
}
