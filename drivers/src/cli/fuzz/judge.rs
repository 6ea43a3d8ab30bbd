//! Tries one kernel, in this process.

use super::Fuzz;
use crate::Source;
use crate::cli::Failure;
use crate::cli::experiment::{self, Experiment, Lowered, Watch};
use crate::cli::launch::LaunchArgs;
use crate::compilation::on_big_stack;
use crate::engine::Engine;
use clap::Parser;
use hat_checker::{Baseline, Case, Change};
use hat_passes::pipeline::pass_name;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A case as text, and what to find out about it.
#[derive(Serialize, Deserialize)]
pub(super) struct Question {
    seed: u64,
    name: String,
    source: String,
    uncounted: Option<String>,
    launch: Vec<String>,
    goal: Goal,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Goal {
    /// Compare after this many passes.
    Passes(usize),
    /// Compare after the whole pipeline, and then on the target.
    Target,
    /// Compare after every pass.
    Blame,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Verdict {
    Agrees {
        faults: bool,
        /// For each pass that the user has added, whether it has changed anything.
        effects: BTreeMap<String, bool>,
    },
    /// The kernel faults, and nothing would catch that.
    Undefined,
    Fails(Defect),
    /// No kernel can be tried, for the reason in this message.
    Unusable(String),
}

/// Where and how a kernel goes wrong.
#[derive(Serialize, Deserialize)]
pub(super) struct Defect {
    /// The subject of the sentence that reports it, and the rest.
    pub(super) culprit: String,
    pub(super) text: String,
    pub(super) kind: Kind,
    /// What it takes to see it again.
    pub(super) goal: Goal,
}

/// What a smaller kernel must keep, to show the same defect.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Kind {
    /// The first line of the error that the kernel as written gives.
    Refused(String),
    /// The front end gives a loop another meaning by counting it.
    Miscounted,
    /// The launch ends in an error, after which the device may be of no use.
    Error,
    /// Any other [`Change`], in words.
    Changed(String),
    /// The culprit that ends the process.
    Crash(String),
    Hang,
}

/// Reads a case's launch as `hat blame` will.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct CaseLaunch {
    #[command(flatten)]
    launch: LaunchArgs,
}

impl Question {
    pub(super) fn new(seed: u64, case: &Case, goal: Goal) -> Self {
        let (name, launch) = (file_name(seed, case), case.launch_options());
        Self { seed, name, source: case.source(), uncounted: case.uncounted_source(), launch, goal }
    }

    pub(super) fn source(&self) -> Source {
        if self.name.ends_with(".mlir") {
            Source::mlir(&self.name, &self.source)
        } else {
            Source::wsl(&self.name, &self.source)
        }
    }

    pub(super) fn answer(&self, args: &Fuzz, engine: &Engine, watch: &(dyn Fn(&str) + Sync)) -> Verdict {
        let attempt = || {
            let CaseLaunch { launch } = CaseLaunch::try_parse_from(&self.launch).map_err(|it| it.to_string())?;
            let mut compilation = engine.compilation(self.source(), args.compiler.options(&args.target))?;
            compilation.options = args.options(self.seed, compilation.target.is_gpu());
            experiment::set_up(
                |interpreter, trial| Baseline::new(interpreter, trial),
                &compilation,
                &launch,
                args.tolerance,
                watch,
                |it| self.judge(it, engine, watch),
            )
        };
        on_big_stack(attempt).unwrap_or_else(|panic| Err(panic.into())).unwrap_or_else(|failure| {
            let message = failure.into_text();
            let kind = Kind::Refused(message.lines().next().unwrap_or_default().to_owned());
            let (culprit, text) = ("the kernel".to_owned(), format!("gives an error\n{}", message.trim_end()));
            Verdict::Fails(Defect { culprit, text, kind, goal: self.goal })
        })
    }

    fn judge(&self, experiment: &Experiment, engine: &Engine, watch: Watch) -> Result<Verdict, Failure> {
        if experiment.is_undefined() {
            return Ok(Verdict::Undefined);
        }
        if let Some(uncounted) = &self.uncounted
            && let Some(change) = experiment.compare_source(Source::wsl(&self.name, uncounted))?
        {
            let text = format!("counts a loop wrongly: leaving the loops uncounted {change}");
            let (culprit, kind) = ("the front end".to_owned(), Kind::Miscounted);
            return Ok(Verdict::Fails(Defect { culprit, text, kind, goal: Goal::Passes(0) }));
        }
        let agrees = || Verdict::Agrees { faults: experiment.baseline.faults(), effects: experiment.effects.take() };
        let count = match self.goal {
            Goal::Passes(count) => count,
            Goal::Target => usize::MAX,
            Goal::Blame => {
                watch("the search for the pass to blame");
                return Ok(experiment.blame().err().map_or_else(agrees, |culprit| {
                    let name = format!("`{}`", pass_name(&experiment.passes[culprit.position]));
                    changed(&name, &culprit.change, Goal::Passes(culprit.position + 1))
                }));
            }
        };
        // Code that the interpreter finds wrong never runs.
        Ok(match experiment.run_passes(count) {
            Err(change) => changed("the pipeline", &change, Goal::Passes(count)),
            Ok(_) if engine.interpreted || self.goal != Goal::Target => agrees(),
            Ok(module) => match experiment.lower(&module, &engine.device) {
                Lowered::Same => agrees(),
                Lowered::Changed(change, None) => changed("the lowering", &change, Goal::Target),
                Lowered::Changed(change, Some(pass)) => changed(&format!("`{pass}`"), &change, Goal::Target),
                Lowered::NotRun(error) => Verdict::Unusable(Failure::from(error).into_text()),
            },
        })
    }
}

fn changed(culprit: &str, change: &Change, goal: Goal) -> Verdict {
    let text = change.to_string();
    let kind = match change {
        Change::Error(_) => Kind::Error,
        _ => Kind::Changed(text.lines().next().unwrap_or_default().to_owned()),
    };
    Verdict::Fails(Defect { culprit: culprit.to_owned(), text, kind, goal })
}

pub(super) fn file_name(seed: u64, case: &Case) -> String {
    format!("fuzz-{seed}.{}", case.extension())
}
