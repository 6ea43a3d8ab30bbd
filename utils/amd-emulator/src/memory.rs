//! The device's address space. Allocations lie far apart, so an access that leaves one hits no other.

use crate::{JUNK, Result};

/// Where threadgroup and thread memory appear among generic addresses.
pub const SHARED: u64 = 1 << 32;
pub const PRIVATE: u64 = 2 << 32;

/// Each allocation has a slot of addresses, and the first slot holds the two windows above. All fit 47 bits.
const SLOT_BITS: u32 = 34;
const SLOTS: usize = 1 << 13;
/// An allocation starts just below a multiple of 4 GiB, so that an address which loses a carry is wrong.
const START: u64 = (1 << 32) - 256;
const MAX_BYTES: usize = 6 << 30;
/// Beyond this an allocation is zero, so that the pages of a huge one cost nothing until they are written.
const JUNK_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Memory {
    slots: Vec<Option<Vec<u8>>>,
    /// The threadgroup memory of the running group.
    pub shared: Vec<u8>,
}

impl Memory {
    pub fn allocate(&mut self, size: usize) -> Option<u64> {
        let mut bytes = (size <= MAX_BYTES).then(|| vec![0; size])?;
        bytes[..size.min(JUNK_BYTES)].fill(JUNK);
        self.adopt(bytes)
    }

    /// Addresses are used again as late as possible.
    pub fn adopt(&mut self, bytes: Vec<u8>) -> Option<u64> {
        if self.slots.len() + 1 < SLOTS {
            self.slots.push(None);
        }
        let slot = self.slots.iter().rposition(Option::is_none)?;
        self.slots[slot] = Some(bytes);
        Some(((slot as u64 + 1) << SLOT_BITS) + START)
    }

    pub fn free(&mut self, address: u64) -> Result {
        let freed = self.slot(address).filter(|&(_, offset)| offset == 0).and_then(|(slot, _)| slot.take());
        freed.map(drop).ok_or_else(|| format!("no allocation starts at {address:#x}"))
    }

    fn slot(&mut self, address: u64) -> Option<(&mut Option<Vec<u8>>, i64)> {
        let slot = self.slots.get_mut(((address >> SLOT_BITS) as usize).checked_sub(1)?)?;
        Some((slot, (address % (1 << SLOT_BITS)) as i64 - START as i64))
    }

    /// The allocation in whose slot an address is, and the offset from its start.
    pub fn allocation(&mut self, address: u64) -> Result<(&mut [u8], i64)> {
        match self.slot(address) {
            Some((Some(bytes), offset)) => Ok((bytes, offset)),
            _ => Err(format!("the address {address:#x} is in no allocation")),
        }
    }

    pub fn global(&mut self, address: u64, size: usize) -> Result<&mut [u8]> {
        let (bytes, offset) = self.allocation(address)?;
        within(bytes, offset, size, "an allocation")
    }
}

/// A part of some memory, which `what` names.
pub fn within<'a>(bytes: &'a mut [u8], offset: i64, size: usize, what: &str) -> Result<&'a mut [u8]> {
    let length = bytes.len();
    let part = bytes.get_mut(offset as usize..).and_then(|rest| rest.get_mut(..size));
    part.ok_or_else(|| format!("an access of {size} bytes at offset {offset} is outside {what} of {length} bytes"))
}
