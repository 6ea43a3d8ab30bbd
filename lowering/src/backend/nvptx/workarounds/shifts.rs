//! Keeps shifts from two wrong combinations of LLVM 22's NVPTX back end. Both depend on what the optimiser has found out,
//! so they run after it.

use crate::backend::workarounds::edit::{constant_lanes, hide_integers, instructions, lane_bits, operand};
use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::values::BasicValue;
use inkwell::values::InstructionOpcode::{LShr, Shl, Trunc, ZExt};

/// A shift without signed overflow that is then extended becomes `mul.wide` by a power of two. For a shift into the sign
/// bit that factor is negative, and so the sign flips. Only a shift by a known smaller count keeps its `nsw`.
pub fn allow_overflow(module: &Module) {
    for shift in instructions(module).filter(|it| it.get_opcode() == Shl) {
        let count = operand(shift, 1);
        let sign_bit = u64::from(lane_bits(count)) - 1;
        if !constant_lanes(count).into_iter().all(|lane| lane.is_some_and(|count| count < sign_bit)) {
            shift.set_no_signed_wrap_flag(false).expect("a shift has the flag");
        }
    }
}

/// `n < 64 ? x << n : 0` becomes PTX's shift alone, which gives 0 for a large count. But that reads only the low 32 bits
/// of `n`. A fence hides that a count is the 64-bit number that may be compared.
pub fn hide_long_counts(module: &Module) -> Result<(), BuilderError> {
    for shift in instructions(module).filter(|it| matches!(it.get_opcode(), Shl | LShr)) {
        let count = operand(shift, 1);
        let made_by = count.as_instruction_value().map(|source| source.get_opcode());
        let was_long = match lane_bits(count) {
            64 => made_by != Some(ZExt),
            32 => made_by == Some(Trunc),
            _ => false,
        };
        if was_long && !count.is_const() {
            hide_integers(module, shift, 1)?;
        }
    }
    Ok(())
}
