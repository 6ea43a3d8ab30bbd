//! `hat-widen`: makes one thread run `x` by `y` work-items.
//!
//! Work-items along x become the lanes of vectors, and those along y become copies, called rows. What is uniform
//! stays scalar, and what has a stride is known by its first lane. A divergent branch runs both sides under masks,
//! and a divergent loop runs until no lane is left. Races are outside the language, so only the order within a
//! work-item is kept, and no alias analysis is needed.
//!
//! The pass leaves alone a plain function, a kernel that is already widened, and one with an op it does not know.

mod alignment;
mod assumptions;
mod atomics;
mod checks;
mod conditions;
mod control;
mod emitter;
mod interleave;
mod mask;
mod memory;
mod neighbours;
mod prefetches;
mod registers;
mod row_walks;
mod shared_reads;
mod transpose;
mod versions;

use crate::Target;
use crate::analysis::{Ranges, Uniformity};
use crate::level::work_item_kernels;
use crate::rewrite::{barriers, loops};
use assumptions::Assumptions;
use hat_dialect::{Entry, For, Function, MemoryAccess, Op, OpKind, Options, Pass, PassOption, Result};
use hat_runtime::Grouping;
pub(crate) use registers::register_lanes;
pub(crate) use row_walks::sequential_accesses;
pub(crate) use versions::TEAM;

pub static PASS: Pass = Pass {
    name: "hat-widen",
    summary: "Run several work-items per thread",
    options: &[
        PassOption { name: "x", default: "0", help: "Work-items along x, a power of two up to 64; 0 follows hat-plan" },
        PassOption { name: "y", default: "1", help: "Work-items along y, if x is given" },
        Target::OPTION,
    ],
    run,
};

/// The widths in the options `x` and `y`, if they are given.
pub(crate) fn requested_width<'c>(options: &Options, root: Op<'c>) -> Result<'c, Option<[u32; 2]>> {
    let [x, y]: [u32; 2] = [options.get("x", root)?, options.get("y", root)?];
    if [x.max(1), y].iter().any(|&width| !width.is_power_of_two() || width > 64) || x * y > 1024 {
        return Err(root.error(format!(
            "cannot widen by {x},{y}: each is a power of two up to 64, and their product at most 1024"
        )));
    }
    Ok((x > 0 || y > 1).then_some([x.max(1), y]))
}

fn run<'c>(root: Op<'c>, options: &Options) -> Result<'c> {
    let (target, requested) = (Target::from_options(options, root)?, requested_width(options, root)?);
    for entry in work_item_kernels(root)? {
        barriers::make_uniform(entry.0)?;
        entry.set_grouping(entry.grouping());
        let width = requested.or(entry.planned_width()).unwrap_or_else(|| crate::plan::choose(entry, &target).width);
        let width = if obstacle(entry).is_some() { [1, 1] } else { possible_width(entry, width) };
        if width != [1, 1] {
            open_divergent_loops(entry.0);
            versions::widen(entry, width, &target);
            entry.op().erase_dead_code();
        }
        if entry.planned_width().is_some_and(|planned| planned != width) {
            entry.set_groups_per_block(1);
        }
        entry.set_width(width);
    }
    Ok(())
}

/// The shapes that values would have on the fast path, at a usual width.
pub(crate) fn fast_shapes<'c>(entry: Entry<'c>, target: &Target) -> Uniformity<'c> {
    let ranges = Ranges::new(entry.0);
    let assumptions = Assumptions::new(entry, &ranges, possible_width(entry, [16, 2]), target);
    Uniformity::within(entry.0, &ranges, &assumptions.fast)
}

/// What keeps a kernel from being widened at all.
pub(crate) fn obstacle(entry: Entry) -> Option<(Op, String)> {
    use OpKind::*;
    if entry.is_once() {
        return Some((entry.op(), "it is a plain function, which runs once".into()));
    }
    let known = |op: &Op| match op.kind() {
        If | For | While | Yield | Condition | Return | Constant | Null | Same | Base | Length | Argument => true,
        Alloc | Barrier | Check | Fault | LeaveIfFaulted | Prefetch => true,
        kind => kind.is_elementwise() || kind.is_geometry() || MemoryAccess::of(*op).is_some(),
    };
    let unknown = entry.0.body().walk().into_iter().find(|op| !known(op));
    unknown.map(|op| (op, format!("`{}` has no wide form", op.name())))
}

/// The width, less what a group cannot fill. Rows are not masked in a kernel with barriers.
pub(crate) fn possible_width(entry: Entry, [x, y]: [u32; 2]) -> [u32; 2] {
    let has_barriers = !entry.op().find(OpKind::Barrier).is_empty();
    match entry.fixed_local_size() {
        Some([across, down, _]) if entry.grouping() == Grouping::Padded => {
            [x.min(1 << across.trailing_zeros()), y.min(1 << down.trailing_zeros())]
        }
        Some([across, down, _]) => [x.min(across.next_power_of_two()), y.min(1 << down.trailing_zeros())],
        None if has_barriers => [x, 1],
        None => [x, y],
    }
}

/// Turns each `scf.for` whose bounds differ between work-items into an `scf.while`.
fn open_divergent_loops(function: Function) {
    let uniformity = Uniformity::of_flat(function);
    let divergent = function.0.find(OpKind::For).into_iter().filter(|&op| !uniformity.divergence(op).is_uniform());
    for op in divergent.collect::<Vec<_>>() {
        loops::open(For(op));
    }
}
