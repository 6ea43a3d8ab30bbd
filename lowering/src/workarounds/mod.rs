//! Ways around faults of LLVM and `ptxas`. Each has a test in `test/regression`.

pub mod byte_division;
pub mod byte_shuffles;
pub mod half_overflow;
pub mod narrowing_stores;
pub mod single_lane_stores;

use inkwell::llvm_sys::core::LLVMReplaceAllUsesWith;
use inkwell::module::Module;
use inkwell::values::{AsValueRef, BasicValueEnum, CallSiteValue, InstructionValue, VectorValue};

/// The calls of an overloaded intrinsic, whose names start with `prefix`.
fn calls<'l>(module: &Module<'l>, prefix: &str) -> Vec<InstructionValue<'l>> {
    let matches = |instruction: &InstructionValue| {
        let callee = CallSiteValue::try_from(*instruction).ok().and_then(CallSiteValue::get_called_fn_value);
        callee.is_some_and(|callee| callee.get_name().to_bytes().starts_with(prefix.as_bytes()))
    };
    instructions(module).filter(matches).collect()
}

/// The instructions as they are now.
fn instructions<'l>(module: &Module<'l>) -> impl Iterator<Item = InstructionValue<'l>> + use<'l> {
    let blocks = module.get_functions().flat_map(|function| function.get_basic_blocks());
    blocks.flat_map(|block| block.get_instructions()).collect::<Vec<_>>().into_iter()
}

/// The first two operands, if they are vectors of bytes.
fn byte_operands(instruction: InstructionValue) -> Option<[VectorValue; 2]> {
    let bytes = |position| {
        let vector = VectorValue::try_from(instruction.get_operand(position)?.value()?).ok()?;
        (vector.get_type().get_element_type() == vector.get_type().get_context().i8_type().into()).then_some(vector)
    };
    Some([bytes(0)?, bytes(1)?])
}

/// Erases an instruction in favour of a value of its type.
fn replace(old: InstructionValue, new: BasicValueEnum) {
    // Both are live values.
    unsafe { LLVMReplaceAllUsesWith(old.as_value_ref(), new.as_value_ref()) };
    old.erase_from_basic_block();
}
