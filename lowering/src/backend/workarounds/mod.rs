//! Ways around faults of LLVM that several back ends share. Each has a test in `test/regression`.

mod countdowns;
pub mod edit;
pub mod float_to_bit;
mod masked_loads;
mod wrapping_subscripts;
pub mod zero_choices;

use edit::{FENCE, calls, instructions, operand, replace};
use inkwell::builder::BuilderError;
use inkwell::llvm_sys::core::{LLVMBuildFreeze, LLVMReplaceAllUsesWith, LLVMSetOperand};
use inkwell::module::Module;
use inkwell::values::{AsValueRef, InstructionOpcode, InstructionValue};
use std::ffi::CStr;

/// The loop vectoriser, which must be a stage of its own.
pub const LOOP_VECTORIZER: &str = "function(loop-vectorize<interleave-forced-only>)";

/// What the names of our freezes start with. LLVM needs its own.
const PINNED: &CStr = c"pinned";

/// Makes a module safe for all stages of optimisation.
pub fn before_optimization(module: &Module) -> Result<(), BuilderError> {
    countdowns::hide_steps(module)
}

/// Makes a module safe for one stage of optimisation, until [`unpin`].
pub fn pin_for(module: &Module, passes: &str) {
    if passes == LOOP_VECTORIZER { wrapping_subscripts::pin(module) } else { masked_loads::pin(module) }
}

/// Puts a `freeze` between an instruction and its users.
fn pin(instruction: InstructionValue) {
    let next = instruction.get_next_instruction().expect("it does not end its block");
    let b = next.get_parent().expect("it is in a block").get_context().create_builder();
    b.position_before(&next);
    // The builder has a position, and both values are live and of one type.
    unsafe {
        let frozen = LLVMBuildFreeze(b.as_mut_ptr(), instruction.as_value_ref(), PINNED.as_ptr());
        LLVMReplaceAllUsesWith(instruction.as_value_ref(), frozen);
        LLVMSetOperand(frozen, 0, instruction.as_value_ref());
    }
}

/// Takes those freezes out again, so that they cost nothing.
pub fn unpin(module: &Module) {
    for freeze in instructions(module).filter(|it| it.get_opcode() == InstructionOpcode::Freeze) {
        if freeze.get_name().is_some_and(|name| name.to_bytes().starts_with(PINNED.to_bytes())) {
            replace(freeze, operand(freeze, 0));
        }
    }
}

/// Removes the fences, which so far have hidden things from the optimiser only.
pub fn after_optimization(module: &Module) {
    for fence in calls(module, FENCE) {
        replace(fence, operand(fence, 0));
    }
}
