//! On a CPU, loops in which each work-item walks along a row of its own.
//!
//! Each iteration would be a gather. Instead several iterations run together: each lane loads a piece of its row,
//! and the pieces are transposed in registers. Stores go the other way.

use crate::analysis::{Step, counter_casts, sequential_accesses};
use crate::map::widen::emitter::Emitter;
use crate::map::widen::mask::Mask;
use hat_dialect::{Builder, For, MemoryAccess, OpKind, Value};

/// The iterations that run together.
const PIECE: u32 = 8;

impl<'c> Emitter<'_, 'c> {
    /// Builds the whole pieces of a loop that walks rows. Gives the counter and the carried values for the rest.
    pub fn walk_rows(
        &mut self,
        b: Builder<'c>,
        old: For<'c>,
        inits: &[Value<'c>],
    ) -> Option<(Value<'c>, Vec<Value<'c>>)> {
        let scattered = |access: &MemoryAccess<'c>| {
            let step = self.step(access.offset);
            self.shapes.is_uniform(access.base) && (step == Step::Varying || step.stride() > Some(32))
        };
        let walks: Vec<_> =
            sequential_accesses(old).into_iter().filter(scattered).filter(|a| self.row_count(a.offset) == 1).collect();
        let same_in_all_rows = walks.iter().all(|walk| walk.value.is_none_or(|value| self.row_count(value) == 1));
        (!walks.is_empty() && same_in_all_rows && self.target.has_simd()).then_some(())?;

        let [lower, upper] = [old.lower(), old.upper()].map(|bound| self.entry(bound, 0));
        let count = b.span(old.sign(), lower, upper);
        let end = b.add(lower, b.and(count, b.int(count.ty(), -i64::from(PIECE))));
        for stale in old.body().walk().into_iter().flat_map(|op| op.results()) {
            self.values.remove(&stale);
        }
        // The lanes keep their distances, so only a scalar moves.
        self.bind(&[old.counter()], &[lower]);
        for value in walks.iter().flat_map(|walk| [walk.base, walk.offset]) {
            self.compute_early(b, value, &|value| !value.is_inside(old.0));
        }
        let starts: Vec<_> =
            walks.iter().map(|walk| (self.entry(walk.base, 0), self.vector(b, walk.offset, 0))).collect();
        let casts = counter_casts(old);
        let carried =
            b.for_loop(old.sign(), [lower, end, b.int(count.ty(), PIECE.into())], inits, |b, counter, carried| {
                let [wide, first] = [counter, lower].map(|value| b.resize(old.sign(), value, b.ir().index()));
                let mut pieces = Vec::new();
                for (walk, &(base, offsets)) in walks.iter().zip(&starts) {
                    let bytes = b.mul_int(b.sub(wide, first), walk.ty().size() as i64);
                    let place = (b.value(OpKind::Advance, &[base, bytes], base.ty()), offsets);
                    pieces.push((
                        place,
                        if walk.writes() { Vec::new() } else { self.read_columns(b, place, walk.ty(), PIECE) },
                    ));
                }
                self.done.extend(walks.iter().map(|walk| walk.op).chain(casts.iter().copied()));
                let carried = (0..PIECE as usize).fold(carried.to_vec(), |carried, within| {
                    self.bind(&old.body().arguments(), &[vec![b.add_int(counter, within as i64)], carried].concat());
                    for cast in &casts {
                        self.bind(&cast.results(), &[b.add_int(wide, within as i64)]);
                    }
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
        casts.iter().for_each(|cast| _ = self.done.remove(cast));
        Some((end, carried))
    }
}
