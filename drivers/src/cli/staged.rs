//! Temporary files that do not outlive the process, even if a signal ends it.

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use std::ffi::c_int;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{io, thread};

/// The files that exist. They are made, renamed and removed only under this lock.
static PENDING: Mutex<Pending> = Mutex::new(Pending { paths: Vec::new(), is_watched: false });

struct Pending {
    paths: Vec<PathBuf>,
    is_watched: bool,
}

fn pending() -> MutexGuard<'static, Pending> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A hidden file that is removed unless it is renamed.
pub(super) struct Staged {
    pub(super) file: File,
    path: PathBuf,
}

impl Staged {
    pub(super) fn new(folder: &Path) -> io::Result<Self> {
        let mut pending = pending();
        if !pending.is_watched {
            watch_signals()?;
            pending.is_watched = true;
        }
        let mode = Permissions::from_mode(0o666);
        let (file, path) = tempfile::Builder::new().prefix(".hat-").permissions(mode).tempfile_in(folder)?.keep()?;
        pending.paths.push(path.clone());
        Ok(Self { file, path })
    }

    pub(super) fn rename(self, target: &Path) -> io::Result<()> {
        let mut pending = pending();
        fs::rename(&self.path, target)?;
        pending.paths.retain(|path| *path != self.path);
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        for path in pending().paths.extract_if(.., |path| *path == self.path) {
            let _ = fs::remove_file(path);
        }
    }
}

/// Has the signals that ask a process to end remove the files first.
fn watch_signals() -> io::Result<()> {
    let mut signals =
        Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal)))?;
    let watch = move || {
        for signal in signals.forever() {
            let pending = pending();
            pending.paths.iter().for_each(|path| drop(fs::remove_file(path)));
            let _ = emulate_default_handler(signal);
        }
    };
    thread::Builder::new().name("signals".to_owned()).stack_size(128 << 10).spawn(watch).map(drop)
}

/// As under `nohup`, or in a script's background job.
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zero bytes are a valid `sigaction`, and without a new action the call only reads the present one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
