//! On a CPU, finds the accesses of one work-item to neighbouring elements, such as the fields of a struct.
//!
//! Such accesses are built together. The reads move up to the first of them, and the writes down to the last, past
//! accesses to other elements only.

use crate::analysis::{Linear, Step, are_apart, is_read_only};
use crate::map::widen::emitter::Emitter;
use crate::map::widen::mask::Mask;
use hat_dialect::{MemoryAccess, Op, OpKind, Space};
use std::collections::VecDeque;

/// The greatest stride in elements for which lanes are shuffled out of contiguous memory, and that if it has gaps.
const MAX_STRIDE: i64 = 8;
const MAX_STRIDE_WITH_GAPS: i64 = 4;
/// The lengths of the runs of elements that each lane accesses by itself instead.
const RUNS: [usize; 3] = [16, 8, 4];
/// How many ops ahead a partner is looked for.
const WINDOW: usize = 256;

/// What is built in one go.
pub enum Unit<'c> {
    One(Op<'c>),
    Neighbours(Neighbours<'c>),
}

pub struct Neighbours<'c> {
    /// The elements from one lane to the next, if they are few. Only such groups may have a mask.
    pub stride: Option<i64>,
    /// Each access in the order of the source, with its distance from the first in elements.
    pub members: Vec<(MemoryAccess<'c>, i64)>,
}

impl<'c> Unit<'c> {
    fn ops(&self) -> Vec<Op<'c>> {
        match self {
            Self::One(op) => vec![*op],
            Self::Neighbours(group) => group.members.iter().map(|member| member.0.op).collect(),
        }
    }
}

/// The least and the greatest distance.
pub fn extent(members: &[(MemoryAccess, i64)]) -> (i64, i64) {
    members.iter().fold((0, 0), |(low, high), &(_, at)| (low.min(at), high.max(at)))
}

impl<'c> Emitter<'_, 'c> {
    /// Takes the next unit from `rest`. Writes are put back as a unit, in the place of the last.
    pub fn next_unit(&self, rest: &mut VecDeque<Unit<'c>>, mask: &Mask<'c>) -> Option<Unit<'c>> {
        loop {
            let unit = rest.pop_front()?;
            let Unit::One(op) = unit else { return Some(unit) };
            let may_group = mask.is_full() || self.target.has_fast_masks;
            let group = may_group.then(|| self.group_from(op, rest)).flatten();
            let Some((group, positions)) = group.filter(|(group, _)| mask.is_full() || group.stride.is_some()) else {
                return Some(unit);
            };
            positions.iter().rev().for_each(|&position| _ = rest.remove(position));
            match positions.last().filter(|_| op.kind() == OpKind::Write) {
                Some(last) => rest.insert(last + 1 - positions.len(), Unit::Neighbours(group)),
                None => return Some(Unit::Neighbours(group)),
            }
        }
    }

    /// The group that starts with `op`, and where its other members are in `rest`.
    fn group_from(&self, op: Op<'c>, rest: &VecDeque<Unit<'c>>) -> Option<(Neighbours<'c>, Vec<usize>)> {
        let first = MemoryAccess::of(op).filter(|_| op.kind() != OpKind::Update && !self.done.contains(&op))?;
        let plain = first.space() != Space::Thread && self.step(first.base) == Step::Uniform;
        (plain && self.target.has_simd() && self.lanes >= 4).then_some(())?;
        let size = first.ty().size() as i64;
        let stride = match self.step(first.offset).stride() {
            Some(bytes) if bytes % size == 0 && (2..=MAX_STRIDE as u64).contains(&(bytes / size).unsigned_abs()) => {
                Some(bytes / size)
            }
            Some(bytes) if bytes.unsigned_abs() <= size as u64 => return None,
            // Such subscripts are clamped or wrapped, and mostly contiguous.
            None if self.contiguous_subscript(first).is_some() => return None,
            _ => None,
        };
        let (mut members, mut positions) = self.neighbours(first, stride.map_or(RUNS[0] as i64, i64::abs), rest);
        let count = match stride.map(i64::abs) {
            // What lies in the gaps is read too, which would be a race if anything wrote it.
            Some(stride) if is_read_only(first) && stride <= MAX_STRIDE_WITH_GAPS => members.len(),
            Some(stride) => Some(members.len()).filter(|&count| count as i64 == stride)?,
            None => RUNS.into_iter().find(|&count| {
                members.get(..count).map(extent).is_some_and(|(low, high)| high - low + 1 == count as i64)
            })?,
        };
        members.truncate(count);
        positions.truncate(count - 1);
        Some((Neighbours { stride, members }, positions))
    }

    /// `first` and the accesses that can join it within `span` elements, and the positions of those in `rest`.
    fn neighbours(
        &self,
        first: MemoryAccess<'c>,
        span: i64,
        rest: &VecDeque<Unit<'c>>,
    ) -> (Vec<(MemoryAccess<'c>, i64)>, Vec<usize>) {
        let (mut members, mut positions, mut overwritten) = (vec![(first, 0)], Vec::new(), Vec::new());
        let (origin, size) = (Linear::of(first.offset), first.ty().size() as i64);
        let units = rest.iter().enumerate().take(WINDOW);
        for (position, unit, op) in units.flat_map(|(at, unit)| unit.ops().into_iter().map(move |op| (at, unit, op))) {
            let Some(other) = MemoryAccess::of(op).filter(|_| op.kind() != OpKind::Update) else {
                if self.is_transparent(op) { continue } else { break }
            };
            let alike = (other.base, other.ty()) == (first.base, first.ty());
            let bytes = Linear::of(other.offset).distance_from(&origin).filter(|bytes| alike && bytes % size == 0);
            let Some(distance) = bytes.map(|bytes| bytes / size) else {
                if are_apart(first, other) || !(first.writes() || other.writes()) { continue } else { break }
            };
            let (known, (low, high)) = (members.iter().any(|member| member.1 == distance), extent(&members));
            if members.len() as i64 == span || (known && first.writes()) {
                break;
            }
            let fits = !known && distance.max(high).abs_diff(distance.min(low)) < span as u64;
            let free = matches!(unit, Unit::One(_)) && !self.done.contains(&op) && !overwritten.contains(&distance);
            let same_shape = self.shapes.shape(other.offset) == self.shapes.shape(first.offset);
            if other.writes() == first.writes() && fits && free && same_shape {
                members.push((other, distance));
                positions.push(position);
            } else if other.writes() && !first.writes() {
                overwritten.push(distance);
            }
        }
        (members, positions)
    }
}
