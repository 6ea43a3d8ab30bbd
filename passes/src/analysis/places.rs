//! Whether two accesses of one work-item meet.

use super::{Linear, are_apart};
use hat_dialect::{MemoryAccess, Op, OpKind};

/// Subscripts in range that are this near modulo 2^32 are as near in memory.
const MAX_DISTANCE: u64 = 1 << 16;

/// How two accesses lie, when the values that they share are the same for both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overlap {
    /// They have one address and one type.
    Same,
    /// They share no byte.
    Apart,
    /// They may meet.
    Unknown,
}

/// An access with its address taken apart.
#[derive(Clone)]
pub struct Place<'c> {
    /// The access.
    pub access: MemoryAccess<'c>,
    /// The offset without its 32-bit subscript.
    rest: Linear<'c>,
    /// That subscript, and the bytes of what it counts.
    subscript: Option<(Linear<'c>, i64)>,
}

impl<'c> Place<'c> {
    /// Takes `op` apart, if it is an access of the flat level.
    pub fn of(op: Op<'c>) -> Option<Self> {
        let access = MemoryAccess::of(op)?;
        let mut rest = Linear::of(access.offset);
        let narrow =
            rest.terms.iter().enumerate().find_map(|(at, term)| Some((at, term.0.defined_by(OpKind::InRange)?)));
        let subscript = narrow.map(|(at, op)| (Linear::of(op.operand(0)), rest.terms.remove(at).1));
        Some(Self { access, rest, subscript })
    }

    /// How many bytes further this one lies than the other, if that is a constant.
    pub fn distance_from(&self, other: &Self) -> Option<i64> {
        let bytes = self.rest.distance_from(&other.rest).filter(|_| self.access.base == other.access.base)?;
        match (&self.subscript, &other.subscript) {
            (None, None) => Some(bytes),
            (Some((ours, scale)), Some((theirs, same))) if scale == same => {
                let elements = ours.distance_from(theirs).filter(|by| by.unsigned_abs() <= MAX_DISTANCE)?;
                elements.checked_mul(*scale)?.checked_add(bytes)
            }
            _ => None,
        }
    }

    /// Whether the two meet.
    pub fn overlap(&self, other: &Self) -> Overlap {
        let (ours, theirs) = (self.access.ty(), other.access.ty());
        match self.distance_from(other) {
            Some(0) if ours == theirs => Overlap::Same,
            Some(bytes) if bytes >= theirs.size() as i64 || bytes <= -(ours.size() as i64) => Overlap::Apart,
            _ if are_apart(self.access, other.access) => Overlap::Apart,
            _ => Overlap::Unknown,
        }
    }
}
