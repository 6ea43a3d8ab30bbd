//! Where each value of the old body is found in the new one.

use super::threads::{Thread, Threads};
use hat_dialect::{Builder, Entry, Mapping, Op, OpKind, Sign, Space, Type, Value};
use rustc_hash::FxHashMap;

/// The most ops that are run again to get a value back, rather than keep it in memory.
const MAX_RECOMPUTED: usize = 24;

#[derive(Clone, Copy)]
enum Home<'c> {
    /// One value for the whole group.
    Group(Value<'c>),
    /// It follows from ids by this many ops.
    Recomputed(usize),
    /// An array with an element for each thread.
    Array(Value<'c>),
    /// Thread memory: an allocation with this many bytes for each thread.
    Replicated(Value<'c>, u64),
}

pub struct Storage<'c> {
    entry: Entry<'c>,
    pub threads: Threads<'c>,
    /// Without barriers a thread ends before the next begins, and all can use the same thread memory.
    has_barriers: bool,
    homes: FxHashMap<Value<'c>, Home<'c>>,
    /// For values that take turns in an array, the first of them.
    twins: FxHashMap<Value<'c>, Value<'c>>,
    /// The arrays, by the first value in each.
    arrays: FxHashMap<Value<'c>, Value<'c>>,
}

fn is_position(kind: OpKind) -> bool {
    kind.is_id() || kind == OpKind::SubgroupId
}

/// Memory holds whole bytes.
fn stored(ty: Type) -> Type {
    let bits = ty.lane().bits().filter(|_| !ty.lane().is_scalar() || ty.lane().is_bool());
    bits.map_or(ty, |bits| ty.with_lane(ty.ir().int(bits.next_power_of_two().max(8))))
}

impl<'c> Storage<'c> {
    pub fn new(
        entry: Entry<'c>,
        threads: Threads<'c>,
        has_barriers: bool,
        twins: FxHashMap<Value<'c>, Value<'c>>,
    ) -> Self {
        let homes = entry.0.params().into_iter().map(|param| (param, Home::Group(param))).collect();
        Self { entry, threads, has_barriers, homes, twins, arrays: FxHashMap::default() }
    }

    /// Records that the whole group has `new` for `old`.
    pub fn share(&mut self, old: &[Value<'c>], new: &[Value<'c>]) {
        self.homes.extend(old.iter().zip(new).map(|(&old, &new)| (old, Home::Group(new))));
    }

    /// Whether the group has one instance of a value, outside the loops over threads.
    pub fn is_common(&self, value: Value<'c>) -> bool {
        matches!(self.homes.get(&value), Some(Home::Group(_)))
    }

    /// Records that `value` is found where `other` is.
    pub fn alias(&mut self, value: Value<'c>, other: Value<'c>) {
        self.homes.insert(value, self.homes[&other]);
    }

    /// Lets `to` be a value that lies in its array already, and says whether it does.
    pub fn hand_over(&mut self, value: Value<'c>, to: Value<'c>) -> bool {
        let is_twin = self.twins.get(&to).is_some_and(|first| self.twins.get(&value) == Some(first));
        let is_there = is_twin && matches!(self.homes.get(&value), Some(Home::Array(_)));
        if is_there {
            self.alias(to, value);
        }
        is_there
    }

    /// Deals with an op that need not run in the loops over threads, and says whether it is one.
    pub fn try_outside_threads(&mut self, b: Builder<'c>, op: Op<'c>) -> bool {
        let homes: Option<Vec<_>> = op.operands().iter().map(|operand| self.homes.get(operand).copied()).collect();
        let (Some(homes), &[result]) = (homes, &op.results()[..]) else { return false };
        let group: Option<Vec<_>> =
            homes.iter().map(|home| if let Home::Group(v) = home { Some(*v) } else { None }).collect();
        let home = match (op.kind(), group) {
            (kind, _) if is_position(kind) => Home::Recomputed(1),
            (OpKind::Alloc, _) if self.has_barriers && result.ty().space() == Some(Space::Thread) => {
                let bytes = (op.int_attr("bytes").unwrap_or(0) as u64).next_multiple_of(16);
                Home::Replicated(
                    b.at(op.location()).alloc(bytes.saturating_mul(self.threads.most), Space::Thread),
                    bytes,
                )
            }
            (kind, Some(operands)) if kind == OpKind::Alloc || op.is_pure() => {
                Home::Group(b.at(op.location()).like(op, &operands, &[result.ty()]).result())
            }
            _ if op.is_pure() => {
                let cost = homes.iter().fold(1, |cost, home| match home {
                    Home::Group(_) => cost,
                    Home::Recomputed(more) => cost + more,
                    _ => cost + MAX_RECOMPUTED,
                });
                if cost > MAX_RECOMPUTED {
                    return false;
                }
                Home::Recomputed(cost)
            }
            _ => return false,
        };
        self.homes.insert(result, home);
        true
    }

    /// Copies an op into the loops over threads.
    pub fn copy(&self, b: Builder<'c>, op: Op<'c>, thread: Thread<'c>, mapping: &mut Mapping<'c>) -> Op<'c> {
        for operand in op.walk().into_iter().flat_map(Op::operands).filter(|operand| !operand.is_inside(op)) {
            self.get(b, operand, thread, mapping);
        }
        let copy = b.copy(op, mapping);
        for id in copy.walk().into_iter().filter(|op| is_position(op.kind())) {
            id.replace(&[self.threads.id(Builder::before(id), thread, id)]);
        }
        copy
    }

    /// A thread's instance of a value.
    pub fn get(&self, b: Builder<'c>, value: Value<'c>, thread: Thread<'c>, mapping: &mut Mapping<'c>) -> Value<'c> {
        if mapping.contains(value) {
            return mapping.get(value);
        }
        let new = match self.homes[&value] {
            Home::Group(new) => new,
            Home::Recomputed(_) => match value.op().expect("only results are recomputed") {
                op if is_position(op.kind()) => self.threads.id(b, thread, op),
                op => self.copy(b, op, thread, mapping).result(),
            },
            Home::Array(array) => {
                let ty = stored(value.ty());
                let element = b.read(array, b.mul_int(thread.number, ty.size() as i64), None, ty);
                if ty == value.ty() { element } else { b.resize(Sign::Unsigned, element, value.ty().lane()) }
            }
            Home::Replicated(all, bytes) => {
                b.value(OpKind::Advance, &[all, b.mul_int(thread.number, bytes as i64)], all.ty())
            }
        };
        mapping.set(value, new);
        new
    }

    /// A value that all threads have, outside the loops over them.
    pub fn get_uniform(&self, b: Builder<'c>, value: Value<'c>) -> Value<'c> {
        self.get(b, value, self.threads.first(b), &mut Mapping::default())
    }

    /// Stores a thread's instance of `value` for later.
    pub fn keep(&mut self, b: Builder<'c>, value: Value<'c>, thread: Thread<'c>, instance: Value<'c>) {
        let ty = stored(value.ty());
        let top = Builder::at_start(self.entry.0.body()).at(value.location());
        let first = self.twins.get(&value).copied().unwrap_or(value);
        let array =
            *self.arrays.entry(first).or_insert_with(|| top.alloc(ty.size() * self.threads.most, Space::Thread));
        self.homes.insert(value, Home::Array(array));
        let element = if ty == value.ty() { instance } else { b.resize(Sign::Unsigned, instance, ty.lane()) };
        b.write(array, b.mul_int(thread.number, ty.size() as i64), None, element);
    }
}
