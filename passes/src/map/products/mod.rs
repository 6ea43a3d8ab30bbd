//! `hat-map-products`: runs a kernel's product on the matrix units, and maps the rest to the same threads.
//!
//! The loop only reads arrays that nothing writes, so the whole group runs it first, whatever guards it. Tiles of both
//! factors go through threadgroup memory, two ahead of the one in use, and the sums end up there too. Each thread then
//! runs the body for its work-items in turn, with the loop replaced by its first value plus that sum.

mod staging;

use crate::Target;
use crate::analysis::products::{self, AHEAD, Product};
use crate::analysis::stage::work_item_kernels;
use crate::analysis::tiles::common_start;
use crate::analysis::{impossible, recompute};
use crate::rewrite::faults::lower_checks;
use crate::step::{ARCH, Step};
use hat_dialect::{
    Axis, Builder, Entry, IntPredicate, Mapping, Op, OpKind, Result, Sign, Space, Stage, TileProduct, Value,
};
use hat_runtime::Grouping;
use staging::Stager;

pub static PASS: Step = Step {
    name: "hat-map-products",
    summary: "Run a sum of products on matrix units",
    options: &[ARCH],
    needs: Stage::Planned,
    default_arch: "sm_80",
    run: |root, job| work_item_kernels(root).into_iter().try_for_each(|entry| map(entry, &job.target)),
    ..Step::PLAIN
};

fn map<'c>(entry: Entry<'c>, target: &Target) -> Result<'c> {
    let schedule = entry.op().schedule();
    let Some(group) = schedule.group.filter(|_| schedule.matrix == Some(true)) else { return Ok(()) };
    let Ok(product) = Product::find(entry) else {
        entry.op().remark("no loop uses matrix units after all: the one that the plan was for has changed");
        return Ok(());
    };
    let tiles = product.tiles(group, target).map_err(|why| impossible(entry, product.op.0, why))?;
    let (common, width) = (common_start(entry), products::width(tiles));
    let own: Vec<_> = entry.0.body().body().into_iter().filter(|op| !common.contains(op)).collect();
    let ids = entry.op().find(OpKind::GlobalId).into_iter().filter(|id| id.keyword::<Axis>() != Axis::Z).collect();

    let b = Builder::before(entry.0.body().terminator()).at(product.op.0.location());
    let word = |kind, axis| b.resize(Sign::Unsigned, b.geometry(kind, axis), b.ir().int(32));
    let [lane, warp] =
        [Axis::X, Axis::Y].map(|axis| b.shr(Sign::Unsigned, word(OpKind::LocalId, axis), width[axis as usize].ilog2()));
    let block = Block {
        tiles,
        memory: b.alloc(products::room(tiles), Space::Threadgroup),
        thread: b.add(b.mul_int(warp, 32), lane),
        origin: [Axis::X, Axis::Y].map(|axis| b.mul_int(word(OpKind::GroupId, axis), group[axis as usize].into())),
        ids,
    };
    block.store_sums(b, block.multiply(b, &product));

    entry.set_grouping(Grouping::Padded);
    let count = |b: Builder<'c>, count: u32, body: &mut dyn FnMut(Builder<'c>, Value<'c>)| {
        let bounds = [0, count, 1].map(|bound| b.int(lane.ty(), bound.into()));
        b.for_loop(Sign::Signed, bounds, &[], |b, counter, _| {
            body(b, counter);
            Vec::new()
        });
    };
    count(b, width[0], &mut |b, across| {
        count(b, width[1], &mut |b, down| {
            let local = [b.add(b.mul_int(across, 32), lane), b.add(b.mul_int(warp, width[1].into()), down)];
            block.work_item(b, entry, &product, &own, local);
        });
    });
    entry.op().erase_dead_code();
    entry.set_width(width);
    entry.op().advance_to(Stage::Mapped);
    Ok(())
}

/// The threads of a group. Positions are `i32`.
struct Block<'c> {
    tiles: TileProduct,
    memory: Value<'c>,
    thread: Value<'c>,
    /// The global ids of the first work-item.
    origin: [Value<'c>; 2],
    /// The kernel's global ids along x and y.
    ids: Vec<Op<'c>>,
}

fn index<'c>(b: Builder<'c>, word: Value<'c>) -> Value<'c> {
    b.resize(Sign::Unsigned, word, b.ir().index())
}

fn await_sums<'c>(b: Builder<'c>, sums: Value<'c>, pending: u32) -> Value<'c> {
    b.op(OpKind::AwaitSums, &[sums], &[sums.ty()], &[("pending", b.ir().i64_attr(pending.into()))]).result()
}

/// Builds a value that follows from the start of the kernel by pure ops, wherever those are.
fn anew<'c>(b: Builder<'c>, value: Value<'c>, mapping: &mut Mapping<'c>) -> Value<'c> {
    recompute(b, value, mapping, &|value| value.op().is_some_and(Op::is_pure))
}

