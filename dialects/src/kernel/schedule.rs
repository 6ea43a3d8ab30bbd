//! The decisions about a kernel.

use super::Typed;
use super::fields::{self, Field, sizes_text};
use crate::Op;
use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

/// How a kernel is mapped to a target, as in `#hat.schedule<width=4x2 group=128x8x1 tile=none>`.
///
/// What is `None` is left to `hat-plan`. After that pass it does not apply to the target or the kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Schedule {
    /// Whether the cost model is to expect few work-items.
    pub small_launch: Option<bool>,
    /// Whether launches whose arguments make a loop short get code of their own: all of them, or none.
    pub specialize: Option<bool>,
    /// The work-items that one thread runs.
    pub width: Option<Width>,
    /// The work-items of a group, where the kernel leaves that to the compiler.
    pub group: Option<[u32; 3]>,
    /// The groups that share a GPU block.
    pub groups_per_block: Option<u32>,
    /// The iterations of a loop whose reads a group stages in threadgroup memory at a time; 0 for no staging.
    pub tile: Option<u32>,
    /// The threads that run the loops of a group's work-items together; 0 for no crew.
    pub crew: Option<u32>,
    /// The iterations whose loads are in flight together, in loops where LLVM does not see to that.
    pub batch: Option<u32>,
    /// The longest array of which each group keeps a copy to accumulate into; 0 for no copies.
    pub bins: Option<u32>,
    /// Whether a product runs on matrix units.
    pub matrix: Option<bool>,
    /// Whether a CPU is asked for memory ahead of its use.
    pub prefetch: Option<bool>,
    /// Whether the rows of a group share a loop's loads through a panel.
    pub panels: Option<bool>,
    /// Whether LLVM's own vectorisers run.
    pub autovec: Option<bool>,
}

/// Work-items per thread along x and y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Width {
    /// `width=4x2`.
    Exactly([u32; 2]),
    /// `widen=4x2`: as much of that as the kernel allows.
    UpTo([u32; 2]),
}

impl Width {
    /// The sizes, whether they are exact or not.
    pub fn sizes(self) -> [u32; 2] {
        let (Self::Exactly(sizes) | Self::UpTo(sizes)) = self;
        sizes
    }

    /// Says what is wrong with a width, if anything.
    pub fn check([x, y]: [u32; 2]) -> Result<[u32; 2], String> {
        if [x, y].iter().any(|&size| !size.is_power_of_two() || size > 64) || x * y > 1024 {
            return Err(format!(
                "cannot widen by {x},{y}: each is a power of two up to 64, and their product at most 1024"
            ));
        }
        Ok([x, y])
    }
}

impl Schedule {
    /// This schedule, with the decisions of the other where it has none.
    pub fn or(self, other: Self) -> Self {
        Self {
            small_launch: self.small_launch.or(other.small_launch),
            specialize: self.specialize.or(other.specialize),
            crew: self.crew.or(other.crew),
            batch: self.batch.or(other.batch),
            bins: self.bins.or(other.bins),
            matrix: self.matrix.or(other.matrix),
            width: self.width.or(other.width),
            group: self.group.or(other.group),
            groups_per_block: self.groups_per_block.or(other.groups_per_block),
            tile: self.tile.or(other.tile),
            prefetch: self.prefetch.or(other.prefetch),
            panels: self.panels.or(other.panels),
            autovec: self.autovec.or(other.autovec),
        }
    }

    /// The work-items per thread.
    pub fn sizes(&self) -> [u32; 2] {
        self.width.map_or([1, 1], Width::sizes)
    }

    fn set(&mut self, field: Field) -> Result<(), String> {
        let switch = || field.either("on", "off").map(Some);
        match field.key {
            "width" | "widen" if self.width.is_some() => return Err("`width` and `widen` exclude each other".into()),
            "width" => self.width = Some(Width::Exactly(Width::check(field.sizes(1024)?)?)),
            "widen" => self.width = Some(Width::UpTo(Width::check(field.sizes(1024)?)?)),
            "group" => self.group = Some(field.sizes(1 << 20)?),
            "groups_per_block" => self.groups_per_block = Some(field.sizes::<1>(64)?[0]),
            "launch" => self.small_launch = Some(field.either("small", "large")?),
            "tile" => self.tile = Some(field.power_or_none(1024)?),
            "crew" => self.crew = Some(field.power_or_none(1024)?),
            "batch" => self.batch = Some(field.sizes::<1>(16)?[0]),
            "bins" => self.bins = Some(field.power_or_none(8192)?),
            "specialize" => self.specialize = switch()?,
            "matrix" => self.matrix = switch()?,
            "prefetch" => self.prefetch = switch()?,
            "panels" => self.panels = switch()?,
            "autovec" => self.autovec = switch()?,
            _ => {
                return Err(field.unknown(
                    "width, widen, launch, specialize, group, groups_per_block, tile, crew, batch, bins, matrix, prefetch, panels and autovec",
                ));
            }
        }
        Ok(())
    }
}

impl Typed for Schedule {
    const NAME: &'static str = "hat.schedule";
}

impl<'c> Op<'c> {
    /// The schedule of a kernel, or what is asked of the kernels of a module.
    pub fn schedule(self) -> Schedule {
        Schedule::read(self).unwrap_or_default()
    }

    /// Records a schedule. An empty one is none.
    #[doc(hidden)]
    pub fn set_schedule(self, schedule: &Schedule) {
        if *schedule == Schedule::default() { self.remove_attr(Schedule::NAME) } else { schedule.write(self) }
    }
}

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let whole = text.trim().strip_prefix("#hat.schedule<").and_then(|rest| rest.strip_suffix('>'));
        let mut schedule = Self::default();
        fields::split(whole.unwrap_or(text))?.into_iter().try_for_each(|field| schedule.set(field))?;
        Ok(schedule)
    }
}

impl Display for Schedule {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let switch = |on: Option<bool>| on.map(|on| if on { "on" } else { "off" }.to_owned());
        let amount = |amount: Option<u32>| amount.map(|n| if n == 0 { "none".to_owned() } else { n.to_string() });
        let width_key = if matches!(self.width, Some(Width::UpTo(_))) { "widen" } else { "width" };
        fields::write(
            f,
            &[
                ("launch", self.small_launch.map(|small| if small { "small" } else { "large" }.to_owned())),
                ("specialize", switch(self.specialize)),
                (width_key, self.width.map(|width| sizes_text(&width.sizes()))),
                ("group", self.group.map(|group| sizes_text(&group))),
                ("groups_per_block", self.groups_per_block.map(|groups| groups.to_string())),
                ("tile", amount(self.tile)),
                ("crew", amount(self.crew)),
                ("batch", amount(self.batch)),
                ("bins", amount(self.bins)),
                ("matrix", switch(self.matrix)),
                ("prefetch", switch(self.prefetch)),
                ("panels", switch(self.panels)),
                ("autovec", switch(self.autovec)),
            ],
        )
    }
}
