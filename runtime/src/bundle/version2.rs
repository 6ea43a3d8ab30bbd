//! The index of version 2: a JSON array of [`Entry`], which is that of version 1 with more terms of the launch.

use super::version1;
use crate::{Axes, Program};
use serde::de::Error;
use serde::{Deserialize, Serialize};

pub(super) const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Entry {
    program: version1::Program,
    code_size: usize,
    whole_groups: bool,
    /// The text of [`Axes`].
    axes: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    small_launch: Option<u64>,
}

/// Whether version 1 has no room for a program.
pub(super) fn is_needed(program: &Program) -> bool {
    program.contract.whole_groups || program.contract.axes.is_some() || program.contract.small_launch.is_some()
}

pub(super) fn read(index: &[u8]) -> serde_json::Result<Vec<(Program, usize)>> {
    let convert = |entry: Entry| {
        let mut program = Program::from(entry.program);
        let axes = entry.axes.as_deref().map(str::parse).transpose();
        program.contract.axes = axes.map_err(|what| serde_json::Error::custom(format!("`axes` must be {what}")))?;
        program.contract.whole_groups = entry.whole_groups;
        program.contract.small_launch = entry.small_launch;
        Ok((program, entry.code_size))
    };
    serde_json::from_slice::<Vec<Entry>>(index)?.into_iter().map(convert).collect()
}

pub(super) fn write(programs: &[Program]) -> Vec<u8> {
    let entry = |program: &Program| Entry {
        program: program.clone().into(),
        code_size: program.code.len(),
        whole_groups: program.contract.whole_groups,
        axes: program.contract.axes.as_ref().map(Axes::to_string),
        small_launch: program.contract.small_launch,
    };
    serde_json::to_vec(&programs.iter().map(entry).collect::<Vec<_>>()).expect("the index is plain data")
}
