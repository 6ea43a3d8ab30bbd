//! The threads of a group, and the threadgroup memory through which they work for its work-items.

use crate::rewrite::faults;
use hat_dialect::{Axis, Builder, Entry, IntPredicate, Op, OpKind, Sign, Space, Type, Value};

pub struct Crew<'c> {
    pub entry: Entry<'c>,
    pub threads: u32,
    pub items: u32,
    /// The iterations of one piece of a loop.
    pub depth: u32,
    /// The memory of the tiles, which each loop has in its turn.
    pub tiles: Value<'c>,
    /// The thread's position in the crew, and that of the work-item which it owns if it is an owner. Both are `i32`.
    thread: Value<'c>,
    pub own: Value<'c>,
}

/// One iteration of one work-item, by their positions in the piece and in the group.
#[derive(Clone, Copy)]
pub struct Cell<'c> {
    pub item: Value<'c>,
    pub iteration: Value<'c>,
}

/// Memory with a scalar at each of some offsets. Truth values take a byte.
#[derive(Clone, Copy)]
pub struct Table<'c> {
    pub base: Value<'c>,
    pub start: u64,
    /// The bytes from one work-item to the next.
    pub pitch: u64,
    pub ty: Type<'c>,
}

impl<'c> Table<'c> {
    fn offset(self, b: Builder<'c>, Cell { item, iteration }: Cell<'c>) -> Value<'c> {
        let scaled = |position, by: u64| b.mul_int(b.resize(Sign::Unsigned, position, b.ir().index()), by as i64);
        b.add_int(b.add(scaled(item, self.pitch), scaled(iteration, self.ty.size())), self.start as i64)
    }

    pub fn get(self, b: Builder<'c>, cell: Cell<'c>) -> Value<'c> {
        if !self.ty.is_bool() {
            return b.read(self.base, self.offset(b, cell), None, self.ty);
        }
        let byte = b.read(self.base, self.offset(b, cell), None, b.ir().int(8));
        b.cmp(IntPredicate::Ne, byte, b.zero(byte.ty()))
    }

    pub fn set(self, b: Builder<'c>, cell: Cell<'c>, value: Value<'c>) {
        let stored = if self.ty.is_bool() { b.resize(Sign::Unsigned, value, b.ir().int(8)) } else { value };
        b.write(self.base, self.offset(b, cell), None, stored);
    }
}

impl<'c> Cell<'c> {
    /// The only cell that a work-item has in a list.
    pub fn of(b: Builder<'c>, item: Value<'c>) -> Self {
        Self { item, iteration: b.zero(item.ty()) }
    }
}

impl<'c> Crew<'c> {
    pub fn new(entry: Entry<'c>, b: Builder<'c>, [threads, items, depth]: [u32; 3], tiles: Value<'c>) -> Self {
        let [own, layer] =
            [Axis::X, Axis::Z].map(|axis| b.resize(Sign::Unsigned, b.geometry(OpKind::LocalId, axis), b.ir().int(32)));
        Self { entry, threads, items, depth, tiles, thread: b.add(b.mul_int(layer, items.into()), own), own }
    }

    pub fn is_owner(b: Builder<'c>) -> Value<'c> {
        b.cmp(IntPredicate::Eq, b.geometry(OpKind::LocalId, Axis::Z), b.index(0))
    }

    /// New memory with a value for each work-item.
    pub fn list(&self, ty: Type<'c>) -> Table<'c> {
        let base = Builder::at_start(self.entry.0.body()).alloc(ty.size() * u64::from(self.items), Space::Threadgroup);
        Table { base, start: 0, pitch: ty.size(), ty }
    }

    /// A list that is cleared at `top`, before anything can fault, so that the crew does nothing for a work-item whose
    /// owner has failed a check.
    pub fn cleared_list(&self, top: Builder<'c>, ty: Type<'c>) -> Table<'c> {
        let list = self.list(ty);
        faults::defined(list.base);
        top.if_then(Self::is_owner(top), |b| list.set(b, Cell::of(b, self.own), b.zero(ty)));
        list
    }

    /// Gives a list of which work-items have arrived at an op.
    pub fn flag_arrival(&self, top: Builder<'c>, op: Op<'c>) -> Table<'c> {
        let (flags, b) = (self.cleared_list(top, top.ir().bool()), Builder::before(op));
        flags.set(b, Cell::of(b, self.own), b.bool(true));
        flags
    }

    /// The greatest of a list of unsigned integers.
    pub fn greatest(&self, b: Builder<'c>, list: Table<'c>) -> Value<'c> {
        let bounds = [0, self.items, 1].map(|bound| b.int(self.own.ty(), bound.into()));
        b.for_loop(Sign::Unsigned, bounds, &[b.zero(list.ty)], |b, item, so_far| {
            vec![b.max(Sign::Unsigned, so_far[0], list.get(b, Cell::of(b, item)))]
        })[0]
    }

    /// This thread's cells of a piece. Neighbouring threads take neighbouring iterations, or neighbouring work-items,
    /// up to `most` of them.
    pub fn cells(&self, b: Builder<'c>, along_rows: bool, most: u32) -> Vec<Cell<'c>> {
        let (lines, length) = if along_rows { (self.items, self.depth) } else { (self.depth, self.items) };
        let (ty, abreast) = (self.thread.ty(), length.min(self.threads).min(most.max(self.threads / lines)));
        let (first, within) = match b.int(ty, abreast.into()) {
            _ if abreast == self.threads => (b.zero(ty), self.thread),
            by => (b.quotient(Sign::Unsigned, self.thread, by), b.remainder(Sign::Unsigned, self.thread, by)),
        };
        // Equal positions are one value, so that what depends on them alone is built once.
        let positions = |start, end: u32, step: u32| -> Vec<_> {
            (0..end).step_by(step as usize).map(|more| b.add_int(start, more.into())).collect()
        };
        let (majors, minors) = (positions(first, lines, self.threads / abreast), positions(within, length, abreast));
        let cell = |major, minor| {
            if along_rows { Cell { item: major, iteration: minor } } else { Cell { item: minor, iteration: major } }
        };
        majors.iter().flat_map(|&major| minors.iter().map(move |&minor| cell(major, minor))).collect()
    }

    /// The global id along x of a work-item of the group.
    pub fn global_id(&self, b: Builder<'c>, item: Value<'c>) -> Value<'c> {
        let origin = b.mul_int(b.geometry(OpKind::GroupId, Axis::X), self.items.into());
        b.add(origin, b.resize(Sign::Unsigned, item, origin.ty()))
    }
}
