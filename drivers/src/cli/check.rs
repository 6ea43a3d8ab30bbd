//! `hat check`.

use super::Failure;
use super::launch::Run;
use super::options::KernelArgs;
use super::output::to_stderr;
use super::results::{Results, print_returned};
use crate::Source;
use crate::compilation::Compilation;
use crate::engine::{Engine, TargetName};
use crate::numbers::Tolerance;
use crate::render::render;
use hat_checker::{Finding, Interpreter, MOST_FINDINGS, Order, OrderDependence, Report, Site};
use hat_dialect::{Diagnostic, Diagnostics, Position, Severity};
use hat_runtime::{Arg, DataType, NDRange, Variant};

pub(super) fn execute(run: Run) -> Result<(), Failure> {
    if run.kernel.compiler.print_pipeline {
        return run.kernel.print_pipeline();
    }
    let mut checker = Checker::new(&run.kernel)?;
    let mut launch = run.launch.bind(checker.interpreter.contract())?;
    let results = Results::plan(&run, &launch.bindings)?;
    let report = checker.check(&launch.range, &mut launch.bindings.args(), run.results.tolerance);
    let Checker { compilation, interpreter } = checker;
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

pub(super) struct Checker {
    pub(super) compilation: Compilation,
    pub(super) interpreter: Interpreter,
}

impl Checker {
    pub(super) fn new(kernel: &KernelArgs) -> Result<Self, Failure> {
        let engine = Engine::open(TargetName::Interp, None, None)?;
        let compilation = engine.compilation(kernel.file.source()?, kernel.options())?;
        Ok(Self { interpreter: compilation.interpreter(Variant::Fast)?, compilation })
    }

    pub(super) fn check(
        &mut self,
        range: &NDRange,
        args: &mut [Arg],
        tolerance: Tolerance,
    ) -> hat_runtime::Result<Report> {
        let contract = self.interpreter.contract();
        let variant = contract.variant_for(range, args);
        if contract.variant == Variant::Fast && variant != Variant::Fast {
            self.interpreter = self.compilation.interpreter(variant)?;
        }
        let compare =
            |element: &DataType, actual: &[u8], expected: &[u8]| tolerance.difference(element, actual, expected);
        self.interpreter.check_orders(range, args, &compare, 1)
    }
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
    order_warnings(report, source).iter().for_each(|warning| to_stderr(warning));
}

pub(super) fn order_warnings(report: &Report, source: &Source) -> Vec<String> {
    let describe = |OrderDependence { name, order, how, atomic, .. }: &OrderDependence| {
        let mut notes = vec![note(None, format!("when work-items {order}: {how}"))];
        notes.extend(atomic.iter().map(|site| note(Some(site), "this atomic then finds other values".into())));
        let message = format!("`{name}` depends on the order of atomics");
        let warning = Diagnostic { severity: Severity::Warning, position: None, message, notes };
        render(&Diagnostics(vec![warning]), Some(source))
    };
    report.dependences.iter().map(describe).collect()
}

fn note(site: Option<&Site>, message: String) -> Diagnostic {
    let located = site.filter(|site| !site.file.is_empty());
    let position = located.map(|site| Position::new(&site.file, site.line, site.column));
    Diagnostic { severity: Severity::Note, position, message, notes: Vec::new() }
}
