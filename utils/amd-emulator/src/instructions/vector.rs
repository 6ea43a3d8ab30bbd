//! The vector unit's arithmetic. An instruction has one part, or two if it is packed or dual.

use super::source::{Field, Source, scalar_register, vector_register};
use super::{Context, Step, step};
use crate::syntax::{Operand, Statement, Term};
use crate::table::{self, Float, Operation, Type};
use crate::wave::{EXEC, Registers, VCC, Wave};
use half::f16;

struct Part {
    operation: &'static Operation,
    sources: Vec<Source>,
    result: Option<Destination>,
    flags: Option<usize>,
    /// Whether a float result is kept within 0 and 1.
    is_clamped: bool,
}

#[derive(Clone, Copy)]
struct Destination {
    register: usize,
    is_pair: bool,
    field: Field,
    /// Whether the rest of the register stays, or else becomes 0.
    keeps_rest: bool,
}

pub fn decode(statements: &mut [Statement], context: Context) -> Option<Step> {
    let mut parts = Vec::new();
    for statement in statements {
        let name = ["_e32", "_e64", "_sdwa"].iter().fold(statement.name, |name, form| name.trim_end_matches(form));
        match name.strip_prefix("v_")? {
            name if name.starts_with("pk_") => parts.extend(packed(&name[3..], statement)?),
            name if name.starts_with("fma_mix") => parts.push(mixed(name, statement)?),
            name => parts.push(plain(name.trim_start_matches("dual_"), statement, context)?),
        }
    }
    step(move |wave| run(&parts, wave))
}

/// All parts read their sources before any writes.
fn run(parts: &[Part], Wave { registers, sources, results, .. }: &mut Wave) {
    let exec = registers.mask(EXEC);
    let (lanes, mut flags) = (exec.checked_ilog2().map_or(0, |last| last as usize + 1), [0; 2]);
    for (position, part) in parts.iter().enumerate() {
        part.sources.iter().zip(&mut *sources).for_each(|(source, room)| source.fill(registers, &mut room[..lanes]));
        let results = &mut results[position][..lanes];
        flags[position] = (part.operation.run)(sources.each_ref().map(|room| &room[..]), results);
        match part.operation.result {
            _ if !part.is_clamped => {}
            Some(Type::Float(16)) => clamp::<f16>(results),
            Some(Type::Float(32)) => clamp::<f32>(results),
            _ => clamp::<f64>(results),
        }
    }
    for (position, part) in parts.iter().enumerate() {
        if let Some(result) = part.result {
            result.write(registers, &results[position][..lanes], exec);
        }
        if let Some(register) = part.flags {
            registers.set_mask(register, flags[position] & exec);
        }
    }
}

fn clamp<T: Float>(results: &mut [u64]) {
    for bits in results {
        let number = T::read(*bits).wide();
        *bits = T::round(if number > 0.0 { number.min(1.0) } else { 0.0 }).bits();
    }
}

impl Destination {
    fn new(operand: &Operand, field: Field, keeps_rest: bool) -> Option<Self> {
        Some(Self { register: vector_register(operand)?, is_pair: false, field, keeps_rest })
    }

    fn write(self, registers: &mut Registers, results: &[u64], exec: u64) {
        let (start, mask) = (self.field.start, self.field.mask());
        let kept = if self.keeps_rest { !mask } else { 0 };
        let low = &mut registers.vector[self.register];
        update(low, results, exec, |old, bits| old & kept | (bits as u32) << start & mask);
        if self.is_pair {
            update(&mut registers.vector[self.register + 1], results, exec, |_, bits| (bits >> 32) as u32);
        }
    }
}

fn update(words: &mut [u32], results: &[u64], exec: u64, new: impl Fn(u32, u64) -> u32) {
    let lanes = words.iter_mut().zip(results);
    if exec & exec.wrapping_add(1) == 0 {
        lanes.for_each(|(word, &bits)| *word = new(*word, bits));
    } else {
        let active = lanes.enumerate().filter(|(lane, _)| exec >> lane & 1 == 1);
        active.for_each(|(_, (word, &bits))| *word = new(*word, bits));
    }
}

/// The operation, and whether its result is a float that is clamped.
fn operation(name: &str, statement: &mut Statement) -> Option<(&'static Operation, bool)> {
    let plain = table::find(&format!("v_{name}"))?;
    match (statement.take("clamp"), plain.result) {
        (None, _) => Some((plain, false)),
        (Some(_), Some(Type::Float(_))) => Some((plain, true)),
        (Some(_), _) => Some((table::find(&format!("v_{name}+clamp"))?, false)),
    }
}

fn is_set(flags: &Option<Vec<bool>>, position: usize) -> Option<bool> {
    flags.as_ref().map(|flags| flags.get(position) == Some(&true))
}

