//! Ways around faults of LLVM's AMDGPU back end. Each has a test in `test/regression` or `test/execution`.

mod float_sums;
mod opaque;
mod spills;
mod zero_differences;

use crate::backend::workarounds::zero_choices;
use inkwell::builder::BuilderError;
use inkwell::module::Module;

/// The features of the machine that LLVM 22 is not given.
pub const WITHOUT: [&str; 2] = [
    // With halves of registers, from RDNA 3 on, it takes two pairs that have one half in common for the same.
    "-real-true16",
    // It finds a dot product of bytes in `(a * b) * 3 + c * d`, with 3 for its first term.
    "-dot7-insts",
];

pub fn apply(module: &Module) -> Result<(), BuilderError> {
    spills::reserve_registers(module);
    float_sums::hide_addresses(module)?;
    zero_choices::hide_comparisons(module)?;
    zero_differences::hide(module)?;
    opaque::replace_fences(module)
}
