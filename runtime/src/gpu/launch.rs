//! Grids, fault records and timing.

use super::{DEFAULT_STREAM, DeviceMemory, Gpu, Grid, Handle};
use crate::abi::FaultRecord;
use crate::argument::ArgumentBlock;
use crate::{Error, Geometry, Origin, Program, Resources, Result, lock};
use std::ffi::CString;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{array, slice};

/// How many launches that can fault may be under way before the host looks at their records.
const RECORDS: usize = 1024;
/// More than any GPU's last cache.
const FLUSH_BYTES: usize = 256 << 20;

pub(crate) struct GpuCode {
    pub(crate) program: Program,
    gpu: Gpu,
    module: Handle,
    function: Handle,
}

impl GpuCode {
    pub(crate) fn load(gpu: Gpu, program: Program) -> Result<Self> {
        let symbol = CString::new(program.symbol.as_str()).map_err(|error| Error::Device(error.to_string()))?;
        let module = gpu.load_module(&program)?;
        let function = gpu.function(module, &symbol).inspect_err(|_| drop(gpu.unload_module(module)))?;
        let code = Self { program, gpu, module, function };
        match code.program.requested_bytes() {
            0 => Ok(code),
            bytes => gpu.allow_requests(function, bytes).map(|()| code),
        }
    }

    pub(crate) fn resources(&self) -> Result<Resources> {
        let declared = self.gpu.resources(self.function)?;
        Ok(Resources { threadgroup_bytes: declared.threadgroup_bytes + self.program.requested_bytes(), ..declared })
    }

    /// Starts the launch, in as many grids as the hardware needs.
    pub(super) fn start(&self, stream: Handle, geometry: &Geometry, arguments: &mut ArgumentBlock) -> Result<()> {
        let contract = &self.program.contract;
        let local = geometry.local.map(|size| size as u32);
        let packed = contract.groups_per_block;
        let block = [local[0].div_ceil(contract.width[0]), local[1].div_ceil(contract.width[1]), local[2] * packed];
        let blocks = [geometry.groups[0].div_ceil(packed.into()), geometry.groups[1], geometry.groups[2]];
        let limit = self.gpu.max_grid(block);
        let starts = |axis: usize| (0..blocks[axis]).step_by(limit[axis] as usize);
        for z in starts(2) {
            for y in starts(1) {
                for x in starts(0) {
                    let blocks = array::from_fn(|axis| (blocks[axis] - [x, y, z][axis]).min(limit[axis].into()) as u32);
                    let grid = Grid { blocks, threads: block, requested_bytes: self.program.requested_bytes(), stream };
                    arguments.frame().group_offset = [x * u64::from(packed), y, z];
                    self.gpu.launch(self.function, grid, arguments.bytes_mut())?;
                }
            }
        }
        Ok(())
    }
}

impl Drop for GpuCode {
    fn drop(&mut self) {
        let _ = self.gpu.synchronize_all().and_then(|()| self.gpu.unload_module(self.module));
    }
}

/// Zeroed tables of `RECORDS` fault records that no queue is using.
static SPARE_TABLES: Mutex<Vec<DeviceMemory>> = Mutex::new(Vec::new());

/// Launches that the host has not waited for.
///
/// Each that can fault has a record of its own. Records are in device memory, where kernels can poll them cheaply, and
/// one copy both waits for the launches and fetches all their records.
#[derive(Default)]
pub(crate) struct InFlight {
    gpu: Option<Gpu>,
    table: Option<DeviceMemory>,
    /// The code and the launch behind each used record.
    launches: Vec<(Arc<GpuCode>, Origin)>,
}

impl InFlight {
    pub(crate) fn launch(
        &mut self,
        code: &Arc<GpuCode>,
        geometry: Geometry,
        origin: Origin,
        mut arguments: ArgumentBlock,
        timed: bool,
    ) -> Result<Duration> {
        *arguments.frame() = geometry.frame(self.next_record(code, origin)?);
        self.gpu = Some(code.gpu);
        let mut start = || code.start(DEFAULT_STREAM, &geometry, &mut arguments);
        if timed { time(code.gpu, start) } else { start().map(|()| Duration::ZERO) }
    }

    fn next_record(&mut self, code: &Arc<GpuCode>, origin: Origin) -> Result<u64> {
        if self.launches.len() == RECORDS {
            self.wait()?;
        }
        let table = match &mut self.table {
            Some(table) => table,
            none => none.insert(take_table(code.gpu)?),
        };
        let address = table.address() + (self.launches.len() * size_of::<FaultRecord>()) as u64;
        if !code.program.fault_sites.is_empty() {
            self.launches.push((code.clone(), origin));
        }
        Ok(address)
    }

    /// Waits for all launches, and reports the first fault.
    pub(crate) fn wait(&mut self) -> Result<()> {
        let (Some(gpu), Some(table)) = (self.gpu.take(), self.table.take()) else { return Ok(()) };
        let launches = std::mem::take(&mut self.launches);
        let mut records = vec![FaultRecord::default(); launches.len()];
        if records.is_empty() {
            gpu.synchronize()?;
        } else {
            table.download(bytes_of(&mut records))?;
        }
        // After a fault the table is no longer zero, and is freed.
        records.iter().zip(&launches).try_for_each(|(record, (code, origin))| record.check(&code.program, origin))?;
        lock(&SPARE_TABLES).push(table);
        Ok(())
    }
}

pub(super) fn bytes_of(records: &mut [FaultRecord]) -> &mut [u8] {
    // SAFETY: a record is all integers, without padding.
    unsafe { slice::from_raw_parts_mut(records.as_mut_ptr().cast(), size_of_val(records)) }
}

fn take_table(gpu: Gpu) -> Result<DeviceMemory> {
    let mut spare = lock(&SPARE_TABLES);
    if let Some(position) = spare.iter().position(|table| table.is_on(gpu)) {
        return Ok(spare.swap_remove(position));
    }
    let table = DeviceMemory::new(gpu, RECORDS * size_of::<FaultRecord>())?;
    table.clear()?;
    Ok(table)
}

struct Stopwatch {
    events: [Handle; 2],
    flush: DeviceMemory,
}

/// The device's time for what `start` launches.
///
/// Clearing a large array first empties the cache, and keeps the device busy while the host submits the rest.
fn time(gpu: Gpu, start: impl FnOnce() -> Result<()>) -> Result<Duration> {
    static STOPWATCH: Mutex<Option<Stopwatch>> = Mutex::new(None);
    let mut kept = lock(&STOPWATCH);
    let Stopwatch { events: [before, after], flush } = match &mut *kept {
        Some(stopwatch) if stopwatch.flush.is_on(gpu) => &*stopwatch,
        other => {
            let flush = DeviceMemory::new(gpu, FLUSH_BYTES)?;
            other.insert(Stopwatch { events: [gpu.create_event()?, gpu.create_event()?], flush })
        }
    };
    flush.clear()?;
    gpu.record_event(*before)?;
    start()?;
    gpu.record_event(*after)?;
    gpu.synchronize()?;
    let milliseconds = gpu.milliseconds_between(*before, *after)?;
    Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
}
