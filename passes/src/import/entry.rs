//! `hat-import-entry`: drops the functions that the entry does not need, so that only the rest must be importable.
//!
//! Without a name, that is every private function that no public one calls. Tensors in what stays are an error.

use crate::analysis::CallGraph;
use crate::step::{Job, Step, given};
use hat_dialect::{Function, Op, OpKind, PassOption, Result};
use rustc_hash::FxHashSet;

pub static PASS: Step = Step {
    name: "hat-import-entry",
    summary: "Keep what the entry needs, and refuse tensors",
    options: &[PassOption { name: "name", default: "", help: "The function, if not all public ones" }],
    run,
    ..Step::PLAIN
};

fn run<'c>(root: Op<'c>, job: &Job) -> Result<'c> {
    let graph = CallGraph::new(root)?;
    let functions: Vec<_> =
        root.block(0).ops().into_iter().filter(|op| op.kind() == OpKind::Func).map(Function).collect();
    let name = given(job.options, "name");
    let mut entries: Vec<_> = functions.iter().filter(|function| Some(&*function.name()) == name.as_deref()).collect();
    if entries.is_empty() {
        entries.extend(functions.iter().filter(|function| function.is_public() || function.is_kernel()));
    }
    let needed: FxHashSet<_> = entries.into_iter().flat_map(|&entry| graph.reachable(entry)).collect();
    let is_spare = |function: &Function<'c>| !needed.is_empty() && !needed.contains(function);
    functions.into_iter().filter(is_spare).for_each(|function| function.0.erase());

    let has_tensors = |op: &Op| op.operands().into_iter().chain(op.results()).any(|value| value.ty().is_tensor());
    match root.walk().into_iter().find(has_tensors) {
        Some(op) => Err(op.error(format!("`{}` on tensors cannot be imported; bufferize it first", op.name()))),
        None => Ok(()),
    }
}
