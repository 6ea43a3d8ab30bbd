//! How far a function has come.

use super::Typed;
use crate::{Function, Op, OpKind};
use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

/// A level of the IR, as in `#hat.stage<flat>`. Each has the properties of those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// As front ends emit it and users store it. It needs no attribute.
    Kernel,
    /// There are no calls.
    Inlined,
    /// Every value is a scalar or a base, and memory is a base plus an offset in bytes.
    Flat,
    /// Only `hat.check` can fault.
    Checked,
    /// A kernel has its whole schedule.
    Planned,
    /// The body is that of a thread, which may run several work-items.
    Mapped,
    /// The module holds the LLVM dialect.
    Llvm,
}

const NAMES: [(Stage, &str); 7] = [
    (Stage::Kernel, "kernel"),
    (Stage::Inlined, "inlined"),
    (Stage::Flat, "flat"),
    (Stage::Checked, "checked"),
    (Stage::Planned, "planned"),
    (Stage::Mapped, "mapped"),
    (Stage::Llvm, "llvm"),
];

impl Typed for Stage {
    const NAME: &'static str = "hat.stage";
}

impl<'c> Op<'c> {
    /// The stage that is recorded on this function or module.
    pub fn stage(self) -> Stage {
        Stage::read(self).unwrap_or_else(|| {
            // IR that was written by hand says so by its interface alone.
            let entry = Some(Function(self)).filter(|_| self.kind() == OpKind::Func).and_then(Function::as_kernel);
            let is_mapped = entry.is_some_and(|entry| entry.width().is_some() || entry.is_per_group());
            if is_mapped { Stage::Mapped } else { Stage::Kernel }
        })
    }

    /// Records that this function or module has reached a stage, unless it is past it.
    #[doc(hidden)]
    pub fn advance_to(self, stage: Stage) {
        if Stage::read(self).is_none_or(|recorded| recorded < stage) {
            stage.max(self.stage()).write(self);
        }
    }
}

impl FromStr for Stage {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = NAMES.iter().find(|(_, name)| *name == text.trim()).map(|(stage, _)| *stage);
        found.ok_or_else(|| format!("the stages are {}", NAMES.map(|(_, name)| name).join(", ")))
    }
}

impl Display for Stage {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(NAMES[*self as usize].1)
    }
}
