//! Integer formulas over the arguments and sizes of a launch.

use std::fmt;
use std::ops::{Add, Mul, Sub};

/// How deep the text of a formula may nest.
const MAX_DEPTH: usize = 200;

/// A whole number that a launcher computes. Its arithmetic does not wrap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub enum Formula {
    /// A constant.
    Number(i64),
    /// Something that the launch gives.
    Input(Input),
    /// An operation on two formulas.
    Binary(Operator, Box<[Formula; 2]>),
}

/// What a formula can ask of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub enum Input {
    /// The global size that is asked for along an axis.
    Size(usize),
    /// The global id along an axis of the launch that runs.
    Id(usize),
    /// The length of the array at a position.
    Length(usize),
    /// A signed integer in an argument that is passed by value.
    #[allow(missing_docs)]
    Integer { position: usize, offset: usize, bytes: usize },
}

/// Division rounds towards zero, and a comparison gives 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
#[doc(hidden)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Min,
    Max,
    AtMost,
}

const OPERATORS: [(&str, Operator); 8] = [
    ("add", Operator::Add),
    ("sub", Operator::Sub),
    ("mul", Operator::Mul),
    ("div", Operator::Div),
    ("rem", Operator::Rem),
    ("min", Operator::Min),
    ("max", Operator::Max),
    ("le", Operator::AtMost),
];

impl Operator {
    fn apply(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Sub => a.checked_sub(b),
            Self::Mul => a.checked_mul(b),
            Self::Div => a.checked_div(b),
            Self::Rem => a.checked_rem(b),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
            Self::AtMost => Some((a <= b).into()),
        }
    }
}

impl Formula {
    /// `self` and `other` under an operator, with constants and identities folded.
    pub fn with(self, operator: Operator, other: impl Into<Self>) -> Self {
        use {Formula::Number, Operator::*};
        match (operator, self, other.into()) {
            (_, Number(a), Number(b)) if let Some(result) = operator.apply(a, b) => Number(result),
            (Add | Sub, a, Number(0)) | (Add, Number(0), a) | (Mul | Div, a, Number(1)) | (Mul, Number(1), a) => a,
            (Rem, _, Number(1)) | (Mul, Number(0), _) | (Mul, _, Number(0)) => Number(0),
            (Min | Max, a, b) if a == b => a,
            (AtMost, a, b) if a == b => Number(1),
            (_, a, b) => Self::Binary(operator, Box::new([a, b])),
        }
    }

    /// The condition that this is at most `other`.
    pub fn at_most(self, other: impl Into<Self>) -> Self {
        self.with(Operator::AtMost, other)
    }

    /// How many numbers, inputs and operators it has.
    pub fn size(&self) -> usize {
        match self {
            Self::Binary(_, operands) => 1 + operands[0].size() + operands[1].size(),
            _ => 1,
        }
    }

    /// The inputs that it reads.
    pub fn inputs(&self) -> Vec<Input> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Input(input) => vec![*input],
            Self::Binary(_, operands) => operands.iter().flat_map(Self::inputs).collect(),
        }
    }

    /// Its value, unless an input is missing, a divisor is 0 or a result leaves 64 bits.
    pub(crate) fn evaluate(&self, input: &impl Fn(Input) -> Option<i64>) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Input(wanted) => input(*wanted),
            Self::Binary(operator, operands) => {
                operator.apply(operands[0].evaluate(input)?, operands[1].evaluate(input)?)
            }
        }
    }

    /// The same with numbers for the inputs that are known.
    pub(crate) fn bind(&self, input: &impl Fn(Input) -> Option<i64>) -> Self {
        match self {
            Self::Binary(operator, operands) => operands[0].bind(input).with(*operator, operands[1].bind(input)),
            leaf => leaf.evaluate(input).map_or_else(|| leaf.clone(), Self::Number),
        }
    }

    /// Reads one formula from the words of a text. Each name has a fixed number of operands.
    pub(super) fn read<'a>(words: &mut impl Iterator<Item = &'a str>, depth: usize) -> Option<Self> {
        let word = words.next().filter(|_| depth < MAX_DEPTH)?;
        let mut count = || words.next()?.parse().ok();
        Some(match word {
            "size" => Input::Size(count()?).into(),
            "id" => Input::Id(count()?).into(),
            "length" => Input::Length(count()?).into(),
            "integer" => Input::Integer { position: count()?, offset: count()?, bytes: count()? }.into(),
            _ => match OPERATORS.iter().find(|entry| entry.0 == word) {
                Some(&(_, operator)) => {
                    Self::Binary(operator, Box::new([Self::read(words, depth + 1)?, Self::read(words, depth + 1)?]))
                }
                None => Self::Number(word.parse().ok()?),
            },
        })
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Input(Input::Size(axis)) => write!(f, "size({axis})"),
            Self::Input(Input::Id(axis)) => write!(f, "id({axis})"),
            Self::Input(Input::Length(position)) => write!(f, "length({position})"),
            Self::Input(Input::Integer { position, offset, bytes }) => {
                write!(f, "integer({position}, {offset}, {bytes})")
            }
            Self::Binary(operator, operands) => {
                write!(f, "{}({}, {})", OPERATORS[*operator as usize].0, operands[0], operands[1])
            }
        }
    }
}

impl From<i64> for Formula {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl From<Input> for Formula {
    fn from(input: Input) -> Self {
        Self::Input(input)
    }
}

macro_rules! arithmetic {
    ($($name:ident $method:ident)*) => {$(
        impl<T: Into<Formula>> $name<T> for Formula {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.with(Operator::$name, other)
            }
        }
    )*};
}

arithmetic! { Add add Sub sub Mul mul }
