//! Builds the tiled loop. The loads of the next tile are issued before the work on this one, and wait in registers.

use crate::analysis::recompute;
use crate::analysis::tiles::{Candidate, Read, Sharing, Tiling, common_start};
use crate::rewrite::loads::read_inside;
use crate::rewrite::{faults, guards};
use hat_dialect::{Axis, Builder, Entry, For, IntPredicate, Mapping, Op, OpKind, Sign, Space, Value};
use hat_runtime::Grouping;

/// A tile's iterations are written out if that makes at most this many ops.
const MAX_UNROLLED_OPS: usize = 400;

struct Tiler<'a, 'c> {
    op: For<'c>,
    reads: &'a [Read<'c>],
    tiling: &'a Tiling,
    tiles: Vec<Value<'c>>,
    /// Every op that gives an id along x or y.
    ids: Vec<Op<'c>>,
    /// The thread's position in the group. It is the same for all its work-items, which after widening load once.
    thread: Value<'c>,
}

/// One element of a tile, as one thread loads it.
struct Element<'c> {
    /// Its position in the tile.
    slot: Value<'c>,
    /// The iteration within the tile and the work-item within the group that read it.
    iteration: Value<'c>,
    item: [Value<'c>; 2],
    /// Whether the tile has it, where the threads do not divide the tile.
    exists: Value<'c>,
}

pub fn rewrite<'c>(entry: Entry<'c>, Candidate { op, reads, has_idle_groups }: Candidate<'c>, tiling: &Tiling) {
    // A group always has a real work-item, so what all of them do first may be done by the others too.
    let common = common_start(entry);
    if entry.grouping() == Grouping::Free {
        guards::guard_launch(entry, |b| b.bool(true));
        entry.set_grouping(Grouping::Padded);
    }
    let flag = has_idle_groups.then(|| flag_arrival(entry, op.0));
    guards::lift(op.0, |early| early.is_pure() || early.kind() == OpKind::Alloc || common.contains(&early));
    if let Some(flag) = flag {
        let b = Builder::before(op.0);
        b.barrier();
        let arrived = b.read(flag, b.index(0), None, b.ir().int(32));
        op.0.set_operand(1, b.select(b.cmp(IntPredicate::Ne, arrived, b.zero(arrived.ty())), op.upper(), op.lower()));
    }

    // The copies of the body leave these out, and read the tiles outside all branches.
    for staging in reads.iter().flat_map(Read::on_the_way).filter(|staging| staging.parent() != Some(op.0)) {
        let branch = staging.ancestors().find(|outer| outer.parent() == Some(op.0)).expect("it is in the loop");
        Builder::before(branch).take(staging);
    }

    let (b, top) = (Builder::before(op.0), Builder::at_start(entry.0.body()).at(op.0.location()));
    let is_id = |op: &Op| op.kind().is_id() && op.keyword::<Axis>() != Axis::Z;
    let [x, y] = [Axis::X, Axis::Y].map(|axis| {
        let position =
            b.quotient(Sign::Unsigned, b.geometry(OpKind::LocalId, axis), b.index(tiling.width[axis as usize].into()));
        b.resize(Sign::Unsigned, position, b.ir().int(32))
    });
    let tiler = Tiler {
        op,
        reads: &reads,
        tiling,
        tiles: reads.iter().map(|read| top.alloc(tiling.tile_bytes(read), Space::Threadgroup)).collect(),
        ids: entry.op().walk().into_iter().filter(is_id).collect(),
        thread: b.add(b.mul_int(y, (tiling.group[0] / tiling.width[0]).into()), x),
    };
    op.0.replace(&tiler.build(b));
}

/// A word of threadgroup memory that is not 0 once any work-item of the group has arrived at an op.
fn flag_arrival<'c>(entry: Entry<'c>, op: Op<'c>) -> Value<'c> {
    op.remark("a group in which no work-item reaches this loop skips it");
    let (top, b, word) = (Builder::at_start(entry.0.body()).at(op.location()), Builder::before(op), op.ir().int(32));
    let flag = faults::defined(top.alloc(word.size(), Space::Threadgroup));
    top.write(flag, top.index(0), None, top.zero(word));
    top.barrier();
    b.write(flag, b.index(0), None, b.int(word, 1));
    flag
}

