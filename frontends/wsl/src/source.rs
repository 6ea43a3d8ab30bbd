//! The text of a source file, and positions in it.

use hat_tree::Location;

/// The text of a file in UTF-8, or in UTF-16 with a byte-order mark, with every line ended by `\n`. Bytes of other
/// encodings become U+FFFD, which is harmless in comments.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// A range of bytes, with the line and column of its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
    pub line: u32,
    pub column: u32,
}

impl Span {
    /// For what concerns the whole file.
    pub const NONE: Self = Self { start: 0, end: 0, line: 0, column: 0 };

    /// The empty span at a location.
    pub fn at(Location { line, column, .. }: Location, text: &str) -> Self {
        let before: usize = text.split_inclusive('\n').take(line as usize - 1).map(str::len).sum();
        let within: usize = text[before..].chars().take(column as usize - 1).map(char::len_utf8).sum();
        let start = (before + within) as u32;
        Self { start, end: start, line, column }
    }

    /// From the start of this to the end of another.
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end.max(self.end), ..self }
    }

    /// The empty span just after this token.
    pub fn after(self) -> Self {
        Self { start: self.end, column: self.column + (self.end - self.start), ..self }
    }

    pub fn location(self) -> Location {
        Location { file: 0, line: self.line, column: self.column }
    }
}
