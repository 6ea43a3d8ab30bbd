//! Bounds on integers.
//!
//! A value's range holds for each work-item that computes it, given the branches and checks that it has passed.

use hat_dialect::{Axis, Block, For, Function, If, IntPredicate, Op, OpKind, Sign, Value, While};
use hat_runtime::{Grouping, MAX_GROUP, SMALL_LIMIT, SUBGROUP};
use rustc_hash::{FxHashMap, FxHashSet};

/// The least and the greatest value, read as unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Range {
    pub min: u64,
    pub max: u64,
}

fn all_ones(value: Value) -> u64 {
    u64::MAX >> 64u32.saturating_sub(value.ty().bits().unwrap_or(64).max(1))
}

impl Range {
    fn new(min: u64, max: u64) -> Self {
        Self { min, max }
    }

    fn full(value: Value) -> Self {
        Self::new(0, all_ones(value))
    }

    fn hull(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// The only value, if there is but one.
    pub fn single(self) -> Option<u64> {
        (self.min == self.max).then_some(self.min)
    }
}

/// The outcome of a comparison of an id with its size, which is the same in every launch.
pub fn always(condition: Value) -> Option<bool> {
    use OpKind::*;
    let compare = condition.defined_by(CmpI).filter(|_| condition.ty().is_bool())?;
    let entry = compare.function()?.as_kernel();
    if entry.is_some_and(|entry| entry.grouping() == Grouping::Padded || entry.width().is_some()) {
        return None;
    }
    let predicate = compare.keyword::<IntPredicate>();
    // The launch is refused if a narrowed id or size does not fit with the sign of the narrowing.
    let geometry = |position| {
        let op = compare.operand(position).op()?;
        let fits = op.kind() == Narrow
            && (op.result().ty().bits() == Some(64)
                || op.keyword::<Sign>() == Sign::Signed
                || predicate.sign() != Some(Sign::Signed));
        let op = if fits { op.operand(0).op()? } else { op };
        op.kind().is_geometry().then(|| (op.kind(), op.keyword::<Axis>()))
    };
    let (a, b) = (geometry(0)?, geometry(1)?);
    let below = |id, size| matches!((id, size), (GlobalId, GlobalSize) | (LocalId, LocalSize) | (GroupId, NumGroups));
    let predicate = match () {
        () if a.1 == b.1 && below(a.0, b.0) => predicate,
        () if a.1 == b.1 && below(b.0, a.0) => predicate.swapped(),
        () => return None,
    };
    use IntPredicate::{Ne, Sle, Slt, Ule, Ult};
    Some(matches!(predicate, Ne | Slt | Sle | Ult | Ule))
}

/// The range of each integer in a flat function.
pub struct Ranges<'c> {
    function: Function<'c>,
    ranges: FxHashMap<Value<'c>, Range>,
    /// The checks that cannot fail, and the counted loops whose counters cannot wrap.
    proven: FxHashSet<Op<'c>>,
    /// What the branches and checks on the way to this point have shown, latest last.
    trail: Vec<Fact<'c>>,
    narrowed: FxHashMap<Value<'c>, Range>,
    related: FxHashSet<Relation<'c>>,
    changed: bool,
}

type Relation<'c> = (IntPredicate, Value<'c>, Value<'c>);

