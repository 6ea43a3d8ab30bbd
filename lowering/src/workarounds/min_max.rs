//! Hides from the x86 back end that an operand of a minimum or maximum is never NaN.
//!
//! Given that knowledge and AVX-512, LLVM 22 orders the two scalars with `vfpclass` so that a NaN wins instead of the
//! number. It makes scalars of vectors of which one lane is used, so those count too. A constant operand takes another
//! path, which is right. Operands become constant during optimisation, so this runs after it.

use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::values::BasicValue;

pub fn hide_operands(module: &Module) -> Result<(), BuilderError> {
    let b = module.get_context().create_builder();
    for call in ["llvm.minimumnum.", "llvm.maximumnum."].into_iter().flat_map(|name| super::calls(module, name)) {
        let operands = [0, 1].map(|position| (position, super::operand(call, position)));
        if operands.iter().any(|(_, operand)| operand.is_const()) {
            continue;
        }
        b.position_before(&call);
        for (position, operand) in operands {
            call.set_operand(position, super::fence(module, &b, operand)?);
        }
    }
    Ok(())
}
