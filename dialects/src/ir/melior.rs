//! The same IR under melior's types, for its builders.

use crate::{Attribute, Builder, Ir, Location, Op, Type, Value};
use melior::ir::operation::{Operation, OperationRef};
use melior::ir::{AttributeLike, TypeLike, ValueLike};
use mlir_sys::*;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::ffi::c_void;

impl<'c> Ir<'c> {
    /// The context.
    pub fn to_melior(self) -> &'c melior::Context {
        thread_local!(static LENT: RefCell<FxHashMap<*mut c_void, &'static melior::Context>> = RefCell::default());
        // melior's context is this one pointer, and has no other way to be borrowed. The copy is never dropped.
        let lend = || &*Box::leak(Box::new(unsafe { std::mem::transmute::<MlirContext, melior::Context>(self.raw) }));
        LENT.with_borrow_mut(|lent| *lent.entry(self.raw.ptr).or_insert_with(lend))
    }

    #[track_caller]
    fn own(self, context: MlirContext) {
        assert!(context.ptr == self.raw.ptr, "this is of another context; use the one from `Ir::to_melior`");
    }

    /// A type that melior has made in this context.
    pub fn type_from_melior(self, ty: impl TypeLike<'c>) -> Type<'c> {
        self.own(unsafe { mlirTypeGetContext(ty.to_raw()) });
        Type::new(ty.to_raw())
    }

    /// An attribute that melior has made in this context.
    pub fn attr_from_melior(self, attribute: impl AttributeLike<'c>) -> Attribute<'c> {
        self.own(unsafe { mlirAttributeGetContext(attribute.to_raw()) });
        Attribute::new(attribute.to_raw())
    }
}

impl<'c> Builder<'c> {
    /// Inserts an op that melior has built in this context.
    pub fn insert_melior(self, op: Operation<'c>) -> Op<'c> {
        self.ir().own(unsafe { mlirOperationGetContext(melior::ir::operation::OperationLike::to_raw(&op)) });
        self.adopt(|| op.into_raw())
    }
}

impl<'c> Op<'c> {
    /// The same op.
    pub fn to_melior(self) -> OperationRef<'c, 'c> {
        unsafe { OperationRef::from_raw(self.raw) }
    }

    /// The op in this one, or this one, that melior refers to.
    pub fn find_melior(self, wanted: OperationRef<'c, '_>) -> Option<Self> {
        let op = Self::new(melior::ir::operation::OperationLike::to_raw(&wanted));
        self.contains(op).then_some(op)
    }

    /// The value in this op, or of it, that melior refers to.
    pub fn find_melior_value(self, wanted: impl ValueLike<'c>) -> Option<Value<'c>> {
        let value = Value::new(wanted.to_raw());
        let owner = value.op().or_else(|| Self::optional(unsafe { mlirBlockGetParentOperation(value.block().raw) }));
        self.contains(owner?).then_some(value)
    }
}

impl<'c> Value<'c> {
    /// The same value.
    pub fn to_melior(self) -> melior::ir::Value<'c, 'c> {
        unsafe { melior::ir::Value::from_raw(self.raw) }
    }
}

impl<'c> Type<'c> {
    /// The same type.
    pub fn to_melior(self) -> melior::ir::Type<'c> {
        unsafe { melior::ir::Type::from_raw(self.raw) }
    }
}

impl<'c> Attribute<'c> {
    /// The same attribute.
    pub fn to_melior(self) -> melior::ir::Attribute<'c> {
        unsafe { melior::ir::Attribute::from_raw(self.raw) }
    }
}

impl<'c> Location<'c> {
    /// The same location.
    pub fn to_melior(self) -> melior::ir::Location<'c> {
        unsafe { melior::ir::Location::from_raw(self.raw) }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Builder, Context, Module, OpKind};
    use melior::dialect::arith;
    use melior::ir::attribute::IntegerAttribute;
    use melior::ir::operation::OperationLike;

    #[test]
    fn ops_go_there_and_back() {
        let text = b"func.func @f(%x: i32) -> i32 { return %x : i32 }";
        let mut module = Module::parse(&Context::new(), text, "test").unwrap();
        let edited = module.edit(|root| {
            let (ir, end) = (root.ir(), root.find(OpKind::Return)[0]);
            let (b, x, at) = (Builder::before(end), end.operand(0), end.location().to_melior());
            let seven = IntegerAttribute::new(x.ty().to_melior(), 7);
            assert_eq!(
                (ir.attr_from_melior(seven).as_int(), ir.type_from_melior(x.ty().to_melior())),
                (Some(7), x.ty())
            );
            let stray = arith::constant(ir.to_melior(), seven.into(), at);
            assert_eq!(root.find_melior_value(stray.result(0).unwrap()), None);
            let seven = b.insert_melior(stray).result();
            let sum = b.insert_melior(arith::addi(x.to_melior(), seven.to_melior(), at));
            assert_eq!(root.find_melior(sum.to_melior()), Some(sum));
            assert_eq!(root.find_melior_value(sum.to_melior().operand(0).unwrap()), Some(x));
            end.set_operand(0, sum.result());
            Ok(())
        });
        edited.unwrap();
        assert!(module.to_text(false).contains("arith.addi %arg0, %c7_i32"));
    }
}
