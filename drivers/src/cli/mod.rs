//! The `hat` command, as a function, so that a crate with passes of its own can have one.

mod arguments;
mod bench;
mod bindings;
mod blame;
mod cache;
mod check;
mod compare;
mod compile;
mod devices;
#[doc(hidden)]
pub mod embedded;
mod experiment;
mod explain;
mod failure;
mod fuzz;
mod graphviz;
mod launch;
mod npy;
mod opt;
mod options;
mod originals;
mod output;
mod profile;
mod results;
mod shapes;
mod shrink;
mod staged;
mod tune;
mod values;

use crate::compilation::on_big_stack;
use clap::Parser;
use failure::Failure;
use hat_dialect::Pass;
use std::process::ExitCode;

/// Compiles and runs compute kernels, with the same results on CPUs and GPUs.
#[derive(Parser)]
#[command(name = "hat", version, args_override_self = true)]
enum Command {
    /// Compile a kernel and launch it
    Run(launch::Run),
    /// Time a launch, with the buffers already on the device
    Bench(bench::Bench),
    /// Time launches under several sets of options, in turn, and check that their results agree
    Compare(compare::Compare),
    /// Count what a GPU would do on each source line; needs no device
    Profile(profile::Profile),
    /// Search for the fastest schedule of a launch, and store it for later runs
    Tune(tune::Tune),
    /// Write IR, assembly, an object or a bundle; needs no device
    Compile(compile::Compile),
    /// Run in the interpreter; report races, faults and reads of undefined memory
    Check(launch::Run),
    /// Name the first pass that changes the result, or adds a race or fault
    Blame(blame::Blame),
    /// Compare the interpreter with the pipeline and the target on generated kernels
    Fuzz(fuzz::Fuzz),
    /// Say what the compiler did and why
    Explain(explain::Explain),
    /// List the targets, and why each is usable or not
    Devices,
    /// Show or clear the cache of machine code and tuned schedules
    Cache(cache::CacheArgs),
}

impl Command {
    fn execute(self) -> Result<(), Failure> {
        match self {
            Self::Run(run) => run.execute(),
            Self::Bench(bench) => bench.execute(),
            Self::Compare(compare) => compare.execute(),
            Self::Profile(profile) => profile.execute(),
            Self::Tune(tune) => tune.execute(),
            Self::Compile(compile) => compile.execute(),
            Self::Check(run) => check::execute(run),
            Self::Blame(blame) => blame.execute(),
            Self::Fuzz(fuzz) => fuzz.execute(),
            Self::Explain(explain) => explain.execute(),
            Self::Devices => devices::execute(),
            Self::Cache(cache) => cache.execute(),
        }
    }
}

/// Runs `hat` on the arguments of the process. `--passes` and its kin can name the extra passes.
///
/// The exit status is 0 for success, 1 for an error, a fault or a finding, and 2 for wrong usage.
pub fn main(extra_passes: &[&'static Pass]) -> ExitCode {
    run(extra_passes).into()
}

fn run(extra_passes: &[&'static Pass]) -> u8 {
    let command: Command = arguments::parse();
    // With this signal handled, a write past the limit on file sizes fails like any other.
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
    let outcome = on_big_stack(|| register(extra_passes).and_then(|()| command.execute()));
    outcome.unwrap_or_else(|error| Err(error.into())).map_or_else(Failure::report, |()| 0)
}

/// Runs `hat-opt` on the arguments of the process, with a flag for each extra pass.
pub fn opt_main(extra_passes: &[&'static Pass]) -> ExitCode {
    run_opt(extra_passes).into()
}

fn run_opt(extra_passes: &[&'static Pass]) -> u8 {
    let outcome = on_big_stack(|| register(extra_passes).and_then(|()| opt::execute(crate::tool::words())));
    outcome.unwrap_or_else(|error| Err(error.into())).unwrap_or_else(Failure::report)
}

/// Runs `hat-lsp`, which serves an editor over standard input and output.
pub fn lsp_main() -> ExitCode {
    let outcome = on_big_stack(|| register(&[]).map(|()| hat_dialect::lsp_main(std::env::args_os())));
    outcome.unwrap_or_else(|error| Err(error.into())).unwrap_or_else(Failure::report).into()
}

fn register(extra_passes: &[&'static Pass]) -> Result<(), Failure> {
    crate::compilation::register();
    hat_checker::register_planted_faults();
    extra_passes.iter().try_for_each(|pass| pass.register()).map_err(|taken| taken.to_string().into())
}
