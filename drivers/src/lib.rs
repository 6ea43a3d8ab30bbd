//! A compiler for compute kernels that gives the same bits on CPUs and GPUs.
//!
//! An [`Accelerator`] compiles kernels and launches them over an [`NDRange`], on [`Buffer`]s that move between the
//! host and the device only when they must.
//!
//! A kernel is a marked Rust function, as `docs/rust.md` describes, or WSL or MLIR that is loaded at run time:
//!
//! ```
//! use hat::{Accelerator, Buffer, Options, Source};
//!
//! let accelerator = Accelerator::new()?;
//! let source = Source::wsl("square.wsl", "compute void square(device int[] a) { a[gix()] *= a[gix()]; }");
//! let square = accelerator.load(&source, &Options::default())?;
//! let mut values = Buffer::from_slice(&[1, 2, 3])?;
//! accelerator.compute(|queue| queue.dispatch(&square, 3, &mut [(&mut values).into()]))?;
//! assert_eq!(values.read()?, [1, 4, 9]);
//! # Ok::<(), hat::Error>(())
//! ```
//!
//! Passes of your own use [`ir`], [`level`] and [`analysis`], and get their tools from [`cli`].
#![warn(missing_docs)]

mod accelerator;
mod cache;
pub mod cli;
mod compilation;
mod engine;
mod interpret;
mod numbers;
mod options;
mod pass_list;
mod place;
mod printable;
mod render;
mod source;
mod tool;
mod tune;

pub use accelerator::{Accelerator, Queue};
#[doc(inline)]
pub use hat_dialect as ir;
#[doc(inline)]
pub use hat_passes::{Isa, Target, UnknownArch, analysis, level};
pub use hat_runtime as runtime;
pub use hat_runtime::{
    Arg, Buffer, Buffer2D, Data, Error, Fault, FaultKind, HeaderBuffer, Kernel, NDRange, Part, Result, SchemaBuffer,
    Transfers, bf16, data_struct, f16,
};
#[doc(hidden)]
pub use hat_rust::reflect;
pub use hat_rust::{AtomicInteger, AtomicNumber, Call, Holds, Local, Vec2, Vec3, Vec4, View2D, device, kernel};
pub use hat_rust::{WaveFactor, WaveInteger, WaveMatrix, WaveNumber, WaveValue};
pub use options::Options;
pub use source::Source;
pub use tune::{Search, Trial, Tuning};

/// Locks a mutex whose data is valid at every step, so that a panic elsewhere does not matter.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// What kernels and their hosts need most.
pub mod prelude {
    pub use crate::Accelerator;
    pub use hat_rust::prelude::*;
}

/// Has the tests compile the Rust in these pages.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/writing-a-pass.md")]
struct Manual;
