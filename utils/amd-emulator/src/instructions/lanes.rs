//! Moves between lanes, and between registers that an index chooses.

use super::source::{Field, Source, scalar_register, vector_register};
use super::{Step, step};
use crate::syntax::{Operand, Statement};
use crate::wave::{ACCUMULATORS, EXEC, M0, Registers, VCC};

pub fn decode(statement: &mut Statement) -> Option<Step> {
    match (statement.name.trim_end_matches("_e32").trim_end_matches("_e64"), &statement.operands.clone()[..]) {
        ("v_readfirstlane_b32", &[to, from]) => {
            let (to, from) = (scalar_register(&to)?, Source::word(from));
            on_registers(move |r| r.scalar[to] = from.get(r, r.active_lanes().next().unwrap_or(0)) as u32)
        }
        ("v_readlane_b32", &[to, from, lane]) => {
            let (to, from, lane) = (scalar_register(&to)?, Source::word(from), Source::word(lane));
            on_registers(move |r| r.scalar[to] = from.get(r, lane.get(r, 0) as usize % r.lanes) as u32)
        }
        ("v_writelane_b32", &[to, from, lane]) => {
            let (to, from, lane) = (vector_register(&to)?, Source::word(from), Source::word(lane));
            on_registers(move |r| {
                let (lane, word) = (lane.get(r, 0) as usize % r.lanes, from.get(r, 0));
                r.vector[to][lane] = word as u32;
            })
        }
        ("ds_bpermute_b32", &[to, address, from]) => permute(to, address, from, statement.take_number("offset")?),
        ("v_swap_b32" | "v_swap_b16", &[a, b]) => swap(a, b),
        ("s_set_gpr_idx_on", &[index]) => {
            let index = Source::word(index);
            statement.modifiers.clear();
            on_registers(move |r| r.scalar[M0] = index.get(r, 0) as u32 & 0xff)
        }
        ("v_movrels_b32", &[to, from]) => {
            let (to, from) = (vector_register(&to)?, vector_register(&from)?);
            on_registers(move |r| {
                let words = r.vector[indexed(r, from, ACCUMULATORS)];
                r.active_lanes().for_each(|lane| r.vector[to][lane] = words[lane]);
            })
        }
        ("v_movreld_b32", &[to, from]) => {
            let (to, from) = (vector_register(&to)?, Source::word(from));
            on_registers(move |r| {
                let to = indexed(r, to, ACCUMULATORS);
                r.active_lanes().for_each(|lane| r.vector[to][lane] = from.get(r, lane) as u32);
            })
        }
        ("s_movrels_b32", &[to, from]) => {
            let (to, from) = (scalar_register(&to)?, scalar_register(&from)?);
            on_registers(move |r| r.scalar[to] = r.scalar[indexed(r, from, VCC)])
        }
        ("s_movreld_b32", &[to, from]) => {
            let (to, from) = (scalar_register(&to)?, Source::word(from));
            on_registers(move |r| r.scalar[indexed(r, to, VCC)] = from.get(r, 0) as u32)
        }
        _ => None,
    }
}

fn on_registers(run: impl Fn(&mut Registers) + Send + Sync + 'static) -> Option<Step> {
    step(move |wave| run(&mut wave.registers))
}

/// The register that is `m0` further on, among `count`.
fn indexed(registers: &Registers, first: usize, count: usize) -> usize {
    (first + registers.scalar[M0] as usize) % count
}

/// Each lane reads the one that its address names. An inactive one gives 0.
fn permute(to: Operand, address: Operand, from: Operand, offset: i64) -> Option<Step> {
    let (to, address, from) = (vector_register(&to)?, Source::word(address), vector_register(&from)?);
    on_registers(move |r| {
        let (words, exec) = (r.vector[from], r.mask(EXEC));
        for lane in r.active_lanes() {
            let other = (address.get(r, lane).wrapping_add_signed(offset) / 4) as usize % r.lanes;
            r.vector[to][lane] = if exec >> other & 1 == 1 { words[other] } else { 0 };
        }
    })
}

fn swap(a: Operand, b: Operand) -> Option<Step> {
    let place = |operand: Operand| Some((vector_register(&operand)?, operand.is_high.map_or(Field::WORD, Field::half)));
    let places = [place(a)?, place(b)?];
    on_registers(move |r| {
        for lane in r.active_lanes() {
            let old = places.map(|(register, field)| r.vector[register][lane] >> field.start);
            for ((register, field), new) in places.into_iter().zip(old.into_iter().rev()) {
                let word = &mut r.vector[register][lane];
                *word = *word & !field.mask() | new << field.start & field.mask();
            }
        }
    })
}

/// CDNA has a mode in which moves are indexed. This gives them the names that RDNA has for the same.
/// Other vector instructions in that mode become unknown.
pub fn spell_out_indexing(texts: &mut [String]) {
    let mut name = None;
    for text in texts {
        match text.split(' ').next().unwrap_or_default() {
            "s_set_gpr_idx_on" if text.ends_with("gpr_idx(SRC0)") => name = Some("v_movrels_b32"),
            "s_set_gpr_idx_on" if text.ends_with("gpr_idx(DST)") => name = Some("v_movreld_b32"),
            "s_set_gpr_idx_on" => name = Some("indexed"),
            "s_set_gpr_idx_off" => name = None,
            own if own.starts_with("v_") => match name {
                Some(name) if own == "v_mov_b32_e32" => *text = text.replacen(own, name, 1),
                Some(_) => *text = format!("indexed {text}"),
                None => {}
            },
            _ => {}
        }
    }
}
