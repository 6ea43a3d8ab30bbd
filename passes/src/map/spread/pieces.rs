//! Builds one spread loop. It runs in pieces, and the reads of the next piece are under way while the owners fold.

use super::crew::{Cell, Crew, Table};
use crate::analysis::crews::{Spread, Tile};
use crate::analysis::folds::{Role, free_values};
use crate::analysis::recompute;
use crate::analysis::tiles::Facts;
use crate::rewrite::faults::{lower_check, own_id};
use crate::target::TEAM;
use hat_dialect::{Axis, Builder, For, IntPredicate, Mapping, MemoryAccess, Op, OpKind, Sign, Value};
use rustc_hash::FxHashMap;

/// A loop with fewer iterations does not repay its barriers.
const MIN_ITERATIONS: i64 = 16;
/// The iterations whose terms an owner loads together.
const RUN: i64 = 16;
/// Unless the chain has more ops than this.
const MAX_RUN_OPS: usize = 12;

/// What a thread knows of a work-item that it works for.
struct Item<'c> {
    is_active: Value<'c>,
    /// Its id, and the values from before the loop.
    mapping: Mapping<'c>,
}

struct Pieces<'a, 'c> {
    crew: &'a Crew<'c>,
    spread: &'a Spread<'c>,
    op: For<'c>,
    cells: Vec<Cell<'c>>,
    items: FxHashMap<Value<'c>, Item<'c>>,
    /// The leading reads, and for each whether all work-items make the same.
    reads: Vec<(MemoryAccess<'c>, bool)>,
    inward: Vec<(Value<'c>, Table<'c>)>,
    outward: Vec<(Value<'c>, Table<'c>)>,
    /// The iterations of each work-item, if they differ.
    lengths: Option<Table<'c>>,
}

/// The iterations after so many are done, and how many are left of the longest loop.
#[derive(Clone, Copy)]
struct Piece<'c> {
    done: Value<'c>,
    left: Value<'c>,
}

/// Builds what replaces a loop that the whole group reaches. `flags` says for which work-items it runs, and a
/// ragged loop has `lengths`, which are still 0.
pub fn build<'c>(
    crew: &Crew<'c>,
    facts: &Facts<'c>,
    spread: &Spread<'c>,
    (flags, lengths): (Table<'c>, Option<Table<'c>>),
) -> Vec<Value<'c>> {
    let (op, b) = (spread.fold.op, Builder::before(spread.fold.op.0));
    let own = Cell::of(b, crew.own);
    let is_active =
        b.if_else(Crew::is_owner(b), |b, owns| vec![if owns { flags.get(b, own) } else { b.bool(false) }])[0];
    let mut count = op.span(b);
    if let Some(lengths) = lengths {
        b.if_then(is_active, |b| lengths.set(b, own, count));
        b.barrier();
        count = crew.greatest(b, lengths);
    }
    b.if_else(b.cmp(IntPredicate::Uge, count, b.int(count.ty(), MIN_ITERATIONS)), |b, is_long| {
        if !is_long {
            return b.if_else(is_active, |b, active| {
                if active { b.copy(op.0, &mut Mapping::default()).results() } else { op.inits() }
            });
        }
        let lists: Vec<_> = spread.published(facts).into_iter().map(|value| (value, crew.list(value.ty()))).collect();
        b.if_then(is_active, |b| lists.iter().for_each(|&(value, list)| list.set(b, own, value)));
        b.barrier();
        let results = Pieces { lengths, ..Pieces::new(b, crew, facts, spread, flags, &lists) }.all(b, count, is_active);
        b.barrier();
        results
    })
}

/// Builds values under a condition. Where it fails they are zeros of the types of `like`.
fn under<'c>(
    b: Builder<'c>,
    holds: Value<'c>,
    like: &[Value<'c>],
    mut build: impl FnMut(Builder<'c>) -> Vec<Value<'c>>,
) -> Vec<Value<'c>> {
    b.if_else(holds, |b, holds| if holds { build(b) } else { like.iter().map(|value| b.zero(value.ty())).collect() })
}

