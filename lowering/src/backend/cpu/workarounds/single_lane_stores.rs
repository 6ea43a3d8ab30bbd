//! Turns each masked store with a constant mask of one lane into a scalar store.
//!
//! LLVM 22's x86 back end does the same, but if it has merged a truncation into the store first, it writes the wider
//! type and so overwrites the neighbours. Masks become constant during optimisation, so this runs after it.

use crate::backend::workarounds::edit::calls;
use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::values::BasicValueEnum;

pub fn scalarize(module: &Module) -> Result<(), BuilderError> {
    let context = module.get_context();
    let b = context.create_builder();
    for store in calls(module, "llvm.masked.store.") {
        let operand = |position| store.get_operand(position).and_then(|operand| operand.value());
        use BasicValueEnum::{PointerValue, VectorValue};
        let (Some(VectorValue(value)), Some(PointerValue(address)), Some(VectorValue(mask))) =
            (operand(0), operand(1), operand(2))
        else {
            continue;
        };
        if !mask.is_const() {
            continue;
        }
        b.position_before(&store);
        let lanes = (0..mask.get_type().get_size()).map(|lane| context.i64_type().const_int(lane.into(), false));
        let is_set =
            |lane: &_| mask.const_extract_element(*lane).into_int_value().get_zero_extended_constant() == Some(1);
        if let [lane] = lanes.filter(is_set).collect::<Vec<_>>()[..] {
            let element = b.build_extract_element(value, lane, "")?;
            // The lane is active, so its address is in bounds.
            let place = unsafe { b.build_gep(element.get_type(), address, &[lane], "")? };
            b.build_store(place, element)?;
            store.erase_from_basic_block();
        }
    }
    Ok(())
}
