//! What the fast path takes for granted. Each is true of most threads, and can be tested before anything happens.

use super::Test;
use super::subgroups::runs_together;
use crate::Target;
use crate::analysis::LIKELY;
use crate::analysis::{Ranges, Scope, Step, Uniformity, id_behind, in_addresses, is_rare, is_read_only};
use hat_dialect::{Axis, Block, Entry, IntPredicate, MemoryAccess, Op, OpKind, Sign, Space, Value};
use hat_runtime::{Grouping, SMALL_LIMIT};
use rustc_hash::FxHashSet;

/// All lanes of a clamped value must lie within a small part of its type.
const MAX_CLAMPED_STRIDE: i64 = 1 << 10;

/// The assumptions about one kernel.
pub struct Assumptions<'c> {
    /// The uniform ops at the start, which run before the test.
    pub prologue: FxHashSet<Op<'c>>,
    /// The values that follow from those and from ids, by pure ops.
    early: FxHashSet<Value<'c>>,
    /// A division such as `id / width`, taken to have one quotient for all lanes.
    pub row: Option<Op<'c>>,
    /// What holds on the fast path.
    pub fast: Scope<'c>,
    /// The part of that which also holds on the masked path, and the shapes there.
    pub masked: Scope<'c>,
    pub masked_shapes: Uniformity<'c>,
    pub tests: Vec<Test<'c>>,
}

