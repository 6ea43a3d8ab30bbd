//! `hat check`.

use super::Failure;
use super::launch::Run;
use super::output::to_stderr;
use super::results::{Results, print_returned};
use crate::Source;
use crate::engine::{Engine, TargetName};
use crate::render::render;
use hat_checker::{Finding, Site};
use hat_dialect::{Diagnostic, Diagnostics, Position, Severity};
use hat_runtime::Variant;

pub(super) fn execute(run: Run) -> Result<(), Failure> {
    if run.kernel.compiler.print_pipeline {
        return run.kernel.print_pipeline();
    }
    let engine = Engine::open(TargetName::Interp, None, None)?;
    let compilation = engine.compilation(run.kernel.file.source()?, run.kernel.options())?;
    let mut interpreter = compilation.interpreter(Variant::Fast)?;
    let mut launch = run.launch.bind(interpreter.contract())?;
    let results = Results::plan(&run, &launch.bindings)?;
    let contract = interpreter.contract();
    if contract.variant == Variant::Fast
        && contract.variant_for(&launch.range, &launch.bindings.args()) != Variant::Fast
    {
        interpreter = compilation.interpreter(Variant::General)?;
    }
    let report = interpreter.check(&launch.range, &mut launch.bindings.args());
    let report = report.map_err(|error| launch.failure(error, Some(&compilation.source)))?;
    if !report.findings.is_empty() {
        let failure = Failure::rendered(show(&report.findings, &compilation.source));
        return Err(if report.faulted() { launch.explain_size(failure) } else { failure });
    }
    print_returned(&launch.bindings)?;
    results.deliver(&launch.bindings)?;
    let name = crate::printable::line(&interpreter.contract().name);
    if launch.range.global.contains(&0) {
        to_stderr(&format!("`{name}` was not checked: the launch is empty"));
    } else {
        to_stderr(&format!("`{name}` is clean: nothing found in {} steps", report.steps));
    }
    Ok(())
}

/// Findings as errors, with their source lines.
pub(super) fn show(findings: &[Finding], source: &Source) -> String {
    let note = |(site, message): (&Site, String)| {
        let position = Position::new(&site.file, site.line, site.column);
        let position = Some(position).filter(|position| !position.file.is_empty());
        Diagnostic { severity: Severity::Note, position, message, notes: Vec::new() }
    };
    let error = |finding: &Finding| {
        let notes = finding.places().into_iter().map(note).collect();
        Diagnostic { severity: Severity::Error, position: None, message: finding.title(), notes }
    };
    render(&Diagnostics(findings.iter().map(error).collect()), Some(source))
}
