//! What a pass of your own needs of the IR that it gets. These functions run our passes as far as is missing, under
//! the module's configuration, so that yours works anywhere in a pipeline and alone.

use crate::Target;
use crate::analysis::stage::{self, functions_at};
use crate::pipeline::reach;
use hat_dialect::{Function, Op, Result, Stage};

pub use stage::{is_flat, is_regrouped, require_structured};

/// The functions that are at the flat level, after bringing there all that can be: `cf` becomes `scf`, calls are
/// inlined, references become bases and offsets, and thread variables become values. IR that is flat already stays as
/// it is.
pub fn flat_functions(root: Op) -> Result<Vec<Function>> {
    reach(root, Stage::Flat).map(|()| functions_at(root, Stage::Flat))
}

/// As [`flat_functions`], with every check explicit.
pub fn checked_functions(root: Op) -> Result<Vec<Function>> {
    reach(root, Stage::Checked).map(|()| functions_at(root, Stage::Checked))
}

/// What the module that `op` is or lies in is compiled for: the architecture of its configuration, or else the host.
pub fn target(op: Op) -> Result<Target> {
    let arch = op.config().and_then(|config| config.arch);
    Target::named(arch.as_deref().unwrap_or("native")).map_err(|error| op.error(error.to_string()))
}
