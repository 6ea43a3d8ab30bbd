//! The copies of arrays and structs that need not be made, since reading the original gives the same.
//!
//! An original is a parameter, a table of constants, or memory that nothing writes between the load and the last use of
//! what it gave. A thread variable stands for the value that it is initialised with, if it is only read afterwards. A
//! small one does so only if it has a subscript that is not constant; otherwise it ends up in registers.

use super::constants::{self, is_aggregate};
use super::parts::is_large;
use hat_dialect::{Function, Op, OpKind, Space, Value};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Copies<'c> {
    /// The values that are tables.
    pub tables: FxHashSet<Value<'c>>,
    /// The large values that only lead up to tables.
    pub unbuilt: FxHashSet<Value<'c>>,
    /// The results of loads whose memory stays as it is while they are used.
    pub lasting: FxHashSet<Value<'c>>,
    /// The variables that stand for their first value.
    pub aliases: FxHashSet<Value<'c>>,
}

impl<'c> Copies<'c> {
    /// `distinct` says that written buffers are passed only once.
    pub fn new(function: Function<'c>, distinct: bool) -> Self {
        let (ops, mut this) = (function.body().walk(), Self::default());
        this.find_tables(&ops);
        let variables = ops.iter().filter(|op| op.kind() == OpKind::Variable).map(|op| op.result());
        let frozen: FxHashMap<_, _> =
            variables.filter_map(|variable| Some((variable, Frozen::new(variable)?))).collect();
        let writes = Writes::new(&ops, distinct);
        for &op in &ops {
            match op.kind() {
                OpKind::Load if is_aggregate(op.result().ty()) && writes.leave_alone(op, &frozen) => {
                    this.lasting.insert(op.result());
                }
                OpKind::Store => {
                    let (value, variable) = (op.operand(0), op.operand(1));
                    let gains = |frozen: &Frozen| is_large(value.ty()) || frozen.has_varying_subscript();
                    if frozen.get(&variable).is_some_and(gains) && this.is_in_memory(value) {
                        this.aliases.insert(variable);
                    }
                }
                _ => {}
            }
        }
        this
    }

    fn find_tables(&mut self, ops: &[Op<'c>]) {
        let counts = constants::count(ops);
        let mut covered = FxHashSet::default();
        for value in
            ops.iter().rev().filter(|op| matches!(op.kind(), OpKind::Insert | OpKind::Zero)).map(|op| op.result())
        {
            if value.uses().iter().all(|user| covered.contains(&user.op)) {
                self.unbuilt.extend(is_large(value.ty()).then_some(value));
            } else if counts.get(&value).is_some_and(|&count| constants::is_dense(value.ty(), count)) {
                self.tables.insert(value);
            } else {
                continue;
            }
            // A small value is built as well, for the uses that take its scalars.
            covered.extend(value.op().filter(|_| is_large(value.ty())));
        }
    }

    /// Whether a value has a place in memory that outlasts its uses.
    fn is_in_memory(&self, value: Value<'c>) -> bool {
        match value.op().map(|op| (op, op.kind())) {
            Some((_, OpKind::Zero)) => false,
            _ if is_large(value.ty()) => true,
            Some((op, OpKind::Extract)) => self.is_in_memory(op.operand(0)),
            Some(_) => self.tables.contains(&value) || self.lasting.contains(&value),
            None => value.block().parent().kind() == OpKind::Func,
        }
    }
}

/// Whether an op only derives another reference from its first operand.
fn derives(op: Op) -> bool {
    matches!(op.kind(), OpKind::Element | OpKind::Field | OpKind::View | OpKind::View2d | OpKind::Slice | OpKind::Cast)
}

/// A thread variable that is stored whole, and after that only read.
struct Frozen<'c> {
    /// The ops that use it or a reference into it, but for the store.
    users: Vec<Op<'c>>,
}

impl<'c> Frozen<'c> {
    fn new(variable: Value<'c>) -> Option<Self> {
        variable.ty().element().filter(|&ty| is_aggregate(ty) && variable.ty().space() == Some(Space::Thread))?;
        let is_whole = |op: &Op<'c>| op.kind() == OpKind::Store && op.operands()[1..] == [variable];
        let store = variable.uses().into_iter().map(|user| user.op).find(is_whole)?;
        (store.parent_block() == variable.block()).then_some(())?;
        let (mut users, mut pending) = (Vec::new(), vec![variable]);
        while let Some(reference) = pending.pop() {
            for op in reference.uses().into_iter().map(|user| user.op).filter(|&op| op != store) {
                let reads = derives(op) || matches!(op.kind(), OpKind::Load | OpKind::Length);
                let outer = op.ancestors().find(|outer| outer.parent_block() == store.parent_block())?;
                (reads && store.is_before(outer)).then_some(())?;
                pending.extend(derives(op).then(|| op.result()));
                users.push(op);
            }
        }
        Some(Self { users })
    }

