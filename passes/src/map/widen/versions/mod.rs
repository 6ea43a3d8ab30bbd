//! The copies of the body, and the test that chooses between them.
//!
//! All threads of a group with barriers or subgroups run one copy, masked if they may reach past the group. Any
//! other kernel has a fast copy without masks, and one for the edges.

mod edges;

use super::emitter::Emitter;
use super::mask::Mask;
use super::simt::alignment::{Alignments, Requirement};
use crate::Target;
use crate::analysis::registers::mask_lanes;
use crate::analysis::subgroups::runs_together;
use crate::analysis::{Assumptions, Ranges, Scope, Step, Uniformity};
use crate::target::TEAM;
use hat_dialect::{Axis, Builder, Entry, IntPredicate, MemoryAccess, Op, OpKind, Sign, Space, Value};
use hat_runtime::{Grouping, Subgroups, Variant};

/// On a CPU, a kernel with barriers and up to this many ops has a copy for local sizes that need no mask.
const MAX_TWICE_OPS: usize = 400;

struct Versions<'a, 'c> {
    entry: Entry<'c>,
    target: &'a Target,
    width: [u32; 2],
    ranges: Ranges<'c>,
    assumptions: Assumptions<'c>,
    /// The ops that each copy has.
    body: Vec<Op<'c>>,
    unaligned: Alignments<'c>,
    /// The shape of the groups if threads work in teams. Groups then run whole, since a thread past the end may
    /// have work-items of its team to run.
    padded: Option<[u32; 3]>,
}

pub fn widen<'c>(entry: Entry<'c>, width: [u32; 2], target: &Target) {
    for alloc in entry.op().find(OpKind::Alloc).into_iter().rev() {
        Builder::at_start(entry.0.body()).take(alloc);
        if alloc.result().ty().space() == Some(Space::Thread) {
            let bytes = alloc.int_attr("bytes").unwrap_or(0).saturating_mul((width[0] * width[1]).into());
            alloc.set_attr("bytes", alloc.ir().i64_attr(bytes.min(1 << 48)));
        }
    }
    let ranges = Ranges::new(entry.0);
    let assumptions = Assumptions::new(entry, &ranges, width, target);
    let clamps = entry.0.body().walk().into_iter().flat_map(Op::results);
    if let Some(clamp) = clamps.filter(|value| assumptions.fast.unclamped.contains_key(value)).find_map(Value::op) {
        clamp.remark("threads away from the edges take this limit not to be reached");
    }
    let body = entry.0.body().body().into_iter().filter(|op| !assumptions.prologue.contains(op)).collect();
    let unaligned = Alignments::new(entry, width[0], target.vector_bytes);
    let fits = |shape: &[u32; 3]| {
        shape[0].is_multiple_of(TEAM * width[0]) && shape[1].is_multiple_of(width[1]) && shape[2] == 1
    };
    // With one lane every value counts as uniform along x, which a test for a whole team could not rely on.
    let in_teams = target.has_threads() && entry.grouping() == Grouping::Free && width[0] > 1;
    let padded = entry.group_shape().filter(|shape| in_teams && fits(shape));
    let versions = Versions { entry, target, width, ranges, assumptions, body, unaligned, padded };
    let b = Builder::before(entry.0.body().terminator()).at(entry.op().location());
    if !runs_together(entry) && entry.grouping() != Grouping::Padded {
        versions.fast_and_edge(b);
    } else {
        versions.single(b);
    }
    versions.body.into_iter().for_each(Op::erase);
}

fn is_multiple<'c>(b: Builder<'c>, value: Value<'c>, of: u64) -> Value<'c> {
    b.cmp(IntPredicate::Eq, b.and(value, b.int(value.ty(), of as i64 - 1)), b.zero(value.ty()))
}

