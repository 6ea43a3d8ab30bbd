//! `hat blame`.

use super::experiment::{self, Experiment, Lowered, save};
use super::launch::LaunchArgs;
use super::options::KernelArgs;
use super::output::{to_stderr, to_stdout};
use super::shrink::{self, Shrink, Suspect};
use super::values::Tolerance;
use super::{Failure, check};
use crate::compilation::Compilation;
use crate::engine::TargetName;
use crate::place::protect;
use crate::printable::line;
use crate::tool::{self, command};
use hat_checker::{Baseline, Change, Culprit};
use hat_passes::pipeline::pass_name;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub(super) struct Blame {
    /// Where to write the IR before and after the pass [default: a new temporary folder]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Also write the smallest part of the kernel that is found to go wrong in the same way
    #[arg(long)]
    shrink: bool,
    #[command(flatten)]
    tolerance: Tolerance,
    #[command(flatten)]
    kernel: KernelArgs,
    #[command(flatten)]
    launch: LaunchArgs,
}

impl Blame {
    pub(super) fn execute(self) -> Result<(), Failure> {
        if self.kernel.compiler.print_pipeline {
            return self.kernel.print_pipeline();
        }
        let compilation = self.kernel.compilation()?;
        for name in ["before.mlir", "after.mlir"].into_iter().chain(self.shrink.then_some(shrink::FILE)) {
            self.out_dir.iter().try_for_each(|folder| protect(&compilation.source.path, &folder.join(name)))?;
        }
        experiment::set_up(
            |interpreter, trial| Baseline::in_many_orders(interpreter, trial),
            &compilation,
            &self.launch,
            self.tolerance,
            &|_| (),
            |experiment| self.conduct(&compilation, experiment),
        )
    }

    fn conduct(&self, compilation: &Compilation, experiment: &Experiment) -> Result<(), Failure> {
        if experiment.is_undefined() {
            return Err("the kernel faults, so with --unchecked it has no defined result".to_owned().into());
        }
        compilation.check_passes(&experiment.pipeline)?;
        let report = experiment.baseline.report();
        check::warn_of_order(report, &compilation.source);
        let outcome = experiment.blame();
        if let Some(error) = experiment.dump_error.get() {
            return Err(error.clone().into());
        }
        let shrink = |suspect: Suspect<'_>, change: &Change, beside: &Path| {
            let (launch, tolerance) = (&self.launch, self.tolerance);
            let failure = Shrink { compilation, launch, tolerance, original: experiment, suspect, change };
            if self.shrink { failure.deliver(beside.parent()) } else { Ok(()) }
        };
        let module = match outcome {
            Ok(module) => module,
            Err(culprit) => {
                let (before, name) =
                    (self.accuse(&experiment.passes, &culprit)?, pass_name(&experiment.passes[culprit.position]));
                shrink(Suspect::Pass(culprit.position), &culprit.change, &before)?;
                return Err(match culprit.change {
                    Change::Unreadable(_) => format!("cannot tell whether `{name}` is right").into(),
                    _ => format!("`{name}` is to blame").into(),
                });
            }
        };
        let (count, arch) = (experiment.passes.len(), &compilation.target.arch);
        let outcome = if experiment.baseline.faults() { "faults" } else { "gives the same result" };
        let mut verdict = format!("the kernel {outcome} after each of the {count} passes for {arch}");
        if self.kernel.target.single()?.0 != TargetName::Interp {
            let engine = self.kernel.target.engine();
            match engine.as_ref().map(|engine| experiment.lower(&module, &engine.device)) {
                Ok(Lowered::Same) => verdict += ", and on the device",
                Ok(Lowered::NotRun(error)) => to_stderr(&format!("note: the machine code was not run: {error}")),
                Err(_) => to_stderr(&format!("note: the machine code was not run: there is no device for {arch}")),
                Ok(Lowered::Changed(change, pass)) => {
                    let culprit = pass.as_ref().map_or("the lowering".to_owned(), |pass| format!("`{pass}`"));
                    let place = if pass.is_some() { " in the lowering" } else { "" };
                    let [before] = save(self.out_dir.as_deref(), [("before.mlir", &module.to_text(true))])?;
                    to_stdout(|out| {
                        writeln!(out, "{culprit}{place} to {arch} {change}\nIR before: {}", line(before.display()))
                    })?;
                    engine.iter().try_for_each(|engine| shrink(Suspect::Lowering(&engine.device), &change, &before))?;
                    return Err(format!("{culprit} is to blame").into());
                }
            }
        }
        if !report.dependences.is_empty() {
            let names: Vec<_> =
                report.dependences.iter().map(|dependence| format!("`{}`", line(&dependence.name))).collect();
            verdict += &format!(", not counting {}", names.join(", "));
        }
        to_stdout(|out| writeln!(out, "{verdict}"))
    }

    /// Says what a pass does wrong, and gives the file with its input.
    fn accuse(&self, passes: &[String], culprit: &Culprit) -> Result<PathBuf, Failure> {
        let Culprit { position, change, before, after } = culprit;
        let (pass, before, after) = (&passes[*position], before.to_text(true), after.to_text(true));
        let [before, after] = save(self.out_dir.as_deref(), [("before.mlir", &before), ("after.mlir", &after)])?;
        let pipeline = format!("--pass-pipeline=builtin.module({pass})");
        to_stdout(|out| {
            writeln!(out, "`{}`, pass {} of {}, {change}", pass_name(pass), position + 1, passes.len())?;
            writeln!(out, "IR before: {}\nIR after:  {}", line(before.display()), line(after.display()))?;
            writeln!(out, "reproduce: {}", command([&*tool::opt_name(), &before.to_string_lossy(), &pipeline]))
        })?;
        Ok(before)
    }
}
