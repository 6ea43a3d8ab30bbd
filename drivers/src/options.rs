//! How a kernel is compiled.

use hat_runtime::Variant;
use std::collections::BTreeSet;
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
    /// Work-items per thread along x and y, in place of the cost model's choice.
    pub widen: Option<[u32; 2]>,
    /// Pipelines that run first, on the kernel level.
    pub passes: Vec<String>,
    /// Names of passes, each with a pipeline that runs after its first use.
    pub passes_after: Vec<(String, String)>,
    /// Names of passes to leave out.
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

    /// Applies the edits to a target's pipeline, whose first pass selects the entry. Gives one pass per string.
    pub(crate) fn edit(&self, mut passes: Vec<String>, variant: Variant) -> Result<Vec<String>, String> {
        if let Some(replacement) = &self.pipeline {
            let mut own = split(replacement);
            let selection = passes.swap_remove(0);
            own.retain(|pass| pass_name(pass) != pass_name(&selection));
            // The targets' named pipelines make the fast variant unless told otherwise.
            let is_named = |pass: &&mut String| pass.starts_with("hat-") && pass_name(pass).ends_with("-pipeline");
            for pass in own.iter_mut().filter(is_named).filter(|_| variant == Variant::General) {
                let start = pass.strip_suffix('}').map_or_else(|| format!("{pass}{{"), |open| format!("{open} "));
                *pass = format!("{start}general}}");
            }
            passes = [vec![selection], own].concat();
        }
        passes.splice(0..0, self.kernel_passes());
        for (anchor, pipeline) in self.passes_after.iter().rev() {
            let after = find_pass(&passes, anchor)? + 1;
            passes.splice(after..after, split(pipeline));
        }
        for name in self.disabled_passes.iter().collect::<BTreeSet<_>>() {
            let found = pass_name(&passes[find_pass(&passes, name)?]).to_owned();
            passes.retain(|pass| pass_name(pass) != found);
        }
        Ok(passes)
    }

    /// The passes that run before the target's pipeline.
    pub(crate) fn kernel_passes(&self) -> Vec<String> {
        self.passes.iter().flat_map(|pipeline| split(pipeline)).collect()
    }
}

/// A pass without its options, and without the ops that it is nested on.
pub(crate) fn pass_name(pass: &str) -> &str {
    let head = pass.split(['{', ')']).next().unwrap_or(pass);
    head.rsplit('(').next().unwrap_or(head).trim()
}

/// The position of the first use of a pass. Where there is no `canonicalize`, that name finds what does its job.
pub(crate) fn find_pass(passes: &[String], name: &str) -> Result<usize, String> {
    let position = |name| passes.iter().position(|pass| pass_name(pass) == name);
    position(name).or_else(|| position("hat-simplify").filter(|_| name == "canonicalize")).ok_or_else(|| {
        let names: Vec<_> = passes.iter().map(|pass| pass_name(pass)).collect();
        format!("the pipeline has no pass `{name}`; it is: {}", names.join(", "))
    })
}

/// Cuts a pipeline into single passes: `builtin.module(a,func.func(b,c))` gives `a`, `func.func(b)` and `func.func(c)`.
fn split(pipeline: &str) -> Vec<String> {
    let (mut depth, mut quote) = (0i32, None);
    let is_cut = |character| {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') => quote = Some(character),
            (None, '(' | '{') => depth += 1,
            (None, ')' | '}') => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0 && quote.is_none()
    };
    let open = |pass: &str| match pass.strip_suffix(')').and_then(|rest| rest.split_once('(')) {
        Some(("builtin.module", inner)) => split(inner),
        Some((anchor, inner)) if !anchor.contains('{') => {
            split(inner).iter().map(|pass| format!("{anchor}({pass})")).collect()
        }
        _ => vec![pass.to_owned()],
    };
    pipeline.split(is_cut).map(str::trim).filter(|pass| !pass.is_empty()).flat_map(open).collect()
}
