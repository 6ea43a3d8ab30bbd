//! Hides integers that may be truth values, where their bits are read as a float and then converted.
//!
//! `ptxas` 13.0 takes any conversion of a register that holds 0 or 1 for that of a truth value. So the float whose bits
//! are 1, which is the least above zero, becomes 1.0.

use super::opaque::opaque;
use crate::backend::workarounds::edit::{instructions, operand};
use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::types::BasicTypeEnum;
use inkwell::values::InstructionOpcode::{
    AShr, And, BitCast, Call, FPExt, FPToSI, FPToUI, FPTrunc, LShr, Phi, SExt, Select, ZExt,
};
use inkwell::values::{BasicValue, InstructionValue};

pub fn hide(module: &Module) -> Result<(), BuilderError> {
    // Saturating conversions and roundings are calls.
    let users = instructions(module).filter(|it| matches!(it.get_opcode(), FPTrunc | FPExt | FPToSI | FPToUI | Call));
    for cast in users.filter(|it| it.get_num_operands() <= 2).filter_map(reinterpreted_operand) {
        let (bits, b) = (operand(cast, 0), module.get_context().create_builder());
        let lane = match bits.get_type() {
            BasicTypeEnum::VectorType(vector) => vector.get_element_type(),
            scalar => scalar,
        };
        let made_by = bits.as_instruction_value().map(InstructionValue::get_opcode);
        let may_be_truth = matches!(made_by, Some(ZExt | SExt | Select | Phi | And | LShr | AShr));
        if may_be_truth && lane.is_int_type() && lane.into_int_type().get_bit_width() >= 16 {
            b.position_before(&cast);
            cast.set_operand(0, opaque(module, &b, bits)?);
        }
    }
    Ok(())
}

fn reinterpreted_operand(user: InstructionValue) -> Option<InstructionValue> {
    user.get_operand(0)?.value()?.as_instruction_value().filter(|source| source.get_opcode() == BitCast)
}
