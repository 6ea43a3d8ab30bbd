//! The GPUs that arrays have been on. None is opened before that, since a forked child could not use its driver.

use crate::threads::work;
use hat::runtime::{Device, Platform};
use pyo3::prelude::*;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A GPU's platform and number, or `None` for the host.
pub type Place = Option<(Platform, u32)>;

pub fn describe(place: Place) -> String {
    place.map_or_else(|| "the CPU".to_owned(), |(platform, number)| format!("{platform}:{number}"))
}

/// Each with the process that opened it.
fn used() -> MutexGuard<'static, Vec<(u32, Device)>> {
    static USED: Mutex<Vec<(u32, Device)>> = Mutex::new(Vec::new());
    USED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn open(place: Place) -> hat::Result<Option<Device>> {
    let Some((platform, number)) = place else { return Ok(None) };
    let (device, mut used, process) = (Device::open_nth(platform, number)?, used(), std::process::id());
    if used.iter().all(|(owner, known)| (*owner, known.label()) != (process, device.label())) {
        used.push((process, device.clone()));
    }
    Ok(Some(device))
}

#[pyfunction]
pub fn synchronize(py: Python) -> PyResult<()> {
    work(py, || {
        let all = used().clone();
        all.iter().filter(|(owner, _)| *owner == std::process::id()).try_for_each(|(_, device)| device.synchronize())
    })
}
