//! Constant memory that is part of the code.

use super::llvm::{self, Llvm};
use hat_dialect::{Builder, Function, Op, OpSpec, Value};

/// The address of a `hat.table` in `function`. Tables with the same contents are one global in this address space.
pub fn convert<'c>(op: Op<'c>, function: Function<'c>, space: u32) -> Value<'c> {
    let (ir, l) = (op.ir(), Llvm(Builder::before(op)));
    let mut words = op.attr("words").and_then(|words| words.as_ints()).unwrap_or_default();
    words.resize(words.len().max(1), 0);
    let value = ir.parse_attr(&format!("dense<{words:?}> : tensor<{}xi64>", words.len())).expect("these are integers");
    let siblings = function.0.parent_block().ops();
    let same = siblings.iter().find(|sibling| sibling.attr("value") == Some(value));
    let name = same.and_then(|global| global.str_attr("sym_name")).unwrap_or_else(|| {
        let name = format!("table_{}", siblings.len());
        let attributes = [
            ("sym_name", ir.str_attr(&name)),
            ("global_type", ir.type_attr(llvm::array(ir, words.len() as u64, 64))),
            ("constant", ir.unit_attr()),
            ("value", value),
            ("linkage", llvm::linkage(ir, "internal")),
            ("alignment", ir.i64_attr(16)),
            ("addr_space", ir.int_attr(ir.int(32), space.into())),
        ];
        let global = OpSpec { name: "llvm.mlir.global", attributes: &attributes, regions: 1, ..OpSpec::default() };
        Builder::before(function.0).create(global);
        name.into()
    });
    l.generic(l.value("llvm.mlir.addressof", &[], llvm::pointer(ir, space), &[("global_name", ir.symbol_attr(&name))]))
}