impl<'c> Block<'c> {
    /// Builds the loop over tiles, and gives the thread's sums.
    fn multiply(&self, b: Builder<'c>, product: &Product<'c>) -> Value<'c> {
        let (op, TileProduct { rows, columns, .. }) = (product.op, self.tiles);
        let [lower, upper] = [op.lower(), op.upper()].map(|bound| anew(b, bound, &mut Mapping::default()));
        let (span, depth, ty, word) = (b.span(op.sign(), lower, upper), rows.depth(), lower.ty(), b.ir().int(32));
        let has_rest = b.cmp(IntPredicate::Ne, b.and(span, b.int(ty, (depth - 1).into())), b.zero(ty));
        let count = b.add(b.shr(Sign::Unsigned, span, depth.ilog2()), b.resize(Sign::Unsigned, has_rest, ty));
        let (ahead, stage) = (i64::from(AHEAD), i64::from(rows.bytes() + columns.bytes()));
        let bounds = [b.zero(ty), b.add_int(count, ahead), b.int(ty, 1)];
        let stagers = [(0, rows), (1, columns)].map(|(side, tile)| Stager {
            block: self,
            factor: &product.factors[side],
            tile,
            counter: op.counter(),
            lower,
            span,
            count,
        });
        let courses = stagers.each_ref().map(|stager| stager.course(b));
        let inits = [b.zero(self.tiles.sums_type(b.ir())), b.zero(word)];
        let pending = products::pending(self.tiles);
        let all = i64::from(products::stages(self.tiles)) * stage;
        let sums = b.for_loop(Sign::Unsigned, bounds, &inits, |b, step, carried| {
            let (sums, filled) = (carried[0], carried[1]);
            let later = |stages: i64| {
                let offset = b.add_int(filled, stages * stage);
                b.select(b.cmp(IntPredicate::Ult, offset, b.int(word, all)), offset, b.add_int(offset, -all))
            };
            b.op(OpKind::AwaitCopies, &[], &[], &[]);
            b.barrier();
            let oldest = later(1 + i64::from(pending));
            let offsets = [oldest, b.add_int(oldest, rows.bytes().into())].map(|offset| index(b, offset));
            let sums = b.if_else(b.cmp(IntPredicate::Uge, step, b.int(ty, ahead)), |b, has_arrived| {
                vec![if has_arrived { self.tiles.build(b, sums, self.memory, offsets, self.thread) } else { sums }]
            });
            for ((stager, course), before) in stagers.iter().zip(&courses).zip([0, rows.bytes()]) {
                stager.build(b, step, b.add_int(filled, before.into()), course.as_ref());
            }
            vec![await_sums(b, sums[0], pending), later(1)]
        });
        await_sums(b, sums[0], 0)
    }

    fn sum_offset(&self, b: Builder<'c>, [row, column]: [Value<'c>; 2]) -> Value<'c> {
        index(b, b.add(b.mul_int(row, products::sums_pitch(self.tiles).into()), b.mul_int(column, 4)))
    }

    fn store_sums(&self, b: Builder<'c>, sums: Value<'c>) {
        b.barrier();
        let first = self.sum_offset(b, self.tiles.origin(b, self.thread));
        for (sum, [down, across]) in (0..).zip(self.tiles.distances()).step_by(2) {
            let offset = b.add_int(first, (down * products::sums_pitch(self.tiles) + 4 * across).into());
            let pair = b.write(self.memory, offset, None, b.shuffle(sums, sums, sum..sum + 2));
            pair.set_attr("align", b.ir().i64_attr(8));
        }
        b.barrier();
    }

    /// Moves the ops of the body here, for the work-item with these local ids.
    fn work_item(
        &self,
        b: Builder<'c>,
        entry: Entry<'c>,
        product: &Product<'c>,
        ops: &[Op<'c>],
        local: [Value<'c>; 2],
    ) {
        let global = [0, 1].map(|axis| index(b, b.add(self.origin[axis], local[axis])));
        let [in_row, in_column] = [Axis::X, Axis::Y]
            .map(|axis| b.cmp(IntPredicate::Ult, global[axis as usize], b.geometry(OpKind::GlobalSize, axis)));
        b.if_then(b.and(in_row, in_column), |b| {
            let first = product.op.inits()[0];
            let sum = b.read(self.memory, self.sum_offset(b, [local[1], local[0]]), None, first.ty());
            ops.iter().for_each(|&op| b.take(op));
            product.op.0.replace(&[Builder::before(product.op.0).add(first, sum)]);
            lower_checks(entry.0);
            for id in b.block().walk().into_iter().filter(|op| op.kind() == OpKind::GlobalId) {
                global.get(id.keyword::<Axis>() as usize).into_iter().for_each(|&own| id.replace(&[own]));
            }
        });
    }
}
