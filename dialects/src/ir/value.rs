//! SSA values.

use crate::{Attribute, Block, Location, Op, OpKind, Type};
use mlir_sys::*;

handle! {
    /// A result of an op or an argument of a block.
    Value(MlirValue)
}
printed!(Value, mlirValuePrint);

/// One operand of one op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use<'c> {
    /// The op that uses the value.
    pub op: Op<'c>,
    /// The position among its operands.
    pub position: usize,
}

impl<'c> Value<'c> {
    /// Its type.
    pub fn ty(self) -> Type<'c> {
        Type::new(unsafe { mlirValueGetType(self.raw) })
    }

    /// Changes its type and nothing else. The caller brings its op and its users in line.
    pub fn set_type(self, ty: Type<'c>) {
        unsafe { mlirValueSetType(self.raw, ty.raw) }
    }

    /// Where it is defined.
    pub fn location(self) -> Location<'c> {
        Location::new(unsafe { mlirValueGetLocation(self.raw) })
    }

    /// The op whose result it is; `None` for a block argument.
    pub fn op(self) -> Option<Op<'c>> {
        unsafe { mlirValueIsAOpResult(self.raw).then(|| Op::new(mlirOpResultGetOwner(self.raw))) }
    }

    /// Its op, if that is of this kind.
    pub fn defined_by(self, kind: OpKind) -> Option<Op<'c>> {
        self.op().filter(|op| op.kind() == kind)
    }

    /// The block that holds its op, or whose argument it is.
    pub fn block(self) -> Block<'c> {
        self.op().map_or_else(|| Block::new(unsafe { mlirBlockArgumentGetOwner(self.raw) }), Op::parent_block)
    }

    /// Its position among its op's results or its block's arguments.
    pub fn position(self) -> usize {
        let position = if self.op().is_some() { mlirOpResultGetResultNumber } else { mlirBlockArgumentGetArgNumber };
        unsafe { position(self.raw) as usize }
    }

    /// Whether it is defined in one of the regions of `op`, at any depth.
    pub fn is_inside(self, op: Op<'c>) -> bool {
        op.contains(self.block().parent())
    }

    /// The operands that it is.
    pub fn uses(self) -> Vec<Use<'c>> {
        let mut uses = Vec::new();
        unsafe {
            let mut operand = mlirValueGetFirstUse(self.raw);
            while !operand.ptr.is_null() {
                let position = mlirOpOperandGetOperandNumber(operand) as usize;
                uses.push(Use { op: Op::new(mlirOpOperandGetOwner(operand)), position });
                operand = mlirOpOperandGetNextUse(operand);
            }
        }
        uses
    }

    /// Whether any op uses it.
    pub fn is_used(self) -> bool {
        !unsafe { mlirValueGetFirstUse(self.raw) }.ptr.is_null()
    }

    /// Makes every user use `new`.
    pub fn replace_uses(self, new: Self) {
        if self != new {
            unsafe { mlirValueReplaceAllUsesOfWith(self.raw, new.raw) }
        }
    }

    /// The attribute of the `arith.constant` that defines it.
    pub fn constant(self) -> Option<Attribute<'c>> {
        self.defined_by(OpKind::Constant)?.attr("value")
    }

    /// Its value if it is a scalar integer constant, sign-extended; `true` is -1.
    pub fn as_int(self) -> Option<i64> {
        self.constant()?.as_int()
    }

    /// Its value if it is a scalar float constant.
    pub fn as_float(self) -> Option<f64> {
        self.constant()?.as_float()
    }

    /// Its value if it is a scalar integer constant, zero-extended.
    pub fn as_unsigned(self) -> Option<u64> {
        Some(self.as_int()? as u64 & (u64::MAX >> (64 - self.ty().bits()?)))
    }
}
