//! The sizes of a launch, and the rules for them that hold on every target.

use crate::abi::Frame;
use crate::{Arg, Contract, Error, Grouping, Origin, Result, Subgroups};
use std::array;

/// The most work-items of a group, on every target.
#[doc(hidden)]
pub const MAX_GROUP: u32 = 1024;
/// The same along each axis.
#[doc(hidden)]
pub const MAX_LOCAL_SIZE: [u32; 3] = [MAX_GROUP, MAX_GROUP, 64];
/// The work-items of a subgroup, on every target.
#[doc(hidden)]
pub const SUBGROUP: u32 = 32;
const DEFAULT_GROUP: u64 = 256;
const AXES: [char; 3] = ['x', 'y', 'z'];

/// The work-items that a launch asks for. A number converts to a 1-D range, and an array to one of its length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NDRange {
    /// Work-items in all. Unused axes have size 1.
    pub global: [u64; 3],
    /// Work-items per group. Only a hint if the kernel does not observe groups.
    pub local: Option<[u64; 3]>,
}

impl NDRange {
    /// A range of 1 to 3 dimensions: `NDRange::new([width, height])`.
    pub fn new<const N: usize>(global: [usize; N]) -> Self {
        Self { global: three_axes(global), local: None }
    }

    /// The same range in groups of the given size.
    pub fn with_local<const N: usize>(self, local: [usize; N]) -> Self {
        Self { local: Some(three_axes(local)), ..self }
    }
}

fn three_axes<const N: usize>(sizes: [usize; N]) -> [u64; 3] {
    const { assert!(N >= 1 && N <= 3, "a range has 1 to 3 dimensions") };
    array::from_fn(|axis| sizes.get(axis).map_or(1, |&size| size as u64))
}

impl From<usize> for NDRange {
    fn from(global: usize) -> Self {
        Self::new([global])
    }
}

impl<const N: usize> From<[usize; N]> for NDRange {
    fn from(global: [usize; N]) -> Self {
        Self::new(global)
    }
}

/// How the work-items of an accepted launch form groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Geometry {
    /// Work-items in all.
    pub global: [u64; 3],
    /// Work-items per group, at least 1.
    pub local: [u64; 3],
    /// `ceil(global / local)`.
    pub groups: [u64; 3],
}

impl Geometry {
    /// Accepts or refuses a launch, and gives the one that runs for it.
    pub fn of_launch(contract: &Contract, range: &NDRange, args: &[Arg]) -> Result<(Self, Origin)> {
        let (asked, refuse) = (Self::new(contract, range)?, |problem| refusal(contract, problem));
        if contract.extras.bounds.is_some() {
            let bounds =
                contract.bounds(args).ok_or_else(|| refuse("its bounds overflow or divide by 0".to_owned()))?;
            if bounds != range.global {
                let (bounds, given) = (show(bounds), show(range.global));
                return Err(refuse(format!("its bounds make the global size {bounds}, but the launch gives {given}")));
            }
        }
        if contract.whole_groups {
            given_local(contract, range)
                .and_then(|given| observed_local(contract, range.global, given))
                .map_err(refuse)?;
        }
        let Some(axes) = contract.axes.as_ref().filter(|_| !asked.is_empty()) else {
            return Ok((asked, Origin::default()));
        };
        let global = axes.global(range.global, args).ok_or_else(|| {
            refuse("this launch needs its literal variant, but the code has axes of its own".to_owned())
        })?;
        Ok((Self::with_local(global, asked.local), axes.origin(range.global, args)))
    }

    /// Checks `range` against the limits of a kernel, and settles the local size.
    pub fn new(contract: &Contract, range: &NDRange) -> Result<Self> {
        let refuse = |problem| refusal(contract, problem);
        check_global(contract, range.global).map_err(refuse)?;
        let given = given_local(contract, range).map_err(refuse)?;
        let local = match (contract.grouping, contract.group_shape) {
            (Grouping::Observed, _) => observed_local(contract, range.global, given).map_err(refuse)?,
            (_, Some(shape)) => shape.map(u64::from),
            (_, None) => {
                let [x, y] = contract.width.map(u64::from);
                [DEFAULT_GROUP.next_multiple_of(x), y, 1]
            }
        };
        Ok(Self::with_local(range.global, local))
    }

