//! Errors, and how they are shown.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::limits;
use crate::source::Span;

/// Proof that a problem has been recorded, so that what depends on the faulty part can fail silently.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported;

pub(crate) type Outcome<T> = Result<T, Reported>;

/// An error or a warning that has not been rendered yet.
#[derive(Debug)]
pub(crate) struct Problem {
    pub message: String,
    pub span: Span,
    /// Another place that explains it.
    pub note: Option<(&'static str, Span)>,
}

impl Problem {
    pub fn new(message: impl Into<String>, span: Span) -> Self {
        Self { message: message.into(), span, note: None }
    }

    fn render(&self, level: Level, text: &str, file_name: &str) -> String {
        let mut group = Group::with_title(level.primary_title(&self.message));
        if self.span == Span::NONE {
            return Renderer::plain().render(&[group.element(Origin::path(file_name))]);
        }
        group = group.element(snippet(self.span, text, file_name));
        let note =
            self.note.map(|(note, span)| Level::NOTE.secondary_title(note).element(snippet(span, text, file_name)));
        Renderer::plain().render(&Vec::from_iter([group].into_iter().chain(note)))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Severity {
    Error,
    Warning,
}

/// Puts problems in source order, drops repeats, and shows as many as the limits allow.
pub(crate) fn render(problems: &mut Vec<Problem>, severity: Severity, text: &str, file_name: &str) -> String {
    let (level, noun) = match severity {
        Severity::Error => (Level::ERROR, "error"),
        Severity::Warning => (Level::WARNING, "warning"),
    };
    problems.sort_by_key(|problem| problem.span.start);
    problems.dedup_by(|a, b| a.span.start == b.span.start && (a.span != Span::NONE || a.message == b.message));
    // The renderer reads a line up to the problem, which takes long on huge ones.
    let mut columns = 0;
    let shown = problems.iter().take(limits::ERRORS).take_while(|problem| {
        let is_affordable = columns < 1 << 20;
        columns += problem.span.column;
        is_affordable
    });
    let mut rendered: Vec<String> = shown.map(|problem| problem.render(level.clone(), text, file_name)).collect();
    if rendered.len() < problems.len() {
        rendered.push(format!("{noun}: {} more {noun}s are not shown", problems.len() - rendered.len()));
    }
    rendered.join("\n\n")
}

/// The line on which a span starts, with that part of the span marked.
fn snippet<'a>(span: Span, text: &'a str, file_name: &'a str) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let start = span.start as usize;
    let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let line_end = text[start..].find('\n').map_or(text.len(), |newline| start + newline);
    let line_end = line_end.min(text.floor_char_boundary(start + 400));
    let marked = start - line_start..line_end.min(span.end as usize) - line_start;
    let snippet = Snippet::source(&text[line_start..line_end]).line_start(span.line as usize).path(file_name);
    snippet.annotation(AnnotationKind::Primary.span(marked))
}

/// One error in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// What is wrong, in one line.
    pub message: String,
    /// Counted from 1, or 0 for the file as a whole.
    pub line: u32,
    /// Counted in characters from 1, or 0 for the file as a whole.
    pub column: u32,
}

/// All errors of a file, in source order. They display as rustc's do, with the source line and a caret.
#[derive(Clone, PartialEq, Eq)]
pub struct Errors {
    errors: Vec<Error>,
    rendered: String,
}

impl Errors {
    pub(crate) fn new(mut problems: Vec<Problem>, text: &str, file_name: &str) -> Self {
        let rendered = render(&mut problems, Severity::Error, text, file_name);
        let error = |Problem { message, span, .. }| Error { message, line: span.line, column: span.column };
        Self { errors: problems.into_iter().map(error).collect(), rendered }
    }

    /// Each error by itself.
    pub fn iter(&self) -> impl Iterator<Item = &Error> {
        self.errors.iter()
    }
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.rendered)
    }
}

impl fmt::Debug for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Errors {}
