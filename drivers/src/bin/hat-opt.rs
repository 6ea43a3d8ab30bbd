//! `mlir-opt` with the `hat` dialect and passes.

fn main() -> std::process::ExitCode {
    hat_lowering::register();
    hat_dialect::opt_main(std::env::args_os()).into()
}