    pub(crate) fn with_local(global: [u64; 3], local: [u64; 3]) -> Self {
        Self { global, local, groups: array::from_fn(|axis| global[axis].div_ceil(local[axis])) }
    }

    /// Whether the launch runs nothing.
    pub fn is_empty(&self) -> bool {
        self.global.contains(&0)
    }

    pub(crate) fn frame(&self, fault: u64) -> Frame {
        Frame { fault, global_size: self.global, local_size: self.local, num_groups: self.groups, group_offset: [0; 3] }
    }
}

fn refusal(contract: &Contract, problem: String) -> Error {
    Error::Launch(format!("cannot launch `{}`: {problem}", contract.name))
}

fn check_global(contract: &Contract, global: [u64; 3]) -> Result<(), String> {
    if contract.once && global != [1; 3] {
        return Err(format!("a plain function runs once, but the global size is {}", show(global)));
    }
    if let Some(axis) = (0..3).find(|&axis| global[axis] > contract.max_global[axis]) {
        let (size, name, limit) = (global[axis], AXES[axis], contract.max_global[axis]);
        return Err(format!(
            "the global size {size} in {name} does not fit the type through which the kernel reads ids and sizes \
             (at most {limit})"
        ));
    }
    if !global.contains(&0) && product(global) > i64::MAX as u64 {
        return Err(format!("the global size {} makes 2^63 work-items or more", show(global)));
    }
    Ok(())
}

/// The local size of the launch or of the source.
fn given_local(contract: &Contract, range: &NDRange) -> Result<Option<[u64; 3]>, String> {
    let declared = contract.local_size.map(|sizes| sizes.map(u64::from));
    let Some(local) = range.local.or(declared) else { return Ok(None) };
    if let Some(declared) = declared.filter(|&declared| declared != local) {
        Err(format!("it declares the local size {}, but the launch gives {}", show(declared), show(local)))
    } else if local.contains(&0) {
        Err(format!("the local size {} makes empty groups", show(local)))
    } else if product(local) > MAX_GROUP.into() {
        let items = product(local);
        Err(format!("the local size {} makes groups of {items} work-items, over the limit of {MAX_GROUP}", show(local)))
    } else if local[2] > MAX_LOCAL_SIZE[2].into() {
        Err(format!("the local size {} in z is over the limit of {}", local[2], MAX_LOCAL_SIZE[2]))
    } else {
        Ok(Some(local))
    }
}

fn observed_local(contract: &Contract, global: [u64; 3], given: Option<[u64; 3]>) -> Result<[u64; 3], String> {
    let unit = if contract.subgroups == Subgroups::None { 1 } else { SUBGROUP.into() };
    let partial = |what: String| Err(format!("it uses subgroups, but {what} is no multiple of {SUBGROUP}"));
    let Some(local) = given else {
        if !global[0].is_multiple_of(unit) && !global.contains(&0) {
            return partial(format!("has no local size, and the global size {} in x", global[0]));
        }
        let fits = |size: &u64| size.is_multiple_of(unit) && global[0].is_multiple_of(*size);
        return Ok([(1..=DEFAULT_GROUP.min(global[0])).rev().find(fits).unwrap_or(unit), 1, 1]);
    };
    if !product(local).is_multiple_of(unit) {
        return partial(format!("the size of a group, {},", product(local)));
    }
    if contract.subgroups == Subgroups::InRow && !local[0].is_multiple_of(unit) {
        return partial(format!("branches on ids around them, and the local size {} in x", local[0]));
    }
    match (0..3).find(|&axis| !global[axis].is_multiple_of(local[axis])) {
        Some(axis) => Err(format!(
            "the local size {} does not divide the global size {} in {}",
            local[axis], global[axis], AXES[axis]
        )),
        None => Ok(local),
    }
}

pub(crate) fn product(sizes: [u64; 3]) -> u64 {
    sizes[0].saturating_mul(sizes[1]).saturating_mul(sizes[2])
}

fn show([x, y, z]: [u64; 3]) -> String {
    match (y, z) {
        (1, 1) => format!("{x}"),
        (_, 1) => format!("{x},{y}"),
        _ => format!("{x},{y},{z}"),
    }
}
