//! Analyses and passes on the `hat` dialect.

mod expand_math;
mod formula;
mod legalize_bf16;
mod target;

use hat_dialect::Pass;
pub use target::{Isa, Target, UnknownArch};

/// Every pass of this crate, in pipeline order.
#[rustfmt::skip]
pub static PASSES: &[&Pass] = &[
    &expand_math::PASS,
    &legalize_bf16::PASS,
];

/// Makes the passes known by name. Calling it again does nothing.
pub fn register() {
    for pass in PASSES {
        pass.register().expect("our passes have names of their own");
    }
}
