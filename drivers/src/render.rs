//! Diagnostics as text, each with its source line and a caret.

use crate::source::Language;
use crate::{Source, printable};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use hat_dialect::{Diagnostic, Diagnostics, Position, Severity};
use std::borrow::Cow;
use std::path::Path;

/// Files that locations name are read only up to this size.
const MAX_FILE_SIZE: u64 = 16 << 20;

/// Lines come from `source`, or from the file that a position names.
pub(crate) fn render(diagnostics: &Diagnostics, source: Option<&Source>) -> String {
    let one = |diagnostic: &Diagnostic| {
        let parts = std::iter::once(diagnostic).chain(&diagnostic.notes);
        Renderer::plain().render(&parts.map(|part| group(part, source)).collect::<Vec<_>>())
    };
    printable::lines(&diagnostics.0.iter().map(one).collect::<Vec<_>>().join("\n\n"))
}

fn group<'a>(diagnostic: &'a Diagnostic, source: Option<&Source>) -> Group<'a> {
    let message = printable::message(&diagnostic.message);
    let title = match diagnostic.severity {
        Severity::Error => Level::ERROR.primary_title(message),
        Severity::Warning => Level::WARNING.primary_title(message),
        Severity::Remark => Level::INFO.with_name("remark").primary_title(message),
        Severity::Note => Level::NOTE.secondary_title(message),
    };
    let Some(position) = &diagnostic.position else { return Group::with_title(title) };
    let file = printable::line(&position.file);
    let (line, column) = (position.line as usize, position.column as usize);
    if line == 0 {
        // The place of a module, which is the whole file.
        let translated = source.filter(|source| source.ir_name() == position.file);
        return title.element(Origin::path(translated.map_or(file, |source| source.name.clone())));
    }
    let Some((text, at)) = source_line(position, source) else {
        return title.element(Origin::path(file).line(line).char_column(column));
    };
    let caret = AnnotationKind::Primary.span(at..at);
    title.element(Snippet::source(text).path(file).line_start(line).annotation(caret))
}

/// The text of a file that a position names, and whether it is MLIR.
pub(crate) fn text_of<'a>(file: &str, source: Option<&'a Source>) -> Option<(Cow<'a, str>, bool)> {
    if let Some(source) = source.filter(|source| source.name == file) {
        return Some((source.text()?.into(), source.language == Language::Mlir));
    }
    let path = Path::new(file);
    path.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() <= MAX_FILE_SIZE)?;
    Some((hat_wsl::decode(&std::fs::read(path).ok()?).into(), file.ends_with(".mlir")))
}

/// The line at a position, and the offset of the column in it.
fn source_line(position: &Position, source: Option<&Source>) -> Option<(String, usize)> {
    let (whole, is_mlir) = text_of(&position.file, source)?;
    let text = whole.split('\n').nth((position.line as usize).checked_sub(1)?)?;
    let column = (position.column as usize).checked_sub(1)?;
    // MLIR counts bytes, and the front ends count characters.
    let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    let at = if is_mlir { offsets.find(|&offset| offset >= column) } else { offsets.nth(column) };
    Some((text.to_owned(), at?)).filter(|_| !text.is_empty())
}
