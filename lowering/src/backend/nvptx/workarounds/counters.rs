//! Hides from `ptxas` the counters that may wrap.
//!
//! PTX's additions wrap, but `ptxas` 13.0 counts a loop's trips as if neither the counter nor the distance to its bound
//! could. A counter whose every update goes through an `xor` with a zero from constant memory is none to `ptxas`.

use crate::backend::workarounds::edit::{instructions, operand};
use inkwell::AddressSpace;
use inkwell::IntPredicate::{EQ, NE};
use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::types::IntType;
use inkwell::values::InstructionOpcode::{Add, Or, Phi, Sub};
use inkwell::values::{AnyValueEnum, BasicValue, InstructionValue, IntValue, PointerValue};

const CONSTANT_MEMORY: u16 = 4;
/// How many additions to follow from an update back to its counter.
const MAX_ADDITIONS: usize = 64;

pub fn hide_updates(module: &Module) -> Result<(), BuilderError> {
    let b = module.get_context().create_builder();
    for counter in instructions(module).filter(|it| it.get_opcode() == Phi && it.get_type().is_int_type()) {
        let updates = (0..counter.get_num_operands()).filter_map(|position| {
            let update = operand(counter, position).as_instruction_value()?;
            may_mislead(counter, &additions(counter, update, &mut 0)?).then_some((position, update))
        });
        let mut hidden: Vec<(InstructionValue, IntValue)> = Vec::new();
        for (position, update) in updates.collect::<Vec<_>>() {
            if hidden.iter().all(|&(known, _)| known != update) {
                let value = operand(counter, position).into_int_value();
                b.position_before(&update.get_next_instruction().expect("a block does not end with an addition"));
                let zero = b.build_load(value.get_type(), zero(module, value.get_type()), "")?;
                hidden.push((update, b.build_xor(value, zero.into_int_value(), "")?));
            }
            counter.set_operand(position, hidden.iter().find(|&&(known, _)| known == update).expect("just added").1);
        }
    }
    Ok(())
}

/// The additions that lead from `counter` to `last`, each with what it adds if that is a constant.
fn additions<'l>(
    counter: InstructionValue<'l>,
    last: InstructionValue<'l>,
    visits: &mut usize,
) -> Option<Vec<(InstructionValue<'l>, Option<i64>)>> {
    if last == counter {
        return Some(Vec::new());
    }
    *visits += 1;
    let positions: &[u32] = match last.get_opcode() {
        _ if *visits > MAX_ADDITIONS => &[],
        Add => &[0, 1],
        Or if last.get_disjoint_flag() == Ok(true) => &[0, 1],
        Sub => &[0],
        _ => &[],
    };
    positions.iter().find_map(|&position| {
        let mut chain = additions(counter, operand(last, position).as_instruction_value()?, visits)?;
        let amount = operand(last, 1 - position).into_int_value().get_sign_extended_constant();
        chain.push((last, amount.map(|amount| if last.get_opcode() == Sub { amount.wrapping_neg() } else { amount })));
        Some(chain)
    })
}

/// Whether `ptxas` could draw a wrong count from a comparison of the counter.
fn may_mislead(counter: InstructionValue, chain: &[(InstructionValue, Option<i64>)]) -> bool {
    let keeps_sign = |it: InstructionValue| {
        it.get_opcode() == Or || it.get_no_signed_wrap_flag() == Ok(true) && it.get_no_unsigned_wrap_flag() == Ok(true)
    };
    if chain.iter().all(|&(addition, amount)| keeps_sign(addition) && amount.is_some()) {
        return false;
    }
    let step = chain.iter().try_fold(0i64, |sum, (_, amount)| sum.checked_add((*amount)?)).map(i64::unsigned_abs);
    let values = chain.iter().map(|&(addition, _)| addition).chain([counter]);
    let near = values.flat_map(|it| users(it).filter(|user| matches!(user.get_opcode(), Add | Sub | Or)).chain([it]));
    // Steps of a power of two meet a bound in their first round or never, so the distance modulo 2^n counts them.
    let is_exact = |predicate| matches!(predicate, EQ | NE) && step.is_some_and(u64::is_power_of_two);
    near.flat_map(users).filter_map(|user| user.get_icmp_predicate()).any(|it| step != Some(1) && !is_exact(it))
}

fn users(value: InstructionValue) -> impl Iterator<Item = InstructionValue> {
    std::iter::successors(value.get_first_use(), |it| it.get_next_use()).filter_map(|it| match it.get_user() {
        AnyValueEnum::IntValue(user) => user.as_instruction(),
        _ => None,
    })
}

/// A variable that holds zero. The host could change it, so nothing folds it.
fn zero<'l>(module: &Module<'l>, ty: IntType<'l>) -> PointerValue<'l> {
    let name = format!("zero_b{}", ty.get_bit_width());
    let variable = module.get_global(&name).unwrap_or_else(|| {
        let variable = module.add_global(ty, Some(AddressSpace::from(CONSTANT_MEMORY)), &name);
        variable.set_initializer(&ty.const_zero());
        variable.set_externally_initialized(true);
        variable
    });
    variable.as_pointer_value()
}
