//! Builds accesses to neighbouring elements together.
//!
//! Where the lanes lie a few elements apart, that is one contiguous access and shuffles. Elsewhere it is one access
//! for each lane, and a transposition.

use super::neighbours::{Neighbours, extent};
use super::transpose::Place;
use crate::map::widen::emitter::Emitter;
use crate::map::widen::mask::Mask;
use hat_dialect::{Builder, Type, Value};

/// A few elements for each lane, one lane after the other.
#[derive(Clone, Copy)]
pub struct Records<'a, 'c> {
    pub ty: Type<'c>,
    /// The elements from one lane to the next. Lanes may go down.
    pub stride: i64,
    /// Those that are accessed. They ascend from 0 and stay within the stride.
    pub elements: &'a [i64],
    /// With a mask nothing else is touched. Without one a read takes the gaps too, and a write has none.
    pub active: Option<Value<'c>>,
}

impl<'c> Emitter<'_, 'c> {
    pub fn together(&mut self, b: Builder<'c>, Neighbours { stride, mut members }: Neighbours<'c>, mask: &Mask<'c>) {
        let (first, (low, _)) = (members[0].0, extent(&members));
        let (b, ty) = (b.at(first.op.location()), first.ty());
        members.sort_by_key(|member| member.1);
        let elements: Vec<_> = members.iter().map(|member| member.1 - low).collect();
        let stored = members.iter().filter_map(|member| member.0.value);
        let inputs = stored.clone().chain([first.base, first.offset]);

        let mut entries = vec![Vec::new(); members.len()];
        let rows = inputs.map(|value| self.row_count(value)).max().unwrap_or(1);
        for row in 0..rows {
            let offset =
                if stride.is_some() { self.entry(first.offset, row) } else { self.vector(b, first.offset, row) };
            let place = (self.entry(first.base, row), b.add_int(offset, low * ty.size() as i64));
            let values: Vec<_> = stored.clone().map(|value| self.vector(b, value, row)).collect();
            let active = mask.for_copy(b, row, rows).map(|active| self.fill(b, active));
            let loaded = match (stride, first.writes()) {
                (Some(stride), _) => {
                    self.interleaved(b, place, Records { ty, stride, elements: &elements, active }, &values)
                }
                (None, false) => self.read_columns(b, place, ty, elements.len() as u32),
                (None, true) => {
                    self.write_columns(b, place, values);
                    Vec::new()
                }
            };
            entries.iter_mut().zip(loaded).for_each(|(entries, vector)| entries.push(vector));
        }
        for ((member, _), entries) in members.iter().zip(entries) {
            self.bind(&member.op.results(), &entries);
        }
    }

    /// Writes a vector for each element, or without any reads them. The place is that of the first lane.
    pub fn interleaved(
        &self,
        b: Builder<'c>,
        (base, offset): Place<'c>,
        records: Records<'_, 'c>,
        values: &[Value<'c>],
    ) -> Vec<Value<'c>> {
        let Records { ty, stride, active, .. } = records;
        if stride < 0 {
            let reverse = |vector| b.shuffle(vector, vector, (0..self.lanes).rev());
            let last = b.add_int(offset, stride * i64::from(self.lanes - 1) * ty.size() as i64);
            let upward = Records { stride: -stride, active: active.map(reverse), ..records };
            let values: Vec<_> = values.iter().copied().map(reverse).collect();
            return self.interleaved(b, (base, last), upward, &values).into_iter().map(reverse).collect();
        }
        match active {
            Some(active) => self.masked_records(b, (base, offset), records, active, values),
            None if values.is_empty() => self.read_records(b, (base, offset), records),
            None => {
                let (all, stride) = (b.concatenate(values), stride as u32);
                let order = (0..self.lanes * stride).map(|element| element % stride * self.lanes + element / stride);
                b.write(base, offset, None, b.shuffle(all, all, order)).results()
            }
        }
    }

    fn read_records(&self, b: Builder<'c>, (base, offset): Place<'c>, records: Records<'_, 'c>) -> Vec<Value<'c>> {
        let (Records { ty, stride, elements, .. }, lanes) = (records, i64::from(self.lanes));
        // The last piece starts early, so that it ends with the last element that a lane needs.
        let (last, early) = (lanes * (stride - 1), stride - 1 - elements[elements.len() - 1]);
        let piece = |start: i64| {
            let start = if start == last { last - early } else { start };
            b.read(base, b.add_int(offset, start * ty.size() as i64), None, ty.vector(self.lanes))
        };
        let all = match early {
            0 => b.read(base, offset, None, ty.vector((lanes * stride) as u32)),
            _ => b.concatenate(&(0..stride).map(|number| piece(number * lanes)).collect::<Vec<_>>()),
        };
        let position = |at: i64| (if at >= last { at + early } else { at }) as u32;
        let pick = |&element: &i64| b.shuffle(all, all, (0..lanes).map(|lane| position(lane * stride + element)));
        elements.iter().map(pick).collect()
    }

    fn masked_records(
        &self,
        b: Builder<'c>,
        (base, offset): Place<'c>,
        Records { ty, stride, elements, .. }: Records<'_, 'c>,
        active: Value<'c>,
        values: &[Value<'c>],
    ) -> Vec<Value<'c>> {
        let (lanes, stride) = (self.lanes, stride as u32);
        // LLVM would build a mask whose length is no power of two bit by bit.
        let piece = if stride.is_power_of_two() { lanes * stride } else { lanes };
        let member = |at: u32| elements.iter().position(|&element| element == i64::from(at % stride));
        let (stored, mut loaded) = ((!values.is_empty()).then(|| b.concatenate(values)), Vec::new());
        for start in (0..lanes * stride).step_by(piece as usize) {
            // From a vector with `apart` lanes from one element's to the next one's. The gaps get zero.
            let spread = |vector: Value<'c>, apart: u32| {
                let zero = vector.ty().lanes().unwrap_or(1);
                let source = |at| member(at).map_or(zero, |member| member as u32 * apart + at / stride);
                b.shuffle(vector, b.zero(vector.ty()), (start..start + piece).map(source))
            };
            let (offset, mask) = (b.add_int(offset, i64::from(start) * ty.size() as i64), Some(spread(active, 0)));
            match stored {
                Some(all) => _ = b.write(base, offset, mask, spread(all, lanes)),
                None => loaded.push(b.read(base, offset, mask, ty.vector(piece))),
            }
        }
        let Some(all) = stored.is_none().then(|| b.concatenate(&loaded)) else { return Vec::new() };
        let pick = |&element: &i64| b.shuffle(all, all, (0..lanes).map(|lane| lane * stride + element as u32));
        elements.iter().map(pick).collect()
    }
}
