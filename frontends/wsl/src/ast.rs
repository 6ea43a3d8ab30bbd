//! The syntax tree.

use std::collections::HashSet;

use hat_tree::{Binary, Comparison, Gives, Space};

use crate::source::Span;

#[derive(Default)]
pub struct File<'a> {
    pub definitions: Vec<Definition<'a>>,
    pub functions: Vec<Function<'a>>,
    /// Names in text that did not parse, which may have declared them.
    pub doubtful: HashSet<&'a str>,
    /// Whether an unsupported feature or a passed limit makes further checks pointless.
    pub is_abandoned: bool,
}

#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// A top-level type or constant.
pub struct Definition<'a> {
    pub name: Name<'a>,
    pub kind: DefinitionKind<'a>,
}

pub enum DefinitionKind<'a> {
    Typedef(Type<'a>),
    Struct(Vec<Field<'a>>),
    Enum(Option<Type<'a>>, Vec<Declarator<'a>>),
    Constant(Type<'a>, Expr<'a>),
}

/// A field or a parameter. An unnamed parameter has an empty name.
pub struct Field<'a> {
    pub ty: Type<'a>,
    pub name: Name<'a>,
    pub semantic: Option<Name<'a>>,
}

/// A variable or an enum member.
pub struct Declarator<'a> {
    pub name: Name<'a>,
    pub value: Option<Expr<'a>>,
}

pub struct Function<'a> {
    pub role: Role<'a>,
    pub result: Type<'a>,
    /// For an operator, the text from `operator` up to the parameters.
    pub name: Name<'a>,
    pub operator: Option<Operator<'a>>,
    pub parameters: Vec<Field<'a>>,
    pub body: Vec<Stmt<'a>>,
    /// The closing brace.
    pub end: Span,
}

/// What a function that is named with `operator` defines.
#[derive(Clone, Copy)]
pub enum Operator<'a> {
    Symbol(&'a str),
    /// To the function's result.
    Conversion,
    /// Of a name, or else of subscripts.
    Accessor(Accessor, Option<&'a str>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Accessor {
    Getter,
    Setter,
    /// Gives the address.
    Ander,
}

pub enum Role<'a> {
    Helper,
    Test,
    /// With the arguments of `numthreads`.
    Kernel(Option<Box<[Expr<'a>; 3]>>),
}

pub struct Type<'a> {
    pub space: Option<Space>,
    pub name: Name<'a>,
    /// The element and the sizes of `vector`, `matrix` or `WaveMatrix`.
    pub arguments: Option<Box<(Type<'a>, Vec<Expr<'a>>)>>,
    pub suffixes: Vec<Suffix<'a>>,
    pub span: Span,
}

pub enum Suffix<'a> {
    Pointer(Option<Space>),
    Slice(Option<Space>),
    Array(Expr<'a>),
}

pub struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    /// The first token.
    pub span: Span,
}

pub enum StmtKind<'a> {
    Block(Vec<Stmt<'a>>),
    Variables {
        is_constant: bool,
        ty: Box<Type<'a>>,
        declarators: Vec<Declarator<'a>>,
    },
    Expr(Expr<'a>),
    /// An `if` with each `else if`, and the final `else`.
    If(Vec<(Expr<'a>, Stmt<'a>)>, Option<Box<Stmt<'a>>>),
    Loop(Box<Loop<'a>>),
    Switch(Expr<'a>, Vec<Case<'a>>),
    Break,
    Continue,
    Fallthrough,
    Return(Option<Expr<'a>>),
    Trap,
    Empty,
    /// Text that did not parse.
    Invalid,
}

/// A `for`, `while` or `do` loop.
pub struct Loop<'a> {
    pub start: Option<Stmt<'a>>,
    pub condition: Option<Expr<'a>>,
    pub step: Option<Expr<'a>>,
    pub body: Stmt<'a>,
    pub test: hat_tree::Test,
}

pub struct Case<'a> {
    /// Absent for `default`.
    pub value: Option<Expr<'a>>,
    pub body: Vec<Stmt<'a>>,
    pub span: Span,
}

pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
    /// Present if only literals decide the type, so that the context may choose it.
    pub flexible: Option<Flexible>,
    pub height: u32,
}

pub enum ExprKind<'a> {
    Integer(i128),
    /// Digits that `f64` can parse, with a sign, or `inf` or `nan`.
    Float(String),
    Bool(bool),
    /// A string as it is written, with its quotes.
    Text(&'a str),
    Null,
    Name(Name<'a>),
    Prefix(Prefix, Box<Expr<'a>>),
    Infix(Infix, Name<'a>, Box<[Expr<'a>; 2]>),
    /// `=`, or with an operator `+=` and the like.
    Assign(Option<Binary>, Name<'a>, Box<[Expr<'a>; 2]>),
    /// `++` and `--`.
    Step(Binary, Name<'a>, Gives, Box<Expr<'a>>),
    Conditional(Box<[Expr<'a>; 3]>),
    Comma(Vec<Expr<'a>>),
    /// The members of an array, struct, vector or matrix, whose type the context gives.
    Braces(Vec<Expr<'a>>),
    Member(Box<Expr<'a>>, Name<'a>),
    Index(Box<[Expr<'a>; 2]>),
    /// A call or a conversion, whose callee is parsed as a type.
    Call(Box<Type<'a>>, Vec<Expr<'a>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    Plus,
    Minus,
    Complement,
    Not,
    Deref,
    Address,
    View,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Infix {
    Arithmetic(Binary),
    Compare(Comparison),
    And,
    Or,
}

/// What an expression of literals says about its type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flexible {
    Integer,
    /// Suffix `u`.
    Unsigned,
    Float,
    /// Suffix `f`.
    Single,
    /// Suffix `d`.
    Double,
    Null,
    Braces,
}

impl Flexible {
    pub fn is_number(&self) -> bool {
        !matches!(self, Self::Null | Self::Braces)
    }

    /// What holds for two operands of one type, if they can have one.
    pub fn join(self, other: Self) -> Option<Self> {
        use Flexible::*;
        match (self, other) {
            _ if self == other => Some(self),
            _ if !self.is_number() || !other.is_number() => None,
            (Integer, narrower) | (narrower, Integer) => Some(narrower),
            (Float, narrower @ (Single | Double)) | (narrower @ (Single | Double), Float) => Some(narrower),
            _ => None,
        }
    }
}
