//! The GPU launcher, over either vendor's driver.
//!
//! Everything goes to the driver's default stream, so copies and launches take effect in the order of their calls.

mod api;
pub(crate) mod cuda;
pub(crate) mod hip;
mod launch;
#[cfg(test)]
mod tests;

pub(crate) use launch::{GpuCode, InFlight};

use crate::{Platform, Program, Resources, Result};
use std::ffi::c_void;

/// Drivers are opened once and never closed.
pub(crate) type Gpu = &'static dyn Driver;

pub(crate) struct GpuInfo {
    pub(crate) platform: Platform,
    pub(crate) name: String,
    pub(crate) arch: String,
}

/// A module, a function or an event of a driver.
#[derive(Clone, Copy)]
pub(crate) struct Handle(*mut c_void);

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
    fn synchronize(&self) -> Result<()>;
    fn create_event(&self) -> Result<Handle>;
    fn record_event(&self, event: Handle) -> Result<()>;
    fn milliseconds_between(&self, start: Handle, end: Handle) -> Result<f32>;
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
        self.gpu.info().platform == gpu.info().platform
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
