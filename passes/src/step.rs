//! What each of our passes declares, and what it is given.

use crate::Target;
use hat_dialect::{Config, Op, Options, PassOption, Result, Schedule, Stage, Width};

/// A pass. Before it runs, the pipeline brings the IR to the stage that it needs.
pub struct Step {
    pub name: &'static str,
    pub summary: &'static str,
    pub options: &'static [PassOption],
    pub needs: Stage,
    /// The stage that no function reaches without it.
    pub ends: Option<Stage>,
    /// Whether it is run to be asked. It then gets a lowered copy of IR that is not at its stage yet.
    pub asks: bool,
    /// The architecture where neither an option nor the configuration has one.
    pub default_arch: &'static str,
    pub run: for<'c> fn(Op<'c>, &Job) -> Result<'c>,
}

impl Step {
    /// The fields that most passes leave as they are.
    pub const PLAIN: Self = Self {
        name: "",
        summary: "",
        options: &[],
        needs: Stage::Kernel,
        ends: None,
        asks: false,
        default_arch: "native",
        run: |_, _| Ok(()),
    };
}

pub const ARCH: PassOption = PassOption {
    name: "arch",
    default: "",
    help: "The target, in place of the configuration's: x86-64-v3, sm_90, ...",
};
pub const X: PassOption = PassOption {
    name: "x",
    default: "0",
    help: "Work-items per thread along x, a power of two up to 64; 0 leaves it to the plan",
};
pub const Y: PassOption = PassOption { name: "y", default: "1", help: "Work-items per thread along y" };
pub const SCHEDULE: PassOption =
    PassOption { name: "schedule", default: "", help: "Decisions in place of the cost model's, as for --schedule" };

/// One use of a pass.
pub struct Job<'a> {
    pub options: &'a Options,
    pub config: Config,
    pub target: Target,
    /// What the options ask of the plan.
    pub request: Schedule,
}

/// The value of an option that the pass may lack, unless it is empty.
pub fn given(options: &Options, name: &str) -> Option<String> {
    options.parse::<String>(name).ok().filter(|value| !value.is_empty())
}

/// What the options [`X`], [`Y`] and [`SCHEDULE`] say, as far as the pass has them.
pub fn requested<'c>(options: &Options, root: Op<'c>) -> Result<'c, Schedule> {
    let written = given(options, SCHEDULE.name).map(|_| options.get::<Schedule>(SCHEDULE.name, root));
    let mut schedule = written.transpose()?.unwrap_or_default();
    if given(options, X.name).is_some() {
        let [x, y]: [u32; 2] = [options.get(X.name, root)?, options.get(Y.name, root)?];
        let width = Width::check([x.max(1), y]).map_err(|why| root.error(why))?;
        schedule.width = (x > 0 || y > 1).then_some(Width::UpTo(width)).or(schedule.width);
    }
    Ok(schedule)
}
