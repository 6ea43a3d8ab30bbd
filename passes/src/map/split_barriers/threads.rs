//! The loops over the threads of a group.

use hat_dialect::{Axis, Builder, Entry, Keyword, Op, OpKind, Sign, Value};
use hat_runtime::{Grouping, MAX_GROUP};

/// The threads of the group that runs.
#[derive(Clone, Copy)]
pub struct Threads<'c> {
    /// The global id of the group's first work-item.
    origin: [Value<'c>; 3],
    /// Its work-items along each axis.
    extent: [Value<'c>; 3],
    /// Those of them that the loops cover.
    covered: [Value<'c>; 3],
    /// The work-items of a thread.
    width: [u32; 3],
    /// The most threads that a group with barriers has.
    pub most: u64,
}

/// One of them.
#[derive(Clone, Copy)]
pub struct Thread<'c> {
    /// The local id of its first work-item.
    pub local: [Value<'c>; 3],
    /// Its position among all.
    pub number: Value<'c>,
}

impl<'c> Threads<'c> {
    pub fn new(b: Builder<'c>, entry: Entry<'c>) -> Self {
        let ([x, y], fixed) = (entry.width().unwrap_or([1, 1]), entry.fixed_local_size());
        let width = [x, y, 1];
        let size: [_; 3] = std::array::from_fn(|axis| match fixed {
            Some(size) => b.index(size[axis].into()),
            None => b.geometry(OpKind::LocalSize, Axis::ALL[axis]),
        });
        let origin = std::array::from_fn(|axis| b.mul(b.geometry(OpKind::GroupId, Axis::ALL[axis]), size[axis]));
        let extent = std::array::from_fn(|axis| match entry.grouping() {
            Grouping::Free => {
                b.min(Sign::Signed, size[axis], b.sub(b.geometry(OpKind::GlobalSize, Axis::ALL[axis]), origin[axis]))
            }
            _ => size[axis],
        });
        let count = |size: [u32; 3]| (0..3).map(|axis| u64::from(size[axis].div_ceil(width[axis]))).product();
        if entry.is_per_subgroup() {
            let row = [b.mul(b.mul(size[0], size[1]), size[2]), b.index(1), b.index(1)];
            let most = fixed.map_or(MAX_GROUP, |size| size.iter().product()) / x;
            return Self { origin, extent: row, covered: row, width, most: most.into() };
        }
        Self { origin, extent, covered: extent, width, most: fixed.map_or(MAX_GROUP.into(), count) }
    }

    /// The group's work-items along x.
    pub fn across(self) -> Value<'c> {
        self.extent[0]
    }

    /// Only the threads that have one of the first `count` work-items along x.
    pub fn first_across(self, count: Value<'c>) -> Self {
        Self { covered: [count, self.extent[1], self.extent[2]], ..self }
    }

    /// The thread with the local id 0.
    pub fn first(self, b: Builder<'c>) -> Thread<'c> {
        let zero = b.index(0);
        Thread { local: [zero; 3], number: zero }
    }

    /// The value of a `hat.global_id`, `hat.local_id` or `hat.subgroup_id` in a thread.
    pub fn id(self, b: Builder<'c>, thread: Thread<'c>, op: Op<'c>) -> Value<'c> {
        match op.optional_keyword::<Axis>().map(|axis| axis as usize) {
            Some(axis) if op.kind() == OpKind::GlobalId => b.add(self.origin[axis], thread.local[axis]),
            Some(axis) => thread.local[axis],
            None => thread.number,
        }
    }

    /// Builds the loops, with x innermost.
    pub fn for_each(self, b: Builder<'c>, body: impl FnOnce(Builder<'c>, Thread<'c>)) {
        self.nest(b, 3, self.first(b), body);
    }

    fn nest(self, b: Builder<'c>, axes: usize, outer: Thread<'c>, body: impl FnOnce(Builder<'c>, Thread<'c>)) {
        let Some(axis) = axes.checked_sub(1) else { return body(b, outer) };
        let width = self.width[axis];
        let threads = |items: Value<'c>| match items.as_unsigned() {
            Some(items) => b.index(items.div_ceil(width.into()) as i64),
            None => b.shr(Sign::Unsigned, b.add_int(items, i64::from(width) - 1), width.ilog2()),
        };
        let count = threads(self.extent[axis]);
        if count.as_int() == Some(1) {
            return self.nest(b, axis, outer, body);
        }
        let covered = if self.covered[axis] == self.extent[axis] { count } else { threads(self.covered[axis]) };
        b.repeat(covered, 1, |b, position| {
            let mut thread = Thread { number: b.add(b.mul(outer.number, count), position), ..outer };
            thread.local[axis] = b.mul_int(position, width.into());
            self.nest(b, axis, thread, body);
        });
    }
}
