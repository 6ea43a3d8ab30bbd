//! A file of compiled kernels.

mod file;
mod version1;
mod version2;
mod version3;
mod version4;

use crate::{Device, Error, Executable, Kernel, Niche, Platform, Program, Result, Variant};
use std::path::Path;

/// Machine code for one or more kernels and targets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundle {
    programs: Vec<Program>,
    tuned: Vec<(Niche, Program)>,
}

impl Bundle {
    /// A bundle of the given programs.
    #[doc(hidden)]
    pub fn new(programs: Vec<Program>) -> Self {
        Self { programs, tuned: Vec::new() }
    }

    /// Adds programs that run in place of the others, each for the launches of a niche.
    #[doc(hidden)]
    pub fn with_tuned(mut self, tuned: impl IntoIterator<Item = (Niche, Program)>) -> Self {
        self.tuned.extend(tuned);
        self
    }

    /// Drops the code for other architectures.
    #[doc(hidden)]
    pub fn retain_arch(&mut self, arch: &str) {
        self.programs.retain(|program| program.arch == arch);
        self.tuned.retain(|(_, program)| program.arch == arch);
    }

    /// Whether `bytes` start as a bundle does.
    #[doc(hidden)]
    pub fn is_bundle(bytes: &[u8]) -> bool {
        bytes.starts_with(file::MAGIC)
    }

    /// Reads a bundle from a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let fail = |error: &dyn std::fmt::Display| Error::Bundle(format!("{}: {error}", path.display()));
        Self::from_bytes(&std::fs::read(path).map_err(|error| fail(&error))?).map_err(|error| fail(&error))
    }

    /// Reads a bundle from memory, for example from `include_bytes!`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        file::read(bytes)
    }

    /// The contents of the file.
    pub fn to_bytes(&self) -> Vec<u8> {
        file::write(self)
    }

    /// Every variant of every kernel for every target.
    #[doc(hidden)]
    pub fn programs(&self) -> &[Program] {
        &self.programs
    }

    /// The names of the kernels.
    pub fn kernel_names(&self) -> Vec<&str> {
        distinct(self.programs.iter().map(|program| program.contract.name.as_str()))
    }

    /// The first usable of CUDA, HIP and the CPU for which the bundle has code. A note on standard error says why a GPU
    /// that the machine has is passed over.
    pub fn first_usable_device(&self) -> Result<Device> {
        let mut unusable = Vec::new();
        for platform in [Platform::Cuda, Platform::Hip, Platform::Cpu] {
            if self.programs.iter().any(|program| program.platform == platform) {
                match Device::open(platform).and_then(|device| best(&self.programs, &device).map(|_| device)) {
                    Ok(device) => {
                        unusable.iter().for_each(|(platform, reason)| Device::pass_over(*platform, reason));
                        return Ok(device);
                    }
                    Err(error) => unusable.push((platform, error)),
                }
            }
        }
        Err(match unusable.pop() {
            Some((_, error @ Error::Bundle(_))) => error,
            Some((_, error)) => no_code(&self.programs, &error.to_string()),
            None => Error::Bundle("the bundle is empty".to_owned()),
        })
    }

    /// Loads the best code that the bundle has for a kernel on `device`. It is machine code, so open only bundles that
    /// you would trust as a library.
    pub fn kernel(&self, name: &str, device: &Device) -> Result<Kernel> {
        let mut programs: Vec<_> =
            self.programs.iter().filter(|program| program.contract.name == name).cloned().collect();
        if programs.is_empty() {
            let names = self.kernel_names().join(", ");
            return Err(Error::Bundle(format!("the bundle has no kernel named `{name}`; it has: {names}")));
        }
        let arch = best(&programs, device)?.arch.clone();
        programs.retain(|program| program.platform == device.platform() && program.arch == arch);
        let tuned = self.tuned.iter().filter(|(_, program)| program.contract.name == name && program.arch == arch);
        let (name, own_device) = (name.to_owned(), device.clone());
        let kernel = Kernel::new(device, move |variant| {
            // The fast variant is stored first, and then the small one.
            let find = |variant| {
                programs.iter().find(|Program { contract, .. }| match variant {
                    Variant::Literal => contract.variant == Variant::Fast && contract.axes.is_none(),
                    Variant::Small => contract.variant == Variant::Fast && contract.small_launch.is_none(),
                    _ => contract.variant == variant,
                })
            };
            let missing = || Error::Bundle(format!("the bundle lacks the general variant of `{name}`"));
            let program = find(variant).or_else(|| find(Variant::General)).ok_or_else(missing)?;
            Executable::load(&own_device, program.clone())
        })?;
        for (niche, program) in tuned.cloned() {
            let device = device.clone();
            kernel.add_tuned(niche, move || Executable::load(&device, program).ok());
        }
        Ok(kernel)
    }
}

fn best<'a>(programs: &'a [Program], device: &Device) -> Result<&'a Program> {
    let ranked = programs.iter().filter_map(|program| Some((device.rank(program).ok()?, program)));
    ranked.max_by_key(|&(rank, _)| rank).map(|(_, program)| program).ok_or_else(|| {
        let nearest = programs.iter().find(|program| program.platform == device.platform());
        let reason = nearest.and_then(|program| device.rank(program).err());
        no_code(programs, &reason.unwrap_or_else(|| format!("the target is {}", device.platform())))
    })
}

fn no_code(programs: &[Program], reason: &str) -> Error {
    let targets = distinct(programs.iter().map(|program| format!("{} ({})", program.platform, program.arch)));
    Error::Bundle(format!("the bundle has code only for {}, but {reason}", targets.join(", ")))
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
