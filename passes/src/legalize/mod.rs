//! Passes that replace what a target lacks.

pub mod expand_fragments;
pub mod expand_math;
pub mod expand_subgroups;
pub mod halves;
pub mod lower_checks;
pub mod merge_reads;
pub mod pack_bytes;
