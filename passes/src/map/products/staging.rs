//! Fills a thread's pieces of one tile. Factors past the last iteration become zero.
//!
//! Pieces that are dense and aligned in their array are copied while the thread goes on. Those that are only dense are
//! cut out of two aligned loads. Any others are read element by element. Where a thread can tell before the loop where its
//! pieces lie, it tests nothing for them.

use super::{Block, anew, index};
use crate::analysis::products::{Dense, Factor};
use hat_dialect::IntPredicate::{Eq, Ne, Sge, Ult};
use hat_dialect::Sign::{Signed, Unsigned};
use hat_dialect::{Axis, Builder, Mapping, OpKind, Tile, Value};

const PIECE: i64 = Tile::PIECE as i64;
const PIECES_IN_LINE: u32 = Tile::LINE / Tile::PIECE;
/// The unaligned pieces that a thread has registers for.
const IN_FLIGHT: usize = 4;

/// One factor throughout the loop.
pub struct Stager<'a, 'c> {
    pub block: &'a Block<'c>,
    pub factor: &'a Factor<'c>,
    pub tile: Tile,
    /// The counter of the source's loop, its first value, and the number of iterations and of tiles.
    pub counter: Value<'c>,
    pub lower: Value<'c>,
    pub span: Value<'c>,
    pub count: Value<'c>,
}

/// The pieces of the first tiles, as far as they are whole, evenly spaced, equally aligned and clear of their array's end.
///
/// One that starts past that end is for no work-item that runs, and repeats another.
pub struct Course<'c> {
    tiles: Value<'c>,
    /// The offset of the first, and the distances to each of the thread's pieces and to the next tile.
    first: Value<'c>,
    distances: Vec<Value<'c>>,
    to_next_tile: Value<'c>,
}

/// One tile of it.
struct Stage<'a, 'c> {
    block: &'a Block<'c>,
    factor: &'a Factor<'c>,
    tile: Tile,
    /// The tile's offset in threadgroup memory.
    start: Value<'c>,
    counter: Value<'c>,
    /// The counter's value for the tile's first iteration.
    first: Value<'c>,
    /// The iterations that the tile has.
    left: Value<'c>,
}

/// The row or column, and the iteration, of a piece's first element.
#[derive(Clone, Copy)]
struct Piece<'c> {
    position: Value<'c>,
    k: Value<'c>,
}

/// A piece that is dense in its array.
struct Run<'c> {
    to: Value<'c>,
    from: Value<'c>,
    /// How much of it is for iterations that run.
    bytes: Value<'c>,
}

