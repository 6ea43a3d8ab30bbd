//! Moves a location that a loop updates to thread memory, from where it goes to a carried value.

use super::{Memory, is_plain, places};
use crate::analysis::{Overlap, Place, is_invariant, recompute};
use hat_dialect::{Builder, For, IntPredicate, Mapping, Op, OpKind, Space, Value};

/// The most locations that one loop gets to carry.
const MAX_LOCATIONS: usize = 64;

/// Says whether any location moved.
pub fn carry<'c>(op: Op<'c>, before: &Memory<'c>) -> bool {
    let all = places(op);
    let is_fixed =
        |place: &Place<'c>| [place.access.base, place.access.offset].into_iter().all(|v| is_invariant(v, op));
    let updates =
        |place: &&Place<'c>| place.access.writes() && place.access.space() != Space::Thread && is_fixed(place);
    let mut locations = Vec::<&Place>::new();
    for place in all.iter().filter(updates) {
        if locations.len() < MAX_LOCATIONS && locations.iter().all(|known| known.overlap(place) != Overlap::Same) {
            locations.push(place);
        }
    }
    if locations.is_empty() || !op.find(OpKind::Barrier).is_empty() {
        return false;
    }
    locations.into_iter().fold(false, |any, place| match Location::new(op, place, &all, before) {
        Ok(location) => {
            place.access.op.remark("this location is kept in a register during the loop");
            location.rewrite();
            true
        }
        Err(why) => {
            place.access.op.remark(format!("this location stays in memory during the loop: {why}"));
            any
        }
    })
}

struct Location<'a, 'c> {
    op: Op<'c>,
    place: &'a Place<'c>,
    accesses: Vec<&'a Place<'c>>,
    /// Its value before the loop, if that is known.
    first: Option<Value<'c>>,
    is_own: bool,
}

impl<'a, 'c> Location<'a, 'c> {
    fn new(op: Op<'c>, place: &'a Place<'c>, all: &'a [Place<'c>], before: &Memory<'c>) -> Result<Self, &'static str> {
        let accesses: Vec<_> = all.iter().filter(|other| place.overlap(other) != Overlap::Apart).collect();
        if !accesses.iter().all(|other| is_plain(other) && place.overlap(other) == Overlap::Same) {
            return Err("another access may reach it");
        }
        let known = before.find(place);
        // Reading it first is safe if the first iteration would, with no check before that.
        let leading =
            op.block(0).body().into_iter().take_while(|op| op.region_count() == 0 && op.kind() != OpKind::Check);
        let comes_first = op.kind() == OpKind::For && leading.into_iter().any(|early| early == accesses[0].access.op);
        let is_read = accesses.iter().any(|other| !other.access.writes());
        if known.is_none() && is_read && !comes_first {
            return Err("it may be out of range where the loop does not reach it");
        }
        Ok(Self {
            op,
            place,
            accesses,
            first: known.map(|known| known.value),
            is_own: known.is_some_and(|known| known.is_own),
        })
    }

    fn rewrite(self) {
        let (access, ty) = (self.place.access, self.place.access.ty());
        let (b, mut mapping) = (Builder::before(self.op).at(access.op.location()), Mapping::default());
        let [base, offset] =
            [access.base, access.offset].map(|v| recompute(b, v, &mut mapping, &|v| v.is_inside(self.op)));
        let runs = (self.op.kind() == OpKind::For).then(|| For(self.op).runs(b));
        let first = self.first.unwrap_or_else(|| match runs.filter(|_| !self.accesses[0].access.writes()) {
            Some(runs) => {
                b.if_else(runs, |b, runs| vec![if runs { b.read(base, offset, None, ty) } else { b.zero(ty) }])[0]
            }
            None => b.zero(ty),
        });
        let (zero, top) = (b.index(0), Builder::at_start(self.op.function().expect("a loop is in a function").body()));
        let (slot, flag, byte) = (top.alloc(ty.size(), Space::Thread), top.alloc(1, Space::Thread), b.ir().int(8));
        b.write(slot, zero, None, first);
        b.write(flag, zero, None, b.zero(byte));
        for inner in self.accesses.iter().map(|place| place.access) {
            inner.op.set_operand(0, slot);
            inner.op.set_operand(1, zero);
            if inner.writes() {
                Builder::after(inner.op).write(flag, zero, None, b.int(byte, 1));
            }
        }

        // A write that the source would not make could race with other work-items' reads.
        let b = Builder::after(self.op).at(access.op.location());
        let always =
            self.accesses.iter().any(|place| place.access.writes() && place.access.op.parent() == Some(self.op));
        let store = |b: Builder<'c>| _ = b.write(base, offset, None, b.read(slot, zero, None, ty));
        match runs.filter(|_| always) {
            _ if self.is_own => store(b),
            Some(runs) => b.if_then(runs, store),
            None => b.if_then(b.cmp(IntPredicate::Ne, b.read(flag, zero, None, byte), b.zero(byte)), store),
        }
    }
}
