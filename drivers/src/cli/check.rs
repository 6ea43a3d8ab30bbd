//! `hat check`.

use super::Failure;
use super::launch::Run;
use super::output::to_stderr;
use super::results::{Results, print_returned};
use crate::Source;
use crate::engine::{Engine, TargetName};
use crate::render::render;
use hat_checker::{Finding, MOST_FINDINGS, Order, OrderDependence, Report, Site};
use hat_dialect::{Diagnostic, Diagnostics, Position, Severity};
use hat_runtime::{DataType, Variant};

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
    let variant = contract.variant_for(&launch.range, &launch.bindings.args());
    if contract.variant == Variant::Fast && variant != Variant::Fast {
        interpreter = compilation.interpreter(variant)?;
    }
    let compare = |element: &DataType, actual: &[u8], expected: &[u8]| {
        run.results.tolerance.difference(element, actual, expected)
    };
    let report = interpreter.check_orders(&launch.range, &mut launch.bindings.args(), &compare, 1);
    let report = report.map_err(|error| launch.failure(error, Some(&compilation.source)))?;
    if !report.findings.is_empty() {
        let failure = Failure::rendered(show(&report.findings, &report, &compilation.source));
        return Err(if report.faulted() { launch.explain_size(failure) } else { failure });
    }
    warn_of_order(&report, &compilation.source);
    print_returned(&launch.bindings)?;
    results.deliver(&launch.bindings)?;
    let (name, steps) = (crate::printable::line(&interpreter.contract().name), report.steps);
    to_stderr(&match report.dependences[..] {
        _ if launch.range.global.contains(&0) => format!("`{name}` was not checked: the launch is empty"),
        [] => format!("`{name}` is clean: nothing found in {steps} steps"),
        _ => format!("`{name}` has no error in {steps} steps, but its result may differ from run to run"),
    });
    Ok(())
}

/// Findings of a report as errors, with their source lines.
pub(super) fn show(findings: &[Finding], report: &Report, source: &Source) -> String {
    let error = |finding: &Finding| {
        let notes = finding.places().into_iter().map(|(site, message)| note(Some(site), message)).collect();
        Diagnostic { severity: Severity::Error, position: None, message: finding.title(), notes }
    };
    let mut text = render(&Diagnostics(findings.iter().map(error).collect()), Some(source));
    if report.order != Order::Forward {
        text += &format!("\nnote: this happens when work-items {}, as they may on any device", report.order);
    }
    if report.is_abridged {
        text += &format!("\nnote: there are more findings; only the first {MOST_FINDINGS} are shown");
    }
    text
}

/// Names the buffers that depend on the order of atomics.
pub(super) fn warn_of_order(report: &Report, source: &Source) {
    for OrderDependence { name, order, how, atomic, .. } in &report.dependences {
        let mut notes = vec![note(None, format!("when work-items {order}: {how}"))];
        notes.extend(atomic.iter().map(|site| note(Some(site), "this atomic then finds other values".into())));
        let message = format!("`{name}` depends on the order of atomics");
        let warning = Diagnostic { severity: Severity::Warning, position: None, message, notes };
        to_stderr(&render(&Diagnostics(vec![warning]), Some(source)));
    }
}

fn note(site: Option<&Site>, message: String) -> Diagnostic {
    let located = site.filter(|site| !site.file.is_empty());
    let position = located.map(|site| Position::new(&site.file, site.line, site.column));
    Diagnostic { severity: Severity::Note, position, message, notes: Vec::new() }
}
