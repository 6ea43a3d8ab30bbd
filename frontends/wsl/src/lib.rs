//! The WSL front end: kernel source in, the text of kernel-level `hat` IR out.
//!
//! ```
//! let source = b"compute void twice(device float[] a) { a[gix()] *= 2; }";
//! assert!(hat_wsl::compile(source, "twice.wsl", &[])?.contains("arith.mulf"));
//! # Ok::<(), hat_wsl::Errors>(())
//! ```
//!
//! This crate is internal. Depend on `hat`, which exports the parts that later releases keep.
#![warn(missing_docs)]

mod ast;
mod check;
mod errors;
mod hints;
mod lex;
mod limits;
mod parse;
mod source;

pub use errors::{Error, Errors};
pub use source::decode;

use errors::{Problem, Severity};
use source::Span;

/// Translates a source file. `file_name` appears in locations and messages, and each of `defines` is the name of a
/// top-level constant and an expression that replaces its value.
pub fn compile(source: &[u8], file_name: &str, defines: &[(String, String)]) -> Result<String, Errors> {
    compile_text(&decode(source), file_name, defines)
}

/// As [`compile`], for what [`decode`] gave.
pub fn compile_text(text: &str, file_name: &str, defines: &[(String, String)]) -> Result<String, Errors> {
    guarded(text, file_name, || translate(text, file_name, defines))
}

/// What is valid in a file but probably not meant, ready to be shown. A file with errors has no warnings.
pub fn warnings(text: &str, file_name: &str, defines: &[(String, String)]) -> Option<String> {
    let mut warnings = guarded(text, file_name, || Ok(check(text, defines)?.1)).ok()?;
    (!warnings.is_empty()).then(|| errors::render(&mut warnings, Severity::Warning, text, file_name))
}

/// Works on a text that is within the limit, with the stack that the other limits allow for.
fn guarded<T: Send>(
    text: &str,
    file_name: &str,
    work: impl FnOnce() -> Result<T, Vec<Problem>> + Send,
) -> Result<T, Errors> {
    let refuse = |message| Errors::new(vec![Problem::new(message, Span::NONE)], "", file_name);
    if text.len() > limits::FILE_BYTES {
        return Err(refuse(format!("the file has {} bytes; the limit is {}", text.len(), limits::FILE_BYTES)));
    }
    let work = || work().map_err(|problems| Errors::new(problems, text, file_name));
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| refuse(format!("cannot reserve the compiler's stack: {error}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// The typed tree and the warnings, or else the errors.
fn check(text: &str, defines: &[(String, String)]) -> Result<(hat_tree::Program, Vec<Problem>), Vec<Problem>> {
    let mut problems = Vec::new();
    let file = parse::file(text, &mut problems);
    // The rest of a program that uses an unsupported feature would only repeat that in other words.
    if file.is_abandoned {
        return Err(problems);
    }
    let checked = check::program(&file, defines, &mut problems);
    if problems.is_empty() { Ok(checked) } else { Err(problems) }
}

fn translate(text: &str, file_name: &str, defines: &[(String, String)]) -> Result<String, Vec<Problem>> {
    let (mut program, _) = check(text, defines)?;
    program.files.push(file_name.into());
    hat_tree::emit(program).map_err(|error| vec![Problem::new(error.to_string(), Span::at(error.at, text))])
}
