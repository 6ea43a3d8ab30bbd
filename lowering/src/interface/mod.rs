//! The module attribute `hat.interface`: what code generation and a launcher must know beside the LLVM dialect.

mod stored;

use hat_dialect::{Op, Result, Width};
use hat_runtime::abi::Accumulator;
use hat_runtime::{Axes, Contract, FaultSite, Grouping, ParamKind};
use stored::Stored;

const NAME: &str = "hat.interface";

/// Each field is an entry of the dictionary, unless it is `None`.
#[derive(Clone)]
pub struct Interface {
    /// The architecture that the module was converted for.
    pub arch: String,
    pub contract: Contract,
    /// The name of the function that a launcher calls.
    pub symbol: String,
    pub fault_sites: Vec<FaultSite>,
    pub scratch_bytes: u64,
    pub threadgroup_bytes: u64,
    pub accumulators: Vec<Accumulator>,
    /// The threads of a GPU block along each axis, if every launch has the same.
    pub block: Option<[u32; 3]>,
    /// Whether LLVM's vectorisers run, if the back end leaves that to the schedule.
    pub autovec: Option<bool>,
    /// The name of the architecture with the instructions that only it has, if the code needs those.
    pub extension: Option<String>,
}

impl Interface {
    pub fn write(&self, root: Op) {
        root.set_attr(NAME, self.store(root.ir()));
    }

    pub fn read(root: Op) -> Result<Self> {
        let missing = || root.error(format!("the module has lost `{NAME}`, which `hat-to-llvm` gives it"));
        let interface = Self::load(root.attr(NAME).ok_or_else(missing)?).map_err(|why| damaged(root, why))?;
        interface.check().map_err(|why| damaged(root, why))?;
        Ok(interface)
    }

    /// Refuses what a launcher would divide by, or index with, unchecked.
    fn check(&self) -> std::result::Result<(), String> {
        let contract = &self.contract;
        Width::check(contract.width)?;
        let is_shape = |shape: &[u32; 3]| shape.iter().all(|size| (1..=1 << 20).contains(size));
        let is_buffer = |accumulator: &Accumulator| {
            let kind = contract.params.get(accumulator.param).map(|param| &param.kind);
            matches!(kind, Some(ParamKind::Pointer(_) | ParamKind::Array(_)))
        };
        let keeps_launch = contract.axes.as_ref().is_none_or(Axes::keep_launch);
        let rules = [
            (contract.local_size.iter().all(is_shape), "`local_size` is out of range"),
            (contract.group_shape.iter().all(is_shape), "`group_shape` is out of range"),
            ((1..=64).contains(&contract.groups_per_block), "`groups_per_block` is out of range"),
            (keeps_launch || contract.grouping != Grouping::Observed, "it has `axes` but observes groups"),
            (self.extension.iter().all(|name| *name == format!("{}a", self.arch)), "`extension` is not one of `arch`"),
            (contract.results <= contract.params.len(), "it has more `results` than `params`"),
            (self.accumulators.iter().all(is_buffer), "one of its `accumulators` is no pointer or array"),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, why)| Err(why.to_owned()))
    }
}

pub fn damaged(root: Op, why: impl std::fmt::Display) -> hat_dialect::Error {
    root.error(format!("`{NAME}` is damaged: {why}"))
}
