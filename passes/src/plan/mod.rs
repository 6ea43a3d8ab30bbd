//! `hat-plan`: the cost model. It records a width and a group shape for later passes, and changes no code.
//!
//! It also refuses a kernel that declares more memory than the target has.

mod cpu;
mod gpu;
mod profile;

use crate::Target;
use crate::level::work_item_kernels;
use crate::widen::{obstacle, possible_width, requested_width};
use hat_dialect::{Entry, Op, Options, Pass, PassOption, Result};
use hat_runtime::Grouping;
use profile::Profile;

pub static PASS: Pass = Pass {
    name: "hat-plan",
    summary: "Choose how many work-items a thread runs, and the shape of groups",
    options: &[
        Target::OPTION,
        PassOption { name: "x", default: "0", help: "The width along x, in place of the cost model's" },
        PassOption { name: "y", default: "1", help: "The width along y" },
    ],
    run,
};

/// A width, and what speaks for it.
pub struct Choice<'c> {
    pub width: [u32; 2],
    pub reason: String,
    /// The op that decided, if one did.
    pub cause: Option<Op<'c>>,
}

impl<'c> Choice<'c> {
    fn new(width: [u32; 2], reason: impl Into<String>, cause: Option<Op<'c>>) -> Self {
        Self { width, reason: reason.into(), cause }
    }

    fn scalar(reason: impl Into<String>, cause: Option<Op<'c>>) -> Self {
        Self::new([1, 1], reason, cause)
    }
}

/// The cost model's width.
pub fn choose<'c>(entry: Entry<'c>, target: &Target) -> Choice<'c> {
    choose_for(&Profile::new(entry, target), None)
}

fn choose_for<'c>(profile: &Profile<'_, 'c>, requested: Option<[u32; 2]>) -> Choice<'c> {
    let choice = match (obstacle(profile.entry), requested) {
        (Some((op, why)), _) => Choice::scalar(why, Some(op)),
        (None, Some(width)) => Choice::new(width, "that width was asked for", None),
        (None, None) if profile.target.is_gpu() => gpu::width(profile),
        (None, None) => cpu::width(profile),
    };
    Choice { width: possible_width(profile.entry, choice.width), ..choice }
}

fn run<'c>(root: Op<'c>, options: &Options) -> Result<'c> {
    let (target, requested) = (Target::from_options(options, root)?, requested_width(options, root)?);
    for entry in work_item_kernels(root)? {
        if entry.grouping() == Grouping::Padded {
            continue;
        }
        target.check_memory(entry)?;
        entry.set_grouping(entry.grouping());
        let profile = Profile::new(entry, &target);
        let Choice { width: [x, y], reason, cause } = choose_for(&profile, requested);
        let outcome = if [x, y] == [1, 1] { "not widened".to_owned() } else { format!("widened {x} by {y}") };
        cause.unwrap_or(entry.op()).remark(format!("`{}` is {outcome}: {reason}", entry.0.name()));
        entry.set_planned_width([x, y]);
        if target.is_gpu() {
            gpu::arrange(&profile, [x, y]);
        } else {
            cpu::arrange(&profile, [x, y]);
        }
    }
    Ok(())
}
