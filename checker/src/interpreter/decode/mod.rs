//! Turns a kernel and the functions that it calls into [`Code`].

mod arithmetic;
mod control;
mod custom;
mod memory;
mod subgroups;
mod vector;

use super::code::{Code, Coordinate, Instruction, Label, Lanes, Reg};
use super::number::{Binary, Int, Outcomes, Unary};
use crate::report::{Cause, Site};
use hat_dialect::{Axis, Entry, Op, OpKind, Result, Sign, Type, TypeKind, Value};
use rustc_hash::FxHashMap;

/// How many registers a thread may have.
const MOST_REGISTERS: u64 = 1 << 24;

pub(super) fn decode(entry: Entry<'_>) -> Result<'_, Code> {
    let mut decoder = Decoder {
        code: Code { registers: vec![0; Coordinate::REGISTERS as usize], cohort: 1, ..Code::default() },
        width: entry.width().map_or(1, |[x, _]| x),
        op: entry.op(),
        values: FxHashMap::default(),
        constants: FxHashMap::default(),
        widths: FxHashMap::default(),
        parameters: FxHashMap::default(),
        calls: control::Calls::new(entry),
    };
    decoder.enter(entry.op());
    decoder.parameters(entry)?;
    decoder.functions(entry)?;
    Ok(decoder.code)
}

/// The registers of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Span {
    first: Reg,
    lanes: u32,
}

impl Span {
    fn part(self, start: u32, lanes: u32) -> Self {
        Self { first: self.first + start, lanes }
    }

    fn overlaps(self, other: Self) -> bool {
        self.first < other.first + other.lanes && other.first < self.first + self.lanes
    }

    /// As an operand whose one lane, if it has only one, serves all.
    fn spread(self) -> Lanes {
        Lanes { first: self.first, varies: self.lanes > 1 }
    }
}

struct Decoder<'c> {
    code: Code,
    /// The work-items of a thread along x.
    width: u32,
    /// The op that is being decoded.
    op: Op<'c>,
    values: FxHashMap<Value<'c>, Span>,
    constants: FxHashMap<u64, Reg>,
    widths: FxHashMap<Type<'c>, u64>,
    /// The address of the bytes of each of the kernel's value parameters.
    parameters: FxHashMap<Value<'c>, Reg>,
    calls: control::Calls<'c>,
}

impl<'c> Decoder<'c> {
    /// Decodes an op other than a terminator.
    fn decode(&mut self, op: Op<'c>) -> Result<'c> {
        self.enter(op);
        let coordinate = match op.kind() {
            OpKind::GlobalId => Coordinate::GlobalId,
            OpKind::GlobalSize => Coordinate::GlobalSize,
            OpKind::LocalId => Coordinate::LocalId,
            OpKind::LocalSize => Coordinate::LocalSize,
            OpKind::GroupId => Coordinate::GroupId,
            OpKind::NumGroups => Coordinate::NumGroups,
            OpKind::Custom => return self.custom(),
            kind if kind.uses_subgroups() => return self.subgroup(),
            _ if self.arithmetic()? || self.memory()? || self.control()? || self.vector()? => return Ok(()),
            _ => return Err(self.unknown()),
        };
        self.give(Span { first: coordinate.register(op.keyword::<Axis>() as usize), lanes: 1 });
        Ok(())
    }

    /// Makes `op` the origin of the instructions that follow.
    fn enter(&mut self, op: Op<'c>) {
        self.op = op;
        let (file, line, column) = op.location().position().map(|at| (at.file, at.line, at.column)).unwrap_or_default();
        let may_trap = matches!(op.kind(), OpKind::Trap | OpKind::Assert | OpKind::Check | OpKind::Fault);
        let message = may_trap.then(|| op.message()).flatten();
        self.code.sites.push(Site { op: op.name().into_owned(), file, line, column, message });
    }

    fn unknown(&self) -> hat_dialect::Error<'c> {
        self.op.error(format!("the interpreter does not know the op `{}`", self.op.name()))
    }

