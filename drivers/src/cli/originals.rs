//! What the buffers that a kernel writes held at first, for repeating a launch on the same data.

use super::output::to_stderr;
use hat_runtime::{Arg, Error, Kernel, Platform, RawBuffer, Result, Snapshot};
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;

/// The most bytes of the host's memory that copies take. The other copies are in temporary files.
const MEMORY_LIMIT: usize = 64 << 20;

/// The position of each written argument, and its first contents.
pub(super) struct Originals(Vec<(usize, Original)>);

enum Original {
    Resident(Box<Snapshot>),
    Stored(File),
}

impl Originals {
    pub(super) fn save(kernel: &Kernel, args: &[Arg]) -> Result<Self> {
        let (params, device) = (&kernel.contract().params, kernel.device());
        let is_written =
            |owner| (0..args.len()).any(|other| Arg::owner(args, other) == owner && params[other].access.writes());
        let (mut originals, mut room) = (Vec::new(), MEMORY_LIMIT);
        for owner in (0..args.len()).filter(|&owner| is_written(owner)) {
            let Arg::Write(buffer) = &args[owner] else { continue };
            let is_free = device.platform() != Platform::Cpu || buffer.is_untouched();
            let left = if is_free { Some(room) } else { room.checked_sub(buffer.bytes()?.len()) };
            room = left.unwrap_or(room);
            let file = if left.is_none() { store(buffer, &params[owner].name)? } else { None };
            let original = match file {
                Some(file) => Original::Stored(file),
                None => Original::Resident(Box::new(Snapshot::new(buffer, device)?)),
            };
            originals.push((owner, original));
        }
        Ok(Self(originals))
    }

    /// `args` must be those that were saved.
    pub(super) fn restore(&self, args: &mut [Arg]) -> Result<()> {
        let unreadable = |error| Error::Argument(format!("cannot read a buffer back from its temporary file: {error}"));
        for (owner, original) in &self.0 {
            let Arg::Write(buffer) = &mut args[*owner] else { continue };
            match original {
                Original::Resident(snapshot) => snapshot.restore(buffer)?,
                Original::Stored(file) => file.read_exact_at(buffer.bytes_mut()?, 0).map_err(unreadable)?,
            }
        }
        Ok(())
    }
}

/// A nameless file with the contents of `buffer`, if there is room for one.
fn store(buffer: &RawBuffer, name: &str) -> Result<Option<File>> {
    let bytes = buffer.bytes()?;
    let write = || -> io::Result<File> {
        let mut file = tempfile::tempfile()?;
        file.write_all(bytes)?;
        // Otherwise the system would write it out during the timed launches.
        file.sync_data().map(|()| file)
    };
    let complain = |error: &io::Error| {
        let folder = std::env::temp_dir();
        to_stderr(&format!("note: `{name}` is in memory twice: cannot write to {}: {error}", folder.display()));
    };
    Ok(write().inspect_err(complain).ok())
}
