//! Commands that the user can run to repeat a failure.

use crate::printable;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{env, fs, io};

/// The command line, where a script runs the command inside an interpreter's process.
pub(crate) static SCRIPT: OnceLock<Vec<OsString>> = OnceLock::new();

/// The command line.
pub(crate) fn words() -> Vec<OsString> {
    SCRIPT.get().cloned().unwrap_or_else(|| env::args_os().collect())
}

/// The file that starts this command again.
pub(crate) fn program() -> io::Result<PathBuf> {
    SCRIPT.get().and_then(|words| words.first()).map_or_else(env::current_exe, std::path::absolute)
}

/// What `hat` is called in this installation. A crate with passes of its own has `NAME` beside `NAME-opt`.
pub(crate) fn name() -> String {
    let own = || {
        let program = program().ok()?;
        let name = program.file_name()?.to_str()?;
        let name = name.strip_suffix("-opt").unwrap_or(name);
        program.with_file_name(format!("{name}-opt")).is_file().then(|| name.to_owned())
    };
    own().unwrap_or_else(|| "hat".to_owned())
}

/// What `hat-opt` is called in this installation.
pub(crate) fn opt_name() -> String {
    format!("{}-opt", name())
}

/// Words as a shell command that passes them on unchanged.
pub(crate) fn command<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let quote = |word: &str| match word.chars().all(|c| c.is_ascii_alphanumeric() || "-_=+,./:@%".contains(c)) {
        true if !word.is_empty() => word.to_owned(),
        _ if printable::line(word) != word => {
            format!("$'{}'", word.as_bytes().escape_ascii())
        }
        _ => format!("'{}'", word.replace('\'', r"'\''")),
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// Saves the reproducer of a panic, and says how to run it. Shrinking repeats a panic hundreds of times, so each pass
/// has one file, with the latest.
pub(crate) fn keep_reproducer(pass: &str, text: &str) -> String {
    static FILES: Mutex<BTreeMap<String, PathBuf>> = Mutex::new(BTreeMap::new());
    let mut files = FILES.lock().unwrap_or_else(PoisonError::into_inner);
    let mut save = || -> io::Result<PathBuf> {
        if !files.contains_key(pass) {
            let (_, path) = tempfile::Builder::new().prefix("hat-reproducer-").suffix(".mlir").tempfile()?.keep()?;
            files.insert(pass.to_owned(), path);
        }
        fs::write(&files[pass], text).map(|()| files[pass].clone())
    };
    match save() {
        Ok(path) => format!("reproduce: {}", command([&*opt_name(), &path.to_string_lossy(), "--run-reproducer"])),
        Err(error) => format!("cannot save a reproducer: {error}"),
    }
}
