//! `hat-opt`, with our pass.

fn main() -> std::process::ExitCode {
    hat::cli::opt_main(&[&custom_pass::PASS])
}
