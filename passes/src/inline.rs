//! `hat-inline`: replaces every call by the callee's body, callees first, and drops the private functions.
//!
//! Recursion, a callee without a body and growth past [`MAX_OPS`] are errors. The copies of a threadgroup variable,
//! or of a variable whose address escapes, become one variable at the top of the function.

use crate::analysis::CallGraph;
use crate::level::require_structured;
use hat_dialect::{Builder, Function, Mapping, Op, OpKind, Pass, Result, Space, has_one_location};
use rustc_hash::FxHashMap;

pub static PASS: Pass =
    Pass { name: "hat-inline", summary: "Inline all calls, bottom-up", options: &[], run: |root, _| run(root) };

/// The most ops that a function may have with its calls inlined.
const MAX_OPS: usize = 500_000;
/// The most ops that inlining may copy in a whole module.
const MAX_COPIED: usize = 4 * MAX_OPS;

/// For each copy of a variable that has one location, the variable in the source.
type Originals<'c> = FxHashMap<Op<'c>, Op<'c>>;

pub fn run(root: Op) -> Result {
    if root.kind() != OpKind::Module && root.find(OpKind::Call).is_empty() {
        return Ok(());
    }
    let graph = CallGraph::new(root)?;
    let order = graph.bottom_up()?;
    check_growth(&graph, &order)?;
    let mut originals = Originals::default();
    for &function in &order {
        let own = function.0.find(OpKind::Variable);
        for call in function.0.find(OpKind::Call) {
            inline(call, graph.callee(call), &mut originals)?;
        }
        originals.extend(own.into_iter().filter(|&variable| has_one_location(variable)).map(|op| (op, op)));
    }
    let named_elsewhere = root.find(OpKind::Other).iter().any(|op| op.name() == "func.constant");
    for function in order {
        if function.is_public() || function.is_kernel() {
            share_locations(function, &originals);
        } else if !named_elsewhere {
            function.0.erase();
        }
    }
    Ok(())
}

fn check_growth<'c>(graph: &CallGraph<'c>, order: &[Function<'c>]) -> Result<'c> {
    let (mut sizes, mut copied) = (FxHashMap::<_, usize>::default(), 0);
    for &function in order {
        let inlined: usize = function.0.find(OpKind::Call).into_iter().map(|call| sizes[&graph.callee(call)]).sum();
        let size = function.0.walk().len() + inlined;
        copied += inlined;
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

fn inline<'c>(call: Op<'c>, callee: Function<'c>, originals: &mut Originals<'c>) -> Result<'c> {
    if !callee.is_defined() {
        let error = call.error(format!("`{}` has no body, so it cannot be called", callee.name()));
        return Err(error.note(callee.0.location(), "declared here"));
    }
    require_structured(callee)?;
    let (b, mut mapping) = (Builder::before(call), Mapping::default());
    mapping.set_all(&callee.params(), &call.operands());
    for op in callee.body().body() {
        for (old, new) in op.walk().into_iter().zip(b.copy(op, &mut mapping).walk()) {
            new.set_location(old.location().called_from(call.location()));
            if let Some(&original) = originals.get(&old) {
                originals.insert(new, original);
            }
        }
    }
    call.replace(&mapping.get_all(&callee.body().terminator().operands()));
    Ok(())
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
