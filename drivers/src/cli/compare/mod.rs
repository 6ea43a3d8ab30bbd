//! `hat compare`.

mod chart;
mod launches;
mod report;
mod statistics;

use super::bench::milliseconds;
use super::bindings::is_file;
use super::launch::{Launch, LaunchArgs, Loaded};
use super::options::KernelArgs;
use super::output::{OutputFile, check_outputs, is_stdout, to_stderr, to_stdout};
use super::values::Tolerance;
use super::{Command, Failure, arguments};
use crate::engine::Reuse;
use crate::numbers::counts::parse_positive;
use crate::tune::rig::{Outcome, Rig};
use clap::Args;
use clap::builder::ArgPredicate;
use hat_runtime::NDRange;
use indicatif::ProgressBar;
use launches::Listed;
use report::{Measured, Report, Row};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// With fewer rounds, not even the fastest and the slowest enclose the median 95 times in 100.
const FEWEST_ROUNDS: usize = 6;
/// Without `--runs`, there are further rounds while there is time.
const ROUNDS: std::ops::RangeInclusive<usize> = 11..=201;
const TIME: Duration = Duration::from_secs(1);

#[derive(Args)]
#[command(mut_arg("file", |file| file
    .required(false)
    .required_unless_present("launches")
    .default_value_if("launches", ArgPredicate::IsPresent, "-")))]
pub(super) struct Compare {
    /// A set of options, after those that all share; give two or more, the baseline first
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true, required = true)]
    with: Vec<String>,
    /// A file with a launch on each line, in place of FILE
    #[arg(long, value_name = "PATH")]
    launches: Option<PathBuf>,
    /// Only these launches of that file
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', requires = "launches")]
    only: Vec<String>,
    /// Timed launches of each set [default: at least 11, more within a second]
    #[arg(long, value_name = "N", value_parser = parse_rounds)]
    runs: Option<usize>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Also draw the speed-ups; - is standard output, in place of the table
    #[arg(long, value_name = "PATH")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    tolerance: Tolerance,
    #[command(flatten)]
    kernel: KernelArgs,
    #[command(flatten)]
    launch: LaunchArgs,
}

fn parse_rounds(text: &str) -> Result<usize, String> {
    let rounds = parse_positive(text).ok().map(usize::from).filter(|rounds| (FEWEST_ROUNDS..=100_000).contains(rounds));
    rounds.ok_or_else(|| format!("expected a number from {FEWEST_ROUNDS} to 100000"))
}

impl Compare {
    pub(super) fn execute(self) -> Result<(), Failure> {
        let is_piped = self.kernel.file.file.as_os_str() == "-";
        let problem = match &self.launches {
            _ if self.with.len() < 2 => Some("give --with twice or more; --with '' is the default options"),
            _ if self.json && self.svg.as_deref().is_some_and(is_stdout) => Some("--json and --svg - both print"),
            Some(_) if !is_piped => Some("give FILE or --launches, not both"),
            None if is_piped => Some("each set of options reads FILE, so it cannot be standard input"),
            _ => None,
        };
        problem.map_or(Ok(()), |problem| Err(Failure::usage(problem)))?;
        check_outputs(self.launches.as_deref().unwrap_or(self.kernel.file.path()), self.svg.as_deref())?;
        let listed = match &self.launches {
            Some(path) => launches::read(path, &self.only)?,
            None => vec![Listed::default()],
        };
        let all = listed.iter().map(|launch| self.sets(launch)).collect::<Result<Vec<_>, _>>()?;
        if self.kernel.compiler.print_pipeline {
            return all.iter().flatten().try_for_each(|set| set.kernel.print_pipeline());
        }

        let (progress, mut rows) = (ProgressBar::new(all.len() as u64), Vec::new());
        for (launch, sets) in listed.iter().zip(&all) {
            match self.measure(sets) {
                Ok(row) => rows.push(Row { name: launch.name.clone().unwrap_or(row.name), ..row }),
                Err(failure) if self.launches.is_none() => return Err(failure),
                Err(failure) => {
                    progress.suspend(|| to_stderr(&failure.note(&format!("in {}", launch.place)).into_text()))
                }
            }
            progress.inc(1);
        }
        progress.finish_and_clear();
        let failed = all.len() - rows.len();
        if !rows.is_empty() {
            self.deliver(&Report::new(&self.with, rows))?;
        }
        if failed > 0 {
            Err(format!("{failed} of {} launches failed, and count in no figure", all.len()).into())
        } else {
            Ok(())
        }
    }

