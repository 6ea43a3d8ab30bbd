//! The cache on disk: machine code, and the winners of tuning.
//!
//! Nothing depends on it. Whatever cannot be read is compiled again, and whatever cannot be written is dropped.

mod code;
mod key;
mod shelf;
mod winners;

pub(crate) use shelf::Shelf;
pub(crate) use winners::Winner;

use crate::printable;
use bytesize::ByteSize;
use std::env;
use std::path::PathBuf;

const DEFAULT_LIMIT: ByteSize = ByteSize::mib(256);
/// Winners are small and cost seconds each, so they do not compete with code for room.
const WINNERS_LIMIT: ByteSize = ByteSize::mib(16);

#[derive(Clone, Debug)]
pub(crate) struct Cache {
    pub(crate) folder: PathBuf,
    pub(crate) code: Shelf,
    pub(crate) winners: Shelf,
}

impl Cache {
    /// The cache that the environment asks for, if any.
    pub(crate) fn from_environment() -> Result<Option<Self>, String> {
        match setting("HAT_CACHE").map(|word| word.to_lowercase()).as_deref() {
            None | Some("on" | "1" | "true" | "yes") => Self::even_if_off(),
            Some("off" | "0" | "false" | "no") => Ok(None),
            Some(other) => Err(format!("HAT_CACHE is `{other}`; use on or off, and HAT_CACHE_DIR for the folder")),
        }
    }

    /// `None` if the user has no cache folder.
    pub(crate) fn even_if_off() -> Result<Option<Self>, String> {
        let parse = |text: String| {
            text.parse().map_err(|_| format!("HAT_CACHE_SIZE is `{text}`; use a size such as 500MB or 2GiB"))
        };
        let limit = setting("HAT_CACHE_SIZE").map_or(Ok(DEFAULT_LIMIT), parse)?;
        let named = env::var_os("HAT_CACHE_DIR").filter(|path| !path.is_empty()).map(PathBuf::from);
        let folder = named.or_else(|| Some(dirs::cache_dir()?.join("hat")));
        // The program may change its working folder before it needs another variant.
        Ok(folder.and_then(|folder| std::path::absolute(folder).ok()).map(|folder| Self {
            code: Shelf::new(folder.join("code"), limit),
            winners: Shelf::new(folder.join("tuned"), WINNERS_LIMIT),
            folder,
        }))
    }
}

fn setting(name: &str) -> Option<String> {
    env::var_os(name).map(|value| printable::line(value.to_string_lossy().trim())).filter(|value| !value.is_empty())
}
