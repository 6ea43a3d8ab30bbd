//! `mlir-opt` with the `hat` dialect and passes.

fn main() -> std::process::ExitCode {
    hat::cli::opt_main(&[])
}
