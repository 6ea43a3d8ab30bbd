//! Carries what an iteration stores to the next one, which reads it back, as in `a[k] += a[k - 1]`.

use super::{is_plain, places};
use crate::analysis::axes::Moving;
use crate::analysis::{Place, Recurrences, are_apart};
use hat_dialect::{Builder, For, Op, OpKind};

/// The most accesses in a loop. They are compared in pairs.
const MAX_ACCESSES: usize = 32;

pub fn forward(op: Op) {
    let all = places(op);
    if all.len() > MAX_ACCESSES || !op.find(OpKind::Barrier).is_empty() {
        return;
    }
    let (mut op, it) = (For(op), Recurrences::new(For(op)));
    for read in all.iter().filter(|place| !place.access.writes()) {
        let Some(stored) = stored_before(read, &all, &it).and_then(|write| write.access.value) else { continue };
        let (access, b) = (read.access, Builder::before(op.0).at(read.access.op.location()));
        let first = b.if_else(op.runs(b), |b, runs| {
            let [base, offset] = [access.base, access.offset].map(|value| it.at(b, value, op.lower()));
            vec![if runs { b.read(base, offset, None, access.ty()) } else { b.zero(access.ty()) }]
        });
        access.op.remark("this read takes what the iteration before stored from a register");
        access.op.replace(&[op.carry(first[0], |_, _| stored)]);
        return forward(op.0);
    }
}

/// The store whose value a read gets in the next iteration, if the first iteration's read may come before the loop.
fn stored_before<'a, 'c>(read: &Place<'c>, all: &'a [Place<'c>], it: &Recurrences<'c>) -> Option<&'a Place<'c>> {
    let mut writes = all.iter().filter(|other| other.access.writes() && !are_apart(read.access, other.access));
    let write = writes.next().filter(|write| writes.next().is_none() && write.access.op.parent() == Some(it.op.0))?;
    let may_stop = |op: &Op| op.walk().iter().any(|op| matches!(op.kind(), OpKind::Check | OpKind::While));
    let mut leading = it.op.body().body().into_iter().take_while(|op| *op != write.access.op && !may_stop(op));
    let is_alike = read.access.base == write.access.base && read.access.ty() == write.access.ty();
    (is_alike && is_plain(read) && is_plain(write) && leading.any(|op| op == read.access.op)).then_some(())?;
    let [ours, theirs] = [read, write].map(|place| Moving::of(place.access, it));
    ours?.follows(&theirs?, it).then_some(write)
}
