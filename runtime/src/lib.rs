//! Launches compiled `hat` kernels. This crate does not link LLVM.
//!
//! A [`Kernel`] comes from a [`Bundle`] or from the compiler, belongs to a [`Device`], and is launched over an
//! [`NDRange`] with one [`Arg`] per parameter. Buffers belong to no device: their contents follow the launches.
#![warn(missing_docs)]

#[doc(hidden)]
pub mod abi;
mod argument;
mod axes;
mod borrowed;
mod buffer;
mod bundle;
mod contract;
mod copies;
mod cpu;
mod data;
mod data_type;
mod device;
mod error;
mod extras;
mod geometry;
mod gpu;
mod kernel;
mod memory;
mod niche;
mod print;
mod program;
mod queue;
mod raw_buffer;
mod schema;
mod snapshot;

pub use argument::{Arg, Value};
pub use axes::{Axes, Formula, Formulas, Input, Operator, Origin, Specializations};
pub use borrowed::{Loan, Part};
pub use buffer::{Buffer, Buffer2D, HeaderBuffer};
pub use bundle::Bundle;
pub use contract::{Access, Contract, Grouping, Param, ParamKind, SMALL_LIMIT, Subgroups, Variant};
pub use copies::Copies;
#[doc(hidden)]
pub use cpu::runner;
pub use data::Data;
pub use data_type::{DataType, Field, Scalar};
pub use device::{Device, Transfers};
pub use error::{Error, Fault, Result};
pub use extras::Extras;
pub use geometry::{Geometry, MAX_GROUP, MAX_LOCAL_SIZE, NDRange, SUBGROUP};
pub use half::{bf16, f16};
pub use kernel::{Executable, Kernel, Resources};
pub use niche::{Niche, SizeClass};
pub use print::{Format, Log, Printed, Transcript};
pub use program::{FaultKind, FaultSite, MAX_DECLARED_BYTES, Platform, Program};
pub use queue::Queue;
pub use raw_buffer::RawBuffer;
pub use schema::{Schema, SchemaArray, SchemaBuffer};
pub use snapshot::Snapshot;

/// Locks a mutex whose data is valid at every step, so that a panic elsewhere does not matter.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
