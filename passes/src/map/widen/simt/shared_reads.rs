//! On a GPU, loads each element once where the rows of neighbouring reads overlap, as in a stencil.
//!
//! The aligned pieces of their union are wide loads, and the elements left over at the ends are scalar ones.

use crate::analysis::{Linear, Step, is_read_only};
use crate::map::widen::emitter::Emitter;
use crate::map::widen::mask::Mask;
use hat_dialect::{Builder, MemoryAccess, Op, OpKind, Space};
use std::collections::{BTreeMap, BTreeSet};

/// How many ops ahead a partner is looked for.
const WINDOW: usize = 256;

impl<'c> Emitter<'_, 'c> {
    /// Builds a read together with the `later` ones that overlap it, and gives them all.
    pub fn share_reads(
        &mut self,
        b: Builder<'c>,
        op: Op<'c>,
        later: &[Op<'c>],
        mask: &Mask<'c>,
    ) -> Option<Vec<Op<'c>>> {
        let first = MemoryAccess::of(op)?;
        let (ty, size) = (first.ty(), first.ty().size() as i64);
        let contiguous = self.step(first.offset) == Step::Stride(size) && self.step(first.base) == Step::Uniform;
        let applies = !self.target.has_simd() && mask.is_full() && contiguous && first.space() != Space::Thread;
        let skew = self.alignments.skew(first).filter(|_| applies)? as i64 / size;
        let reads = Some(self.partners(first, later)).filter(|reads| reads.len() > 1)?;

        let (lanes, bytes) = (i64::from(self.lanes), self.alignments.wanted(first) as i64);
        let (piece, wanted): (_, BTreeSet<_>) =
            (bytes / size, reads.iter().flat_map(|&(_, at)| at..at + lanes).collect());
        let mut rows = vec![Vec::new(); reads.len()];
        for row in 0..self.row_count(first.op.result()) {
            let read = |at: i64, ty| {
                b.read(self.entry(first.base, row), b.add_int(self.entry(first.offset, row), at * size), None, ty)
            };
            let mut elements = BTreeMap::new();
            for &at in &wanted {
                if (at + skew) % piece == 0 && (at..at + piece).all(|at| wanted.contains(&at)) {
                    let whole = read(at, ty.vector(piece as u32));
                    whole.op()?.set_attr("align", b.ir().i64_attr(bytes));
                    elements.extend((0..piece).map(|lane| (at + lane, b.lane(whole, lane as u32))));
                }
                elements.entry(at).or_insert_with(|| read(at, ty));
            }
            for (&(_, start), entries) in reads.iter().zip(&mut rows) {
                entries.push(b.vector_of(&(start..start + lanes).map(|at| elements[&at]).collect::<Vec<_>>()));
            }
        }
        self.values.extend(reads.iter().map(|(read, _)| read.result()).zip(rows));
        Some(reads.into_iter().map(|(read, _)| read).collect())
    }

    /// The reads that may move up to `first`, with their distance from it in elements.
    fn partners(&self, first: MemoryAccess<'c>, later: &[Op<'c>]) -> Vec<(Op<'c>, i64)> {
        let (origin, size, constant) = (Linear::of(first.offset), first.ty().size() as i64, is_read_only(first));
        let passable = |op: &&Op<'c>| match op.kind() {
            OpKind::Write | OpKind::Update => constant,
            kind => kind == OpKind::Read || self.is_transparent(**op),
        };
        let reads = [&first.op]
            .into_iter()
            .chain(later)
            .take(WINDOW)
            .take_while(passable)
            .filter_map(|&op| MemoryAccess::of(op));
        let same_array = reads.filter(|read| !read.writes() && read.base == first.base && read.ty() == first.ty());
        let distance = |read: MemoryAccess<'c>| {
            let bytes = Linear::of(read.offset).distance_from(&origin)?;
            let alike = self.row_count(read.op.result()) == self.row_count(first.op.result())
                && self.step(read.op.result()) == Step::Varying;
            (alike && bytes % size == 0 && (bytes / size).abs() <= 4 * i64::from(self.lanes))
                .then_some((read.op, bytes / size))
        };
        same_array.filter_map(distance).collect()
    }
}