enum Fact<'c> {
    /// A value was narrowed from this.
    Narrowed(Value<'c>, Option<Range>),
    Related(Relation<'c>),
}

impl<'c> Ranges<'c> {
    /// Analyses a function.
    pub fn new(function: Function<'c>) -> Self {
        let (ranges, proven, trail, narrowed, related) = Default::default();
        let mut this = Self { function, ranges, proven, trail, narrowed, related, changed: true };
        let sizes = function.as_kernel().into_iter().flat_map(|entry| entry.size_params());
        this.ranges.extend(sizes.map(|size| (size, Range::new(0, u64::MAX / 2))));
        while std::mem::take(&mut this.changed) {
            this.proven.clear();
            this.block(function.body(), |_| {});
        }
        this
    }

    /// The range of a value.
    pub fn of(&self, value: Value<'c>) -> Range {
        self.narrowed.get(&value).or_else(|| self.ranges.get(&value)).copied().unwrap_or_else(|| Range::full(value))
    }

    /// Whether a `hat.check` can never fail.
    pub fn is_proven(&self, check: Op<'c>) -> bool {
        check.kind() == OpKind::Check && self.proven.contains(&check)
    }

    /// Whether the last step of a loop may take its counter out of its type.
    pub(crate) fn may_wrap(&self, op: For<'c>) -> bool {
        !self.proven.contains(&op.0)
    }

    /// Whether a value reads the same as signed and as unsigned.
    pub fn is_non_negative(&self, value: Value<'c>) -> bool {
        self.of(value).max <= all_ones(value) / 2
    }

    /// Visits a block after `enter` has said what holds in it, and gives the ranges of its terminator's operands.
    fn block(&mut self, block: Block<'c>, enter: impl FnOnce(&mut Self)) -> Vec<Range> {
        let mark = self.trail.len();
        enter(self);
        block.body().into_iter().for_each(|op| self.op(op));
        let end = block.terminator();
        if end.kind() == OpKind::Condition {
            let exits: Vec<_> = end.operands()[1..].iter().map(|&value| self.of(value)).collect();
            self.set_all(&block.parent().results(), &exits);
            self.assume(end.operand(0), true);
        }
        let ranges = end.operands().into_iter().map(|value| self.of(value)).collect();
        for fact in self.trail.split_off(mark).into_iter().rev() {
            match fact {
                Fact::Narrowed(value, Some(range)) => _ = self.narrowed.insert(value, range),
                Fact::Narrowed(value, None) => _ = self.narrowed.remove(&value),
                Fact::Related(relation) => _ = self.related.remove(&relation),
            }
        }
        ranges
    }

    fn set_all(&mut self, values: &[Value<'c>], ranges: &[Range]) {
        self.ranges.extend(values.iter().copied().zip(ranges.iter().copied()));
    }

    /// Lets more values into what a loop carries. A bound that moves goes all the way, so that the analysis ends.
    fn carry(&mut self, carried: &[Value<'c>], incoming: &[Range]) {
        for (&value, &new) in carried.iter().zip(incoming) {
            let old = *self.ranges.entry(value).or_insert(new);
            if old.hull(new) != old {
                let max = if new.max > old.max { all_ones(value) } else { old.max };
                self.ranges.insert(value, Range::new(if new.min < old.min { 0 } else { old.min }, max));
                self.changed = true;
            }
        }
    }

    fn all_of(&self, values: &[Value<'c>]) -> Vec<Range> {
        values.iter().map(|&value| self.of(value)).collect()
    }

    fn op(&mut self, op: Op<'c>) {
        match op.kind() {
            OpKind::If => {
                let arms = op.blocks().into_iter().zip([true, false]);
                let arms = arms.map(|(block, taken)| self.block(block, |this| this.assume(If(op).condition(), taken)));
                let results = arms.reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a.hull(b)).collect());
                self.set_all(&op.results(), &results.unwrap_or_default());
            }
            OpKind::For => self.counted_loop(For(op)),
            OpKind::While => {
                let (before, after) = (While(op).before(), While(op).after());
                self.carry(&before.arguments(), &self.all_of(&op.operands()));
                let forwarded = self.block(before, |_| {});
                self.set_all(&after.arguments(), &forwarded[1..]);
                let next = self.block(after, |_| {});
                self.carry(&before.arguments(), &next);
            }
            OpKind::Check => {
                if self.truth(op.operand(0)) == Some(true) {
                    self.proven.insert(op);
                }
                self.assume(op.operand(0), true);
            }
            _ => {
                if let [result] = op.results()[..]
                    && result.ty().is_integer()
                {
                    let range = self.transfer(op).filter(|range| range.max <= all_ones(result));
                    self.ranges.insert(result, range.unwrap_or(Range::full(result)));
                }
            }
        }
    }

    fn counted_loop(&mut self, op: For<'c>) {
        let (counter, lower, upper) = (op.counter(), self.of(op.lower()), self.of(op.upper()));
        let most = if op.sign() == Sign::Signed { all_ones(counter) / 2 } else { all_ones(counter) };
        let last = upper.max.min(most).saturating_sub(1);
        let wraps = last.checked_add(self.of(op.step()).max).is_none_or(|next| next > most);
        self.proven.extend((!wraps).then_some(op.0));
        let range =
            if wraps || lower.max > most { Range::full(counter) } else { Range::new(lower.min.min(last), last) };
        self.ranges.insert(counter, range);
        self.carry(&op.carried(), &self.all_of(&op.inits()));
        let next = self.block(op.body(), |this| this.relate(IntPredicate::less(op.sign()), counter, op.upper()));
        self.carry(&op.carried(), &next);
        self.set_all(&op.0.results(), &self.all_of(&op.carried()));
    }

    /// The range of an op's result before wrapping.
    fn transfer(&self, op: Op<'c>) -> Option<Range> {
        use OpKind::*;
        let (a, b) = (|| self.of(op.operand(0)), || self.of(op.operand(1)));
        let both = |f: fn(u64, u64) -> Option<u64>| Some(Range::new(f(a().min, b().min)?, f(a().max, b().max)?));
        let non_negative = || op.operands().into_iter().all(|value| self.is_non_negative(value));
        let unsigned = || op.keyword::<Sign>() == Sign::Unsigned || non_negative();
        let count = || Some(b()).filter(|count| count.max < u64::from(op.result().ty().bits().unwrap_or(0)));
        let exactly = |value| Range::new(value, value);
        match op.kind() {
            Constant => op.result().as_unsigned().map(exactly),
            CmpI => self.truth(op.result()).map(|holds| exactly(holds.into())),
            AddI => both(u64::checked_add).filter(|sum| sum.max <= all_ones(op.result())).or_else(|| {
                // Adding a negative constant.
                let less = all_ones(op.result()) - b().single()? + 1;
                Some(Range::new(a().min.checked_sub(less)?, a().max - less))
            }),
            SubI => Some(Range::new(a().min.checked_sub(b().max)?, a().max - b().min)),
            MulI => both(u64::checked_mul),
            AndI => {
                Some(Range::new(if op.result().ty().is_bool() { a().min & b().min } else { 0 }, a().max.min(b().max)))
            }
            kind @ (OrI | XOrI) => {
                let least = if kind == OrI { a().min.max(b().min) } else { 0 };
                Some(Range::new(least, u64::MAX.unbounded_shr((a().max | b().max).leading_zeros())))
            }
            ShLI => count().and_then(|_| both(|value, count| value.checked_mul(1 << count))),
            ShRUI => Some(
                count().map_or(Range::new(0, a().max), |count| Range::new(a().min >> count.max, a().max >> count.min)),
            ),
            ShRSI if self.is_non_negative(op.operand(0)) => {
                Some(Range::new(0, a().max >> count().map_or(0, |count| count.min)))
            }
            Div if unsigned() => Some(Range::new(a().min / b().max.max(1), a().max / b().min.max(1))),
            Rem if unsigned() => Some(Range::new(0, a().max.min(b().max.saturating_sub(1)))),
            MinUI => both(|a, b| Some(a.min(b))),
            MaxUI => both(|a, b| Some(a.max(b))),
            MinSI if non_negative() => both(|a, b| Some(a.min(b))),
            MaxSI if non_negative() => both(|a, b| Some(a.max(b))),
            MaxSI if self.is_non_negative(op.operand(1)) => Some(Range::new(b().min, all_ones(op.result()) / 2)),
            Select => Some(b().hull(self.of(op.operand(2)))),
            ExtUI | IndexCastUI | TruncI | Narrow => Some(a()),
            ExtSI | IndexCast | InRange if non_negative() => Some(a()),
            CtPop | CtLz | CtTz => Some(Range::new(0, op.result().ty().bits()?.into())),
            Length => Some(Range::new(0, self.largest_size())),
            LaneId => Some(Range::new(0, (SUBGROUP - 1).into())),
            SubgroupId => Some(Range::new(0, (MAX_GROUP / SUBGROUP - 1).into())),
            kind if kind.is_geometry() => Some(self.geometry(op)),
            _ => None,
        }
    }

    fn largest_size(&self) -> u64 {
        if super::is_fast(self.function.0) { SMALL_LIMIT } else { i64::MAX as u64 }
    }

    fn geometry(&self, op: Op<'c>) -> Range {
        let (entry, axis) = (self.function.as_kernel(), op.keyword::<Axis>() as usize);
        let grouping = entry.map_or(Grouping::Observed, |entry| entry.grouping());
        let global = entry.map_or(u64::MAX, |entry| entry.max_global()[axis]).min(self.largest_size());
        let fixed = entry.and_then(|entry| entry.fixed_local_size()).map(|size| u64::from(size[axis]));
        let local = fixed.unwrap_or(if grouping == Grouping::Observed { MAX_GROUP.into() } else { u64::MAX });
        match op.kind() {
            OpKind::GlobalId if grouping == Grouping::Padded => {
                Range::new(0, global.saturating_add(local - 1) / local * local - 1)
            }
            OpKind::GlobalId => Range::new(0, global - 1),
            OpKind::GroupId => Range::new(0, (global - 1) / fixed.unwrap_or(1)),
            OpKind::LocalId => Range::new(0, local - 1),
            OpKind::LocalSize => Range::new(fixed.unwrap_or(1), local),
            _ => Range::new(1, global),
        }
    }

    /// Whether a condition holds at this point, if that is known.
    fn truth(&self, condition: Value<'c>) -> Option<bool> {
        if let Some(known) = self.narrowed.get(&condition).and_then(|range| range.single()) {
            return Some(known == 1);
        }
        let Some(compare) = condition.defined_by(OpKind::CmpI) else {
            return self.of(condition).single().map(|value| value == 1);
        };
        let (predicate, a, b) = (compare.keyword::<IntPredicate>(), compare.operand(0), compare.operand(1));
        [true, false].into_iter().find(|&holds| self.shows(if holds { predicate } else { predicate.negated() }, a, b))
    }

    fn shows(&self, predicate: IntPredicate, a: Value<'c>, b: Value<'c>) -> bool {
        use IntPredicate::*;
        let (x, y) = (self.of(a), self.of(b));
        let related = |predicate| self.related.contains(&(predicate, a, b));
        let non_negative = self.is_non_negative(a) && self.is_non_negative(b);
        related(predicate)
            || match predicate {
                Eq => x.single().is_some() && x == y,
                Ne => x.max < y.min || y.max < x.min,
                Ult => x.max < y.min || (self.is_non_negative(a) && related(Slt)),
                Ule => x.max <= y.min,
                Slt => non_negative && x.max < y.min,
                Sle => non_negative && x.max <= y.min,
                Ugt | Uge | Sgt | Sge => self.shows(predicate.swapped(), b, a),
            }
    }

    fn assume(&mut self, condition: Value<'c>, holds: bool) {
        if self.narrowed.contains_key(&condition) {
            return;
        }
        self.narrow(condition, holds.into(), holds.into());
        let Some(op) = condition.op() else { return };
        match (op.kind(), holds) {
            (OpKind::AndI, true) | (OpKind::OrI, false) => {
                op.operands().into_iter().for_each(|v| self.assume(v, holds))
            }
            (OpKind::XOrI, _) if op.operand(1).as_int() == Some(-1) => self.assume(op.operand(0), !holds),
            (OpKind::CmpI, _) => {
                let predicate = op.keyword::<IntPredicate>();
                self.relate(if holds { predicate } else { predicate.negated() }, op.operand(0), op.operand(1));
            }
            _ => {}
        }
    }

    fn relate(&mut self, predicate: IntPredicate, a: Value<'c>, b: Value<'c>) {
        use IntPredicate::*;
        if matches!(predicate, Ugt | Uge | Sgt | Sge) {
            return self.relate(predicate.swapped(), b, a);
        }
        if self.related.insert((predicate, a, b)) {
            self.trail.push(Fact::Related((predicate, a, b)));
        }
        let (x, y, gap) = (self.of(a), self.of(b), u64::from(matches!(predicate, Ult | Slt)));
        let most = match predicate {
            Eq => return self.narrow(a, y.min, y.max),
            Ne if y.single() == Some(x.min) => return self.narrow(a, x.min.saturating_add(1), x.max),
            Ult | Ule => y.max,
            Slt | Sle if self.is_non_negative(a) => y.max.min(all_ones(b) / 2),
            _ => return,
        };
        self.narrow(a, 0, most.saturating_sub(gap));
        self.narrow(b, x.min.saturating_add(gap), most);
    }

    fn narrow(&mut self, value: Value<'c>, min: u64, max: u64) {
        let old = self.of(value);
        // No value is left only in code that never runs, where any range will do.
        if min.max(old.min) <= max.min(old.max) {
            let before = self.narrowed.insert(value, Range::new(min.max(old.min), max.min(old.max)));
            self.trail.push(Fact::Narrowed(value, before));
        }
    }
}
