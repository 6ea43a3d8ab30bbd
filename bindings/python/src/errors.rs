//! Our errors as Python's exceptions.

use hat::Error;
use pyo3::call::PyCallArgs;
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;

pub fn to_python(py: Python, error: Error) -> PyErr {
    match error {
        Error::Argument(text) | Error::Launch(text) => PyValueError::new_err(text),
        Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
        Error::Compile(text) => own(py, "CompileError", (text,)),
        Error::Race(text) => own(py, "CheckError", (text,)),
        Error::Fault(fault) => {
            let ([x, y, z], site) = (fault.work_item, &fault.site);
            own(py, "Fault", (fault.message(), &fault.kernel, (x, y, z), &site.file, site.line, site.column))
        }
        _ => own(py, "Error", (error.to_string(),)),
    }
}

pub fn own<'py>(py: Python<'py>, class: &str, arguments: impl PyCallArgs<'py>) -> PyErr {
    let made = py.import("hat._errors").and_then(|module| module.call_method1(class, arguments));
    made.map_or_else(|error| error, PyErr::from_value)
}

/// Puts a parameter before an exception that completes a sentence about it.
pub fn about(py: Python, (parameter, kernel): (&str, &str), error: PyErr) -> PyErr {
    let text = format!("parameter `{parameter}` of `{kernel}` {}", error.value(py));
    PyErr::from_type(error.get_type(py), text)
}
