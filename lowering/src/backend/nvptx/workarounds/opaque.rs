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
    let context = module.get_context();
    let word = if lane_bits(integers) <= 32 { context.i32_type() } else { context.i64_type() };
    let name = format!("zero_b{}", word.get_bit_width());
    let variable = module.get_global(&name).unwrap_or_else(|| {
        let variable = module.add_global(word, Some(AddressSpace::from(CONSTANT_MEMORY)), &name);
        variable.set_initializer(&word.const_zero());
        variable.set_externally_initialized(true);
        variable
    });
    let zero = b.build_load(word, variable.as_pointer_value(), "")?.into_int_value();
    let BasicValueEnum::VectorValue(vector) = integers else {
        let scalar = integers.into_int_value();
        return Ok(b.build_xor(scalar, b.build_int_cast(zero, scalar.get_type(), "")?, "")?.into());
    };
    let (ty, lanes) = (vector.get_type(), context.i32_type().vec_type(vector.get_type().get_size()));
    let zero = b.build_int_cast(zero, ty.get_element_type().into_int_type(), "")?;
    let first = b.build_insert_element(ty.get_poison(), zero, context.i32_type().const_zero(), "")?;
    Ok(b.build_xor(vector, b.build_shuffle_vector(first, first, lanes.const_zero(), "")?, "")?.into())
}
