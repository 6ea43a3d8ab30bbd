//! The relocations of AArch64, in the small code model.

use super::{Problem, Relocation};
use elf::abi::*;

/// `ldr x16, . - 8` and `br x16`.
pub(super) const JUMP: &[u8] = &[0xd0, 0xff, 0xff, 0x58, 0x00, 0x02, 0x1f, 0xd6];

pub(super) fn apply(mut r: Relocation) -> Result<(), Problem> {
    let (target, slot) = (r.target, r.slot);
    match r.kind {
        R_AARCH64_ABS64 => r.put(target.to_le_bytes()),
        R_AARCH64_PREL64 => r.put(r.distance(target).to_le_bytes()),
        R_AARCH64_PREL32 => r.put_near(target),
        R_AARCH64_CALL26 | R_AARCH64_JUMP26 => {
            let words = fitted(r.distance(target) >> 2, 26)?;
            set_field(&mut r, 0, 26, words)
        }
        R_AARCH64_ADR_PREL_PG_HI21 => set_page(&mut r, target),
        R_AARCH64_ADR_GOT_PAGE => set_page(&mut r, slot),
        R_AARCH64_ADD_ABS_LO12_NC | R_AARCH64_LDST8_ABS_LO12_NC => set_offset(&mut r, target, 1),
        R_AARCH64_LDST16_ABS_LO12_NC => set_offset(&mut r, target, 2),
        R_AARCH64_LDST32_ABS_LO12_NC => set_offset(&mut r, target, 4),
        R_AARCH64_LDST64_ABS_LO12_NC => set_offset(&mut r, target, 8),
        R_AARCH64_LDST128_ABS_LO12_NC => set_offset(&mut r, target, 16),
        R_AARCH64_LD64_GOT_LO12_NC => set_offset(&mut r, slot, 8),
        _ => Err(r.unknown()),
    }
}

fn fitted(number: i64, bits: u32) -> Result<u32, Problem> {
    if matches!(number >> (bits - 1), 0 | -1) { Ok(number as u32) } else { Err("a symbol is too far away".into()) }
}

/// Sets `count` bits of the instruction, from `start` on.
fn set_field(r: &mut Relocation, start: u32, count: u32, value: u32) -> Result<(), Problem> {
    let (old, mask) = (u32::from_le_bytes(*r.room()?), ((1 << count) - 1) << start);
    r.put((old & !mask | value << start & mask).to_le_bytes())
}

/// For `adrp`, which counts in pages of 4 KiB.
fn set_page(r: &mut Relocation, address: u64) -> Result<(), Problem> {
    let pages = fitted((address >> 12).wrapping_sub(r.address >> 12) as i64, 21)?;
    set_field(r, 29, 2, pages)?;
    set_field(r, 5, 19, pages >> 2)
}

/// For the instruction after `adrp`, which counts in units of the size of its access.
fn set_offset(r: &mut Relocation, address: u64, unit: u64) -> Result<(), Problem> {
    if !address.is_multiple_of(unit) {
        return Err("a symbol is not aligned for its access".into());
    }
    set_field(r, 10, 12, (address % 4096 / unit) as u32)
}

/// Brings new code from the cache of data to that of instructions.
pub(super) fn make_visible(code: &[u8]) {
    unsafe extern "C" {
        fn __clear_cache(start: *const u8, end: *const u8);
    }
    // SAFETY: the range is mapped.
    unsafe { __clear_cache(code.as_ptr_range().start, code.as_ptr_range().end) };
}
