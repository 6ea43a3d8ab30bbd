//! Files of launches. A line is `NAME: FILE OPTIONS`, with a shell's quotes, comments and `\` at the end of a line.

use std::fs::File;
use std::io::Read;
use std::path::Path;

const MAX_BYTES: u64 = 1 << 20;

/// A launch. That of the command line has no name and no words.
#[derive(Default)]
pub(super) struct Listed {
    pub(super) name: Option<String>,
    /// Where it is, for messages.
    pub(super) place: String,
    pub(super) words: Vec<String>,
}

/// The launches with the given names, or all.
pub(super) fn read(path: &Path, only: &[String]) -> Result<Vec<Listed>, String> {
    let (file, mut text) = (path.display(), String::new());
    let size = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_string(&mut text));
    if size.map_err(|error| format!("cannot read {file}: {error}"))? as u64 > MAX_BYTES {
        return Err(format!("{file} is over the limit of {MAX_BYTES} bytes for a file of launches"));
    }
    let (mut all, mut lines) = (Vec::new(), text.trim_start_matches('\u{feff}').lines().zip(1..));
    while let Some((first, number)) = lines.next() {
        let mut line = first.to_owned();
        while line.ends_with('\\') && !first.trim_start().starts_with('#') {
            line.pop();
            line += lines.next().map_or("", |(next, _)| next);
        }
        let words = shlex::split(&line).ok_or_else(|| format!("{file}:{number}: a quote is not closed"))?;
        let Some((head, rest)) = words.split_first() else { continue };
        let name = head.strip_suffix(':').ok_or_else(|| format!("{file}:{number}: expected `NAME: FILE OPTIONS`"))?;
        let place = format!("the launch `{name}` at {file}:{number}");
        all.push(Listed { name: Some(name.to_owned()), place, words: rest.to_vec() });
    }
    if let Some(name) = only.iter().find(|&name| all.iter().all(|launch| launch.name.as_ref() != Some(name))) {
        return Err(format!("{file} has no launch named `{name}`"));
    }
    all.retain(|launch| only.is_empty() || launch.name.as_ref().is_some_and(|name| only.contains(name)));
    if all.is_empty() { Err(format!("{file} has no launches")) } else { Ok(all) }
}
