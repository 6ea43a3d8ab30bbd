//! Ways around faults of LLVM's AMDGPU back end. Each has a test in `test/regression` or `test/execution`.

mod float_sums;
mod opaque;
mod spills;
mod zero_differences;

use crate::backend::workarounds::zero_choices;
use inkwell::builder::BuilderError;
use inkwell::module::Module;

/// A feature of the machine. If it allocates halves of registers, as it would from RDNA 3 on, LLVM 22 takes two pairs
/// that have one half in common for the same.
pub const WHOLE_REGISTERS: &str = "-real-true16";

pub fn apply(module: &Module) -> Result<(), BuilderError> {
    spills::reserve_registers(module);
    float_sums::hide_addresses(module)?;
    zero_choices::hide_comparisons(module)?;
    zero_differences::hide(module)?;
    opaque::replace_fences(module)
}
