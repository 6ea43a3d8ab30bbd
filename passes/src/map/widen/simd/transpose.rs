//! Accesses that are contiguous along y rather than x: one for each lane's column, and a transposition in registers.

use crate::map::widen::emitter::Emitter;
use hat_dialect::{Axis, Builder, MemoryAccess, OpKind, Space, Type, Value};

/// A base and an offset, here one for each lane.
pub type Place<'c> = (Value<'c>, Value<'c>);

/// The bytes of the parts of a register within which shuffles are cheapest.
const BLOCK_BYTES: u64 = 16;

/// Reads the blocks at one position of all vectors as one sequence of `height` rows, and leaves the sequence of its
/// columns there. A block has `block` lanes.
fn transpose<'c>(b: Builder<'c>, mut vectors: Vec<Value<'c>>, height: u32, block: u32) -> Vec<Value<'c>> {
    let (length, half) = (vectors[0].ty().lanes().unwrap_or(1), vectors.len() / 2);
    // Each perfect shuffle rotates the bits of an element's position by one.
    for _ in 0..height.ilog2() {
        let interleave = |pair: usize, start: u32| {
            let source = move |lane: u32| lane / block * block + start + lane % block / 2 + lane % 2 * length;
            b.shuffle(vectors[pair], vectors[pair + half], (0..length).map(source))
        };
        vectors = (0..half).flat_map(|pair| [interleave(pair, 0), interleave(pair, block / 2)]).collect();
    }
    vectors
}

/// The same sequence in vectors of another length.
fn regroup<'c>(b: Builder<'c>, vectors: Vec<Value<'c>>, length: u32) -> Vec<Value<'c>> {
    let lanes = vectors[0].ty().lanes().unwrap_or(1);
    if lanes <= length {
        return vectors.chunks((length / lanes) as usize).map(|parts| b.concatenate(parts)).collect();
    }
    let pieces =
        |vector| (0..lanes).step_by(length as usize).map(move |start| b.shuffle(vector, vector, start..start + length));
    vectors.into_iter().flat_map(pieces).collect()
}

impl<'c> Emitter<'_, 'c> {
    /// Builds an unmasked access by columns if it suits, and gives the entries of its result.
    pub fn transposed(&self, b: Builder<'c>, access: MemoryAccess<'c>) -> Option<Vec<Value<'c>>> {
        let (size, rows) = (access.ty().size() as i64, self.rows as u32);
        let down = self.shapes.shape(access.offset).along(Axis::Y).stride()?;
        let by_column = (down == size || down == -size) && self.shapes.is_uniform(access.base);
        let by_row = matches!(self.step(access.offset).stride(), Some(stride) if stride.abs() <= size);
        let plain = access.op.kind() != OpKind::Update && access.space() != Space::Thread;
        (by_column && !by_row && plain && rows >= 4 && !self.folded && self.target.has_simd()).then_some(())?;

        // Such a tile waits for memory, and does best with whole registers.
        let offsets = b.add_int(self.vector(b, access.offset, 0), down.min(0) * i64::from(rows - 1));
        let place = (self.entry(access.base, 0), offsets);
        let in_order = |all: Vec<_>| if down < 0 { all.into_iter().rev().collect() } else { all };
        let Some(value) = access.value else { return Some(in_order(self.read_whole(b, place, access.ty(), rows))) };
        self.write_whole(b, place, in_order((0..self.rows).map(|row| self.vector(b, value, row)).collect()));
        Some(Vec::new())
    }

    /// The side of the squares in which to transpose, where shuffles across a register cost more than loads.
    fn square(&self, ty: Type<'c>, count: u32) -> Option<u32> {
        let side = (BLOCK_BYTES / ty.size()) as u32;
        (self.target.vector_bytes <= 32 && side <= count.min(self.lanes)).then_some(side)
    }

    /// Reads `count` neighbouring elements at each lane's offset, and gives a vector for each of them.
    pub fn read_columns(&self, b: Builder<'c>, place: Place<'c>, ty: Type<'c>, count: u32) -> Vec<Value<'c>> {
        let Some(side) = self.square(ty, count) else { return self.read_whole(b, place, ty, count) };
        let (base, offsets) = place;
        let starts: Vec<_> = (0..self.lanes).map(|lane| b.lane(offsets, lane)).collect();
        let squares = |part: u32| {
            let bytes = i64::from(part) * BLOCK_BYTES as i64;
            let block = |&start| b.read(base, b.add_int(start, bytes), None, ty.vector(side));
            let row = |row| b.concatenate(&starts[row..].iter().step_by(side as usize).map(block).collect::<Vec<_>>());
            transpose(b, (0..side as usize).map(row).collect(), side, side)
        };
        (0..count / side).flat_map(squares).collect()
    }

    /// The reverse of [`Self::read_columns`].
    pub fn write_columns(&self, b: Builder<'c>, place: Place<'c>, vectors: Vec<Value<'c>>) {
        let Some(side) = self.square(vectors[0].ty().lane(), vectors.len() as u32) else {
            return self.write_whole(b, place, vectors);
        };
        let (base, offsets) = place;
        let parts: Vec<_> = vectors.chunks(side as usize).map(|part| transpose(b, part.to_vec(), side, side)).collect();
        for lane in 0..self.lanes {
            let (row, start) = ((lane % side) as usize, lane / side * side);
            let blocks = parts.iter().map(|part| b.shuffle(part[row], part[row], start..start + side));
            b.write(base, b.lane(offsets, lane), None, b.concatenate(&blocks.collect::<Vec<_>>()));
        }
    }

    fn read_whole(&self, b: Builder<'c>, (base, offsets): Place<'c>, ty: Type<'c>, count: u32) -> Vec<Value<'c>> {
        let columns = (0..self.lanes).map(|lane| b.read(base, b.lane(offsets, lane), None, ty.vector(count))).collect();
        transpose(b, regroup(b, columns, self.lanes), self.lanes, self.lanes)
    }

    fn write_whole(&self, b: Builder<'c>, (base, offsets): Place<'c>, vectors: Vec<Value<'c>>) {
        let count = vectors.len() as u32;
        for (lane, column) in (0..).zip(regroup(b, transpose(b, vectors, count, self.lanes), count)) {
            b.write(base, b.lane(offsets, lane), None, column);
        }
    }
}
