//! Hides from the x86 back end that an operand of a minimum or maximum is never NaN.
//!
//! Given that knowledge and AVX-512, LLVM 22 orders the two scalars with `vfpclass` so that a NaN wins instead of the
//! number. It makes scalars of vectors of which one lane is used, so those count too. A constant operand takes another
//! path, which is right, unless the back end first turns a choice between two such results into a choice between their
//! constants. So those results are hidden. Operands become constant during optimisation, so this runs after it.

use crate::backend::workarounds::edit::{calls, hide_floats, hide_result, operand};
use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::values::BasicValue;

pub fn hide_operands(module: &Module) -> Result<(), BuilderError> {
    for call in ["llvm.minimumnum.", "llvm.maximumnum."].into_iter().flat_map(|name| calls(module, name)) {
        if !operand(call, 0).is_const() && !operand(call, 1).is_const() {
            hide_floats(module, call, 0)?;
            hide_floats(module, call, 1)?;
        } else {
            hide_result(module, call)?;
        }
    }
    Ok(())
}
