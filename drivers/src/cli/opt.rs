//! `hat-opt`.

use super::Failure;
use super::output::{OutputFile, to_stderr};
use crate::place::Place;
use crate::tool;
use std::ffi::{OsStr, OsString};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Gives the exit status.
pub(super) fn execute(mut arguments: Vec<OsString>) -> Result<u8, Failure> {
    let is_statistics = |word: &mut OsString| *word == "--mlir-pass-statistics" || *word == "-mlir-pass-statistics";
    let wants_statistics = arguments.extract_if(.., is_statistics).count() > 0;
    let wsl = arguments.iter().map(|word| word.to_string_lossy().into_owned()).find(|word| word.ends_with(".wsl"));
    let status = run(arguments)?;
    if let Some(file) = wsl.filter(|_| status != 0) {
        let (opt, compile) = (tool::opt_name(), tool::command([&*tool::name(), "compile", &file]));
        to_stderr(&format!("note: {opt} reads MLIR; for WSL, use: {compile} | {opt}"));
    }
    if wants_statistics && status == 0 {
        print_statistics();
    }
    Ok(status)
}

fn print_statistics() {
    to_stderr("Pass statistics");
    for (pass, counters) in hat_dialect::statistics() {
        to_stderr(pass);
        counters.into_iter().for_each(|(name, count)| to_stderr(&format!("{count:>8} {name}")));
    }
}

/// `mlir-opt` deletes its output after an error, so it is not given a file that exists.
fn run(mut arguments: Vec<OsString>) -> Result<u8, Failure> {
    let output = find_output(&arguments);
    if output.is_none() {
        end_quietly_at_closed_pipe();
    }
    let Some((position, flag, path)) = output.filter(|(.., path)| path.is_file()) else {
        return Ok(hat_dialect::opt_main(arguments));
    };
    OutputFile::check(&path)?;
    let unstaged = |error| format!("cannot use a temporary file for {}: {error}", path.display());
    // A file without a name is gone however the process ends.
    let mut staged = tempfile::tempfile().map_err(unstaged)?;
    arguments[position] = format!("{flag}/proc/self/fd/{}", staged.as_raw_fd()).into();
    let status = hat_dialect::opt_main(arguments);
    if status == 0 && staged.metadata().map_err(unstaged)?.len() > 0 {
        let mut file = OutputFile::create(&path)?;
        file.write(|out| std::io::copy(&mut staged, out).map(drop))?;
        file.commit()?;
    }
    Ok(status)
}

/// LLVM calls a closed pipe a fatal error. Where errors go down the same pipe that stays so, or they would pass for
/// success.
fn end_quietly_at_closed_pipe() {
    if Place::of(Path::new("/dev/stdout")) != Place::of(Path::new("/dev/stderr")) {
        let _ =
            signal_hook::flag::register_conditional_shutdown(signal_hook::consts::SIGPIPE, 0, Arc::new(true.into()));
    }
}

/// The position of the argument that holds the output's path, what comes before the path in it, and the path.
fn find_output(arguments: &[OsString]) -> Option<(usize, &'static str, PathBuf)> {
    (1..arguments.len()).find_map(|position| {
        let is_separate = arguments[position - 1] == "-o" || arguments[position - 1] == "--o";
        let flags: &[&str] = if is_separate { &[""] } else { &["-o=", "--o="] };
        flags.iter().find_map(|&flag| {
            let path = arguments[position].as_bytes().strip_prefix(flag.as_bytes()).filter(|path| path != b"-")?;
            Some((position, flag, OsStr::from_bytes(path).into()))
        })
    })
}
