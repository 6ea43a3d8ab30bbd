//! `hat-carry-locations`: keeps in values what a work-item has just read or written, or updates in a loop.
//!
//! A read of a location whose value is known goes, and so does a write that the next one overwrites unseen. A location
//! that a loop updates is read once before it and written once after it, so that `c[i] += x` becomes a carried sum.
//! What an iteration stores and the next reads back is carried too.
//!
//! A race has no defined result, and nor have the buffers after a fault. So only this work-item's other accesses, its
//! atomics and barriers can stand in the way.

mod loops;
mod recurrences;

use crate::analysis::stage::work_item_functions;
use crate::analysis::{Overlap, Place, is_read_only};
use crate::rewrite::{registers, simplify::simplify};
use crate::step::Step;
use hat_dialect::{Block, Function, Op, OpKind, Space, Stage, Value};

pub static PASS: Step = Step {
    name: "hat-carry-locations",
    summary: "Forward stores to loads, and carry the locations that a loop updates",
    needs: Stage::Checked,
    run: |root, _| {
        work_item_functions(root).into_iter().for_each(carry);
        Ok(())
    },
    ..Step::PLAIN
};

/// The most locations whose values are remembered, which keeps long blocks linear.
const WINDOW: usize = 24;

fn carry(function: Function) {
    if function.body().walk().into_iter().any(|op| op.kind() == OpKind::Other) {
        return;
    }
    if Memory::default().block(function.body()) {
        registers::promote(function);
        simplify(function);
    }
    function.0.find(OpKind::For).into_iter().for_each(recurrences::forward);
    function.0.erase_dead_code();
}

/// A location whose value is known.
#[derive(Clone)]
struct Known<'c> {
    place: Place<'c>,
    value: Value<'c>,
    /// Whether this work-item has written it since the last barrier.
    is_own: bool,
    /// The write, while nothing may have read it.
    unseen: Option<Op<'c>>,
}

/// What is known of memory at one point.
#[derive(Clone, Default)]
struct Memory<'c>(Vec<Known<'c>>);

/// The accesses in an op that may change memory or see a change.
fn places(op: Op) -> Vec<Place> {
    op.walk().into_iter().filter_map(Place::of).filter(|place| !is_read_only(place.access)).collect()
}

fn is_plain(place: &Place) -> bool {
    matches!(place.access.op.kind(), OpKind::Read | OpKind::Write) && place.access.mask.is_none()
}

impl<'c> Memory<'c> {
    /// Says whether a loop now keeps a location in thread memory.
    fn block(&mut self, block: Block<'c>) -> bool {
        let (mut next, mut carried) = (block.first(), false);
        while let Some(op) = next {
            carried |= op.kind().is_loop() && loops::carry(op, self);
            next = op.next();
            match Place::of(op) {
                Some(place) if is_read_only(place.access) => {}
                Some(place) if is_plain(&place) => self.access(place),
                _ => carried |= self.other(op),
            }
        }
        carried
    }

    fn find(&self, place: &Place<'c>) -> Option<&Known<'c>> {
        self.0.iter().find(|known| known.place.overlap(place) == Overlap::Same)
    }

    fn access(&mut self, place: Place<'c>) {
        let (op, stored) = (place.access.op, place.access.value);
        match (stored, self.find(&place)) {
            (None, Some(known)) => return op.replace(&[known.value]),
            (Some(_), Some(Known { unseen: Some(earlier), .. })) => earlier.erase(),
            _ => {}
        }
        self.disturb(&place);
        if self.0.len() == WINDOW {
            self.0.remove(0);
        }
        self.0.push(Known {
            place,
            value: stored.unwrap_or_else(|| op.result()),
            is_own: stored.is_some(),
            unseen: stored.map(|_| op),
        });
    }

    /// Forgets what an access may overwrite, and takes what it may read as seen.
    fn disturb(&mut self, place: &Place<'c>) {
        self.0.retain_mut(|known| {
            let meets = known.place.overlap(place) != Overlap::Apart;
            known.unseen = known.unseen.filter(|_| !meets);
            !(meets && place.access.writes())
        });
    }

    fn other(&mut self, op: Op<'c>) -> bool {
        if op.is_pure() || matches!(op.kind(), OpKind::Check | OpKind::Prefetch) {
            return false;
        }
        // A later iteration comes after all that the loop does, but a side of a branch only after what is before it.
        let mut entering = self.clone();
        if !self.0.is_empty() {
            places(op).iter().for_each(|place| self.disturb(place));
            if !op.find(OpKind::Barrier).is_empty() {
                self.0.retain(|known| known.place.access.space() == Space::Thread);
            }
        }
        if op.kind() != OpKind::If {
            entering = self.clone();
        }
        entering.0.iter_mut().for_each(|known| known.unseen = None);
        op.blocks().into_iter().fold(false, |carried, block| entering.clone().block(block) | carried)
    }
}
