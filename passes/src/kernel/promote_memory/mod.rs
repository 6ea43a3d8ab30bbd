//! `hat-promote-memory`: moves data to the cheapest memory that can hold it.
//!
//! Thread variables become SSA values, unless their address is passed on or they are indexed by a variable. Such an
//! array becomes a table if it holds only constants. Each reference parameter gets its `hat.access`, by which buffers that are never written take the read-only path.

mod access;
mod tables;
mod values;

use crate::analysis::stage::work_item_functions;
use crate::rewrite::{registers, simplify};
use crate::step::Step;
use hat_dialect::{Function, Stage};

pub static PASS: Step = Step {
    name: "hat-promote-memory",
    summary: "Promote thread variables to SSA values, and mark buffers that are never written",
    needs: Stage::Flat,
    ends: Some(Stage::Flat),
    run: |root, _| {
        work_item_functions(root).into_iter().for_each(promote);
        Ok(())
    },
    ..Step::PLAIN
};

fn promote(function: Function) {
    // Promoting a variable that holds a pointer may free the variable that it points to.
    loop {
        simplify::fold(function);
        if !(values::resolve(function) | registers::promote(function) || tables::promote(function)) {
            break;
        }
    }
    if let Some(entry) = function.as_kernel() {
        access::record(entry);
    }
}
