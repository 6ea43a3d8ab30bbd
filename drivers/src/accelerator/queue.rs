//! The dispatches of one `compute`.

use super::Accelerator;
use hat_runtime::{Arg, Kernel, NDRange, Result};
use hat_rust::Call;

/// Launches that run in order. On a GPU the host does not wait between them, so a fault may be reported by a later
/// call, at the latest by [`Accelerator::compute`].
pub struct Queue<'a> {
    pub(super) accelerator: &'a Accelerator,
    pub(super) launches: hat_runtime::Queue<'a>,
}

impl Queue<'_> {
    /// Adds a launch of a Rust kernel, and compiles the kernel if this is its first.
    pub fn run(&mut self, range: impl Into<NDRange>, mut call: Call) -> Result<()> {
        let kernel = self.accelerator.kernel(&call)?;
        self.launches.dispatch(&kernel, range, &mut call.args)
    }

    /// Adds a launch of a kernel that was loaded at run time, and checks its arguments.
    pub fn dispatch(&mut self, kernel: &Kernel, range: impl Into<NDRange>, args: &mut [Arg]) -> Result<()> {
        self.launches.dispatch(kernel, range, args)
    }
}
