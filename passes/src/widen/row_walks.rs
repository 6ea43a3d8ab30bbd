//! On a CPU, loops in which each work-item walks along a row of its own.
//!
//! Each iteration would be a gather. Instead several iterations run together: each lane loads a piece of its row,
//! and the pieces are transposed in registers. Stores go the other way.

use super::emitter::Emitter;
use super::mask::Mask;
use crate::analysis::{Change, Linear, Recurrences, Step, is_read_only};
use hat_dialect::{Builder, For, MemoryAccess, OpKind, Sign, Space, Value};
use hat_runtime::Variant;

/// The iterations that run together.
const PIECE: u32 = 8;
const MAX_OPS: usize = 80;

/// The accesses in a loop that go to the next element in each iteration, and may move within a few iterations.
pub fn sequential_accesses(op: For) -> Vec<MemoryAccess> {
    let ops = op.body().walk();
    let accesses: Vec<_> = ops.iter().copied().filter_map(MemoryAccess::of).collect();
    let distinct = op.0.function().and_then(|f| f.as_kernel()).is_some_and(|entry| entry.variant() == Variant::Fast);
    let plain = ops
        .iter()
        .all(|op| op.is_pure() || matches!(op.kind(), OpKind::Read | OpKind::Write | OpKind::If | OpKind::Yield));
    if !distinct
        || !plain
        || ops.len() > MAX_OPS
        || op.step().as_int() != Some(1)
        || op.counter().ty().bits() < Some(32)
    {
        return Vec::new();
    }
    let recurrences = Recurrences::new(op);
    let param = |access: &MemoryAccess| access.base.defined_by(OpKind::Base).map(|base| base.operand(0).position());
    let apart = |ours, other: &MemoryAccess| {
        other.space() != Space::Device || param(other).is_some_and(|theirs| theirs != ours)
    };
    let movable = |access: &MemoryAccess<'_>| match param(access) {
        Some(ours) if access.writes() => accesses.iter().filter(|other| !apart(ours, other)).count() == 1,
        _ => is_read_only(*access),
    };
    let direct = accesses.iter().copied().filter(|access| access.op.parent() == Some(op.0) && movable(access));
    direct.filter(|access| growth(access.offset, &recurrences) == Some(access.ty().size() as i64)).collect()
}

/// What an offset gains in each iteration, if that is a constant.
fn growth<'c>(value: Value<'c>, recurrences: &Recurrences<'c>) -> Option<i64> {
    let counter = recurrences.op.counter();
    Linear::of(value).terms.into_iter().try_fold(0i64, |sum, (term, factor)| {
        let step = match term.op().map(|op| (op.kind(), op)) {
            _ if recurrences.change(term) == Change::None => 0,
            _ if term == counter => 1,
            Some((OpKind::InRange, op)) => growth(op.operand(0), recurrences)?,
            Some((kind @ (OpKind::IndexCast | OpKind::IndexCastUI), op)) if op.operand(0) == counter => {
                ((kind == OpKind::IndexCast) == (recurrences.op.sign() == Sign::Signed)).then_some(1)?
            }
            _ => return None,
        };
        sum.checked_add(factor.checked_mul(step)?)
    })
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
