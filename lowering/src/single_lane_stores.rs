//! Turns each masked store with a constant mask of one lane into a scalar store.
//!
//! LLVM 22's x86 back end does the same, but if it has merged a truncation into the store first, it writes the wider
//! type and so overwrites the neighbours. Masks become constant during optimisation, so this runs after it.

use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::values::{BasicValueEnum, CallSiteValue, InstructionValue};

pub fn scalarize(module: &Module) -> Result<(), BuilderError> {
    let blocks = module.get_functions().flat_map(|function| function.get_basic_blocks());
    let stores: Vec<_> = blocks.flat_map(|block| block.get_instructions()).filter(is_masked_store).collect();
    let context = module.get_context();
    let b = context.create_builder();
    for store in stores {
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

fn is_masked_store(instruction: &InstructionValue) -> bool {
    let callee = CallSiteValue::try_from(*instruction).ok().and_then(CallSiteValue::get_called_fn_value);
    callee.is_some_and(|callee| callee.get_name().to_bytes().starts_with(b"llvm.masked.store."))
}