impl<'c> Stager<'_, 'c> {
    fn stage(&self, b: Builder<'c>, number: Value<'c>, start: Value<'c>) -> Stage<'_, 'c> {
        let depth = i64::from(self.tile.depth());
        let done = b.mul_int(number, depth);
        let left = b.resize(Unsigned, b.min(Unsigned, b.sub(self.span, done), b.int(done.ty(), depth)), start.ty());
        let Self { block, factor, tile, counter, .. } = *self;
        Stage { block, factor, tile, start, counter, first: b.add(self.lower, done), left }
    }

    /// The base of the array, and its size in bytes.
    fn array(&self, b: Builder<'c>) -> [Value<'c>; 2] {
        let length = b.value(OpKind::Length, &[self.factor.read.buffer], b.ir().index());
        let base = anew(b, self.factor.read.access.base, &mut Mapping::default());
        [base, b.mul_int(length, self.tile.element.size().into())]
    }

    fn has_runs(&self) -> bool {
        self.factor.dense == Dense::Iterations || self.tile.is_transposed
    }

    /// Looks at the first two tiles and the last whole one. A linear subscript has not wrapped if those are in line.
    pub fn course(&self, b: Builder<'c>) -> Option<Course<'c>> {
        (self.has_runs() && self.factor.is_linear).then_some(())?;
        let (whole, zero) = (b.shr(Unsigned, self.span, self.tile.depth().ilog2()), b.zero(b.ir().int(32)));
        let (last, [_, end]) = (b.add_int(whole, -1), self.array(b));
        let [firsts, seconds, lasts] = [b.zero(whole.ty()), b.int(whole.ty(), 1), last].map(|number| {
            let stage = self.stage(b, number, zero);
            stage.pieces(b).into_iter().map(|piece| stage.source(b, piece)).collect::<Vec<_>>()
        });
        let (first, to_next_tile) = (firsts[0], b.sub(seconds[0], firsts[0]));
        let to_next_piece = b.sub(firsts.get(1).copied().unwrap_or(first), first);
        let distance = |round: usize| b.mul_int(to_next_piece, round as i64);
        let is_small = |value| b.cmp(Ult, value, b.index(1 << 31));
        let mut tests = vec![is_aligned(b, b.or(to_next_piece, to_next_tile)), b.cmp(Sge, first, b.index(0))];
        tests.extend([to_next_piece, distance(firsts.len() - 1), to_next_tile, index(b, last)].map(is_small));
        for (round, ((&early, &second), &late)) in firsts.iter().zip(&seconds).zip(&lasts).enumerate() {
            let expected = [
                (early, b.add(first, distance(round))),
                (second, b.add(early, to_next_tile)),
                (late, b.add(early, b.mul(to_next_tile, index(b, last)))),
            ];
            tests.extend(expected.map(|(found, expected)| b.cmp(Eq, found, expected)));
        }
        let holds = tests.into_iter().fold(b.bool(true), |all, test| b.and(all, test));

        let if_inside = |round: usize, value| b.select(b.cmp(Ult, firsts[round], end), value, b.index(0));
        let narrowed = |value| b.resize(Unsigned, value, zero.ty());
        let distances: Vec<_> = (0..firsts.len()).map(|round| narrowed(if_inside(round, distance(round)))).collect();
        let (first, to_next_tile) = (if_inside(0, first), if_inside(0, to_next_tile));
        let farthest = distances.iter().fold(zero, |most, &next| b.max(Unsigned, most, next));
        let reach = (b.add(first, index(b, farthest)), to_next_tile);
        let tiles = b.min(Unsigned, index(b, whole), tiles_inside(b, reach, end));
        let tiles = b.select(holds, b.resize(Unsigned, tiles, whole.ty()), b.zero(whole.ty()));
        Some(Course { tiles, first, distances, to_next_tile: narrowed(to_next_tile) })
    }

    /// Fills the tile with this number, if there is one, at an offset in threadgroup memory.
    pub fn build(&self, b: Builder<'c>, number: Value<'c>, start: Value<'c>, course: Option<&Course<'c>>) {
        let b = b.at(self.factor.read.access.op.location());
        let (stage, [base, end]) = (self.stage(b, number, start), self.array(b));
        let with_care = |b: Builder<'c>| {
            b.if_then(b.cmp(Ult, number, self.count), |b| match self.has_runs() {
                true => stage.fill(b, base, end),
                false => stage.gather(b, base, end),
            });
        };
        let Some(course) = course else { return with_care(b) };
        b.if_else(b.cmp(Ult, number, course.tiles), |b, is_on_course| {
            if !is_on_course {
                with_care(b);
                return Vec::new();
            }
            stage.follow(b, course, index(b, number), base);
            Vec::new()
        });
    }
}

/// For how many tiles the aligned loads for a piece, which starts at one offset and gains another, stay in their array.
fn tiles_inside<'c>(b: Builder<'c>, (start, gain): (Value<'c>, Value<'c>), end: Value<'c>) -> Value<'c> {
    let (first_end, gain) = (floor(b, b.add_int(start, 2 * PIECE - 1)), b.max(Unsigned, gain, b.index(1)));
    b.quotient(Unsigned, b.span(Unsigned, first_end, b.add(end, gain)), gain)
}

fn floor<'c>(b: Builder<'c>, offset: Value<'c>) -> Value<'c> {
    b.and(offset, b.index(-PIECE))
}

fn read_quad<'c>(b: Builder<'c>, base: Value<'c>, offset: Value<'c>) -> Value<'c> {
    let quad = b.read(base, offset, None, b.ir().int(32).vector(4));
    quad.op().inspect(|read| read.set_attr("align", b.ir().i64_attr(PIECE)));
    quad
}

fn is_aligned<'c>(b: Builder<'c>, offset: Value<'c>) -> Value<'c> {
    b.cmp(Eq, b.and(offset, b.index(PIECE - 1)), b.index(0))
}

