//! Keeps the distance between two bytes or shorts in a whole register.
//!
//! LLVM 22 narrows `abs(a - b)` to 16 bits, where it takes five instructions. PTX has one for it.

use crate::backend::workarounds::edit::{calls, lane_bits, operand, replace};
use inkwell::builder::BuilderError;
use inkwell::intrinsics::Intrinsic;
use inkwell::module::Module;
use inkwell::values::InstructionOpcode::{SExt, Sub, ZExt};
use inkwell::values::{BasicValue, BasicValueEnum};

pub fn keep_wide(module: &Module) -> Result<(), BuilderError> {
    let (b, word) = (module.get_context().create_builder(), module.get_context().i32_type());
    let is_narrow = |value: BasicValueEnum| {
        let extension = value.as_instruction_value().filter(|it| matches!(it.get_opcode(), SExt | ZExt));
        extension.is_some_and(|extension| lane_bits(operand(extension, 0)) <= 16)
    };
    for call in calls(module, "llvm.abs.i32") {
        let Some(difference) = operand(call, 0).as_instruction_value().filter(|it| it.get_opcode() == Sub) else {
            continue;
        };
        let [x, y] = [0, 1].map(|side| operand(difference, side));
        if is_narrow(x) && is_narrow(y) {
            let function = Intrinsic::find("llvm.nvvm.sad.i").and_then(|sad| sad.get_declaration(module, &[]));
            b.position_before(&call);
            let operands = [x.into(), y.into(), word.const_zero().into()];
            let distance = b.build_call(function.expect("LLVM has the intrinsic"), &operands, "")?;
            replace(call, distance.try_as_basic_value().unwrap_basic());
        }
    }
    Ok(())
}
