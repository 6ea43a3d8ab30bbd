//! MLIR's language server with the `hat` dialect.

fn main() -> std::process::ExitCode {
    hat::cli::lsp_main()
}
