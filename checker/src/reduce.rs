//! Makes a kernel smaller for as long as it keeps some property.

use hat_dialect::{Builder, For, Module, Op, OpKind};

/// The most candidates that are tried.
const MAX_ATTEMPTS: usize = 2000;

#[derive(Clone, Copy)]
enum Edit {
    /// So many ops go, and zeros stand for their results.
    Remove(usize),
    /// The operand at this position stands for the result.
    Forward(usize),
    /// This region of a branch, or one iteration of a loop, stands for it.
    Open(usize),
}

/// The ops that do something, each before those that it holds.
fn removable(root: Op) -> Vec<Op> {
    let is_frame =
        |op: &Op| op.is_terminator() || matches!(op.kind(), OpKind::Module | OpKind::Func | OpKind::Constant);
    root.walk().into_iter().filter(|op| !is_frame(op)).collect()
}

/// How many ops a module has, without constants and terminators.
pub fn weight(module: &Module) -> usize {
    module.inspect(|root| removable(root).len())
}

/// The smallest module that is found for which `keeps` holds. It is asked only of modules that verify.
pub fn reduce(mut module: Module, mut keeps: impl FnMut(&Module) -> bool) -> Module {
    let mut attempts = 0;
    loop {
        let before = weight(&module);
        let runs = std::iter::successors(Some(before.div_ceil(2).max(1)), |&run| (run > 1).then_some(run / 2));
        let singles = [Edit::Open(0), Edit::Open(1), Edit::Forward(0), Edit::Forward(1), Edit::Forward(2)];
        for edit in runs.map(Edit::Remove).chain(singles) {
            let stride = if let Edit::Remove(run) = edit { run } else { 1 };
            for position in (0..weight(&module)).step_by(stride).rev() {
                let mut candidate = module.clone();
                let is_valid = candidate.edit(|root| Ok(apply(root, position, edit))) == Ok(Some(()));
                if is_valid && weight(&candidate) < weight(&module) {
                    attempts += 1;
                    if keeps(&candidate) {
                        module = candidate;
                    }
                }
                if attempts == MAX_ATTEMPTS {
                    return module;
                }
            }
        }
        if weight(&module) == before {
            return module;
        }
    }
}

fn apply(root: Op, position: usize, edit: Edit) -> Option<()> {
    let ops = removable(root);
    let op = *ops.get(position)?;
    let b = Builder::before(op);
    match (edit, op.kind()) {
        (Edit::Remove(count), _) => ops[position..].iter().take(count).rev().for_each(|&op| remove(op)),
        (Edit::Forward(from), _) => {
            let operand = op.operands().get(from).copied().filter(|operand| op.result_types() == [operand.ty()])?;
            op.replace(&[operand]);
        }
        (Edit::Open(side), OpKind::If) => op.replace(&b.take_block(*op.region_blocks(side).first()?, &[])),
        (Edit::Open(0), OpKind::For) => {
            op.replace(&b.take_block(For(op).body(), &[vec![For(op).lower()], For(op).inits()].concat()));
        }
        (Edit::Open(_), _) => return None,
    }
    root.functions().into_iter().for_each(|function| function.0.erase_dead_code());
    erase_uncalled(root);
    Some(())
}

/// Leaves alone an op whose result is used and is no number.
fn remove(op: Op) {
    if op.results().into_iter().all(|result| !result.is_used() || result.ty().lane().is_scalar()) {
        let b = Builder::before(op);
        op.results()
            .into_iter()
            .filter(|&result| result.is_used())
            .for_each(|result| result.replace_uses(b.zero(result.ty())));
        op.erase();
    }
}

fn erase_uncalled(root: Op) {
    let called: Vec<_> = root.find(OpKind::Call).into_iter().filter_map(|call| call.str_attr("callee")).collect();
    for function in root.functions().into_iter().filter(|function| !function.is_public() && !function.is_kernel()) {
        if !called.contains(&function.name()) {
            function.0.erase();
        }
    }
}
