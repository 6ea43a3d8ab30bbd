//! WSL text with just enough structure to be shrunk.

use std::fmt::{self, Display, Formatter};

/// A scalar type of WSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Bool,
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Half,
    Bfloat,
    Float,
    Double,
}

use Type::*;

impl Type {
    pub(crate) const ALL: [Self; 13] =
        [Bool, Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong, Half, Bfloat, Float, Double];
    pub(crate) const INTEGERS: [Self; 8] = [Char, Uchar, Short, Ushort, Int, Uint, Long, Ulong];
    /// The types for which most processors have masked and wide accesses.
    pub(crate) const WORDS: [Self; 5] = [Int, Uint, Float, Long, Double];

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Half | Bfloat | Float | Double)
    }

    pub(crate) fn is_integer(self) -> bool {
        self != Bool && !self.is_float()
    }

    pub(crate) fn is_signed(self) -> bool {
        matches!(self, Char | Short | Int | Long)
    }

    pub(crate) fn bits(self) -> u32 {
        match self {
            Bool => 1,
            Char | Uchar => 8,
            Short | Ushort | Half | Bfloat => 16,
            Int | Uint | Float => 32,
            Long | Ulong | Double => 64,
        }
    }

    /// The least and the greatest value of an integer type.
    pub(crate) fn limits(self) -> (i128, i128) {
        let least = if self.is_signed() { -1 << (self.bits() - 1) } else { 0 };
        (least, least + (1 << self.bits()) - 1)
    }

    /// The value of an integer type that has the same low bits.
    pub(crate) fn wrap(self, value: i128) -> i128 {
        let (least, _) = self.limits();
        least + value.wrapping_sub(least).rem_euclid(1 << self.bits())
    }

    /// The digits of a subnormal value of a float type, and of one near its greatest.
    pub(crate) fn float_limits(self) -> (&'static str, &'static str) {
        match self {
            Half => ("6.0e-7", "65000.0"),
            Double => ("1.0e-310", "1.0e308"),
            _ => ("1.0e-39", "3.0e38"),
        }
    }

    /// A literal that has this type in any context.
    pub(crate) fn literal(self, value: impl Display) -> String {
        let text = value.to_string();
        match self {
            Bool => (text != "0").to_string(),
            Uint => format!("{text}u"),
            _ => format!("{self}({text})"),
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// What a node can be replaced with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Expression(Type),
    Statement,
    /// Statements, or top-level declarations.
    Block,
}

/// Text in which each `#` stands for the next child. Shrinking never changes the text, so that is where the guards go
/// that make a kernel's result defined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Node {
    pub(crate) role: Role,
    text: String,
    pub(crate) children: Vec<Node>,
}

impl Node {
    fn new(role: Role, text: String, children: Vec<Node>) -> Self {
        assert_eq!(text.matches('#').count(), children.len(), "{text}");
        Self { role, text, children }
    }

    pub(crate) fn expression(ty: Type, text: impl Into<String>, children: impl Into<Vec<Node>>) -> Self {
        Self::new(Role::Expression(ty), text.into(), children.into())
    }

    pub(crate) fn leaf(ty: Type, text: impl Into<String>) -> Self {
        Self::expression(ty, text, [])
    }

    pub(crate) fn statement(text: impl Into<String>, children: impl Into<Vec<Node>>) -> Self {
        Self::new(Role::Statement, text.into(), children.into())
    }

    pub(crate) fn line(text: impl Into<String>) -> Self {
        Self::statement(text, [])
    }

    pub(crate) fn block(children: Vec<Node>) -> Self {
        Self { role: Role::Block, text: String::new(), children }
    }

    /// One statement that holds these in braces.
    pub(crate) fn scope(statements: Vec<Node>) -> Self {
        Self::statement("{#}", [Self::block(statements)])
    }

    /// Writes something else for each use of a variable.
    pub(crate) fn substitute(&mut self, name: &str, by: &str) {
        let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.');
        let words = self.text.split_inclusive(|c| !is_in_word(c));
        let replace = |word: &str| match word.strip_prefix(name).filter(|rest| !rest.starts_with(is_in_word)) {
            Some(rest) => format!("{by}{rest}"),
            None => word.to_owned(),
        };
        self.text = words.map(replace).collect();
        self.children.iter_mut().for_each(|child| child.substitute(name, by));
    }

    /// The text, one statement to a line and indented by its braces.
    pub(crate) fn indented(&self) -> String {
        let (mut text, mut depth) = (String::new(), 0);
        for line in self.to_string().lines().filter(|line| !line.is_empty()) {
            depth -= usize::from(line.starts_with('}'));
            text += &format!("{}{line}\n", "    ".repeat(depth));
            depth += usize::from(line.ends_with('{'));
        }
        text
    }
}

impl Display for Node {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.role == Role::Block {
            writeln!(f)?;
            return self.children.iter().try_for_each(|child| writeln!(f, "{child}"));
        }
        let mut children = self.children.iter();
        for piece in self.text.split('#') {
            f.write_str(piece)?;
            children.next().map_or(Ok(()), |child| child.fmt(f))?;
        }
        Ok(())
    }
}
