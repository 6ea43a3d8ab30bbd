//! `hat tune`.

use super::Failure;
use super::bench::milliseconds;
use super::launch::Run;
use super::output::{to_stderr, to_stdout, warn};
use super::results::Results;
use crate::engine::{Engine, Reuse};
use crate::numbers::counts::parse_positive;
use crate::{Search, Trial, Tuning, lock, tune};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::time::Duration;

#[derive(Args)]
pub(super) struct Tune {
    /// The time for the search: seconds, or with a unit, as in 500ms or 2m
    #[arg(long, value_name = "TIME", default_value = "10", value_parser = parse_budget)]
    budget: Duration,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Timed launches of each finalist [default: at least 5, more within the budget]
    #[arg(long, value_name = "N", value_parser = parse_positive)]
    runs: Option<NonZeroUsize>,
    #[command(flatten)]
    run: Run,
}

fn parse_budget(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let budget = seconds.or_else(|| humantime::parse_duration(text.trim()).ok());
    budget.filter(|budget| !budget.is_zero()).ok_or("expected a time above 0, such as 10, 0.5, 500ms or 2m")
}

impl Tune {
    pub(super) fn execute(self) -> Result<(), Failure> {
        let args = &self.run.kernel;
        if args.compiler.print_pipeline {
            return args.print_pipeline();
        }
        self.run.results.yield_stdout_to("where the table is printed too")?;
        let (source, engine) = (args.file.source()?, args.target.engine()?);
        let compilation = engine.compilation(source.clone(), args.options())?;
        let kernel = engine.load(compilation.clone(), Reuse::All)?;
        let mut launch = self.run.launch.bind(kernel.contract())?;
        let results = Results::plan(&self.run, &launch.bindings)?;

        let progress = Progress::new(self.budget);
        let watcher = |trial: &Trial| progress.show(trial);
        let mut search = Search::within(self.budget).watched_by(&watcher);
        search.runs = self.runs;
        let outcome = tune::tune(&engine, (&compilation, &kernel), (launch.range, &launch.bindings.args()), search);
        progress.bar.finish_and_clear();
        let tuning = outcome.map_err(|error| launch.failure(error, Some(&source)))?;
        let text = if self.json { to_json(&tuning, &engine).to_string() } else { tuning.to_string() };
        to_stdout(|out| writeln!(out, "{text}"))?;
        tuning.not_stored.inspect(|why| warn(&format!("later runs will not use the winner: {why}")));

        // As after `bench`, the results are those of one launch.
        let outcome = kernel.launch(launch.range, &mut launch.bindings.args());
        outcome.map_err(|error| launch.failure(error, Some(&source)))?;
        results.deliver(&launch.bindings)
    }
}

pub(super) fn to_json(tuning: &Tuning, engine: &Engine) -> serde_json::Value {
    let trial = |trial: &Trial| {
        let (schedule, median_ms) = (trial.schedule.to_string(), milliseconds(trial.time));
        json!({ "schedule": schedule, "median_ms": median_ms, "same_bits": trial.has_same_bits })
    };
    json!({
        "kernel": tuning.kernel, "target": engine.name(), "device": engine.device.to_string(),
        "schedule": tuning.winner.schedule.to_string(), "median_ms": milliseconds(tuning.winner.time),
        "speedup": tuning.speedup(), "default": trial(&tuning.default), "stored": tuning.not_stored.is_none(),
        "trials": tuning.trials.iter().map(trial).collect::<Vec<_>>(), "refused": tuning.skipped,
    })
}

/// A bar on a terminal. Elsewhere, a line for each schedule that is the fastest so far.
struct Progress {
    bar: ProgressBar,
    /// The number of trials, and the best time.
    seen: Mutex<(usize, Duration)>,
}

impl Progress {
    fn new(budget: Duration) -> Self {
        let style = ProgressStyle::with_template("{spinner} [{bar:20}] {wide_msg}").expect("the template is valid");
        let bar = ProgressBar::new(budget.as_millis() as u64).with_style(style.progress_chars("=> "));
        bar.enable_steady_tick(Duration::from_millis(200));
        Self { bar, seen: Mutex::new((0, Duration::MAX)) }
    }

    fn show(&self, trial: &Trial) {
        let (count, best) = &mut *lock(&self.seen);
        let (elapsed, is_best) = (self.bar.elapsed(), trial.time < *best);
        (*count, *best) = (*count + 1, trial.time.min(*best));
        let text = format!("{count} timed, the best in {:.4} ms", milliseconds(*best));
        if self.bar.is_hidden() && is_best {
            to_stderr(&format!("[{:4.1} s] {text}: {}", elapsed.as_secs_f64(), trial.schedule));
        }
        self.bar.set_position(elapsed.as_millis() as u64);
        self.bar.set_message(text);
    }
}
