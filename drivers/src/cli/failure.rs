//! Why a command ends with a status other than 0.

use super::output::to_stderr;
use crate::render::render;
use crate::{Source, printable};
use hat_dialect::{Diagnostic, Diagnostics, Position, Severity};
use hat_runtime::{Error, Fault, FaultSite};

/// The text for standard error, and what kind of thing went wrong.
#[derive(Debug)]
pub(super) struct Failure {
    text: String,
    cause: Cause,
}

#[derive(Debug, PartialEq, Eq)]
enum Cause {
    Usage,
    Device,
    Other,
}

impl Failure {
    /// A failure whose text already starts with `error:`.
    pub(super) fn rendered(text: String) -> Self {
        Self { text, cause: Cause::Other }
    }

    /// A mistake in the command line itself.
    pub(super) fn usage(message: impl Into<String>) -> Self {
        Self { cause: Cause::Usage, ..message.into().into() }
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
        let message = self.text.trim_start_matches("error: ").to_owned();
        match self.cause {
            Cause::Usage => Error::Argument(message),
            Cause::Device => Error::Device(message),
            Cause::Other => Error::Compile(self.text),
        }
    }

    pub(super) fn report(self) -> u8 {
        to_stderr(&self.text);
        if self.cause == Cause::Usage { 2 } else { 1 }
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
            Error::Device(text) => Self { text: format!("error: {}", printable::message(&text)), cause: Cause::Device },
            Error::Unavailable { .. } => Self { cause: Cause::Device, ..error.to_string().into() },
            other => other.to_string().into(),
        }
    }
}