    fn has_varying_subscript(&self) -> bool {
        let mut subscripts = self.users.iter().flat_map(|op| op.operands().split_off(1));
        subscripts.any(|subscript| subscript.constant().is_none())
    }
}

/// The ops of a function that change memory, or that show it the changes of other work-items.
struct Writes<'c> {
    /// Where each op starts in the order of the text.
    positions: FxHashMap<Op<'c>, usize>,
    writers: Vec<Op<'c>>,
    distinct: bool,
}

impl<'c> Writes<'c> {
    fn new(ops: &[Op<'c>], distinct: bool) -> Self {
        let writes = |op: &Op| {
            use OpKind::*;
            matches!(op.kind(), Store | Atomic | Variable | Barrier | Write | Update | Scatter | Other)
        };
        Self {
            positions: ops.iter().copied().zip(0..).collect(),
            writers: ops.iter().copied().filter(writes).collect(),
            distinct,
        }
    }

    /// Whether what a load reads stays the same until nothing reads the result or an alias of it any more.
    fn leave_alone(&self, load: Op<'c>, frozen: &FxHashMap<Value<'c>, Frozen<'c>>) -> bool {
        let (mut last, mut pending, mut seen) = (load, vec![load.result()], FxHashSet::default());
        while let Some(value) = pending.pop() {
            let direct = value.uses().into_iter().map(|user| user.op);
            let aliased = |op: Op<'c>| (op.kind() == OpKind::Store).then(|| frozen.get(&op.operand(1))).flatten();
            for op in direct.flat_map(|op| aliased(op).into_iter().flat_map(|it| it.users.iter().copied()).chain([op]))
            {
                let outer = op.ancestors().find(|outer| outer.parent_block() == load.parent_block()).unwrap_or(op);
                // Reading a small value again and again would cost more than its copy.
                let mut around = op.ancestors().take_while(|around| !around.contains(load));
                if !is_large(load.result().ty()) && around.any(|around| around.kind().is_loop()) {
                    return false;
                }
                last = if last.is_before(outer) { outer } else { last };
                let passes_on = matches!(op.kind(), OpKind::Load | OpKind::Extract) && is_aggregate(op.result().ty());
                pending.extend((passes_on && seen.insert(op)).then(|| op.result()));
            }
        }
        let (source, end) = (load.operand(0), last.next().map_or(usize::MAX, |next| self.positions[&next]));
        let first = self.writers.partition_point(|op| self.positions[op] < self.positions[&load]);
        let mut between = self.writers[first..].iter().take_while(|op| self.positions[op] < end);
        between.all(|&op| match op.kind() {
            OpKind::Barrier => {
                source.ty().space() == Some(Space::Thread) || self.writers.iter().all(|&op| !self.may_write(op, source))
            }
            _ => !self.may_write(op, source),
        })
    }

    fn may_write(&self, op: Op<'c>, source: Value<'c>) -> bool {
        let target = match op.kind() {
            OpKind::Barrier => return false,
            OpKind::Store => op.operand(1),
            OpKind::Atomic => op.operand(0),
            OpKind::Variable => op.result(),
            _ => return true,
        };
        let in_buffer = |reference: Value| matches!(reference.ty().space(), Some(Space::Device | Space::Constant));
        let (ours, theirs) = (root(source), root(target));
        let is_own = |root: Value| match root.op() {
            Some(op) => op.kind() == OpKind::Variable,
            None => self.distinct && root.block().parent().kind() == OpKind::Func,
        };
        let shares_space = source.ty().space() == target.ty().space() || (in_buffer(source) && in_buffer(target));
        shares_space && (ours == theirs || !is_own(ours) || !is_own(theirs))
    }
}

/// The reference that this one is derived from.
fn root(mut reference: Value) -> Value {
    while let Some(op) = reference.op().filter(|&op| derives(op)) {
        reference = op.operand(0);
    }
    reference
}