fn plain(name: &str, statement: &mut Statement, context: Context) -> Option<Part> {
    let (operation, is_clamped) = operation(&name.replace("cmpx_", "cmp_"), statement)?;
    let mut operands = statement.operands.clone();
    if name.starts_with("cmpx_") {
        (context.generation >= 10).then(|| operands.insert(0, Term::Scalar(EXEC).into()))?;
    }
    if name.starts_with("bitop3_") {
        operands.push(Term::Inline(statement.take_number("bitop3")?).into());
    }
    let output_count = usize::from(operation.result.is_some()) + usize::from(operation.has_flag);
    let (outputs, inputs) = operands.split_at_checked(output_count)?;
    (inputs.len() <= operation.sources.len()).then_some(())?;
    let highs = statement.take_flags("op_sel");

    let mut sources = Vec::new();
    for (position, &ty) in operation.sources.iter().enumerate() {
        sources.push(match inputs.get(position) {
            Some(&operand) => match statement.take(&format!("src{position}_sel")) {
                Some(field) => Source::new(operand, ty).part(Field::named(field)?, operand.is_sign_extended),
                None => Source::new(operand, ty).high_half(is_set(&highs, position) == Some(true)),
            },
            None if ty == Type::Flag => Source::new(Term::Scalar(VCC), ty),
            None if name.starts_with("mbcnt_") => Source::LANE_NUMBER,
            None => Source::new(outputs[0], ty),
        });
    }
    let result = match (operation.result.map(Type::bits), statement.take("dst_sel")) {
        (None, _) => None,
        (_, Some(field)) => {
            let unused = statement.take("dst_unused").filter(|&unused| unused != "UNUSED_SEXT")?;
            Some(Destination::new(&outputs[0], Field::named(field)?, unused == "UNUSED_PRESERVE")?)
        }
        (Some(16), None) => {
            let is_high = outputs[0].is_high.or_else(|| highs?.last().copied()) == Some(true);
            Some(Destination::new(&outputs[0], Field::half(is_high), keeps_other_half(name, sources.len(), context))?)
        }
        (Some(bits), None) => {
            Some(Destination { is_pair: bits == 64, ..Destination::new(&outputs[0], Field::WORD, false)? })
        }
    };
    let flags = if operation.has_flag { Some(scalar_register(outputs.last()?)?) } else { None };
    Some(Part { operation, sources, result, flags, is_clamped })
}

/// On CDNA only the instructions that can choose a half leave the other alone.
fn keeps_other_half(name: &str, sources: usize, context: Context) -> bool {
    let can_choose = sources >= 3 && !name.contains("legacy") || matches!(name, "add_i16" | "sub_i16");
    context.generation >= 10 || can_choose
}

/// The same operation on two halves of a register, or on two registers.
fn packed(name: &str, statement: &mut Statement) -> Option<[Part; 2]> {
    let (operation, is_clamped) = operation(name, statement)?;
    let ty = operation.result?;
    let [choices_low, choices_high, negated_low, negated_high] =
        ["op_sel", "op_sel_hi", "neg_lo", "neg_hi"].map(|key| statement.take_flags(key));
    let (output, inputs) = statement.operands.split_first()?;
    let part = |is_high: bool| {
        // A move takes each part from a source of its own.
        let positions = if name == "mov_b32" { is_high.into()..usize::from(is_high) + 1 } else { 0..inputs.len() };
        let source = |position: usize| {
            let takes_high = match is_high && name != "mov_b32" {
                true => is_set(&choices_high, position).unwrap_or(true),
                false => is_set(&choices_low, position).unwrap_or(false),
            };
            let is_negated = is_set(if is_high { &negated_high } else { &negated_low }, position) == Some(true);
            let operand = Operand { is_negated, ..inputs[position] };
            match ty.bits() {
                16 => Source::new(operand, ty).high_half(takes_high),
                _ => Source::new(if takes_high { second_word(operand) } else { operand }, ty),
            }
        };
        let sources: Vec<_> = positions.map(source).collect();
        let result = match ty.bits() {
            16 => Destination::new(output, Field::half(is_high), true),
            _ => Destination::new(&if is_high { second_word(*output) } else { *output }, Field::WORD, false),
        };
        let fits = result.is_some() && sources.len() == operation.sources.len();
        fits.then_some(Part { operation, sources, result, flags: None, is_clamped })
    };
    Some([part(false)?, part(true)?])
}

fn second_word(operand: Operand) -> Operand {
    let term = match operand.term {
        Term::Scalar(first) => Term::Scalar(first + 1),
        Term::Vector(first) => Term::Vector(first + 1),
        Term::Inline(number) => Term::Inline(number >> 32),
        _ => Term::Nothing,
    };
    Operand { term, ..operand }
}

/// A fused multiply-add in f32, of which each operand may be a half.
fn mixed(name: &str, statement: &mut Statement) -> Option<Part> {
    let (operation, is_clamped) = operation(name, statement)?;
    let [highs, halves] = ["op_sel", "op_sel_hi"].map(|key| statement.take_flags(key));
    let [output, inputs @ ..] = statement.operands.as_array::<4>()?;
    let source = |(position, &operand)| match is_set(&halves, position) {
        Some(true) => Source::new(operand, Type::Float(16)).high_half(is_set(&highs, position) == Some(true)).widened(),
        _ => Source::new(operand, Type::Float(32)),
    };
    let field = if name == "fma_mix_f32" { Field::WORD } else { Field::half(name == "fma_mixhi_f16") };
    let result = Some(Destination::new(output, field, true)?);
    Some(Part { operation, sources: inputs.iter().enumerate().map(source).collect(), result, flags: None, is_clamped })
}
