//! The index of version 3: a JSON array of [`Entry`], which is that of version 2 with room for tuned programs,
//! accumulators of floats, subgroups, and threadgroup memory that the launcher must ask for.

use super::file::Listed;
use super::{Bundle, version2};
use crate::abi::Combination;
use crate::{self as runtime, Program, SizeClass};
use serde::{Deserialize, Serialize};

pub(super) const VERSION: u32 = 3;

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    #[serde(flatten)]
    plain: version2::Entry,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tuned_for: Option<Niche>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    subgroups: Option<Subgroups>,
}

#[derive(Serialize, Deserialize)]
enum Subgroups {
    InGroup,
    InRow,
}

#[derive(Serialize, Deserialize)]
struct Niche {
    device: String,
    variant: Variant,
    global: [u64; 3],
    local: Option<[u64; 3]>,
    longest: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    fixed: Vec<(usize, i64)>,
}

#[derive(Serialize, Deserialize)]
enum Variant {
    Fast,
    Literal,
    Small,
    General,
}

/// Whether version 2 has no room for a bundle.
pub(super) fn is_needed(bundle: &Bundle) -> bool {
    let is_newer = |program: &Program| {
        let sums_floats = program.accumulators.iter().any(|each| each.combination == Combination::FloatAdd);
        sums_floats || program.contract.subgroups != runtime::Subgroups::None || program.requested_bytes() > 0
    };
    !bundle.tuned.is_empty() || bundle.programs.iter().any(is_newer)
}

pub(super) fn read(index: &[u8]) -> serde_json::Result<Vec<Listed>> {
    listed(serde_json::from_slice(index)?)
}

pub(super) fn write(bundle: &Bundle) -> Vec<u8> {
    serde_json::to_vec(&entries(bundle)).expect("the index is plain data")
}

pub(super) fn listed(entries: Vec<Entry>) -> serde_json::Result<Vec<Listed>> {
    let listed = |entry: Entry| {
        let mut listed = Listed { tuned_for: entry.tuned_for.map(Into::into), ..entry.plain.listed()? };
        listed.program.contract.subgroups = match entry.subgroups {
            None => runtime::Subgroups::None,
            Some(Subgroups::InGroup) => runtime::Subgroups::InGroup,
            Some(Subgroups::InRow) => runtime::Subgroups::InRow,
        };
        Ok(listed)
    };
    entries.into_iter().map(listed).collect()
}

pub(super) fn entries(bundle: &Bundle) -> Vec<Entry> {
    let ordinary = bundle.programs.iter().map(|program| (program, None));
    let tuned = bundle.tuned.iter().map(|(niche, program)| (program, Some(niche.clone().into())));
    let entries = ordinary.chain(tuned).map(|(program, tuned_for)| {
        let subgroups = match program.contract.subgroups {
            runtime::Subgroups::None => None,
            runtime::Subgroups::InGroup => Some(Subgroups::InGroup),
            runtime::Subgroups::InRow => Some(Subgroups::InRow),
        };
        Entry { plain: version2::Entry::of(program), tuned_for, subgroups }
    });
    entries.collect()
}

impl From<Niche> for runtime::Niche {
    fn from(Niche { device, variant, global, local, longest, fixed }: Niche) -> Self {
        let variant = match variant {
            Variant::Fast => runtime::Variant::Fast,
            Variant::Literal => runtime::Variant::Literal,
            Variant::Small => runtime::Variant::Small,
            Variant::General => runtime::Variant::General,
        };
        Self { device, class: SizeClass { variant, global, local, longest }, fixed }
    }
}

impl From<runtime::Niche> for Niche {
    fn from(runtime::Niche { device, class, fixed }: runtime::Niche) -> Self {
        let SizeClass { variant, global, local, longest } = class;
        let variant = match variant {
            runtime::Variant::Fast => Variant::Fast,
            runtime::Variant::Literal => Variant::Literal,
            runtime::Variant::Small => Variant::Small,
            runtime::Variant::General => Variant::General,
        };
        Self { device, variant, global, local, longest, fixed }
    }
}
