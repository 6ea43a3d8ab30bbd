//! What a launcher must know about a kernel. The compiler keeps it in the attributes of the entry function.

use crate::{Axes, DataType, Extras, Specializations};
use serde::{Deserialize, Serialize};
use std::fmt;

/// The largest buffer length (in elements) and global size (per axis) that [`Variant::Fast`] code accepts.
///
/// Below it, a 32-bit subscript that is in range has not wrapped, and nor has one within 2^20 of it.
#[doc(hidden)]
pub const SMALL_LIMIT: u64 = (1 << 31) - (1 << 20);

/// Which launches a compiled kernel is good for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[doc(hidden)]
pub enum Variant {
    /// No buffer that the kernel writes overlaps another, and no length or global size exceeds [`SMALL_LIMIT`]. On a GPU,
    /// buffers are [aligned](crate::abi::WIDE_ALIGN).
    Fast,
    /// The same, without [`Axes`] of its own. Launchers ask for it where those of the fast variant do not suit. Its
    /// contract and its IR say `Fast`.
    Literal,
    /// As the fast variant, with a schedule for few work-items. Its contract and its IR also say `Fast`.
    Small,
    /// Any launch.
    General,
}

/// Who decides how work-items form groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Grouping {
    /// The kernel observes groups, so the local size of the launch holds and must divide the global size.
    Observed,
    /// The launcher decides, in multiples of the width. The last group on an axis may be cut short.
    Free,
    /// Groups have the compiler's `group_shape` and all run whole. The kernel guards against the excess itself.
    Padded,
}

/// What a kernel needs of the size of its groups, for their subgroups.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[doc(hidden)]
pub enum Subgroups {
    /// It uses none.
    #[default]
    None,
    /// A group is whole subgroups.
    InGroup,
    /// So is each of its rows.
    InRow,
}

/// What a kernel may do with the memory behind a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[doc(hidden)]
pub enum Access {
    None,
    Read,
    Write,
    ReadWrite,
}

impl Access {
    /// Whether the kernel may change the memory.
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::ReadWrite)
    }
}

/// How a parameter is passed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum ParamKind {
    /// By value.
    Value(DataType),
    /// The address of one object, or null.
    Pointer(DataType),
    /// The address and length of an array, or null with length 0.
    Array(DataType),
    /// One allocation with a header struct and then, at the next multiple of the element's alignment, an array.
    Buffer {
        /// The struct at the start.
        header: DataType,
        /// The type of the array's elements.
        element: DataType,
    },
}

impl fmt::Display for ParamKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(ty) => write!(f, "a value of type {ty}"),
            Self::Pointer(ty) => write!(f, "a pointer to {ty}"),
            Self::Array(ty) => write!(f, "an array of {ty}"),
            Self::Buffer { header, element } => write!(f, "an array of {element} with the header {header}"),
        }
    }
}

/// A parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Param {
    /// The name in the source, or the position if there is none.
    pub name: String,
    /// How it is passed.
    pub kind: ParamKind,
    /// What the kernel may do through it.
    pub access: Access,
    /// The longest array whose length fits every type through which the kernel reads it.
    pub max_length: u64,
}

/// The terms on which a kernel is launched.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Contract {
    /// The kernel's name in the source.
    pub name: String,
    /// The parameters in order.
    pub params: Vec<Param>,
    /// A plain function: exactly one work-item runs it.
    pub once: bool,
    /// How many of the last parameters are pointers that receive a plain function's results.
    pub results: usize,
    /// The local size that the source declares. A launch may not give another.
    pub local_size: Option<[u32; 3]>,
    /// Who decides on groups.
    pub grouping: Grouping,
    /// Work-items per group as the compiler chose them. A GPU kernel that does not observe groups has one.
    pub group_shape: Option<[u32; 3]>,
    /// Work-items per thread along x and y.
    pub width: [u32; 2],
    /// Groups that are neighbours along x and share one GPU block. Above 1 only for groups of depth 1.
    pub groups_per_block: u32,
    /// The largest global size per axis whose ids and sizes fit the types through which the kernel reads them.
    pub max_global: [u64; 3],
    /// The launches that the code is good for.
    pub variant: Variant,
    /// A local size must divide the global size, even if groups are not observed: the source observes them.
    pub whole_groups: bool,
    /// What a local size must be a multiple of.
    pub subgroups: Subgroups,
    /// The launch that runs, if it is not the one that is asked for. Only `local_size`, `max_global` and
    /// `whole_groups` are then about the latter.
    pub axes: Option<Axes>,
    /// A launch that runs at most this many work-items is for [`Variant::Small`].
    pub small_launch: Option<u64>,
    /// The launches that should get code for their arguments, where there is a compiler.
    pub specializations: Option<Specializations>,
    /// What most kernels have none of.
    pub extras: Extras,
}
