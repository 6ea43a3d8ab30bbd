//! On a CPU, loops in which each work-item walks along a row of its own.
//!
//! Each iteration would be a gather. Instead several iterations run together: each lane loads a piece of its row,
//! and the pieces are transposed in registers. Stores go the other way.

use super::emitter::Emitter;
use super::mask::Mask;
use crate::analysis::{Recurrences, Step, are_apart, is_read_only};
use hat_dialect::{Builder, For, MemoryAccess, OpKind, Space, Value};
use hat_runtime::Variant;

/// The iterations that run together.
const PIECE: u32 = 8;
const MAX_OPS: usize = 80;

/// The accesses in a loop that go to the next element in each iteration, and may move within a few iterations.
pub fn sequential_accesses<'c>(op: For<'c>) -> Vec<MemoryAccess<'c>> {
    let ops = op.body().walk();
    let accesses: Vec<_> = ops.iter().copied().filter_map(MemoryAccess::of).collect();
    let distinct = op.0.function().and_then(|f| f.as_kernel()).is_some_and(|entry| entry.variant() == Variant::Fast);
    let plain = ops.iter().all(|op| {
        op.is_pure()
            || matches!(op.kind(), OpKind::Read | OpKind::Write | OpKind::Prefetch | OpKind::If | OpKind::Yield)
    });
    if !distinct
        || !plain
        || ops.len() > MAX_OPS
        || op.step().as_int() != Some(1)
        || op.counter().ty().bits() < Some(32)
    {
        return Vec::new();
    }
    let recurrences = Recurrences::new(op);
    let walks = |access: MemoryAccess<'c>| {
        access.op.parent() == Some(op.0) && recurrences.growth(access.offset) == Some(access.ty().size() as i64)
    };
    // An element that an iteration reads and then writes is no other iteration's.
    let movable = |access: MemoryAccess<'c>| {
        let near: Vec<_> = accesses.iter().copied().filter(|&other| !are_apart(access, other)).collect();
        match near[..] {
            _ if is_read_only(access) => true,
            [_] => access.space() == Space::Device,
            [read, write] => {
                let same_element = (read.base, read.offset, read.ty()) == (write.base, write.offset, write.ty());
                same_element
                    && !read.writes()
                    && write.writes()
                    && walks(read)
                    && walks(write)
                    && read.space() == Space::Device
            }
            _ => false,
        }
    };
    accesses.iter().copied().filter(|&access| walks(access) && movable(access)).collect()
}

impl<'c> Emitter<'_, 'c> {
    /// Builds the whole pieces of a loop that walks rows. Gives the counter and the carried values for the rest.
    pub fn walk_rows(
        &mut self,
        b: Builder<'c>,
        old: For<'c>,
        inits: &[Value<'c>],
    ) -> Option<(Value<'c>, Vec<Value<'c>>)> {
        let scattered = |access: &MemoryAccess<'c>| {
            self.step(access.offset) == Step::Varying || self.step(access.offset).stride() > Some(32)
        };
        let walks: Vec<_> =
            sequential_accesses(old).into_iter().filter(scattered).filter(|a| self.row_count(a.offset) == 1).collect();
        let same_in_all_rows = walks.iter().all(|walk| walk.value.is_none_or(|value| self.row_count(value) == 1));
        (!walks.is_empty() && same_in_all_rows && !self.target.is_gpu()).then_some(())?;

        let [lower, upper] = [old.lower(), old.upper()].map(|bound| self.entry(bound, 0));
        let count = b.sub(b.max(old.sign(), upper, lower), lower);
        let end = b.add(lower, b.and(count, b.int(count.ty(), -i64::from(PIECE))));
        let carried =
            b.for_loop(old.sign(), [lower, end, b.int(count.ty(), PIECE.into())], inits, |b, counter, carried| {
                for stale in old.body().walk().into_iter().flat_map(|op| op.results()) {
                    self.values.remove(&stale);
                }
                self.bind(&[old.counter()], &[counter]);
                let mut pieces = Vec::new();
                for walk in &walks {
                    [walk.base, walk.offset]
                        .into_iter()
                        .for_each(|v| self.compute_early(b, v, &|value| !value.is_inside(old.0)));
                    let place = (self.entry(walk.base, 0), self.vector(b, walk.offset, 0));
                    pieces.push((
                        place,
                        if walk.writes() { Vec::new() } else { self.read_columns(b, place, walk.ty(), PIECE) },
                    ));
                }
                self.done.extend(walks.iter().map(|walk| walk.op));
                let carried = (0..PIECE as usize).fold(carried.to_vec(), |carried, within| {
                    self.bind(&old.body().arguments(), &[vec![b.add_int(counter, within as i64)], carried].concat());
                    for (walk, (_, vectors)) in walks.iter().zip(&pieces).filter(|(walk, _)| !walk.writes()) {
                        self.bind(&walk.op.results(), &vectors[within..]);
                    }
                    self.block(b, old.body(), &Mask::default());
                    for (walk, (_, vectors)) in walks.iter().zip(&mut pieces) {
                        vectors.extend(walk.value.map(|value| self.vector(b, value, 0)));
                    }
                    self.flow(b, &old.body().terminator().operands(), &old.carried())
                });
                for (walk, (place, vectors)) in walks.iter().zip(pieces) {
                    self.done.remove(&walk.op);
                    if walk.writes() {
                        self.write_columns(b, place, vectors);
                    }
                }
                carried
            });
        Some((end, carried))
    }
}
