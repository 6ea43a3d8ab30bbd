//! The CPU launcher.

mod accumulate;
mod features;
mod loader;
mod pool;
pub mod runner;
mod schedule;
mod tiling;

pub(crate) use features::{name, rank};
pub(crate) use pool::Pool;

use crate::abi::{FaultRecord, GroupFn};
use crate::argument::ArgumentBlock;
use crate::geometry::product;
use crate::memory::HostMemory;
use crate::{Geometry, Grouping, Origin, Program, Result};
use accumulate::Accumulation;
use std::any::Any;
use std::cell::{Cell, UnsafeCell};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

pub(crate) struct CpuCode {
    pub(crate) program: Program,
    entry: GroupFn,
    _owner: Box<dyn Any + Send + Sync>,
    /// The bits of an `f64`: seconds per work-item in the last launch, or infinity before the first.
    item_cost: AtomicU64,
    /// Whether the last launch that summed floats was too heavy for one thread.
    was_heavy: AtomicBool,
}

impl CpuCode {
    pub(crate) fn new(program: Program, entry: GroupFn, owner: Box<dyn Any + Send + Sync>) -> Self {
        let item_cost = AtomicU64::new(f64::INFINITY.to_bits());
        Self { program, entry, _owner: owner, item_cost, was_heavy: AtomicBool::new(false) }
    }

    pub(crate) fn load(program: Program) -> Result<Self> {
        let (entry, mapping) = loader::load(&program.code, &program.symbol)?;
        Ok(Self::new(program, entry, Box::new(mapping)))
    }

    pub(crate) fn launch(
        &self,
        pool: &'static Pool,
        mut geometry: Geometry,
        origin: &Origin,
        mut block: ArgumentBlock,
    ) -> Result<()> {
        let items = product(geometry.global) as f64;
        let seconds = f64::from_bits(self.item_cost.load(Relaxed)) * items;
        if self.program.contract.grouping == Grouping::Free {
            geometry = tiling::choose(&self.program.contract, geometry.global, pool.threads(), seconds);
        }
        let fault = UnsafeCell::new(FaultRecord::default());
        *block.frame() = geometry.frame(fault.get() as u64);
        let (groups, mut done) = (product(geometry.groups), 0);
        let limit = accumulate::solo_limit(&self.program, block.words(), pool.threads());
        if let Some(limit) = limit.filter(|_| schedule::can_spare_one(groups, pool.threads(), seconds)) {
            block.frame().group_offset = [1, 1, 0];
            let (accumulation, arguments) = (&Accumulation::default(), block.words());
            let launch = Launch { code: self, arguments, accumulation, groups: geometry.groups, fault: &fault };
            done = schedule::run_alone(&launch, groups, limit * items / groups as f64, self.was_heavy.load(Relaxed))?;
            self.was_heavy.store(done < groups, Relaxed);
        }
        let accumulation = Accumulation::plan(&self.program, block.words(), items as u64, seconds, pool.threads());
        block.frame().group_offset = [accumulation.is_some().into(), 0, 0];
        let (accumulation, arguments) = (&accumulation.unwrap_or_default(), block.words());
        let launch = Launch { code: self, arguments, accumulation, groups: geometry.groups, fault: &fault };
        if let Some(group_cost) = schedule::run(pool, &launch, done..groups, schedule::is_worth_sharing(seconds))? {
            self.item_cost.store((group_cost * groups as f64 / items).to_bits(), Relaxed);
        }
        // SAFETY: all threads have left the launch.
        unsafe { accumulation.finish(arguments) };
        fault.into_inner().check(&self.program, origin)
    }
}

/// What the threads of one launch share.
#[derive(Clone, Copy)]
struct Launch<'a> {
    code: &'a CpuCode,
    arguments: &'a [u64],
    accumulation: &'a Accumulation,
    groups: [u64; 3],
    fault: &'a UnsafeCell<FaultRecord>,
}

// SAFETY: the arguments are only read, and the fault record is claimed atomically.
unsafe impl Sync for Launch<'_> {}

impl Launch<'_> {
    fn has_faulted(&self) -> bool {
        // SAFETY: during a launch, `site` is only accessed atomically.
        unsafe { AtomicU64::from_ptr(&raw mut (*self.fault.get()).site) }.load(Relaxed) != 0
    }

    /// Calls `work` with this thread's scratch memory, which is kept between launches.
    fn with_scratch<T>(&self, work: impl FnOnce(&HostMemory) -> T) -> Result<T> {
        thread_local!(static SCRATCH: Cell<Option<HostMemory>> = const { Cell::new(None) });
        let needed = self.code.program.scratch_bytes as usize;
        let kept = SCRATCH.try_with(Cell::take).ok().flatten().filter(|kept| kept.size() >= needed);
        let scratch = kept.map_or_else(|| HostMemory::zeroed(needed), Ok)?;
        let result = work(&scratch);
        let _ = SCRATCH.try_with(|slot| slot.set(Some(scratch)));
        Ok(result)
    }

    /// Calls `work` with the launch as a helping thread sees it, and with that thread's scratch memory.
    fn help(&self, work: impl FnOnce(&Launch, &HostMemory)) -> Result<()> {
        self.with_scratch(|scratch| {
            self.accumulation.help(self.arguments, |arguments| work(&Launch { arguments, ..*self }, scratch))
        })?
    }

    /// Runs groups by their position in x-first order, until one faults.
    fn run(&self, positions: Range<u64>, scratch: &HostMemory) {
        let [columns, rows, _] = self.groups;
        let row = positions.start / columns;
        let (mut x, mut y, mut z) = (positions.start % columns, row % rows, row / rows);
        for _ in positions {
            if self.has_faulted() {
                return;
            }
            // SAFETY: the arguments were checked against the contract of this code, and the scratch is large enough.
            unsafe { (self.code.entry)(self.arguments.as_ptr().cast(), scratch.as_ptr(), x, y, z) };
            x += 1;
            if x == columns {
                (x, y) = (0, y + 1);
                if y == rows {
                    (y, z) = (0, z + 1);
                }
            }
        }
    }
}
