//! Cuts text into tokens.

use crate::errors::Problem;
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Identifier,
    /// A keyword or punctuation, told apart by its text.
    Fixed,
    /// Starts like a number; the parser reads it.
    Number,
    /// A string, with its quotes.
    Text,
    /// Characters that have been reported as invalid.
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "struct", "typedef", "enum", "const", "operator", "if", "else", "switch", "case", "default", "for", "while", "do",
    "break", "continue", "fallthrough", "return", "trap", "null", "true", "false", "thread", "threadgroup", "device",
    "constant",
];

/// Longer ones come first.
const OPERATORS: &[&str] = &[
    "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=",
];

const PUNCTUATION: &str = "+-*/%&|^~!<>=?:;,.@()[]{}";

/// The tokens of the text, the last of which is `End`.
pub fn tokens<'a>(text: &'a str, problems: &mut Vec<Problem>) -> Vec<Token<'a>> {
    let mut tokens: Vec<Token> = Vec::new();
    let (mut start, mut line, mut column) = (0, 1, 1);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let (kind, length) = next(first, rest);
        let span = Span { start: start as u32, end: (start + length) as u32, line, column };
        if kind == Some(Kind::Invalid) && tokens.last().is_none_or(|last| last.kind != Kind::Invalid) {
            problems.push(Problem::new(invalid(first), span));
        }
        tokens.extend(kind.map(|kind| Token { kind, text: &rest[..length], span }));
        for character in rest[..length].chars() {
            (line, column) = if character == '\n' { (line + 1, 1) } else { (line, column + 1) };
        }
        start += length;
    }
    let end = tokens.last().filter(|last| last.kind != Kind::Invalid).map(|last| last.span.after());
    let span = end.unwrap_or(Span { start: start as u32, end: start as u32, line, column });
    tokens.push(Token { kind: Kind::End, text: "", span });
    tokens
}

/// The kind and length of what the text starts with. White space and comments have no kind.
fn next(first: char, text: &str) -> (Option<Kind>, usize) {
    let line = || text.find('\n').unwrap_or(text.len());
    let second = text.as_bytes().get(1).copied().unwrap_or(0);
    match first {
        _ if first.is_whitespace() || first == '\u{FEFF}' => (None, first.len_utf8()),
        '/' if second == b'/' => (None, line()),
        '/' if second == b'*' => text[2..].find("*/").map_or((Some(Kind::Invalid), text.len()), |end| (None, end + 4)),
        '#' => (Some(Kind::Invalid), line()),
        '"' => string_length(text).map_or_else(|| (Some(Kind::Invalid), line()), |length| (Some(Kind::Text), length)),
        '0'..='9' => (Some(Kind::Number), number_length(text)),
        '.' if second.is_ascii_digit() => (Some(Kind::Number), number_length(text)),
        'a'..='z' | 'A'..='Z' | '_' => {
            let length = text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
            (Some(if KEYWORDS.contains(&&text[..length]) { Kind::Fixed } else { Kind::Identifier }), length)
        }
        _ if PUNCTUATION.contains(first) => {
            let longer =
                b"=<>+-&|".contains(&second).then(|| OPERATORS.iter().find(|&operator| text.starts_with(operator)));
            (Some(Kind::Fixed), longer.flatten().map_or(1, |operator| operator.len()))
        }
        _ => (Some(Kind::Invalid), first.len_utf8()),
    }
}

/// `None` unless the string ends on its line.
fn string_length(text: &str) -> Option<usize> {
    let mut is_escaped = true;
    let mut bytes = text.bytes().take_while(|&byte| byte != b'\n');
    let is_end = |byte| {
        let is_plain = !is_escaped;
        is_escaped = is_plain && byte == b'\\';
        is_plain && byte == b'"'
    };
    bytes.position(is_end).map(|end| end + 1)
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let continues = |i: usize| match bytes[i] {
        b'+' | b'-' => !is_hex && bytes[i - 1].eq_ignore_ascii_case(&b'e'),
        byte => byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'_',
    };
    (1..bytes.len()).find(|&i| !continues(i)).unwrap_or(bytes.len())
}

fn invalid(first: char) -> String {
    match first {
        '/' => "this comment is never closed".into(),
        '"' => "this string is never closed".into(),
        '#' => "there is no preprocessor; declare a constant as `const uint N = 64;`".into(),
        _ if first.is_ascii_graphic() => format!("unexpected character `{first}`"),
        _ => format!("unexpected character U+{:04X}", u32::from(first)),
    }
}
