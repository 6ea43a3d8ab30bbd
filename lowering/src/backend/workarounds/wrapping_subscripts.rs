//! Hides from the loop vectoriser that a number such as `i % 4` or `uchar(i)` counts along with its loop.
//!
//! It may take such a counter not to wrap, and checks that before the loop. But LLVM 22 leaves the check out if it also
//! makes one for a wider counter, and so reads `table[i % 4]` as `table[i]`. This leaves it counters of 32 bits only.

use super::edit::{constant_lanes, lane_bits, operand};
use inkwell::module::Module;
use inkwell::values::InstructionOpcode::{AShr, And, Call, Load, SExt, URem, ZExt};
use inkwell::values::{AsValueRef, InstructionValue};
use rustc_hash::FxHashSet;

pub fn pin(module: &Module) {
    for block in module.get_functions().flat_map(|function| function.get_basic_blocks()) {
        // What is computed from a load in its own block is no counter, and the vectoriser gains from seeing into it.
        let mut data = FxHashSet::default();
        let mut counters = Vec::new();
        // A call may have metadata for an operand, which inkwell cannot return.
        for instruction in block.get_instructions().filter(|it| it.get_opcode() != Call) {
            let mut operands = instruction.get_operands().flatten().filter_map(|operand| operand.value());
            if instruction.get_opcode() == Load || operands.any(|operand| data.contains(&operand.as_value_ref())) {
                data.insert(instruction.as_value_ref());
            } else if instruction.get_type().is_int_type() && may_wrap_early(instruction) {
                counters.push(instruction);
            }
        }
        counters.into_iter().for_each(super::pin);
    }
}

/// Whether LLVM may see the result as the extension of a counter with other than 32 bits.
fn may_wrap_early(instruction: InstructionValue) -> bool {
    let constant = || constant_lanes(operand(instruction, 1))[0];
    match instruction.get_opcode() {
        ZExt | SExt => !matches!(lane_bits(operand(instruction, 0)), 1 | 32),
        And => constant().is_some_and(|mask| mask != u64::from(u32::MAX)),
        URem => constant().is_some(),
        // After a shift to the left, this is an extension.
        AShr => constant().is_some_and(|count| count + 32 != u64::from(lane_bits(operand(instruction, 0)))),
        _ => false,
    }
}
