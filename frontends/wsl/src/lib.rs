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
mod lex;
mod limits;
mod parse;
mod source;

pub use errors::{Error, Errors};
pub use source::decode;

use errors::Problem;
use source::Span;

/// Translates a source file. `file_name` appears in locations and messages, and each of `defines` is the name of a
/// top-level constant and an expression that replaces its value.
pub fn compile(source: &[u8], file_name: &str, defines: &[(String, String)]) -> Result<String, Errors> {
    compile_text(&decode(source), file_name, defines)
}

/// As [`compile`], for what [`decode`] gave.
pub fn compile_text(text: &str, file_name: &str, defines: &[(String, String)]) -> Result<String, Errors> {
    let refuse = |message| Errors::new(vec![Problem::new(message, Span::NONE)], "", file_name);
    if text.len() > limits::FILE_BYTES {
        return Err(refuse(format!("the file has {} bytes; the limit is {}", text.len(), limits::FILE_BYTES)));
    }
    let work = || translate(text, file_name, defines).map_err(|problems| Errors::new(problems, text, file_name));
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| refuse(format!("cannot reserve the compiler's stack: {error}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn translate(text: &str, file_name: &str, defines: &[(String, String)]) -> Result<String, Vec<Problem>> {
    let mut problems = Vec::new();
    let file = parse::file(text, &mut problems);
    // The rest of a program that uses an unsupported feature would only repeat that in other words.
    if file.is_abandoned {
        return Err(problems);
    }
    let mut program = check::program(&file, defines, &mut problems);
    if !problems.is_empty() {
        return Err(problems);
    }
    program.files.push(file_name.into());
    hat_tree::emit(program).map_err(|error| vec![Problem::new(error.to_string(), Span::at(error.at, text))])
}
