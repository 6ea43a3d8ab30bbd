//! The index of version 2: a JSON array of [`Entry`], which is that of version 1 with more terms of the launch.

use super::file::Listed;
use super::version1;
use crate::{Axes, Program};
use serde::de::Error;
use serde::{Deserialize, Serialize};

pub(super) const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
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

pub(super) fn read(index: &[u8]) -> serde_json::Result<Vec<Listed>> {
    serde_json::from_slice::<Vec<Entry>>(index)?.into_iter().map(Entry::listed).collect()
}

pub(super) fn write(programs: &[Program]) -> Vec<u8> {
    serde_json::to_vec(&programs.iter().map(Entry::of).collect::<Vec<_>>()).expect("the index is plain data")
}

impl Entry {
    pub(super) fn of(program: &Program) -> Self {
        Self {
            program: program.clone().into(),
            code_size: program.code.len(),
            whole_groups: program.contract.whole_groups,
            axes: program.contract.axes.as_ref().map(Axes::to_string),
            small_launch: program.contract.small_launch,
        }
    }

    pub(super) fn listed(self) -> serde_json::Result<Listed> {
        let mut program = Program::from(self.program);
        let axes = self.axes.as_deref().map(str::parse).transpose();
        program.contract.axes = axes.map_err(|what| serde_json::Error::custom(format!("`axes` must be {what}")))?;
        program.contract.whole_groups = self.whole_groups;
        program.contract.small_launch = self.small_launch;
        Ok(Listed { program, code_size: self.code_size, tuned_for: None })
    }
}
