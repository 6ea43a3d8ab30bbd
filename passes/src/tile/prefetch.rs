//! `hat-prefetch`: asks a CPU for the device memory that will be needed soon.
//!
//! The hardware follows a stream only to the end of its page, and does not follow large strides at all. So an access
//! in a loop with long steps asks for what a later iteration needs, and any other for what a later work-item along x
//! does. The pass runs where the schedule has `prefetch=on`, and leaves alone atomics, addresses that depend on
//! data, and loops whose loads `hat-pack-panels` will serve.

use crate::Target;
use crate::analysis::stage::work_item_kernels;
use crate::analysis::widths::fast_shapes;
use crate::analysis::{Change, Linear, Recurrences, Step, Uniformity, recompute};
use crate::step::{ARCH, Step as Pass};
use crate::target::CACHE_LINE;
use hat_dialect::{Axis, Builder, Entry, For, Mapping, MemoryAccess, Op, OpKind, Space, Stage, Value};
use rustc_hash::FxHashSet;

pub static PASS: Pass = Pass {
    name: "hat-prefetch",
    summary: "Ask a CPU for the device memory that later work-items and iterations need",
    options: &[ARCH],
    needs: Stage::Planned,
    run: |root, job| {
        work_item_kernels(root).into_iter().for_each(|entry| prefetch(entry, &job.target));
        Ok(())
    },
    ..Pass::PLAIN
};

/// How far ahead a long run of work-items asks, and a row of a 2-D group, in bytes.
const STREAM_DISTANCE: i64 = 3072;
const TILE_DISTANCE: i64 = 256;
/// A loop asks about this many ops ahead, but no more iterations than a cache set has ways.
const LOOP_DISTANCE: usize = 256;
const MAX_ITERATIONS: usize = 8;
/// More would only wait for each other.
const MAX_STREAMS: usize = 12;

fn prefetch<'c>(entry: Entry<'c>, target: &Target) {
    if entry.op().schedule().prefetch != Some(true) || !entry.op().find(OpKind::Prefetch).is_empty() {
        return;
    }
    let kernel = Kernel::new(entry, target);
    let mut streams: Vec<(MemoryAccess, Linear)> = Vec::new();
    for access in entry.0.body().walk().into_iter().filter_map(MemoryAccess::of) {
        let sum = Linear::of(access.offset);
        let follows = |(first, theirs): &(MemoryAccess<'c>, Linear<'c>)| {
            let near = sum.distance_from(theirs).is_some_and(|bytes| bytes.unsigned_abs() < TILE_DISTANCE as u64);
            near && first.base == access.base && first.op.parent().is_some_and(|outer| outer.contains(access.op))
        };
        let plain = matches!(access.space(), Space::Device | Space::Constant) && access.op.kind() != OpKind::Update;
        if !plain
            || !kernel.shapes.is_uniform(access.base)
            || streams.len() == MAX_STREAMS
            || streams.iter().any(follows)
        {
            continue;
        }
        let b = Builder::before(access.op);
        if let Some(offset) = kernel.ahead(b, access) {
            b.prefetch(access.base, offset);
            access.op.remark("memory is prefetched for this access");
            streams.push((access, sum));
        }
    }
}

struct Kernel<'c> {
    entry: Entry<'c>,
    shapes: Uniformity<'c>,
    /// The values that are uniform, or follow from such values and ids by pure ops.
    from_ids: FxHashSet<Value<'c>>,
}

impl<'c> Kernel<'c> {
    fn new(entry: Entry<'c>, target: &Target) -> Self {
        let shapes = fast_shapes(entry, target);
        Self { entry, from_ids: shapes.computed_from_ids(entry.0), shapes }
    }

    /// Builds the offset that this access will soon have.
    fn ahead(&self, b: Builder<'c>, access: MemoryAccess<'c>) -> Option<Value<'c>> {
        let shape = self.shapes.shape(access.offset);
        let dense =
            |step: Step| step.stride().filter(|stride| (1..=CACHE_LINE as u64).contains(&stride.unsigned_abs()));
        let (along_x, along_y) = (dense(shape.along(Axis::X)), dense(shape.along(Axis::Y)));
        let tile = self.entry.fixed_local_size().or(self.entry.group_shape()).filter(|size| size[1] > 1);
        match (access.op.ancestors().find(|op| op.kind().is_loop()), tile) {
            (Some(op), _) => along_x.and_then(|_| self.later_iteration(b, access, op)),
            (None, Some([across, ..])) => self.later_group(b, access, across.into(), along_x.or(along_y)?),
            (None, None) => along_x.map(|stride| b.add_int(access.offset, STREAM_DISTANCE * stride.signum())),
        }
    }

    fn later_iteration(&self, b: Builder<'c>, access: MemoryAccess<'c>, op: Op<'c>) -> Option<Value<'c>> {
        let packed =
            self.entry.group_shape().is_some() && self.shapes.shape(access.offset).along(Axis::Y) == Step::Uniform;
        (op.kind() == OpKind::For && !packed).then_some(())?;
        let (op, recurrences) = (For(op), Recurrences::new(For(op)));
        let bytes = recurrences.growth(access.offset).zip(op.step().as_int()).map(|(by, step)| by.saturating_mul(step));
        let leaps = bytes.is_none_or(|bytes| bytes.unsigned_abs() >= CACHE_LINE as u64);
        (leaps && matches!(recurrences.change(access.offset), Change::Linear | Change::Computable)).then_some(())?;
        let iterations = LOOP_DISTANCE.div_ceil(op.body().walk().len()).min(MAX_ITERATIONS);
        Some(recurrences.at(b, access.offset, b.add(op.counter(), b.mul_int(op.step(), iterations as i64))))
    }

    /// Groups run in the order of x, and the next one need not access the neighbouring memory.
    fn later_group(&self, b: Builder<'c>, access: MemoryAccess<'c>, across: i64, stride: i64) -> Option<Value<'c>> {
        self.from_ids.contains(&access.offset).then_some(())?;
        let (groups, mut mapping) = ((TILE_DISTANCE / (across * stride.abs())).max(1), Mapping::default());
        for (kind, distance) in [(OpKind::GroupId, groups), (OpKind::GlobalId, groups * across)] {
            for id in self.entry.op().find(kind).into_iter().filter(|id| id.keyword::<Axis>() == Axis::X) {
                mapping.set(id.result(), b.add_int(b.geometry(kind, Axis::X), distance));
            }
        }
        let computed = |value: Value<'c>| value.op().is_some_and(|op| op.is_pure() && op.kind() != OpKind::Argument);
        Some(recompute(b, access.offset, &mut mapping, &computed))
    }
}
