//! `hat-plan`: the cost models. It gives each kernel a whole schedule, and changes no code.
//!
//! What its options, the kernel or the module ask for is kept, and is an error if the kernel cannot have it. A kernel
//! that has its schedule is planned again only if an option asks for something. The pass also refuses a kernel that
//! declares more memory than the target has.

mod bins;
mod cpu;
mod crews;
mod gpu;
mod matrix;
mod profile;
mod specializations;
mod tiles;

use crate::analysis::stage::work_item_kernels;
use crate::analysis::widths::{obstacle, possible_width};
use crate::analysis::{check_schedule, impossible};
use crate::step::{ARCH, Job, SCHEDULE, Step, X, Y, given};
use crews::Crews;
use hat_dialect::{Entry, Op, Result, Schedule, Stage, Width};
use hat_runtime::{Grouping, SUBGROUP, Subgroups, Variant};
use profile::Profile;

pub static PASS: Step = Step {
    name: "hat-plan",
    summary: "Choose how many work-items a thread runs, and the shape of groups",
    options: &[ARCH, X, Y, SCHEDULE],
    needs: Stage::Checked,
    ends: Some(Stage::Planned),
    run: |root, job| work_item_kernels(root).into_iter().try_for_each(|entry| plan(entry, job)),
    ..Step::PLAIN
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

fn plan<'c>(entry: Entry<'c>, job: &Job) -> Result<'c> {
    let is_planned = entry.op().stage() >= Stage::Planned && entry.op().schedule() != Schedule::default();
    let is_asked_again = job.request != Schedule::default() || given(job.options, ARCH.name).is_some();
    job.target.check_memory(entry)?;
    entry.set_grouping(entry.grouping());
    let schedule = if entry.grouping() == Grouping::Padded {
        // Its tiles are built, and its groups are fixed with them.
        let width = job.request.clone().or(entry.op().schedule()).sizes();
        let mut schedule = entry.op().schedule();
        (schedule.width, schedule.group) =
            (Some(Width::Exactly(possible_width(entry, width, &job.target))), entry.group_shape());
        schedule
    } else if is_planned && !is_asked_again {
        return Ok(());
    } else {
        decide(&Profile::new(entry, &job.target), asked(entry, job))?
    };
    entry.adopt(&schedule);
    entry.op().advance_to(Stage::Planned);
    Ok(())
}

/// What is not left to the cost model.
fn asked(entry: Entry, job: &Job) -> Schedule {
    let own = if entry.op().stage() < Stage::Planned { entry.asked_schedule() } else { Schedule::default() };
    let mut asked = job.request.clone().or(own).or(entry.op().parent().map(Op::schedule).unwrap_or_default());
    // One schedule serves both variants of a kernel, though buffers that may overlap cannot be staged.
    if entry.variant() == Variant::General && asked.tile.max(asked.crew).max(asked.bins) > Some(0) {
        (asked.tile, asked.crew, asked.bins, asked.group) = (None, None, None, None);
    }
    if entry.variant() == Variant::General && asked.matrix == Some(true) {
        (asked.matrix, asked.width, asked.group) = (None, None, None);
    }
    // Only the fast variant is freed of groups that serve for nothing but global ids.
    if entry.variant() == Variant::General && entry.grouping() == Grouping::Observed {
        asked.group = None;
    }
    asked
}

fn decide<'c>(profile: &Profile<'_, 'c>, mut schedule: Schedule) -> Result<'c, Schedule> {
    let (entry, is_given) = (profile.entry, schedule.width.is_some());
    let crews = profile.target.is_gpu().then(|| Crews::new(profile)).flatten();
    let (asked, mut unasked) = (schedule.clone(), Schedule::default());
    unasked.specialize = schedule.specialize;
    let is_open = schedule == unasked && entry.variant() == Variant::Fast && profile.target.is_gpu();
    if matrix::choose(profile, &mut schedule)? {
        entry.set_small_launch(is_open.then_some(matrix::SMALL_LAUNCH));
        entry.set_specializations(specializations::conditions(profile, &asked, &schedule));
        return Ok(schedule);
    }
    let small_launch = profile.target.is_gpu().then(|| gpu::small_launch(profile, crews.as_ref())).flatten();
    entry.set_small_launch(small_launch.filter(|_| is_open));
    let has_crew = crews.map_or(Ok(false), |crews| crews.choose(profile, &mut schedule))?;
    if schedule.crew > Some(0) && !has_crew {
        return Err(impossible(entry, entry.op(), "a crew is for the loops of a kernel on a GPU"));
    }
    let Choice { width: [x, y], reason, cause } =
        if has_crew { Choice::scalar("its work-items have a crew", None) } else { width(profile, &schedule)? };
    schedule.width = Some(Width::Exactly([x, y]));
    check_schedule(entry, &schedule, profile.target)?;
    let outcome = if [x, y] == [1, 1] { "not widened".to_owned() } else { format!("widened {x} by {y}") };
    cause.unwrap_or(entry.op()).remark(format!("`{}` is {outcome}: {reason}", entry.0.name()));
    if profile.target.is_gpu() {
        gpu::arrange(profile, &mut schedule, small_launch)?;
    } else {
        cpu::arrange(profile, &mut schedule, is_given)?;
    }
    entry.set_specializations(specializations::conditions(profile, &asked, &schedule));
    Ok(schedule)
}

fn width<'c>(profile: &Profile<'_, 'c>, schedule: &Schedule) -> Result<'c, Choice<'c>> {
    let asked = schedule.width;
    let (entry, is_exact) = (profile.entry, matches!(asked, Some(Width::Exactly(_))));
    let is_subgroup = entry.subgroups() != Subgroups::None && !profile.target.has_threads();
    let choice = match (obstacle(entry), asked.map(Width::sizes)) {
        (Some((op, why)), _) if is_subgroup => {
            return Err(op.error(format!("on a CPU a subgroup is the lanes of a thread, but {why}")));
        }
        (None, _) if is_subgroup && !is_exact => Choice::new([SUBGROUP, 1], "its lanes are a subgroup", None),
        (Some((op, why)), Some(width)) if is_exact && width != [1, 1] => return Err(impossible(entry, op, why)),
        (Some((op, why)), _) => Choice::scalar(why, Some(op)),
        (None, Some(width)) => Choice::new(width, "that width was asked for", None),
        (None, None) if profile.target.is_gpu() => {
            bins::width(profile, schedule).unwrap_or_else(|| gpu::width(profile, schedule.small_launch == Some(true)))
        }
        (None, None) => cpu::width(profile),
    };
    Ok(if is_exact { choice } else { Choice { width: possible_width(entry, choice.width, profile.target), ..choice } })
}

/// Refuses the first of these keys that is in use, which only the other kind of target has.
fn refuse_keys<'c>(profile: &Profile<'_, 'c>, keys: &[(&str, bool)]) -> Result<'c> {
    match keys.iter().find(|(_, is_used)| *is_used) {
        Some((key, _)) => {
            Err(impossible(profile.entry, profile.entry.op(), format!("{} has no `{key}`", profile.target.arch)))
        }
        None => Ok(()),
    }
}
