//! A file of compiled kernels.
//!
//! In little-endian order: the magic, a `u32` version, the CRC-32 of everything after it, the `u64` sizes of the index
//! and of the code, the index as JSON, and the code of each program in turn.

use crate::{Device, Error, Executable, Kernel, Platform, Program, Result, Variant};
use serde::{Deserialize, Serialize};
use std::path::Path;

const MAGIC: &[u8; 8] = b"\x89HATBNDL";
const VERSION: u32 = 1;

/// Machine code for one or more kernels and targets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundle {
    programs: Vec<Program>,
}

/// A program without its code, and the size of that code.
#[derive(Serialize, Deserialize)]
struct IndexEntry {
    program: Program,
    code_size: usize,
}

impl Bundle {
    /// A bundle of the given programs.
    #[doc(hidden)]
    pub fn new(programs: Vec<Program>) -> Self {
        Self { programs }
    }

    /// Whether `bytes` start as a bundle does.
    #[doc(hidden)]
    pub fn is_bundle(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    /// Reads a bundle from a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let fail = |error: &dyn std::fmt::Display| Error::Bundle(format!("{}: {error}", path.display()));
        Self::from_bytes(&std::fs::read(path).map_err(|error| fail(&error))?).map_err(|error| fail(&error))
    }

    /// Reads a bundle from memory, for example from `include_bytes!`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = |how: &str| Error::Bundle(format!("the bundle is damaged: {how}"));
        let truncated = || damaged("it is truncated");
        let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| Error::Bundle("not a hat bundle".to_owned()))?;
        let (version, rest) = rest.split_first_chunk().ok_or_else(truncated)?;
        match u32::from_le_bytes(*version) {
            0 => return Err(damaged("its version is 0")),
            VERSION => {}
            newer => {
                return Err(Error::Bundle(format!(
                    "the bundle has version {newer}, newer than this runtime's {VERSION}: update hat or compile it again"
                )));
            }
        }
        let (checksum, summed) = rest.split_first_chunk().ok_or_else(truncated)?;
        let (index_size, rest) = summed.split_first_chunk().ok_or_else(truncated)?;
        let (code_size, rest) = rest.split_first_chunk().ok_or_else(truncated)?;
        let (index, mut code) =
            rest.split_at_checked(u64::from_le_bytes(*index_size) as usize).ok_or_else(truncated)?;
        if (code.len() as u64) < u64::from_le_bytes(*code_size) {
            return Err(truncated());
        }
        if crc32fast::hash(summed) != u32::from_le_bytes(*checksum) {
            return Err(damaged("its checksum does not match"));
        }
        let index: Vec<IndexEntry> = serde_json::from_slice(index).map_err(|error| damaged(&error.to_string()))?;
        let programs = index.into_iter().map(|entry| {
            let code = code.split_off(..entry.code_size).ok_or_else(truncated)?.to_vec();
            Ok(Program { code, ..entry.program })
        });
        Ok(Self { programs: programs.collect::<Result<_>>()? })
    }

    /// The contents of the file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let entry = |program: &Program| IndexEntry {
            program: Program { code: Vec::new(), ..program.clone() },
            code_size: program.code.len(),
        };
        let index = serde_json::to_vec(&self.programs.iter().map(entry).collect::<Vec<_>>()).expect("plain data");
        let code: Vec<u8> = self.programs.iter().flat_map(|program| &program.code).copied().collect();
        let summed =
            [&(index.len() as u64).to_le_bytes()[..], &(code.len() as u64).to_le_bytes(), &index, &code].concat();
        [&MAGIC[..], &VERSION.to_le_bytes(), &crc32fast::hash(&summed).to_le_bytes(), &summed].concat()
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

    /// The first usable of CUDA, HIP and the CPU for which the bundle has code.
    pub fn first_usable_device(&self) -> Result<Device> {
        let mut problem = Error::Bundle("the bundle is empty".to_owned());
        for platform in [Platform::Cuda, Platform::Hip, Platform::Cpu] {
            if self.programs.iter().any(|program| program.platform == platform) {
                match Device::open(platform).and_then(|device| best(&self.programs, &device).map(|_| device)) {
                    Ok(device) => return Ok(device),
                    Err(error @ Error::Bundle(_)) => problem = error,
                    Err(error) => problem = no_code(&self.programs, &error.to_string()),
                }
            }
        }
        Err(problem)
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
        let (name, own_device) = (name.to_owned(), device.clone());
        Kernel::new(device, move |variant| {
            let find = |variant| programs.iter().find(|program| program.contract.variant == variant);
            let missing = || Error::Bundle(format!("the bundle lacks the general variant of `{name}`"));
            let program = find(variant).or_else(|| find(Variant::General)).ok_or_else(missing)?;
            Executable::load(&own_device, program.clone())
        })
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
