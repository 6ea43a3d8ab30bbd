//! Launches compiled `hat` kernels. This crate does not link LLVM.

pub mod abi;
mod contract;
mod data_type;
mod program;

pub use contract::{Access, Contract, Grouping, Param, ParamKind, SMALL_LIMIT, Variant};
pub use data_type::{DataType, Field, Scalar};
pub use program::{FaultKind, FaultSite, Platform, Program};
