//! `hat-split-barriers`: makes the body run a whole group, on one CPU thread.
//!
//! The code between two barriers becomes a nest of loops over the group's threads, where a thread is one work-item,
//! or several after `hat-widen`. Branches and loops around barriers are uniform, so they run once for the group.
//! A value that outlives its loop nest is computed again if it follows cheaply from ids, and kept in a per-thread
//! array otherwise. Thread memory is replicated per thread. Where all the code is under guards such as
//! `local id < stride`, the loop along x ends with the last thread that passes.

mod storage;
mod threads;
mod twins;

use crate::analysis::stage::{functions_at, is_regrouped};
use crate::analysis::{Guard, Uniformity};
use crate::rewrite::{barriers, faults};
use crate::step::Step;
use hat_dialect::{Block, Builder, Entry, For, Function, If, Mapping, Op, OpKind, Result, Sign, Stage, Value, While};
use rustc_hash::FxHashSet;
use storage::Storage;
use threads::{Thread, Threads};

pub static PASS: Step = Step {
    name: "hat-split-barriers",
    summary: "Cut a group at its barriers into loops over its work-items",
    needs: Stage::Checked,
    run: |root, _| {
        let kernels = functions_at(root, Stage::Checked).into_iter().filter_map(Function::as_kernel);
        kernels.filter(|entry| !entry.is_per_group()).try_for_each(split)
    },
    ..Step::PLAIN
};

fn split(entry: Entry) -> Result {
    if !is_regrouped(entry.0) {
        barriers::make_uniform(entry.0)?;
    }
    if let Some(op) = entry.op().find(OpKind::Subgroup).first() {
        return Err(op.error("a subgroup must be in one thread first; run `hat-widen` and `hat-expand-subgroups`"));
    }
    // A fault names its work-item, which only now can be told from the ids.
    faults::lower_checks(entry.0);
    entry.set_grouping(entry.grouping());
    let (body, barriers) = (entry.0.body(), entry.op().find(OpKind::Barrier));
    for alloc in entry.op().find(OpKind::Alloc).into_iter().rev() {
        Builder::at_start(body).take(alloc);
    }
    let uniformity = (!barriers.is_empty()).then(|| Uniformity::of_flat(entry.0));
    let cuts = barriers.into_iter().flat_map(Op::ancestors).collect();
    let twins = uniformity.as_ref().map(|uniformity| twins::find(entry.0, &cuts, uniformity));
    let old = body.body();
    let b = Builder::before(body.terminator()).at(entry.op().location());
    let storage = Storage::new(entry, Threads::new(b, entry), twins.is_some(), twins.unwrap_or_default());
    let mut splitter = Splitter { cuts, uniformity, storage };
    splitter.ops(b, &old, &[]);
    old.into_iter().for_each(Op::erase);
    entry.op().erase_dead_code();
    sink_allocations(body);
    entry.set_per_group();
    entry.op().advance_to(Stage::Mapped);
    Ok(())
}

/// With many addresses that are live from the start, LLVM's register allocator would take quadratic time.
fn sink_allocations(body: Block) {
    let mut waiting: FxHashSet<_> = body.body().into_iter().filter(|op| op.kind() == OpKind::Alloc).collect();
    for op in body.body() {
        let sources = op.walk().into_iter().flat_map(Op::operands).filter_map(Value::op);
        sources.filter(|source| waiting.remove(source)).for_each(|alloc| Builder::before(op).take(alloc));
    }
}

/// A value that control flow passes on, and the argument or result that receives it.
type Transfer<'c> = (Value<'c>, Value<'c>);

struct Splitter<'c> {
    /// The barriers, and the branches and loops around them.
    cuts: FxHashSet<Op<'c>>,
    uniformity: Option<Uniformity<'c>>,
    storage: Storage<'c>,
}

impl<'c> Splitter<'c> {
    /// Whether control flow at the group's level carries this value itself. Others travel through per-thread arrays.
    fn is_shared(&self, value: Value<'c>) -> bool {
        self.uniformity.as_ref().is_some_and(|uniformity| uniformity.is_uniform(value))
    }

