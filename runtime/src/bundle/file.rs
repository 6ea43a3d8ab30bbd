//! The bytes of a bundle.
//!
//! In little-endian order: the magic, a `u32` version, the CRC-32 of everything after it, the `u64` sizes of the index
//! and of the code, the index, and the code of each program in turn. The version says how to read the index.

use super::{Bundle, version1, version2, version3, version4};
use crate::{Error, Niche, Program, Result};

pub(super) const MAGIC: &[u8; 8] = b"\x89HATBNDL";

/// What an index says of a program.
pub(super) struct Listed {
    /// Without its code.
    pub(super) program: Program,
    pub(super) code_size: usize,
    pub(super) tuned_for: Option<Niche>,
}

type Reader = fn(&[u8]) -> serde_json::Result<Vec<Listed>>;

/// The reader of each version, from 1.
const READERS: [Reader; 4] = [version1::read, version2::read, version3::read, version4::read];

pub(super) fn read(bytes: &[u8]) -> Result<Bundle> {
    let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| Error::Bundle("not a hat bundle".to_owned()))?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(truncated)?;
    let read_index = reader(u32::from_le_bytes(*version))?;
    let (checksum, summed) = rest.split_first_chunk().ok_or_else(truncated)?;
    let (index_size, rest) = summed.split_first_chunk().ok_or_else(truncated)?;
    let (code_size, rest) = rest.split_first_chunk().ok_or_else(truncated)?;
    let (index, mut code) = rest.split_at_checked(u64::from_le_bytes(*index_size) as usize).ok_or_else(truncated)?;
    if (code.len() as u64) < u64::from_le_bytes(*code_size) {
        return Err(truncated());
    }
    if crc32fast::hash(summed) != u32::from_le_bytes(*checksum) {
        return Err(damaged("its checksum does not match"));
    }
    let mut bundle = Bundle::new(Vec::new());
    for Listed { program, code_size, tuned_for } in read_index(index).map_err(|error| damaged(&error.to_string()))? {
        let program = Program { code: code.split_off(..code_size).ok_or_else(truncated)?.to_vec(), ..program };
        match tuned_for {
            Some(niche) => bundle.tuned.push((niche, program)),
            None => bundle.programs.push(program),
        }
    }
    Ok(bundle)
}

/// Writes the oldest version that has room for the programs.
pub(super) fn write(bundle: &Bundle) -> Vec<u8> {
    let Bundle { programs, tuned } = bundle;
    let (version, index) = if version4::is_needed(bundle) {
        (version4::VERSION, version4::write(bundle))
    } else if version3::is_needed(bundle) {
        (version3::VERSION, version3::write(bundle))
    } else if programs.iter().any(version2::is_needed) {
        (version2::VERSION, version2::write(programs))
    } else {
        (version1::VERSION, version1::write(programs))
    };
    let all = programs.iter().chain(tuned.iter().map(|(_, program)| program));
    let code: Vec<u8> = all.flat_map(|program| &program.code).copied().collect();
    let summed = [&(index.len() as u64).to_le_bytes()[..], &(code.len() as u64).to_le_bytes(), &index, &code].concat();
    [&MAGIC[..], &version.to_le_bytes(), &crc32fast::hash(&summed).to_le_bytes(), &summed].concat()
}

fn reader(version: u32) -> Result<Reader> {
    let position = version.checked_sub(1).ok_or_else(|| damaged("its version is 0"))?;
    READERS.get(position as usize).copied().ok_or_else(|| {
        let newest = READERS.len();
        Error::Bundle(format!(
            "the bundle has version {version}, newer than this runtime's {newest}: update hat or compile it again"
        ))
    })
}

fn damaged(how: &str) -> Error {
    Error::Bundle(format!("the bundle is damaged: {how}"))
}

fn truncated() -> Error {
    damaged("it is truncated")
}
