//! `hat-lower-views`: takes a function to the flat level, where every value is a scalar or a base.
//!
//! A reference becomes a base, an offset in bytes and, as far as it has them, a length and a width. Structs, arrays
//! and small vectors become their scalars; large ones stay in memory, and are copied to thread memory only if the
//! original will not do. The signature is kept, and a function that a host could not call is left alone.

mod aggregates;
mod constants;
mod control;
mod copies;
mod counts;
mod limits;
mod memory;
mod parts;
mod references;
mod vectors;

use crate::analysis::stage::{is_flat, is_regrouped};
use crate::rewrite::upstream::adopt_all;
use crate::step::{Job, Step};
use copies::Copies;
use hat_dialect::{Block, Builder, Function, Op, OpKind, Result, Space, Stage, Value};
use hat_runtime::Variant;
use memory::Place;
use rustc_hash::FxHashMap;

pub static PASS: Step = Step {
    name: "hat-lower-views",
    summary: "Turn views, header fields and struct paths into base, offset and length",
    needs: Stage::Inlined,
    ends: Some(Stage::Flat),
    run,
    ..Step::PLAIN
};

fn run<'c>(root: Op<'c>, job: &Job) -> Result<'c> {
    adopt_all(root)?;
    for function in root.functions() {
        if let Some(entry) = function.as_kernel().filter(|_| !is_regrouped(function)) {
            entry.set_grouping(entry.grouping());
            limits::record(entry);
            // A pass from outside may ask for this stage before `hat-select-entry` has run.
            if job.config.variant == Variant::Fast {
                entry.set_fast();
            }
        }
        let plain_results = function.signature().1.iter().all(|ty| ty.is_scalar());
        if !is_flat(function) && !is_regrouped(function) && plain_results && function.check_callable().is_ok() {
            flatten(function)?;
        }
    }
    Ok(())
}

fn flatten(function: Function) -> Result {
    parts::check_types(function)?;
    counts::cancel(function);
    let (old, end) = (function.body().body(), function.body().terminator());
    let b = Builder::before(end);
    let distinct = function.as_kernel().is_some_and(|entry| entry.variant() == Variant::Fast);
    let copies = Copies::new(function, distinct);
    let mut flattener = Flattener { function, parts: FxHashMap::default(), copies, originals: FxHashMap::default() };
    for param in function.params() {
        let parts = flattener.param(b.at(param.location()), param);
        flattener.parts.insert(param, parts);
    }
    old.iter().try_for_each(|&op| flattener.op(b, op))?;
    end.set_operands(&flattener.all_parts(&end.operands()));
    old.into_iter().for_each(Op::erase);
    function.0.erase_dead_code();
    Ok(())
}

/// Builds the flat body beside the old one.
struct Flattener<'c> {
    function: Function<'c>,
    /// The flat values that stand for each old one, with the types of [`parts::types`].
    parts: FxHashMap<Value<'c>, Vec<Value<'c>>>,
    copies: Copies<'c>,
    /// Where each array or struct lies that is not in memory of its own, as far as it has been needed.
    originals: FxHashMap<Value<'c>, Place<'c>>,
}

impl<'c> Flattener<'c> {
    fn parts(&self, value: Value<'c>) -> &[Value<'c>] {
        &self.parts[&value]
    }

    fn scalar(&self, value: Value<'c>) -> Value<'c> {
        self.parts(value)[0]
    }

    fn all_parts(&self, values: &[Value<'c>]) -> Vec<Value<'c>> {
        values.iter().flat_map(|&value| self.parts(value)).copied().collect()
    }

    /// Deals `parts` out to `values`.
    fn bind(&mut self, values: &[Value<'c>], parts: &[Value<'c>]) {
        let mut rest = parts.iter().copied();
        for &value in values {
            self.parts.insert(value, rest.by_ref().take(parts::types(value.ty()).len()).collect());
        }
    }

    /// New memory, at the top of the function.
    fn allocate(&self, b: Builder<'c>, bytes: u64, space: Space) -> Value<'c> {
        Builder::at_start(self.function.body()).at(b.location()).alloc(bytes, space)
    }

    fn body(&mut self, b: Builder<'c>, block: Block<'c>) -> Result<'c> {
        block.body().into_iter().try_for_each(|op| self.op(b, op))
    }

    fn op(&mut self, b: Builder<'c>, op: Op<'c>) -> Result<'c> {
        use OpKind::*;
        let b = b.at(op.location());
        let parts = match op.kind() {
            If | For | While => self.control(b, op)?,
            Variable | Load | Store | Atomic => self.memory(b, op),
            Element | Field | View | View2d | Slice | Length | Null | Same | Cast => self.reference(b, op),
            Zero | Extract | Insert => self.aggregate(b, op),
            Select if op.operand(0).ty().lanes().is_none() => {
                let arms = self.parts(op.operand(1)).iter().zip(self.parts(op.operand(2)));
                arms.map(|(&yes, &no)| b.select(self.scalar(op.operand(0)), yes, no)).collect()
            }
            Base => b.like(op, &op.operands(), &op.result_types()).results(),
            Argument => b.like(op, &[op.operand(0), self.scalar(op.operand(1))], &op.result_types()).results(),
            _ if op.region_count() == 0
                && op.operands().into_iter().chain(op.results()).all(|v| parts::is_one(v.ty())) =>
            {
                b.like(op, &self.all_parts(&op.operands()), &op.result_types()).results()
            }
            _ => self.vector(b, op).ok_or_else(|| op.error(format!("`{}` is not supported in a kernel", op.name())))?,
        };
        self.bind(&op.results(), &parts);
        Ok(())
    }
}
