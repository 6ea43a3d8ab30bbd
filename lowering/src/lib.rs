//! Code generation: from `hat` to the LLVM dialect, then to machine code through inkwell.
//!
//! This crate is internal. Depend on `hat`, which exports the parts that later releases keep.
#![warn(missing_docs)]

mod backend;
mod codegen;
mod convert;
mod failures;
mod interface;
mod jit;

pub use codegen::{Emit, compile, emit};
pub use jit::load;

/// Makes all our passes and pipelines known by name. Calling it again does nothing.
pub fn register() {
    hat_passes::register();
    convert::PASS.register().expect("our passes have names of their own");
}
