//! The syntax of a marked function, with the types, constants and callees that rustc has resolved.

use super::{Literal, Meaning, TypeFn};
use hat_tree::{Binary, Comparison, Unary};
use std::rc::Rc;

/// A line and a column.
pub type Position = (u32, u32);
pub type Name = &'static str;

/// One instance of a marked function.
#[derive(Clone, Copy)]
pub struct Callee {
    pub name: Name,
    /// The type that the function belongs to, with its generic arguments.
    pub owner: Name,
    /// The name of the function's own type. It is empty for a kernel.
    pub function: Name,
    /// Otherwise it is a method of a marked trait whose `impl` kernels cannot see, and has no definition.
    pub is_marked: bool,
    /// For a trait's method: the type has an inherent one of that name.
    pub is_hidden: bool,
    /// For a method: `self` is a reference.
    pub takes_reference: bool,
    pub module: Name,
    pub file: Name,
    pub position: Position,
    pub define: fn() -> Definition,
}

impl Callee {
    pub fn unmarked<Owner: ?Sized>(name: Name, function: Name) -> Self {
        Self {
            name,
            owner: std::any::type_name::<Owner>(),
            function,
            is_marked: false,
            is_hidden: false,
            takes_reference: true,
            module: "",
            file: "",
            position: (0, 0),
            define: || unreachable!("an unmarked function is refused first"),
        }
    }
}

pub struct Definition {
    pub parameters: Vec<(Pattern, TypeFn)>,
    /// `Mutable` if the first parameter is `&mut self`.
    pub receiver: Access,
    pub result: TypeFn,
    /// `None` if the compiler knows the function by its name.
    pub body: Option<Node>,
}

/// What a place is used for, which decides between `index` and `index_mut` on the way to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Shared,
    Mutable,
}

/// An expression or a statement.
pub struct Node {
    pub position: Position,
    pub kind: Box<Kind>,
}

pub fn node(position: Position, kind: Kind) -> Node {
    Node { position, kind: Box::new(kind) }
}

/// An `Option<Callee>` is the marked function that stands in for a built-in operation. An `Option<Name>` is a label.
pub enum Kind {
    Constant(Literal),
    /// With the number of later variables of that name, which macro hygiene hides from it.
    Variable(Name, usize),
    /// `_` left of `=`.
    Ignore,
    Field(Node, Name),
    /// With `index` and `index_mut`.
    Index(Node, Node, Option<Callee>, Option<Callee>),
    Deref(Node),
    Borrow(Node, Access),
    /// `as`, or a coercion.
    Cast(Node, TypeFn),
    Unary(Unary, Node, Option<Callee>),
    Binary(Binary, Node, Node, Option<Callee>),
    Update(Binary, Node, Node, Option<Callee>),
    Compare(Comparison, Node, Node, Option<Callee>),
    And(Node, Node),
    Or(Node, Node),
    Contains(Range, Vec<Node>),
    Assign(Node, Node),
    Tuple(Vec<Node>),
    Array(Vec<Node>, TypeFn),
    Repeat(Node, TypeFn),
    /// The name of the struct, union or variant, its fields, and the struct after `..`.
    Struct(Name, Vec<(Name, Node)>, Option<Node>, TypeFn),
    Call(Callee, Vec<Node>),
    /// With the variables that `move` copies.
    Closure(Rc<Lambda>, &'static [Name]),
    /// A call of a closure.
    Apply(Node, Vec<Node>),
    Range(Range),
    /// A method or constructor with a name that the compiler knows, and its result.
    Known(Name, Vec<Node>, TypeFn, Meaning),
    /// A method with any other name.
    Method(Name, Vec<Node>, Meaning),
    /// The node is right only if rustc takes this name for the function that the attribute took it for.
    Provided(Name, bool, Node),
    Let(Pattern, Option<Node>),
    LetElse(Pattern, Node, Node),
    /// `let` in a condition.
    Matches(Pattern, Node),
    Block(Option<Name>, Vec<Node>, Option<Node>),
    If(Node, Node, Option<Node>),
    /// Arms have a pattern, a guard and a body.
    Match(Node, Vec<(Pattern, Option<Node>, Node)>),
    /// `while` has a condition, and `loop` none.
    Loop(Option<Name>, Option<Node>, Node),
    For(Option<Name>, Pattern, Node, Node),
    Break(Option<Name>, Option<Node>),
    Continue(Option<Name>),
    Return(Option<Node>),
    /// With its message.
    Trap(Option<Name>),
    /// Text and placeholders in turn, and the values that those refer to.
    Print(&'static [(Name, Option<Placeholder>)], Vec<Node>),
}

/// `{value:align flags width .precision letter}` in a format, where `letter` is `?`, a radix or nothing.
#[derive(Clone, Copy)]
pub struct Placeholder {
    pub value: usize,
    pub align: Name,
    pub flags: Name,
    pub width: Option<usize>,
    pub precision: Option<usize>,
    pub letter: Name,
}

/// A closure, with the types that its arguments and its result are coerced to.
pub struct Lambda {
    pub parameters: Vec<(Pattern, TypeFn)>,
    pub result: TypeFn,
    pub body: Node,
}

pub struct Range {
    pub start: Option<Node>,
    pub end: Option<Node>,
    pub is_inclusive: bool,
}

pub enum Pattern {
    Any,
    Bind(Name, Box<Pattern>),
    /// Both ends are included.
    Between(Option<i128>, Option<i128>),
    /// A named constant.
    Equal(Literal),
    Either(Vec<Pattern>),
    Deref(Box<Pattern>),
    /// Of a struct, a tuple, an array or the variant with this name. Positions are written as names.
    Members(Name, Vec<(Name, Pattern)>),
    /// `[]`.
    Empty,
}
