//! Builds accesses to neighbouring elements together.
//!
//! Where the lanes lie a few elements apart, that is one contiguous access and shuffles. Elsewhere it is one access
//! for each lane, and a transposition.

use super::neighbours::{Neighbours, extent};
use super::transpose::Place;
use crate::map::widen::emitter::Emitter;
use hat_dialect::{Builder, Type, Value};

impl<'c> Emitter<'_, 'c> {
    pub fn together(&mut self, b: Builder<'c>, Neighbours { stride, mut members }: Neighbours<'c>) {
        let (first, (low, _)) = (members[0].0, extent(&members));
        let (b, ty) = (b.at(first.op.location()), first.ty());
        members.sort_by_key(|member| member.1);
        let elements: Vec<_> = members.iter().map(|member| member.1 - low).collect();
        let stored = members.iter().filter_map(|member| member.0.value);
        let inputs = stored.clone().chain([first.base, first.offset]);

        let mut entries = vec![Vec::new(); members.len()];
        for row in 0..inputs.map(|value| self.row_count(value)).max().unwrap_or(1) {
            let offset =
                if stride.is_some() { self.entry(first.offset, row) } else { self.vector(b, first.offset, row) };
            let place = (self.entry(first.base, row), b.add_int(offset, low * ty.size() as i64));
            let values: Vec<_> = stored.clone().map(|value| self.vector(b, value, row)).collect();
            let loaded = match (stride, first.writes()) {
                (Some(stride), false) => self.read_interleaved(b, place, ty, stride, &elements),
                (None, false) => self.read_columns(b, place, ty, elements.len() as u32),
                (Some(_), true) => self.write_interleaved(b, place, &values),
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

    /// A vector for each of `elements`, which ascend from 0 and stay below the stride.
    fn read_interleaved(
        &self,
        b: Builder<'c>,
        (base, offset): Place<'c>,
        ty: Type<'c>,
        stride: i64,
        elements: &[i64],
    ) -> Vec<Value<'c>> {
        let lanes = i64::from(self.lanes);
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

    fn write_interleaved(&self, b: Builder<'c>, (base, offset): Place<'c>, values: &[Value<'c>]) -> Vec<Value<'c>> {
        let (all, stride) = (b.concatenate(values), values.len() as u32);
        let order = (0..self.lanes * stride).map(|element| element % stride * self.lanes + element / stride);
        b.write(base, offset, None, b.shuffle(all, all, order)).results()
    }
}
