//! The launches that gain from code for the values of their arguments.

use super::{Formula, Formulas, Input, inputs, list};
use crate::{Arg, NDRange};
use std::fmt;
use std::str::FromStr;

/// Conditions on a launch. Where one holds, the integer arguments that it reads are worth making constants. One that reads
/// none asks for code for [a single row](Self::ONE_ROW).
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Specializations(pub Vec<Formula>);

impl Specializations {
    /// Stands among the fixed arguments for a global size of 1 along y.
    pub const ONE_ROW: (usize, i64) = (u32::MAX as usize, 1);

    /// The positions and values of those arguments, in order.
    pub fn fixed(&self, range: &NDRange, args: &[Arg]) -> Vec<(usize, i64)> {
        let input = inputs(range.global, args);
        let holding = self.0.iter().filter(|condition| condition.evaluate(&input) == Some(1));
        let argument = |read| match read {
            Input::Integer { position, .. } => Some((position, input(read)?)),
            _ => None,
        };
        let fixed_by = |condition: &Formula| {
            let arguments: Vec<_> = condition.inputs().into_iter().filter_map(argument).collect();
            if arguments.is_empty() { vec![Self::ONE_ROW] } else { arguments }
        };
        let mut fixed: Vec<_> = holding.flat_map(fixed_by).collect();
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