    /// The whole command for each set of options: the launch's words, then the command line's, then the set's.
    fn sets(&self, launch: &Listed) -> Result<Vec<Self>, Failure> {
        let parse = |set: &String| {
            let refuse = |why: &str| {
                let failure = Failure::usage(format!("with `{set}`: {why}"));
                if self.launches.is_some() { failure.note(&format!("in {}", launch.place)) } else { failure }
            };
            let own = shlex::split(set).ok_or_else(|| refuse("a quote is not closed"))?;
            let mut words = crate::tool::words();
            words.splice(2..2, launch.words.iter().map(OsString::from));
            words.extend(own.into_iter().map(OsString::from));
            match arguments::parse_words(words).map_err(|why| refuse(&why))? {
                Command::Compare(parsed) if parsed.kernel.file.file.as_os_str() == "-" => {
                    Err(refuse("FILE is missing"))
                }
                Command::Compare(parsed) => Ok(parsed.relative_to(self.launches.as_deref().and_then(Path::parent))),
                _ => unreachable!("the command is the same"),
            }
        };
        let sets = self.with.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
        match sets.iter().position(|set| set.launch.arguments != sets[0].launch.arguments) {
            Some(other) => Err(Failure::usage(format!("with `{}`: all sets have the same --arg", self.with[other]))),
            None => Ok(sets),
        }
    }

    /// The same with its files in this folder, unless their paths are absolute.
    fn relative_to(mut self, folder: Option<&Path>) -> Self {
        let Some(folder) = folder else { return self };
        self.kernel.file.file = folder.join(&self.kernel.file.file);
        for argument in self.launch.arguments.iter_mut().filter(|argument| is_file(&argument.value)) {
            argument.value = folder.join(&argument.value);
        }
        self
    }

    fn measure(&self, sets: &[Self]) -> Result<Row, Failure> {
        let about = |set: usize| format!("with `{}`", self.with[set]);
        let load = |(set, own): (usize, &Self)| own.kernel.load(Reuse::Schedules).map_err(|it| it.note(&about(set)));
        let loaded = sets.iter().enumerate().map(load).collect::<Result<Vec<_>, _>>()?;
        let mut launch = sets[0].launch.bind(loaded[0].kernel.contract())?;
        let (mut ranges, mut measured) = (Vec::<NDRange>::new(), Vec::new());
        for (set, Loaded { kernel, engine, source, compile_time }) in loaded.iter().enumerate() {
            if set > 0 {
                launch = sets[set].launch.launch_with(kernel.contract(), launch.bindings)?;
            }
            let start = Instant::now();
            let prepared = kernel.prepare(launch.range, &launch.bindings.args());
            let compile_ms = milliseconds(*compile_time + start.elapsed());
            let resources = prepared.map_err(|error| launch.failure(error, source.as_ref()).note(&about(set)))?;
            let device = format!("{} ({})", engine.name(), engine.device);
            ranges.push(launch.range);
            measured.push(Measured { device, times: Vec::new(), compile_ms, resources });
        }

        let Launch { bindings, .. } = &mut launch;
        let args = bindings.args();
        let failure = |set: usize, error| match error {
            hat_runtime::Error::Fault(fault) => Failure::fault(&fault, loaded[set].source.as_ref()).note(&about(set)),
            other => Failure::from(other).note(&about(set)),
        };
        let mut rig = Rig::new(&loaded[0].kernel, ranges[0], &args).map_err(|error| failure(0, error))?;
        for set in 0..sets.len() {
            (rig.range, rig.tolerance) = (ranges[set], sets[set].tolerance);
            rig.time_again(&loaded[set].kernel).map_err(|error| failure(set, error))?;
            let how = match rig.check(&loaded[set].kernel)? {
                Outcome::Ran { difference: None, .. } => continue,
                Outcome::Ran { difference: Some(how), .. } | Outcome::Faulted(how) => how,
                Outcome::Refused => "its second launch fails".to_owned(),
            };
            let other = if set == 0 { "its own first run" } else { "the baseline" };
            let failure = Failure::from(format!("the result {} is not that of {other}: {how}", about(set)));
            return Err(failure.note("--rtol and --atol allow a difference"));
        }

        let (start, rounds) = (Instant::now(), self.runs.map_or(ROUNDS, |runs| runs..=runs));
        for round in (0..*rounds.end()).take_while(|round| round < rounds.start() || start.elapsed() < TIME) {
            // Each round starts with another set, since a launch leaves its traces in caches.
            for set in (0..sets.len()).map(|turn| (round + turn) % sets.len()) {
                rig.range = ranges[set];
                let time = rig.time_again(&loaded[set].kernel).map_err(|error| failure(set, error))?;
                measured[set].times.push(milliseconds(time.max(Duration::from_nanos(1))));
            }
        }
        Ok(Row { name: loaded[0].kernel.contract().name.clone(), sets: measured })
    }

    fn deliver(&self, report: &Report) -> Result<(), Failure> {
        if !self.svg.as_deref().is_some_and(is_stdout) {
            let text = if self.json { format!("{}\n", report.to_json()) } else { report.table() };
            to_stdout(|out| out.write_all(text.as_bytes()))?;
        }
        self.svg.iter().try_for_each(|path| OutputFile::replace(path, chart::draw(report).as_bytes()))
    }
}
