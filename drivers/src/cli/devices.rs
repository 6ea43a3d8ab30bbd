//! `hat devices`.

use super::Failure;
use super::output::to_stdout;
use crate::engine::usable;
use hat_runtime::{Error, Platform};

pub(super) fn execute() -> Result<(), Failure> {
    to_stdout(|out| {
        for platform in [Platform::Cuda, Platform::Hip, Platform::Cpu] {
            match usable(platform) {
                Ok(device) => writeln!(out, "{platform:7} usable: {device}")?,
                Err(Error::Unavailable { reason, .. }) => writeln!(out, "{platform:7} not usable: {reason}")?,
                Err(error) => writeln!(out, "{platform:7} not usable: {error}")?,
            }
        }
        writeln!(out, "{:7} usable: the interpreter", "interp")
    })
}
