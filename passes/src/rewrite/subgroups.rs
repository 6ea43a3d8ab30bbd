//! What subgroups need of a launch, and the ids of a kernel in their terms.

use super::faults::lower_checks;
use crate::analysis::check_subgroups;
use hat_dialect::{Axis, Builder, Entry, IntPredicate, Keyword, Mapping, Op, OpKind, Result, Sign, Value};
use hat_runtime::{Grouping, SUBGROUP, Subgroups};

const SHIFT: u32 = SUBGROUP.ilog2();

/// Refuses a flat kernel whose subgroups cannot be whole, or may not stay together. Where they do so only in launches
/// with whole subgroups in each row, or with ids that are positive as `int`, it refuses the other launches instead.
pub fn settle(entry: Entry) -> Result {
    let first = entry.0.body().walk().into_iter().find(|op| op.kind().uses_subgroups());
    if first.is_none() && entry.subgroups() == Subgroups::None {
        return Ok(());
    }
    let refuse =
        |why: String| Err(first.unwrap_or(entry.op()).error(format!("`{}` uses subgroups, but {why}", entry.0.name())));
    match entry.local_size().map(|size| size.iter().product::<u32>()) {
        _ if entry.is_once() => return refuse("it is a plain function, which runs once".into()),
        _ if entry.grouping() != Grouping::Observed => return refuse("it was compiled not to observe groups".into()),
        Some(size) if !size.is_multiple_of(SUBGROUP) => {
            return refuse(format!("the size of its groups, {size}, is no multiple of {SUBGROUP}"));
        }
        _ => entry.need_subgroups(Subgroups::InGroup),
    }
    if check_subgroups(entry.0).is_ok() {
        return Ok(());
    }
    if entry.local_size().is_none() {
        entry.need_subgroups(Subgroups::InRow);
    }
    check_subgroups(entry.0).or_else(|_| {
        entry.limit_global(Axis::X, 1 << 31);
        check_subgroups(entry.0)
    })
}

fn local_size<'c>(b: Builder<'c>, entry: Entry<'c>) -> [Value<'c>; 3] {
    let size = |axis: Axis| entry.local_size().map(|size| b.index(size[axis as usize].into()));
    std::array::from_fn(|axis| size(Axis::ALL[axis]).unwrap_or_else(|| b.geometry(OpKind::LocalSize, Axis::ALL[axis])))
}

/// Builds the `hat.lane_id` or `hat.subgroup_id` of a thread's first work-item, from its local ids.
pub fn position<'c>(b: Builder<'c>, entry: Entry<'c>, kind: OpKind) -> Value<'c> {
    let [across, down, _] = local_size(b, entry);
    let [x, y, z] = [Axis::X, Axis::Y, Axis::Z].map(|axis| b.geometry(OpKind::LocalId, axis));
    let flat = || b.add(x, b.mul(across, b.add(y, b.mul(down, z))));
    match kind {
        OpKind::SubgroupId => b.shr(Sign::Unsigned, flat(), SHIFT),
        _ => b.and(if entry.subgroups() == Subgroups::InRow { x } else { flat() }, b.index((SUBGROUP - 1).into())),
    }
}

/// Makes a kernel compute its ids from `hat.subgroup_id` and `hat.lane_id`, so that a thread can be a subgroup which
/// spans rows. Without a declared size it gets a second body for the usual launch, where none does.
pub fn flatten(entry: Entry) {
    lower_checks(entry.0);
    let body = entry.0.body();
    for alloc in entry.op().find(OpKind::Alloc).into_iter().rev() {
        Builder::at_start(body).take(alloc);
    }
    let old: Vec<Op> = body.body().into_iter().filter(|op| op.kind() != OpKind::Alloc).collect();
    let b = Builder::before(body.terminator()).at(entry.op().location());
    let size = local_size(b, entry);
    let copy = |b, in_rows| {
        let ([local, global], mut mapping) = (ids(b, size, in_rows), Mapping::default());
        let copies: Vec<_> = old.iter().map(|&op| b.copy(op, &mut mapping)).collect();
        for id in copies.into_iter().flat_map(Op::walk).filter(|op| op.kind().is_id()).collect::<Vec<_>>() {
            id.replace(&[if id.kind() == OpKind::LocalId { local } else { global }[id.keyword::<Axis>() as usize]]);
        }
        Vec::new()
    };
    match entry.local_size() {
        Some(_) => copy(b, false),
        None => b.if_else(b.cmp(IntPredicate::Eq, b.and(size[0], b.index((SUBGROUP - 1).into())), b.index(0)), copy),
    };
    old.into_iter().rev().for_each(Op::erase);
}

/// The local and the global ids.
fn ids<'c>(b: Builder<'c>, size: [Value<'c>; 3], in_rows: bool) -> [[Value<'c>; 3]; 2] {
    let (index, word) = (b.ir().index(), b.ir().int(32));
    let (subgroup, lane) = (b.value(OpKind::SubgroupId, &[], index), b.lane_id());
    let digits = |number: Value<'c>, base: Value<'c>| {
        let [number, base] = [number, base].map(|value| b.resize(Sign::Unsigned, value, word));
        [b.remainder(Sign::Unsigned, number, base), b.quotient(Sign::Unsigned, number, base)]
            .map(|digit| b.resize(Sign::Unsigned, digit, index))
    };
    let origin = |axis: usize, size| b.mul(b.geometry(OpKind::GroupId, Axis::ALL[axis]), size);
    let with_lane = |subgroup| b.add(b.shl(subgroup, SHIFT), lane);
    let (x, global_x, row) = if in_rows {
        let in_a_row = b.shr(Sign::Unsigned, size[0], SHIFT);
        let [along, row] = digits(subgroup, in_a_row);
        (with_lane(along), with_lane(b.add(origin(0, in_a_row), along)), row)
    } else {
        let [x, row] = digits(with_lane(subgroup), size[0]);
        (x, b.add(origin(0, size[0]), x), row)
    };
    let [y, z] = digits(row, size[1]);
    [[x, y, z], [global_x, b.add(origin(1, size[1]), y), b.add(origin(2, size[2]), z)]]
}
