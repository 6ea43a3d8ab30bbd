//! Runs a kernel after each pass, and names the first that changes what it does.

use crate::{Finding, Interpreter, Order, Report, Trial};
use hat_dialect::{Diagnostics, Module};
use hat_runtime::{Copies, Error, Kernel, Transcript};
use std::fmt::{self, Display, Formatter};

/// Two orders of a float sum often agree by chance, and a pass may choose any. So many leave that little chance.
const INTERLEAVINGS: u64 = 12;

/// What a kernel does before any pass has run.
pub struct Baseline<'a> {
    trial: Trial<'a>,
    names: Vec<String>,
    report: Report,
    buffers: Copies,
    step_limit: u64,
}

/// How a form of a kernel departs from its [`Baseline`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Change {
    /// A pass fails, or leaves IR that does not verify.
    Fails(Diagnostics),
    /// The interpreter cannot read the IR, so it is not known whether anything has changed.
    Unreadable(Diagnostics),
    /// The launch is refused, or ends in an error.
    Error(Error),
    /// There is a new race, fault or other finding.
    Finding(Box<Finding>),
    /// The launch no longer faults.
    LosesFault,
    /// A buffer has other contents.
    Differs {
        /// The parameter.
        name: String,
        /// What the [`Comparison`](crate::Comparison) says.
        how: String,
    },
    /// Something else is printed. The text says what.
    Misprints(String),
}

impl Display for Change {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Fails(diagnostics) => write!(f, "fails, or leaves IR that does not verify\n{diagnostics}"),
            Self::Unreadable(diagnostics) => write!(f, "leaves IR that the interpreter cannot run\n{diagnostics}"),
            Self::Error(Error::Fault(fault)) => write!(f, "adds a fault\n{fault}"),
            Self::Error(error) => write!(f, "makes the launch fail\n{error}"),
            Self::Finding(finding) => write!(f, "adds {}\n{finding}", finding.kind()),
            Self::LosesFault => write!(f, "removes a fault"),
            Self::Differs { name, how } => write!(f, "changes the result\n`{name}`: {how}"),
            Self::Misprints(how) => write!(f, "changes what is printed\n{how}"),
        }
    }
}

/// The first pass that changes what a kernel does.
pub struct Culprit {
    /// Its position in the list of passes.
    pub position: usize,
    /// What it changes.
    pub change: Change,
    /// The IR that it was given.
    pub before: Module,
    /// The IR that it left, which may not verify.
    pub after: Module,
}

impl<'a> Baseline<'a> {
    /// Runs the kernel as it was written, in one order. Later runs have the interpreter's step limit too.
    pub fn new(interpreter: &Interpreter, trial: Trial<'a>) -> Result<Self, Error> {
        let outcome = trial.run(|args| interpreter.check(&trial.range, args))?;
        Ok(Self::of(interpreter, trial, outcome))
    }

    /// Like [`new`](Self::new), for a kernel that may depend on the order of its atomics. The buffers that do are left
    /// out of all comparisons.
    pub fn in_many_orders(interpreter: &Interpreter, trial: Trial<'a>) -> Result<Self, Error> {
        let outcome = trial.run(|args| interpreter.check_orders(&trial.range, args, trial.compare, INTERLEAVINGS))?;
        Ok(Self::of(interpreter, trial, outcome))
    }

    fn of(interpreter: &Interpreter, trial: Trial<'a>, (report, mut buffers): (Report, Copies)) -> Self {
        report.dependences.iter().for_each(|dependence| buffers.0[dependence.position] = None);
        let names = interpreter.contract().params.iter().map(|param| param.name.clone()).collect();
        Self { trial, names, report, buffers, step_limit: interpreter.step_limit() }
    }

    /// What the interpreter found in the kernel as it was written.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Whether the kernel faults. Then so must every other form of it, with any contents in its buffers. A fault that
    /// only another order shows is one of the [`flaws`](Self::flaws) instead.
    pub fn faults(&self) -> bool {
        self.report.faulted() && self.report.order == Order::Forward
    }

    /// What makes the kernel's result unspecified to begin with. Comparing with it means nothing unless this is empty.
    pub fn flaws(&self) -> &[Finding] {
        &self.report.findings[..self.report.findings.len() - usize::from(self.faults())]
    }

    /// Runs a module with one kernel in the interpreter.
    pub fn compare_module(&self, module: &Module) -> Option<Change> {
        let interpreter = match Interpreter::new(module) {
            Ok(interpreter) => interpreter.with_step_limit(self.step_limit),
            Err(diagnostics) => return Some(Change::Unreadable(diagnostics)),
        };
        match self.trial.run(|args| interpreter.check(&self.trial.range, args)) {
            Err(error) => Some(Change::Error(error)),
            // The baseline stopped at its fault, so a race that comes to light now may have been there all along.
            Ok((report, _)) if self.faults() && report.faulted() => None,
            Ok((mut report, buffers)) => match report.findings.drain(..).next() {
                Some(finding) => Some(Change::Finding(Box::new(finding))),
                None => self.compare_outputs(&buffers, report.printed.as_ref()),
            },
        }
    }

    /// Runs compiled code.
    pub fn compare_kernel(&self, kernel: &Kernel) -> Option<Change> {
        match self.trial.run(|args| kernel.transcribe(self.trial.range, args)) {
            Err(Error::Fault(_)) if self.faults() => None,
            Err(error) => Some(Change::Error(error)),
            Ok((printed, buffers)) => self.compare_outputs(&buffers, Some(&printed)),
        }
    }

    fn compare_outputs(&self, buffers: &Copies, printed: Option<&Transcript>) -> Option<Change> {
        if self.faults() {
            return Some(Change::LosesFault);
        }
        let misprint = || self.trial.misprint(printed?, self.report.printed.as_ref()?);
        self.compare_buffers(buffers).or_else(|| misprint().map(Change::Misprints))
    }

    fn compare_buffers(&self, buffers: &Copies) -> Option<Change> {
        buffers.0.iter().zip(&self.buffers.0).zip(&self.names).find_map(|((actual, expected), name)| {
            match self.trial.difference(actual.as_ref()?, expected.as_ref()?) {
                Ok(how) => how.map(|how| Change::Differs { name: name.clone(), how }),
                Err(error) => Some(Change::Error(error)),
            }
        })
    }

    /// Runs `passes` on `module` one by one, and gives what they leave if none changes anything. `runnable` turns IR
    /// from before or after the pass at a position into a module with one kernel.
    ///
    /// IR that the interpreter cannot read counts against a pass only if no later pass makes it readable and right.
    pub fn blame(
        &self,
        mut module: Module,
        passes: &[String],
        runnable: impl Fn(usize, &Module) -> Result<Module, Diagnostics>,
    ) -> Result<Module, Box<Culprit>> {
        let mut unreadable = None;
        for (position, pass) in passes.iter().enumerate() {
            let before = module.clone();
            let change = match module.run_pipeline(pass).and_then(|_| runnable(position, &module)) {
                Ok(runnable) => self.compare_module(&runnable),
                Err(diagnostics) => Some(Change::Fails(diagnostics)),
            };
            let culprit = |change| Box::new(Culprit { position, change, before, after: module.clone() });
            match change {
                None => unreadable = None,
                Some(change @ Change::Unreadable(_)) => unreadable = unreadable.or_else(|| Some(culprit(change))),
                Some(change) => return Err(unreadable.unwrap_or_else(|| culprit(change))),
            }
        }
        unreadable.map_or(Ok(module), Err)
    }
}
