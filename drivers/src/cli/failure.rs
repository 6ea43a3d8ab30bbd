//! Why a command ends with a status other than 0.

use super::output::to_stderr;
use crate::render::render;
use crate::{Source, printable};
use hat_dialect::{Diagnostic, Diagnostics, Position, Severity};
use hat_runtime::{Error, Fault, FaultSite};

/// The text for standard error, and the exit status.
#[derive(Debug)]
pub(super) struct Failure {
    text: String,
    status: u8,
}

impl Failure {
    /// A failure whose text already starts with `error:`.
    pub(super) fn rendered(text: String) -> Self {
        Self { text, status: 1 }
    }

    /// A mistake in the command line itself.
    pub(super) fn usage(message: impl Into<String>) -> Self {
        Self { status: 2, ..message.into().into() }
    }

    pub(super) fn fault(fault: &Fault, source: Option<&Source>) -> Self {
        let FaultSite { file, line, column, .. } = fault.site.clone();
        let position = (!file.is_empty()).then_some(Position::new(file, line, column));
        let error = Diagnostic { severity: Severity::Error, position, message: fault.message(), notes: Vec::new() };
        Self::rendered(render(&Diagnostics(vec![error]), source))
    }

    pub(super) fn note(self, note: &str) -> Self {
        Self { text: format!("{}\nnote: {}", self.text, printable::line(note)), ..self }
    }

    pub(super) fn into_text(self) -> String {
        self.text
    }

    /// For a caller that is no command. Wrong usage is a wrong argument to it.
    pub(super) fn into_error(self) -> Error {
        match self.status {
            2 => Error::Argument(self.text.trim_start_matches("error: ").to_owned()),
            _ => Error::Compile(self.text),
        }
    }

    pub(super) fn report(self) -> u8 {
        to_stderr(&self.text);
        self.status
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::rendered(format!("error: {}", printable::line(message)))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Compile(text) => Self::rendered(text),
            Error::Fault(fault) => Self::fault(&fault, None),
            // A driver's log has several lines.
            Error::Device(text) => Self::rendered(format!("error: {}", printable::message(&text))),
            other => other.to_string().into(),
        }
    }
}