impl<'c> Versions<'_, 'c> {
    fn emitter<'a>(
        &'a self,
        shapes: &'a Uniformity<'c>,
        scope: &'a Scope<'c>,
        shift: [Value<'c>; 2],
    ) -> Emitter<'a, 'c> {
        let ([lanes, rows], (values, done)) = (scope.width.unwrap_or(self.width), Default::default());
        Emitter {
            target: self.target,
            lanes,
            rows: rows as usize,
            folded: false,
            is_flat: self.entry.subgroups() == Subgroups::InGroup,
            last_row: None,
            shapes,
            ranges: &self.ranges,
            scope,
            alignments: &self.unaligned,
            shift,
            values,
            done,
        }
    }

    /// The emitter of the copy that nearly all threads run. On a CPU, lanes that need masks fill one register each.
    fn main_emitter<'a>(&'a self, b: Builder<'c>, shapes: &'a Uniformity<'c>, scope: &'a Scope<'c>) -> Emitter<'a, 'c> {
        let whole = self.emitter(shapes, scope, [b.index(0); 2]);
        let foldable = |&lanes: &u32| {
            self.target.has_simd() && self.width[1] == 1 && lanes < self.width[0] && !self.has_subgroups()
        };
        match mask_lanes(&self.walk(), shapes, self.target).filter(foldable) {
            Some(lanes) => Emitter { lanes, rows: (self.width[0] / lanes) as usize, folded: true, ..whole },
            None => whole,
        }
    }

    fn has_subgroups(&self) -> bool {
        self.entry.subgroups() != Subgroups::None
    }

    fn walk(&self) -> Vec<Op<'c>> {
        self.body.iter().flat_map(|op| op.walk()).collect()
    }

    fn shapes(&self, scope: &Scope<'c>) -> Uniformity<'c> {
        Uniformity::within(self.entry.0, &self.ranges, scope)
    }

    /// The work-items from the thread's first to the end of the launch, or of the group if that is observed.
    fn room(&self, b: Builder<'c>, axis: Axis) -> Value<'c> {
        let (id, size) = match self.entry.grouping() {
            Grouping::Observed => (OpKind::LocalId, OpKind::LocalSize),
            _ => (OpKind::GlobalId, OpKind::GlobalSize),
        };
        b.sub(b.geometry(size, axis), b.geometry(id, axis))
    }

    fn is_always_full(&self, axis: Axis) -> bool {
        if let Some(shape) = self.padded {
            return shape[axis as usize] == 1;
        }
        let width = self.width[axis as usize];
        width == 1
            || self.has_subgroups()
            || self.entry.fixed_local_size().is_some_and(|size| size[axis as usize].is_multiple_of(width))
    }

    /// What is known of the alignment of contiguous accesses, and what that needs.
    fn align(
        &self,
        shapes: &Uniformity<'c>,
        can_test: &dyn Fn(Value<'c>) -> bool,
    ) -> (Alignments<'c>, Vec<Requirement<'c>>) {
        let (mut alignments, mut needs) =
            (Alignments::new(self.entry, self.width[0], self.target.vector_bytes), Vec::new());
        for access in self.walk().into_iter().filter_map(MemoryAccess::of).filter(|_| self.target.needs_alignment()) {
            // The general variant takes buffers that start anywhere.
            let starts_aligned = self.entry.variant() == Variant::Fast || access.space() == Space::Threadgroup;
            if starts_aligned && shapes.shape(access.offset).along(Axis::X) == Step::Stride(access.ty().size() as i64) {
                needs.extend(alignments.learn(access, can_test));
            }
        }
        (alignments, needs)
    }

    fn single(&self, b: Builder<'c>) {
        let scope = Scope { width: Some(self.width), ..Scope::default() };
        let shapes = self.shapes(&scope);
        let copy = |b: Builder<'c>, alignments| {
            let lanes = self.width[0];
            let version = |b: Builder<'c>, full: bool| {
                if full {
                    Emitter { alignments, ..self.main_emitter(b, &shapes, &scope) }.ops(
                        b,
                        &self.body,
                        &Mask::default(),
                    );
                } else {
                    let mask =
                        Mask::prefix(b, b.min(Sign::Signed, self.room(b, Axis::X), b.index(lanes.into())), lanes);
                    Emitter { alignments, ..self.emitter(&shapes, &scope, [b.index(0); 2]) }.ops(b, &self.body, &mask);
                }
                Vec::new()
            };
            match self.entry.fixed_local_size() {
                _ if self.has_subgroups() => version(b, true),
                None if lanes > 1 && self.target.has_simd() && self.walk().len() <= MAX_TWICE_OPS => {
                    b.if_else(is_multiple(b, b.geometry(OpKind::LocalSize, Axis::X), lanes.into()), version)
                }
                _ => version(b, self.is_always_full(Axis::X)),
            }
        };
        // A test of parameters has one outcome for the whole group. Tiles have taken the hot accesses of a padded kernel.
        let can_test = |value: Value<'c>| {
            value.op().is_none() && self.assumptions.is_ready(value) && self.entry.grouping() != Grouping::Padded
        };
        let ((proven, _), (assumed, needs)) = (self.align(&shapes, &|_| false), self.align(&shapes, &can_test));
        match needs.iter().map(|&(value, of)| is_multiple(b, value, of)).reduce(|all, next| b.and(all, next)) {
            Some(holds) => b.if_else(holds, |b, holds| copy(b, if holds { &assumed } else { &proven })),
            None => copy(b, &proven),
        };
    }

    fn fast_and_edge(&self, b: Builder<'c>) {
        let (assumed, zero) = (&self.assumptions, b.index(0));
        let in_teams = self.padded.is_some();
        let span = self.width[0] * if in_teams { TEAM } else { 1 };
        // The work-items of the team that come before this thread's.
        let before =
            if in_teams { b.and(b.geometry(OpKind::GlobalId, Axis::X), b.index((span - 1).into())) } else { zero };
        let edge = match in_teams {
            true => Scope { width: Some([1, 1]), ..Scope::default() },
            false => Scope { width: Some([self.edge_lanes(), 1]), shifted: true, ..assumed.masked.clone() },
        };
        let (shapes, edge_shapes, runs) = (self.shapes(&assumed.fast), self.shapes(&edge), self.unclamped_runs());
        let can_test = |value| assumed.is_early(value) && assumed.masked_shapes.is_uniform(value);
        let (alignments, needs) = self.align(&shapes, &can_test);

        let last_row = self.last_row(b, &shapes);
        let mut probe =
            Emitter { last_row, ..self.emitter(&assumed.masked_shapes, &assumed.masked, [b.sub(zero, before), zero]) };
        let mut holds = self.test(b, &mut probe, span, &needs);
        for (axis, count, behind) in [(Axis::X, span, before), (Axis::Y, self.width[1], zero)] {
            if !self.is_always_full(axis) && (axis == Axis::X || last_row.is_none()) {
                holds =
                    b.and(holds, b.cmp(IntPredicate::Sge, b.add(self.room(b, axis), behind), b.index(count.into())));
            }
        }
        let fast = |b: Builder<'c>| {
            let mut emitter =
                Emitter { alignments: &alignments, last_row, ..self.main_emitter(b, &shapes, &assumed.fast) };
            // The test has divided already.
            for &op in &assumed.fast.in_row {
                let (known, ty) = (probe.entry(op.result(), 0), op.result().ty());
                let remainder = |row: usize| {
                    b.add_int(b.add(known, b.resize(Sign::Unsigned, before, ty)), row as i64 * i64::from(emitter.lanes))
                };
                let own = match op.kind() {
                    OpKind::Rem => (0..if emitter.folded { emitter.rows } else { 1 }).map(remainder).collect(),
                    _ => vec![known],
                };
                emitter.values.insert(op.result(), own);
                emitter.done.insert(op);
            }
            emitter.ops(b, &self.body, &Mask::default());
        };
        if holds.as_int().is_some_and(|holds| holds != 0) {
            return fast(b);
        }
        b.if_else(holds, |b, holds| {
            match holds {
                true => fast(b),
                false if in_teams => self.scalar_edge(b, &edge_shapes, &edge, before),
                false if self.has_narrow_tiles() => {
                    self.narrow_tile(b, &shapes, |b| self.masked_edge(b, &edge_shapes, &edge, None))
                }
                false => self.masked_edge(b, &edge_shapes, &edge, runs.as_ref()),
            }
            Vec::new()
        });
        if let Some(shape) = self.padded {
            self.entry.set_group_shape(shape);
            self.entry.set_grouping(Grouping::Padded);
        }
    }

    /// Whether the assumptions hold for `span` work-items from the probe's first.
    fn test(&self, b: Builder<'c>, probe: &mut Emitter<'_, 'c>, span: u32, needs: &[Requirement<'c>]) -> Value<'c> {
        let (assumed, mut holds) = (&self.assumptions, b.bool(true));
        let divisions =
            self.entry.0.body().walk().into_iter().filter(|op| assumed.fast.in_row.contains(op)).map(Op::result);
        for value in divisions.chain(needs.iter().map(|need| need.0)).collect::<Vec<_>>() {
            probe.compute_early(b, value, &|value| assumed.is_ready(value));
        }
        if let Some(run) = self.rest_of_row(b, probe) {
            holds = b.cmp(IntPredicate::Uge, run, b.int(run.ty(), span.into()));
        }
        for &(value, of) in needs {
            holds = b.and(holds, is_multiple(b, probe.entry(value, 0), of));
        }
        self.passes(b, probe, span, holds)
    }

    /// Whether `holds` does and the tests pass for `span` work-items from the probe's first, were they all in its row.
    fn passes(&self, b: Builder<'c>, probe: &mut Emitter<'_, 'c>, span: u32, holds: Value<'c>) -> Value<'c> {
        self.assumptions.tests.iter().fold(holds, |holds, test| {
            for value in test.inputs() {
                probe.compute_early(b, value, &|value| self.assumptions.is_ready(value));
            }
            b.and(holds, probe.holds_for_all(b, test, span))
        })
    }

    /// How many work-items from the emitter's first have the same quotient; at least 1.
    fn rest_of_row(&self, b: Builder<'c>, emitter: &mut Emitter<'_, 'c>) -> Option<Value<'c>> {
        let row = self.assumptions.row?;
        let [dividend, divisor] = [0, 1].map(|position| {
            emitter.compute_early(b, row.operand(position), &|value| self.assumptions.is_ready(value));
            emitter.entry(row.operand(position), 0)
        });
        let (sign, ty) = (row.keyword(), divisor.ty());
        let length = if sign == Sign::Signed { b.max(sign, divisor, b.sub(b.zero(ty), divisor)) } else { divisor };
        Some(b.sub(b.max(Sign::Unsigned, length, b.int(ty, 1)), b.remainder(sign, dividend, divisor)))
    }
}
