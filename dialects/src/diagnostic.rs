//! Errors inside a pass, and the messages that come out of MLIR.

use crate::{Location, bridge};
use mlir_sys::*;
use std::fmt;

/// The result of a step of a pass.
pub type Result<'c, T = ()> = std::result::Result<T, Error<'c>>;

/// A located error, as a pass returns it.
#[derive(Clone, Debug)]
pub struct Error<'c> {
    /// The message, then its notes.
    parts: Vec<(Location<'c>, String)>,
}

impl<'c> Error<'c> {
    /// An error at `location`.
    pub fn new(location: Location<'c>, message: impl Into<String>) -> Self {
        Self { parts: vec![(location, message.into())] }
    }

    /// Adds a note.
    pub fn note(mut self, location: Location<'c>, message: impl Into<String>) -> Self {
        self.parts.push((location, message.into()));
        self
    }

    pub(crate) fn emit(&self, severity: Severity) {
        let (locations, messages): (Vec<_>, Vec<_>) =
            self.parts.iter().map(|(location, message)| (location.raw, bridge::lend(message))).unzip();
        unsafe { bridge::hatEmit(severity == Severity::Error, locations.as_ptr(), messages.as_ptr(), messages.len()) }
    }
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Position {
    /// The file's name, as it was given.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1.
    pub column: u32,
}

impl Position {
    /// A line and a column in a file.
    pub fn new(file: impl Into<String>, line: u32, column: u32) -> Self {
        Self { file: file.into(), line, column }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Severity {
    Error,
    Warning,
    Note,
    Remark,
}

/// A message that no longer depends on the IR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// How serious it is.
    pub severity: Severity,
    /// Where it points, if anywhere.
    pub position: Option<Position>,
    /// The text.
    pub message: String,
    /// Further places that explain it.
    pub notes: Vec<Diagnostic>,
}

impl Diagnostic {
    pub(crate) unsafe fn from_raw(raw: MlirDiagnostic) -> Self {
        unsafe {
            let severities = [Severity::Error, Severity::Warning, Severity::Note, Severity::Remark];
            Self {
                severity: severities[mlirDiagnosticGetSeverity(raw) as usize],
                position: Location::new(mlirDiagnosticGetLocation(raw)).position(),
                message: bridge::collect_text(|callback, data| mlirDiagnosticPrint(raw, callback, data)),
                notes: (0..mlirDiagnosticGetNumNotes(raw))
                    .map(|position| Self::from_raw(mlirDiagnosticGetNote(raw, position)))
                    .filter(|note| !note.message.starts_with("see current operation"))
                    .collect(),
            }
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(position) = &self.position {
            write!(f, "{position}: ")?;
        }
        write!(f, "{}: {}", ["error", "warning", "note", "remark"][self.severity as usize], self.message)?;
        self.notes.iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}

/// Everything that one step reported, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    /// One error without a position.
    pub fn error(message: impl Into<String>) -> Self {
        Self(vec![Diagnostic { severity: Severity::Error, position: None, message: message.into(), notes: Vec::new() }])
    }
}

impl From<Error<'_>> for Diagnostics {
    fn from(error: Error) -> Self {
        let mut parts = error.parts.into_iter().map(|(location, message)| Diagnostic {
            severity: Severity::Note,
            position: location.position(),
            message,
            notes: Vec::new(),
        });
        let first = parts.next().expect("an error has a message");
        Self(vec![Diagnostic { severity: Severity::Error, notes: parts.collect(), ..first }])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Diagnostics {}
