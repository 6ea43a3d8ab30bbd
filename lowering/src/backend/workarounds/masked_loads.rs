//! Keeps each masked load in its place.
//!
//! If only a select under the same mask uses such a load, LLVM 22's `instcombine` makes one load of the two, in the
//! place of the select and so past any store in between. A `freeze` keeps them apart while it optimises.

use super::edit::{calls, operand};
use inkwell::module::Module;
use inkwell::values::BasicValue;

/// A load under a constant mask stays free to become a plain one. A select under such a mask becomes a shuffle first.
pub fn pin(module: &Module) {
    let loads = calls(module, "llvm.masked.load.").into_iter();
    loads.filter(|&load| !operand(load, 1).is_const()).for_each(super::pin);
}
