//! Keeps each term of an atomic sum of floats apart.
//!
//! Where it knows that a wave's threads all add to one place, LLVM sums their terms first, which rounds as no order of
//! the atomics does.

use super::opaque::hidden;
use crate::backend::workarounds::edit::{instructions, operand};
use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::values::InstructionOpcode::AtomicRMW;

pub fn hide_addresses(module: &Module) -> Result<(), BuilderError> {
    for sum in instructions(module).filter(|it| it.get_opcode() == AtomicRMW && it.get_type().is_float_type()) {
        sum.set_operand(0, hidden(module, sum, operand(sum, 0))?);
    }
    Ok(())
}
