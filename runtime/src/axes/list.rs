//! Several formulas, and their text.

use super::{Formula, list, prints_as, words};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// Formulas with commas between them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[doc(hidden)]
pub struct Formulas(pub Vec<Formula>);

impl fmt::Display for Formulas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&list(&self.0))
    }
}

impl FromStr for Formulas {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut words = words(text).peekable();
        let formulas = std::iter::from_fn(|| words.peek().is_some().then(|| Formula::read(&mut words, 0)));
        let read = formulas.collect::<Option<_>>().map(Self);
        read.filter(|read| prints_as(read, text)).ok_or_else(|| "a list of formulas".into())
    }
}

impl TryFrom<String> for Formulas {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Formulas> for String {
    fn from(formulas: Formulas) -> Self {
        formulas.to_string()
    }
}