impl<'c> Tiler<'_, 'c> {
    fn build(&self, b: Builder<'c>) -> Vec<Value<'c>> {
        let (op, ty, depth) = (self.op, self.op.counter().ty(), i64::from(self.tiling.depth));
        let count = op.span(b);
        let (rest, carried) = (b.and(count, b.int(ty, depth - 1)), op.inits().len());
        let whole = b.sub(count, rest);
        let inits = [op.inits(), self.fetch(b, op.lower())].concat();
        let results = b.for_loop(Sign::Unsigned, [b.zero(ty), whole, b.int(ty, depth)], &inits, |b, done, values| {
            let start = b.add(op.lower(), done);
            self.stash(b, &values[carried..]);
            let next = self.fetch(b, b.add_int(start, depth));
            let values = if op.body().walk().len() * depth as usize <= MAX_UNROLLED_OPS {
                (0..depth).fold(values[..carried].to_vec(), |values, within| {
                    self.iteration(b, start, b.int(ty, within), &values)
                })
            } else {
                self.iterations(b, start, b.int(ty, depth), &values[..carried])
            };
            b.barrier();
            [values, next].concat()
        });
        self.stash(b, &results[carried..]);
        self.iterations(b, b.add(op.lower(), whole), rest, &results[..carried])
    }

    /// The elements of a tile that this thread loads. Neighbouring threads take neighbours in device memory.
    fn elements(&self, b: Builder<'c>, read: &Read<'c>) -> Vec<Element<'c>> {
        let (tile, threads, ty) = (self.tiling.tile(read), self.tiling.threads(), self.thread.ty());
        let (total, zero) = (tile.lines * tile.length, b.zero(ty));
        let element = |load: u32| {
            let number = b.add_int(self.thread, (load * threads).into());
            let exists = if (load + 1) * threads <= total {
                b.bool(true)
            } else {
                b.cmp(IntPredicate::Ult, number, b.int(ty, total.into()))
            };
            // The quotient and remainder of `number`, as the thread's plus a constant if they can be.
            let split = |by: u32| {
                let (dividend, more) =
                    if threads.is_multiple_of(by) { (self.thread, load * threads / by) } else { (number, 0) };
                let by = b.int(ty, by.into());
                (
                    b.add_int(b.quotient(Sign::Unsigned, dividend, by), more.into()),
                    b.remainder(Sign::Unsigned, dividend, by),
                )
            };
            match read.sharing {
                Sharing::All => Element { slot: number, iteration: number, item: [zero; 2], exists },
                Sharing::Window(is_backwards) => {
                    let iteration = if is_backwards { b.int(ty, (self.tiling.depth - 1).into()) } else { zero };
                    Element { slot: number, iteration, item: [number, zero], exists }
                }
                Sharing::Along(axis, neighbours) => {
                    let (major, minor) = split(if neighbours { tile.length } else { tile.lines });
                    let (iteration, along) = if neighbours { (major, minor) } else { (minor, major) };
                    let item = if axis == Axis::X { [along, zero] } else { [zero, along] };
                    Element { slot: b.add(b.mul_int(iteration, tile.pitch.into()), along), iteration, item, exists }
                }
            }
        };
        (0..self.tiling.loads(tile)).map(element).collect()
    }

    /// Loads this thread's elements of the tiles that begin at the counter value `start`.
    fn fetch(&self, b: Builder<'c>, start: Value<'c>) -> Vec<Value<'c>> {
        let (mut values, index) = (Vec::new(), b.ir().index());
        for read in self.reads {
            let b = b.at(read.access.op.location());
            for element in self.elements(b, read) {
                let mut mapping = Mapping::default();
                mapping.set(self.op.counter(), b.add(start, b.resize(Sign::Unsigned, element.iteration, start.ty())));
                for id in &self.ids {
                    let axis = id.keyword::<Axis>();
                    let local = b.resize(Sign::Unsigned, element.item[axis as usize], index);
                    let origin =
                        || b.mul_int(b.geometry(OpKind::GroupId, axis), self.tiling.group[axis as usize].into());
                    mapping
                        .set(id.result(), if id.kind() == OpKind::GlobalId { b.add(origin(), local) } else { local });
                }
                let address = [read.access.base, read.access.offset]
                    .map(|value| recompute(b, value, &mut mapping, &|value| value.op().is_some_and(Op::is_pure)));
                values.push(read_inside(b, read.buffer, address, read.access.ty(), element.exists));
            }
        }
        values
    }

    /// Stores what [`Self::fetch`] loaded, and waits for the other threads to do so.
    fn stash(&self, b: Builder<'c>, values: &[Value<'c>]) {
        let mut values = values.iter();
        for (read, &tile) in self.reads.iter().zip(&self.tiles) {
            for (element, &value) in self.elements(b, read).into_iter().zip(values.by_ref()) {
                let mut mapping = Mapping::default();
                mapping.set(read.access.op.result(), value);
                let value = recompute(b, read.staged, &mut mapping, &|value| value.is_inside(self.op.0));
                let offset =
                    b.mul_int(b.value(OpKind::InRange, &[element.slot], b.ir().index()), value.ty().size() as i64);
                match element.exists.as_int() {
                    Some(_) => _ = b.write(tile, offset, None, value),
                    None => b.if_then(element.exists, |b| _ = b.write(tile, offset, None, value)),
                }
            }
        }
        b.barrier();
    }

    fn iterations(&self, b: Builder<'c>, start: Value<'c>, count: Value<'c>, values: &[Value<'c>]) -> Vec<Value<'c>> {
        let bounds = [b.zero(count.ty()), count, b.int(count.ty(), 1)];
        b.for_loop(Sign::Unsigned, bounds, values, |b, within, values| self.iteration(b, start, within, values))
    }

    /// The old body, on the tiles.
    fn iteration(&self, b: Builder<'c>, start: Value<'c>, within: Value<'c>, values: &[Value<'c>]) -> Vec<Value<'c>> {
        let mut mapping = Mapping::default();
        mapping.set(self.op.counter(), b.add(start, within));
        mapping.set_all(&self.op.carried(), values);
        let (line, mut skipped) = (b.resize(Sign::Unsigned, within, b.ir().index()), Vec::new());
        for (read, &tile) in self.reads.iter().zip(&self.tiles) {
            let slot = match read.sharing {
                Sharing::All => line,
                Sharing::Window(false) => b.add(b.geometry(OpKind::LocalId, Axis::X), line),
                Sharing::Window(true) => {
                    b.sub(b.add_int(b.geometry(OpKind::LocalId, Axis::X), (self.tiling.depth - 1).into()), line)
                }
                Sharing::Along(axis, _) => {
                    b.add(b.geometry(OpKind::LocalId, axis), b.mul_int(line, self.tiling.tile(read).pitch.into()))
                }
            };
            let (b, ty) = (b.at(read.access.op.location()), read.staged.ty());
            mapping.set(read.staged, b.read(tile, b.mul_int(slot, ty.size() as i64), None, ty));
            skipped.extend(read.on_the_way());
        }
        for op in self.op.body().body().into_iter().filter(|op| !skipped.contains(op)) {
            b.copy(op, &mut mapping);
        }
        mapping.get_all(&self.op.body().terminator().operands())
    }
}
