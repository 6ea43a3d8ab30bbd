//! The schedules that tuning has found. An entry is a JSON array of a kernel's winners.
//!
//! A schedule is not code, so these outlive a build of the compiler. One that it refuses is passed over.

use super::Cache;
use super::key::{self, Key};
use crate::Options;
use crate::compilation::Compilation;
use hat_runtime::{Niche, Variant};
use serde::{Deserialize, Serialize};
use std::io;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Winner {
    pub(crate) kernel: String,
    pub(crate) niche: Niche,
    pub(crate) schedule: String,
    /// What it is compiled as.
    pub(crate) variant: Variant,
}

impl Winner {
    /// The compilation with this schedule.
    pub(crate) fn applied_to(&self, compilation: &Compilation) -> Option<Compilation> {
        let mut tuned = compilation.with_schedule(self.schedule.parse().ok()?);
        tuned.options.dump_dir.iter_mut().for_each(|folder| folder.push("tuned"));
        Some(tuned.specialized(&self.niche.fixed))
    }
}

impl Cache {
    /// The winners that launches of this kernel are to use, on any device.
    pub(crate) fn winners_of(&self, compilation: &Compilation) -> Vec<Winner> {
        if compilation.options.untuned || self.winners.items().next().is_none() {
            return Vec::new();
        }
        self.read_winners(&self.identity(compilation))
    }

    /// Those of all kernels.
    pub(crate) fn all_winners(&self) -> Vec<Winner> {
        self.winners.items().filter_map(|item| item.key).flat_map(|key| self.read_winners(&key)).collect()
    }

    /// Replaces the winner for a niche. `None` gives it back to the cost model.
    pub(crate) fn set_winner(
        &self,
        compilation: &Compilation,
        niche: &Niche,
        winner: Option<Winner>,
    ) -> io::Result<()> {
        let key = self.identity(compilation);
        let _lock = self.winners.lock()?;
        let others = self.read_winners(&key).into_iter().filter(|other| other.niche != *niche);
        self.winners.put(&key, &serde_json::to_vec(&others.chain(winner).collect::<Vec<_>>())?)
    }

    fn read_winners(&self, key: &Key) -> Vec<Winner> {
        self.winners.get(key).and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default()
    }

    /// The key of a kernel's winners. Finding it takes the front end, so it is stored with the code.
    fn identity(&self, compilation: &Compilation) -> Key {
        let Some(memo) = key::of_product(compilation, "identity") else { return identify(compilation) };
        self.code.get(&memo).and_then(|bytes| Key::from_slice(&bytes).ok()).unwrap_or_else(|| {
            let identity = identify(compilation);
            let _ = self.code.put(&memo, identity.as_bytes());
            identity
        })
    }
}

/// Stands for a kernel, its options and its architecture, but not for its place or the other kernels of its file.
fn identify(compilation: &Compilation) -> Key {
    let Compilation { source, options, target } = compilation;
    let selected = compilation.parse().ok().and_then(|module| compilation.select(&module).ok());
    // The user's passes may be what makes the entry.
    let kernel = selected.map(|module| module.to_text(false)).ok_or((source, &options.entry));
    let rest = Options { entry: None, arch: None, dump_dir: None, step_limit: None, untuned: false, ..options.clone() };
    key::of((env!("CARGO_PKG_VERSION"), kernel, rest, &target.arch))
}
