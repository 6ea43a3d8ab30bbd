//! What the cost models look at.

use crate::Target;
use crate::analysis::contractions::{Factor, Sharers};
use crate::analysis::registers::{mask_lanes, register_lanes};
use crate::analysis::widths::fast_shapes;
use crate::analysis::{Step, Uniformity, is_rare, is_read_only};
use hat_dialect::{Axis, Entry, MemoryAccess, Op, OpKind, Space, Value};

/// How the lanes of an access lie in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pattern {
    Uniform,
    Contiguous,
    Scattered,
}

/// A kernel as its fast path would see it.
pub struct Profile<'a, 'c> {
    pub entry: Entry<'c>,
    pub target: &'a Target,
    pub ops: Vec<Op<'c>>,
    shapes: Uniformity<'c>,
}

impl<'a, 'c> Profile<'a, 'c> {
    pub fn new(entry: Entry<'c>, target: &'a Target) -> Self {
        let ops = entry.0.body().walk().into_iter().filter(|&op| !is_rare(op)).collect();
        Self { entry, target, ops, shapes: fast_shapes(entry, target) }
    }

    pub fn step(&self, value: Value<'c>, axis: Axis) -> Step {
        self.shapes.shape(value).along(axis)
    }

    pub fn varies(&self, value: Value<'c>, axis: Axis) -> bool {
        self.step(value, axis) != Step::Uniform
    }

    /// The work-items whose values fill one SIMD register.
    pub fn register_lanes(&self) -> u32 {
        register_lanes(&self.ops, &self.shapes, self.target)
    }

    /// The work-items that share a mask, if they leave a loop at different times.
    pub fn mask_lanes(&self) -> Option<u32> {
        mask_lanes(&self.ops, &self.shapes, self.target)
    }

    /// The accesses to memory that work-items share.
    pub fn accesses(&self) -> impl Iterator<Item = MemoryAccess<'c>> {
        self.ops.iter().filter_map(|&op| MemoryAccess::of(op)).filter(|access| access.space() != Space::Thread)
    }

    pub fn pattern(&self, access: MemoryAccess<'c>) -> Pattern {
        match self.shapes.shape(access.offset).along(Axis::X) {
            _ if self.varies(access.base, Axis::X) || access.op.kind() == OpKind::Update => Pattern::Scattered,
            Step::Uniform => Pattern::Uniform,
            Step::Stride(stride) if stride == access.ty().size() as i64 => Pattern::Contiguous,
            _ => Pattern::Scattered,
        }
    }

    /// A scattered access whose neighbours along y are neighbours in memory.
    pub fn column_access(&self) -> Option<MemoryAccess<'c>> {
        let along_y = |access: &MemoryAccess<'c>| {
            self.step(access.offset, Axis::Y).stride().is_some_and(|down| down.unsigned_abs() == access.ty().size())
        };
        self.accesses()
            .filter(along_y)
            .find(|&access| self.pattern(access) == Pattern::Scattered && access.op.kind() != OpKind::Update)
    }

    /// The greatest number of reads of one constant array whose addresses follow from ids, and one of them.
    pub fn most_reads_of_one_array(&self) -> Option<(usize, Op<'c>)> {
        let from_ids = self.shapes.computed_from_ids(self.entry.0);
        let regular = |read: &MemoryAccess<'c>| {
            is_read_only(*read) && from_ids.contains(&read.offset) && self.varies(read.offset, Axis::X)
        };
        let reads: Vec<_> = self.accesses().filter(regular).collect();
        let count = |read: &MemoryAccess<'c>| reads.iter().filter(|other| other.base == read.base).count();
        reads.iter().map(|read| (count(read), read.op)).max_by_key(|&(count, _)| count)
    }

    pub fn loops(&self) -> impl Iterator<Item = Op<'c>> {
        self.ops.iter().copied().filter(|op| op.kind().is_loop())
    }

    pub fn is_divergent(&self, op: Op<'c>) -> bool {
        !self.shapes.divergence(op).is_uniform()
    }

    /// The bytes per work-item that a loop carries and that differ along x.
    pub fn carried_bytes(&self, op: Op<'c>) -> u32 {
        let carried = op
            .block(0)
            .arguments()
            .into_iter()
            .filter(|&value| self.shapes.shape(value).along(Axis::X) == Step::Varying);
        carried.map(|value| value.ty().size() as u32).sum()
    }

    /// The reads in loops.
    pub fn factors(&self) -> impl Iterator<Item = Factor<'c>> {
        self.ops.iter().filter_map(|&op| Factor::of(op, &self.shapes))
    }

    /// The last loop that is one, so that a tile of work-items needs fewer loads.
    pub fn contraction(&self) -> Option<Op<'c>> {
        self.factors().filter(|factor| factor.contracts(&self.shapes)).last().map(|factor| factor.repeater)
    }

    /// A read in a loop that gives neighbours along y the same, while another gives each its own.
    pub fn read_that_rows_share(&self) -> Option<Op<'c>> {
        let has_own = self.factors().any(|factor| matches!(factor.sharers, Sharers::Row | Sharers::None));
        self.factors().find(|factor| has_own && factor.sharers == Sharers::Column).map(|factor| factor.access.op)
    }

    pub fn rows_share_reads(&self) -> bool {
        self.read_that_rows_share().is_some()
    }

    pub fn uses_id(&self, axis: Axis) -> bool {
        self.ops.iter().any(|op| op.kind().is_id() && op.keyword::<Axis>() == axis)
    }

    pub fn has_checks(&self) -> bool {
        self.ops.iter().any(|op| op.kind() == OpKind::Check)
    }

    pub fn has_barriers(&self) -> bool {
        self.ops.iter().any(|op| op.kind() == OpKind::Barrier)
    }
}

/// The largest power of two that is at most `limit`, and at least 1.
pub fn power_below(limit: u32) -> u32 {
    1 << limit.max(1).ilog2()
}
