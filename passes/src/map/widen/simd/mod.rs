//! For targets whose lanes share a register: accesses that shuffles and transpositions combine.

pub mod interleave;
pub mod lockstep;
pub mod neighbours;
pub mod prefetches;
pub mod row_walks;
pub mod transpose;
pub mod windows;
