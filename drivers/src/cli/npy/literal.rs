//! The Python literals in the header of an `.npy` file.

const MAX_DEPTH: usize = 200;

#[derive(Debug, PartialEq)]
pub(super) enum Literal {
    Text(String),
    Integer(u64),
    Bool(bool),
    /// A tuple or a list. A dictionary is a list of its keys and values in turn.
    Items(Vec<Literal>),
}

impl Literal {
    pub(super) fn parse(mut text: &str) -> Option<Self> {
        parse(&mut text, 0).filter(|_| text.trim().is_empty())
    }

    pub(super) fn items(&self) -> Option<&[Self]> {
        if let Self::Items(items) = self { Some(items) } else { None }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        self.items()?.chunks(2).find(|pair| matches!(&pair[0], Self::Text(text) if text == key))?.get(1)
    }

    /// A tuple of sizes, or one size.
    pub(super) fn shape(&self) -> Option<Vec<u64>> {
        let sizes = self.items().unwrap_or(std::slice::from_ref(self));
        sizes.iter().map(|size| if let Self::Integer(size) = size { Some(*size) } else { None }).collect()
    }
}

fn parse(rest: &mut &str, depth: usize) -> Option<Literal> {
    *rest = rest.trim_start();
    let mut characters = rest.chars();
    let close = match characters.next().filter(|_| depth < MAX_DEPTH)? {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        quote @ ('\'' | '"') => {
            let text = quoted(&mut characters, quote)?;
            *rest = characters.as_str();
            return Some(Literal::Text(text));
        }
        _ => {
            let word;
            (word, *rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len()));
            return match word {
                "True" | "False" => Some(Literal::Bool(word == "True")),
                // Python 2 wrote `3L`.
                _ => word.trim_end_matches('L').parse().ok().map(Literal::Integer),
            };
        }
    };
    *rest = characters.as_str();
    let mut items = Vec::new();
    loop {
        if let Some(after) = rest.trim_start().strip_prefix(close) {
            *rest = after;
            return Some(Literal::Items(items));
        }
        items.push(parse(rest, depth + 1)?);
        *rest = rest.trim_start();
        *rest = rest.strip_prefix([',', ':']).or(rest.starts_with(close).then_some(*rest))?;
    }
}

/// Escapes only have to be skipped correctly: what they stand for does not matter in a field's name.
fn quoted(characters: &mut std::str::Chars, quote: char) -> Option<String> {
    let mut text = String::new();
    loop {
        match characters.next()? {
            '\\' => text.push(characters.next()?),
            character if character == quote => return Some(text),
            character => text.push(character),
        }
    }
}

/// `text` as a Python string.
pub(super) fn quote(text: &str) -> String {
    let escape = |c: char| match c {
        '\'' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\x{:02x}", c as u32),
        _ => c.to_string(),
    };
    format!("'{}'", text.chars().map(escape).collect::<String>())
}

/// `sizes` as a Python tuple.
pub(super) fn tuple(sizes: &[u64]) -> String {
    match sizes {
        [size] => format!("({size},)"),
        _ => format!("({})", sizes.iter().map(u64::to_string).collect::<Vec<_>>().join(", ")),
    }
}
