//! Keeps shifts from two wrong combinations of LLVM 22's NVPTX back end. Both depend on what the optimiser has found out,
//! so they run after it.

use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::types::{BasicType, BasicTypeEnum, IntType};
use inkwell::values::InstructionOpcode::{LShr, Shl, Trunc, ZExt};
use inkwell::values::{BasicValue, BasicValueEnum};

/// A shift without signed overflow that is then extended becomes `mul.wide` by a power of two. For a shift into the sign
/// bit that factor is negative, and so the sign flips. Only a shift by a known smaller count keeps its `nsw`.
pub fn allow_overflow(module: &Module) {
    for shift in super::instructions(module).filter(|it| it.get_opcode() == Shl) {
        let count = super::operand(shift, 1);
        let sign_bit = u64::from(lane_type(count).get_bit_width()) - 1;
        if !constant_lanes(count).into_iter().all(|lane| lane.is_some_and(|count| count < sign_bit)) {
            shift.set_no_signed_wrap_flag(false).expect("a shift has the flag");
        }
    }
}

/// `n < 64 ? x << n : 0` becomes PTX's shift alone, which gives 0 for a large count. But that reads only the low 32 bits
/// of `n`. A fence hides that a count is the 64-bit number that may be compared.
pub fn hide_long_counts(module: &Module) -> Result<(), BuilderError> {
    let context = module.get_context();
    let b = context.create_builder();
    for shift in super::instructions(module).filter(|it| matches!(it.get_opcode(), Shl | LShr)) {
        let count = super::operand(shift, 1);
        let made_by = count.as_instruction_value().map(|source| source.get_opcode());
        let float = match lane_type(count).get_bit_width() {
            _ if constant_lanes(count).iter().all(Option::is_some) => continue,
            64 if made_by != Some(ZExt) => context.f64_type(),
            32 if made_by == Some(Trunc) => context.f32_type(),
            _ => continue,
        };
        let floats = match count.get_type() {
            BasicTypeEnum::VectorType(vector) => float.vec_type(vector.get_size()).as_basic_type_enum(),
            _ => float.as_basic_type_enum(),
        };
        b.position_before(&shift);
        let hidden = super::fence(module, &b, b.build_bit_cast(count, floats, "")?)?;
        shift.set_operand(1, b.build_bit_cast(hidden, count.get_type(), "")?);
    }
    Ok(())
}

fn lane_type(integers: BasicValueEnum) -> IntType {
    match integers.get_type() {
        BasicTypeEnum::VectorType(vector) => vector.get_element_type().into_int_type(),
        scalar => scalar.into_int_type(),
    }
}

/// The value of each lane, where it is known.
fn constant_lanes(integers: BasicValueEnum) -> Vec<Option<u64>> {
    match integers {
        BasicValueEnum::IntValue(scalar) => vec![scalar.get_zero_extended_constant()],
        BasicValueEnum::VectorValue(vector) if vector.is_const() => {
            let index = |lane: u32| vector.get_type().get_context().i32_type().const_int(lane.into(), false);
            let lane = |lane| vector.const_extract_element(index(lane)).into_int_value().get_zero_extended_constant();
            (0..vector.get_type().get_size()).map(lane).collect()
        }
        _ => vec![None],
    }
}
