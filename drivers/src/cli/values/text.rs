//! Lists such as `[1, 2, 3]` or `[1 2 3]` in, and lines of values out.

use super::{Array, Layout, elements_mut, peel, warn_of_regrouping};
use crate::cli::output::warn;
use crate::numbers::{Number, Scalars};
use hat_runtime::DataType;
use std::io::{self, Write};

const MAX_DEPTH: usize = 64;

/// Reads a number or nested lists. Their scalars fill the elements in order, field by field.
pub(in crate::cli) fn parse_list(text: &str, layout: Layout) -> Result<Array, String> {
    let mut parser = Parser { rest: text, words: Vec::new() };
    let written_shape = parser.item(0)?;
    if !parser.rest.trim().is_empty() {
        return Err(format!("unexpected `{}`", parser.rest.trim()));
    }
    let (element, scalars) = (layout.element, Scalars::of(layout.element));
    let (given, each) = (parser.words.len(), scalars.within(element.size() as usize).count());
    if !given.is_multiple_of(each) {
        return Err(format!("{element} takes {each} values, but the list has {given}"));
    }
    let len = given.checked_div(each).unwrap_or(0) as u64;
    if let Some(written) = &written_shape {
        let (inner, mut dimensions) = peel(element);
        dimensions.extend(matches!(inner, DataType::Struct(..)).then_some(scalars.period.len() as u64));
        warn_of_regrouping("the list", written, element, &dimensions);
    }
    let is_thousands = |word: &&&str| matches!(word.as_bytes(), [b'0', b'0'..=b'9', b'0'..=b'9']);
    if let Some(word) = parser.words.iter().skip(1).find(is_thousands) {
        warn(&format!("`{word}` is a value of its own in the list; write a thousand as 1000 or 1_000"));
    }
    let shape = match (peel(element), written_shape) {
        ((DataType::Scalar(_), _), Some(shape)) => shape,
        ((DataType::Scalar(_), _), None) => return Err("the rows of the list differ in length".to_owned()),
        ((_, dimensions), _) => [vec![len], dimensions].concat(),
    };
    let mut buffer = layout.zeroed(len)?;
    let bytes = elements_mut(&mut buffer)?;
    for ((offset, scalar), word) in scalars.within(bytes.len()).zip(parser.words) {
        Number::parse(scalar, word)?.store(&mut bytes[offset..]);
    }
    Ok(Array { buffer, shape })
}

struct Parser<'a> {
    rest: &'a str,
    words: Vec<&'a str>,
}

impl Parser<'_> {
    fn eat(&mut self, mark: char) -> bool {
        self.rest.trim_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    /// Gives the shape, unless the item is ragged.
    fn item(&mut self, depth: usize) -> Result<Option<Vec<u64>>, String> {
        if !self.eat('[') {
            let text = self.rest.trim_start();
            let end = text.find(|mark: char| mark.is_whitespace() || ",[]".contains(mark));
            let (word, rest) = text.split_at(end.unwrap_or(text.len()));
            if word.is_empty() {
                return Err("a value is missing".to_owned());
            }
            self.words.push(word);
            self.rest = rest;
            return Ok(Some(Vec::new()));
        }
        if depth == MAX_DEPTH {
            return Err("the lists are nested too deeply".to_owned());
        }
        let (mut shapes, mut has_commas) = (Vec::new(), None);
        while !self.eat(']') {
            shapes.push(self.item(depth + 1)?);
            let comma = self.eat(',');
            match self.rest.trim_start().chars().next() {
                None => return Err("the list lacks its closing `]`".to_owned()),
                Some(']') => {}
                // `[1,5 2,5]` may have decimal commas.
                Some(_) if *has_commas.get_or_insert(comma) != comma => {
                    return Err("the list separates some values with commas and others with spaces".to_owned());
                }
                Some(_) => {}
            }
        }
        let inner = shapes.first().cloned().unwrap_or(Some(Vec::new()));
        let regular = shapes.iter().all(|shape| *shape == inner);
        Ok(inner.filter(|_| regular).map(|inner| [vec![shapes.len() as u64], inner].concat()))
    }
}

/// Writes every scalar of some values of type `ty` on one line.
pub(in crate::cli) fn print(out: &mut dyn Write, ty: &DataType, bytes: &[u8]) -> io::Result<()> {
    for (position, (offset, scalar)) in Scalars::of(ty).within(bytes.len()).enumerate() {
        write!(out, "{}{}", if position == 0 { "" } else { " " }, Number::load(scalar, &bytes[offset..]))?;
    }
    writeln!(out)
}
