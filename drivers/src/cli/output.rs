//! Standard output, standard error, and files that are replaced whole or not at all.

use super::Failure;
use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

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
    let _ = writeln!(io::stderr(), "{}", text.trim_end());
}

/// An output whose new contents appear only at [`commit`](Self::commit).
pub(super) struct OutputFile {
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    /// A temporary file, and the file beside it that it will replace.
    Staged(NamedTempFile, PathBuf),
    /// A device or a pipe, which cannot be replaced.
    Direct(File),
}

impl OutputFile {
    /// Fails if the file cannot be written, and leaves nothing behind if the process is interrupted later.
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
            Sink::Staged(temporary, _) => temporary.as_file_mut(),
            Sink::Direct(file) => file,
        };
        write(file).or_else(allow_closed_pipe).map_err(|error| cannot_write(&self.path, &error))
    }

    pub(super) fn commit(self) -> Result<(), Failure> {
        let Sink::Staged(temporary, target) = self.sink else { return Ok(()) };
        temporary.persist(target).map(drop).map_err(|failure| cannot_write(&self.path, &failure.error))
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
        let permissions = match OpenOptions::new().append(true).open(path) {
            // Behind /dev/stdout may be a regular file, which the shell has open.
            Ok(file) if !file.metadata()?.is_file() || is_descriptor(path) => return Ok(Self::Direct(file)),
            Ok(file) => Some(file.metadata()?.permissions()),
            Err(error) if error.kind() == io::ErrorKind::NotFound && path.file_name().is_some() => None,
            Err(error) => return Err(error),
        };
        // A symbolic link stays, and its target is replaced.
        let mut target = path.to_owned();
        while let Ok(link) = fs::read_link(&target) {
            target.set_file_name(link);
        }
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::metadata(folder)?;
        let temporary =
            tempfile::Builder::new().prefix(".hat-").permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        if let Some(permissions) = permissions {
            temporary.as_file().set_permissions(permissions)?;
        }
        Ok(Self::Staged(temporary, target))
    }
}

fn is_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|prefix| path.starts_with(prefix))
}

fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    format!("cannot write {}: {error}", path.display()).into()
}
