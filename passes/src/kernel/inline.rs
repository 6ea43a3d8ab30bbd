//! `hat-inline`: replaces every call by the callee's body, and drops the private functions.
//!
//! Recursion and a callee without a body are errors. So is a function that grows past [`MAX_OPS`] ops, or a module
//! whose kernels and public functions together receive more than [`MAX_COPIED`]. The copies of a threadgroup variable,
//! or of a variable whose address escapes, become one variable at the top of the function.

use crate::analysis::CallGraph;
use crate::analysis::stage::require_structured;
use crate::step::Step;
use hat_dialect::{Builder, Function, Mapping, Op, OpKind, Result, Space, Stage, escapes, has_one_location_given};
use rustc_hash::{FxHashMap, FxHashSet};

pub static PASS: Step = Step {
    name: "hat-inline",
    summary: "Inline all calls",
    ends: Some(Stage::Inlined),
    run: |root, _| run(root),
    ..Step::PLAIN
};

/// The most ops that a function may have with its calls inlined.
const MAX_OPS: usize = 500_000;
/// The most ops that inlining may copy in a whole module.
const MAX_COPIED: usize = 2_000_000;

/// For each copy of a variable that has one location, the variable in the source.
type Originals<'c> = FxHashMap<Op<'c>, Op<'c>>;

fn run(root: Op) -> Result {
    if root.kind() != OpKind::Module && root.find(OpKind::Call).is_empty() {
        return Ok(());
    }
    let graph = CallGraph::new(root)?;
    let order = graph.bottom_up()?;
    let named_elsewhere = root.find(OpKind::Other).iter().any(|op| op.name() == "func.constant");
    let stays = |function: Function| function.is_public() || function.is_kernel() || named_elsewhere;
    check_growth(&graph, &order, stays)?;
    let mut originals = lasting_variables(&graph, &order);
    // Only the functions that stay receive code, so a chain of helpers is copied once and not once for each link.
    for &function in order.iter().filter(|&&function| stays(function)) {
        let mut calls = function.0.find(OpKind::Call);
        while let Some(call) = calls.pop() {
            calls.extend(inline(call, graph.callee(call), &mut originals)?);
        }
    }
    for function in order {
        if stays(function) { share_locations(function, &originals) } else { function.0.erase() }
    }
    Ok(())
}

fn check_growth<'c>(graph: &CallGraph<'c>, order: &[Function<'c>], stays: impl Fn(Function) -> bool) -> Result<'c> {
    let (mut sizes, mut copied) = (FxHashMap::<_, usize>::default(), 0);
    for &function in order {
        let inlined: usize = function.0.find(OpKind::Call).into_iter().map(|call| sizes[&graph.callee(call)]).sum();
        let size = function.0.walk().len() + inlined;
        copied += if stays(function) { inlined } else { 0 };
        if inlined > 0 && (size > MAX_OPS || copied > MAX_COPIED) {
            return Err(function.0.error(format!(
                "inlining makes `{}` too large: {size} operations after {copied} were copied, where the limits are \
                 {MAX_OPS} and {MAX_COPIED}",
                function.name()
            )));
        }
        sizes.insert(function, size);
    }
    Ok(())
}

/// The variables of the source whose copies must share their memory.
fn lasting_variables<'c>(graph: &CallGraph<'c>, order: &[Function<'c>]) -> Originals<'c> {
    let (mut lasting, mut borrowed) = (Originals::default(), FxHashSet::default());
    for &function in order.iter().filter(|function| function.is_defined()) {
        let only_borrows = |call, position| borrowed.contains(&(graph.callee(call), position));
        let variables = function.0.find(OpKind::Variable).into_iter();
        lasting.extend(variables.filter(|&op| has_one_location_given(op, &only_borrows)).map(|op| (op, op)));
        let kept: Vec<_> = function.params().into_iter().filter(|&param| !escapes(param, &only_borrows)).collect();
        borrowed.extend(kept.into_iter().map(|param| (function, param.position())));
    }
    lasting
}

/// Replaces a call, and gives the calls in what replaces it.
fn inline<'c>(call: Op<'c>, callee: Function<'c>, originals: &mut Originals<'c>) -> Result<'c, Vec<Op<'c>>> {
    if !callee.is_defined() {
        let error = call.error(format!("`{}` has no body, so it cannot be called", callee.name()));
        return Err(error.note(callee.0.location(), "declared here"));
    }
    require_structured(callee)?;
    let (b, mut mapping, mut calls) = (Builder::before(call), Mapping::default(), Vec::new());
    mapping.set_all(&callee.params(), &call.operands());
    for op in callee.body().body() {
        for (old, new) in op.walk().into_iter().zip(b.copy(op, &mut mapping).walk()) {
            new.set_location(old.location().called_from(call.location()));
            if let Some(&original) = originals.get(&old) {
                originals.insert(new, original);
            }
            calls.extend((new.kind() == OpKind::Call).then_some(new));
        }
    }
    call.replace(&mapping.get_all(&callee.body().terminator().operands()));
    Ok(calls)
}

fn share_locations<'c>(function: Function<'c>, originals: &Originals<'c>) {
    let mut copies = FxHashMap::<_, Vec<_>>::default();
    let variables = function.0.find(OpKind::Variable);
    for &variable in &variables {
        copies.entry(originals.get(&variable).copied().unwrap_or(variable)).or_default().push(variable);
    }
    for variable in variables {
        let Some(copies) = originals.get(&variable).and_then(|original| copies.remove(original)) else { continue };
        if copies.len() > 1 {
            let shared = Builder::at_start(function.body()).copy(variable, &mut Mapping::default()).result();
            for copy in copies {
                if let (Some(Space::Thread), Some(ty)) = (shared.ty().space(), shared.ty().element()) {
                    let b = Builder::before(copy);
                    b.store(b.zero(ty), shared);
                }
                copy.replace(&[shared]);
            }
        }
    }
}
