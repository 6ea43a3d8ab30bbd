//! `hat blame --shrink`: a small kernel that goes wrong in the same place and way as the user's.

use super::Failure;
use super::experiment::{self, Experiment, Lowered, save};
use super::launch::LaunchArgs;
use super::output::to_stdout;
use super::values::Tolerance;
use crate::compilation::Compilation;
use crate::{Options, Source, printable};
use hat_checker::{Baseline, Change, DEFAULT_STEP_LIMIT, reduce, weight};
use hat_dialect::{Diagnostics, Module};
use hat_runtime::Device;
use std::collections::BTreeSet;
use std::mem::discriminant;
use std::path::Path;

pub(super) const FILE: &str = "shrunk.mlir";
/// Removing an op can make a loop endless. So a candidate may take only this many times the steps of the original, and
/// [`SPARE_STEPS`] more.
const SLOWDOWN: u64 = 64;
const SPARE_STEPS: u64 = 2_000_000;

/// What is to blame.
pub(super) enum Suspect<'a> {
    /// The pass at this position.
    Pass(usize),
    /// Something after the last pass that the interpreter follows.
    Lowering(&'a Device),
}

/// A failure to keep.
pub(super) struct Shrink<'a> {
    pub(super) compilation: &'a Compilation,
    pub(super) launch: &'a LaunchArgs,
    pub(super) tolerance: Tolerance,
    pub(super) original: &'a Experiment<'a>,
    pub(super) suspect: Suspect<'a>,
    pub(super) change: &'a Change,
}

impl Shrink<'_> {
    /// Saves the smallest kernel that is found, and says what is left in it.
    pub(super) fn deliver(&self, folder: Option<&Path>) -> Result<(), Failure> {
        let whole = self.compilation.parse()?;
        let whole = self.compilation.select(&whole).map_err(|errors| self.compilation.source.error(&errors))?;
        let before = weight(&whole);
        let small = reduce(whole, |candidate| self.is_shown_by(candidate));
        let [path] = save(folder, [(FILE, &small.to_text(true))])?;
        let lines: BTreeSet<_> = small.inspect(|root| {
            let bodies = root.functions().into_iter().flat_map(|function| function.body().walk());
            let ops = bodies.filter(|op| !op.is_terminator() && op.operand_count() > 0);
            ops.filter_map(|op| Some(op.location().position()?.line)).collect()
        });
        let lines: Vec<_> = lines.iter().map(u32::to_string).collect();
        let from = if lines.is_empty() { String::new() } else { format!(", from the lines {}", lines.join(", ")) };
        let (path, after) = (printable::line(path.display()), weight(&small));
        to_stdout(|out| writeln!(out, "shrunk:    {path} ({after} of {before} ops{from})"))
    }

    fn is_shown_by(&self, candidate: &Module) -> bool {
        let Compilation { options, target, .. } = self.compilation;
        let steps = self.original.baseline.report().steps.saturating_mul(SLOWDOWN).saturating_add(SPARE_STEPS);
        let step_limit = Some(steps.min(options.step_limit.unwrap_or(DEFAULT_STEP_LIMIT)));
        let compilation = Compilation {
            source: Source::mlir(FILE, candidate.to_text(true)),
            options: Options { step_limit, dump_dir: None, ..options.clone() },
            target: target.clone(),
        };
        let outcome = experiment::set_up(
            |interpreter, trial| Baseline::in_many_orders(interpreter, trial),
            &compilation,
            self.launch,
            self.tolerance,
            &|_| (),
            |experiment| Ok(self.change_in(experiment).is_some_and(|change| are_alike(&change, self.change))),
        );
        outcome.unwrap_or(false)
    }

    fn change_in(&self, experiment: &Experiment) -> Option<Change> {
        (experiment.baseline.faults() == self.original.baseline.faults()).then_some(())?;
        match self.suspect {
            Suspect::Pass(position) => {
                (experiment.passes.get(position) == self.original.passes.get(position)).then_some(())?;
                experiment.run_passes(position + 1).err().filter(|_| experiment.run_passes(position).is_ok())
            }
            Suspect::Lowering(device) => match experiment.lower(&experiment.run_passes(usize::MAX).ok()?, device) {
                Lowered::Changed(change, _) => Some(change),
                _ => None,
            },
        }
    }
}

fn are_alike(a: &Change, b: &Change) -> bool {
    // The numbers in a message may be counts.
    let words = |errors: &Diagnostics| errors.0.first().map(|first| first.message.replace(char::is_numeric, ""));
    match (a, b) {
        (Change::Finding(a), Change::Finding(b)) => a.kind() == b.kind(),
        (Change::Fails(a), Change::Fails(b)) => words(a) == words(b),
        _ => discriminant(a) == discriminant(b),
    }
}
