//! Keeps `0 - x` from becoming a negation, which gives -0 for 0.
//!
//! LLVM 22's instruction selection folds such a difference into the instruction that uses it. Its combiner first makes
//! one of `-x + 0` and `fma(x, -1, 0)`, and finds zeros in vectors and choices, so all that may hold one are hidden.

use crate::backend::workarounds::edit::{calls, hide_floats, instructions, lanes, operand};
use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::values::InstructionOpcode::*;
use inkwell::values::{BasicValue, BasicValueEnum};

/// How far back a zero is looked for. Beyond that there may be one.
const DEPTH: u32 = 6;

pub fn hide(module: &Module) -> Result<(), BuilderError> {
    let terms = instructions(module).flat_map(|instruction| match instruction.get_opcode() {
        FSub => vec![(instruction, 0)],
        FAdd => vec![(instruction, 0), (instruction, 1)],
        _ => Vec::new(),
    });
    let fused = [calls(module, "llvm.fma."), calls(module, "llvm.fmuladd.")].concat();
    for (user, position) in terms.chain(fused.into_iter().map(|call| (call, 2))) {
        if may_show_zero(operand(user, position), DEPTH) {
            hide_floats(module, user, position)?;
        }
    }
    Ok(())
}

/// Whether the back end might find that a lane is the constant 0.
fn may_show_zero(value: BasicValueEnum, depth: u32) -> bool {
    let Some(instruction) = value.as_instruction_value() else {
        return lanes(value).into_iter().flatten().any(|lane| match lane {
            BasicValueEnum::FloatValue(float) => float.is_null(),
            BasicValueEnum::IntValue(integer) => integer.is_null(),
            _ => false,
        });
    };
    let sources = match instruction.get_opcode() {
        Select => 1..3,
        InsertElement | ShuffleVector => 0..2,
        ExtractElement | BitCast | Freeze | FPExt | FPTrunc => 0..1,
        _ => return false,
    };
    depth == 0 || sources.into_iter().any(|position| may_show_zero(operand(instruction, position), depth - 1))
}
