//! Building ops.

mod control;
mod kernel;
mod number;
mod vector;

use crate::{Attribute, Block, Ir, Location, Op, OpKind, Type, Value, bridge};
use mlir_sys::*;
use rustc_hash::FxHashMap;

/// Everything that makes an op.
#[derive(Clone, Copy, Default)]
pub struct OpSpec<'a, 'c> {
    /// The full name.
    pub name: &'a str,
    /// The operands.
    pub operands: &'a [Value<'c>],
    /// The types of the results.
    pub results: &'a [Type<'c>],
    /// Attributes and properties.
    pub attributes: &'a [(&'a str, Attribute<'c>)],
    /// How many empty regions it gets.
    pub regions: usize,
    /// Where a branch goes.
    pub successors: &'a [Block<'c>],
}

/// What stands for each value in a copy. Any other value stands for itself.
#[derive(Clone, Default)]
pub struct Mapping<'c>(FxHashMap<Value<'c>, Value<'c>>);

impl<'c> Mapping<'c> {
    /// What stands for `value`.
    pub fn get(&self, value: Value<'c>) -> Value<'c> {
        self.0.get(&value).copied().unwrap_or(value)
    }

    /// What stands for each of `values`.
    pub fn get_all(&self, values: &[Value<'c>]) -> Vec<Value<'c>> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    /// Whether something was set for `value`.
    pub fn contains(&self, value: Value<'c>) -> bool {
        self.0.contains_key(&value)
    }

    /// Lets `new` stand for `old`.
    pub fn set(&mut self, old: Value<'c>, new: Value<'c>) {
        self.0.insert(old, new);
    }

    /// Lets each of `new` stand for its partner in `old`.
    pub fn set_all(&mut self, old: &[Value<'c>], new: &[Value<'c>]) {
        self.0.extend(old.iter().copied().zip(new.iter().copied()));
    }
}

#[derive(Clone, Copy)]
enum Point<'c> {
    Before(Op<'c>),
    End(Block<'c>),
}

/// A place to insert ops, and the location that they get. Ops appear in the order in which they are built.
#[derive(Clone, Copy)]
pub struct Builder<'c> {
    point: Point<'c>,
    location: Location<'c>,
}

impl<'c> Builder<'c> {
    /// Builds before `op`, at its location.
    pub fn before(op: Op<'c>) -> Self {
        Self { point: Point::Before(op), location: op.location() }
    }

    /// Builds after `op`, at its location.
    pub fn after(op: Op<'c>) -> Self {
        Self { point: op.next().map_or_else(|| Point::End(op.parent_block()), Point::Before), location: op.location() }
    }

    /// Builds before the ops that `block` has now.
    pub fn at_start(block: Block<'c>) -> Self {
        Self { point: block.first().map_or(Point::End(block), Point::Before), location: block.parent().location() }
    }

    /// Builds at the very end of a block that has no terminator yet.
    pub fn at_end(block: Block<'c>) -> Self {
        Self { point: Point::End(block), location: block.parent().location() }
    }

    /// The same place, with another location.
    pub fn at(self, location: Location<'c>) -> Self {
        Self { location, ..self }
    }

    /// The location that new ops get.
    pub fn location(self) -> Location<'c> {
        self.location
    }

    /// The block that new ops go to.
    pub fn block(self) -> Block<'c> {
        match self.point {
            Point::Before(op) => op.parent_block(),
            Point::End(block) => block,
        }
    }

    /// The maker of types and attributes.
    pub fn ir(self) -> Ir<'c> {
        Ir::new(unsafe { mlirLocationGetContext(self.location.raw) })
    }

