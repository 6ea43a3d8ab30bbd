//! A code object is a shared library, so it needs a linker.

use hat_dialect::Diagnostics;
use std::env;
use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::Command;

/// The linkers to try: the one that the user names, or else those on `PATH` and that of the LLVM we were built with.
fn linkers() -> Vec<OsString> {
    let built_with = option_env!("MLIR_SYS_220_PREFIX").map(|prefix| Path::new(prefix).join("bin/ld.lld").into());
    let usual = || ["ld.lld-22".into()].into_iter().chain(built_with).chain(["ld.lld".into()]).collect();
    env::var_os("HAT_LLD").map_or_else(usual, |named| vec![named])
}

pub fn link(object: &[u8]) -> Result<Vec<u8>, Diagnostics> {
    let failed = |error: std::io::Error| Diagnostics::error(format!("cannot link the code object: {error}"));
    // A file without a name is gone however the process ends.
    let mut input = tempfile::tempfile().map_err(failed)?;
    input.write_all(object).map_err(failed)?;
    for linker in linkers() {
        let arguments = ["-shared", "--no-undefined", "-o", "-", "/dev/stdin"];
        match Command::new(linker).args(arguments).stdin(input.try_clone().map_err(failed)?).output() {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(failed(error)),
            Ok(run) if run.status.success() => return Ok(run.stdout),
            Ok(run) => {
                return Err(Diagnostics::error(format!(
                    "ld.lld failed: {}",
                    String::from_utf8_lossy(&run.stderr).trim()
                )));
            }
        }
    }
    Err(Diagnostics::error("code for AMD GPUs needs the linker ld.lld: install lld, or set HAT_LLD to its path"))
}
