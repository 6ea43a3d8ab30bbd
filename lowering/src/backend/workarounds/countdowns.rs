//! Hides the step of a counter that goes down from near the top of its signed range.
//!
//! LLVM 22 counts the trips of such a loop as `(start - end + step - 1) / step`, and the sum may wrap. It then takes the
//! loop to end too early, and draws false conclusions for the code after it. The sum can only wrap if `start + step`
//! does, but unrolling multiplies the step.

use super::edit::{hide_integers, instructions, operand};
use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::values::InstructionOpcode::{Add, Phi, Select, Sub};
use inkwell::values::{BasicValue, BasicValueEnum};

/// The most copies that LLVM makes of a loop whose trips they do not divide.
const MAX_COPIES: i128 = 8;
/// How many values to look at for the start of one counter.
const MAX_VISITS: usize = 64;

pub fn hide_steps(module: &Module) -> Result<(), BuilderError> {
    for update in instructions(module).filter(|it| matches!(it.get_opcode(), Add | Sub)) {
        for position in [1, 0].into_iter().filter(|&position| position == 1 || update.get_opcode() == Add) {
            let BasicValueEnum::IntValue(amount) = operand(update, position) else { continue };
            let Some(constant) = amount.get_sign_extended_constant() else { continue };
            let step = if update.get_opcode() == Add { -i128::from(constant) } else { constant.into() };
            let top = (1i128 << (amount.get_type().get_bit_width() - 1)) - 1;
            let near_top = |start: i64| i128::from(start) + MAX_COPIES * step > top;
            if step > 0 && starts(operand(update, 1 - position)).into_iter().any(near_top) {
                hide_integers(module, update, position)?;
            }
        }
    }
    Ok(())
}

/// The positive constants that reach a counter through branches and selects.
fn starts(counter: BasicValueEnum) -> Vec<i64> {
    let (mut values, mut next) = (vec![counter], 0);
    while next < values.len().min(MAX_VISITS) {
        if let Some(choice) = values[next].as_instruction_value().filter(|it| matches!(it.get_opcode(), Phi | Select)) {
            let sources = choice.get_operands().flatten().filter_map(|operand| operand.value());
            let new: Vec<_> = sources.take(MAX_VISITS).filter(|it| !values.contains(it)).collect();
            values.extend(new);
        }
        next += 1;
    }
    let constants = values.into_iter().filter_map(|value| value.into_int_value().get_sign_extended_constant());
    constants.filter(|&start| start > 0).collect()
}
