//! Where an instruction reaches memory, in each of the encodings.

use super::Context;
use super::source::Source;
use crate::Result;
use crate::memory::{Memory, PRIVATE, SHARED, within};
use crate::syntax::{Operand, Statement, Term};
use crate::wave::Registers;

/// The modifiers that only steer caches.
const CACHE_POLICIES: [&str; 8] = ["glc", "slc", "dlc", "sc0", "sc1", "nt", "th", "scope"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Global,
    /// Any of the others, as the address says.
    Flat,
    Shared,
    Private,
}

#[derive(Clone, Copy)]
pub struct Address {
    space: Space,
    terms: [Source; 2],
    /// How far the second term is shifted. A buffer's counts the bytes of the whole wave.
    shift: u32,
    offset: i64,
}

impl Address {
    /// Takes the address out of an instruction of the vector unit, and leaves its result, if it has one, and its data.
    pub fn take(statement: &mut Statement, has_result: bool, context: Context) -> Option<Self> {
        let (encoding, offset) = (statement.name.split('_').next()?, statement.take_number("offset")?);
        let (nothing, mut shift) = (Source::word(Term::Nothing), 0);
        CACHE_POLICIES.iter().for_each(|policy| _ = statement.take(policy));
        statement.take("offen");
        let operands = &mut statement.operands;
        let position = usize::from(has_result || encoding == "buffer");
        let own = (position < operands.len()).then(|| operands.remove(position))?;
        let (space, terms) = match encoding {
            "ds" => (Space::Shared, [Source::word(own), nothing]),
            "flat" => (Space::Flat, [Source::pair(own), nothing]),
            "scratch" => (Space::Private, [Source::word(own), Source::word(operands.pop()?)]),
            "global" => match operands.pop()? {
                Operand { term: Term::Nothing, .. } => (Space::Global, [Source::pair(own), nothing]),
                base => (Space::Global, [Source::word(own), Source::pair(base)]),
            },
            // The only buffer is that of thread memory.
            "buffer" => {
                let (base, _resource) = (operands.pop()?, operands.pop()?);
                shift = context.lanes.ilog2();
                (Space::Private, [Source::word(own), Source::word(base)])
            }
            _ => return None,
        };
        Some(Self { space, terms, shift, offset })
    }

    pub fn further(self, bytes: i64) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }

    /// The generic address for each of the first lanes.
    pub fn fill(&self, registers: &Registers, lanes: &mut [u64]) {
        self.terms[0].fill(registers, lanes);
        let rest = (self.terms[1].get(registers, 0) >> self.shift).wrapping_add_signed(self.offset);
        let (window, mask) = match self.space {
            Space::Global | Space::Flat => (0, u64::MAX),
            Space::Shared => (SHARED, u32::MAX.into()),
            Space::Private => (PRIVATE, u32::MAX.into()),
        };
        lanes.iter_mut().for_each(|address| *address = window | address.wrapping_add(rest) & mask);
    }

    /// The bytes at an address that `fill` gave, for the lane with this thread memory.
    pub fn bytes<'a>(&self, at: u64, size: usize, memory: &'a mut Memory, own: &'a mut [u8]) -> Result<&'a mut [u8]> {
        let offset = (at as i32).into();
        match at >> 32 << 32 {
            SHARED if self.space != Space::Global => within(&mut memory.shared, offset, size, "threadgroup memory"),
            PRIVATE if self.space != Space::Global => within(own, offset, size, "thread memory"),
            _ => memory.global(at, size),
        }
    }
}
