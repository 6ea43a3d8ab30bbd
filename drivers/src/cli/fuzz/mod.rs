//! `hat fuzz`.

mod judge;
mod worker;

use super::Failure;
use super::experiment::save;
use super::options::{CompilerArgs, TargetArgs};
use super::output::{to_stderr, to_stdout};
use super::values::Tolerance;
use crate::engine::Engine;
use crate::numbers::counts::{parse_count, parse_positive};
use crate::tool::{self, command};
use crate::{Options, lock};
use hat_checker::Case;
use indicatif::ProgressBar;
use judge::{Defect, Goal, Kind, Question, Verdict, file_name};
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;
use worker::Worker;

/// The distance between the seeds of one run, so that runs from nearby seeds share no kernel.
const SEED_STEP: u64 = 0x9e37_79b9_7f4a_7c15;
/// Far more than a generated kernel takes.
const STEP_LIMIT: u64 = 200_000_000;
/// The most candidates that one failure is shrunk through.
const SHRINK_ATTEMPTS: u32 = 1500;

/// The widths of `--vary-width` along x and y. On a CPU the widest take longest to compile, and are the rarest.
const CPU_WIDTHS: [&[u32]; 2] = [&[1, 1, 1, 2, 4, 4, 8, 8, 8, 16, 16, 32, 64], &[1, 1, 1, 1, 1, 2, 2, 4]];
const GPU_WIDTHS: [&[u32]; 2] = [&[1, 1, 2, 4, 4, 8, 16], &[1, 1, 1, 2, 4, 8]];
/// With wider threads, `ptxas` takes minutes over the shuffles of fragments.
const FRAGMENT_WIDTHS: [&[u32]; 2] = [&[1, 2, 4], &[1, 1, 2]];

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
    /// Give each kernel a width of its own, or on a GPU now and then the schedule for a small or a large launch
    #[arg(long, conflicts_with = "widen")]
    vary_width: bool,
    /// Count a kernel as failed if trying it takes longer
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = parse_seconds)]
    time_limit: Duration,
    /// Go on after a failure
    #[arg(long)]
    keep_going: bool,
    /// Save failing kernels as they are
    #[arg(long)]
    no_shrink: bool,
    /// Print the kernels instead of running them
    #[arg(long)]
    print_kernels: bool,
    /// Name each seed before trying it
    #[arg(long)]
    verbose: bool,
    /// Where to save failing kernels [default: a new temporary folder]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Try the kernels that another `hat fuzz` sends
    #[arg(long, hide = true)]
    worker: bool,
    #[command(flatten)]
    tolerance: Tolerance,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    compiler: CompilerArgs,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a positive number of seconds")
}

#[derive(Default)]
struct Tally {
    started: AtomicU64,
    agreed: AtomicU64,
    faulted: AtomicU64,
    skipped: AtomicU64,
    failed: AtomicU64,
    /// For each pass that the user has added, the kernels in which it has changed anything.
    changed: Mutex<BTreeMap<String, u64>>,
}

/// What the threads share, each of which keeps one worker busy.
struct Campaign<'a> {
    args: &'a Fuzz,
    engine: Engine,
    is_gpu: bool,
    tally: Tally,
    progress: ProgressBar,
}

impl Fuzz {
    pub(super) fn execute(self) -> Result<(), Failure> {
        if self.worker {
            return worker::serve(&self);
        }
        let (engine, progress) = (self.target.engine()?, ProgressBar::new(self.count));
        let is_gpu = self.target.description()?.is_gpu();
        let campaign = Campaign { args: &self, engine, is_gpu, tally: Tally::default(), progress };
        let first = Question::new(self.seed, &Case::generate(self.seed), Goal::Target);
        let compilation = campaign.engine.compilation(first.source(), self.options(self.seed, is_gpu))?;
        let passes = compilation.passes(hat_runtime::Variant::Fast)?;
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
        let Tally { agreed, faulted, skipped, failed, changed, .. } = campaign.tally;
        let [agreed, faulted, skipped, failed] = [agreed, faulted, skipped, failed].map(AtomicU64::into_inner);
        to_stdout(|out| {
            let (target, arch) = (campaign.engine.name(), &compilation.target.arch);
            write!(out, "{agreed} kernels agree on {target} ({arch}), {faulted} of them by faulting")?;
            if skipped > 0 {
                write!(out, "; {skipped} more fault and cannot run unchecked")?;
            }
            writeln!(out)?;
            lock(&changed)
                .iter()
                .try_for_each(|(pass, count)| writeln!(out, "`{pass}` changed {count} of the {agreed}"))
        })?;
        if failed > 0 { Err(format!("{failed} of {} kernels failed", agreed + failed).into()) } else { Ok(()) }
    }

    fn seed_of(&self, number: u64) -> u64 {
        self.seed.wrapping_add(number.wrapping_mul(SEED_STEP))
    }

    fn options(&self, seed: u64, is_gpu: bool) -> Options {
        let mut options = self.compiler.options(&self.target);
        options.step_limit = options.step_limit.or(Some(STEP_LIMIT));
        // Generated launches are too small to be specialized of themselves.
        options.schedule.specialize.get_or_insert((seed >> 16).is_multiple_of(3));
        let case = Case::generate(seed);
        options.tensor_fp |= case.is_exact_in_any_order();
        if self.vary_width && is_gpu && (seed >> 24).is_multiple_of(3) {
            options.schedule.small_launch.get_or_insert((seed >> 32).is_multiple_of(2));
        } else if self.vary_width {
            let [x, y] = match is_gpu {
                true if case.source().contains("WaveMatrix") => FRAGMENT_WIDTHS,
                true => GPU_WIDTHS,
                false => CPU_WIDTHS,
            };
            options.widen = Some([x[(seed >> 32) as usize % x.len()], y[(seed >> 48) as usize % y.len()]]);
        }
        options
    }
}

