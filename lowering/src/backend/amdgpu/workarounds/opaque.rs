//! Hides a value from the back end, in a vector register.
//!
//! LLVM's own fence wants a scalar register for what all threads agree on, and LLVM 22 fails with "illegal VGPR to SGPR
//! copy" if the vector unit has computed that. So the fences of other workarounds become empty assembly.

use crate::backend::workarounds::edit::{FENCE, calls, operand, replace};
use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::types::BasicType;
use inkwell::values::{BasicValueEnum, InstructionValue};

pub fn replace_fences(module: &Module) -> Result<(), BuilderError> {
    for fence in calls(module, FENCE) {
        replace(fence, hidden(module, fence, operand(fence, 0))?);
    }
    Ok(())
}

/// A copy of a value for `user`, of which LLVM knows nothing, not even that threads agree on it.
pub fn hidden<'l>(
    module: &Module<'l>,
    user: InstructionValue<'l>,
    value: BasicValueEnum<'l>,
) -> Result<BasicValueEnum<'l>, BuilderError> {
    let context = module.get_context();
    let b = context.create_builder();
    b.position_before(&user);
    let copy = |scalar: BasicValueEnum<'l>| {
        let ty = scalar.get_type().fn_type(&[scalar.get_type().into()], false);
        let nothing = context.create_inline_asm(ty, String::new(), "=v,0".to_owned(), false, false, None, false);
        b.build_indirect_call(ty, nothing, &[scalar.into()], "").map(|call| call.try_as_basic_value().unwrap_basic())
    };
    let BasicValueEnum::VectorValue(vector) = value else { return copy(value) };
    let mut lanes = (0..vector.get_type().get_size()).map(|lane| context.i32_type().const_int(lane.into(), false));
    let copies = lanes.try_fold(vector.get_type().get_poison(), |copies, lane| {
        b.build_insert_element(copies, copy(b.build_extract_element(vector, lane, "")?)?, lane, "")
    });
    copies.map(Into::into)
}
