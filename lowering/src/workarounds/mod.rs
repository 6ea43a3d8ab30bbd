//! Ways around faults of LLVM and `ptxas`. Each has a test in `test/regression`.

mod byte_division;
mod byte_shuffles;
pub mod countdowns;
pub mod masked_loads;
mod min_max;
pub mod narrowing_stores;
mod shifts;
mod single_lane_stores;

use hat_passes::{Isa, Target};
use hat_runtime::Platform;
use inkwell::builder::{Builder, BuilderError};
use inkwell::intrinsics::Intrinsic;
use inkwell::llvm_sys::core::LLVMReplaceAllUsesWith;
use inkwell::module::Module;
use inkwell::values::{AsValueRef, BasicValueEnum, CallSiteValue, InstructionValue, VectorValue};

/// The intrinsic that returns its operand, a float, and hides from LLVM all that it knew of it.
pub const FENCE: &str = "llvm.arithmetic.fence";

/// Makes an optimised module safe for the back end.
pub fn after_optimization(module: &Module, target: &Target) -> Result<(), BuilderError> {
    // So far they have hidden things from the optimiser only.
    for fence in calls(module, FENCE) {
        replace(fence, operand(fence, 0));
    }
    byte_division::widen(module)?;
    byte_shuffles::fill_gaps(module)?;
    single_lane_stores::scalarize(module)?;
    if target.isa == Isa::X86(4) {
        min_max::hide_operands(module)?;
    }
    if target.platform == Platform::Cuda {
        shifts::allow_overflow(module);
        shifts::hide_long_counts(module)?;
    }
    Ok(())
}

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

/// An operand that the instruction is known to have.
fn operand(instruction: InstructionValue, position: u32) -> BasicValueEnum {
    instruction.get_operand(position).and_then(|operand| operand.value()).expect("the instruction has this operand")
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

/// A float or a vector of them behind a [`FENCE`].
fn fence<'l>(module: &Module<'l>, b: &Builder<'l>, x: BasicValueEnum<'l>) -> Result<BasicValueEnum<'l>, BuilderError> {
    let function = Intrinsic::find(FENCE).and_then(|fence| fence.get_declaration(module, &[x.get_type()]));
    let call = b.build_call(function.expect("LLVM has the intrinsic"), &[x.into()], "")?;
    Ok(call.try_as_basic_value().unwrap_basic())
}
