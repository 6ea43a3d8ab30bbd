//! Hides from the loop vectoriser that a number such as `i % 4` or `uchar(i)` counts along with its loop.
//!
//! It may take such a counter not to wrap, and checks that before the loop. But LLVM 22 leaves the check out if it also
//! makes one for a wider counter, and so reads `table[i % 4]` as `table[i]`. This leaves it counters of 32 bits only.

use super::{constant_lanes, lane_bits, operand};
use inkwell::module::Module;
use inkwell::values::InstructionOpcode::{AShr, And, Load, SExt, URem, ZExt};
use inkwell::values::{BasicValue, InstructionValue};

pub fn pin(module: &Module) {
    super::instructions(module).filter(|&it| it.get_type().is_int_type() && may_wrap_early(it)).for_each(super::pin);
}

/// Whether LLVM may see the result as the extension of a counter with other than 32 bits.
fn may_wrap_early(instruction: InstructionValue) -> bool {
    let constant = || constant_lanes(operand(instruction, 1))[0];
    let narrows = match instruction.get_opcode() {
        ZExt | SExt => !matches!(lane_bits(operand(instruction, 0)), 1 | 32),
        And => constant().is_some_and(|mask| mask != u64::from(u32::MAX)),
        URem => constant().is_some(),
        // After a shift to the left, this is an extension.
        AShr => constant().is_some_and(|count| count + 32 != u64::from(lane_bits(operand(instruction, 0)))),
        _ => false,
    };
    // What comes from memory is no counter, and the vectoriser gains from knowing its width.
    narrows && operand(instruction, 0).as_instruction_value().is_some_and(|source| source.get_opcode() != Load)
}
