//! Reads the operands of an instruction.

use crate::syntax::{Operand, Term};
use crate::table::{Float, Number, Type};
use crate::wave::{Registers, SINK};
use crate::{ones, signed};
use half::f16;

/// Some bits of a register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Field {
    pub start: u32,
    pub length: u32,
}

impl Field {
    pub const WORD: Self = Self { start: 0, length: 32 };

    pub fn half(is_high: bool) -> Self {
        Self { start: if is_high { 16 } else { 0 }, length: 16 }
    }

    /// The value of a modifier such as `src0_sel`.
    pub fn named(name: &str) -> Option<Self> {
        let (length, position) = match name.split_once('_') {
            Some(("BYTE", position)) => (8, position),
            Some(("WORD", position)) => (16, position),
            _ => return (name == "DWORD").then_some(Self::WORD),
        };
        Some(Self { start: length * position.parse::<u32>().ok()?, length })
    }

    pub fn mask(self) -> u32 {
        (ones(self.length) << self.start) as u32
    }
}

#[derive(Clone, Copy)]
enum Place {
    Vector(usize),
    VectorPair(usize),
    Scalar(usize),
    ScalarPair(usize),
    /// Each lane's bit of scalar registers.
    Mask(usize),
    Constant(u64),
    Scc,
    LaneNumber,
}

#[derive(Clone, Copy)]
pub struct Source {
    place: Place,
    /// The part to take, and whether its sign is extended.
    field: Option<(Field, bool)>,
    /// What is cleared and then flipped, for `|x|` and `-x`.
    cleared: u64,
    flipped: u64,
    /// Whether a half becomes an f32.
    is_widened: bool,
}

impl Source {
    pub const LANE_NUMBER: Self = Self::at(Place::LaneNumber);

    const fn at(place: Place) -> Self {
        Self { place, field: None, cleared: 0, flipped: 0, is_widened: false }
    }

    pub fn new(operand: impl Into<Operand>, ty: Type) -> Self {
        let (operand, is_pair) = (operand.into(), ty.bits() == 64);
        let place = match (operand.term, ty) {
            (Term::Scalar(first), Type::Flag) => Place::Mask(first),
            (Term::Scalar(first), _) => {
                if is_pair {
                    Place::ScalarPair(first)
                } else {
                    Place::Scalar(first)
                }
            }
            (Term::Vector(first), _) => {
                if is_pair {
                    Place::VectorPair(first)
                } else {
                    Place::Vector(first)
                }
            }
            (Term::Scc, _) => Place::Scc,
            (Term::Nothing, _) => Place::Constant(0),
            (Term::Inline(number), _) => Place::Constant(number as u64 & ones(ty.bits().max(32))),
            // A literal has 32 bits, which are the upper ones of an f64.
            (Term::Literal(bits), Type::Float(64)) if bits >> 32 == 0 => Place::Constant(bits << 32),
            (Term::Literal(bits), _) => Place::Constant(bits),
            (Term::Float(number), Type::Float(16)) => Place::Constant(f16::round(number).bits()),
            (Term::Float(number), _) => Place::Constant(if is_pair { number.bits() } else { (number as f32).bits() }),
        };
        let sign = |is_used: bool| u64::from(is_used) << (ty.bits() - 1);
        let source = Self { cleared: sign(operand.is_absolute), flipped: sign(operand.is_negated), ..Self::at(place) };
        source.high_half(operand.is_high == Some(true))
    }

    pub fn word(operand: impl Into<Operand>) -> Self {
        Self::new(operand, Type::Integer(32))
    }

    pub fn pair(operand: impl Into<Operand>) -> Self {
        Self::new(operand, Type::Integer(64))
    }

    pub fn part(self, field: Field, is_signed: bool) -> Self {
        Self { field: Some((field, is_signed)), ..self }
    }

    pub fn high_half(self, is_high: bool) -> Self {
        if is_high { self.part(Field::half(true), false) } else { self }
    }

    pub fn widened(self) -> Self {
        Self { is_widened: true, ..self }
    }

    /// The value in one lane.
    pub fn get(&self, registers: &Registers, lane: usize) -> u64 {
        self.modify(self.plain(registers, lane))
    }

    /// The values in the first lanes.
    pub fn fill(&self, registers: &Registers, lanes: &mut [u64]) {
        match self.place {
            Place::Vector(first) => {
                lanes.iter_mut().zip(&registers.vector[first]).for_each(|(lane, &word)| *lane = word.into());
            }
            Place::VectorPair(first) => {
                let words = registers.vector[first].iter().zip(&registers.vector[first + 1]);
                lanes.iter_mut().zip(words).for_each(|(lane, (&low, &high))| *lane = join(low, high));
            }
            Place::Mask(first) => {
                let mask = registers.pair(first);
                lanes.iter_mut().enumerate().for_each(|(number, lane)| *lane = mask >> number);
            }
            Place::LaneNumber => lanes.iter_mut().zip(0..).for_each(|(lane, number)| *lane = number),
            _ => return lanes.fill(self.get(registers, 0)),
        }
        if self.field.is_some() || self.cleared | self.flipped != 0 || self.is_widened {
            lanes.iter_mut().for_each(|lane| *lane = self.modify(*lane));
        }
    }

    fn plain(&self, registers: &Registers, lane: usize) -> u64 {
        match self.place {
            Place::Vector(first) => registers.vector[first][lane].into(),
            Place::VectorPair(first) => join(registers.vector[first][lane], registers.vector[first + 1][lane]),
            Place::Scalar(first) => registers.scalar[first].into(),
            Place::ScalarPair(first) => registers.pair(first),
            Place::Mask(first) => registers.pair(first) >> lane,
            Place::Constant(bits) => bits,
            Place::Scc => registers.scc.into(),
            Place::LaneNumber => lane as u64,
        }
    }

    fn modify(&self, bits: u64) -> u64 {
        let part = match self.field {
            Some((field, true)) => signed(bits >> field.start, field.length) as u64,
            Some((field, false)) => bits >> field.start & ones(field.length),
            None => bits,
        };
        let bits = part & !self.cleared ^ self.flipped;
        if self.is_widened { f16::read(bits).to_f32().bits() } else { bits }
    }
}

fn join(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

/// The scalar register that an operand writes.
pub fn scalar_register(operand: &Operand) -> Option<usize> {
    match operand.term {
        Term::Scalar(first) => Some(first),
        Term::Nothing => Some(SINK),
        _ => None,
    }
}

pub fn vector_register(operand: &Operand) -> Option<usize> {
    if let Term::Vector(first) = operand.term { Some(first) } else { None }
}
