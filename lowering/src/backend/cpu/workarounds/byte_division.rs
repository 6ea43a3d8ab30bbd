//! Divides short vectors of bytes in 16 bits.
//!
//! With AVX2, LLVM 22 turns such a quotient by a constant into zero if it is shuffled and then multiplied. The
//! optimiser narrows divisions to bytes by itself, so this runs after it.

use crate::backend::workarounds::edit::{byte_operands, instructions, replace};
use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::values::BasicValue;
use inkwell::values::InstructionOpcode::{SDiv, SRem, UDiv, URem};

/// The bytes of the smallest register. Vectors that fill one are right.
const REGISTER_LANES: u32 = 16;

pub fn widen(module: &Module) -> Result<(), BuilderError> {
    let context = module.get_context();
    let b = context.create_builder();
    for division in instructions(module).filter(|it| matches!(it.get_opcode(), SDiv | SRem | UDiv | URem)) {
        let Some([x, y]) = byte_operands(division) else { continue };
        let (bytes, opcode) = (x.get_type(), division.get_opcode());
        if bytes.get_size() >= REGISTER_LANES {
            continue;
        }
        b.position_before(&division);
        let (shorts, signed) = (context.i16_type().vec_type(bytes.get_size()), matches!(opcode, SDiv | SRem));
        let extend = |value| b.build_int_cast_sign_flag(value, shorts, signed, "");
        let wide = b.build_binop(opcode, extend(x)?.as_basic_value_enum(), extend(y)?.as_basic_value_enum(), "")?;
        replace(division, b.build_int_truncate(wide.into_vector_value(), bytes, "")?.into());
    }
    Ok(())
}
