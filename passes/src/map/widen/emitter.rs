//! The wide form of each value, and of the ops that only compute.

use super::mask::{Mask, pick};
use super::simd::neighbours::Unit;
use super::simt::alignment::Alignments;
use crate::Target;
use crate::analysis::{Ranges, Scope, Step, Uniformity, undoes_narrowed_id};
use hat_dialect::{Axis, Block, Builder, Op, OpKind, Sign, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Builds one wide copy of a kernel's body.
pub struct Emitter<'a, 'c> {
    pub target: &'a Target,
    pub lanes: u32,
    pub rows: usize,
    /// Whether the rows follow each other along x, rather than along y.
    pub folded: bool,
    /// Whether the lanes may span rows of the group. Only the body knows their ids then, and it has no checks.
    pub is_flat: bool,
    /// The id along y of the last row that exists, if the rows after it repeat that one.
    pub last_row: Option<Value<'c>>,
    pub shapes: &'a Uniformity<'c>,
    pub ranges: &'a Ranges<'c>,
    pub scope: &'a Scope<'c>,
    pub alignments: &'a Alignments<'c>,
    /// From the thread's first work-item to the first that this copy runs, along x and y.
    pub shift: [Value<'c>; 2],
    /// For each value, an entry per row, or one for all if it is uniform along y. An entry is a vector if the value
    /// varies along x, and otherwise its first lane. A value that is not here stands for itself.
    pub values: FxHashMap<Value<'c>, Vec<Value<'c>>>,
    /// Ops whose results are in `values` before their turn.
    pub done: FxHashSet<Op<'c>>,
}

impl<'c> Emitter<'_, 'c> {
    pub fn step(&self, value: Value<'c>) -> Step {
        self.shapes.shape(value).along(Axis::X)
    }

    /// How many entries a value has.
    pub fn row_count(&self, value: Value<'c>) -> usize {
        let axis = if self.folded { Axis::X } else { Axis::Y };
        if self.shapes.shape(value).along(axis) == Step::Uniform { 1 } else { self.rows }
    }

    /// The types of a value's entries.
    pub fn types(&self, value: Value<'c>) -> Vec<Type<'c>> {
        let ty = if self.step(value) == Step::Varying { value.ty().vector(self.lanes) } else { value.ty() };
        vec![ty; self.row_count(value)]
    }

    /// The entry for a row.
    pub fn entry(&self, value: Value<'c>, row: usize) -> Value<'c> {
        self.values.get(&value).map_or(value, |entries| pick(entries, row))
    }

    pub fn entries(&self, value: Value<'c>) -> Vec<Value<'c>> {
        (0..self.row_count(value)).map(|row| self.entry(value, row)).collect()
    }

    /// All lanes of a row: a scalar if they are the same, else a vector.
    pub fn spread(&self, b: Builder<'c>, value: Value<'c>, row: usize) -> Value<'c> {
        let entry = self.entry(value, row);
        match self.step(value) {
            Step::Stride(stride) => b.add(b.splat(entry, self.lanes), b.ramp(value.ty().vector(self.lanes), stride)),
            _ => entry,
        }
    }

    /// All lanes of a row, as a vector unless there is only one.
    pub fn vector(&self, b: Builder<'c>, value: Value<'c>, row: usize) -> Value<'c> {
        self.fill(b, self.spread(b, value, row))
    }

    /// A scalar in every lane.
    pub fn fill(&self, b: Builder<'c>, value: Value<'c>) -> Value<'c> {
        if self.lanes == 1 { value } else { b.splat(value, self.lanes) }
    }

    /// The entries of `values` in the shapes of the arguments or results that they flow into.
    pub fn flow(&self, b: Builder<'c>, values: &[Value<'c>], receivers: &[Value<'c>]) -> Vec<Value<'c>> {
        let mut entries = Vec::new();
        for (&value, &receiver) in values.iter().zip(receivers) {
            let varies = self.step(receiver) == Step::Varying;
            let entry = |row| if varies { self.vector(b, value, row) } else { self.entry(value, row) };
            entries.extend((0..self.row_count(receiver)).map(entry));
        }
        entries
    }

    /// Deals `entries` out to `values`, and gives the rest.
    pub fn bind<'e>(&mut self, values: &[Value<'c>], mut entries: &'e [Value<'c>]) -> &'e [Value<'c>] {
        for &value in values {
            let (own, rest) = entries.split_at(self.row_count(value));
            self.values.insert(value, own.to_vec());
            entries = rest;
        }
        entries
    }

    /// Whether accesses may move past an op that is not one. A check must be known to hold.
    pub fn is_transparent(&self, op: Op<'c>) -> bool {
        match op.kind() {
            OpKind::Check => self.scope.decided.get(&op.operand(0)) == Some(&true),
            kind => kind == OpKind::Prefetch || op.is_pure(),
        }
    }

    pub fn block(&mut self, b: Builder<'c>, block: Block<'c>, mask: &Mask<'c>) {
        self.ops(b, &block.body(), mask);
    }

    pub fn ops(&mut self, b: Builder<'c>, ops: &[Op<'c>], mask: &Mask<'c>) {
        let (mut rest, mut shared) = (ops.iter().copied().map(Unit::One).collect(), FxHashSet::default());
        while let Some(unit) = self.next_unit(&mut rest, mask) {
            let op = match unit {
                Unit::One(op) => op,
                Unit::Neighbours(group) => {
                    self.together(b, group, mask);
                    continue;
                }
            };
            let b = b.at(op.location());
            match op.kind() {
                _ if self.done.contains(&op) || shared.contains(&op) => {}
                OpKind::If => self.branch(b, op, mask),
                OpKind::For => self.counted_loop(b, op, mask),
                OpKind::While => self.general_loop(b, op, mask),
                OpKind::Check | OpKind::Fault => self.check(b, op, mask),
                // Only a CPU groups neighbours, so on a GPU `rest` is the tail of `ops`.
                OpKind::Read => match self.share_reads(b, op, &ops[ops.len() - rest.len()..], mask) {
                    Some(reads) => shared.extend(reads),
                    None => self.access(b, op, mask),
                },
                OpKind::Write | OpKind::Update => self.access(b, op, mask),
                OpKind::Subgroup => self.subgroup(b, op),
                OpKind::Prefetch => self.prefetch(b, op),
                _ => self.compute(b, op),
            }
        }
    }

    /// The global or local id of the first work-item in a row.
    pub fn id(&self, b: Builder<'c>, kind: OpKind, axis: Axis, row: usize) -> Value<'c> {
        let id = b.geometry(kind, axis);
        let [across, down] = if self.folded { [row as i64 * i64::from(self.lanes), 0] } else { [0, row as i64] };
        match axis {
            Axis::X => b.add_int(b.add(id, self.shift[0]), across),
            Axis::Y => {
                let own = b.add_int(b.add(id, self.shift[1]), down);
                self.last_row.filter(|_| down > 0).map_or(own, |last| b.min(Sign::Signed, own, last))
            }
            Axis::Z => id,
        }
    }

    /// A thread is part of one subgroup, so all its lanes are active or none is.
    fn subgroup(&mut self, b: Builder<'c>, op: Op<'c>) {
        let operands: Vec<_> = op.operands().into_iter().map(|operand| self.vector(b, operand, 0)).collect();
        let all = b.subgroup(op.keyword(), operands[0], operands.get(1).copied());
        let entry = if self.step(op.result()) == Step::Varying { all } else { b.lane(all, 0) };
        self.values.insert(op.result(), vec![entry]);
    }

    /// An op that needs no mask.
    pub fn compute(&mut self, b: Builder<'c>, op: Op<'c>) {
        let results = op.results();
        let rows = results.first().map_or(1, |&result| self.row_count(result));
        // Rows with a constant pitch then differ by displacements, and their equal accesses are seen to be equal.
        if op.kind() == OpKind::InRange
            && !self.folded
            && self.last_row.is_none()
            && self.step(op.result()) != Step::Varying
            && let Step::Stride(pitch) = self.shapes.shape(op.result()).along(Axis::Y)
        {
            let first = self.compute_row(b, op, 0)[0];
            self.values.insert(op.result(), (0..rows as i64).map(|row| b.add_int(first, row * pitch)).collect());
            return;
        }
        let copies: Vec<_> = (0..rows).map(|row| self.compute_row(b, op, row)).collect();
        for (position, result) in results.into_iter().enumerate() {
            self.values.insert(result, copies.iter().map(|copy| copy[position]).collect());
        }
    }

    pub fn compute_row(&self, b: Builder<'c>, op: Op<'c>, row: usize) -> Vec<Value<'c>> {
        use OpKind::{ExtUI, GlobalId, IndexCastUI, LocalId, Select};
        let Some(&result) = op.results().first() else { return b.like(op, &[], &[]).results() };
        if let Some(&holds) = self.scope.decided.get(&result) {
            return vec![b.bool(holds)];
        }
        if let Some(&inner) = self.scope.unclamped.get(&result) {
            return vec![self.entry(inner, row)];
        }
        let varies = self.step(result) == Step::Varying;
        let operand = |(position, value)| match (op.kind(), position) {
            _ if !varies => self.entry(value, row),
            (Select, 0) => self.spread(b, value, row),
            _ => self.vector(b, value, row),
        };
        let operands: Vec<_> = op.operands().into_iter().enumerate().map(operand).collect();
        match (op.kind(), self.step(result)) {
            (GlobalId | LocalId, _) => vec![self.id(b, op.kind(), op.keyword(), row)],
            // The first lane may be inactive, and just below zero.
            (ExtUI | IndexCastUI, Step::Stride(_)) if !undoes_narrowed_id(op) => {
                vec![b.resize(Sign::Signed, operands[0], result.ty())]
            }
            _ => {
                b.like(op, &operands, &op.results().into_iter().map(|r| self.types(r)[0]).collect::<Vec<_>>()).results()
            }
        }
    }

    /// Computes a value that follows from ids and parameters by pure ops, ahead of its place.
    pub fn compute_early(&mut self, b: Builder<'c>, value: Value<'c>, is_ready: &dyn Fn(Value<'c>) -> bool) {
        if let Some(op) = value.op().filter(|_| !self.values.contains_key(&value) && !is_ready(value)) {
            op.operands().into_iter().for_each(|operand| self.compute_early(b, operand, is_ready));
            self.compute(b.at(op.location()), op);
        }
    }
}
