//! The binary interface between launchers and generated code.
//!
//! Arguments travel in one block of bytes: a [`Frame`], then each parameter at the next multiple of its
//! alignment. A pointer is one `u64`; an array or a buffer is two, the address and the number of elements; a value
//! has its C layout, and takes no room if its size is 0. Non-null addresses are multiples of [`BUFFER_ALIGN`].
//!
//! A GPU kernel declares every field of the frame and every part of a parameter as a parameter of its own, so the
//! block is its argument buffer as it stands. A block has `ceil(local / width)` threads along x and y, and
//! `local * groups_per_block` along z.

/// The alignment of every buffer and of CPU scratch memory.
pub const BUFFER_ALIGN: u64 = 64;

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

/// A CPU kernel. One call runs the group `(x, y, z)`, with scratch memory that no other running group has.
pub type GroupFn = unsafe extern "C" fn(arguments: *const u8, scratch: *mut u8, x: u64, y: u64, z: u64);