    /// Inserts the op that `make` gives, which belongs to no block.
    pub(crate) fn adopt(self, make: impl FnOnce() -> MlirOperation) -> Op<'c> {
        let block = self.block().raw;
        let op = Op::new(make());
        match self.point {
            Point::Before(next) => unsafe { mlirBlockInsertOwnedOperationBefore(block, next.raw, op.raw) },
            Point::End(_) => unsafe { mlirBlockAppendOwnedOperation(block, op.raw) },
        }
        op
    }

    /// Builds any op of a loaded dialect.
    pub fn create(self, spec: OpSpec<'_, 'c>) -> Op<'c> {
        let ir = self.ir();
        let name = bridge::lend(spec.name);
        assert!(unsafe { mlirContextIsRegisteredOperation(ir.raw, name) }, "no loaded dialect has `{}`", spec.name);
        let operands: Vec<_> = spec.operands.iter().map(|value| value.raw).collect();
        let results: Vec<_> = spec.results.iter().map(|ty| ty.raw).collect();
        let attributes: Vec<_> = spec.attributes.iter().map(|&(name, value)| ir.name(name, value)).collect();
        let successors: Vec<_> = spec.successors.iter().map(|block| block.raw).collect();
        self.adopt(|| unsafe {
            let regions: Vec<_> = (0..spec.regions).map(|_| mlirRegionCreate()).collect();
            let mut state = mlirOperationStateGet(name, self.location.raw);
            mlirOperationStateAddOperands(&mut state, operands.len() as isize, operands.as_ptr());
            mlirOperationStateAddResults(&mut state, results.len() as isize, results.as_ptr());
            mlirOperationStateAddAttributes(&mut state, attributes.len() as isize, attributes.as_ptr());
            mlirOperationStateAddSuccessors(&mut state, successors.len() as isize, successors.as_ptr());
            mlirOperationStateAddOwnedRegions(&mut state, regions.len() as isize, regions.as_ptr());
            mlirOperationCreate(&mut state)
        })
    }

    /// Builds an op without regions.
    pub fn op(
        self,
        kind: OpKind,
        operands: &[Value<'c>],
        results: &[Type<'c>],
        attributes: &[(&str, Attribute<'c>)],
    ) -> Op<'c> {
        self.create(OpSpec { name: kind.name(), operands, results, attributes, ..OpSpec::default() })
    }

    /// Builds an op with one result and no attributes.
    pub fn value(self, kind: OpKind, operands: &[Value<'c>], ty: Type<'c>) -> Value<'c> {
        self.op(kind, operands, &[ty], &[]).result()
    }

    /// Builds an op with the name and attributes of `model`, which has no regions, on other operands and types.
    pub fn like(self, model: Op<'c>, operands: &[Value<'c>], results: &[Type<'c>]) -> Op<'c> {
        let op = self.adopt(|| unsafe { mlirOperationClone(model.raw) });
        op.set_location(self.location);
        op.set_operands(operands);
        op.results().into_iter().zip(results).for_each(|(result, &ty)| result.set_type(ty));
        op
    }

    /// Copies `op` with its regions and locations, on the operands that `mapping` gives, and maps its results.
    pub fn copy(self, op: Op<'c>, mapping: &mut Mapping<'c>) -> Op<'c> {
        assert!(!op.is_erased(), "`{}` cannot be copied after it was erased", op.name());
        let copy = self.adopt(|| unsafe { mlirOperationClone(op.raw) });
        for inner in copy.walk() {
            for (position, operand) in inner.operands().into_iter().enumerate() {
                inner.set_operand(position, mapping.get(operand));
            }
        }
        mapping.set_all(&op.results(), &copy.results());
        copy
    }

    /// Copies the ops of `block`, and gives what stands for the operands of its terminator.
    pub fn copy_block(self, block: Block<'c>, mapping: &mut Mapping<'c>) -> Vec<Value<'c>> {
        for op in block.body() {
            self.copy(op, mapping);
        }
        mapping.get_all(&block.terminator().operands())
    }

    /// Moves `op` here.
    pub fn take(self, op: Op<'c>) {
        if matches!(self.point, Point::Before(next) if next == op) {
            return;
        }
        assert!(op.parent().is_some() && !op.is_erased(), "`{}` cannot be moved after it was erased", op.name());
        assert!(!op.contains(self.block().parent()), "`{}` cannot be moved into itself", op.name());
        self.adopt(|| unsafe {
            mlirOperationRemoveFromParent(op.raw);
            op.raw
        });
    }

    /// Moves the ops of `block` here with `arguments` for its arguments, and gives the operands of its terminator.
    pub fn take_block(self, block: Block<'c>, arguments: &[Value<'c>]) -> Vec<Value<'c>> {
        for (old, &new) in block.arguments().into_iter().zip(arguments) {
            old.replace_uses(new);
        }
        for op in block.body() {
            self.take(op);
        }
        block.terminator().operands()
    }
}
