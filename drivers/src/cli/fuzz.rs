//! `hat fuzz`.

use super::Failure;
use super::counts::{parse_count, parse_positive};
use super::experiment::{self, Experiment, Lowered, save};
use super::launch::LaunchArgs;
use super::options::{CompilerArgs, TargetArgs};
use super::output::{to_stderr, to_stdout};
use super::values::Tolerance;
use crate::compilation::{Compilation, on_big_stack};
use crate::engine::Engine;
use crate::options::pass_name;
use crate::tool::{self, command};
use crate::{Options, Source};
use clap::Parser;
use hat_checker::{Case, Change};
use indicatif::ProgressBar;
use std::mem::discriminant;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

/// The distance between the seeds of one run, so that runs from nearby seeds share no kernel.
const SEED_STEP: u64 = 0x9e37_79b9_7f4a_7c15;
/// Far more than a generated kernel takes.
const STEP_LIMIT: u64 = 200_000_000;
/// The most candidates that one failure is shrunk through.
const SHRINK_ATTEMPTS: u32 = 1500;

#[derive(clap::Args)]
pub(super) struct Fuzz {
    /// Determines the kernels
    #[arg(long, value_name = "S", default_value_t = 0, value_parser = parse_count::<u64>)]
    seed: u64,
    /// How many kernels to try
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = parse_count::<u64>)]
    count: u64,
    /// Kernels to try at a time [default: one per core]
    #[arg(long, short, value_name = "N", value_parser = parse_positive)]
    jobs: Option<NonZeroUsize>,
    /// Give each kernel a width of its own
    #[arg(long, conflicts_with = "widen")]
    vary_width: bool,
    /// Go on after a failure
    #[arg(long)]
    keep_going: bool,
    /// Save failing kernels as they are
    #[arg(long)]
    no_shrink: bool,
    /// Print the kernels instead of running them
    #[arg(long)]
    print_kernels: bool,
    /// Name each seed before trying it, to find one that ends the process
    #[arg(long)]
    verbose: bool,
    /// Where to save failing kernels [default: a new temporary folder]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    #[command(flatten)]
    tolerance: Tolerance,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    compiler: CompilerArgs,
}

/// Reads a case's launch as `hat blame` will.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct CaseLaunch {
    #[command(flatten)]
    launch: LaunchArgs,
}

#[derive(Default)]
struct Tally {
    started: AtomicU64,
    agreed: AtomicU64,
    faulted: AtomicU64,
    skipped: AtomicU64,
    failed: AtomicU64,
}

/// Where and how a kernel goes wrong.
struct Defect {
    /// The position and name of the pass, unless it is the lowering.
    pass: Option<(usize, String)>,
    change: Change,
}

/// What the workers share.
struct Campaign<'a> {
    args: &'a Fuzz,
    engine: Engine,
    is_gpu: bool,
    tally: Tally,
    progress: ProgressBar,
}

impl Fuzz {
    pub(super) fn execute(self) -> Result<(), Failure> {
        let (engine, progress) = (self.target.engine()?, ProgressBar::new(self.count));
        let is_gpu = self.target.description()?.is_gpu();
        let campaign = Campaign { args: &self, engine, is_gpu, tally: Tally::default(), progress };
        let compilation = campaign.compilation(self.seed, &Case::generate(self.seed))?;
        let passes = compilation.passes(&compilation.settings(hat_runtime::Variant::Fast))?;
        if self.compiler.print_pipeline {
            return to_stdout(|out| writeln!(out, "{}", passes.join(",")));
        }
        if self.print_kernels {
            let text = |seed| campaign.file_text(seed, &Case::generate(seed), "FILE");
            return to_stdout(|out| {
                (0..self.count).try_for_each(|number| writeln!(out, "{}", text(self.seed_of(number))))
            });
        }

        compilation.check_passes(&passes)?;
        let jobs = self.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get).min(256);
        let outcome = thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(|| campaign.work())).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        campaign.progress.finish_and_clear();
        outcome?;
        let Tally { agreed, faulted, skipped, failed, .. } = campaign.tally;
        let [agreed, faulted, skipped, failed] = [agreed, faulted, skipped, failed].map(AtomicU64::into_inner);
        to_stdout(|out| {
            let (target, arch) = (campaign.engine.name(), &compilation.target.arch);
            write!(out, "{agreed} kernels agree on {target} ({arch}), {faulted} of them by faulting")?;
            if skipped > 0 {
                write!(out, "; {skipped} more fault and cannot run unchecked")?;
            }
            writeln!(out)
        })?;
        if failed > 0 { Err(format!("{failed} of {} kernels failed", agreed + failed).into()) } else { Ok(()) }
    }

    fn seed_of(&self, number: u64) -> u64 {
        self.seed.wrapping_add(number.wrapping_mul(SEED_STEP))
    }
}

