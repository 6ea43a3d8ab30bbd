//! The Rust front end: marked functions in, the text of kernel-level `hat` IR out. Use it through the crate `hat`.
//!
//! The attributes write code that describes a function with the types in `reflect`. `lower` runs that code when a
//! kernel is first needed, and builds the typed tree.
//!
//! This crate is internal. Depend on `hat`, which exports the parts that later releases keep.
#![warn(missing_docs)]

// The attributes write paths that start with `::hat`.
extern crate self as hat;

mod builtins;
mod call;
mod fragment;
mod lower;
#[doc(hidden)]
pub mod reflect;
mod vector;
mod wave;

pub use builtins::{AtomicInteger, AtomicNumber, Local, View2D};
pub use call::{Call, Holds};
pub use fragment::{WaveFactor, WaveMatrix};
pub use hat_runtime as runtime;
pub use hat_runtime::{Buffer, Buffer2D, Data, NDRange, Result, SchemaBuffer};
pub use hat_rust_macros::{device, kernel};
pub use vector::{Vec2, Vec3, Vec4};
pub use wave::{WaveInteger, WaveNumber, WaveValue};

/// What kernels and their hosts need most.
pub mod prelude {
    pub use crate::builtins::functions::*;
    pub use crate::builtins::{HalfMath, Local, Rsqrt, View2D};
    pub use crate::fragment::WaveMatrix;
    pub use crate::fragment::functions::*;
    pub use crate::vector::aliases::*;
    pub use crate::wave::functions::*;
    pub use crate::{device, kernel};
    pub use hat_runtime::{Buffer, Buffer2D, NDRange, SchemaBuffer, bf16, f16};
}
