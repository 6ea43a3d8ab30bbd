//! The launches that gain from code for the values of their arguments.

use super::{Formula, Formulas, Input, inputs, list};
use crate::{Arg, NDRange};
use std::fmt;
use std::str::FromStr;

/// Conditions on a launch. Where one holds, the integer arguments that it reads are worth making constants.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Specializations(pub Vec<Formula>);

impl Specializations {
    /// The positions and values of those arguments, in order.
    pub fn fixed(&self, range: &NDRange, args: &[Arg]) -> Vec<(usize, i64)> {
        let input = inputs(range.global, args);
        let holding = self.0.iter().filter(|condition| condition.evaluate(&input) == Some(1));
        let argument = |read| match read {
            Input::Integer { position, .. } => Some((position, input(read)?)),
            _ => None,
        };
        let mut fixed: Vec<_> = holding.flat_map(Formula::inputs).filter_map(argument).collect();
        fixed.sort_unstable();
        fixed.dedup();
        fixed
    }
}

impl fmt::Display for Specializations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&list(&self.0))
    }
}

impl FromStr for Specializations {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse().map(|Formulas(conditions)| Self(conditions))
    }
}
