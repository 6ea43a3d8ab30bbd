//! Standard output, standard error, and files that are replaced whole or not at all.

use super::Failure;
use super::staged::Staged;
use crate::place::{Place, folder_of, follow_links, protect};
use crate::printable;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

/// Writes results.
pub(super) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut out = BufWriter::new(io::stdout().lock());
    let written = write(&mut out).and_then(|()| out.flush()).or_else(allow_closed_pipe);
    written.map_err(|error| format!("cannot write to standard output: {error}").into())
}

/// A reader that has seen enough and closes the pipe is no error.
fn allow_closed_pipe(error: io::Error) -> io::Result<()> {
    if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
}

/// Writes a line that is not a result. There is nowhere to report a failure to.
pub(super) fn to_stderr(text: &str) {
    let _ = writeln!(io::stderr(), "{}", printable::lines(text.trim_end()));
}

/// Says that something is probably not what the user meant.
pub(super) fn warn(message: &str) {
    to_stderr(&format!("warning: {}", printable::line(message)));
}

pub(super) fn warn_of_extension(path: &Path, contents: &str) {
    warn(&format!("{} gets {contents}, which is not what its extension says", path.display()));
}

pub(super) fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Refuses outputs that cannot be written, or that would overwrite the kernel's file or each other.
pub(super) fn check_outputs<'a>(input: &Path, outputs: impl IntoIterator<Item = &'a Path>) -> Result<(), Failure> {
    let mut taken: Vec<(Option<Place>, &Path)> = Vec::new();
    for output in outputs {
        let path = if is_stdout(output) { Path::new("/dev/stdout") } else { output };
        protect(input, path)?;
        OutputFile::check(output)?;
        let place = Place::of(path);
        let is_discarded = !is_stdout(output) && place == Place::of(Path::new("/dev/null"));
        if let Some((_, earlier)) = taken.iter().find(|(other, _)| *other == place && !is_discarded) {
            let (earlier, output) = (earlier.display(), output.display());
            return Err(format!("two outputs go to the same file, {earlier} and {output}; give each its own").into());
        }
        taken.push((place, output));
    }
    Ok(())
}

/// An output whose new contents appear only at [`commit`](Self::commit). The path `-` is standard output.
pub(super) struct OutputFile {
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    /// A temporary file, and the file beside it that it will replace.
    Staged(Staged, PathBuf),
    /// A device or a pipe, which cannot be replaced.
    Direct(File),
}

impl OutputFile {
    /// Fails if the file cannot be written.
    pub(super) fn check(path: &Path) -> Result<(), Failure> {
        // Opening a named pipe twice would end its reader's input.
        let is_pipe = path.metadata().is_ok_and(|metadata| metadata.file_type().is_fifo());
        if is_pipe { Ok(()) } else { Self::create(path).map(drop) }
    }

    pub(super) fn create(path: &Path) -> Result<Self, Failure> {
        Ok(Self { path: path.to_owned(), sink: Sink::open(path).map_err(|error| cannot_write(path, &error))? })
    }

    pub(super) fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
        let file = match &mut self.sink {
            Sink::Staged(temporary, _) => &mut temporary.file,
            Sink::Direct(file) => file,
        };
        write(file).or_else(allow_closed_pipe).map_err(|error| cannot_write(&self.path, &error))
    }

    pub(super) fn commit(self) -> Result<(), Failure> {
        let Sink::Staged(temporary, target) = self.sink else { return Ok(()) };
        temporary.rename(&target).map_err(|error| cannot_write(&self.path, &error))
    }

    /// All three steps at once.
    pub(super) fn replace(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
        let mut file = Self::create(path)?;
        file.write(|out| out.write_all(bytes))?;
        file.commit()
    }
}

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        if is_stdout(path) {
            return Ok(Self::Direct(io::stdout().as_fd().try_clone_to_owned()?.into()));
        }
        let permissions = match OpenOptions::new().append(true).open(path) {
            // Behind /dev/stdout may be a regular file, which the shell has open.
            Ok(file) if !file.metadata()?.is_file() || is_descriptor(path) => return Ok(Self::Direct(file)),
            Ok(file) => Some(file.metadata()?.permissions()),
            Err(error) if error.kind() == io::ErrorKind::NotFound && path.file_name().is_some() => None,
            Err(error) => return Err(error),
        };
        // A symbolic link stays, and its target is replaced.
        let target = follow_links(path);
        fs::metadata(folder_of(&target))?;
        let temporary = Staged::new(folder_of(&target))?;
        if let Some(permissions) = permissions {
            temporary.file.set_permissions(permissions)?;
        }
        Ok(Self::Staged(temporary, target))
    }
}

fn is_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|prefix| path.starts_with(prefix))
}

fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    let name = if is_stdout(path) { "to standard output".into() } else { path.to_string_lossy() };
    format!("cannot write {name}: {error}").into()
}
