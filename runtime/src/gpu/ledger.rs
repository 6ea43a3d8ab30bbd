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
    /// What each record is for, and the position of that by the address of the code.
    owners: Vec<(Arc<GpuCode>, Origin)>,
    positions: HashMap<(usize, Origin), usize>,
    last_look: Option<Instant>,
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

    /// Waits for the GPU, reports a fault if there is one, and forgets all.
    pub(crate) fn settle(self) -> Result<()> {
        let gpu = self.gpu;
        drop(self);
        gpu.synchronize_all()?;
        let mut this = Self::of(gpu);
        let Some((position, record)) = this.first_fault()? else { return Ok(()) };
        this.accounts.pages.iter().try_for_each(clear)?;
        let (code, origin) = &this.accounts.owners[position];
        record.check(&code.program, origin)
    }

    fn record_for(&mut self, code: &Arc<GpuCode>, origin: Origin) -> Result<u64> {
        let Accounts { pages, owners, positions, .. } = &mut *self.accounts;
        let key = (Arc::as_ptr(code).addr(), origin);
        let position = positions.get(&key).copied().unwrap_or(owners.len());
        if position == PAGE * pages.len() {
            let page = DeviceMemory::new(self.gpu, PAGE * RECORD)?;
            clear(&page)?;
            pages.push(page);
        }
        if position == owners.len() {
            owners.push((code.clone(), key.1.clone()));
            positions.insert(key, position);
        }
        Ok(pages[position / PAGE].address() + (position % PAGE * RECORD) as u64)
    }

    fn first_fault(&mut self) -> Result<Option<(usize, FaultRecord)>> {
        self.accounts.last_look = Some(Instant::now());
        let mut records = vec![FaultRecord::default(); self.accounts.owners.len()];
        for (some, page) in records.chunks_mut(PAGE).zip(&self.accounts.pages) {
            self.gpu.download_aside(bytes_of(some), page.address())?;
        }
        Ok(records.into_iter().enumerate().find(|(_, record)| record.site != 0))
    }
}

fn clear(page: &DeviceMemory) -> Result<()> {
    page.gpu.upload_aside(page.address(), &[0; PAGE * RECORD])
}
