//! The copy for the threads that fail the fast copy's test.
//!
//! On a CPU it is masked, and runs once for each row and each run of lanes that share a quotient; only the last tile
//! of a product runs whole. On a GPU it is scalar,
//! and the threads of a warp interleave to keep their accesses coalesced.

use super::Versions;
use crate::analysis::registers::register_lanes;
use crate::analysis::{Scope, Uniformity};
use crate::map::widen::emitter::Emitter;
use crate::map::widen::mask::Mask;
use crate::target::TEAM;
use hat_dialect::{Axis, Builder, IntPredicate, MemoryAccess, OpKind, Sign, Value};
use hat_runtime::Grouping;

/// The most ops in a kernel that gets a third copy, and in each of its loops. Those outside are mostly hoisted checks.
const MAX_NARROW_OPS: usize = 900;
const MAX_NARROW_LOOP_OPS: usize = 300;
/// A scattered access to bytes or shorts becomes a branch for each lane. With more of these the copy is scalar.
const MAX_LANE_ACCESSES: usize = 512;

type Runs<'c> = (Scope<'c>, Uniformity<'c>);

impl<'c> Versions<'_, 'c> {
    /// The lanes of the masked copy. On a CPU one register is enough, and compiles sooner.
    pub fn edge_lanes(&self) -> u32 {
        if !self.target.has_simd() {
            return self.width[0];
        }
        let (lanes, shapes) = (self.register(), &self.assumptions.masked_shapes);
        if self.lane_accesses(shapes) * lanes as usize > MAX_LANE_ACCESSES { 1 } else { lanes }
    }

    fn register(&self) -> u32 {
        self.width[0].min(register_lanes(&self.walk(), &self.assumptions.masked_shapes, self.target))
    }

    fn lane_accesses(&self, shapes: &Uniformity<'c>) -> usize {
        let goes_by_lane = |access: &MemoryAccess<'c>| {
            let step = shapes.shape(access.offset).along(Axis::X).stride();
            access.ty().size() < 4 && step.is_none_or(|bytes| bytes.unsigned_abs() > access.ty().size())
        };
        self.walk().into_iter().filter_map(MemoryAccess::of).filter(goes_by_lane).count()
    }

    /// What holds for a run that passes the fast copy's test, if such runs are worth a copy. Where rows are shorter than
    /// a thread there is nothing but runs, and their clamped accesses would all go lane by lane.
    pub fn unclamped_runs(&self) -> Option<Runs<'c>> {
        let assumed = &self.assumptions;
        (self.target.has_fast_masks && assumed.row.is_some()).then_some(())?;
        let scope = Scope { width: Some([self.register(), 1]), shifted: true, ..assumed.fast.clone() };
        let shapes = self.shapes(&scope);
        (2 * self.lane_accesses(&shapes) < self.lane_accesses(&assumed.masked_shapes)).then_some((scope, shapes))
    }

    /// Builds a loop over the thread's rows that exist.
    fn for_each_row(&self, b: Builder<'c>, build: impl FnOnce(Builder<'c>, Value<'c>)) {
        match self.width[1] {
            1 if self.is_always_full(Axis::Y) => build(b, b.index(0)),
            rows => b.repeat(b.min(Sign::Signed, self.room(b, Axis::Y), b.index(rows.into())), 1, build),
        }
    }

    /// Whether the last tile of a row is worth a copy: its rows, one at a time, would each wait for a loop.
    pub fn has_narrow_tiles(&self) -> bool {
        let is_plain = self.entry.grouping() == Grouping::Free && self.assumptions.row.is_none();
        let packs = self.entry.op().schedule().panels == Some(true) && self.width.iter().all(|&size| size > 1);
        let ops = self.walk();
        let longest = || ops.iter().filter(|op| op.kind() == OpKind::For).map(|op| op.walk().len()).max();
        is_plain && packs && ops.len() <= MAX_NARROW_OPS && longest().is_some_and(|ops| ops <= MAX_NARROW_LOOP_OPS)
    }

    /// The id of the last row, if a tile that reaches past it may repeat it. Rows run op by op, so the repetitions store
    /// what it stores, unless they do so atomically or a column of them is one access.
    pub fn last_row(&self, b: Builder<'c>, shapes: &Uniformity<'c>) -> Option<Value<'c>> {
        let repeats = |access: MemoryAccess<'c>| {
            let is_column = shapes.shape(access.offset).along(Axis::Y).stride() == Some(access.ty().size() as i64);
            access.op.kind() != OpKind::Update && !is_column
        };
        let applies = self.has_narrow_tiles() && self.walk().into_iter().filter_map(MemoryAccess::of).all(repeats);
        applies.then(|| b.add_int(b.geometry(OpKind::GlobalSize, Axis::Y), -1))
    }

    /// The fast copy under a mask, for a tile that lacks some lanes. The test is that of a whole tile which
    /// ends where this one does.
    pub fn narrow_tile(&self, b: Builder<'c>, shapes: &Uniformity<'c>, otherwise: impl Fn(Builder<'c>)) {
        self.entry.op().remark("the last tile of a row runs whole, under a mask");
        let (assumed, [lanes, rows], zero) = (&self.assumptions, self.width, b.index(0));
        let items = b.min(Sign::Signed, self.room(b, Axis::X), b.index(lanes.into()));
        let back = b.add_int(items, -i64::from(lanes));
        let last_row = self.last_row(b, shapes);
        let mut probe = Emitter { last_row, ..self.emitter(&assumed.masked_shapes, &assumed.masked, [back, zero]) };
        let exists = b.cmp(IntPredicate::Sge, b.add(b.geometry(OpKind::GlobalId, Axis::X), back), zero);
        let has_rows =
            b.cmp(IntPredicate::Sge, self.room(b, Axis::Y), b.index(if last_row.is_some() { 1 } else { rows.into() }));
        b.if_else(b.and(b.and(exists, has_rows), self.test(b, &mut probe, lanes, &[])), |b, holds| {
            let mut emitter = Emitter { last_row, ..self.emitter(shapes, &assumed.fast, [zero; 2]) };
            match holds {
                true => emitter.ops(b, &self.body, &Mask::prefix(b, items, lanes)),
                false => otherwise(b),
            }
            Vec::new()
        });
    }

    pub fn masked_edge(
        &self,
        b: Builder<'c>,
        shapes: &Uniformity<'c>,
        scope: &Scope<'c>,
        unclamped: Option<&Runs<'c>>,
    ) {
        let (items, lanes) =
            (b.min(Sign::Signed, self.room(b, Axis::X), b.index(self.width[0].into())), self.edge_lanes());
        let assumed = &self.assumptions;
        if unclamped.is_some() {
            self.entry.op().remark("short rows away from the edges run without their clamps, under a mask");
        }
        self.for_each_row(b, |b, row| {
            if assumed.row.is_none() && lanes == self.width[0] {
                let mask = Mask::prefix(b, items, lanes);
                return self.emitter(shapes, scope, [b.index(0), row]).ops(b, &self.body, &mask);
            }
            b.do_while(&[b.index(0)], |b, done| {
                let (shift, left) = ([done[0], row], b.sub(items, done[0]));
                let clamped = |b| self.run(b, self.emitter(shapes, scope, shift), left);
                let count = unclamped.map_or_else(
                    || clamped(b),
                    |(inner, inner_shapes)| {
                        let mut probe = self.emitter(&assumed.masked_shapes, &assumed.masked, shift);
                        let holds = self.passes(b, &mut probe, self.register(), b.bool(true));
                        let fast = |b| self.run(b, self.emitter(inner_shapes, inner, shift), left);
                        b.if_else(holds, |b, holds| vec![if holds { fast(b) } else { clamped(b) }])[0]
                    },
                );
                let done = b.add(done[0], count);
                (b.cmp(IntPredicate::Slt, done, items), vec![done])
            });
        });
    }

    /// Runs those of the next `left` work-items that fit the emitter and share a quotient, and gives their number.
    fn run(&self, b: Builder<'c>, mut emitter: Emitter<'_, 'c>, left: Value<'c>) -> Value<'c> {
        let mut count = b.min(Sign::Unsigned, left, b.index(emitter.lanes.into()));
        if let Some(run) = self.rest_of_row(b, &mut emitter) {
            count = b.min(Sign::Unsigned, count, b.resize(Sign::Unsigned, run, count.ty()));
        }
        emitter.ops(b, &self.body, &Mask::prefix(b, count, emitter.lanes));
        count
    }

    pub fn scalar_edge(&self, b: Builder<'c>, shapes: &Uniformity<'c>, scope: &Scope<'c>, before: Value<'c>) {
        let lanes = self.width[0];
        let first = b.sub(b.shr(Sign::Unsigned, before, lanes.ilog2()), before);
        let end = b.min(Sign::Signed, self.room(b, Axis::X), b.sub(b.index((TEAM * lanes).into()), before));
        self.for_each_row(b, |b, row| {
            b.for_loop(Sign::Signed, [first, end, b.index(TEAM.into())], &[], |b, shift, _| {
                self.emitter(shapes, scope, [shift, row]).ops(b, &self.body, &Mask::default());
                Vec::new()
            });
        });
    }
}
