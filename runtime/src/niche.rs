//! The launches that a tuned schedule is for.

use crate::{Arg, Contract, Device, Grouping, NDRange, Specializations, Variant};
use serde::{Deserialize, Serialize};
use std::fmt;

/// Launches that are alike: they need one variant, and their sizes round up to the same powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct SizeClass {
    /// The variant that they get without tuning.
    pub variant: Variant,
    /// The bound on the global size.
    pub global: [u64; 3],
    /// The local size, if they give one and the kernel observes it.
    pub local: Option<[u64; 3]>,
    /// The bound on the length of the longest buffer. It stands for the length of loops.
    pub longest: u64,
}

impl SizeClass {
    /// The class of a launch. `fast` is the contract of the fast variant without tuning.
    pub fn of(fast: &Contract, range: &NDRange, args: &[Arg]) -> Self {
        let bound = |size: u64| size.checked_next_power_of_two().unwrap_or(u64::MAX);
        let lengths = (0..args.len()).filter_map(|position| Some(Arg::buffer(args, position)?.len()));
        Self {
            variant: fast.variant_for(range, args),
            global: range.global.map(bound),
            local: range.local.filter(|_| fast.grouping == Grouping::Observed && fast.local_size.is_none()),
            longest: bound(lengths.max().unwrap_or(0)),
        }
    }
}

impl fmt::Display for SizeClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shape = |[x, y, z]: [u64; 3]| format!("{x}x{y}x{z}");
        write!(f, "global size up to {}", shape(self.global))?;
        self.local.iter().try_for_each(|&local| write!(f, ", local size {}", shape(local)))?;
        write!(f, ", buffers up to {}", self.longest)?;
        match self.variant {
            Variant::Literal => f.write_str(", literal variant"),
            Variant::General => f.write_str(", general variant"),
            Variant::Fast | Variant::Small => Ok(()),
        }
    }
}

/// A size class on one kind of device.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Niche {
    /// The device, as it prints.
    pub device: String,
    /// The launches.
    pub class: SizeClass,
    /// The positions and values of the integer arguments that are compiled in.
    pub fixed: Vec<(usize, i64)>,
}

impl Niche {
    /// The niche of a launch. `fast` is the contract of the fast variant without tuning.
    pub fn of(fast: &Contract, device: &Device, range: &NDRange, args: &[Arg]) -> Self {
        let (class, fixed) = (SizeClass::of(fast, range, args), fast.fixed_for(range, args));
        Self { device: device.to_string(), class, fixed }
    }

    /// Tells how well a niche fits a launch (more is better), if it does. A bundle does not know which arguments are
    /// worth compiling in, so any will do that have the right values.
    pub(crate) fn finder(
        fast: &Contract,
        device: &Device,
        range: &NDRange,
        args: &[Arg],
    ) -> impl Fn(&Self) -> Option<usize> {
        let (class, wanted) = (SizeClass::of(fast, range, args), fast.fixed_for(range, args).len());
        let rows = range.global[1];
        let holds = move |&(position, value): &(usize, i64)| match args.get(position) {
            Some(Arg::Value(given)) => value.to_le_bytes().starts_with(given.bytes()),
            _ => (position, value) == Specializations::ONE_ROW && rows == 1,
        };
        move |niche| {
            let has_arguments = niche.fixed.len() >= wanted && niche.fixed.iter().all(holds);
            (niche.class == class && has_arguments && niche.device == device.description()).then_some(niche.fixed.len())
        }
    }
}

impl fmt::Display for Niche {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.device, self.class)?;
        self.fixed.iter().try_for_each(|&fixed| match fixed {
            Specializations::ONE_ROW => Ok(()),
            (position, value) => write!(f, ", argument {position} = {value}"),
        })
    }
}
