//! Types. They have C layout.

use std::rc::Rc;

use crate::Scalar;

/// An address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Space {
    Thread,
    Threadgroup,
    Device,
    Constant,
}

impl Space {
    /// The keyword in the IR.
    pub fn name(self) -> &'static str {
        match self {
            Self::Thread => "thread",
            Self::Threadgroup => "threadgroup",
            Self::Device => "device",
            Self::Constant => "constant",
        }
    }
}

/// A position in [`Program::structs`](crate::Program::structs).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StructId(pub usize);

/// The definition of a struct or tuple. It may contain itself behind a reference only.
#[derive(Clone, Debug)]
pub struct Struct {
    /// Distinct within the program.
    pub name: String,
    /// Names and types, in memory order.
    pub fields: Vec<(String, Type)>,
}

/// How a reference is subscripted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reference {
    /// One object.
    Pointer,
    /// A start and a length.
    Slice,
    /// A slice and a width.
    View2d,
    /// This header, and then an array.
    Buffer(StructId),
}

/// The type of an expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// No value. Nothing is stored or passed with this type.
    Unit,
    /// One number or truth value.
    Scalar(Scalar),
    /// A small vector with this many lanes.
    Vector(Scalar, u8),
    /// A small matrix with this many rows and columns. It is an array of vectors that a front end tells apart.
    Matrix(Scalar, u8, u8),
    /// A scalar that the front end tells apart by name, such as an enum.
    Newtype(Rc<str>, Scalar),
    /// An array value.
    Array(Rc<Type>, u64),
    /// A struct value.
    Struct(StructId),
    /// A reference to elements of this type.
    Reference(Reference, Rc<Type>, Space),
}

impl Type {
    /// The type of conditions.
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);

    /// A pointer to this type.
    pub fn pointer(&self, space: Space) -> Self {
        Self::Reference(Reference::Pointer, Rc::new(self.clone()), space)
    }

    /// A slice of this type.
    pub fn slice(&self, space: Space) -> Self {
        Self::Reference(Reference::Slice, Rc::new(self.clone()), space)
    }

    /// What a scalar, a newtype or each lane of a vector holds.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) | Self::Newtype(_, scalar) => Some(*scalar),
            _ => None,
        }
    }

    /// The number of lanes of a vector.
    pub fn lanes(&self) -> Option<u8> {
        match self {
            Self::Vector(_, lanes) => Some(*lanes),
            _ => None,
        }
    }

    /// A vector with as many lanes if this is a vector, and else the scalar.
    pub fn with_scalar(&self, scalar: Scalar) -> Self {
        self.lanes().map_or(Self::Scalar(scalar), |lanes| Self::Vector(scalar, lanes))
    }

    /// The element of an array, a vector or a reference, or the row of a matrix.
    pub fn element(&self) -> Option<Self> {
        match self {
            Self::Vector(scalar, _) => Some(Self::Scalar(*scalar)),
            Self::Matrix(scalar, _, columns) => Some(Self::Vector(*scalar, *columns)),
            Self::Array(element, _) | Self::Reference(_, element, _) => Some(Self::clone(element)),
            _ => None,
        }
    }

    /// The address space of a reference.
    pub fn space(&self) -> Option<Space> {
        match self {
            Self::Reference(_, _, space) => Some(*space),
            _ => None,
        }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}