impl<'c> Assumptions<'c> {
    pub fn new(entry: Entry<'c>, ranges: &Ranges<'c>, width: [u32; 2], target: &Target) -> Self {
        let scope = Scope { width: Some(width), ..Scope::default() };
        let masked_shapes = Uniformity::within(entry.0, ranges, &scope);
        let (prologue, early) = Default::default();
        let mut this =
            Self { prologue, early, row: None, fast: scope.clone(), masked: scope, masked_shapes, tests: Vec::new() };
        if runs_together(entry) || entry.grouping() == Grouping::Padded {
            this.prologue.extend(entry.op().find(OpKind::Alloc));
            return this;
        }
        this.find_early_values(entry, target);
        this.row = entry.0.body().walk().into_iter().find(|&op| this.splits_rows(op, ranges, width[0]));
        if let Some(row) = this.row {
            let twin = |op: &Op<'c>| {
                matches!(op.kind(), OpKind::Div | OpKind::Rem)
                    && op.operands() == row.operands()
                    && op.keyword::<Sign>() == row.keyword()
            };
            this.masked.in_row = entry.0.body().walk().into_iter().filter(twin).collect();
            this.masked_shapes = Uniformity::within(entry.0, ranges, &this.masked);
            this.fast = this.masked.clone();
        }
        this.decide(entry.0.body());
        if target.has_simd() {
            let ops = entry.0.body().walk();
            let addresses = in_addresses(&ops);
            ops.into_iter().filter(|&op| !is_rare(op)).for_each(|op| _ = this.unclamp(op, &addresses));
        }
        this
    }

    /// Whether a value exists before the test.
    pub fn is_ready(&self, value: Value<'c>) -> bool {
        value.op().map_or_else(|| value.block().parent().kind() == OpKind::Func, |op| self.prologue.contains(&op))
    }

    /// Whether a value can be computed for the test.
    pub fn is_early(&self, value: Value<'c>) -> bool {
        self.is_ready(value) || self.early.contains(&value)
    }

    fn find_early_values(&mut self, entry: Entry<'c>, target: &Target) {
        let mut ordered = true;
        for op in entry.0.body().body() {
            let is_id = op.kind().is_id();
            // On a GPU, threads without a work-item of their own run the prologue too.
            let harmless =
                |read: MemoryAccess| is_read_only(read) || (!target.has_threads() && read.space() != Space::Thread);
            let is_read = op.kind() == OpKind::Read && MemoryAccess::of(op).is_some_and(harmless);
            let may_lead = ordered && (is_read || op.kind() == OpKind::Check);
            let unordered = op.is_pure() || op.kind() == OpKind::Alloc;
            if !is_id && (unordered || may_lead) && op.operands().into_iter().all(|operand| self.is_ready(operand)) {
                self.prologue.insert(op);
            } else if !unordered && !matches!(op.kind(), OpKind::Read | OpKind::Prefetch) {
                ordered = false;
            }
        }
        for op in entry.0.body().walk() {
            if op.is_pure()
                && op.kind() != OpKind::Argument
                && op.operands().into_iter().all(|operand| self.is_early(operand))
            {
                self.early.extend(op.results());
            }
        }
    }

    fn splits_rows(&self, op: Op<'c>, ranges: &Ranges<'c>, lanes: u32) -> bool {
        if !matches!(op.kind(), OpKind::Div | OpKind::Rem) || !self.is_early(op.result()) {
            return false;
        }
        let (dividend, divisor) = (op.operand(0), op.operand(1));
        self.masked_shapes.shape(dividend).0[..2] == [Step::Stride(1), Step::Uniform]
            && id_behind(dividend).is_some_and(|id| id.kind() == OpKind::GlobalId)
            && ranges.of(dividend).max <= SMALL_LIMIT
            && self.masked_shapes.is_uniform(divisor)
            && ranges.of(divisor).max >= u64::from(lanes)
    }

    /// Assumes that the checks on the way hold, and that each branch goes to its likely or longer side.
    fn decide(&mut self, block: Block<'c>) {
        for op in block.body().into_iter().filter(|op| !self.prologue.contains(op)).collect::<Vec<_>>() {
            match op.kind() {
                OpKind::Check => _ = self.assume(op.operand(0), true),
                OpKind::If => {
                    let sizes: Vec<_> = op.blocks().into_iter().map(|block| block.walk().len()).collect();
                    let longer = op.attr(LIKELY).is_some() || sizes[0] >= sizes.get(1).copied().unwrap_or(0);
                    let on_ids = !self.masked_shapes.is_uniform(op.operand(0));
                    let taken =
                        [longer, !longer].into_iter().find(|&taken| on_ids && self.assume(op.operand(0), taken));
                    if let Some(block) = taken.and_then(|taken| op.blocks().get(usize::from(!taken)).copied()) {
                        self.decide(block);
                    }
                }
                _ => {}
            }
        }
    }

    /// Assumes that a limit on a subscript, or in or around a loop, is not reached. Such is the edge of an image.
    fn unclamp(&mut self, op: Op<'c>, addresses: &FxHashSet<Value<'c>>) -> Option<()> {
        let predicate = match op.kind() {
            OpKind::MaxSI => IntPredicate::Sge,
            OpKind::MaxUI => IntPredicate::Uge,
            OpKind::MinSI => IntPredicate::Sle,
            OpKind::MinUI => IntPredicate::Ule,
            _ => return None,
        };
        let result = op.result();
        let is_near_loop = result.uses().iter().flat_map(|user| user.op.ancestors()).any(|op| op.kind().is_loop());
        let matters = is_near_loop || addresses.contains(&result);
        (matters && self.is_early(result) && result.ty().bits() >= Some(32)).then_some(())?;
        let inner = |value| self.fast.unclamped.get(&value).copied().unwrap_or(value);
        let stride = |value| self.masked_shapes.shape(value).along(Axis::X).stride();
        let mut sides = [op.operand(0), op.operand(1)].map(inner);
        sides.sort_by_key(|&side| stride(side) == Some(0));
        let [value, limit] = sides;
        let step = stride(value).filter(|step| (1..=MAX_CLAMPED_STRIDE).contains(step))?;
        // Most work-items are above a constant, and below a size.
        let is_floor = matches!(predicate, IntPredicate::Sge | IntPredicate::Uge);
        (stride(limit) == Some(0) && is_floor == limit.as_int().is_some()).then_some(())?;
        self.tests.push(Test::Compare(predicate, value, step, limit));
        self.fast.unclamped.insert(result, value);
        Some(())
    }

    fn assume(&mut self, condition: Value<'c>, outcome: bool) -> bool {
        if let Some(&decided) = self.fast.decided.get(&condition) {
            return decided == outcome;
        }
        let scalar = |value| self.is_early(value) && self.masked_shapes.shape(value).along(Axis::X) != Step::Varying;
        let test =
            Test::new(condition, outcome, &self.masked_shapes).filter(|test| test.inputs().into_iter().all(scalar));
        let Some(test) = test.filter(|_| condition.as_int().is_none()) else { return false };
        self.tests.push(test);
        self.fast.decided.insert(condition, outcome);
        true
    }
}