    fn unsupported(&self, what: impl std::fmt::Display) -> hat_dialect::Error<'c> {
        self.op.error(format!("the interpreter cannot run `{}` with {what}", self.op.name()))
    }

    /// The number of scalars in a value of this type.
    fn width(&mut self, ty: Type<'c>) -> Result<'c, u32> {
        let width = match (self.widths.get(&ty), ty.kind()) {
            (Some(&known), _) => known,
            (_, TypeKind::Int(1..=64) | TypeKind::Index | TypeKind::Float(_)) => 1,
            (_, TypeKind::Base(_) | TypeKind::Ptr { .. }) => 1,
            (_, TypeKind::Ref { .. } | TypeKind::Buffer { .. }) => 2,
            (_, TypeKind::View2d { .. }) => 3,
            (_, TypeKind::Vector { lanes, element }) => u64::from(lanes) * u64::from(self.width(element)?),
            (_, TypeKind::Array { length, element }) => length.saturating_mul(self.width(element)?.into()),
            (_, TypeKind::Struct) => {
                ty.fields().iter().map(|it| self.width(it.ty).map(u64::from)).sum::<Result<_>>()?
            }
            _ => return Err(self.unsupported(format_args!("the type {ty}"))),
        };
        if width + self.code.registers.len() as u64 > MOST_REGISTERS {
            return Err(self.unsupported(format_args!("values of over {MOST_REGISTERS} scalars in all")));
        }
        self.widths.insert(ty, width);
        Ok(width as u32)
    }

    /// New registers, which start as zero.
    fn temporary(&mut self, lanes: u32) -> Span {
        let first = self.code.registers.len() as Reg;
        self.code.registers.resize((first + lanes) as usize, 0);
        Span { first, lanes }
    }

    fn constants(&mut self, bits: impl IntoIterator<Item = u64>) -> Span {
        let first = self.code.registers.len() as Reg;
        self.code.registers.extend(bits);
        Span { first, lanes: self.code.registers.len() as Reg - first }
    }

    fn constant(&mut self, bits: u64) -> Span {
        let first = self.constants.get(&bits).copied().unwrap_or_else(|| self.constants([bits]).first);
        self.constants.insert(bits, first);
        Span { first, lanes: 1 }
    }

    fn splat(&mut self, bits: u64, lanes: u32) -> Span {
        if lanes == 1 { self.constant(bits) } else { self.constants(vec![bits; lanes as usize]) }
    }

    /// The registers of a value, which are new if it has none yet.
    fn span(&mut self, value: Value<'c>) -> Result<'c, Span> {
        if let Some(&span) = self.values.get(&value) {
            return Ok(span);
        }
        let lanes = self.width(value.ty())?;
        let span = self.temporary(lanes);
        self.values.insert(value, span);
        Ok(span)
    }

    fn spans(&mut self, values: &[Value<'c>]) -> Result<'c, Vec<Span>> {
        values.iter().map(|&value| self.span(value)).collect()
    }

    fn operand(&mut self, position: usize) -> Result<'c, Span> {
        self.span(self.op.operand(position))
    }

    fn result(&mut self) -> Result<'c, Span> {
        self.span(self.op.result())
    }

    /// Makes `value` what `span` holds, without a copy unless a block that comes earlier has used it.
    fn bind(&mut self, value: Value<'c>, span: Span) {
        let known = *self.values.entry(value).or_insert(span);
        self.copy(known, span);
    }

    fn give(&mut self, span: Span) {
        self.bind(self.op.result(), span);
    }

    fn here(&self) -> Label {
        self.code.instructions.len() as Label
    }

    fn emit(&mut self, instruction: Instruction) -> Label {
        self.code.instructions.push(instruction);
        self.code.origins.push(self.code.sites.len() as u32 - 1);
        self.here() - 1
    }

    /// Copies all lanes, or one to all.
    fn copy(&mut self, to: Span, from: Span) {
        if to != from && to.lanes > 0 {
            self.emit(Instruction::Copy { to: to.first, from: from.spread(), lanes: to.lanes });
        }
    }

    fn concatenate(&mut self, parts: &[Span]) -> Span {
        let whole = self.temporary(parts.iter().map(|part| part.lanes).sum());
        let mut start = 0;
        for &part in parts {
            self.copy(whole.part(start, part.lanes), part);
            start += part.lanes;
        }
        whole
    }

    fn unary(&mut self, op: Unary, a: Span) -> Span {
        let to = self.temporary(a.lanes);
        self.emit(Instruction::Unary { op, to: to.first, a: a.first, lanes: a.lanes });
        to
    }

    fn binary(&mut self, op: Binary, a: Span, b: Span) -> Span {
        let to = self.temporary(a.lanes);
        self.emit(Instruction::Binary { op, to: to.first, a: a.first, b: b.first, lanes: a.lanes });
        to
    }

    /// Compares each lane, as an unsigned number, with a constant.
    fn compare(&mut self, a: Span, outcomes: u8, bits: u64) -> Span {
        let b = self.splat(bits, a.lanes);
        self.binary(Binary::CompareInt(Int::INDEX, Sign::Unsigned, Outcomes(outcomes)), a, b)
    }

    fn select(&mut self, condition: Span, a: Span, b: Span) -> Span {
        let (to, condition) = (self.temporary(a.lanes), condition.spread());
        self.emit(Instruction::Select { to: to.first, condition, a: a.first, b: b.first, lanes: a.lanes });
        to
    }

    fn poison_unless(&mut self, value: Span, condition: Span, cause: Cause) {
        let (condition, lanes) = (condition.spread(), value.lanes);
        self.emit(Instruction::PoisonUnless { value: value.first, condition, lanes, cause });
    }

    fn poison(&mut self, lanes: u32) -> Span {
        let (value, never) = (self.temporary(lanes), self.constant(0));
        self.poison_unless(value, never, Cause::Poison);
        value
    }
}
