//! Which contiguous accesses are aligned. A GPU has wide accesses only for those.

use crate::analysis::Linear;
use hat_dialect::{Axis, Entry, For, MemoryAccess, Op, OpKind, Space, Value};
use hat_runtime::Grouping;
use rustc_hash::FxHashMap;

const MAX_DEPTH: u32 = 8;

/// A value, and a power of two that its first lane must be a multiple of.
pub type Requirement<'c> = (Value<'c>, u64);

/// What is known of the first lane's offset, for the accesses of one copy of the body.
#[derive(Default)]
pub struct Alignments<'c> {
    /// The lanes of a thread, which divide its first local id along x.
    lanes: u64,
    /// What divides its first global id, which is less if groups are not made of whole threads.
    global_step: u64,
    widest: u64,
    skews: FxHashMap<Op<'c>, u64>,
}

impl<'c> Alignments<'c> {
    pub fn new(entry: Entry<'c>, lanes: u32, widest: u32) -> Self {
        let global_step = match entry.grouping() {
            Grouping::Observed => entry.local_size().map_or(1, |[across, ..]| lanes.min(1 << across.trailing_zeros())),
            _ => lanes,
        };
        Self {
            lanes: lanes.into(),
            global_step: global_step.into(),
            widest: widest.into(),
            skews: FxHashMap::default(),
        }
    }

    /// The alignment that gives an access the widest instructions.
    pub fn wanted(&self, access: MemoryAccess<'c>) -> u64 {
        (self.lanes * access.ty().size()).min(self.widest).max(access.ty().size())
    }

    /// The offset modulo [`Self::wanted`], if that is known.
    pub fn skew(&self, access: MemoryAccess<'c>) -> Option<u64> {
        if access.space() == Space::Thread { Some(0) } else { self.skews.get(&access.op).copied() }
    }

    /// Works out the skew of an access if it can, and gives what that needs of values that can be tested.
    pub fn learn(&mut self, access: MemoryAccess<'c>, can_test: &dyn Fn(Value<'c>) -> bool) -> Vec<Requirement<'c>> {
        let (sum, bytes) = (Linear::of(access.offset), self.wanted(access));
        let Some(needs) = self.terms(&sum, bytes, can_test, MAX_DEPTH) else { return Vec::new() };
        self.skews.insert(access.op, sum.constant as u64 % bytes);
        needs
    }

    fn terms(
        &self,
        sum: &Linear<'c>,
        of: u64,
        can_test: &dyn Fn(Value<'c>) -> bool,
        depth: u32,
    ) -> Option<Vec<Requirement<'c>>> {
        let each =
            sum.terms.iter().map(|&(value, by)| self.multiple(value, of >> by.trailing_zeros(), can_test, depth));
        each.collect::<Option<Vec<_>>>().map(|needs| needs.concat())
    }

    /// What makes `value` a multiple of `of`. Values that many accesses share, such as a row's length, come first.
    fn multiple(
        &self,
        value: Value<'c>,
        of: u64,
        can_test: &dyn Fn(Value<'c>) -> bool,
        depth: u32,
    ) -> Option<Vec<Requirement<'c>>> {
        if of <= 1 {
            return Some(Vec::new());
        }
        if let Some(constant) = value.as_int() {
            return (constant as u64).is_multiple_of(of).then(Vec::new);
        }
        let depth = depth.checked_sub(1)?;
        let part = |value| self.multiple(value, of, can_test, depth);
        let owner = value.op().unwrap_or_else(|| value.block().parent());
        use OpKind::*;
        let by_structure = match owner.kind() {
            GlobalId | LocalId => {
                let step = if owner.kind() == GlobalId { self.global_step } else { self.lanes };
                return (owner.keyword::<Axis>() == Axis::X && step.is_multiple_of(of)).then(Vec::new);
            }
            LaneId => return self.lanes.is_multiple_of(of).then(Vec::new),
            GroupId => return None,
            For if value == self::For(owner).counter() => {
                part(owner.operand(0)).zip(part(owner.operand(2))).map(|(a, b)| [a, b].concat())
            }
            InRange | Narrow | ExtSI | ExtUI | IndexCast | IndexCastUI | TruncI => return part(owner.operand(0)),
            Rem => part(owner.operand(0)).zip(part(owner.operand(1))).map(|(a, b)| [a, b].concat()),
            Div => return None,
            AddI | SubI | ShLI | MulI => {
                let sum = Linear::of(value);
                if sum.terms != [(value, 1)] {
                    return self.terms(&sum, of, can_test, depth).filter(|_| (sum.constant as u64).is_multiple_of(of));
                }
                let factors = if owner.kind() == MulI { owner.operands() } else { Vec::new() };
                return factors.into_iter().filter_map(part).min_by_key(Vec::len);
            }
            _ => None,
        };
        by_structure.or_else(|| can_test(value).then(|| vec![(value, of)]))
    }
}
