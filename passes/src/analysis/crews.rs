//! Loops that a crew of threads can run for a few work-items, and the room that takes.

use super::folds::{Fold, Role, free_values};
use super::tiles::{Facts, require};
use super::{Change, Step, is_fast, is_read_only};
use hat_dialect::{Axis, Entry, For, MemoryAccess, Op, OpKind, Space, Type, Value};
use hat_runtime::Grouping;
use rustc_hash::FxHashSet;

/// A step of at most this many bytes walks along a row.
const MAX_ROW_STEP: u64 = 16;

/// What keeps a kernel from having a crew, if anything. The crew takes the z axis of the group.
pub fn obstacle(entry: Entry) -> Option<&'static str> {
    let blocks = |op: Op| match op.kind() {
        OpKind::GlobalId if op.keyword::<Axis>() == Axis::Z => Some("it uses the z axis"),
        OpKind::Alloc if op.result().ty().space() == Some(Space::Thread) => Some("it has arrays in thread memory"),
        OpKind::Other => Some("it has an op that is not known"),
        _ => None,
    };
    match (entry.grouping(), is_fast(entry.op()) && !entry.is_once()) {
        (Grouping::Free, true) => entry.op().walk().into_iter().find_map(blocks),
        (Grouping::Free, false) => Some("its buffers may overlap, or it runs once"),
        _ => Some("it observes its groups"),
    }
}

/// The loops that lie in no other loop.
pub fn outer_loops(entry: Entry) -> Vec<Op> {
    let is_outer = |op: &Op| op.kind().is_loop() && !op.ancestors().skip(1).any(|outer| outer.kind().is_loop());
    entry.op().walk().into_iter().filter(is_outer).collect()
}

/// A loop whose terms and tail any thread can compute for any work-item.
pub struct Spread<'c> {
    pub fold: Fold<'c>,
    /// Whether neighbouring iterations, rather than neighbouring work-items, are neighbours in memory.
    pub walks_rows: bool,
    /// Whether work-items may have bounds of their own.
    pub is_ragged: bool,
    /// What goes from the terms to the chain, and from the chain to the tail.
    pub inward: Vec<Value<'c>>,
    pub outward: Vec<Value<'c>>,
}

impl<'c> Spread<'c> {
    /// The loop as one that can be spread, or why it is none.
    pub fn new(op: Op<'c>, facts: &Facts<'c>) -> Result<Self, &'static str> {
        require(op.kind() == OpKind::For, "it is not counted")?;
        Facts::check_group_loop(For(op))?;
        let fold = Fold::new(For(op));
        let accesses = |role| fold.part(role).into_iter().flat_map(Op::walk).filter_map(MemoryAccess::of);
        require(accesses(Role::Chain).all(is_read_only), "its iterations may depend on each other through memory")?;
        let shared: Vec<_> = accesses(Role::Term).chain(accesses(Role::Tail)).collect();
        require(!shared.is_empty(), "all its accesses depend on the iteration before")?;
        let walks = |access: &MemoryAccess<'c>| {
            let by_item =
                facts.step(access.offset, Axis::X).stride().is_none_or(|bytes| bytes.unsigned_abs() > MAX_ROW_STEP);
            by_item
                && fold
                    .recurrences
                    .growth(access.offset)
                    .is_some_and(|by| (1..=MAX_ROW_STEP).contains(&by.unsigned_abs()))
        };
        // The cache makes up for scattered loads, but not for scattered stores.
        let stores = || shared.iter().filter(|access| access.writes());
        let fills_columns =
            |store: &MemoryAccess<'c>| facts.step(store.offset, Axis::X) == Step::Stride(store.ty().size() as i64);
        let walks_rows = stores().any(walks) || (shared.iter().any(walks) && !stores().any(fills_columns));
        let (inward, outward) = (fold.passed(Role::Term, Role::Chain), fold.passed(Role::Chain, Role::Tail));
        let this = Self { fold, walks_rows, is_ragged: !facts.has_common_bounds(For(op)), inward, outward };
        let crossing = this.inward.iter().chain(&this.outward).copied().chain(this.published(facts));
        require(crossing.into_iter().all(|value| value.ty().is_scalar()), "it chooses between buffers")?;
        Ok(this)
    }

    /// The values from before the loop that the crew needs and cannot compute.
    pub fn published(&self, facts: &Facts<'c>) -> Vec<Value<'c>> {
        let ops = [Role::Term, Role::Tail].into_iter().flat_map(|role| self.fold.part(role));
        let mut seen = FxHashSet::default();
        let is_wanted =
            |&value: &Value<'c>| !value.is_inside(self.fold.op.0) && !facts.is_portable(value) && seen.insert(value);
        ops.flat_map(free_values).chain([self.fold.op.lower()]).filter(is_wanted).collect()
    }

    /// The reads of the term that may run ahead of all else: they follow from the counter, and nothing guards them.
    pub fn leading_reads(&self) -> Vec<MemoryAccess<'c>> {
        let is_barrier =
            |op: &Op| op.walk().iter().any(|op| matches!(op.kind(), OpKind::Check | OpKind::Write | OpKind::Update));
        let leading = self.fold.op.body().body().into_iter().take_while(|op| !is_barrier(op));
        let follows = |read: &MemoryAccess<'c>| {
            let known =
                [read.base, read.offset].into_iter().all(|v| self.fold.recurrences.change(v) != Change::Unknown);
            known && self.fold.role(read.op) == Some(Role::Term)
        };
        leading.filter_map(MemoryAccess::of).filter(follows).collect()
    }

    /// The threadgroup memory that its tiles take.
    pub fn tile_bytes(&self, items: u32, depth: u32) -> u64 {
        self.inward.iter().chain(&self.outward).map(|value| Tile::new(value.ty(), items, depth).bytes).sum()
    }

    /// Whether all work-items have the same value.
    pub fn is_shared(facts: &Facts<'c>, value: Value<'c>) -> bool {
        facts.is_portable(value) && facts.step(value, Axis::X) == Step::Uniform
    }
}

/// One value for each work-item and iteration. Each work-item's line starts in another bank.
#[derive(Clone, Copy)]
pub struct Tile {
    /// The bytes from one work-item's line to the next.
    pub pitch: u64,
    pub bytes: u64,
}

impl Tile {
    pub fn new(ty: Type, items: u32, depth: u32) -> Self {
        let pitch = (u64::from(depth) * ty.size()).next_multiple_of(4) + ty.size().max(4);
        Self { pitch, bytes: (pitch * u64::from(items)).next_multiple_of(16) }
    }
}

/// The threadgroup memory for these loops: one set of tiles, and for each loop a flag, perhaps its
/// lengths, and what it publishes.
pub fn room<'c>(loops: &[Spread<'c>], facts: &Facts<'c>, items: u32, depth: u32) -> u64 {
    let tiles = loops.iter().map(|spread| spread.tile_bytes(items, depth)).max().unwrap_or(0);
    let lists: usize =
        loops.iter().map(|spread| 1 + usize::from(spread.is_ragged) + spread.published(facts).len()).sum();
    tiles + lists as u64 * (8 * u64::from(items)).next_multiple_of(16)
}
