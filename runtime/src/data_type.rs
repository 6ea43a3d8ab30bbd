//! The types of data that the host and a kernel exchange. They have C layout on every target.

use std::fmt;

/// A number or a truth value. `Bool` is one byte: any value but zero is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
#[doc(hidden)]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    BF16,
    F32,
    F64,
}

impl Scalar {
    /// The size in bytes, which is also the alignment.
    pub fn size(self) -> u64 {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::BF16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

/// A value without references. Small vectors are arrays.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub enum DataType {
    /// One scalar.
    Scalar(Scalar),
    /// An element type and a count.
    Array(Box<DataType>, u64),
    /// A name and the fields in order. An empty struct has size 0.
    Struct(String, Vec<Field>),
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct Field {
    /// The name in the source.
    pub name: String,
    /// Bytes from the start of the struct.
    pub offset: u64,
    /// The member's type.
    pub ty: DataType,
}

impl DataType {
    /// The size in bytes, with trailing padding.
    pub fn size(&self) -> u64 {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(element, count) => element.size() * count,
            Self::Struct(_, fields) => {
                fields.last().map_or(0, |last| last.offset + last.ty.size()).next_multiple_of(self.align())
            }
        }
    }

    /// The alignment in bytes.
    pub fn align(&self) -> u64 {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(element, _) => element.align(),
            Self::Struct(_, fields) => fields.iter().map(|field| field.ty.align()).max().unwrap_or(1),
        }
    }

    /// Whether the two have the same scalars at the same offsets, nested alike. Names do not count.
    pub fn same_layout(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Scalar(a), Self::Scalar(b)) => a == b,
            (Self::Array(a, m), Self::Array(b, n)) => m == n && a.same_layout(b),
            (Self::Struct(_, a), Self::Struct(_, b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.offset == b.offset && a.ty.same_layout(&b.ty))
            }
            _ => false,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Array(element, count) => write!(f, "[{element}; {count}]"),
            Self::Struct(name, fields) => {
                let fields: Vec<_> = fields.iter().map(|field| format!("{}: {}", field.name, field.ty)).collect();
                write!(f, "{name}{}{{ {} }}", if name.is_empty() { "" } else { " " }, fields.join(", "))
            }
        }
    }
}