impl<'c> Stage<'_, 'c> {
    fn follow(&self, b: Builder<'c>, course: &Course<'c>, number: Value<'c>, base: Value<'c>) {
        let start = b.add(floor(b, course.first), b.mul(index(b, course.to_next_tile), number));
        let places = self.pieces(b).into_iter().map(|piece| self.destination(b, piece));
        let sources = course.distances.iter().map(|&distance| b.add(start, index(b, distance)));
        let (pieces, bytes): (Vec<_>, _) = (places.zip(sources).collect(), b.int(self.left.ty(), PIECE));
        b.if_else(is_aligned(b, course.first), |b, is_aligned| {
            if is_aligned {
                for &(to, from) in &pieces {
                    b.op(OpKind::CopyBytes, &[self.block.memory, to, base, from, bytes], &[], &[]);
                }
                return Vec::new();
            }
            for some in pieces.chunks(IN_FLIGHT) {
                let around = |&(_, from): &(_, _)| [0, PIECE].map(|by| read_quad(b, base, b.add_int(from, by)));
                for (&(to, _), quads) in some.iter().zip(some.iter().map(around).collect::<Vec<_>>()) {
                    self.write(b, to, &cut(b, &Run { to, from: course.first, bytes }, quads));
                }
            }
            Vec::new()
        });
    }

    fn fill(&self, b: Builder<'c>, base: Value<'c>, end: Value<'c>) {
        let runs: Vec<_> = self.pieces(b).into_iter().map(|piece| self.run(b, piece)).collect();
        let all_offsets = runs.iter().fold(b.index(0), |all, run| b.or(all, run.from));
        b.if_else(is_aligned(b, all_offsets), |b, is_aligned| {
            match is_aligned {
                true => runs.iter().for_each(|run| self.copy(b, run, base, end)),
                false => self.realign(b, &runs, base, end),
            }
            Vec::new()
        });
    }

    /// The pieces of a thread.
    fn count(&self) -> u32 {
        self.tile.extent * PIECES_IN_LINE / self.block.tiles.threads()
    }

    /// The elements of a piece.
    fn length(&self) -> u32 {
        Tile::PIECE / self.tile.element.size()
    }

    fn pieces(&self, b: Builder<'c>) -> Vec<Piece<'c>> {
        (0..self.count()).map(|round| self.piece(b, b.int(self.left.ty(), round.into()))).collect()
    }

    /// Neighbouring threads take neighbours in the array, and a thread's own pieces are evenly spaced.
    fn piece(&self, b: Builder<'c>, round: Value<'c>) -> Piece<'c> {
        let (thread, threads) = (self.block.thread, self.block.tiles.threads());
        let low = |value: Value<'c>, power: u32| b.and(value, b.int(value.ty(), (power - 1).into()));
        let high = |value, power: u32| b.shr(Unsigned, value, power.ilog2());
        if self.factor.dense == Dense::Items && !self.tile.is_transposed {
            let number = b.add(thread, b.mul_int(round, threads.into()));
            let k = b.mul_int(high(number, self.tile.extent), self.length().into());
            return Piece { position: low(number, self.tile.extent), k };
        }
        let in_row = if self.tile.is_transposed { self.tile.extent / self.length() } else { PIECES_IN_LINE };
        let row = b.add(high(thread, in_row), b.mul_int(round, (threads / in_row).into()));
        let within = b.mul_int(low(thread, in_row), self.length().into());
        if self.tile.is_transposed { Piece { position: within, k: row } } else { Piece { position: row, k: within } }
    }

    fn source(&self, b: Builder<'c>, Piece { position, k }: Piece<'c>) -> Value<'c> {
        let mut mapping = Mapping::default();
        mapping.set(self.counter, b.add(self.first, b.resize(Unsigned, k, self.first.ty())));
        for id in &self.block.ids {
            let axis = id.keyword::<Axis>();
            let origin = self.block.origin[axis as usize];
            mapping.set(id.result(), index(b, if axis == self.factor.axis { b.add(origin, position) } else { origin }));
        }
        anew(b, self.factor.read.access.offset, &mut mapping)
    }

    fn destination(&self, b: Builder<'c>, piece: Piece<'c>) -> Value<'c> {
        index(b, b.add(self.start, self.tile.offset(b, piece.position, piece.k)))
    }

    fn run(&self, b: Builder<'c>, piece: Piece<'c>) -> Run<'c> {
        let word = |value| b.int(self.left.ty(), value);
        let bytes = match self.tile.is_transposed {
            true => b.select(b.cmp(Ult, piece.k, self.left), word(PIECE), word(0)),
            false => {
                let ahead = b.mul_int(b.span(Unsigned, piece.k, self.left), self.tile.element.size().into());
                b.min(Unsigned, ahead, word(PIECE))
            }
        };
        Run { to: self.destination(b, piece), from: self.source(b, piece), bytes }
    }

    fn copy(&self, b: Builder<'c>, run: &Run<'c>, base: Value<'c>, end: Value<'c>) {
        let bytes = b.min(Unsigned, b.span(Unsigned, run.from, end), index(b, run.bytes));
        let operands = [self.block.memory, run.to, base, run.from, b.resize(Unsigned, bytes, run.bytes.ty())];
        b.op(OpKind::CopyBytes, &operands, &[], &[]);
    }

    fn write(&self, b: Builder<'c>, to: Value<'c>, parts: &[Value<'c>]) {
        b.write(self.block.memory, to, None, b.vector_of(parts)).set_attr("align", b.ir().i64_attr(PIECE));
    }

    /// A thread whose loads would meet the end of the array goes by elements.
    fn realign(&self, b: Builder<'c>, runs: &[Run<'c>], base: Value<'c>, end: Value<'c>) {
        let starts: Vec<_> = runs.iter().map(|run| floor(b, run.from)).collect();
        let is_near_end = |&start: &Value<'c>| b.cmp(Ult, b.sub(end, start), b.index(2 * PIECE));
        b.if_else(starts.iter().map(is_near_end).fold(b.bool(false), |any, next| b.or(any, next)), |b, meets_end| {
            if meets_end {
                self.gather(b, base, end);
                return Vec::new();
            }
            let load = |offset| {
                b.if_else(b.cmp(Ult, offset, end), |b, exists| {
                    vec![if exists { read_quad(b, base, offset) } else { b.zero(b.ir().int(32).vector(4)) }]
                })[0]
            };
            let loaded: Vec<_> = starts.iter().map(|&start| [load(start), load(b.add_int(start, PIECE))]).collect();
            runs.iter().zip(loaded).for_each(|(run, quads)| self.write(b, run.to, &cut(b, run, quads)));
            Vec::new()
        });
    }

    fn gather(&self, b: Builder<'c>, base: Value<'c>, end: Value<'c>) {
        let (word, ty) = (self.left.ty(), b.ir().int(8 * self.tile.element.size()));
        b.for_loop(Signed, [0, self.count(), 1].map(|bound| b.int(word, bound.into())), &[], |b, round, _| {
            let piece = self.piece(b, round);
            let element = |next: u32| {
                let own = match self.tile.is_transposed {
                    true => Piece { position: b.add_int(piece.position, next.into()), ..piece },
                    false => Piece { k: b.add_int(piece.k, next.into()), ..piece },
                };
                let offset = self.source(b, own);
                let exists = b.and(b.cmp(Ult, own.k, self.left), b.cmp(Ult, offset, end));
                b.if_else(exists, |b, exists| vec![if exists { b.read(base, offset, None, ty) } else { b.zero(ty) }])[0]
            };
            self.write(b, self.destination(b, piece), &(0..self.length()).map(element).collect::<Vec<_>>());
            Vec::new()
        });
    }
}

