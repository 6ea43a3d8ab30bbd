//! The `key=value` text that configurations and schedules share.

use std::fmt::{self, Display, Formatter};

/// The pairs of a text, which spaces or commas separate. A value runs up to the next key.
pub fn split(text: &str) -> Result<Vec<Field<'_>>, String> {
    let is_gap = |c: char| c.is_whitespace() || c == ',' || c == ';';
    let mut parts = text.split('=');
    let (mut key, mut fields) = (parts.next().unwrap_or_default().trim_matches(is_gap), Vec::<Field>::new());
    let mut parts = parts.peekable();
    while let Some(part) = parts.next() {
        let part = part.trim_matches(is_gap);
        let (value, next) =
            if parts.peek().is_some() { part.rsplit_once(is_gap).unwrap_or(("", part)) } else { (part, "") };
        if fields.iter().any(|field| field.key == key) {
            return Err(format!("`{}` is given twice", key.escape_debug()));
        }
        fields.push(Field { key, value: value.trim_matches(is_gap) });
        key = next;
    }
    if key.is_empty() { Ok(fields) } else { Err(format!("expected KEY=VALUE, found `{}`", key.escape_debug())) }
}

#[derive(Clone, Copy)]
pub struct Field<'t> {
    pub key: &'t str,
    pub value: &'t str,
}

impl Field<'_> {
    pub fn expected(self, what: &str) -> String {
        format!("`{}` must be {what}, not `{}`", self.key, self.value.escape_debug())
    }

    pub fn unknown(self, known: &str) -> String {
        format!("there is no key `{}`; the keys are {known}", self.key.escape_debug())
    }

    /// Whether the value is the first of two words.
    pub fn either(self, yes: &str, no: &str) -> Result<bool, String> {
        let found = [yes, no].into_iter().position(|word| word.eq_ignore_ascii_case(self.value));
        found.map(|position| position == 0).ok_or_else(|| self.expected(&format!("`{yes}` or `{no}`")))
    }

    /// A power of two up to `most`, or 0 for `none`.
    pub fn power_or_none(self, most: u32) -> Result<u32, String> {
        let power = self.value.parse::<u32>().ok().filter(|&power| power.is_power_of_two() && power <= most);
        let found = power.or((self.value == "none").then_some(0));
        found.ok_or_else(|| self.expected(&format!("`none`, or a power of two up to {most}")))
    }

    /// `4x2` or `4,2`, each from 1 to `most`. Missing sizes are 1.
    pub fn sizes<const N: usize>(self, most: u32) -> Result<[u32; N], String> {
        let wrong = || match N {
            1 => self.expected(&format!("a number from 1 to {most}")),
            _ => self.expected(&format!("up to {N} sizes from 1 to {most}, as in `4x2`")),
        };
        let mut sizes = [1; N];
        for (axis, word) in self.value.split(['x', 'X', ',']).enumerate() {
            let size = word.trim().parse().ok().filter(|size| (1..=most).contains(size));
            *sizes.get_mut(axis).ok_or_else(wrong)? = size.ok_or_else(wrong)?;
        }
        Ok(sizes)
    }
}

pub fn sizes_text(sizes: &[u32]) -> String {
    sizes.iter().map(u32::to_string).collect::<Vec<_>>().join("x")
}

/// Writes the pairs that have a value.
pub fn write(f: &mut Formatter, fields: &[(&str, Option<String>)]) -> fmt::Result {
    let pairs = fields.iter().filter_map(|(key, value)| Some(format!("{key}={}", value.as_ref()?)));
    pairs.collect::<Vec<_>>().join(" ").fmt(f)
}