impl Campaign<'_> {
    fn work(&self) -> Result<(), Failure> {
        loop {
            let number = self.tally.started.fetch_add(1, Relaxed);
            if number >= self.args.count {
                return Ok(());
            }
            let seed = self.args.seed_of(number);
            if self.args.verbose {
                self.progress.suspend(|| to_stderr(&format!("seed {seed}")));
            }
            let outcome = on_big_stack(|| self.try_seed(seed)).unwrap_or_else(|panic| Err(panic.into()));
            outcome
                .map_err(|failure| failure.note(&format!("in the kernel of --seed {seed}")))
                .inspect_err(|_| self.stop())?;
            self.progress.inc(1);
        }
    }

    fn stop(&self) {
        self.tally.started.fetch_max(self.args.count.min(u64::MAX / 2), Relaxed);
    }

    fn options(&self, seed: u64) -> Options {
        let mut options = self.args.compiler.options(&self.args.target);
        options.step_limit = options.step_limit.or(Some(STEP_LIMIT));
        if self.args.vary_width {
            let [x, y] = if self.is_gpu {
                [&[1, 2, 4, 8, 16][..], &[1, 1, 2, 4, 8]]
            } else {
                [&[2, 4, 8, 16, 32, 64][..], &[1, 1, 1, 2, 4]]
            };
            options.widen = Some([x[(seed >> 32) as usize % x.len()], y[(seed >> 48) as usize % y.len()]]);
        }
        options
    }

    fn compilation(&self, seed: u64, case: &Case) -> Result<Compilation, Failure> {
        Ok(self.engine.compilation(Source::wsl(&format!("fuzz-{seed}.wsl"), case.source()), self.options(seed))?)
    }

    fn conduct<T>(
        &self,
        seed: u64,
        case: &Case,
        conduct: impl FnOnce(&Experiment) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let CaseLaunch { launch } = CaseLaunch::try_parse_from(case.launch_options()).map_err(|it| it.to_string())?;
        experiment::set_up(&self.compilation(seed, case)?, &launch, self.args.tolerance, conduct)
    }

    /// How the whole pipeline and then the target change the kernel. Code that the interpreter finds wrong never runs.
    fn compare(&self, experiment: &Experiment) -> Result<Option<Change>, Failure> {
        match experiment.run_passes(usize::MAX) {
            Err(change) => Ok(Some(change)),
            Ok(_) if self.engine.interpreted => Ok(None),
            Ok(module) => match experiment.lower(&module, &self.engine.device) {
                Lowered::Same => Ok(None),
                Lowered::Changed(change) => Ok(Some(change)),
                Lowered::NotRun(error) => Err(error.into()),
            },
        }
    }

    fn try_seed(&self, seed: u64) -> Result<(), Failure> {
        let case = Case::generate(seed);
        let defect = self.conduct(seed, &case, |experiment| {
            if experiment.is_undefined() {
                self.tally.skipped.fetch_add(1, Relaxed);
                return Ok(None);
            }
            let change = self.compare(experiment)?;
            if change.is_none() {
                self.tally.agreed.fetch_add(1, Relaxed);
                self.tally.faulted.fetch_add(experiment.baseline.faults().into(), Relaxed);
            }
            Ok(change.map(|change| locate(experiment, change)))
        })?;
        let Some(defect) = defect else { return Ok(()) };
        let is_first = self.tally.failed.fetch_add(1, Relaxed) == 0;
        if !self.args.keep_going {
            self.stop();
        }
        if is_first || self.args.keep_going { self.report(seed, case, defect) } else { Ok(()) }
    }

    /// The change, if a case goes wrong in the same place and way.
    fn reproduce(&self, seed: u64, case: &Case, defect: &Defect) -> Option<Change> {
        let found = self.conduct(seed, case, |experiment| match defect.pass {
            _ if experiment.is_undefined() => Ok(None),
            Some((position, _)) => Ok(experiment.run_passes(position + 1).err()),
            None => self.compare(experiment),
        });
        found.ok().flatten().filter(|change| match (change, &defect.change) {
            (Change::Finding(new), Change::Finding(old)) => new.kind() == old.kind(),
            (new, old) => discriminant(new) == discriminant(old),
        })
    }

    fn report(&self, seed: u64, case: Case, mut defect: Defect) -> Result<(), Failure> {
        let mut attempts = if self.args.no_shrink { 0..0 } else { 0..SHRINK_ATTEMPTS };
        let case = case.shrink(|candidate| {
            let change = attempts.next().and_then(|_| self.reproduce(seed, candidate, &defect));
            change.map(|change| defect.change = change).is_some()
        });
        let Defect { pass, change } = self.conduct(seed, &case, |experiment| Ok(locate(experiment, defect.change)))?;
        let name = format!("fuzz-{seed}.wsl");
        let [path] = save(self.args.out_dir.as_deref(), [(&name, &self.file_text(seed, &case, &name))])?;
        let culprit = pass.map_or("the lowering".to_owned(), |(_, name)| format!("`{name}`"));
        let (path, lines) = (path.to_string_lossy(), case.source().lines().count());
        self.progress.suspend(|| {
            to_stdout(|out| {
                writeln!(out, "seed {seed}: {culprit} {change}\nkernel: {path} ({lines} lines)")?;
                writeln!(out, "reproduce: {}\n", self.blame_command(seed, &case, &path))
            })
        })
    }

    /// The command comes last, so that the lines are those of the messages.
    fn file_text(&self, seed: u64, case: &Case, name: &str) -> String {
        format!("{}\n// {}\n", case.source(), self.blame_command(seed, case, name).replace('\n', " "))
    }

    fn blame_command(&self, seed: u64, case: &Case, file: &str) -> String {
        let (options, Tolerance { rtol, atol }) = (self.options(seed), self.args.tolerance);
        let mut words = vec![tool::name(), "blame".into(), file.into(), "--target".into(), self.engine.name()];
        let mut add =
            |flag: &str, values: Vec<String>| words.extend(values.into_iter().flat_map(|it| [flag.into(), it]));
        add("--arch", options.arch.into_iter().collect());
        add("--widen", options.widen.iter().map(|[x, y]| format!("{x},{y}")).collect());
        add("--fp", options.contract_fp.then(|| "contract".into()).into_iter().collect());
        add("--passes", options.passes);
        add("--passes-after", options.passes_after.iter().map(|(pass, passes)| format!("{pass}={passes}")).collect());
        add("--disable-pass", options.disabled_passes);
        add("--pipeline", options.pipeline.into_iter().collect());
        add("--threads", self.args.target.threads.iter().map(ToString::to_string).collect());
        add("--step-limit", options.step_limit.iter().filter(|&&it| it != STEP_LIMIT).map(u64::to_string).collect());
        add("--rtol", rtol.iter().map(f64::to_string).collect());
        add("--atol", atol.iter().map(f64::to_string).collect());
        words.extend(options.unchecked.then(|| "--unchecked".into()));
        words.extend(case.launch_options());
        command(words.iter().map(String::as_str))
    }
}

/// Finds the pass behind a change that the whole pipeline or the target makes.
fn locate(experiment: &Experiment, change: Change) -> Defect {
    match experiment.blame() {
        Ok(_) => Defect { pass: None, change },
        Err(culprit) => {
            let name = pass_name(&experiment.passes[culprit.position]).to_owned();
            Defect { pass: Some((culprit.position, name)), change: culprit.change }
        }
    }
}
