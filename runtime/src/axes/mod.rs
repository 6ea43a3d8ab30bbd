//! Kernels that run another launch than the one that is asked for.

mod formula;
mod list;
mod specializations;

pub use formula::{Formula, Input, Operator};
pub use list::Formulas;
pub use specializations::Specializations;

use crate::{Arg, SMALL_LIMIT};
use std::fmt;
use std::str::FromStr;

/// The launch that a kernel runs in place of the one that is asked for.
///
/// Its text is `sizes(x, y, z) ids(x, y, z) needs(...) wants(...)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Axes {
    /// The global sizes that run.
    pub sizes: [Formula; 3],
    /// The global id in the launch that was asked for, from that in the one that runs.
    pub ids: [Formula; 3],
    /// The conditions without which the code is wrong.
    pub needs: Vec<Formula>,
    /// The conditions without which it may be slower than code for the launch as it is.
    pub wants: Vec<Formula>,
}

/// Gives the work-item that was asked for, from the one that ran.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct Origin(Option<[Formula; 3]>);

impl Origin {
    /// The global id that the user knows.
    pub fn of(&self, work_item: [u64; 3]) -> [u64; 3] {
        let Some(ids) = &self.0 else { return work_item };
        let id = |input| match input {
            Input::Id(axis) => work_item.get(axis).map(|&id| id as i64),
            _ => None,
        };
        ids.each_ref().map(|formula| formula.evaluate(&id).unwrap_or_default() as u64)
    }
}

pub(crate) fn inputs<'a>(global: [u64; 3], args: &'a [Arg]) -> impl Fn(Input) -> Option<i64> + 'a {
    move |input| match input {
        Input::Size(axis) => (*global.get(axis)?).try_into().ok(),
        Input::Id(_) => None,
        Input::Length(position) => Arg::buffer(args, position).map_or(0, |buffer| buffer.len()).try_into().ok(),
        Input::Integer { position, offset, bytes } => {
            let Arg::Value(value) = args.get(position)? else { return None };
            let (&top, rest) = value.bytes().get(offset..)?.get(..bytes)?.split_last()?;
            Some(rest.iter().rfold((top as i8).into(), |high: i64, &byte| high << 8 | i64::from(byte)))
        }
    }
}

fn all_hold(conditions: &[Formula], input: &impl Fn(Input) -> Option<i64>) -> bool {
    conditions.iter().all(|condition| condition.evaluate(input) == Some(1))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(['(', ')', ',', ' ']).filter(|word| !word.is_empty())
}

fn list(formulas: &[Formula]) -> String {
    formulas.iter().map(Formula::to_string).collect::<Vec<_>>().join(", ")
}

/// Reading skips the punctuation, so printing checks it.
fn prints_as(value: &impl fmt::Display, text: &str) -> bool {
    value.to_string().replace(' ', "") == text.replace(' ', "")
}

impl Default for Axes {
    /// The launch that is asked for, without conditions.
    fn default() -> Self {
        let [sizes, ids] = [Input::Size, Input::Id].map(|input| [0, 1, 2].map(|axis| input(axis).into()));
        Self { sizes, ids, needs: Vec::new(), wants: Vec::new() }
    }
}

impl Axes {
    /// Whether the launch that runs is the one that is asked for, so that these are only conditions.
    pub fn keep_launch(&self) -> bool {
        let asked = Self::default();
        self.sizes == asked.sizes && self.ids == asked.ids
    }

    /// The global sizes that run, if the code is right for this launch.
    pub(crate) fn global(&self, asked: [u64; 3], args: &[Arg]) -> Option<[u64; 3]> {
        let input = inputs(asked, args);
        let is_size = |size: &i64| (1..=SMALL_LIMIT as i64).contains(size);
        let [x, y, z] = self.sizes.each_ref().map(|size| size.evaluate(&input).filter(is_size));
        let (x, y, z) = (x?, y?, z?);
        let is_countable = (x * y).checked_mul(z).is_some();
        (is_countable && all_hold(&self.needs, &input)).then(|| [x, y, z].map(|size| size as u64))
    }

    /// Whether the code is right for this launch, and gains from it.
    pub(crate) fn suit(&self, asked: [u64; 3], args: &[Arg]) -> bool {
        self.global(asked, args).is_some() && all_hold(&self.wants, &inputs(asked, args))
    }

    pub(crate) fn origin(&self, asked: [u64; 3], args: &[Arg]) -> Origin {
        Origin(Some(self.ids.each_ref().map(|id| id.bind(&inputs(asked, args)))))
    }

    fn read(text: &str) -> Option<Self> {
        const LISTS: [&str; 4] = ["sizes", "ids", "needs", "wants"];
        let mut words = words(text).peekable();
        let [sizes, ids, needs, wants] = LISTS.map(|name| {
            let mut list = words.next_if_eq(&name).map(|_| Vec::new())?;
            while words.peek().is_some_and(|word| !LISTS.contains(word)) {
                list.push(Formula::read(&mut words, 0)?);
            }
            Some(list)
        });
        Some(Self { sizes: sizes?.try_into().ok()?, ids: ids?.try_into().ok()?, needs: needs?, wants: wants? })
    }
}

impl fmt::Display for Axes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [sizes, ids, needs, wants] = [&self.sizes[..], &self.ids, &self.needs, &self.wants].map(list);
        write!(f, "sizes({sizes}) ids({ids}) needs({needs}) wants({wants})")
    }
}

impl FromStr for Axes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::read(text)
            .filter(|axes| prints_as(axes, text))
            .ok_or_else(|| "formulas as in `sizes(x, y, z) ids(x, y, z) needs() wants()`".into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROWS: &str = "sizes(integer(0, 0, 2), div(size(0), integer(0, 0, 2)), 1) \
                        ids(add(id(0), mul(id(1), integer(0, 0, 2))), 0, 0) \
                        needs(le(rem(size(0), integer(0, 0, 2)), 0)) wants(le(16, integer(0, 0, 2)))";

    #[test]
    fn a_launch_runs_only_if_its_formulas_have_values_and_hold() {
        let axes: Axes = ROWS.parse().unwrap();
        for (asked, width, global, suits) in [
            (900, 300, Some([300, 3, 1]), true),
            (900, 3, Some([3, 300, 1]), false),
            (901, 300, None, false),
            (0, 300, None, false),
            (900, 0, None, false),
            (900, -300, None, false),
        ] {
            let args = [Arg::from(width as i16)];
            assert_eq!((axes.global([asked, 1, 1], &args), axes.suit([asked, 1, 1], &args)), (global, suits));
        }
        assert_eq!(axes.global([900, 1, 1], &[Arg::from(3u8)]), None);
        assert_eq!(axes.origin([900, 1, 1], &[Arg::from(300i16)]).of([7, 2, 0]), [607, 0, 0]);
    }

    #[test]
    fn damaged_text_is_refused() {
        assert_eq!(ROWS.parse::<Axes>().unwrap().to_string(), ROWS);
        let deep = format!("sizes({}", "add(".repeat(1_000_000));
        for text in ["", &ROWS[..ROWS.len() - 1], &ROWS.replace("div", "pow"), &ROWS.replace(", 1)", ")"), &deep] {
            assert!(text.parse::<Axes>().is_err());
        }
    }
}
