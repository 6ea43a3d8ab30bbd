//! The scalar unit's arithmetic.

use super::source::{Source, scalar_register};
use super::{Step, step};
use crate::syntax::{Statement, Term};
use crate::table::{self, Operation, Type};
use crate::wave::{EXEC, Registers};

pub fn decode(statement: &Statement) -> Option<Step> {
    let name = statement.name;
    if name.contains("_saveexec") {
        return save_exec(table::find(&name.replace("_saveexec", ""))?, statement);
    }
    let operation = match name.strip_prefix("v_s_") {
        Some(function) => table::find(&format!("v_{function}"))?,
        None => table::find(name).filter(|_| name.starts_with("s_"))?,
    };
    let (outputs, inputs) = statement.operands.split_at_checked(operation.result.is_some().into())?;
    let result = operation.result.zip(outputs.first().and_then(scalar_register));
    // A source that is not written out is `scc` or the destination.
    let source = |(position, &ty): (usize, &Type)| match inputs.get(position) {
        Some(&operand) => Some(Source::new(operand, ty)),
        None if ty == Type::Flag => Some(Source::new(Term::Scc, ty)),
        None => Some(Source::new(*outputs.first()?, ty)),
    };
    let sources: Vec<_> = operation.sources.iter().enumerate().map(source).collect::<Option<_>>()?;
    (inputs.len() <= sources.len()).then_some(())?;
    step(move |wave| {
        let bits = compute(operation, &sources, &mut wave.registers);
        match result {
            Some((ty, first)) if ty.bits() == 64 => wave.registers.set_pair(first, bits),
            Some((_, register)) => wave.registers.scalar[register] = bits as u32,
            None => {}
        }
    })
}

/// Combines a mask with `exec`, and keeps the old one.
fn save_exec(operation: &'static Operation, statement: &Statement) -> Option<Step> {
    let ([kept, mask], ty) = (statement.operands.as_array()?, operation.result?);
    let (kept, sources) = (scalar_register(kept)?, [Source::new(*mask, ty), Source::new(Term::Scalar(EXEC), ty)]);
    step(move |wave| {
        let registers = &mut wave.registers;
        let (old, new) = (registers.mask(EXEC), compute(operation, &sources, registers));
        registers.set_mask(kept, old);
        registers.set_mask(EXEC, new);
    })
}

/// Gives the result, and sets `scc`.
fn compute(operation: &Operation, sources: &[Source], registers: &mut Registers) -> u64 {
    let (mut values, mut result) = ([[0]; 4], [0]);
    values.iter_mut().zip(sources).for_each(|(value, source)| *value = [source.get(registers, 0)]);
    let flag = (operation.run)(values.each_ref().map(|value| &value[..]), &mut result);
    if operation.has_flag {
        registers.scc = flag == 1;
    }
    result[0]
}
