//! Hides a product of 64-bit lanes from a right shift by more than 16.
//!
//! If the factors fit 16 bits and the result is narrowed to 16, LLVM 22's x86 back end takes the high half of a 16-bit
//! product and shifts zeros into it, also where it is negative. The vectorisers make such products too, so this runs
//! after optimisation.

use crate::backend::workarounds::edit::{constant_lanes, hide_integers, instructions, lane_bits, operand};
use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::values::BasicValue;
use inkwell::values::InstructionOpcode::{AShr, LShr, Mul};

pub fn hide(module: &Module) -> Result<(), BuilderError> {
    for shift in instructions(module).filter(|it| matches!(it.get_opcode(), LShr | AShr)) {
        let [shifted, count] = [0, 1].map(|position| operand(shift, position));
        let is_long = shifted.is_vector_value() && lane_bits(shifted) == 64;
        let is_product = shifted.as_instruction_value().is_some_and(|source| source.get_opcode() == Mul);
        if is_long && is_product && constant_lanes(count).into_iter().flatten().any(|count| count > 16) {
            hide_integers(module, shift, 0)?;
        }
    }
    Ok(())
}
