//! `hat-merge-reads`: loads a run of neighbouring bytes or halves as words, on a target that cannot load those from
//! any address.
//!
//! It loads the aligned words from the one in which the run starts, and shifts them into place. No word reaches past
//! the run, so the last few elements keep their own loads. The buffer must be one that the kernel never writes.

use crate::analysis::stage::{functions_at, is_regrouped};
use crate::analysis::{Linear, read_only_array};
use crate::step::Step;
use hat_dialect::{Block, Builder, MemoryAccess, Op, OpKind, Sign, Stage, Value};
use std::collections::BTreeMap;

pub static PASS: Step = Step {
    name: "hat-merge-reads",
    summary: "Load runs of bytes or halves as aligned words",
    needs: Stage::Checked,
    run: |root, _| {
        for function in functions_at(root, Stage::Checked) {
            let least = if is_regrouped(function) { MIN_IN_ROWS } else { MIN_ELEMENTS };
            function.0.walk().into_iter().flat_map(Op::blocks).for_each(|block| merge_all(block, least));
            function.0.erase_dead_code();
        }
        Ok(())
    },
    ..Step::PLAIN
};

const WORD: i64 = 4;
/// A shorter run saves too few loads to pay for the shifts.
const MIN_ELEMENTS: usize = 8;
/// The rows of a widened thread share their loads already.
const MIN_IN_ROWS: usize = 16;
/// A read is compared with this many earlier rows, which keeps long blocks linear.
const WINDOW: usize = 32;

/// Reads of one type whose addresses differ by constants, with nothing between them that could end the thread.
struct Row<'c> {
    first: MemoryAccess<'c>,
    origin: Linear<'c>,
    /// By their distance from the first, in bytes.
    reads: BTreeMap<i64, Vec<Op<'c>>>,
}

fn merge_all(block: Block, least: usize) {
    let is_passable = |op: &Op| op.is_pure() || matches!(op.kind(), OpKind::Read | OpKind::Write);
    for stretch in block.body().split(|op| !is_passable(op)) {
        let mut rows = Vec::<Row>::new();
        for read in stretch.iter().filter_map(|&op| MemoryAccess::of(op)).filter(|&read| is_narrow(read)) {
            let offset = Linear::of(read.offset);
            let joined = rows.iter_mut().rev().take(WINDOW).find_map(|row| {
                let is_alike = row.first.base == read.base && row.first.ty() == read.ty();
                Some((offset.distance_from(&row.origin).filter(|_| is_alike)?, row))
            });
            match joined {
                Some((distance, row)) => row.reads.entry(distance).or_default().push(read.op),
                None => rows.push(Row { first: read, origin: offset, reads: [(0, vec![read.op])].into() }),
            }
        }
        rows.iter().for_each(|row| row.merge(least));
    }
}

fn is_narrow(read: MemoryAccess) -> bool {
    let is_plain = read.op.kind() == OpKind::Read && read.op.operand_count() == 2 && read.op.result().ty().is_scalar();
    is_plain && matches!(read.ty().bits(), Some(8 | 16)) && read_only_array(read).is_some()
}

impl<'c> Row<'c> {
    fn merge(&self, least: usize) {
        let (b, size) = (Builder::before(self.first.op), self.first.ty().size() as i64);
        let distances: Vec<_> = self.reads.keys().copied().collect();
        let runs = distances.chunk_by(|&one, &next| one + size == next).filter(|run| run.len() >= least);
        let mut replaced = Vec::new();
        for run in runs {
            self.first.op.remark(format!("{} neighbouring elements are loaded as words", run.len()));
            let elements = self.load(b, b.add_int(self.first.offset, run[0]), run.len() as i64 * size / WORD);
            replaced.extend(run.iter().map(|distance| &self.reads[distance]).zip(elements));
        }
        replaced.into_iter().for_each(|(reads, value)| reads.iter().for_each(|read| read.result().replace_uses(value)));
    }

    /// The elements from an offset on that so many aligned words hold, wherever in its word the first lies.
    fn load(&self, b: Builder<'c>, offset: Value<'c>, count: i64) -> Vec<Value<'c>> {
        let (ty, [word, pair]) = (self.first.ty(), [32, 64].map(|bits| b.ir().int(bits)));
        let (start, bits) = (b.and(offset, b.index(-WORD)), 8 * ty.size() as u32);
        let skew = b.mul_int(b.resize(Sign::Unsigned, b.and(offset, b.index(WORD - 1)), pair), 8);
        let read =
            |at| b.resize(Sign::Unsigned, b.read(self.first.base, b.add_int(start, at * WORD), None, word), pair);
        let (words, mut elements): (Vec<_>, _) = ((0..count).map(read).collect(), Vec::new());
        for (at, &low) in words.iter().enumerate() {
            let (both, known) = words.get(at + 1).map_or((low, 1), |&high| (b.or(low, b.shl(high, 32)), 32 / bits));
            let shifted = b.resize(Sign::Unsigned, b.binary(OpKind::ShRUI, both, skew), word);
            let element =
                |place| b.resize(Sign::Unsigned, b.shr(Sign::Unsigned, shifted, place * bits), b.ir().int(bits));
            elements.extend((0..known).map(|place| b.bitcast(element(place), ty)));
        }
        elements
    }
}
