//! Reading ops.

use crate::{Attribute, Block, Error, Ir, Keyword, Location, OpKind, Severity, Type, Value, bridge};
use mlir_sys::*;
use std::borrow::Cow;

handle! {
    /// An operation.
    Op(MlirOperation)
}
printed!(Op, mlirOperationPrint);

impl<'c> Op<'c> {
    /// The maker of types and attributes.
    pub fn ir(self) -> Ir<'c> {
        Ir::new(unsafe { mlirOperationGetContext(self.raw) })
    }

    /// Its full name, such as `arith.addi`.
    pub fn name(self) -> Cow<'c, str> {
        unsafe { bridge::text(mlirIdentifierStr(mlirOperationGetName(self.raw))) }
    }

    /// Which op it is.
    pub fn kind(self) -> OpKind {
        OpKind::of(unsafe { bridge::bytes(mlirIdentifierStr(mlirOperationGetName(self.raw))) })
    }

    /// Where it came from.
    pub fn location(self) -> Location<'c> {
        Location::new(unsafe { mlirOperationGetLocation(self.raw) })
    }

    /// An error at this op.
    pub fn error(self, message: impl Into<String>) -> Error<'c> {
        Error::new(self.location(), message)
    }

    /// Tells the user of a decision about this op, if the module has the attribute `hat.explain`.
    pub fn remark(self, message: impl Into<String>) {
        if self.ancestors().any(|op| op.attr("hat.explain").is_some()) {
            self.report(message);
        }
    }

    /// Tells the user something that a pass was run to find out.
    pub fn report(self, message: impl Into<String>) {
        self.error(message).emit(Severity::Remark);
    }

    /// The op as text, as if nothing were around it. It must be valid.
    #[doc(hidden)]
    pub fn to_local_text(self) -> String {
        bridge::collect_text(|callback, data| unsafe {
            let flags = mlirOpPrintingFlagsCreate();
            mlirOpPrintingFlagsUseLocalScope(flags);
            mlirOpPrintingFlagsAssumeVerified(flags);
            mlirOperationPrintWithFlags(self.raw, flags, callback, data);
            mlirOpPrintingFlagsDestroy(flags);
        })
    }

    /// The number of operands.
    pub fn operand_count(self) -> usize {
        unsafe { mlirOperationGetNumOperands(self.raw) as usize }
    }

    /// One operand.
    #[track_caller]
    pub fn operand(self, position: usize) -> Value<'c> {
        assert!(position < self.operand_count(), "`{}` has no operand {position}", self.name());
        match Value::optional(unsafe { mlirOperationGetOperand(self.raw, position as isize) }) {
            Some(value) => value,
            None => panic!("`{}` was erased, and has no operands now; skip it with `is_erased`", self.name()),
        }
    }

    /// All operands.
    pub fn operands(self) -> Vec<Value<'c>> {
        (0..self.operand_count()).map(|position| self.operand(position)).collect()
    }

    /// All results.
    pub fn results(self) -> Vec<Value<'c>> {
        let result = |position| Value::new(unsafe { mlirOperationGetResult(self.raw, position) });
        (0..unsafe { mlirOperationGetNumResults(self.raw) }).map(result).collect()
    }

    /// The only result.
    #[track_caller]
    pub fn result(self) -> Value<'c> {
        assert!(unsafe { mlirOperationGetNumResults(self.raw) } == 1, "`{}` has not one result", self.name());
        Value::new(unsafe { mlirOperationGetResult(self.raw, 0) })
    }

    /// The types of its results.
    pub fn result_types(self) -> Vec<Type<'c>> {
        self.results().into_iter().map(Value::ty).collect()
    }

    /// An attribute or property.
    pub fn attr(self, name: &str) -> Option<Attribute<'c>> {
        Attribute::optional(unsafe { mlirOperationGetAttributeByName(self.raw, bridge::lend(name)) })
    }

    /// An integer attribute.
    pub fn int_attr(self, name: &str) -> Option<i64> {
        self.attr(name)?.as_int()
    }

    /// A string or symbol attribute.
    pub fn str_attr(self, name: &str) -> Option<Cow<'c, str>> {
        self.attr(name)?.as_str()
    }

    /// All attributes and properties.
    pub fn attrs(self) -> Vec<(Cow<'c, str>, Attribute<'c>)> {
        let attribute = |position| Attribute::named(unsafe { mlirOperationGetAttribute(self.raw, position) });
        (0..unsafe { mlirOperationGetNumAttributes(self.raw) }).map(attribute).collect()
    }

    /// Its axis, sign, predicate or other keyword, if it has one of that type.
    pub fn optional_keyword<K: Keyword>(self) -> Option<K> {
        K::ALL.get(usize::try_from(self.int_attr(K::ATTRIBUTE)?).ok()?).copied()
    }

    /// Its axis, sign, predicate or other keyword: `op.keyword::<Axis>()`.
    #[track_caller]
    pub fn keyword<K: Keyword>(self) -> K {
        self.optional_keyword().unwrap_or_else(|| panic!("`{}` has no {}", self.name(), K::ATTRIBUTE))
    }

    /// The number of regions.
    pub fn region_count(self) -> usize {
        unsafe { mlirOperationGetNumRegions(self.raw) as usize }
    }

    pub(crate) fn region(self, position: usize) -> MlirRegion {
        assert!(position < self.region_count(), "`{}` has no region {position}", self.name());
        unsafe { mlirOperationGetRegion(self.raw, position as isize) }
    }

    /// The blocks of one region.
    pub fn region_blocks(self, region: usize) -> Vec<Block<'c>> {
        let first = Block::optional(unsafe { mlirRegionGetFirstBlock(self.region(region)) });
        std::iter::successors(first, |block| Block::optional(unsafe { mlirBlockGetNextInRegion(block.raw) })).collect()
    }

    /// The first block of one region, which must not be empty.
    #[track_caller]
    pub fn block(self, region: usize) -> Block<'c> {
        Block::new(unsafe { mlirRegionGetFirstBlock(self.region(region)) })
    }

    /// The blocks of all its regions.
    pub fn blocks(self) -> Vec<Block<'c>> {
        (0..self.region_count()).flat_map(|region| self.region_blocks(region)).collect()
    }

    /// The blocks that a `cf` terminator may go to.
    pub fn successors(self) -> Vec<Block<'c>> {
        let successor = |position| Block::new(unsafe { mlirOperationGetSuccessor(self.raw, position) });
        (0..unsafe { mlirOperationGetNumSuccessors(self.raw) }).map(successor).collect()
    }

    /// The block that holds it.
    #[track_caller]
    pub fn parent_block(self) -> Block<'c> {
        Block::new(unsafe { mlirOperationGetBlock(self.raw) })
    }

    /// The op that holds it.
    pub fn parent(self) -> Option<Self> {
        Self::optional(unsafe { mlirOperationGetParentOperation(self.raw) })
    }

    /// This op, its parent, and so on outwards.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |op| op.parent())
    }

    /// Whether `other` is this op or nested in it.
    pub fn contains(self, other: Self) -> bool {
        other.ancestors().any(|op| op == self)
    }

    /// The op after it in its block.
    pub fn next(self) -> Option<Self> {
        self.parent().and_then(|_| Self::optional(unsafe { mlirOperationGetNextInBlock(self.raw) }))
    }

    /// Whether it comes before `other` in the same block.
    pub fn is_before(self, other: Self) -> bool {
        self.parent_block() == other.parent_block() && unsafe { mlirOperationIsBeforeInBlock(self.raw, other.raw) }
    }

    /// This op and all that are nested in it as they are now, each before what it holds.
    pub fn walk(self) -> Vec<Self> {
        let (mut ops, mut pending) = (Vec::new(), vec![self]);
        while let Some(op) = pending.pop() {
            ops.push(op);
            for block in op.blocks().into_iter().rev() {
                pending.extend(block.ops().into_iter().rev());
            }
        }
        ops
    }

    /// The ops of one kind in [`Self::walk`].
    pub fn find(self, kind: OpKind) -> Vec<Self> {
        self.walk().into_iter().filter(|op| op.kind() == kind).collect()
    }

    /// Whether it ends a block.
    pub fn is_terminator(self) -> bool {
        unsafe { bridge::hatIsTerminator(self.raw) }
    }

    /// Whether it computes its results from its operands alone: it has no regions, touches no memory and cannot fault.
    pub fn is_pure(self) -> bool {
        self.region_count() == 0 && !self.is_terminator() && unsafe { bridge::hatHasNoEffect(self.raw) }
    }

    /// Whether nothing uses its results and nothing would change without it.
    pub fn is_dead(self) -> bool {
        !self.results().into_iter().any(Value::is_used) && unsafe { bridge::hatIsRemovable(self.raw) }
    }

    /// Whether it was erased, or lies in an op that was.
    pub fn is_erased(self) -> bool {
        self.ancestors().last().is_some_and(|outermost| outermost.kind() != OpKind::Module)
    }
}
