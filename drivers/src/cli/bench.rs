//! `hat bench`.

use super::Failure;
use super::launch::{Launch, Loaded, Run};
use super::originals::Originals;
use super::output::to_stdout;
use super::results::Results;
use crate::engine::Reuse;
use crate::numbers::counts::parse_positive;
use crate::printable;
use clap::Args;
use hat_runtime::{Error, Kernel};
use serde_json::json;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

/// When to stop repeating: after `runs.start()` once `time` has passed, and after `runs.end()` in any case.
struct Budget {
    runs: std::ops::RangeInclusive<usize>,
    time: Duration,
}

const WARM_UP: Budget = Budget { runs: 1..=100, time: Duration::from_millis(100) };
const MEASUREMENT: Budget = Budget { runs: 7..=1000, time: Duration::from_millis(500) };

#[derive(Args)]
pub(super) struct Bench {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Timed launches [default: at least 7, more within half a second]
    #[arg(long, value_name = "N", value_parser = parse_positive)]
    runs: Option<NonZeroUsize>,
    #[command(flatten)]
    run: Run,
}

impl Bench {
    pub(super) fn execute(self) -> Result<(), Failure> {
        if self.run.kernel.compiler.print_pipeline {
            return self.run.kernel.print_pipeline();
        }
        self.run.results.yield_stdout_to("where the times are printed too")?;
        let Loaded { kernel, engine, source, compile_time } = self.run.kernel.load(Reuse::Schedules)?;
        let mut launch = self.run.launch.bind(kernel.contract())?;
        let results = Results::plan(&self.run, &launch.bindings)?;

        let start = Instant::now();
        let prepared = kernel.prepare(launch.range, &launch.bindings.args());
        let compile_ms = milliseconds(compile_time + start.elapsed());
        let resources = prepared.map_err(|error| launch.failure(error, source.as_ref()))?;
        let times = measure(&kernel, &mut launch, self.runs).map_err(|error| launch.failure(error, source.as_ref()))?;
        let Times { runs, median_ms, min_ms } = times;

        let (name, target, device) = (&kernel.contract().name, engine.name(), engine.device.to_string());
        let mut text = format!(
            "{} on {target} ({device})\nmedian {median_ms:.4} ms, min {min_ms:.4} ms, {runs} runs\n\
             compiled in {compile_ms:.1} ms",
            printable::line(name)
        );
        let tuned = kernel.is_tuned_for(launch.range, &launch.bindings.args());
        if tuned {
            text += ", with the schedule from `hat tune`";
        }
        let mut object = json!({
            "kernel": name, "target": target, "device": device,
            "median_ms": median_ms, "min_ms": min_ms, "runs": runs, "compile_ms": compile_ms, "tuned": tuned,
        });
        if let Some(used) = resources {
            let (registers, spills, shared) = (used.registers, used.spill_bytes, used.threadgroup_bytes);
            text += &format!("\n{registers} registers, {spills} bytes of spills, {shared} threadgroup bytes");
            for (key, value) in [("registers", registers), ("spills", spills), ("threadgroup_bytes", shared)] {
                object[key] = value.into();
            }
        }
        to_stdout(|out| if self.json { writeln!(out, "{object}") } else { writeln!(out, "{text}") })?;
        results.deliver(&launch.bindings)
    }
}

/// Every launch starts from the given data, so the buffers end as one launch leaves them.
fn measure(kernel: &Kernel, launch: &mut Launch, runs: Option<NonZeroUsize>) -> Result<Times, Error> {
    let mut args = launch.bindings.args();
    let originals = Originals::save(kernel, &args)?;
    Times::of(runs, || originals.restore(&mut args).and_then(|()| kernel.time(launch.range, &mut args)))
}

/// What repeated launches have taken.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Times {
    pub runs: usize,
    pub median_ms: f64,
    pub min_ms: f64,
}

impl Times {
    pub(super) fn of(
        runs: Option<NonZeroUsize>,
        mut time: impl FnMut() -> Result<Duration, Error>,
    ) -> Result<Self, Error> {
        let mut repeat = |Budget { runs, time: limit }| {
            let (start, mut times) = (Instant::now(), Vec::new());
            while times.len() < *runs.start() || (times.len() < *runs.end() && start.elapsed() < limit) {
                times.push(time()?);
            }
            Ok::<_, Error>(times)
        };
        repeat(WARM_UP)?;
        let mut times =
            repeat(runs.map_or(MEASUREMENT, |runs| Budget { runs: runs.get()..=runs.get(), ..MEASUREMENT }))?;
        times.sort();
        let runs = times.len();
        let median = (times[runs / 2] + times[(runs - 1) / 2]) / 2;
        Ok(Self { runs, median_ms: milliseconds(median), min_ms: milliseconds(times[0]) })
    }
}

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}
