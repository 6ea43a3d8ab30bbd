//! `hat`, with our pass.

fn main() -> std::process::ExitCode {
    hat::cli::main(&[&custom_pass::PASS])
}
