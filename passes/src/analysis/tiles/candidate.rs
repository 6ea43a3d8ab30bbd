//! Which loops can be tiled.

use crate::analysis::contractions::Sharers;
use crate::analysis::{
    Change, Linear, Recurrences, Step, Uniformity, control_depends_on, is_read_only, read_only_array,
};
use hat_dialect::{Axis, Entry, For, MemoryAccess, Op, OpKind, Value};
use rustc_hash::FxHashSet;

/// A loop with fewer iterations does not repay its barriers.
const MIN_ITERATIONS: i64 = 32;

/// What is known of the whole kernel.
pub struct Facts<'c> {
    shapes: Uniformity<'c>,
    /// The values that any thread can compute for any work-item: pure functions of global ids, counters, and what is
    /// uniform and outside all branches.
    portable: FxHashSet<Value<'c>>,
}

impl<'c> Facts<'c> {
    pub fn new(entry: Entry<'c>) -> Self {
        let (shapes, mut portable) = (Uniformity::of_flat(entry.0), FxHashSet::from_iter(entry.0.params()));
        portable.extend(common_start(entry).into_iter().flat_map(Op::results));
        for op in entry.0.body().walk() {
            let pure = op.is_pure()
                && !matches!(op.kind(), OpKind::Argument | OpKind::Other)
                && op.operands().iter().all(|v| portable.contains(v));
            portable.extend(op.results().into_iter().filter(|_| pure));
            portable.extend((op.kind() == OpKind::For).then(|| For(op).counter()));
        }
        Self { shapes, portable }
    }

    pub fn is_portable(&self, value: Value<'c>) -> bool {
        self.portable.contains(&value)
    }

    /// Whether all work-items of a group have the same bounds for a loop, and any thread can compute them.
    pub fn has_common_bounds(&self, op: For<'c>) -> bool {
        [op.lower(), op.upper()].into_iter().all(|bound| self.shapes.is_uniform(bound) && self.is_portable(bound))
    }

    /// Says why a whole group cannot run a loop together, in pieces, if it cannot.
    pub fn check_group_loop(op: For<'c>) -> Result<(), &'static str> {
        let is_guard = |outer: Op| outer.kind() == OpKind::If && outer.results().is_empty();
        let mut around = op.0.ancestors().skip(1).take_while(|outer| outer.kind() != OpKind::Func);
        require(around.all(is_guard), "it is inside a loop, or a branch that gives a value")?;
        require(
            op.step().as_int() == Some(1) && op.counter().ty().bits() >= Some(32),
            "its counter is narrow or skips values",
        )?;
        let length = op.upper().as_int().zip(op.lower().as_int()).map(|(upper, lower)| upper.saturating_sub(lower));
        require(length.is_none_or(|length| length >= MIN_ITERATIONS), "it is short")?;
        Ok(())
    }

    pub fn step(&self, value: Value<'c>, axis: Axis) -> Step {
        self.shapes.shape(value).along(axis)
    }
}

/// The ops at the top that depend on no id: pure ones, and the checks and constant reads before any other effect.
pub fn common_start(entry: Entry) -> FxHashSet<Op> {
    let (mut found, mut at_start) = (FxHashSet::default(), true);
    for op in entry.0.body().body() {
        let harmless = op.kind() == OpKind::Check || MemoryAccess::of(op).is_some_and(is_read_only);
        let is_id = op.kind().is_id();
        let inputs = op.operands().into_iter().filter_map(Value::op).all(|input| found.contains(&input));
        if inputs && !is_id && (op.is_pure() || (harmless && at_start)) {
            found.insert(op);
        } else if !op.is_pure() && !matches!(op.kind(), OpKind::Alloc | OpKind::Read) {
            at_start = false;
        }
    }
    found
}

/// The form of the tile for a read, which follows from its [`Sharers`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    All,
    /// Those that differ only along the other axis. The flag says whether neighbours read neighbouring elements.
    Along(Axis, bool),
    /// As along x, and each reads what a neighbour read in the iteration before: the next one, or with the flag the last.
    Window(bool),
}

pub struct Read<'c> {
    pub access: MemoryAccess<'c>,
    /// The kernel's parameter.
    pub buffer: Value<'c>,
    pub sharing: Sharing,
    /// What the tile holds: the element, after all that is done to it alone, such as a conversion or a scaling.
    pub staged: Value<'c>,
}

impl<'c> Read<'c> {
    /// The read, and the ops from there to what is staged.
    pub fn on_the_way(&self) -> impl Iterator<Item = Op<'c>> {
        let next = |op: &Op<'c>| (op.result() != self.staged).then(|| op.result().uses()[0].op);
        std::iter::successors(Some(self.access.op), next)
    }
}

