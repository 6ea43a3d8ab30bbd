//! Functions, statements, expressions and places. Operands are evaluated from left to right.

use crate::{Scalar, Space, Struct, Type};

/// A position in the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// A position in [`Program::files`].
    pub file: u32,
    /// Counted from 1.
    pub line: u32,
    /// Counted in characters from 1.
    pub column: u32,
}

/// What becomes one IR module.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The names of the source files.
    pub files: Vec<String>,
    /// Every struct that a type names.
    pub structs: Vec<Struct>,
    /// Every function, in any order.
    pub functions: Vec<Function>,
}

/// A position in [`Program::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

/// Who may call a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Other functions.
    Helper,
    /// The host too.
    Exported,
    /// A launch, with this local size if one is given.
    Kernel(Option<[u32; 3]>),
}

/// A function with a body.
#[derive(Clone, Debug)]
pub struct Function {
    /// The symbol, distinct within the program.
    pub name: String,
    /// Who may call it.
    pub role: Role,
    /// The locals that the arguments initialise.
    pub parameters: Vec<Local>,
    /// What it returns. Reaching the end of the body returns zero.
    pub result: Type,
    /// Every parameter, variable and temporary.
    pub locals: Vec<Variable>,
    /// The statements.
    pub body: Vec<Stmt>,
    /// Where it is defined.
    pub at: Location,
}

/// A position in [`Function::locals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Local(pub usize);

/// The description of a local.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The name in the source, if it has one.
    pub name: Option<String>,
    /// What it holds.
    pub ty: Type,
    /// `Thread` or `Threadgroup`.
    pub space: Space,
}

/// Names a block, loop or switch. Distinct within the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub usize);

/// A located statement.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Stmt {
    pub kind: StmtKind,
    pub at: Location,
}

/// What a statement does.
#[derive(Clone, Debug)]
pub enum StmtKind {
    /// Gives a local this value, or else zero, for the rest of the statement list. A local is declared once.
    Declare(Local, Option<Expr>),
    /// Evaluates an expression for its effects.
    Eval(Expr),
    /// Runs the first list if the condition holds, and else the second.
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    /// Statements that `Break` can leave.
    Block(Label, Vec<Stmt>),
    /// Repeats statements.
    Loop(Box<Loop>),
    /// Starts at the arm that matches an integer, and runs on through later arms until a `Break`.
    Switch(Label, Expr, Vec<Arm>),
    /// Leaves an enclosing block, loop or switch.
    Break(Label),
    /// Leaves the body of an enclosing loop.
    Continue(Label),
    /// Leaves the function.
    Return(Option<Expr>),
    /// Ends the launch with a fault, which may have a message.
    Trap(Option<String>),
}

/// A loop.
#[derive(Clone, Debug)]
pub struct Loop {
    /// The target of `Break` and `Continue`.
    pub label: Label,
    /// Locals that are declared just before the loop and that nothing after it reads.
    pub counters: Vec<Local>,
    /// The loop ends when this is false.
    pub condition: Expr,
    /// When the condition is evaluated.
    pub test: Test,
    /// The statements that `Continue` leaves.
    pub body: Vec<Stmt>,
    /// Runs last in each iteration, and does not jump out.
    pub step: Vec<Stmt>,
}

/// When a loop evaluates its condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// Before the body.
    First,
    /// Between the body and the step.
    AfterBody,
}

/// An entry point of a switch.
#[derive(Clone, Debug)]
pub struct Arm {
    /// The bits of the values that start here. No value is in two arms.
    pub values: Vec<u64>,
    /// Whether the values of no arm start here too.
    pub is_default: bool,
    /// The statements, whose declarations end with the arm.
    pub body: Vec<Stmt>,
    /// Where the arm starts.
    pub at: Location,
}

/// A typed and located expression.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub at: Location,
}

/// What an expression computes. Arithmetic works lane by lane on vectors.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// These bits, zero-extended, in every lane. Other types take 0, for zeros and null.
    Constant(u64),
    /// The value in a place.
    Read(Box<Place>),
    /// A pointer to a place that is neither a temporary nor part of a vector.
    Address(Box<Place>),
    /// Stores the value, and gives it.
    Assign(Box<Place>, Box<Expr>),
    /// Reads the place, evaluates the operand, and stores the result of the operator.
    Update(Box<Place>, Binary, Box<Expr>, Gives),
    /// An operator that keeps the type.
    Unary(Unary, Box<Expr>),
    /// An operator on operands of the result's type. A shift count may be of any integer type with as many lanes.
    Binary(Binary, Box<Expr>, Box<Expr>),
    /// Compares numbers lane by lane, or references for equality.
    Compare(Comparison, Box<Expr>, Box<Expr>),
    /// A function of floats of the result's type.
    Math(Math, Vec<Expr>),
    /// Converts numbers: integers wrap, floats round once, float to integer saturates, and `Bool` is "not zero".
    Convert(Box<Expr>),
    /// The same bits as another type.
    Bitcast(Box<Expr>),
    /// Evaluates the condition, and then only one of the others.
    Conditional(Box<[Expr; 3]>),
    /// Evaluates all three, and chooses lane by lane.
    Select(Box<[Expr; 3]>),
    /// Evaluates all, and gives the last.
    Sequence(Vec<Expr>),
    /// Declares locals with these values for the last expression.
    Bind(Vec<(Local, Expr)>, Box<Expr>),
    /// A vector with this scalar in every lane.
    Splat(Box<Expr>),
    /// An array, matrix or struct from its members, or a vector from scalars and shorter vectors.
    Construct(Vec<Expr>),
    /// A slice of a buffer, a 2-D view, the array behind a pointer, or the one object behind it.
    View(Box<Expr>),
    /// A 2-D view of a slice, with this width.
    View2d(Box<Expr>, Box<Expr>),
    /// A part of a slice, from a start and a count of any integer types. Faults unless it lies within.
    Slice(Box<[Expr; 3]>),
    /// The number of elements behind a reference, as any integer type.
    Length(Box<Expr>),
    /// An id or size on axis 0, 1 or 2, as any integer type.
    Geometry(Geometry, u8),
    /// The position in the subgroup, as any integer type.
    LaneId,
    /// Looks at the first operand in all work-items of the subgroup.
    Subgroup(Subgroup, Vec<Expr>),
    /// Waits for the group.
    Barrier,
    /// Takes a pointer, for `CompareExchange` the expected value, and the operand. Gives the old value.
    Atomic(Atomic, Vec<Expr>),
    /// Prints scalars in a [`Format`](crate::Format) that suits them.
    Print(Box<str>, Vec<Expr>),
    /// Calls a function.
    Call(FunctionId, Vec<Expr>),
}

