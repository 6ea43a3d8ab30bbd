//! Ways around faults of LLVM's back ends for CPUs. Each has a test in `test/regression`.

mod byte_division;
mod byte_shuffles;
mod high_products;
mod min_max;
mod single_lane_stores;

use crate::backend::workarounds::zero_choices;
use hat_passes::Isa;
use inkwell::builder::BuilderError;
use inkwell::module::Module;

pub fn after_optimization(module: &Module, isa: Isa) -> Result<(), BuilderError> {
    let Isa::X86(level) = isa else { return zero_choices::hide_comparisons(module) };
    byte_division::widen(module)?;
    byte_shuffles::fill_gaps(module)?;
    single_lane_stores::scalarize(module)?;
    high_products::hide(module)?;
    if level == 4 {
        min_max::hide_operands(module)?;
    }
    Ok(())
}
