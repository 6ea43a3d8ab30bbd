//! Blocks.

use crate::{Builder, Op, OpKind, OpSpec, Type, Value};
use mlir_sys::*;

handle! {
    /// A list of ops with arguments. In structured IR, each region is one block.
    Block(MlirBlock)
}
printed!(Block, mlirBlockPrint);

impl<'c> Block<'c> {
    /// The op in whose region it lies.
    pub fn parent(self) -> Op<'c> {
        Op::new(unsafe { mlirBlockGetParentOperation(self.raw) })
    }

    /// Its first op.
    pub fn first(self) -> Option<Op<'c>> {
        Op::optional(unsafe { mlirBlockGetFirstOperation(self.raw) })
    }

    /// Its ops as they are now, with the terminator. The block may be changed while the list is walked.
    pub fn ops(self) -> Vec<Op<'c>> {
        std::iter::successors(self.first(), |op| op.next()).collect()
    }

    /// As [`Self::ops`], without the terminator.
    pub fn body(self) -> Vec<Op<'c>> {
        let mut ops = self.ops();
        ops.pop_if(|last| last.is_terminator());
        ops
    }

    /// Its ops and those nested in them, each before what it holds.
    pub fn walk(self) -> Vec<Op<'c>> {
        self.ops().into_iter().flat_map(Op::walk).collect()
    }

    /// Its last op, which must be a terminator.
    #[track_caller]
    pub fn terminator(self) -> Op<'c> {
        Op::new(unsafe { mlirBlockGetTerminator(self.raw) })
    }

    /// Its arguments.
    pub fn arguments(self) -> Vec<Value<'c>> {
        let argument = |position| Value::new(unsafe { mlirBlockGetArgument(self.raw, position) });
        (0..unsafe { mlirBlockGetNumArguments(self.raw) }).map(argument).collect()
    }

    /// One argument.
    #[track_caller]
    pub fn argument(self, position: usize) -> Value<'c> {
        assert!(position < unsafe { mlirBlockGetNumArguments(self.raw) } as usize, "no block argument {position}");
        Value::new(unsafe { mlirBlockGetArgument(self.raw, position as isize) })
    }

    /// Appends an argument.
    pub fn add_argument(self, ty: Type<'c>) -> Value<'c> {
        Value::new(unsafe { mlirBlockAddArgument(self.raw, ty.raw, self.parent().location().raw) })
    }

    /// Takes it out of its region, and erases its ops. By the end of the pass nothing may use its values or lead to it.
    pub fn erase(self) {
        // The block stays alive in an op of its own until that is freed.
        let spec = OpSpec { name: OpKind::ExecuteRegion.name(), regions: 1, ..OpSpec::default() };
        let holder = Builder::at_start(self).create(spec);
        holder.erase();
        unsafe {
            mlirBlockDetach(self.raw);
            mlirRegionAppendOwnedBlock(holder.region(0), self.raw);
            crate::bridge::hatDropReferences(holder.raw);
        }
    }

    /// Moves it to the end of the first region of `op`.
    #[doc(hidden)]
    pub fn move_into(self, op: Op<'c>) {
        assert!(!self.parent().contains(op), "a block cannot be moved into its own op");
        unsafe {
            mlirBlockDetach(self.raw);
            mlirRegionAppendOwnedBlock(op.region(0), self.raw);
        }
    }

    /// Adds an empty block after this one, in the same region.
    pub fn add_block_after(self) -> Self {
        unsafe {
            let block = mlirBlockCreate(0, std::ptr::null(), std::ptr::null());
            mlirRegionInsertOwnedBlockAfter(mlirBlockGetParentRegion(self.raw), self.raw, block);
            Self::new(block)
        }
    }
}
