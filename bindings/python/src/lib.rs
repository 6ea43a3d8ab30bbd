//! The module `hat._native`. `../hat/_native.pyi` describes it.

mod arguments;
mod arrays;
mod devices;
mod errors;
mod kernel;
mod threads;
mod values;

use hat::cli::embedded;
use pyo3::prelude::*;
use std::ffi::OsString;
use threads::work;

/// The contents of a file, with options.
#[pyclass(frozen, module = "hat._native")]
struct Unit(embedded::Unit);

#[pymethods]
impl Unit {
    #[new]
    fn new(py: Python, name: OsString, contents: &[u8], options: Vec<OsString>) -> PyResult<Self> {
        work(py, || embedded::Unit::new(name, contents, options)).map(Self)
    }

    fn contents(&self, py: Python) -> PyResult<(Vec<String>, Vec<String>, Option<String>)> {
        work(py, || self.0.contents()).map(|found| (found.kernels, found.functions, found.warnings))
    }

    fn emit(&self, py: Python, entry: &str, format: &str, after: Option<String>) -> PyResult<String> {
        work(py, || self.0.select(entry, None)?.emit(format, after))
    }

    fn explain(&self, py: Python, entry: &str) -> PyResult<String> {
        work(py, || self.0.select(entry, None)?.explain(None))
    }
}

#[pyfunction]
fn main(py: Python, words: Vec<OsString>, is_opt: bool) -> u8 {
    py.detach(|| embedded::main(words, is_opt))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        Unit,
        devices::synchronize,
        kernel::Kernel,
        main,
        threads::{after_fork, before_fork},
    };
}
