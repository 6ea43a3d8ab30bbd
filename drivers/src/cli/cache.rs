//! `hat cache`.

use super::Failure;
use super::output::{to_stdout, warn};
use crate::cache::{Cache, Shelf};
use crate::printable::line;
use bytesize::ByteSize;
use clap::{Args, ValueEnum};
use std::io::ErrorKind;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Action {
    /// The folder, its size and the tuned schedules
    Show,
    /// Remove the machine code and the tuned schedules
    Clear,
    /// Remove only the machine code
    ClearCode,
}

#[derive(Args)]
#[command(after_help = "HAT_CACHE_DIR names the folder, HAT_CACHE_SIZE limits it, and HAT_CACHE=off disables it.")]
pub(super) struct CacheArgs {
    /// What to do
    #[arg(default_value = "show")]
    action: Action,
}

impl CacheArgs {
    pub(super) fn execute(self) -> Result<(), Failure> {
        let cache = Cache::even_if_off()?.ok_or_else(|| "there is no cache folder; set HAT_CACHE_DIR".to_owned())?;
        let clear =
            |shelf: &Shelf| shelf.clear().map_err(|error| format!("cannot clear {}: {error}", cache.folder.display()));
        match self.action {
            Action::Show => {}
            Action::Clear => clear(&cache.code).and_then(|()| clear(&cache.winners))?,
            Action::ClearCode => clear(&cache.code)?,
        }
        show(&cache)
    }
}

fn show(cache: &Cache) -> Result<(), Failure> {
    for problem in [&cache.code, &cache.winners].into_iter().filter_map(|shelf| shelf.check().err()) {
        if problem.kind() != ErrorKind::NotFound {
            warn(&format!("the cache is not used: {problem}"));
        }
    }
    let state = if Cache::from_environment()?.is_some() { "" } else { " (not used: HAT_CACHE is off)" };
    let sizes: Vec<_> = cache.code.items().map(|item| item.bytes).collect();
    let describe = |winner: crate::cache::Winner| format!("{} on {}: {}", winner.kernel, winner.niche, winner.schedule);
    let mut winners: Vec<_> = cache.all_winners().into_iter().map(describe).collect();
    winners.sort();
    to_stdout(|out| {
        writeln!(out, "folder: {}{state}", line(cache.folder.display()))?;
        writeln!(out, "entries: {}", sizes.len())?;
        writeln!(out, "size: {} of {}", ByteSize(sizes.iter().sum()), cache.code.limit)?;
        writeln!(out, "tuned schedules: {}", winners.len())?;
        winners.iter().try_for_each(|winner| writeln!(out, "  {}", line(winner)))
    })
}
