//! The text of a source file, and positions in it.

use hat_tree::Location;

/// The text without a byte-order mark, and with every line ended by `\n`. Bytes of other encodings become U+FFFD,
/// which is harmless in comments.
pub fn decode(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>()).into()
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest),
    };
    text.replace("\r\n", "\n").replace('\r', "\n")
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
