//! Runs one of our passes, after those that bring the IR to the stage that it needs.

use super::{REMAINING, step_named, steps};
use crate::Target;
use crate::analysis::stage::{form, require_structured};
use crate::step::{ARCH, Job, Step, given, requested};
use hat_dialect::{Builder, Function, Mapping, Op, OpKind, Options, Result, Schedule, Stage};

/// The entry function of every registered pass.
pub fn by_name<'c>(root: Op<'c>, options: &Options) -> Result<'c> {
    let step = step_named(options.owner()).expect("only listed passes are registered");
    if root.stage() == Stage::Llvm {
        return Ok(());
    }
    let job = job(root, options, step.default_arch)?;
    let lowers = |function| form(function) < step.needs;
    let root = if step.asks && root.functions().into_iter().any(lowers) { copy(root) } else { root };
    root.remove_attr(REMAINING);
    prepare(root, step.needs, &job)?;
    perform(step, root, &job)
}

/// Brings all functions that can come so far to a stage.
pub fn reach(root: Op, stage: Stage) -> Result {
    lift_branches(root);
    prepare(root, stage, &job(root, &Options::defaults("hat", &[]), Step::PLAIN.default_arch)?)
}

/// Replaces the functions of a module that have `cf` control flow. What stays is refused afterwards.
fn lift_branches(root: Op) {
    let has_jumps = |function: &Function| require_structured(*function).is_err();
    let applies = root.kind() == OpKind::Module && root.functions().iter().any(has_jumps);
    let Some(lifted) = applies.then(|| root.ir().copy_after(root, "hat-prune-blocks,lift-cf-to-scf")).flatten() else {
        return;
    };
    for (old, new) in root.functions().into_iter().zip(lifted.functions()).filter(|(old, _)| has_jumps(old)) {
        Builder::before(old.0).take(new.0);
        old.0.erase();
    }
}

/// The passes without which IR at one stage does not reach another.
pub fn required(from: Stage, to: Stage) -> Vec<&'static Step> {
    let mut found = Vec::<&Step>::new();
    for step in steps().filter(|step| step.ends.is_some_and(|ends| from < ends && ends <= to)) {
        if found.iter().all(|known| known.name != step.name) {
            found.push(step);
        }
    }
    found
}

fn job<'a, 'c>(root: Op<'c>, options: &'a Options, default_arch: &str) -> Result<'c, Job<'a>> {
    let config = root.config().unwrap_or_default();
    let arch = given(options, ARCH.name).or_else(|| config.arch.clone());
    let target =
        Target::named(arch.as_deref().unwrap_or(default_arch)).map_err(|error| root.error(error.to_string()))?;
    Ok(Job { options, config, target, request: requested(options, root)? })
}

fn prepare<'c>(root: Op<'c>, needs: Stage, job: &Job) -> Result<'c> {
    if needs == Stage::Kernel {
        return Ok(());
    }
    root.functions().into_iter().try_for_each(require_structured)?;
    let lowest = record(root, needs.min(Stage::Checked));
    let is_unplanned = |kernel: &hat_dialect::Entry| kernel.op().stage() < Stage::Planned;
    let plans = job.request != Schedule::default() || root.kernels().iter().any(is_unplanned);
    for step in required(lowest, if plans { needs } else { needs.min(Stage::Checked) }) {
        let options = Options::defaults(step.name, step.options);
        let (config, target, request) = (job.config.clone(), job.target.clone(), job.request.clone());
        perform(step, root, &Job { options: &options, config, target, request })?;
    }
    let falls_short = |function: &Function| function.0.stage() >= Stage::Flat && form(*function) < Stage::Flat;
    match root.functions().into_iter().filter(|_| lowest < Stage::Flat && needs >= Stage::Flat).find(falls_short) {
        Some(function) => {
            Err(function.0.error(format!("`{}` has ops that cannot be made flat any more", function.name())))
        }
        None => Ok(()),
    }
}

fn perform<'c>(step: &Step, root: Op<'c>, job: &Job) -> Result<'c> {
    (step.run)(root, job)?;
    if let Some(ends) = step.ends.filter(|&ends| ends <= Stage::Checked) {
        record(root, ends);
    }
    Ok(())
}

/// Records a stage on the functions whose ops allow it, and gives the lowest that any has, up to that.
fn record(root: Op, stage: Stage) -> Stage {
    let mark = |function: Function| {
        let reached = form(function).min(stage);
        if reached > Stage::Kernel {
            function.0.advance_to(reached);
        }
        reached
    };
    root.functions().into_iter().map(mark).min().unwrap_or(stage)
}

/// A module of its own with the same functions and attributes.
fn copy(root: Op) -> Op {
    let module = root.ir().parse_module("module {}", "copy").expect("an empty module parses");
    module.set_config(root.config().as_ref());
    let b = Builder::at_end(module.block(0));
    for op in if root.kind() == OpKind::Module { root.block(0).ops() } else { vec![root] } {
        b.copy(op, &mut Mapping::default());
    }
    module
}