/// The four words of a run, from the eight around it.
fn cut<'c>(b: Builder<'c>, run: &Run<'c>, quads: [Value<'c>; 2]) -> Vec<Value<'c>> {
    let (word, long) = (run.bytes.ty(), b.ir().int(64));
    let bits = |mask| b.and(b.resize(Unsigned, run.from, word), b.int(word, mask));
    let mut words: Vec<_> = (0..8).map(|lane| b.lane(quads[lane as usize / 4], lane % 4)).collect();
    for skipped in [2, 1] {
        let skips = b.cmp(Ne, bits(4 * skipped as i64), b.zero(word));
        words = words.windows(skipped + 1).map(|some| b.select(skips, some[skipped], some[0])).collect();
    }
    let wide = |value| b.resize(Unsigned, value, long);
    let cut = |(position, pair): (i64, &[Value<'c>])| {
        let whole = b.binary(OpKind::ShRUI, b.or(wide(pair[0]), b.shl(wide(pair[1]), 32)), wide(b.shl(bits(3), 3)));
        let kept = b.min(Unsigned, b.span(Unsigned, b.int(word, 4 * position), run.bytes), b.int(word, 4));
        let mask = b.add_int(b.binary(OpKind::ShLI, b.int(long, 1), wide(b.shl(kept, 3))), -1);
        b.resize(Unsigned, b.and(whole, mask), word)
    };
    (0..).zip(words.windows(2)).map(cut).collect()
}