pub struct Candidate<'c> {
    pub op: For<'c>,
    pub reads: Vec<Read<'c>>,
    /// Whether a guard cuts across both axes, as for a triangle, so that whole groups may never reach the loop.
    pub has_idle_groups: bool,
}

pub fn require(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(otherwise) }
}

impl<'c> Candidate<'c> {
    /// The loop as a candidate, or why it is none.
    pub fn new(op: For<'c>, facts: &Facts<'c>) -> Result<Self, &'static str> {
        Facts::check_group_loop(op)?;
        require(facts.has_common_bounds(op), "its bounds may differ within a group")?;

        let (recurrences, mut reads) = (Recurrences::new(op), Vec::new());
        for inner in op.body().walk() {
            match MemoryAccess::of(inner) {
                Some(access) if !access.writes() => reads.push(read(access, &recurrences, facts)?),
                Some(_) => return Err("it stores"),
                None if inner.kind() == OpKind::Check => return Err("it has a check that could not be hoisted"),
                None => require(
                    inner.is_pure() || matches!(inner.kind(), OpKind::If | OpKind::Yield),
                    "it does more than compute",
                )?,
            }
        }
        let is_diagonal = |test: Op<'c>| {
            test.kind() == OpKind::CmpI
                && [Axis::X, Axis::Y].iter().all(|&axis| facts.step(test.result(), axis) != Step::Uniform)
        };
        let this = Self { op, reads, has_idle_groups: control_depends_on([op.0], is_diagonal) };
        let shared = this.has_two_axes() || this.reads.iter().any(|read| !matches!(read.sharing, Sharing::Along(..)));
        require(shared, "work-items share none of its reads").map(|()| this)
    }

    /// Whether the work-items of a row share a read that differs between rows.
    pub fn has_two_axes(&self) -> bool {
        self.reads.iter().any(|read| matches!(read.sharing, Sharing::Along(Axis::Y, _)))
    }
}

fn read<'c>(
    access: MemoryAccess<'c>,
    recurrences: &Recurrences<'c>,
    facts: &Facts<'c>,
) -> Result<Read<'c>, &'static str> {
    let buffer = read_only_array(access).ok_or("it reads memory other than an array that is never written")?;
    require(facts.portable.contains(&access.offset), "an address depends on data")?;
    let along = |axis| Sharing::Along(axis, facts.step(access.offset, axis) == Step::Stride(access.ty().size() as i64));
    let sharing = match Sharers::of(access.offset, &facts.shapes) {
        Sharers::All => Sharing::All,
        Sharers::Column if let Some(is_backwards) = slides(access.offset, recurrences, facts) => {
            Sharing::Window(is_backwards)
        }
        Sharers::Column => along(Axis::X),
        Sharers::Row => along(Axis::Y),
        Sharers::None => return Err("each work-item reads its own element"),
    };
    let next = |&value: &Value<'c>| {
        let [only] = value.uses()[..] else { return None };
        let is_fixed = |other| {
            recurrences.change(other) == Change::None && facts.is_portable(other) && facts.shapes.is_uniform(other)
        };
        let alone =
            only.op.kind().is_elementwise() && only.op.operands().into_iter().all(|v| v == value || is_fixed(v));
        let [result] = only.op.results()[..] else { return None };
        // A wider tile is worth it only up to the size of a register.
        let fits = !result.ty().is_bool() && result.ty().size() <= value.ty().size().max(4);
        (alone && fits && only.op.parent() == access.op.parent()).then_some(result)
    };
    let staged = std::iter::successors(Some(access.op.result()), next).last().unwrap_or(access.op.result());
    Ok(Read { access, buffer, sharing, staged })
}

/// If an offset depends on the id along x and on the counter only through their sum or their difference: whether the latter.
fn slides<'c>(offset: Value<'c>, recurrences: &Recurrences<'c>, facts: &Facts<'c>) -> Option<bool> {
    let moving = |&(term, _): &(Value<'c>, i64)| recurrences.change(term) != Change::None;
    let sum = match Linear::of(offset).terms[..] {
        [(term, _)] if term.defined_by(OpKind::InRange).is_some() => term.op().map_or(offset, |op| op.operand(0)),
        _ => offset,
    };
    match Linear::of(sum).terms.into_iter().filter(moving).collect::<Vec<_>>()[..] {
        [(term, by)] if term == recurrences.op.counter() => facts
            .step(sum, Axis::X)
            .stride()
            .filter(|&stride| stride == by || stride == by.wrapping_neg())
            .map(|stride| stride != by),
        _ => None,
    }
}
