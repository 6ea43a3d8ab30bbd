//! `hat-promote-memory`: moves data to the cheapest memory that can hold it.
//!
//! Thread variables become SSA values, unless their address is passed on or they are indexed by a variable. Each
//! reference parameter gets its `hat.access`, by which buffers that are never written take the read-only path.

mod access;
mod registers;

use crate::level::flat_functions;
use crate::rewrite::simplify;
use hat_dialect::{Function, Pass};

pub static PASS: Pass = Pass {
    name: "hat-promote-memory",
    summary: "Promote thread variables to SSA values, and mark buffers that are never written",
    options: &[],
    run: |root, _| flat_functions(root).map(|functions| functions.into_iter().for_each(promote)),
};

pub fn promote(function: Function) {
    // Promoting a variable that holds a pointer may free the variable that it points to.
    loop {
        simplify::fold(function);
        if !registers::promote(function) {
            break;
        }
    }
    if let Some(entry) = function.as_kernel() {
        access::record(entry);
    }
}