/// Which value an update gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Gives {
    Old,
    New,
}

/// `Not` flips every bit. The counts are of integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Unary {
    Negate,
    Not,
    Abs,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
}

/// Integers wrap, and shift counts are taken modulo 32, or 64 for 64-bit operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Min,
    Max,
}

/// Only `NotEqual` holds for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

/// `Fma` takes three operands; `CopySign`, `Pow` and `Atan2` two; the others one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Math {
    Sqrt,
    Fma,
    CopySign,
    Floor,
    Ceil,
    Trunc,
    RoundEven,
    Exp,
    Exp2,
    Log,
    Log2,
    Log10,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Erf,
    Rsqrt,
    Pow,
    Atan2,
}

impl Math {
    /// The function of one operand that every front end knows by this name.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "sqrt" => Self::Sqrt,
            "rsqrt" => Self::Rsqrt,
            "floor" => Self::Floor,
            "ceil" => Self::Ceil,
            "trunc" => Self::Trunc,
            "exp" => Self::Exp,
            "exp2" => Self::Exp2,
            "log2" => Self::Log2,
            "log10" => Self::Log10,
            "sin" => Self::Sin,
            "cos" => Self::Cos,
            "tan" => Self::Tan,
            "asin" => Self::Asin,
            "acos" => Self::Acos,
            "atan" => Self::Atan,
            "sinh" => Self::Sinh,
            "cosh" => Self::Cosh,
            "tanh" => Self::Tanh,
            _ => return None,
        })
    }
}

/// A work-item's ids and the sizes of its launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Geometry {
    GlobalId,
    GlobalSize,
    LocalId,
    LocalSize,
    GroupId,
    NumGroups,
}

impl Geometry {
    /// What a built-in function such as `gix` or `lsy` gives, and along which axis.
    pub fn named(name: &str) -> Option<(Self, u8)> {
        let (kind, axis @ ("x" | "y" | "z")) = name.split_at_checked(2)? else { return None };
        let geometry = match kind {
            "gi" => Self::GlobalId,
            "gs" => Self::GlobalSize,
            "li" => Self::LocalId,
            "ls" => Self::LocalSize,
            "bi" => Self::GroupId,
            "bs" => Self::NumGroups,
            _ => return None,
        };
        Some((geometry, axis.as_bytes()[0] - b'x'))
    }
}

/// What the work-items of a subgroup do together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subgroup {
    /// The value of the work-item that a second operand, a `U32`, names.
    Read,
    /// All values, by `Add`, `Multiply`, `Min`, `Max`, `And`, `Or` or `Xor`.
    Combine(Binary),
    /// The sum over the work-items before this one.
    PrefixSum,
    /// A `U32` with a bit for the truth value of each work-item.
    Ballot,
    /// The third of three fragments, plus the product of the others.
    MultiplyAdd,
    /// A fragment in which each element is its whole row, by `Add`, `Min` or `Max`.
    AlongRows(Binary),
}

/// An atomic update of an integer of 32 or 64 bits. `Add` also takes an `F32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Atomic {
    Add,
    And,
    Or,
    Xor,
    Min,
    Max,
    Exchange,
    CompareExchange,
}

/// Something that holds a value of a type.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Place {
    pub kind: PlaceKind,
    pub ty: Type,
    pub at: Location,
}

/// How a place is reached. Subscripts are of any integer type, and fault out of range.
#[derive(Clone, Debug)]
pub enum PlaceKind {
    /// A local.
    Local(Local),
    /// The value of an expression. It can only be read.
    Temporary(Expr),
    /// What a pointer points to, or an element of a slice (one subscript) or a 2-D view (two).
    Deref(Expr, Vec<Expr>),
    /// A field of a buffer's header.
    Header(Expr, usize),
    /// A field of a struct.
    Field(Box<Place>, usize),
    /// An element of an array, a row of a matrix or a lane of a vector.
    Element(Box<Place>, Expr),
    /// Two or more lanes of a vector. They are distinct if the place is written.
    Swizzle(Box<Place>, Vec<u8>),
}

impl Expr {
    /// What the expression or each of its lanes holds.
    ///
    /// # Panics
    /// If it holds no numbers or truth values.
    pub fn scalar(&self) -> Scalar {
        self.ty.scalar().expect("the operand is a scalar or a vector")
    }
}
