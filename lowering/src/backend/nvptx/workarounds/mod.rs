//! Ways around faults of LLVM's NVPTX back end and of `ptxas`. Each has a test in `test/regression`.

mod counters;
mod differences;
mod opaque;
pub mod ptx;
mod shifts;
mod truth_bits;

use crate::backend::workarounds::zero_choices;
use inkwell::builder::BuilderError;
use inkwell::module::Module;

pub fn after_optimization(module: &Module) -> Result<(), BuilderError> {
    zero_choices::hide_comparisons(module)?;
    counters::hide(module)?;
    differences::keep_wide(module)?;
    truth_bits::hide(module)?;
    shifts::allow_overflow(module);
    shifts::hide_long_counts(module)
}
