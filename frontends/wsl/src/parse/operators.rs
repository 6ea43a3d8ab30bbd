//! The names of user-defined operators.

use super::*;

/// The operators that can be defined, but for accessors and conversions.
const SYMBOLS: [&str; 18] =
    ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "~", "++", "--", "==", "<", "<=", ">", ">="];

impl<'a> Parser<'a, '_> {
    /// Reads from the word `operator` up to the parameters.
    pub(super) fn operator(&mut self) -> Outcome<(Name<'a>, Operator<'a>)> {
        let start = self.advance().span;
        let is_ander = matches!(self.ahead(1).text, "." | "[") && self.eat("&");
        let property = if self.eat(".") {
            Some(self.name("the name of what the operator gives")?.text)
        } else if self.eat("[") {
            self.expect("]").map(|_| None)?
        } else {
            return self.symbol().map(|symbol| (self.since(start), Operator::Symbol(symbol)));
        };
        let accessor = match is_ander {
            true => Accessor::Ander,
            false if self.eat("=") => Accessor::Setter,
            false => Accessor::Getter,
        };
        Ok((self.since(start), Operator::Accessor(accessor, property)))
    }

    fn symbol(&mut self) -> Outcome<&'a str> {
        let Token { kind, text, span } = self.peek();
        let reason = match text.strip_suffix('=') {
            _ if SYMBOLS.contains(&text) => return Ok(self.advance().text),
            Some("!") => "; it negates `operator==`".into(),
            Some(plain) if SYMBOLS.contains(&plain) => format!("; it uses `operator{plain}`"),
            _ if matches!(text, "=" | "!" | "&&" | "||" | "->" | "@") => String::new(),
            _ if kind == Kind::Identifier => {
                return Err(self.error(format!("a conversion starts with `operator {text}(`, without a result"), span));
            }
            _ => return Err(self.expected("an operator")),
        };
        Err(self.error(format!("`operator{text}` cannot be defined{reason}"), span))
    }
}
