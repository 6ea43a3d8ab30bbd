//! Addresses, and the blocks of bytes that they point into.

use super::code::{Label, Variable};
use super::race::History;

/// Who owns an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Thread = 1,
    Group = 2,
    Launch = 3,
}

/// An allocation and an offset in it, packed to fit a register. Null is 0. No offset leads to another allocation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Address(pub(crate) u64);

const OFFSET_BITS: u32 = 42;
const OFFSET_MASK: u64 = (1 << OFFSET_BITS) - 1;

impl Address {
    /// How many allocations an owner can have.
    pub(crate) const ALLOCATIONS: usize = 1 << (62 - OFFSET_BITS);

    pub(crate) fn new(owner: Owner, allocation: usize) -> Self {
        Self((owner as u64) << 62 | (allocation as u64) << OFFSET_BITS)
    }

    pub(crate) fn owner(self) -> Option<Owner> {
        [None, Some(Owner::Thread), Some(Owner::Group), Some(Owner::Launch)][(self.0 >> 62) as usize]
    }

    pub(crate) fn allocation(self) -> usize {
        (self.0 >> OFFSET_BITS) as usize % Self::ALLOCATIONS
    }

    pub(crate) fn offset(self) -> i64 {
        ((self.0 << (64 - OFFSET_BITS)) as i64) >> (64 - OFFSET_BITS)
    }

    pub(crate) fn advance(self, bytes: u64) -> Self {
        Self(self.0 & !OFFSET_MASK | self.0.wrapping_add(bytes) & OFFSET_MASK)
    }
}

/// Whether a value is undefined, and which instruction made it so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Poison(u32);

impl Poison {
    pub(crate) const NONE: Self = Self(0);
    /// Memory that nothing has written. A read turns this into its own label.
    pub(crate) const UNWRITTEN: Self = Self(u32::MAX);

    pub(crate) fn from(instruction: Label) -> Self {
        Self(instruction + 1)
    }

    #[inline]
    pub(crate) fn origin(self) -> Option<Label> {
        self.0.checked_sub(1)
    }

    #[inline]
    pub(crate) fn or(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

/// The content of a register.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lane {
    pub(crate) bits: u64,
    pub(crate) poison: Poison,
}

impl Lane {
    #[inline]
    pub(crate) fn new(bits: u64) -> Self {
        Self { bits, poison: Poison::NONE }
    }
}

/// A little-endian number of 1, 2, 4 or 8 bytes.
#[inline]
pub(crate) fn load(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        _ => bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
    }
}

#[inline]
pub(crate) fn store(bytes: &mut [u8], bits: u64) {
    match bytes {
        [_, _, _, _] => bytes.copy_from_slice(&(bits as u32).to_le_bytes()),
        _ => bytes.iter_mut().zip(bits.to_le_bytes()).for_each(|(to, byte)| *to = byte),
    }
}

/// Thread or threadgroup memory, which can hold poison.
pub(crate) struct Block {
    pub(crate) bytes: Vec<u8>,
    /// Per byte, or empty if there has been no poison.
    poison: Vec<Poison>,
}

impl Block {
    pub(crate) fn new(variable: &Variable) -> Self {
        Self { bytes: vec![0; variable.bytes], poison: Vec::new() }
    }

    pub(crate) fn reset(&mut self, undefined: bool) {
        self.bytes.fill(0);
        self.poison.clear();
        if undefined {
            self.poison.resize(self.bytes.len(), Poison::UNWRITTEN);
        }
    }

    #[inline]
    pub(crate) fn read(&self, range: std::ops::Range<usize>) -> Lane {
        let poison = self.poison.get(range.clone()).unwrap_or_default().iter().copied().fold(Poison::NONE, Poison::or);
        Lane { bits: load(&self.bytes[range]), poison }
    }

    #[inline]
    pub(crate) fn write(&mut self, range: std::ops::Range<usize>, lane: Lane) {
        if lane.poison != Poison::NONE {
            self.poison.resize(self.bytes.len(), Poison::NONE);
        }
        self.poison.get_mut(range.clone()).unwrap_or_default().fill(lane.poison);
        store(&mut self.bytes[range], lane.bits);
    }
}

/// Memory that the host passes to a launch.
pub(crate) struct Allocation<'a> {
    pub(crate) name: String,
    pub(crate) bytes: Bytes<'a>,
    /// The bytes before the first element, and the size of one. For messages.
    pub(crate) elements: Option<(u64, u64)>,
    pub(crate) history: History,
}

/// The contents of an [`Allocation`].
pub(crate) enum Bytes<'a> {
    /// The contract says that the kernel does not write them.
    ReadOnly(&'a [u8]),
    Writable(&'a mut [u8]),
}

impl std::ops::Deref for Bytes<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::ReadOnly(bytes) => bytes,
            Self::Writable(bytes) => bytes,
        }
    }
}
