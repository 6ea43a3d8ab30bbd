//! Whether two paths lead to one file.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// A file, whichever link or spelling leads to it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Place {
    /// The device and inode of the file, or of its folder if it does not exist yet.
    inode: (u64, u64),
    /// The name that it will have in that folder.
    new_name: Option<OsString>,
}

impl Place {
    /// `None` if nothing can be at the path.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let inode = |path: &Path| path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()));
        if let Some(inode) = inode(path) {
            return Some(Self { inode, new_name: None });
        }
        let target = follow_links(path);
        Some(Self { inode: inode(folder_of(&target))?, new_name: Some(target.file_name()?.to_owned()) })
    }
}

/// The end of a chain of symbolic links, which need not exist.
pub(crate) fn follow_links(path: &Path) -> PathBuf {
    /// Linux takes a longer chain for a loop.
    const MAX_LINKS: usize = 40;
    let next = |link: &PathBuf| Some(link.with_file_name(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS + 1).last().unwrap_or_default()
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Refuses to write over the regular file that a kernel is read from.
pub(crate) fn protect(input: &Path, output: &Path) -> Result<(), String> {
    if input.is_file() && Place::of(input) == Place::of(output) {
        return Err(format!("cannot write {}: that would overwrite the input, {}", output.display(), input.display()));
    }
    Ok(())
}
