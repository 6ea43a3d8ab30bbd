//! The GPU launcher, over either vendor's driver.
//!
//! Copies and a queue's launches go to the driver's default stream, so they take effect in the order of their calls. A
//! call leaves the thread's current context or device as it found it.

mod api;
pub(crate) mod cuda;
pub(crate) mod hip;
mod launch;
mod ledger;
#[cfg(test)]
mod tests;

pub(crate) use launch::{GpuCode, InFlight};
pub(crate) use ledger::Ledger;

use crate::{Error, Platform, Program, Resources, Result, lock};
use std::ffi::c_void;
use std::sync::Mutex;

/// Drivers are opened once and never closed.
pub(crate) type Gpu = &'static dyn Driver;

pub(crate) struct GpuInfo {
    pub(crate) platform: Platform,
    pub(crate) number: u32,
    pub(crate) name: String,
    pub(crate) arch: String,
    ledger: Mutex<ledger::Accounts>,
}

impl GpuInfo {
    fn new(platform: Platform, number: u32, name: String, arch: String) -> Self {
        Self { platform, number, name, arch, ledger: Mutex::default() }
    }

    pub(crate) fn label(&self) -> String {
        format!("{}:{}", self.platform, self.number)
    }
}

/// The one driver for a device. `first` opens it, or says what is missing.
pub(crate) fn open(platform: Platform, number: u32, first: fn(u32) -> Result<Gpu, String>) -> Result<Gpu> {
    static OPEN: Mutex<Vec<Gpu>> = Mutex::new(Vec::new());
    let mut open = lock(&OPEN);
    if let Some(&gpu) = open.iter().find(|gpu| (gpu.info().platform, gpu.info().number) == (platform, number)) {
        return Ok(gpu);
    }
    first(number).inspect(|&gpu| open.push(gpu)).map_err(|reason| Error::Unavailable { platform, reason })
}

/// A module, a function, a stream or an event of a driver.
#[derive(Clone, Copy)]
pub(crate) struct Handle(pub(crate) *mut c_void);

const DEFAULT_STREAM: Handle = Handle(std::ptr::null_mut());

// SAFETY: both drivers accept their handles from any thread.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

/// What one call of the driver starts.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    blocks: [u32; 3],
    threads: [u32; 3],
    /// The threadgroup memory of a block that its code does not declare.
    requested_bytes: u32,
    stream: Handle,
}

/// The calls that the launcher needs. Addresses are in the device's memory.
pub(crate) trait Driver: Send + Sync {
    fn info(&self) -> &GpuInfo;
    /// The most blocks of this shape that one launch may have.
    fn max_grid(&self, block: [u32; 3]) -> [u32; 3];
    fn allocate(&self, size: usize) -> Result<u64>;
    /// Waits for the launches that may use the memory.
    fn free(&self, address: u64) -> Result<()>;
    fn clear(&self, address: u64, size: usize) -> Result<()>;
    fn copy(&self, to: u64, from: u64, size: usize) -> Result<()>;
    fn upload(&self, to: u64, from: &[u8]) -> Result<()>;
    /// Waits for earlier launches.
    fn download(&self, to: &mut [u8], from: u64) -> Result<()>;
    fn load_module(&self, program: &Program) -> Result<Handle>;
    fn unload_module(&self, module: Handle) -> Result<()>;
    fn function(&self, module: Handle, name: &std::ffi::CStr) -> Result<Handle>;
    fn resources(&self, function: Handle) -> Result<Resources>;
    /// Lets launches of a function ask for this much threadgroup memory, on a driver that has to be told.
    fn allow_requests(&self, _function: Handle, _bytes: u32) -> Result<()> {
        Ok(())
    }
    fn launch(&self, function: Handle, grid: Grid, arguments: &mut [u8]) -> Result<()>;
    /// Waits for the default stream.
    fn synchronize(&self) -> Result<()>;
    /// Waits for all streams.
    fn synchronize_all(&self) -> Result<()>;
    /// These two wait for no launch.
    fn upload_aside(&self, to: u64, from: &[u8]) -> Result<()>;
    fn download_aside(&self, to: &mut [u8], from: u64) -> Result<()>;
    fn create_event(&self) -> Result<Handle>;
    fn record_event(&self, event: Handle) -> Result<()>;
    fn milliseconds_between(&self, start: Handle, end: Handle) -> Result<f32>;
}

impl dyn Driver {
    pub(crate) fn is(&self, other: Gpu) -> bool {
        std::ptr::eq(self.info(), other.info())
    }
}

pub(crate) struct DeviceMemory {
    gpu: Gpu,
    address: u64,
    size: usize,
}

impl DeviceMemory {
    /// Memory with undefined contents. Even if empty, it has an address that is not null.
    pub(crate) fn new(gpu: Gpu, size: usize) -> Result<Self> {
        Ok(Self { gpu, address: gpu.allocate(size.max(1))?, size })
    }

    pub(crate) fn is_on(&self, gpu: Gpu) -> bool {
        self.gpu.is(gpu)
    }

    pub(crate) fn address(&self) -> u64 {
        self.address
    }

    pub(crate) fn clear(&self) -> Result<()> {
        self.gpu.clear(self.address, self.size)
    }

    pub(crate) fn upload(&self, from: &[u8]) -> Result<()> {
        assert!(from.len() <= self.size);
        if from.is_empty() { Ok(()) } else { self.gpu.upload(self.address, from) }
    }

    pub(crate) fn download(&self, to: &mut [u8]) -> Result<()> {
        assert!(to.len() <= self.size);
        if to.is_empty() { Ok(()) } else { self.gpu.download(to, self.address) }
    }
}

impl Drop for DeviceMemory {
    fn drop(&mut self) {
        // A driver that fails here has already failed elsewhere, or is shutting down.
        let _ = self.gpu.free(self.address);
    }
}

/// The text before the first zero byte.
fn c_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).trim().to_owned()
}
