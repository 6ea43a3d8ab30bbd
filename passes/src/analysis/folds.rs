//! Which parts of a counted loop depend on earlier iterations.
//!
//! In `sum += exp(a[k])` only the addition does. The *term* can be computed for many iterations at once, and in any
//! order, while the *chain* keeps its order and so its bits.

use super::axes::{Moving, moves_on};
use super::{Change, Place, Recurrences, are_apart, is_read_only};
use hat_dialect::{For, MemoryAccess, Op, OpKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// With a longer step, a subscript could come round to the same element within a few iterations.
const MAX_GROWTH: u64 = 1 << 10;
/// Accesses are compared in pairs.
const MAX_ACCESSES: usize = 64;

/// The part that an op of the body has, together with all that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// It depends on no earlier iteration.
    Term,
    /// It depends on the iteration before, and the next depends on it.
    Chain,
    /// It depends on the chain, but no later iteration depends on it.
    Tail,
}

/// The body of a loop, sorted into its parts.
pub struct Fold<'c> {
    /// The loop.
    pub op: For<'c>,
    /// How its values depend on its counter.
    pub recurrences: Recurrences<'c>,
    roles: FxHashMap<Op<'c>, Role>,
}

/// The values from outside that an op or what it holds uses.
pub fn free_values<'c>(op: Op<'c>) -> impl Iterator<Item = Value<'c>> {
    op.walk().into_iter().flat_map(Op::operands).filter(move |value| !value.is_inside(op))
}

impl<'c> Fold<'c> {
    /// Sorts the body of a loop of the flat level.
    pub fn new(op: For<'c>) -> Self {
        let (recurrences, body) = (Recurrences::new(op), op.body().body());
        let ordered = ordered_ops(&recurrences);
        let (mut late, mut roles) = (FxHashSet::from_iter(op.carried()), FxHashMap::default());
        // An access may rely on any check before it, and must see any write before it.
        let (mut after_check, mut after_write) = (false, false);
        for &inner in &body {
            let all = inner.walk();
            let accesses = || all.iter().filter_map(|&op| MemoryAccess::of(op));
            let waits = (after_check && accesses().next().is_some()) || (after_write && !accesses().all(is_read_only));
            let is_late =
                waits || all.iter().any(|op| ordered.contains(op)) || free_values(inner).any(|v| late.contains(&v));
            if is_late {
                late.extend(inner.results());
                after_check |= all.iter().any(|op| op.kind() == OpKind::Check);
                after_write |= !accesses().all(is_read_only);
            }
            roles.insert(inner, if is_late { Role::Tail } else { Role::Term });
        }
        let mut needed = FxHashSet::from_iter(op.body().terminator().operands());
        for &inner in body.iter().rev() {
            let keeps_order = inner.walk().iter().any(|op| op.kind() == OpKind::Check || ordered.contains(op));
            if roles[&inner] == Role::Tail && (keeps_order || inner.results().iter().any(|v| needed.contains(v))) {
                roles.insert(inner, Role::Chain);
                needed.extend(free_values(inner));
            }
        }
        Self { op, recurrences, roles }
    }

    /// The role of an op that lies directly in the body.
    pub fn role(&self, op: Op<'c>) -> Option<Role> {
        self.roles.get(&op).copied()
    }

    /// The ops of one part, in order.
    pub fn part(&self, role: Role) -> Vec<Op<'c>> {
        self.op.body().body().into_iter().filter(|&op| self.role(op) == Some(role)).collect()
    }

    /// Whether a value costs next to nothing to compute again from the counter and from values outside the loop.
    pub(crate) fn is_cheap(&self, value: Value<'c>) -> bool {
        self.recurrences.change(value) <= Change::Linear
    }

    /// The values of one part that another uses, without the cheap ones. The chain owns the carried values, and the
    /// terminator.
    pub(crate) fn passed(&self, from: Role, to: Role) -> Vec<Value<'c>> {
        let users = self.part(to).into_iter().chain((to == Role::Chain).then(|| self.op.body().terminator()));
        let owner = |value: Value<'c>| value.op().map_or(Some(Role::Chain), |op| self.role(op));
        let mut seen = FxHashSet::default();
        users.flat_map(free_values).filter(|&v| !self.is_cheap(v) && owner(v) == Some(from) && seen.insert(v)).collect()
    }
}

/// The ops whose effects may meet those of another iteration.
fn ordered_ops<'c>(recurrences: &Recurrences<'c>) -> FxHashSet<Op<'c>> {
    let ops = recurrences.op.body().walk();
    let places: Vec<_> =
        ops.iter().filter_map(|&op| Place::of(op)).filter(|place| !is_read_only(place.access)).collect();
    let is_assumed = |needs: Vec<_>| {
        let assumed = recurrences.op.0.function().and_then(|it| it.as_kernel()?.axes()).unwrap_or_default().needs;
        needs.iter().all(|need| assumed.contains(need))
    };
    // Each iteration has a stretch of memory of its own if both accesses lie within one step of each other.
    let keep_apart = |write: &Place<'c>, other: &Place<'c>| {
        let size = write.access.ty().size().max(other.access.ty().size());
        let step = recurrences.growth(write.access.offset).map(i64::unsigned_abs).filter(|&step| step <= MAX_GROWTH);
        let span = write.distance_from(other).map(|bytes| bytes.unsigned_abs().saturating_add(size));
        let steady = recurrences.change(write.access.base) == Change::None && recurrences.op.step().as_int() > Some(0);
        let is_same_element = || {
            let scale = Moving::of(write.access, recurrences).map(|moving| moving.scale.unsigned_abs());
            other.access.op.parent() == Some(recurrences.op.0)
                && span.zip(scale).is_some_and(|(span, scale)| span <= scale)
        };
        are_apart(write.access, other.access)
            || (steady && span.zip(step).is_some_and(|(span, step)| span <= step))
            || (is_same_element() && moves_on(write.access, recurrences).is_some_and(is_assumed))
    };
    let meets = |place: &&Place<'c>| {
        let conflicts = |other: &Place<'c>| match (place.access.writes(), other.access.writes()) {
            (true, _) => !keep_apart(place, other),
            (false, writes) => writes && !keep_apart(other, place),
        };
        places.len() > MAX_ACCESSES || places.iter().any(conflicts)
    };
    let is_plain = |op: Op| {
        let structure = op.kind().is_loop() || op.is_terminator() || op.kind() == OpKind::If;
        let known = structure || op.is_pure() || op.kind() == OpKind::Check || MemoryAccess::of(op).is_some();
        known && op.kind() != OpKind::Other
    };
    places
        .iter()
        .filter(meets)
        .map(|place| place.access.op)
        .chain(ops.iter().copied().filter(|&op| !is_plain(op)))
        .collect()
}