impl<'a, 'c> Pieces<'a, 'c> {
    fn new(
        b: Builder<'c>,
        crew: &'a Crew<'c>,
        facts: &Facts<'c>,
        spread: &'a Spread<'c>,
        flags: Table<'c>,
        lists: &[(Value<'c>, Table<'c>)],
    ) -> Self {
        let (op, mut items) = (spread.fold.op, FxHashMap::default());
        let is_common = |read: MemoryAccess<'c>| {
            facts.is_portable(op.lower()) && [read.base, read.offset].into_iter().all(|it| Spread::is_shared(facts, it))
        };
        let reads: Vec<_> = spread.leading_reads().into_iter().map(|read| (read, is_common(read))).collect();
        // Cells of one row share its address and its guard, and those of one iteration the common reads.
        let keeps_to_rows = spread.walks_rows && reads.iter().all(|&(_, is_common)| !is_common);
        let cells = crew.cells(b, spread.walks_rows, if keeps_to_rows { TEAM } else { crew.threads });
        let ids: Vec<_> =
            crew.entry.op().find(OpKind::GlobalId).into_iter().filter(|id| id.keyword::<Axis>() == Axis::X).collect();
        let published: Vec<_> = lists.iter().map(|list| list.0).collect();
        let shared = [Role::Term, Role::Tail].into_iter().flat_map(|role| spread.fold.part(role)).flat_map(free_values);
        let shared = shared.chain([op.lower()]);
        let own: Vec<_> = shared.filter(|&value| !value.is_inside(op.0) && !Spread::is_shared(facts, value)).collect();
        for item in cells.iter().map(|cell| cell.item) {
            items.entry(item).or_insert_with(|| {
                let (cell, id, mut mapping) = (Cell::of(b, item), crew.global_id(b, item), Mapping::default());
                let is_active = flags.get(b, cell);
                ids.iter().for_each(|op| mapping.set(op.result(), id));
                if !lists.is_empty() {
                    let values =
                        under(b, is_active, &published, |b| lists.iter().map(|list| list.1.get(b, cell)).collect());
                    mapping.set_all(&published, &values);
                }
                for &value in &own {
                    recompute(b, value, &mut mapping, &|value| !Spread::is_shared(facts, value));
                }
                Item { is_active, mapping }
            });
        }
        let mut start = 0;
        let mut tables = |values: &[Value<'c>]| {
            let table = |&value: &Value<'c>| {
                let Tile { pitch, bytes } = Tile::new(value.ty(), crew.items, crew.depth);
                start += bytes;
                (value, Table { base: crew.tiles, start: start - bytes, pitch, ty: value.ty() })
            };
            values.iter().map(table).collect()
        };
        let (inward, outward) = (tables(&spread.inward), tables(&spread.outward));
        Self { crew, spread, op, cells, items, reads, inward, outward, lengths: None }
    }

    fn all(&self, b: Builder<'c>, count: Value<'c>, is_active: Value<'c>) -> Vec<Value<'c>> {
        let (ty, depth, carried) = (count.ty(), i64::from(self.crew.depth), self.op.inits().len());
        let pieces = b.add_int(b.quotient(Sign::Unsigned, b.add_int(count, -1), b.int(ty, depth)), 1);
        let inits = [self.op.inits(), self.fetch(b, Piece { done: b.zero(ty), left: count })].concat();
        let mut results =
            b.for_loop(Sign::Unsigned, [b.zero(ty), pieces, b.int(ty, 1)], &inits, |b, number, values| {
                let done = b.mul_int(number, depth);
                let piece = Piece { done, left: b.sub(count, done) };
                let length = b.min(Sign::Unsigned, piece.left, b.int(ty, depth));
                let kept = self.terms(b, piece, &values[carried..]);
                let next = self.fetch(b, Piece { done: b.add_int(done, depth), left: b.sub(piece.left, length) });
                let mut folded = values[..carried].to_vec();
                if carried > 0 || !self.spread.fold.part(Role::Chain).is_empty() {
                    b.barrier();
                    folded = b.if_else(is_active, |b, active| {
                        if active { self.chain(b, piece, length, &folded) } else { folded.clone() }
                    });
                    b.barrier();
                }
                self.tails(b, piece, kept);
                [folded, next].concat()
            });
        results.truncate(carried);
        results
    }

    /// Whether the longest loop has a cell's iteration, and the number of that.
    fn locate(&self, b: Builder<'c>, piece: Piece<'c>, cell: Cell<'c>) -> (Value<'c>, Value<'c>) {
        let within = b.resize(Sign::Unsigned, cell.iteration, piece.done.ty());
        (b.cmp(IntPredicate::Ult, within, piece.left), b.add(piece.done, within))
    }

    /// Whether a cell is to be computed, and what stands for the values from outside the body there.
    fn enter(&self, b: Builder<'c>, piece: Piece<'c>, cell: Cell<'c>) -> (Value<'c>, Mapping<'c>) {
        let (item, (exists, number)) = (&self.items[&cell.item], self.locate(b, piece, cell));
        let mut mapping = item.mapping.clone();
        mapping.set(self.op.counter(), b.add(mapping.get(self.op.lower()), number));
        let is_own = match self.lengths {
            Some(lengths) => b.cmp(IntPredicate::Ult, number, lengths.get(b, Cell::of(b, cell.item))),
            None => item.is_active,
        };
        (b.and(is_own, exists), mapping)
    }

    /// The cell that makes a read for another: the first with its iteration, if all work-items make the same.
    fn reader(&self, position: usize, is_common: bool) -> usize {
        let iteration = self.cells[position].iteration;
        self.cells.iter().position(|cell| is_common && cell.iteration == iteration).unwrap_or(position)
    }

    /// Each leading read that is made, with the position of its cell.
    fn made_reads(&self) -> impl Iterator<Item = (usize, usize)> {
        let all = (0..self.cells.len()).flat_map(|cell| (0..self.reads.len()).map(move |read| (cell, read)));
        all.filter(|&(cell, read)| self.reader(cell, self.reads[read].1) == cell)
    }

    fn fetch(&self, b: Builder<'c>, piece: Piece<'c>) -> Vec<Value<'c>> {
        let load = |(position, read): (usize, usize)| {
            let (cell, (access, is_common)) = (self.cells[position], self.reads[read]);
            let (b, (mut wanted, mut mapping)) = (b.at(access.op.location()), self.enter(b, piece, cell));
            if is_common {
                let served = self.cells.iter().filter(|other| other.iteration == cell.iteration);
                let any = served.fold(b.bool(false), |any, other| b.or(any, self.items[&other.item].is_active));
                wanted = b.and(any, self.locate(b, piece, cell).0);
            }
            let [base, offset] = [access.base, access.offset].map(|value| self.again(b, value, &mut mapping));
            under(b, wanted, &access.op.results(), |b| vec![b.read(base, offset, None, access.ty())])[0]
        };
        self.made_reads().map(load).collect()
    }

    /// A value of the body that follows from the counter by pure ops.
    fn again(&self, b: Builder<'c>, value: Value<'c>, mapping: &mut Mapping<'c>) -> Value<'c> {
        recompute(b, value, mapping, &|value| value.is_inside(self.op.0))
    }

    /// Copies ops of the body, and first the cheap values of other parts that they use. A check that fails is the
    /// fault of the work-item at `item`, or of this thread's own.
    fn copy(&self, b: Builder<'c>, ops: &[Op<'c>], mapping: &mut Mapping<'c>, item: Option<Value<'c>>) {
        for &op in ops {
            free_values(op).for_each(|value| _ = self.again(b, value, mapping));
            let copy = b.copy(op, mapping);
            for (check, item) in copy.find(OpKind::Check).into_iter().filter_map(|check| Some((check, item?))) {
                lower_check(check, |b| {
                    [self.crew.global_id(b, item), own_id(b, Axis::Y, true), own_id(b, Axis::Z, true)]
                });
            }
        }
    }

    /// Computes the terms and stages them. Gives for each cell those that its tail needs.
    fn terms(&self, b: Builder<'c>, piece: Piece<'c>, fetched: &[Value<'c>]) -> Vec<Vec<Value<'c>>> {
        let fetched: FxHashMap<_, _> = self.made_reads().zip(fetched.iter().copied()).collect();
        let (mut ops, kept) = (self.spread.fold.part(Role::Term), self.spread.fold.passed(Role::Term, Role::Tail));
        ops.retain(|&op| self.reads.iter().all(|read| read.0.op != op));
        let compute = |(position, &cell): (usize, &Cell<'c>)| {
            let (wanted, mut mapping) = self.enter(b, piece, cell);
            for (read, &(access, is_common)) in self.reads.iter().enumerate() {
                mapping.set(access.op.result(), fetched[&(self.reader(position, is_common), read)]);
            }
            under(b, wanted, &kept, |b| {
                self.copy(b, &ops, &mut mapping, Some(cell.item));
                self.inward.iter().for_each(|&(value, table)| table.set(b, cell, mapping.get(value)));
                mapping.get_all(&kept)
            })
        };
        self.cells.iter().enumerate().map(compute).collect()
    }

    /// The owner's fold over the `length` terms of a piece.
    fn chain(&self, b: Builder<'c>, piece: Piece<'c>, length: Value<'c>, inits: &[Value<'c>]) -> Vec<Value<'c>> {
        let (ty, ops) = (length.ty(), self.spread.fold.part(Role::Chain));
        let own_left = || b.span(Sign::Unsigned, piece.done, self.op.span(b));
        let length = if self.spread.is_ragged { b.min(Sign::Unsigned, length, own_left()) } else { length };
        let start = b.add(self.op.lower(), piece.done);
        let run = |b: Builder<'c>, first: Value<'c>, count: i64, carried: &[Value<'c>]| {
            let cells: Vec<_> =
                (0..count).map(|at| Cell { item: self.crew.own, iteration: b.add_int(first, at) }).collect();
            let terms: Vec<Vec<_>> =
                cells.iter().map(|&cell| self.inward.iter().map(|staged| staged.1.get(b, cell)).collect()).collect();
            cells.into_iter().zip(terms).fold(carried.to_vec(), |carried, (cell, terms)| {
                let mut mapping = Mapping::default();
                mapping.set(self.op.counter(), b.add(start, cell.iteration));
                mapping.set_all(&self.op.carried(), &carried);
                mapping.set_all(&self.spread.inward, &terms);
                self.copy(b, &ops, &mut mapping, None);
                self.outward.iter().for_each(|&(value, table)| table.set(b, cell, mapping.get(value)));
                self.op
                    .body()
                    .terminator()
                    .operands()
                    .into_iter()
                    .map(|value| self.again(b, value, &mut mapping))
                    .collect()
            })
        };
        let (mut done, mut values) = (b.zero(ty), inits.to_vec());
        if ops.iter().map(|op| op.walk().len()).sum::<usize>() <= MAX_RUN_OPS {
            let whole = b.and(length, b.int(ty, -RUN));
            values = b.for_loop(Sign::Unsigned, [done, whole, b.int(ty, RUN)], &values, |b, first, carried| {
                run(b, first, RUN, carried)
            });
            done = whole;
        }
        b.for_loop(Sign::Unsigned, [done, length, b.int(ty, 1)], &values, |b, first, carried| run(b, first, 1, carried))
    }

    fn tails(&self, b: Builder<'c>, piece: Piece<'c>, kept: Vec<Vec<Value<'c>>>) {
        let (ops, terms) = (self.spread.fold.part(Role::Tail), self.spread.fold.passed(Role::Term, Role::Tail));
        for (&cell, kept) in self.cells.iter().zip(kept).filter(|_| !ops.is_empty()) {
            let (wanted, mut mapping) = self.enter(b, piece, cell);
            mapping.set_all(&terms, &kept);
            b.if_then(wanted, |b| {
                self.outward.iter().for_each(|&(value, table)| mapping.set(value, table.get(b, cell)));
                self.copy(b, &ops, &mut mapping, Some(cell.item));
            });
        }
    }
}
