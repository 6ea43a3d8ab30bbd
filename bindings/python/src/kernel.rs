//! One kernel of a file, with its code for each device that it has been called on.

use crate::arguments::{Call, Launch};
use crate::devices::{self, Place};
use crate::threads::work;
use crate::{Unit, values};
use hat::cli::embedded::{self, Loaded};
use hat::runtime::{Arg, Device, NDRange, RawBuffer};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use std::ffi::c_void;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

#[pyclass(frozen, subclass, module = "hat._native")]
pub struct Kernel {
    unit: embedded::Unit,
    entry: String,
    /// It is locked only with the GIL.
    ready: Mutex<Vec<Arc<Ready>>>,
}

/// The kernel for arrays in one place.
struct Ready {
    place: Place,
    gpu: Option<Device>,
    unit: embedded::Unit,
    loaded: Loaded,
}

#[pymethods]
impl Kernel {
    #[new]
    fn new(unit: &Unit, entry: String) -> Self {
        Self { unit: unit.0.clone(), entry, ready: Mutex::default() }
    }

    #[pyo3(signature = (*args, **keywords))]
    fn __call__<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let (py, call) = (args.py(), Call::new(args, keywords)?);
        let ready = self.ready_for(py, call.place())?;
        let kernel = &ready.loaded.kernel;
        let mut results = call.results(kernel.contract())?;
        let Launch { range, mut args, stream } = call.bind(kernel.contract(), ready.gpu.as_ref(), &mut results)?;
        work(py, move || match stream {
            // SAFETY: the stream is that of the arrays' library, which keeps their memory for the work on it.
            Some(stream) => unsafe { kernel.enqueue(stream as *mut c_void, range, &mut args) },
            None => kernel.device().synchronize().and_then(|()| kernel.launch(range, &mut args)),
        })?;
        returned(py, &results)
    }

    fn _bench<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
        runs: Option<NonZeroUsize>,
    ) -> PyResult<(String, f64, f64, usize)> {
        self.on_device(args, keywords, |ready, range, args| {
            let times = ready.loaded.bench(range, args, runs)?;
            Ok((ready.loaded.kernel.device().to_string(), times.median_ms, times.min_ms, times.runs))
        })
    }

    fn _tune<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
        budget: Duration,
    ) -> PyResult<String> {
        self.on_device(args, keywords, |ready, range, args| ready.unit.tune(&ready.loaded, (range, args), budget))
    }

    fn _explain<'py>(&self, args: &Bound<'py, PyTuple>, keywords: Option<&Bound<'py, PyDict>>) -> PyResult<String> {
        self.without_code(args, keywords, |unit, range, args| unit.explain(Some((range, args))))
    }

    fn _check<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<(Option<String>, Vec<String>)> {
        self.without_code(args, keywords, |unit, range, args| unit.check(range, args))
            .map(|found| (found.errors, found.warnings))
    }
}

impl Kernel {
    fn all_ready(&self) -> MutexGuard<'_, Vec<Arc<Ready>>> {
        self.ready.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ready_for(&self, py: Python, place: Place) -> PyResult<Arc<Ready>> {
        let find = || self.all_ready().iter().find(|ready| ready.place == place).cloned();
        if let Some(ready) = find() {
            return Ok(ready);
        }
        let ready = work(py, || {
            let gpu = devices::open(place)?;
            let unit = self.unit.select(&self.entry, gpu.clone())?;
            Ok(Arc::new(Ready { place, gpu, loaded: unit.load()?, unit }))
        })?;
        // Another thread may have been quicker.
        Ok(find().unwrap_or_else(|| {
            self.all_ready().push(ready.clone());
            ready
        }))
    }

    /// Runs `job` for a launch, once the arrays' libraries have finished with them.
    fn on_device<'py, T: Send>(
        &self,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
        job: impl FnOnce(&Ready, NDRange, &[Arg]) -> hat::Result<T> + Send,
    ) -> PyResult<T> {
        let (py, call) = (args.py(), Call::new(args, keywords)?);
        let ready = self.ready_for(py, call.place())?;
        let contract = ready.loaded.kernel.contract();
        let mut results = call.results(contract)?;
        let Launch { range, args, .. } = call.bind(contract, ready.gpu.as_ref(), &mut results)?;
        work(py, || ready.loaded.kernel.device().synchronize().and_then(|()| job(&ready, range, &args)))
    }

    /// The same where no code runs, so that the options may name any architecture.
    fn without_code<'py, T: Send>(
        &self,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
        job: impl FnOnce(&embedded::Unit, NDRange, &[Arg]) -> hat::Result<T> + Send,
    ) -> PyResult<T> {
        let (py, call) = (args.py(), Call::new(args, keywords)?);
        let place = call.place();
        let (gpu, contract, unit) = work(py, || {
            let gpu = devices::open(place)?;
            gpu.iter().try_for_each(Device::synchronize)?;
            let unit = self.unit.select(&self.entry, gpu.clone())?;
            Ok((gpu, unit.contract()?, unit))
        })?;
        let mut results = call.results(&contract)?;
        let Launch { range, args, .. } = call.bind(&contract, gpu.as_ref(), &mut results)?;
        work(py, || job(&unit, range, &args))
    }
}

/// Nothing, the result, or a tuple of them.
fn returned<'py>(py: Python<'py>, results: &[RawBuffer]) -> PyResult<Option<Bound<'py, PyAny>>> {
    let one = |buffer: &RawBuffer| values::read(py, buffer.element(), work(py, || buffer.bytes())?);
    match results {
        [] => Ok(None),
        [only] => one(only).map(Some),
        all => PyTuple::new(py, all.iter().map(one).collect::<PyResult<Vec<_>>>()?).map(|all| Some(all.into_any())),
    }
}
