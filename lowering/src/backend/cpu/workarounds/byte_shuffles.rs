//! Gives a value to each lane that a long shuffle of bytes leaves undefined.
//!
//! With AVX-512, LLVM 22 never finishes lowering some shuffles that spread 64 bytes among undefined ones. The optimiser
//! makes the lanes that a masked store skips undefined, so this runs after it.

use crate::backend::workarounds::edit::{byte_operands, instructions, replace};
use inkwell::builder::BuilderError;
use inkwell::llvm_sys::core::{LLVMGetMaskValue, LLVMGetNumMaskElements};
use inkwell::module::Module;
use inkwell::types::VectorType;
use inkwell::values::{AsValueRef, BasicValueEnum, InstructionOpcode};

/// The bytes of an AVX-512 register.
const REGISTER_LANES: usize = 64;

pub fn fill_gaps(module: &Module) -> Result<(), BuilderError> {
    let context = module.get_context();
    let b = context.create_builder();
    for shuffle in instructions(module).filter(|it| it.get_opcode() == InstructionOpcode::ShuffleVector) {
        let Some([x, y]) = byte_operands(shuffle) else { continue };
        // It is a shuffle, and each lane is one of its mask's.
        let mask: Vec<_> = unsafe {
            let raw = shuffle.as_value_ref();
            (0..LLVMGetNumMaskElements(raw)).map(|lane| u64::try_from(LLVMGetMaskValue(raw, lane)).ok()).collect()
        };
        if mask.len() <= REGISTER_LANES || mask.iter().all(Option::is_some) {
            continue;
        }
        let filled = mask.into_iter().scan(0, |last, lane| {
            *last = lane.unwrap_or(*last);
            Some(context.i32_type().const_int(*last, false))
        });
        b.position_before(&shuffle);
        let mask = VectorType::const_vector(&filled.collect::<Vec<_>>());
        replace(shuffle, BasicValueEnum::from(b.build_shuffle_vector(x, y, mask, "")?));
    }
    Ok(())
}
