//! Finding and changing LLVM instructions, for the workarounds of all back ends.

use inkwell::builder::{Builder, BuilderError};
use inkwell::intrinsics::Intrinsic;
use inkwell::llvm_sys::core::LLVMReplaceAllUsesWith;
use inkwell::module::Module;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{AsValueRef, BasicValue, BasicValueEnum, CallSiteValue, InstructionValue, VectorValue};

/// The intrinsic that returns its operand, a float, and hides from LLVM all that it knew of it.
pub const FENCE: &str = "llvm.arithmetic.fence";

/// The calls of an overloaded intrinsic, whose names start with `prefix`.
pub fn calls<'l>(module: &Module<'l>, prefix: &str) -> Vec<InstructionValue<'l>> {
    let matches = |instruction: &InstructionValue| {
        let callee = CallSiteValue::try_from(*instruction).ok().and_then(CallSiteValue::get_called_fn_value);
        callee.is_some_and(|callee| callee.get_name().to_bytes().starts_with(prefix.as_bytes()))
    };
    instructions(module).filter(matches).collect()
}

/// The instructions as they are now.
pub fn instructions<'l>(module: &Module<'l>) -> impl Iterator<Item = InstructionValue<'l>> + use<'l> {
    let blocks = module.get_functions().flat_map(|function| function.get_basic_blocks());
    blocks.flat_map(|block| block.get_instructions()).collect::<Vec<_>>().into_iter()
}

/// An operand that the instruction is known to have.
pub fn operand(instruction: InstructionValue, position: u32) -> BasicValueEnum {
    instruction.get_operand(position).and_then(|operand| operand.value()).expect("the instruction has this operand")
}

/// The first two operands, if they are vectors of bytes.
pub fn byte_operands(instruction: InstructionValue) -> Option<[VectorValue; 2]> {
    let bytes = |position| {
        let vector = VectorValue::try_from(instruction.get_operand(position)?.value()?).ok()?;
        (vector.get_type().get_element_type() == vector.get_type().get_context().i8_type().into()).then_some(vector)
    };
    Some([bytes(0)?, bytes(1)?])
}

/// Erases an instruction in favour of a value of its type.
pub fn replace(old: InstructionValue, new: BasicValueEnum) {
    // Both are live values.
    unsafe { LLVMReplaceAllUsesWith(old.as_value_ref(), new.as_value_ref()) };
    old.erase_from_basic_block();
}

/// The width of an integer, or of each in a vector.
pub fn lane_bits(integers: BasicValueEnum) -> u32 {
    match integers.get_type() {
        BasicTypeEnum::VectorType(vector) => vector.get_element_type().into_int_type().get_bit_width(),
        scalar => scalar.into_int_type().get_bit_width(),
    }
}

/// Each lane of a constant, or else a single `None`.
pub fn lanes(numbers: BasicValueEnum) -> Vec<Option<BasicValueEnum>> {
    match numbers {
        _ if !numbers.is_const() => vec![None],
        BasicValueEnum::VectorValue(vector) => {
            let index = |lane: u32| vector.get_type().get_context().i32_type().const_int(lane.into(), false);
            (0..vector.get_type().get_size()).map(|lane| Some(vector.const_extract_element(index(lane)))).collect()
        }
        scalar => vec![Some(scalar)],
    }
}

/// The value of each lane, where it is known.
pub fn constant_lanes(integers: BasicValueEnum) -> Vec<Option<u64>> {
    lanes(integers).into_iter().map(|lane| lane?.into_int_value().get_zero_extended_constant()).collect()
}

/// Puts a [`FENCE`] before an operand that holds floats.
pub fn hide_floats<'l>(module: &Module<'l>, user: InstructionValue<'l>, position: u32) -> Result<(), BuilderError> {
    let b = module.get_context().create_builder();
    b.position_before(&user);
    user.set_operand(position, fence(module, &b, operand(user, position))?);
    Ok(())
}

/// Puts a [`FENCE`] between a call that gives floats and all its users.
pub fn hide_result<'l>(module: &Module<'l>, call: InstructionValue<'l>) -> Result<(), BuilderError> {
    let b = module.get_context().create_builder();
    b.position_before(&call.get_next_instruction().expect("a call ends no block"));
    let result = CallSiteValue::try_from(call).expect("it is a call").try_as_basic_value().unwrap_basic();
    let hidden = fence(module, &b, result)?;
    // Both are live values.
    unsafe { LLVMReplaceAllUsesWith(call.as_value_ref(), hidden.as_value_ref()) };
    hidden.as_instruction_value().expect("a fence is a call").set_operand(0, result);
    Ok(())
}

/// As [`hide_floats`], for integers of 32 or 64 bits, or one of fewer.
pub fn hide_integers<'l>(module: &Module<'l>, user: InstructionValue<'l>, position: u32) -> Result<(), BuilderError> {
    let (context, value) = (module.get_context(), operand(user, position));
    let b = context.create_builder();
    b.position_before(&user);
    let (word, float) = match lane_bits(value) {
        ..=32 => (context.i32_type(), context.f32_type()),
        _ => (context.i64_type(), context.f64_type()),
    };
    let hidden = if let BasicValueEnum::VectorValue(vector) = value {
        let floats = b.build_bit_cast(vector, float.vec_type(vector.get_type().get_size()), "")?;
        b.build_bit_cast(fence(module, &b, floats)?, vector.get_type(), "")?
    } else {
        let scalar = value.into_int_value();
        let bits = b.build_bit_cast(b.build_int_cast(scalar, word, "")?, float, "")?;
        let wide = b.build_bit_cast(fence(module, &b, bits)?, word, "")?.into_int_value();
        b.build_int_cast(wide, scalar.get_type(), "")?.into()
    };
    user.set_operand(position, hidden);
    Ok(())
}

fn fence<'l>(module: &Module<'l>, b: &Builder<'l>, x: BasicValueEnum<'l>) -> Result<BasicValueEnum<'l>, BuilderError> {
    let function = Intrinsic::find(FENCE).and_then(|fence| fence.get_declaration(module, &[x.get_type()]));
    let call = b.build_call(function.expect("LLVM has the intrinsic"), &[x.into()], "")?;
    Ok(call.try_as_basic_value().unwrap_basic())
}
