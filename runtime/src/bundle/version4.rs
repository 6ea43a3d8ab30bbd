//! The index of version 4: that of version 3, and the [`Extras`] of each of its programs.

use super::file::Listed;
use super::{Bundle, version3};
use crate::Extras;
use serde::de::Error;
use serde::{Deserialize, Serialize};

pub(super) const VERSION: u32 = 4;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Index<P> {
    programs: P,
    extras: Vec<Extras>,
}

fn extras(bundle: &Bundle) -> impl Iterator<Item = &Extras> {
    let programs = bundle.programs.iter().chain(bundle.tuned.iter().map(|(_, program)| program));
    programs.map(|program| &program.contract.extras)
}

/// Whether version 3 has no room for a bundle.
pub(super) fn is_needed(bundle: &Bundle) -> bool {
    extras(bundle).any(|extras| *extras != Extras::default())
}

pub(super) fn read(index: &[u8]) -> serde_json::Result<Vec<Listed>> {
    let Index { programs, extras } = serde_json::from_slice(index)?;
    let mut all = version3::listed(programs)?;
    if all.len() != extras.len() {
        return Err(serde_json::Error::custom("`extras` and `programs` differ in length"));
    }
    all.iter_mut().zip(extras).for_each(|(listed, extras)| listed.program.contract.extras = extras);
    Ok(all)
}

pub(super) fn write(bundle: &Bundle) -> Vec<u8> {
    // This sorts their keys.
    let programs = serde_json::to_value(version3::entries(bundle)).expect("the index is plain data");
    serde_json::to_vec(&Index { programs, extras: extras(bundle).cloned().collect() }).expect("the index is plain data")
}
