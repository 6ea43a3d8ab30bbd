//! The ops that keep a subscript inside an array, and what they give away from its edges.

use crate::analysis::{Linear, id_behind, in_addresses};
use hat_dialect::{Entry, IntPredicate, Op, OpKind, Sign, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// How far a neighbour may be, and the shortest constant side that an image may have.
const MAX_REACH: u64 = 64;
const MIN_SIDE: u64 = 255;
/// The fewest neighbours that show a value to be the centre of a window.
const MIN_WINDOW: usize = 3;

/// An id, a row or column that follows from one, or the centre of a window, plus a small constant.
#[derive(Clone, Copy)]
pub struct Coordinate<'c> {
    pub origin: Value<'c>,
    pub shift: i64,
}

/// What makes an op give a coordinate as it is, besides that this is not negative.
#[derive(Clone, Copy, PartialEq)]
pub enum Need<'c> {
    AtLeast(i64),
    /// The coordinate compares so with a limit.
    Within(IntPredicate, Value<'c>),
    /// A condition of the source has this outcome.
    Outcome(Value<'c>, bool),
    /// A sum has not wrapped.
    NotNegative(Value<'c>),
}

#[derive(Default)]
pub struct Clamps<'c> {
    /// The values that are likely to differ between work-items.
    moving: FxHashSet<Value<'c>>,
    /// Values other than ids around which a window is clamped, each as a sum.
    centres: Vec<(Value<'c>, Linear<'c>)>,
    /// The results of clamps, as they are in the interior.
    results: FxHashMap<Value<'c>, Coordinate<'c>>,
    /// The clamps in the order of the source.
    pub found: Vec<Clamp<'c>>,
}

/// An op that limits a coordinate, or tests it before a read.
pub struct Clamp<'c> {
    pub op: Op<'c>,
    pub at: Coordinate<'c>,
    pub needs: Vec<Need<'c>>,
    /// For a test, what it gives in the interior. Any other op gives the coordinate.
    pub outcome: Option<bool>,
}

/// The conditions, and their parts, that decide whether a read has a part in a value.
fn in_guards<'c>(ops: &[Op<'c>]) -> FxHashSet<Value<'c>> {
    let mut found = FxHashSet::default();
    for &op in ops.iter().rev().filter(|op| !op.results().is_empty()) {
        let is_guard = op.kind() == OpKind::If && !op.find(OpKind::Read).is_empty();
        let is_part = matches!(op.kind(), OpKind::AndI | OpKind::OrI | OpKind::XOrI) && found.contains(&op.result());
        if is_guard || is_part {
            found.extend(op.operands());
        }
    }
    found
}

/// Of each few values that differ by constants, follow from ids, and get a floor on their way to an address, the first.
fn centres<'c>(ops: &[Op<'c>], addresses: &FxHashSet<Value<'c>>) -> Vec<(Value<'c>, Linear<'c>)> {
    let (mut from_ids, mut windows) = (FxHashSet::default(), Vec::<(Value, Linear, usize)>::new());
    for &op in ops.iter().filter(|op| op.is_pure()) {
        let is_known = |value: Value<'c>| {
            from_ids.contains(&value) || (value.op().is_none() && value.block().parent().kind() == OpKind::Func)
        };
        if !op.operands().into_iter().all(is_known) {
            continue;
        }
        from_ids.extend(op.results());
        let is_floor =
            op.kind() == OpKind::MaxSI && op.operand(1).as_unsigned().is_some_and(|floor| floor <= MAX_REACH);
        if is_floor && addresses.contains(&op.result()) {
            let sum = Linear::of(op.operand(0));
            match windows.iter_mut().find(|window| window.1.has_terms_of(&sum)) {
                Some(window) => window.2 += 1,
                None => windows.push((op.operand(0), sum, 1)),
            }
        }
    }
    windows.into_iter().filter(|window| window.2 >= MIN_WINDOW).map(|(first, sum, _)| (first, sum)).collect()
}

impl<'c> Clamps<'c> {
    pub fn new(entry: Entry<'c>) -> Self {
        let (mut this, ops) = (Self::default(), entry.0.body().walk());
        let (addresses, guards) = (in_addresses(&ops), in_guards(&ops));
        this.centres = centres(&ops, &addresses);
        for op in ops {
            let is_id = op.kind().is_id();
            if is_id || op.region_count() > 0 || op.operands().iter().any(|value| this.moving.contains(value)) {
                this.moving.extend(op.results());
            }
            let wanted =
                matches!(op.results()[..], [result] if addresses.contains(&result) && result.ty().bits() >= Some(32));
            if let Some((at, needs)) = wanted.then(|| this.clamp(op)).flatten() {
                this.results.insert(op.result(), at);
                this.found.push(Clamp { op, at, needs, outcome: None });
            } else if op.kind() == OpKind::CmpI && guards.contains(&op.result()) {
                this.found.extend(this.guard(op));
            }
        }
        // Tests of a work-item's own place alone make an interior already.
        if this.found.iter().all(|clamp| clamp.outcome.is_none() || clamp.at.shift == 0) {
            this.found.retain(|clamp| clamp.outcome.is_none());
        }
        this
    }

