//! Users' text as a terminal can show it, without obeying it.

use std::fmt::Display;

/// A name, or a message of one line, with its control characters written as in Rust.
pub(crate) fn line(text: impl Display) -> String {
    escape(&text.to_string(), &[])
}

/// As [`line`], but line ends and tabs stay.
pub(crate) fn lines(text: &str) -> String {
    escape(text, &['\n', '\t'])
}

/// A message of any number of lines, in which names stand between backticks.
pub(crate) fn message(text: &str) -> String {
    let parts =
        text.split('`').enumerate().map(|(number, part)| if number % 2 == 0 { lines(part) } else { line(part) });
    parts.collect::<Vec<_>>().join("`")
}

fn escape(text: &str, kept: &[char]) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        let turns_direction = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if (character.is_control() || turns_direction) && !kept.contains(&character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}
