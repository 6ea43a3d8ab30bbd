//! `hat-expand-subgroups`: spells the ops of subgroups with shuffles within a thread, and words read from other threads.
//!
//! A thread has some neighbouring lanes of a subgroup: all 32 on a CPU, so that nothing passes between threads. Floats
//! combine in the order that the op defines at every width. Integers combine within the thread first.
//!
//! On a GPU a thread that has faulted leaves garbage where others read it. If that could send them different ways, they
//! count themselves before each op, and leave together if one is missing.

use crate::analysis::stage::functions_at;
use crate::analysis::subgroups::is_exchange;
use crate::analysis::{control_depends_on, evaluate_lane, is_read_only};
use crate::rewrite::subgroups::position;
use crate::step::Step;
use hat_dialect::SubgroupKind::{self, *};
use hat_dialect::{Builder, Entry, Function, IntPredicate, MemoryAccess, Op, OpKind, Sign, Stage, Value, Variation};
use hat_runtime::SUBGROUP;

pub static PASS: Step = Step {
    name: "hat-expand-subgroups",
    summary: "Spell the ops of subgroups with shuffles and reads of other threads",
    needs: Stage::Checked,
    run: |root, _| {
        functions_at(root, Stage::Checked).into_iter().filter_map(Function::as_kernel).for_each(expand);
        Ok(())
    },
    ..Step::PLAIN
};

const CONVERGED: &str = "hat.converged";
/// How many ops deep the position of a lane is evaluated.
const MAX_DEPTH: u32 = 8;

fn expand(entry: Entry) {
    let ops = entry.0.body().walk();
    if !ops.iter().any(|op| op.kind().uses_subgroups()) {
        return;
    }
    let span = (SUBGROUP / entry.width().map_or(1, |[x, _]| x)).max(1);
    let needs_count = span > 1 && is_steered_by_garbage(&ops);
    let differs = |op: Op| op.info().variation != Variation::WithOperands || MemoryAccess::of(op).is_some();
    let may_differ =
        |op: Op| !matches!(op.kind(), OpKind::Func | OpKind::LocalSize | OpKind::GlobalSize) && differs(op);
    for op in ops.into_iter().filter(|op| op.kind().uses_subgroups()) {
        let b = Builder::before(op);
        let value = match op.kind() {
            OpKind::Subgroup => {
                let is_converged = span < SUBGROUP && !control_depends_on([op], may_differ);
                let (value, lane) = (op.operand(0), op.operands().get(1).copied());
                let own = Thread { b, entry, lanes: value.ty().lanes().unwrap_or(1), span, is_converged };
                if needs_count {
                    own.leave_unless_whole();
                }
                if span > 1 && is_exchange(op) {
                    continue;
                }
                own.expand(op.keyword(), value, lane)
            }
            OpKind::MultiplyFragments => {
                needs_count.then(|| Thread { b, entry, lanes: 1, span, is_converged: false }.leave_unless_whole());
                continue;
            }
            OpKind::LaneId if span == 1 => b.index(0),
            OpKind::SubgroupId if entry.is_per_subgroup() => continue,
            kind => position(b, entry, kind),
        };
        op.replace(&[value]);
    }
    entry.op().erase_dead_code();
}

/// Whether a thread may fault, and what is read from it may decide a loop or whether threads meet again.
fn is_steered_by_garbage(ops: &[Op]) -> bool {
    let is_tainted = |op: Op| op.kind().is_convergent() || MemoryAccess::of(op).is_some_and(|it| !is_read_only(it));
    let steered = ops.iter().copied().filter(|op| op.kind().is_convergent() || op.kind().is_loop());
    ops.iter().any(|op| matches!(op.kind(), OpKind::Check | OpKind::Fault)) && control_depends_on(steered, is_tainted)
}

/// One thread at one op. Its values are scalars if it has one lane.
#[derive(Clone, Copy)]
struct Thread<'c> {
    b: Builder<'c>,
    entry: Entry<'c>,
    lanes: u32,
    /// The threads of a subgroup.
    span: u32,
    is_converged: bool,
}