    fn shared(&self, values: &[Value<'c>]) -> Vec<Value<'c>> {
        values.iter().copied().filter(|&value| self.is_shared(value)).collect()
    }

    /// Builds `ops`, ends with `transfers`, and gives the values for those receivers that are shared.
    fn ops(&mut self, b: Builder<'c>, ops: &[Op<'c>], transfers: &[Transfer<'c>]) -> Vec<Value<'c>> {
        let mut start = 0;
        for (position, &op) in ops.iter().enumerate() {
            if !self.cuts.contains(&op) {
                continue;
            }
            let entering = match op.kind() {
                OpKind::For => For(op).inits().into_iter().zip(For(op).carried()).collect(),
                OpKind::While => op.operands().into_iter().zip(While(op).before().arguments()).collect(),
                _ => Vec::new(),
            };
            let inits = self.section(b, &ops[start..position], &entering);
            self.control(b.at(op.location()), op, &inits);
            start = position + 1;
        }
        self.section(b, &ops[start..], transfers)
    }

    fn block(
        &mut self,
        b: Builder<'c>,
        block: Block<'c>,
        values: Vec<Value<'c>>,
        to: Vec<Value<'c>>,
    ) -> Vec<Value<'c>> {
        self.ops(b, &block.body(), &values.into_iter().zip(to).collect::<Vec<_>>())
    }

    /// Runs ops without barriers for each thread.
    fn section(&mut self, b: Builder<'c>, ops: &[Op<'c>], transfers: &[Transfer<'c>]) -> Vec<Value<'c>> {
        let own: Vec<_> = ops.iter().copied().filter(|&op| !self.storage.try_outside_threads(b, op)).collect();
        let (shared, mut private): (Vec<Transfer>, Vec<Transfer>) =
            transfers.iter().partition(|(_, to)| self.is_shared(*to));
        private.retain(|&(value, to)| !self.storage.hand_over(value, to));
        let members: FxHashSet<_> = own.iter().flat_map(|op| op.walk()).collect();
        let threads = if private.is_empty() { self.needed(b, &own) } else { self.storage.threads };
        threads.for_each(b, |b, thread: Thread<'c>| {
            let mut mapping = Mapping::default();
            for &op in &own {
                self.storage.copy(b, op, thread, &mut mapping);
                for result in op.results() {
                    let outlives = result.uses().iter().any(|user| {
                        let handed_on =
                            private.iter().any(|&(value, _)| value == result) && op.parent() == user.op.parent();
                        !(members.contains(&user.op) || (handed_on && user.op.kind() == OpKind::Yield))
                    });
                    if outlives || shared.iter().any(|&(value, _)| value == result) {
                        self.storage.keep(b, result, thread, mapping.get(result));
                    }
                }
            }
            let values: Vec<_> =
                private.iter().map(|&(value, _)| self.storage.get(b, value, thread, &mut mapping)).collect();
            for (&(_, to), value) in private.iter().zip(values) {
                self.storage.keep(b, to, thread, value);
            }
        });
        shared.into_iter().map(|(value, _)| self.storage.get_uniform(b, value)).collect()
    }

    /// The threads, less those that would fail the guards around all of `ops`.
    fn needed(&self, b: Builder<'c>, ops: &[Op<'c>]) -> Threads<'c> {
        let (threads, guard) =
            (self.storage.threads, |&op| Guard::of(op).filter(|guard| self.storage.is_common(guard.bound)));
        let guards: Vec<_> = ops.iter().map(guard).collect::<Option<_>>().unwrap_or_default();
        let passing = |guard: Guard<'c>| guard.passing(b, self.storage.get_uniform(b, guard.bound), threads.across());
        let most = guards.into_iter().map(passing).reduce(|most, next| b.max(Sign::Unsigned, most, next));
        most.map_or(threads, |most| threads.first_across(most))
    }

    /// Builds a barrier, which leaves nothing behind, or a branch or loop around one.
    fn control(&mut self, b: Builder<'c>, op: Op<'c>, inits: &[Value<'c>]) {
        let yielded = |block: Block<'c>| block.terminator().operands();
        match op.kind() {
            OpKind::If => {
                let results = b.if_else(self.storage.get_uniform(b, If(op).condition()), |b, taken| {
                    let block = if taken { Some(If(op).then_block()) } else { If(op).else_block() };
                    block.map(|block| self.block(b, block, yielded(block), op.results())).unwrap_or_default()
                });
                self.storage.share(&self.shared(&op.results()), &results);
            }
            OpKind::For => {
                let old = For(op);
                let bounds = [old.lower(), old.upper(), old.step()].map(|bound| self.storage.get_uniform(b, bound));
                let new = b.open_for(old.sign(), bounds, inits);
                self.storage
                    .share(&[vec![old.counter()], self.shared(&old.carried())].concat(), &new.body().arguments());
                let inner = b.inside(new.body());
                inner.yield_values(&self.block(inner, old.body(), yielded(old.body()), old.carried()));
                self.leave(op, &old.carried(), &new.0.results());
            }
            OpKind::While => {
                let (before, after) = (While(op).before(), While(op).after());
                let types: Vec<_> = self.shared(&after.arguments()).iter().map(|value| value.ty()).collect();
                let new = b.open_while(inits, &types);
                let (first, second) = (b.inside(new.before()), b.inside(new.after()));
                self.storage.share(&self.shared(&before.arguments()), &new.before().arguments());
                let forwarded = self.block(first, before, While(op).forwarded(), after.arguments());
                first.condition(self.storage.get_uniform(first, While(op).condition()), &forwarded);
                self.storage.share(&self.shared(&after.arguments()), &new.after().arguments());
                second.yield_values(&self.block(second, after, yielded(after), before.arguments()));
                self.leave(op, &after.arguments(), &new.0.results());
            }
            _ => {}
        }
    }

    /// Lets the results of a loop be what it carried last.
    fn leave(&mut self, op: Op<'c>, carried: &[Value<'c>], shared: &[Value<'c>]) {
        let mut shared = shared.iter();
        for (result, &carried) in op.results().into_iter().zip(carried) {
            match self.is_shared(carried).then(|| shared.next()).flatten() {
                Some(&value) => self.storage.share(&[result], &[value]),
                None => self.storage.alias(result, carried),
            }
        }
    }
}
