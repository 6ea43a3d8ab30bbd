//! Keeps each masked load in its place.
//!
//! If only a select under the same mask uses such a load, LLVM 22's `instcombine` makes one load of the two, in the
//! place of the select and so past any store in between. A `freeze` keeps them apart while it optimises.

use inkwell::llvm_sys::core::{LLVMBuildFreeze, LLVMReplaceAllUsesWith, LLVMSetOperand};
use inkwell::module::Module;
use inkwell::values::{AsValueRef, BasicValue, InstructionOpcode, InstructionValue};
use std::ffi::CStr;

/// What the names of these freezes start with. LLVM needs its own.
const NAME: &CStr = c"pinned";

/// A load under a constant mask stays free to become a plain one. Such a select becomes a shuffle first.
pub fn pin(module: &Module) {
    let b = module.get_context().create_builder();
    for load in
        super::calls(module, "llvm.masked.load.").into_iter().filter(|&load| !super::operand(load, 1).is_const())
    {
        b.position_before(&load.get_next_instruction().expect("a call does not end a block"));
        // The builder has a position, and both values are live and of one type.
        unsafe {
            let frozen = LLVMBuildFreeze(b.as_mut_ptr(), load.as_value_ref(), NAME.as_ptr());
            LLVMReplaceAllUsesWith(load.as_value_ref(), frozen);
            LLVMSetOperand(frozen, 0, load.as_value_ref());
        }
    }
}

/// Takes the freezes out again, so that they cost nothing.
pub fn unpin(module: &Module) {
    let is_ours =
        |it: &InstructionValue| it.get_name().is_some_and(|name| name.to_bytes().starts_with(NAME.to_bytes()));
    for freeze in super::instructions(module).filter(|it| it.get_opcode() == InstructionOpcode::Freeze && is_ours(it)) {
        super::replace(freeze, super::operand(freeze, 0));
    }
}
