//! Hides a value from `ptxas`, by an `xor` with a zero from constant memory. The host could change that zero.

use crate::backend::workarounds::edit::lane_bits;
use inkwell::AddressSpace;
use inkwell::builder::{Builder, BuilderError};
use inkwell::module::Module;
use inkwell::values::BasicValueEnum;

const CONSTANT_MEMORY: u16 = 4;

/// The same integer, or vector of them.
pub fn opaque<'l>(
    module: &Module<'l>,
    b: &Builder<'l>,
    integers: BasicValueEnum<'l>,
) -> Result<BasicValueEnum<'l>, BuilderError> {
    let (ty, bits) = (integers.get_type(), lane_bits(integers));
    let lanes = if ty.is_vector_type() { format!("x{}", ty.into_vector_type().get_size()) } else { String::new() };
    let name = format!("zero_b{bits}{lanes}");
    let variable = module.get_global(&name).unwrap_or_else(|| {
        let variable = module.add_global(ty, Some(AddressSpace::from(CONSTANT_MEMORY)), &name);
        variable.set_initializer(&ty.const_zero());
        variable.set_externally_initialized(true);
        variable
    });
    let zero = b.build_load(ty, variable.as_pointer_value(), "")?;
    Ok(match integers {
        BasicValueEnum::VectorValue(vector) => b.build_xor(vector, zero.into_vector_value(), "")?.into(),
        scalar => b.build_xor(scalar.into_int_value(), zero.into_int_value(), "")?.into(),
    })
}
