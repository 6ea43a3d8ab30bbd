//! Work without the GIL. A fork waits for all of it, so that a child starts with no lock held.

use crate::errors::to_python;
use pyo3::prelude::*;
use std::cell::Cell;
use std::sync::{PoisonError, RwLock, RwLockWriteGuard};

static WORKING: RwLock<()> = RwLock::new(());

thread_local! {
    static FORKING: Cell<Option<RwLockWriteGuard<'static, ()>>> = const { Cell::new(None) };
}

pub fn work<T: Send>(py: Python, work: impl FnOnce() -> hat::Result<T> + Send) -> PyResult<T> {
    let outcome = py.detach(|| {
        let _working = WORKING.read();
        work()
    });
    outcome.map_err(|error| to_python(py, error))
}

#[pyfunction]
pub fn before_fork(py: Python) {
    py.detach(|| FORKING.set(Some(WORKING.write().unwrap_or_else(PoisonError::into_inner))));
}

#[pyfunction]
pub fn after_fork() {
    FORKING.take();
}
