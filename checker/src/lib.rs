//! Runs kernels without machine code, finds what is wrong with them, and names the pass that breaks one.
//!
//! An [`Interpreter`] runs a module at any level above the LLVM dialect and gives a [`Report`]. A [`Baseline`] holds
//! what a kernel does as written, for comparing with its later forms. A [`Case`] is a random kernel to try that on.
//!
//! This crate is internal. Depend on `hat`, which exports the parts that later releases keep.
#![warn(missing_docs)]

mod blame;
mod generate;
mod interpreter;
mod orders;
mod planted;
mod reduce;
mod report;
mod trial;

pub use blame::{Baseline, Change, Culprit};
pub use generate::Case;
pub use interpreter::{Counts, DEFAULT_STEP_LIMIT, Interpreter, Profile};
pub use planted::register_planted_faults;
pub use reduce::{reduce, weight};
pub use report::{Event, Finding, MOST_FINDINGS, Order, OrderDependence, Report, Site, WorkItem};
pub use trial::{Comparison, Trial};
