//! Reads an instruction as LLVM prints it.

use crate::memory::{PRIVATE, SHARED};
use crate::wave::{ACCUMULATORS, EXEC, FLAT_SCRATCH, M0, TTMP, VCC};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    /// The first of some registers.
    Scalar(usize),
    Vector(usize),
    Scc,
    /// `null` or `off`.
    Nothing,
    /// A number in decimal, which the encoding has a code for.
    Inline(i64),
    Float(f64),
    /// A number in hexadecimal, which follows the instruction.
    Literal(u64),
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub term: Term,
    pub is_negated: bool,
    pub is_absolute: bool,
    pub is_sign_extended: bool,
    /// For `v0.l` and `v0.h`, whether it is the second.
    pub is_high: Option<bool>,
}

impl From<Term> for Operand {
    fn from(term: Term) -> Self {
        Self { term, is_negated: false, is_absolute: false, is_sign_extended: false, is_high: None }
    }
}

pub struct Statement<'a> {
    pub name: &'a str,
    pub operands: Vec<Operand>,
    /// The other words, as `offset:4` or `clamp`. An instruction that leaves one is unknown.
    pub modifiers: Vec<&'a str>,
}

impl<'a> Statement<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut depth = 0;
        let separates = |letter| {
            depth += i32::from(matches!(letter, '(' | '[')) - i32::from(matches!(letter, ')' | ']'));
            depth == 0 && matches!(letter, ' ' | ',')
        };
        let mut words = text.split(separates).filter(|word| !word.is_empty());
        let mut statement = Self { name: words.next().unwrap_or_default(), operands: vec![], modifiers: vec![] };
        for word in words {
            match operand(word) {
                Some(operand) => statement.operands.push(operand),
                None => statement.modifiers.push(word),
            }
        }
        statement
    }

    /// Takes a modifier, and gives what follows its colon.
    pub fn take(&mut self, key: &str) -> Option<&'a str> {
        let position = self.modifiers.iter().position(|word| word.split(':').next() == Some(key))?;
        Some(self.modifiers.remove(position).split_once(':').map_or("", |(_, value)| value))
    }

    /// Takes a number, which is 0 if it is left out.
    pub fn take_number(&mut self, key: &str) -> Option<i64> {
        self.take(key).map_or(Some(0), integer)
    }

    /// Takes a list such as `[0,1,0]`.
    pub fn take_flags(&mut self, key: &str) -> Option<Vec<bool>> {
        Some(self.take(key)?.split(',').map(|flag| flag.contains('1')).collect())
    }
}

fn integer(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let magnitude = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16));
    Some((magnitude.ok()? as i64).wrapping_mul(sign))
}

fn operand(text: &str) -> Option<Operand> {
    let inside = |open: &str, close: &str| operand(text.strip_prefix(open)?.strip_suffix(close)?);
    (term(text).map(Operand::from))
        .or_else(|| Some(Operand { is_negated: true, ..inside("-", "").or_else(|| inside("neg(", ")"))? }))
        .or_else(|| Some(Operand { is_absolute: true, ..inside("|", "|")? }))
        .or_else(|| Some(Operand { is_sign_extended: true, ..inside("sext(", ")")? }))
        .or_else(|| Some(Operand { is_high: Some(false), ..inside("", ".l")? }))
        .or_else(|| Some(Operand { is_high: Some(true), ..inside("", ".h")? }))
        .or_else(|| inside("lit(", ")"))
}

fn term(text: &str) -> Option<Term> {
    let register = |file: &str| {
        let rest = text.strip_prefix(file)?;
        let first = rest.strip_prefix('[').and_then(|range| range.split(':').next()).unwrap_or(rest);
        first.parse::<u8>().ok().map(usize::from)
    };
    Some(match text {
        "vcc" | "vcc_lo" => Term::Scalar(VCC),
        "vcc_hi" => Term::Scalar(VCC + 1),
        "exec" | "exec_lo" => Term::Scalar(EXEC),
        "exec_hi" => Term::Scalar(EXEC + 1),
        "flat_scratch_lo" => Term::Scalar(FLAT_SCRATCH),
        "flat_scratch_hi" => Term::Scalar(FLAT_SCRATCH + 1),
        "m0" => Term::Scalar(M0),
        "src_scc" => Term::Scc,
        "null" | "off" => Term::Nothing,
        "src_shared_base" => Term::Inline(SHARED as i64),
        "src_private_base" => Term::Inline(PRIVATE as i64),
        _ if !text.trim_start_matches('-').starts_with(|letter: char| letter.is_ascii_digit()) => (register("s")
            .map(Term::Scalar))
        .or_else(|| register("ttmp").map(|number| Term::Scalar(TTMP + number)))
        .or_else(|| register("v").map(Term::Vector))
        .or_else(|| register("a").map(|number| Term::Vector(ACCUMULATORS + number)))?,
        _ if text.contains("0x") => Term::Literal(integer(text)? as u64),
        _ if text.contains('.') => Term::Float(text.parse().ok()?),
        _ => Term::Inline(integer(text)?),
    })
}
