//! Loops that step through an array until they find something.

use super::{depends_on, is_rare, read_only_array};
use hat_dialect::{Entry, MemoryAccess, Op, OpKind, Value, While};
use rustc_hash::FxHashMap;

/// A longer body has enough to do while it waits.
const MAX_OPS: usize = 60;

/// A read that decides whether a search goes on, and whose address follows from the counters.
pub struct Lookup<'c> {
    pub access: MemoryAccess<'c>,
    /// The kernel's parameter.
    pub buffer: Value<'c>,
    /// Whether iterations have different addresses.
    pub moves: bool,
}

pub struct Search<'c> {
    pub op: While<'c>,
    pub counters: Vec<(Value<'c>, Value<'c>)>,
    pub lookups: Vec<Lookup<'c>>,
}

/// The carried integers to which each iteration adds the same, with that step.
pub fn counters<'c>(op: While<'c>) -> Vec<(Value<'c>, Value<'c>)> {
    let with_step = |counter: Value<'c>| {
        let terms = counter.incoming()[1].defined_by(OpKind::AddI)?.operands();
        let is_counter =
            |term: &Value<'c>| term.op().is_none() && term.block() == op.after() && term.incoming() == [counter];
        let step = terms[1 - terms.iter().position(is_counter)?];
        (!step.is_inside(op.0)).then_some((counter, step))
    };
    op.before().arguments().into_iter().filter_map(with_step).collect()
}

impl<'c> Search<'c> {
    /// The small inner ones of a kernel.
    pub fn all(entry: Entry<'c>) -> Vec<Self> {
        entry.op().find(OpKind::While).into_iter().filter_map(|op| Self::of(While(op))).collect()
    }

    fn of(op: While<'c>) -> Option<Self> {
        let inner = &op.0.walk()[1..];
        let is_plain = |op: &Op| !(op.kind().is_loop() || op.kind().is_convergent() || op.kind() == OpKind::Alloc);
        (inner.len() <= MAX_OPS && inner.iter().all(is_plain) && !is_rare(op.0)).then_some(())?;
        let counters = counters(op);
        // For what follows from the counters and from values outside the loop: whether it moves.
        let mut known: FxHashMap<_, _> = counters.iter().map(|&(counter, _)| (counter, true)).collect();
        let mut lookups = Vec::new();
        for inner in op.before().walk() {
            let moves = |value: Value<'c>| if value.is_inside(op.0) { known.get(&value).copied() } else { Some(false) };
            let Some(moves) = inner.operands().into_iter().try_fold(false, |any, value| Some(moves(value)? || any))
            else {
                continue;
            };
            if inner.is_pure() && inner.region_count() == 0 {
                known.extend(inner.results().into_iter().map(|result| (result, moves)));
            } else if let Some(access) = MemoryAccess::of(inner).filter(|access| !access.base.is_inside(op.0))
                && let Some(buffer) = read_only_array(access)
                && depends_on(vec![op.condition()], |source| source == inner)
            {
                lookups.push(Lookup { access, buffer, moves });
            }
        }
        lookups.iter().any(|lookup| lookup.moves).then_some(Self { op, counters, lookups })
    }
}