impl<'c> Thread<'c> {
    fn expand(self, kind: SubgroupKind, value: Value<'c>, lane: Option<Value<'c>>) -> Value<'c> {
        match (kind, lane) {
            (ReadXor, Some(mask)) if let Some(mask) = uniform(mask).and_then(Value::as_unsigned) => {
                self.flipped(value, mask as u32 % (self.lanes * self.span))
            }
            (ReadXor, Some(mask)) if self.lanes == 1 => self.fetch(ReadXor, value, mask),
            (ReadXor, Some(mask)) => {
                let first = self.b.splat(self.b.mul_int(self.number(), self.lanes.into()), self.lanes);
                self.read(value, self.b.xor(mask, self.b.add(first, self.b.ramp(mask.ty(), 1))))
            }
            (_, Some(lane)) => self.read(value, lane),
            (Ballot, _) => self.all_lanes(self.ballot(value)),
            (PrefixSum, _) => self.prefix_sum(value),
            _ => self.all_lanes(self.whole(kind, value)),
        }
    }

    fn word(self, value: u32) -> Value<'c> {
        self.b.int(self.b.ir().int(32), value.into())
    }

    /// The thread's position in the subgroup.
    fn number(self) -> Value<'c> {
        if self.span == 1 {
            return self.word(0);
        }
        let lane = self.b.resize(Sign::Unsigned, position(self.b, self.entry, OpKind::LaneId), self.b.ir().int(32));
        self.b.shr(Sign::Unsigned, lane, (SUBGROUP / self.span).ilog2())
    }

    fn all_lanes(self, scalar: Value<'c>) -> Value<'c> {
        if self.lanes == 1 { scalar } else { self.b.splat(scalar, self.lanes) }
    }

    fn exchange(self, kind: SubgroupKind, value: Value<'c>, thread: Option<Value<'c>>) -> Value<'c> {
        let result = self.b.subgroup(kind, value, thread);
        result.op().filter(|_| self.is_converged).inspect(|op| op.set_attr(CONVERGED, op.ir().unit_attr()));
        result
    }

    /// A scalar or vector as another thread has it.
    fn fetch(self, kind: SubgroupKind, value: Value<'c>, thread: Value<'c>) -> Value<'c> {
        let (b, ty) = (self.b, value.ty());
        if self.span == 1 {
            return value;
        }
        if let Some(lanes) = ty.lanes() {
            return b
                .vector_of(&(0..lanes).map(|lane| self.fetch(kind, b.lane(value, lane), thread)).collect::<Vec<_>>());
        }
        let width = ty.bits().unwrap_or(64);
        let integer = if ty.is_integer() { ty } else { b.ir().int(width) };
        let bits = b.bitcast(value, integer);
        let parts = (0..width).step_by(32).map(|start| {
            let word = b.resize(Sign::Unsigned, b.shr(Sign::Unsigned, bits, start), b.ir().int(32));
            b.shl(b.resize(Sign::Unsigned, self.exchange(kind, word, Some(thread)), integer), start)
        });
        b.bitcast(parts.reduce(|low, high| b.or(low, high)).expect("a number has bits"), ty)
    }

    /// What each lane's partner has, whose position differs by `^ mask`.
    fn flipped(self, value: Value<'c>, mask: u32) -> Value<'c> {
        let (across, within) = (mask / self.lanes, mask % self.lanes);
        let theirs = if across == 0 { value } else { self.fetch(ReadXor, value, self.word(across)) };
        if within == 0 { theirs } else { self.b.shuffle(theirs, theirs, (0..self.lanes).map(|lane| lane ^ within)) }
    }

    fn read(self, value: Value<'c>, lanes: Value<'c>) -> Value<'c> {
        let b = self.b;
        let one = |lane: Value<'c>| match lane.as_unsigned().map(|lane| lane as u32) {
            Some(lane) => self.fetch(Read, b.lane(value, lane % self.lanes), self.word(lane / self.lanes % self.span)),
            None => {
                let theirs = self.fetch(Read, value, b.shr(Sign::Unsigned, lane, self.lanes.ilog2()));
                b.lane_at(theirs, b.resize(Sign::Unsigned, b.and(lane, self.word(self.lanes - 1)), b.ir().index()))
            }
        };
        let known = |lane| known_lane(lanes, lane, MAX_DEPTH).map(|source| source as u32 % self.lanes);
        if let Some(sources) =
            (self.span == 1).then(|| (0..self.lanes).map(known).collect::<Option<Vec<_>>>()).flatten()
        {
            return if self.lanes == 1 { value } else { b.shuffle(value, value, sources) };
        }
        match uniform(lanes) {
            Some(lane) => self.all_lanes(one(lane)),
            None => b.vector_of(&(0..self.lanes).map(|lane| one(b.lane(lanes, lane))).collect::<Vec<_>>()),
        }
    }

    fn ballot(self, holds: Value<'c>) -> Value<'c> {
        if self.lanes == 1 && self.span > 1 {
            return self.exchange(Ballot, holds, None);
        }
        let own = self.b.resize(Sign::Unsigned, self.b.mask_bits(holds), self.b.ir().int(32));
        self.across_threads(Or, self.b.binary(OpKind::ShLI, own, self.b.mul_int(self.number(), self.lanes.into())))
    }

    fn combine(self, kind: SubgroupKind, x: Value<'c>, y: Value<'c>) -> Value<'c> {
        let result = match kind {
            Add => self.b.add(x, y),
            Mul => self.b.mul(x, y),
            Min => self.b.binary(OpKind::Min, x, y),
            Max => self.b.binary(OpKind::Max, x, y),
            SMin | UMin => self.b.min(if kind == SMin { Sign::Signed } else { Sign::Unsigned }, x, y),
            SMax | UMax => self.b.max(if kind == SMax { Sign::Signed } else { Sign::Unsigned }, x, y),
            And => self.b.and(x, y),
            Or => self.b.or(x, y),
            _ => self.b.xor(x, y),
        };
        // A product that is fused into one lane's sum would make the lanes disagree.
        let rounds = |op: &Op| matches!(op.kind(), OpKind::AddF | OpKind::MulF);
        result.op().filter(rounds).inspect(|op| op.set_attr("hat.exact", op.ir().unit_attr()));
        result
    }

    /// All lanes of the subgroup combined, as a scalar.
    fn whole(self, kind: SubgroupKind, value: Value<'c>) -> Value<'c> {
        if matches!(kind, Add | Mul) && value.ty().lane().float().is_some() {
            self.across_lanes(kind, self.across_threads(kind, value))
        } else {
            self.across_threads(kind, self.across_lanes(kind, value))
        }
    }

    fn across_threads(self, kind: SubgroupKind, value: Value<'c>) -> Value<'c> {
        halves(self.span).fold(value, |own, half| self.combine(kind, own, self.fetch(ReadXor, own, self.word(half))))
    }

    fn across_lanes(self, kind: SubgroupKind, value: Value<'c>) -> Value<'c> {
        let part = |all, start, count| match count {
            1 => self.b.lane(all, start),
            _ => self.b.shuffle(all, all, start..start + count),
        };
        halves(self.lanes).fold(value, |all, half| self.combine(kind, part(all, 0, half), part(all, half, half)))
    }

    /// In each aligned run of 2, then 4, and so on, the upper half adds the last sum of the lower.
    fn prefix_sum(self, mut sums: Value<'c>) -> Value<'c> {
        let (b, number, last) = (self.b, self.number(), self.lanes - 1);
        for half in halves(self.lanes).rev() {
            let carried = b.shuffle(sums, sums, (0..self.lanes).map(|lane| (lane & !half) | (half - 1)));
            let choice = (0..self.lanes).map(|lane| if lane & half == 0 { lane } else { lane + self.lanes });
            sums = b.shuffle(sums, self.combine(Add, carried, sums), choice);
        }
        for half in halves(self.span).rev() {
            let source = b.or(b.and(number, self.word(!half)), self.word(half - 1));
            let carried = self.all_lanes(self.fetch(Read, b.lane(sums, last), source));
            let is_upper = b.cmp(IntPredicate::Ne, b.and(number, self.word(half)), self.word(0));
            sums = b.select(is_upper, self.combine(Add, carried, sums), sums);
        }
        let mut before = b.zero(sums.ty().lane());
        if self.span > 1 {
            let theirs = self.fetch(Read, b.lane(sums, last), b.add_int(number, -1));
            before = b.select(b.cmp(IntPredicate::Eq, number, self.word(0)), before, theirs);
        }
        if self.lanes == 1 { before } else { b.shuffle(self.all_lanes(before), sums, last..last + self.lanes) }
    }

    fn leave_unless_whole(self) {
        let (b, all) = (self.b, self.word(u32::MAX >> (32 - self.span)));
        let is_short = b.cmp(IntPredicate::Ne, self.exchange(Ballot, b.bool(true), None), all);
        b.if_then(is_short, |b| _ = b.op(OpKind::LeaveIfFaulted, &[], &[], &[]));
    }
}

/// The powers of two below one, from the largest.
fn halves(count: u32) -> impl DoubleEndedIterator<Item = u32> {
    (0..count.ilog2()).rev().map(|bits| 1 << bits)
}

/// One lane of an integer that follows from constants.
fn known_lane(value: Value, lane: u32, depth: u32) -> Option<u64> {
    let (op, depth) = (value.op()?, depth.checked_sub(1)?);
    if let Some(constant) = value.constant() {
        return value.as_unsigned().or_else(|| constant.as_bits()?.get(lane as usize).copied());
    }
    let operands: Vec<_> = op.operands().into_iter().map(|it| known_lane(it, lane, depth)).collect::<Option<_>>()?;
    if op.kind() == OpKind::Broadcast { Some(operands[0]) } else { evaluate_lane(op, &operands) }
}

/// The scalar that all lanes of a value are known to hold.
fn uniform(value: Value) -> Option<Value> {
    if value.ty().lanes().is_none() {
        return Some(value);
    }
    let bits = value.constant().and_then(|lanes| lanes.as_bits());
    let same = bits.filter(|bits| bits.iter().all(|&lane| lane == bits[0]));
    let constant = || Some(Builder::after(value.op()?).int(value.ty().lane(), same?[0] as i64));
    value.defined_by(OpKind::Broadcast).map(|op| op.operand(0)).or_else(constant)
}
