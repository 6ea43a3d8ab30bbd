//! Keeps a choice such as `x < 0 ? x : 0` from becoming a minimum or maximum.
//!
//! LLVM 22's back ends make `minnum` of it if they can tell what NaN gives. But the choice takes -0 and +0 for equal,
//! and the instruction does not, except on x86. The optimiser makes such choices too, so this runs after it.

use super::edit::{hide_floats, instructions, lanes, operand};
use inkwell::FloatPredicate::{OGE, OGT, OLE, OLT, UGE, UGT, ULE, ULT};
use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::values::InstructionOpcode::{FPExt, FPTrunc, Select};
use inkwell::values::{BasicValue, BasicValueEnum, FloatValue};

pub fn hide_comparisons(module: &Module) -> Result<(), BuilderError> {
    for select in instructions(module).filter(|it| it.get_opcode() == Select) {
        let Some(compare) = operand(select, 0).as_instruction_value() else { continue };
        if !matches!(compare.get_fcmp_predicate(), Some(OLT | OLE | OGT | OGE | ULT | ULE | UGT | UGE)) {
            continue;
        }
        let choices = [1, 2].map(|position| before_conversion(operand(select, position)));
        // The optimiser has put any constant second.
        let (first, second) = (operand(compare, 0), operand(compare, 1));
        if choices.contains(&before_conversion(first)) && may_be_zero(second) {
            hide_floats(module, compare, 0)?;
        }
    }
    Ok(())
}

/// The back ends look through a conversion of both choices.
fn before_conversion(value: BasicValueEnum) -> BasicValueEnum {
    let conversion = value.as_instruction_value().filter(|it| matches!(it.get_opcode(), FPExt | FPTrunc));
    conversion.map_or(value, |conversion| operand(conversion, 0))
}

fn may_be_zero(floats: BasicValueEnum) -> bool {
    lanes(floats).into_iter().any(|lane| {
        let constant = lane
            .map(BasicValueEnum::into_float_value)
            .filter(|lane| !lane.is_undef())
            .and_then(FloatValue::get_constant);
        constant.is_none_or(|(value, _)| value == 0.0)
    })
}
