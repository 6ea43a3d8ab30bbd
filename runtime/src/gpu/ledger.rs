//! The faults of launches on the caller's streams, which nothing waits for.
//!
//! Each code has a fault record that keeps its address, so that a graph can replay a launch at any time. Now and then a
//! launch looks at the records, through a stream of their own.

use super::launch::bytes_of;
use super::{DeviceMemory, Gpu, GpuCode, Handle};
use crate::abi::FaultRecord;
use crate::argument::ArgumentBlock;
use crate::{Geometry, Origin, Result, lock};
use std::collections::HashMap;
use std::sync::{Arc, MutexGuard};
use std::time::{Duration, Instant};

/// The records in one allocation.
const PAGE: usize = 256;
const RECORD: usize = size_of::<FaultRecord>();
/// A look takes about a thousandth of this.
const LOOK_EVERY: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(super) struct Accounts {
    pages: Vec<DeviceMemory>,
    /// The codes by their addresses.
    owners: HashMap<usize, Owner>,
    /// How many records have been handed out, and those that have come back.
    count: usize,
    spare: Vec<usize>,
    last_look: Option<Instant>,
}

struct Owner {
    code: Arc<GpuCode>,
    /// The position of its record for each way to name work-items.
    records: HashMap<Origin, usize>,
}

/// The accounts of one GPU.
pub(crate) struct Ledger {
    gpu: Gpu,
    accounts: MutexGuard<'static, Accounts>,
}

impl Ledger {
    pub(crate) fn of(gpu: Gpu) -> Self {
        Self { gpu, accounts: lock(&gpu.info().ledger) }
    }

    /// Starts a launch, unless an earlier one is seen to have faulted.
    pub(crate) fn launch(
        mut self,
        code: &Arc<GpuCode>,
        stream: Handle,
        (geometry, origin): (Geometry, Origin),
        mut arguments: ArgumentBlock,
    ) -> Result<()> {
        if self.accounts.last_look.is_none_or(|last| last.elapsed() > LOOK_EVERY) && self.first_fault()?.is_some() {
            return self.settle();
        }
        let record = if code.program.fault_sites.is_empty() { 0 } else { self.record_for(code, origin)? };
        drop(self);
        *arguments.frame() = geometry.frame(record);
        if geometry.is_empty() { Ok(()) } else { code.start(stream, &geometry, &mut arguments) }
    }

    /// Waits for the GPU, reports a fault if there is one, and forgets all. Codes that nothing else holds are unloaded.
    pub(crate) fn settle(self) -> Result<()> {
        let (gpu, codes) = (self.gpu, self.accounts.owners.values().map(|owner| &owner.code));
        let dropped: Vec<_> = codes.filter(|code| Arc::strong_count(code) == 1).cloned().collect();
        drop(self);
        gpu.synchronize_all()?;
        let mut this = Self::of(gpu);
        let outcome = this.first_fault()?.map_or(Ok(()), |(position, record)| this.report(position, &record));
        let Accounts { owners, spare, .. } = &mut *this.accounts;
        let gone = dropped.iter().filter_map(|code| owners.remove(&Arc::as_ptr(code).addr()));
        spare.extend(gone.flat_map(|owner| owner.records.into_values()));
        outcome
    }

    fn report(&self, position: usize, record: &FaultRecord) -> Result<()> {
        self.accounts.pages.iter().try_for_each(clear)?;
        self.accounts.owners.values().try_for_each(|Owner { code, records }| {
            let origin = records.iter().find(|(_, at)| **at == position);
            origin.map_or(Ok(()), |(origin, _)| record.check(&code.program, origin))
        })
    }

    fn record_for(&mut self, code: &Arc<GpuCode>, origin: Origin) -> Result<u64> {
        let Accounts { pages, owners, count, spare, .. } = &mut *self.accounts;
        if *count == PAGE * pages.len() {
            let page = DeviceMemory::new(self.gpu, PAGE * RECORD)?;
            clear(&page)?;
            pages.push(page);
        }
        let owner = owners.entry(Arc::as_ptr(code).addr());
        let owner = owner.or_insert_with(|| Owner { code: code.clone(), records: HashMap::new() });
        let fresh = || spare.pop().unwrap_or_else(|| std::mem::replace(count, *count + 1));
        let position = *owner.records.entry(origin).or_insert_with(fresh);
        Ok(pages[position / PAGE].address() + (position % PAGE * RECORD) as u64)
    }

    fn first_fault(&mut self) -> Result<Option<(usize, FaultRecord)>> {
        self.accounts.last_look = Some(Instant::now());
        let mut records = vec![FaultRecord::default(); self.accounts.count];
        for (some, page) in records.chunks_mut(PAGE).zip(&self.accounts.pages) {
            self.gpu.download_aside(bytes_of(some), page.address())?;
        }
        Ok(records.into_iter().enumerate().find(|(_, record)| record.site != 0))
    }
}

fn clear(page: &DeviceMemory) -> Result<()> {
    page.gpu.upload_aside(page.address(), &[0; PAGE * RECORD])
}
