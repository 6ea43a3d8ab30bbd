//! Hides from `ptxas` the counters that may wrap.
//!
//! PTX's additions wrap, but `ptxas` 13.0 counts a loop's trips as if neither the counter nor the distance to its bound
//! could.

use super::opaque::opaque;
use crate::backend::workarounds::edit::{constant_lanes, instructions, operand};
use inkwell::IntPredicate::{EQ, NE};
use inkwell::builder::BuilderError;
use inkwell::module::Module;
use inkwell::values::InstructionOpcode::{Add, Or, Phi, Sub};
use inkwell::values::{AnyValueEnum, BasicValue, InstructionValue};

/// Up to this step, only the tests of a counter are hidden.
const MAX_SMALL_STEP: u64 = 256;
/// The greatest step of the counters with which LLVM unrolls.
const MAX_COPIES: u64 = 8;
/// How many additions to follow from an update back to its counter.
const MAX_ADDITIONS: usize = 64;

pub fn hide(module: &Module) -> Result<(), BuilderError> {
    let b = module.get_context().create_builder();
    for counter in instructions(module).filter(|it| it.get_opcode() == Phi && it.get_type().is_int_type()) {
        for position in 0..counter.get_num_operands() {
            let update = operand(counter, position).as_instruction_value();
            let Some(chain) = update.and_then(|update| additions(counter, update, &mut 0)) else { continue };
            let step = chain.iter().try_fold(0i64, |sum, (_, amount)| sum.checked_add((*amount)?));
            let step = step.map(i64::unsigned_abs).filter(|step| step.is_power_of_two() && *step <= MAX_SMALL_STEP);
            let tests = misleading_tests(counter, &chain, step);
            if step.is_some() {
                // Addresses may still follow the counter.
                for test in tests {
                    b.position_before(&test);
                    for side in (0..2).filter(|&side| !operand(test, side).is_const()) {
                        test.set_operand(side, opaque(module, &b, operand(test, side))?);
                    }
                }
            } else if let (Some(update), false) = (update, tests.is_empty()) {
                let value = operand(counter, position);
                b.position_before(&update.get_next_instruction().expect("a block does not end with an addition"));
                let hidden = opaque(module, &b, value)?;
                for same in (position..counter.get_num_operands()).filter(|&other| operand(counter, other) == value) {
                    counter.set_operand(same, hidden);
                }
            }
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

/// The comparisons from which `ptxas` could draw a wrong count. `step` is known if it is a small power of two.
fn misleading_tests<'l>(
    counter: InstructionValue<'l>,
    chain: &[(InstructionValue<'l>, Option<i64>)],
    step: Option<u64>,
) -> Vec<InstructionValue<'l>> {
    let keeps_sign = |it: InstructionValue| {
        it.get_opcode() == Or || it.get_no_signed_wrap_flag() == Ok(true) && it.get_no_unsigned_wrap_flag() == Ok(true)
    };
    if chain.iter().all(|&(addition, amount)| keeps_sign(addition) && amount.is_some()) {
        return Vec::new();
    }
    let values = chain.iter().map(|&(addition, _)| addition).chain([counter]);
    let near = values.flat_map(|it| users(it).filter(|user| matches!(user.get_opcode(), Add | Sub | Or)).chain([it]));
    // A test among others gives no count, and single steps from zero would take 2^31 trips to wrap.
    let starts_at_zero =
        counter.get_operands().flatten().filter_map(|it| it.value()).any(|it| constant_lanes(it) == [Some(0)]);
    let misleads = |test: &InstructionValue| match (test.get_icmp_predicate(), step) {
        (None, _) | (Some(EQ | NE), Some(..=MAX_COPIES)) => false,
        (_, Some(1)) if starts_at_zero => all_users(*test).any(|user| !user.is_int_value()),
        _ => true,
    };
    let mut tests = Vec::new();
    for test in near.flat_map(users).filter(misleads) {
        if !tests.contains(&test) {
            tests.push(test);
        }
    }
    tests
}

fn all_users(value: InstructionValue) -> impl Iterator<Item = AnyValueEnum> {
    std::iter::successors(value.get_first_use(), |it| it.get_next_use()).map(|it| it.get_user())
}

/// Those that give an integer.
fn users(value: InstructionValue) -> impl Iterator<Item = InstructionValue> {
    all_users(value).filter_map(|user| match user {
        AnyValueEnum::IntValue(user) => user.as_instruction(),
        _ => None,
    })
}
