//! Atomics, for one lane after the other.

use super::address::Address;
use super::source::{Source, vector_register};
use super::{Context, Step};
use crate::signed;
use crate::syntax::{Statement, Term};
use crate::table::{Number, Type};
use crate::wave::Wave;

/// What a place becomes, given what it holds, the operand, and their width.
type Update = fn(u64, u64, u32) -> u64;

fn update(verb: &str, ty: &str) -> Option<Update> {
    Some(match (verb, ty.chars().next()) {
        ("add", _) if ty == "f32" => |old, new, _| (f32::read(old) + f32::read(new)).bits(),
        (_, Some('f')) => return None,
        ("add", _) => |old, new, _| old.wrapping_add(new),
        ("sub", _) => |old, new, _| old.wrapping_sub(new),
        ("and", _) => |old, new, _| old & new,
        ("or", _) => |old, new, _| old | new,
        ("xor", _) => |old, new, _| old ^ new,
        ("smin", _) | ("min", Some('i')) => |old, new, bits| signed(old, bits).min(signed(new, bits)) as u64,
        ("smax", _) | ("max", Some('i')) => |old, new, bits| signed(old, bits).max(signed(new, bits)) as u64,
        ("umin", _) | ("min", Some('u')) => |old, new, _| old.min(new),
        ("umax", _) | ("max", Some('u')) => |old, new, _| old.max(new),
        ("swap" | "wrxchg" | "storexchg" | "cmpswap" | "cmpst" | "cmpstore", _) => |_, new, _| new,
        _ => return None,
    })
}

pub fn decode(statement: &mut Statement, context: Context) -> Option<Step> {
    let returns = |word: &&str| matches!(*word, "glc" | "sc0") || word.ends_with("_RETURN");
    let (verb, ty, has_result) = match statement.name.split('_').collect::<Vec<_>>()[..] {
        ["ds", verb, "rtn", ty] => (verb, ty, true),
        ["ds", verb, ty] => (verb, ty, false),
        [_, "atomic", verb] => (verb, "", statement.modifiers.iter().any(returns)),
        [_, "atomic", verb, ty] => (verb, ty, statement.modifiers.iter().any(returns)),
        _ => return None,
    };
    let (update, size) = (update(verb, ty)?, if ty == "x2" || ty.ends_with("64") { 8 } else { 4 });
    let (address, bits) = (Address::take(statement, has_result, context)?, 8 * size as u32);
    let registers: Vec<_> = statement.operands.iter().map(vector_register).collect::<Option<_>>()?;
    let (result, data) = registers.split_at_checked(has_result.into())?;
    let (operand, expected) = match (verb, data) {
        ("cmpswap", &[both]) => (both, Some(both + size / 4)),
        ("cmpst", &[expected, new]) | ("cmpstore", &[new, expected]) => (new, Some(expected)),
        (_, &[operand]) => (operand, None),
        _ => return None,
    };
    let source = |register| Source::new(Term::Vector(register), Type::Integer(bits));
    let (result, operand, expected) = (result.first().copied(), source(operand), expected.map(source));
    Some(Box::new(move |Wave { registers, private, sources: [addresses, ..], .. }, memory| {
        address.fill(registers, &mut addresses[..registers.lanes]);
        for lane in registers.active_lanes() {
            if addresses[lane] % size as u64 != 0 {
                return Err(format!("the address {:#x} of an atomic is not aligned", addresses[lane]));
            }
            let place = address.bytes(addresses[lane], size, memory, &mut private[lane])?;
            let old = place.iter().rfold(0, |old, &byte| old << 8 | u64::from(byte));
            if expected.is_none_or(|expected| expected.get(registers, lane) == old) {
                place.copy_from_slice(&update(old, operand.get(registers, lane), bits).to_le_bytes()[..size]);
            }
            if let Some(first) = result {
                (0..size / 4).for_each(|word| registers.vector[first + word][lane] = (old >> (32 * word)) as u32);
            }
        }
        Ok(())
    }))
}
