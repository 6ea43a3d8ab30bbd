//! The command line for kernel authors.

fn main() -> std::process::ExitCode {
    hat::cli::main(&[])
}
