//! The interpreter as a target.

use crate::compilation::Compilation;
use hat_runtime::{Error, Executable, Result};

/// Code that runs the kernel level of `compilation` in the interpreter.
pub(crate) fn executable(_compilation: &Compilation) -> Result<Executable> {
    Err(Error::Compile("error: this build has no interpreter".to_owned()))
}