    fn coordinate(&self, sum: Linear<'c>) -> Option<Coordinate<'c>> {
        let near = |(origin, theirs): &(Value<'c>, Linear<'c>)| {
            let shift = sum.distance_from(theirs).filter(|shift| shift.unsigned_abs() <= MAX_REACH)?;
            self.moving.contains(origin).then_some(Coordinate { origin: *origin, shift })
        };
        self.coordinate_of_id(&sum).or_else(|| self.centres.iter().find_map(near))
    }

    fn coordinate_of_id(&self, sum: &Linear<'c>) -> Option<Coordinate<'c>> {
        let [(term, 1)] = sum.terms[..] else { return None };
        let global = |value| id_behind(value).is_some_and(|id| id.kind() == OpKind::GlobalId);
        let of_id = |op: Op<'c>| matches!(op.kind(), OpKind::Div | OpKind::Rem) && global(op.operand(0));
        let own = (global(term) || term.op().is_some_and(of_id)).then_some(Coordinate { origin: term, shift: 0 });
        let Coordinate { origin, shift } = self.results.get(&term).copied().or(own)?;
        let shift = shift.checked_add(sum.constant).filter(|shift| shift.unsigned_abs() <= MAX_REACH)?;
        Some(Coordinate { origin, shift })
    }

    /// What an op gives in the interior if it is a clamp, and what that needs.
    fn clamp(&self, op: Op<'c>) -> Option<(Coordinate<'c>, Vec<Need<'c>>)> {
        use OpKind::*;
        let fixed = |value: &Value<'c>| !self.moving.contains(value);
        let far = |limit: &Value<'c>| fixed(limit) && limit.as_unsigned().is_none_or(|limit| limit >= MIN_SIDE);
        let coordinate =
            |value: Value<'c>| self.coordinate(Linear::of(value)).filter(|at| at.origin.ty() == value.ty());
        let sides =
            |first: usize| [(op.operand(first), op.operand(first + 1)), (op.operand(first + 1), op.operand(first))];
        match op.kind() {
            MaxSI | MaxUI => sides(0).into_iter().find_map(|(value, floor)| {
                let floor = floor.as_int().filter(|&floor| (0..=MAX_REACH as i64).contains(&floor))?;
                Some((coordinate(value)?, vec![Need::AtLeast(floor)]))
            }),
            MinSI | MinUI => sides(0)
                .into_iter()
                .filter(|(_, limit)| far(limit))
                .find_map(|(value, limit)| Some((coordinate(value)?, vec![Need::Within(IntPredicate::Sle, limit)]))),
            // The remainder of an id itself makes rows of it.
            Rem if far(&op.operand(1)) && id_behind(op.operand(0)).is_none() => {
                let (dividend, divisor) = (op.operand(0), op.operand(1));
                let mut sum = Linear::of(dividend);
                sum.terms.retain(|&term| term != (divisor, 1));
                sum.constant -= divisor.as_int().filter(|&side| side > 0 && sum.constant > side / 2).unwrap_or(0);
                let mut needs = vec![Need::Within(IntPredicate::Slt, divisor)];
                needs.extend((op.keyword::<Sign>() == Sign::Signed).then_some(Need::NotNegative(dividend)));
                Some((self.coordinate(sum).filter(|at| at.origin.ty() == divisor.ty())?, needs))
            }
            Select if self.tests_an_edge(op.operand(0)) => {
                let mut choices = sides(1).into_iter().zip([true, false]).filter(|((_, other), _)| fixed(other));
                choices.find_map(|((value, _), taken)| {
                    Some((coordinate(value)?, vec![Need::Outcome(op.operand(0), taken)]))
                })
            }
            _ => None,
        }
    }

    /// A comparison of a coordinate with the near edge of an array, or with the far one.
    fn guard(&self, op: Op<'c>) -> Option<Clamp<'c>> {
        use IntPredicate::*;
        let (predicate, limit) = (op.keyword::<IntPredicate>(), op.operand(1));
        let at = self.coordinate(Linear::of(op.operand(0))).filter(|at| at.origin.ty() == limit.ty())?;
        let is_below = matches!(predicate, Slt | Sle | Ult | Ule);
        (predicate.sign().is_some() && !self.moving.contains(&limit)).then_some(())?;
        let is_inclusive = matches!(predicate, Sle | Ule | Sgt | Ugt);
        let (need, outcome) = match limit.as_int() {
            Some(near) if (0..=MAX_REACH as i64).contains(&near) => {
                (Need::AtLeast(near + i64::from(is_inclusive)), !is_below)
            }
            Some(far) if far < MIN_SIDE as i64 => return None,
            _ => (Need::Within(if is_inclusive { Sle } else { Slt }, limit), is_below),
        };
        Some(Clamp { op, at, needs: vec![need], outcome: Some(outcome) })
    }

    /// Whether a condition compares a coordinate with something that all work-items have.
    fn tests_an_edge(&self, condition: Value<'c>) -> bool {
        condition.defined_by(OpKind::CmpI).is_some_and(|compare| {
            self.coordinate(Linear::of(compare.operand(0))).is_some() && !self.moving.contains(&compare.operand(1))
        })
    }
}