impl Campaign<'_> {
    fn work(&self) -> Result<(), Failure> {
        let mut worker = Worker::new(self.args.time_limit);
        loop {
            let number = self.tally.started.fetch_add(1, Relaxed);
            if number >= self.args.count {
                return Ok(());
            }
            let seed = self.args.seed_of(number);
            if self.args.verbose {
                self.progress.suspend(|| to_stderr(&format!("seed {seed}")));
            }
            self.try_seed(&mut worker, seed)
                .map_err(|failure| failure.note(&format!("in the kernel of --seed {seed}")))
                .inspect_err(|_| self.stop())?;
            self.progress.inc(1);
        }
    }

    fn stop(&self) {
        self.tally.started.fetch_max(self.args.count.min(u64::MAX / 2), Relaxed);
    }

    fn try_seed(&self, worker: &mut Worker, seed: u64) -> Result<(), Failure> {
        let case = Case::generate(seed);
        match worker.ask(&Question::new(seed, &case, Goal::Target))? {
            Verdict::Unusable(message) => return Err(Failure::rendered(message)),
            Verdict::Undefined => _ = self.tally.skipped.fetch_add(1, Relaxed),
            Verdict::Agrees { faults, effects } => {
                for (pass, has_changed) in effects {
                    *lock(&self.tally.changed).entry(pass).or_default() += u64::from(has_changed);
                }
                self.tally.agreed.fetch_add(1, Relaxed);
                self.tally.faulted.fetch_add(faults.into(), Relaxed);
            }
            Verdict::Fails(defect) => {
                let is_first = self.tally.failed.fetch_add(1, Relaxed) == 0;
                if !self.args.keep_going {
                    self.stop();
                }
                if is_first || self.args.keep_going {
                    worker.renew();
                    let (case, defect) = self.examine(worker, seed, case, defect);
                    worker.renew();
                    self.report(seed, &case, defect)?;
                }
            }
        }
        Ok(())
    }

    /// Finds the pass to blame, and a small case that goes wrong in the same place and way.
    fn examine(&self, worker: &mut Worker, seed: u64, case: Case, defect: Defect) -> (Case, Defect) {
        let mut ask = |case: &Case, goal| match worker.ask(&Question::new(seed, case, goal)) {
            Ok(Verdict::Fails(defect)) => Some(defect),
            _ => None,
        };
        let is_change = |defect: &Defect| matches!(defect.kind, Kind::Changed(_) | Kind::Error);
        let may_be_a_pass = is_change(&defect);
        let mut defect = may_be_a_pass.then(|| ask(&case, Goal::Blame)).flatten().filter(is_change).unwrap_or(defect);
        // Each candidate that still hangs would take the whole time limit.
        if self.args.no_shrink || defect.kind == Kind::Hang {
            return (case, defect);
        }
        let mut attempts = 0..SHRINK_ATTEMPTS;
        let case = case.shrink(|candidate| {
            let found = attempts.next().and_then(|_| ask(candidate, defect.goal));
            found.filter(|found| found.kind == defect.kind).map(|found| defect.text = found.text).is_some()
        });
        let blamed = may_be_a_pass.then(|| ask(&case, Goal::Blame)).flatten().filter(is_change);
        (case, blamed.unwrap_or(defect))
    }

    fn report(&self, seed: u64, case: &Case, Defect { culprit, text, kind, .. }: Defect) -> Result<(), Failure> {
        let name = file_name(seed, case);
        let [path] = save(self.args.out_dir.as_deref(), [(&name, &self.file_text(seed, case, &name))])?;
        // `hat blame` takes the front end on trust.
        let evidence = match case.uncounted_source().filter(|_| kind == Kind::Miscounted) {
            Some(uncounted) => {
                let [other] = save(path.parent(), [(&format!("uncounted-{name}"), &uncounted)])?;
                format!("with uncounted loops: {}", other.display())
            }
            None => format!("reproduce: {}", self.blame_command(seed, case, &path.to_string_lossy())),
        };
        let (path, lines) = (path.display(), case.source().lines().count());
        self.progress.suspend(|| {
            to_stdout(|out| {
                writeln!(out, "seed {seed}: {culprit} {text}\nkernel: {path} ({lines} lines)\n{evidence}\n")
            })
        })
    }

    /// The command comes last, so that the lines are those of the messages.
    fn file_text(&self, seed: u64, case: &Case, name: &str) -> String {
        format!("{}\n// {}\n", case.source(), self.blame_command(seed, case, name).replace('\n', " "))
    }

    fn blame_command(&self, seed: u64, case: &Case, file: &str) -> String {
        let (options, Tolerance { rtol, atol }) = (self.args.options(seed, self.is_gpu), self.args.tolerance);
        let mut words = vec![tool::name(), "blame".into(), file.into(), "--target".into(), self.engine.name()];
        let mut add =
            |flag: &str, values: Vec<String>| words.extend(values.into_iter().flat_map(|it| [flag.into(), it]));
        add("--arch", options.arch.into_iter().collect());
        add("--schedule", Some(options.schedule.to_string()).filter(|text| !text.is_empty()).into_iter().collect());
        add("--widen", options.widen.iter().map(|[x, y]| format!("{x},{y}")).collect());
        let mode = if options.tensor_fp { Some("tensor") } else { options.contract_fp.then_some("contract") };
        add("--fp", mode.map(str::to_owned).into_iter().collect());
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
