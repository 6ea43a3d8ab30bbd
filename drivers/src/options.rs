//! How a kernel is compiled.

use hat_dialect::Schedule;
use std::path::PathBuf;

/// Choices for one compilation. Pipelines are in `mlir-opt` syntax.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    /// The kernel or plain function; needed when the source has several.
    pub entry: Option<String>,
    /// The architecture, if not the device's own.
    pub arch: Option<String>,
    /// Drops the index, null and divisor checks. A launch that would have faulted may then touch any memory.
    pub(crate) unchecked: bool,
    /// Allows fused multiply-add, and gives up equal bits between targets.
    pub contract_fp: bool,
    /// Allows that, and also that sums of products of f16 or bf16 are regrouped onto matrix units.
    pub tensor_fp: bool,
    /// Gives the code line tables, for debuggers and profilers.
    pub line_tables: bool,
    /// Work-items per thread along x and y, as far as the kernel allows. It is short for the schedule `widen=XxY`.
    pub widen: Option<[u32; 2]>,
    /// Decisions in place of the cost model's. One that the kernel cannot have is an error.
    pub schedule: Schedule,
    /// The positions and values of the integer arguments that the code is for.
    pub(crate) fixed: Vec<(usize, i64)>,
    /// Ignores the schedules that tuning has stored.
    pub untuned: bool,
    /// Pipelines that run first, on the kernel level.
    pub passes: Vec<String>,
    /// Names of passes, each with a pipeline that runs after its first use.
    pub passes_after: Vec<(String, String)>,
    /// Names of passes to leave out. One that later passes depend on runs all the same.
    pub disabled_passes: Vec<String>,
    /// Replaces the target's pipeline.
    pub pipeline: Option<String>,
    /// A folder that receives the IR after each pass.
    pub dump_dir: Option<PathBuf>,
    /// The steps after which the interpreter gives up on a group, in place of a thousand million.
    pub step_limit: Option<u64>,
}

impl Options {
    /// The defaults, for the kernel of this name.
    pub fn entry(name: &str) -> Self {
        Self { entry: Some(name.to_owned()), ..Self::default() }
    }

    /// Adds a pipeline that runs first, on the kernel level.
    pub fn with_passes(mut self, pipeline: &str) -> Self {
        self.passes.push(pipeline.to_owned());
        self
    }

    /// Drops the index, null and divisor checks.
    ///
    /// # Safety
    ///
    /// No launch of the kernel may do what these checks would have caught.
    pub unsafe fn unchecked(self) -> Self {
        Self { unchecked: true, ..self }
    }
}
