//! `hat`, with our pass and our op.

fn main() -> std::process::ExitCode {
    hat::ir::register_op(&meld_branches::AddOrSub).expect("the dialect `meld` is ours");
    hat::cli::main(&[&meld_branches::PASS])
}
