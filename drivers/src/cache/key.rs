//! The names of entries.

use crate::Options;
use crate::compilation::Compilation;
use hat_passes::pipeline::{pass_name, split};
use hat_runtime::Device;
use std::fs;
use std::hash::{Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::sync::LazyLock;

pub(crate) type Key = blake3::Hash;

/// Parts of the names of passes that print, or that read or write files. Old code cannot stand in for those.
const WITH_EFFECTS: [&str; 4] = ["print", "view-op-graph", "snapshot", "transform-preload"];

pub(super) fn of(value: impl Hash) -> Key {
    struct Digest(blake3::Hasher);
    impl Hasher for Digest {
        fn write(&mut self, bytes: &[u8]) {
            self.0.update(bytes);
        }

        fn finish(&self) -> u64 {
            unreachable!("a key is the whole digest")
        }
    }
    let mut digest = Digest(blake3::Hasher::new());
    value.hash(&mut digest);
    digest.0.finalize()
}

/// The key of something that this very compiler makes of a compilation. `None` if it must be made each time.
pub(super) fn of_product(compilation: &Compilation, product: impl Hash) -> Option<Key> {
    let Compilation { source, options, target } = compilation;
    let host = (target.arch == "native").then(Device::host_model);
    (!has_effects(options)).then_some(())?;
    Some(of((build()?, source, options, format!("{target:?}"), host, product)))
}

fn has_effects(options: &Options) -> bool {
    let own =
        options.passes.iter().chain(options.passes_after.iter().map(|(_, passes)| passes)).chain(&options.pipeline);
    let is_listed = |pass: String| WITH_EFFECTS.iter().any(|part| pass_name(&pass).contains(part));
    options.dump_dir.is_some() || own.flat_map(|passes| split(passes)).any(is_listed)
}

/// Stands for the running compiler, with the user's passes. The file of the program changes whenever it is linked; the
/// build id covers a compiler in a shared library.
fn build() -> Option<&'static [u8; 32]> {
    static BUILD: LazyLock<Option<Key>> = LazyLock::new(|| {
        // Unlike its path, this leads to the running file even if that has been replaced.
        let file = fs::metadata("/proc/self/exe").ok()?;
        let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
        Some(of((buildid::build_id(), file.ino(), file.size(), times)))
    });
    BUILD.as_ref().map(Key::as_bytes)
}
