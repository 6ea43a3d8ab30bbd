//! Tests that need no MLIR. What programs compute is tested in `test/frontends/wsl`.

mod diagnostics;
mod emitted;
mod limits;
mod mutation;
mod rules;
#[path = "../../../tree/tests/support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};

fn compile(source: &str) -> Result<String, hat_wsl::Errors> {
    hat_wsl::compile(source.as_bytes(), "k.wsl", &[])
}

/// The paths and texts of the WSL files in a folder of the repository.
fn sources(folder: &str) -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder);
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "wsl"));
    paths.sort();
    assert!(!paths.is_empty());
    paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}
