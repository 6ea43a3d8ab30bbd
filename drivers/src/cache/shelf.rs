//! A folder of entries that any number of processes share.
//!
//! An entry is named by its key, and starts with a digest of its contents under that key. It appears by a rename, so
//! no one reads half of it, and it needs no flush: one that a crash has damaged is a miss.

use super::key::Key;
use bytesize::ByteSize;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

/// Each write looks at all entries, so their number is limited too.
const MAX_ENTRIES: usize = 8192;
/// How the name of an entry starts while it is written.
const UNFINISHED: &str = ".hat-unfinished-";
/// By then its writer is dead.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

#[derive(Clone, Debug)]
pub(crate) struct Shelf {
    folder: PathBuf,
    pub(crate) limit: ByteSize,
}

/// One of our files.
pub(crate) struct Item {
    path: PathBuf,
    /// `None` while it is unfinished.
    pub(crate) key: Option<Key>,
    pub(crate) bytes: u64,
    used: SystemTime,
}

impl Shelf {
    pub(super) fn new(folder: PathBuf, limit: ByteSize) -> Self {
        Self { folder, limit }
    }

    /// The contents of an entry, if it is whole and no one else could have written it.
    pub(super) fn get(&self, key: &Key) -> Option<Vec<u8>> {
        self.check().ok()?;
        // Opening a named pipe would wait.
        let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
        let mut file = OpenOptions::new().read(true).custom_flags(flags).open(self.path(key)).ok()?;
        file.metadata().ok().filter(|file| file.is_file() && is_private(file) && file.len() <= self.limit.0)?;
        let (mut digest, mut contents) = ([0; blake3::OUT_LEN], Vec::new());
        file.read_exact(&mut digest).and_then(|()| file.read_to_end(&mut contents)).ok()?;
        let _ = file.set_modified(SystemTime::now());
        (blake3::keyed_hash(key.as_bytes(), &contents) == digest).then_some(contents)
    }

    /// Adds or replaces an entry, and removes the least recently used ones that exceed the limit.
    pub(super) fn put(&self, key: &Key, contents: &[u8]) -> io::Result<()> {
        let entry = [blake3::keyed_hash(key.as_bytes(), contents).as_bytes(), contents].concat();
        self.create()?;
        let written = if entry.len() as u64 > self.limit.0.min(file_size_limit()) {
            Err(ErrorKind::FileTooLarge.into())
        } else {
            self.write(key, &entry)
        };
        self.trim();
        written
    }

    fn write(&self, key: &Key, entry: &[u8]) -> io::Result<()> {
        // Only its owner can read or write a temporary file.
        let mut file = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(&self.folder)?;
        file.write_all(entry)?;
        file.persist(self.path(key)).map(drop).map_err(|refusal| refusal.error)
    }

    /// Keeps other callers of this waiting while the result lives.
    pub(super) fn lock(&self) -> io::Result<File> {
        self.create()?;
        let folder = File::open(&self.folder)?;
        // Some network file systems have no locks. Of two writers at one instant, one then loses.
        let _ = folder.lock();
        Ok(folder)
    }

    /// Our files. Any others in the folder are left alone.
    pub(crate) fn items(&self) -> impl Iterator<Item = Item> {
        let listing = self.check().and_then(|()| fs::read_dir(&self.folder));
        listing.into_iter().flatten().filter_map(|file| {
            let file = file.ok()?;
            let name = file.file_name().into_string().ok()?;
            let key =
                if name.starts_with(UNFINISHED) { None } else { Some(name.strip_suffix(".entry")?.parse().ok()?) };
            let metadata = file.metadata().ok().filter(|metadata| !metadata.is_dir())?;
            Some(Item { path: file.path(), key, bytes: metadata.len(), used: metadata.modified().ok()? })
        })
    }

    pub(crate) fn clear(&self) -> io::Result<()> {
        let unless_gone = |error: io::Error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) };
        self.check().or_else(unless_gone)?;
        self.items().try_for_each(|item| fs::remove_file(item.path).or_else(unless_gone))
    }

    fn trim(&self) {
        let mut items: Vec<_> = self.items().collect();
        items.sort_by_key(|item| std::cmp::Reverse(item.used));
        let mut bytes = 0;
        for (newer, item) in items.iter().enumerate() {
            bytes += item.bytes;
            let is_abandoned = item.key.is_none() && item.used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER);
            if is_abandoned || bytes > self.limit.0 || newer >= MAX_ENTRIES {
                let _ = fs::remove_file(&item.path);
            }
        }
    }

    /// Says why the folder is not used, if it is not.
    pub(crate) fn check(&self) -> io::Result<()> {
        if is_private(&fs::metadata(&self.folder)?) {
            return Ok(());
        }
        Err(io::Error::other(format!("another user can write to {}", self.folder.display())))
    }

    fn create(&self) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        self.check()
    }

    fn path(&self, key: &Key) -> PathBuf {
        self.folder.join(format!("{key}.entry"))
    }
}

/// Whether only this user may write a file.
fn is_private(metadata: &Metadata) -> bool {
    // SAFETY: the call has no conditions.
    metadata.uid() == unsafe { libc::geteuid() } && metadata.mode() & 0o022 == 0
}

/// A write past this would end the process with a signal.
fn file_size_limit() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the call stores one `rlimit`.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    limit.rlim_cur
}
