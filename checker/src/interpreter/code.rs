//! The decoded form of a kernel: instructions over one file of 64-bit registers per thread.
//!
//! A value takes one register per scalar in it. A pointer or base is one [`Address`](super::memory::Address); an
//! array reference or buffer adds a length, and a 2-D view a width. Nothing recurses, so every value of every function
//! has registers of its own.

use super::float::Float;
use super::number::{Binary, Unary};
use crate::report::{Cause, Site};
use hat_runtime::FaultKind;

/// The position of a register.
pub(crate) type Reg = u32;

/// The position of an instruction.
pub(crate) type Label = u32;

/// The registers that hold a thread's place in the launch, three to a kind.
#[derive(Clone, Copy)]
pub(crate) enum Coordinate {
    GlobalId,
    GlobalSize,
    LocalId,
    LocalSize,
    GroupId,
    NumGroups,
}

impl Coordinate {
    /// The position in the group, counted along x first.
    pub(crate) const FLAT: Reg = 18;
    pub(crate) const REGISTERS: Reg = 19;

    pub(crate) fn register(self, axis: usize) -> Reg {
        self as Reg * 3 + axis as Reg
    }
}

/// An operand that has either a register per lane or one for all lanes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lanes {
    pub(crate) first: Reg,
    pub(crate) varies: bool,
}

impl Lanes {
    pub(crate) fn uniform(first: Reg) -> Self {
        Self { first, varies: false }
    }

    #[inline]
    pub(crate) fn at(self, lane: u32) -> Reg {
        if self.varies { self.first + lane } else { self.first }
    }
}

/// The memory that an access touches: for each lane in the mask, `size` bytes at `base + offset + lane * stride`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub(crate) base: Lanes,
    pub(crate) offset: Lanes,
    pub(crate) mask: Option<Reg>,
    pub(crate) lanes: u32,
    pub(crate) size: u8,
    pub(crate) stride: u8,
    /// What `base + offset` must be a multiple of.
    pub(crate) align: u32,
}

/// How an atomic operation combines the old value with its operand.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Update {
    Combine(Binary),
    Exchange,
    CompareExchange { expected: Reg },
}

#[derive(Clone, Debug)]
pub(crate) enum Instruction {
    Copy {
        to: Reg,
        from: Lanes,
        lanes: u32,
    },
    Unary {
        op: Unary,
        to: Reg,
        a: Reg,
        lanes: u32,
    },
    Binary {
        op: Binary,
        to: Reg,
        a: Reg,
        b: Reg,
        lanes: u32,
    },
    Fma {
        float: Float,
        to: Reg,
        a: Reg,
        b: Reg,
        c: Reg,
        lanes: u32,
    },
    Select {
        to: Reg,
        condition: Lanes,
        a: Reg,
        b: Reg,
        lanes: u32,
    },
    /// Runs one of [`Code::customs`].
    Custom {
        position: u32,
        lanes: u32,
    },
    /// Regroups the bits of lanes of one width into `lanes` of another, the first lane lowest.
    Repack {
        to: Reg,
        to_bits: u8,
        from: Reg,
        from_bits: u8,
        lanes: u32,
    },
    /// Copies lane `index` of `from`.
    ExtractAt {
        to: Reg,
        from: Reg,
        index: Reg,
        lanes: u32,
    },
    /// Overwrites lane `index` of `to`.
    InsertAt {
        to: Reg,
        from: Reg,
        index: Reg,
        lanes: u32,
    },
    /// Makes a lane poison where `condition` is false.
    PoisonUnless {
        value: Reg,
        condition: Lanes,
        lanes: u32,
        cause: Cause,
    },
    Unreachable,

    Advance {
        to: Reg,
        base: Reg,
        index: Reg,
        scale: u64,
    },
    /// `strict` reports a read of unwritten memory at once. Otherwise it gives poison.
    Read {
        to: Reg,
        place: Place,
        strict: bool,
    },
    Write {
        from: Reg,
        place: Place,
    },
    Update {
        update: Update,
        to: Reg,
        from: Reg,
        place: Place,
        /// Whether anything reads `to`.
        is_used: bool,
    },
    /// Zeroes a thread variable.
    Clear {
        variable: u32,
    },

    /// Faults if a lane is zero. `details` are an index and a length.
    Check {
        kind: FaultKind,
        condition: Reg,
        lanes: u32,
        details: Option<[Reg; 2]>,
    },
    Subscript {
        index: Reg,
        length: Reg,
    },
    Fault {
        kind: FaultKind,
        work_item: [Reg; 3],
        details: Option<[Reg; 2]>,
    },

    Jump {
        target: Label,
    },
    JumpUnless {
        condition: Reg,
        target: Label,
    },
    /// Jumps, and leaves the label of the next instruction in `link`.
    Call {
        target: Label,
        link: Reg,
    },
    Return {
        link: Reg,
    },
    /// Waits for the subgroup, and gathers `lanes` registers of each of its threads.
    Share {
        to: Reg,
        from: Reg,
        lanes: u32,
    },
    Barrier,
    End,
}

/// An op that another crate defines.
pub(crate) struct Custom {
    pub(crate) meaning: hat_dialect::Meaning,
    pub(crate) operands: Vec<Reg>,
    /// Each with the bits that its type has.
    pub(crate) results: Vec<(Reg, u64)>,
}

/// A variable or an allocation.
#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) bytes: usize,
    /// For messages about an array.
    pub(crate) element_size: Option<u64>,
    pub(crate) starts_undefined: bool,
}

/// A decoded kernel. It starts at the first instruction.
#[derive(Default)]
pub(crate) struct Code {
    pub(crate) instructions: Vec<Instruction>,
    /// Per instruction, the position in `sites` of the op that it came from.
    pub(crate) origins: Vec<u32>,
    pub(crate) sites: Vec<Site>,
    /// The threads that a `Share` waits for, or 1 if there is none.
    pub(crate) cohort: u32,
    /// The one `End`.
    pub(crate) end: Label,
    /// The registers before a thread starts: constants, and zeros.
    pub(crate) registers: Vec<u64>,
    /// Per parameter, two registers for an address and a length. A value is read from memory of its own.
    pub(crate) parameters: Vec<Reg>,
    /// The `link` registers. They tell apart the calls that lead to one barrier.
    pub(crate) links: Vec<Reg>,
    pub(crate) thread_variables: Vec<Variable>,
    pub(crate) group_variables: Vec<Variable>,
    /// The contents of each `hat.table`. Their allocations follow those of the arguments.
    pub(crate) tables: Vec<Vec<u8>>,
    pub(crate) customs: Vec<Custom>,
}

impl Code {
    pub(crate) fn site(&self, instruction: Label) -> Site {
        self.sites[self.origins[instruction as usize] as usize].clone()
    }

    pub(crate) fn has_barrier(&self) -> bool {
        self.instructions.iter().any(|instruction| matches!(instruction, Instruction::Barrier))
    }
}
