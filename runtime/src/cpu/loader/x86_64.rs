//! The relocations of x86-64.

use super::{Problem, Relocation};
use elf::abi::*;

/// `jmp [rip - 14]`.
pub(super) const JUMP: &[u8] = &[0xff, 0x25, 0xf2, 0xff, 0xff, 0xff];

pub(super) fn apply(mut r: Relocation) -> Result<(), Problem> {
    match r.kind {
        R_X86_64_64 => r.put(r.target.to_le_bytes()),
        R_X86_64_PC64 => r.put(r.distance(r.target).to_le_bytes()),
        R_X86_64_PC32 | R_X86_64_PLT32 => r.put_near(r.target),
        R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX => r.put_near(r.slot),
        _ => Err(r.unknown()),
    }
}

/// The processor does that by itself.
pub(super) fn make_visible(_code: &[u8]) {}
