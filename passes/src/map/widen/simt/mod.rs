//! For targets whose lanes have a register each, and whose wide accesses must be aligned.

pub mod alignment;
pub mod shared_reads;
