//! The binary interface between launchers and generated code.
//!
//! Arguments travel in one block of bytes: a [`Frame`], then each parameter at the next multiple of its
//! alignment. A pointer is one `u64`; an array or a buffer is two, the address and the number of elements; a value
//! has its C layout, and takes no room if its size is 0. Non-null addresses are multiples of the alignment of their
//! elements, and of [`Program::alignment`](crate::Program::alignment).
//!
//! A GPU kernel declares every field of the frame and every part of a parameter as a parameter of its own, so the
//! block is its argument buffer as it stands. A block has `ceil(local / width)` threads along x and y, and
//! `local * groups_per_block` along z.

/// The alignment of every buffer that the runtime allocates, and of CPU scratch memory.
pub const BUFFER_ALIGN: u64 = 64;
/// The alignment of buffers that all but the general variant count on, on a GPU.
pub const WIDE_ALIGN: u64 = 16;

/// The start of the argument block.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    /// The address of a zeroed [`FaultRecord`] in the device's memory.
    pub fault: u64,
    /// The requested work-items.
    pub global_size: [u64; 3],
    /// Work-items per group.
    pub local_size: [u64; 3],
    /// Groups in the whole launch: `ceil(global_size / local_size)`.
    pub num_groups: [u64; 3],
    /// GPU: the first group of this part of a grid that was split to fit the hardware. Along x it is 0 in the fast
    /// variant.
    ///
    /// CPU: the first word is 1 if no other thread uses the memory given for the [`Accumulator`]s of integers, and
    /// otherwise 0. The second says the same of those of floats.
    pub group_offset: [u64; 3],
}

/// The first fault of a launch. The thread that changes `site` from 0 fills in the rest.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FaultRecord {
    /// One more than the position in [`Program::fault_sites`](crate::Program::fault_sites).
    pub site: u64,
    /// The index, for an index fault.
    pub index: i64,
    /// The length, for an index fault.
    pub length: u64,
    /// The global id of the work-item.
    pub work_item: [u64; 3],
}

/// A parameter whose memory a CPU kernel uses only for atomics of one kind, without looking at their results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Accumulator {
    /// Its position. It is a pointer or an array.
    pub param: usize,
    /// What the atomics do.
    pub combination: Combination,
}

/// An operation on 32-bit integers whose order and grouping do not matter, or the addition of floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Combination {
    Add,
    And,
    Or,
    Xor,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    /// Its order is free, but partial sums would round as no order does. So these are never made in copies.
    FloatAdd,
}

impl Combination {
    /// The operand that changes nothing.
    pub fn identity(self) -> i32 {
        match self {
            Self::Add | Self::Or | Self::Xor | Self::UnsignedMax => 0,
            Self::And | Self::UnsignedMin => -1,
            Self::SignedMin => i32::MAX,
            Self::SignedMax | Self::FloatAdd => i32::MIN,
        }
    }

    pub(crate) fn apply(self, a: i32, b: i32) -> i32 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::SignedMin => a.min(b),
            Self::SignedMax => a.max(b),
            Self::UnsignedMin => (a as u32).min(b as u32) as i32,
            Self::UnsignedMax => (a as u32).max(b as u32) as i32,
            Self::FloatAdd => unreachable!("sums of floats have no copies"),
        }
    }
}

/// A CPU kernel. One call runs the group `(x, y, z)`, with scratch memory that no other running group has.
pub type GroupFn = unsafe extern "C" fn(arguments: *const u8, scratch: *mut u8, x: u64, y: u64, z: u64);
