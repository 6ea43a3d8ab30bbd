//! Numbers, arrays and structs that are passed by value, to and from Python's objects.

use hat::cli::embedded::float_bits;
use hat::runtime::{DataType, Scalar, bf16, f16};
use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::types::{PyDict, PyList};
use pyo3::{IntoPyObjectExt, prelude::*};

/// The error completes a sentence about the parameter.
pub fn write(object: &Bound<PyAny>, ty: &DataType, to: &mut [u8]) -> PyResult<()> {
    let wrong = |what: &str| PyTypeError::new_err(format!("takes {what} for {ty}, not {}", show(object)));
    match ty {
        DataType::Scalar(scalar) => {
            let size = scalar.size() as usize;
            to[..size].copy_from_slice(&bits(object, *scalar)?.to_le_bytes()[..size]);
            Ok(())
        }
        DataType::Array(element, count) => {
            object.len().ok().filter(|&len| len as u64 == *count).ok_or_else(|| wrong(&format!("{count} values")))?;
            (0..*count)
                .try_for_each(|at| write(&object.get_item(at)?, element, &mut to[(at * element.size()) as usize..]))
        }
        DataType::Struct(_, fields) => {
            let refuse = || wrong("a dict or a tuple with each field");
            object.len().ok().filter(|&len| len == fields.len()).ok_or_else(refuse)?;
            fields.iter().enumerate().try_for_each(|(position, field)| {
                let is_dict = object.is_instance_of::<PyDict>();
                let part = if is_dict { object.get_item(&field.name) } else { object.get_item(position) };
                write(&part.map_err(|_| refuse())?, &field.ty, &mut to[field.offset as usize..])
            })
        }
    }
}

fn show(object: &Bound<PyAny>) -> String {
    let name = object.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    object.len().map_or_else(|_| format!("a value of type {name}"), |len| format!("a {name} of length {len}"))
}

fn bits(object: &Bound<PyAny>, scalar: Scalar) -> PyResult<u64> {
    use Scalar::*;
    let too_large = || PyValueError::new_err(format!("is of type {scalar}, for which {object} is out of range"));
    let refuse = |error: PyErr| match error.is_instance_of::<PyOverflowError>(object.py()) {
        true => too_large(),
        false => PyTypeError::new_err(format!("is of type {scalar}, but the argument is {}", show(object))),
    };
    match scalar {
        Bool => object.extract::<bool>().map(u64::from).map_err(refuse),
        F16 | BF16 | F32 | F64 => {
            let value: f64 = object.extract().map_err(refuse)?;
            let bits = float_bits(scalar, value).expect("it is a float");
            (value.is_finite() == float(scalar, bits).is_finite()).then_some(bits).ok_or_else(too_large)
        }
        U64 => object.extract().map_err(refuse),
        _ => {
            let value: i64 = object.extract().map_err(refuse)?;
            (integer(scalar, value as u64) == i128::from(value)).then_some(value as u64).ok_or_else(too_large)
        }
    }
}

fn float(scalar: Scalar, bits: u64) -> f64 {
    match scalar {
        Scalar::F16 => f16::from_bits(bits as u16).into(),
        Scalar::BF16 => bf16::from_bits(bits as u16).into(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The integer in the low bits.
fn integer(scalar: Scalar, bits: u64) -> i128 {
    let unused = 64 - 8 * scalar.size();
    match scalar {
        Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => ((bits << unused) as i64 >> unused).into(),
        _ => (bits << unused >> unused).into(),
    }
}

/// A number, a list, or a dict of the fields.
pub fn read<'py>(py: Python<'py>, ty: &DataType, from: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    match ty {
        DataType::Scalar(scalar) => {
            let bits = from[..scalar.size() as usize].iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
            match scalar {
                Scalar::Bool => (bits != 0).into_bound_py_any(py),
                Scalar::F16 | Scalar::BF16 | Scalar::F32 | Scalar::F64 => float(*scalar, bits).into_bound_py_any(py),
                _ => integer(*scalar, bits).into_bound_py_any(py),
            }
        }
        DataType::Array(element, count) => {
            let elements = (0..*count).map(|at| read(py, element, &from[(at * element.size()) as usize..]));
            PyList::new(py, elements.collect::<PyResult<Vec<_>>>()?).map(Bound::into_any)
        }
        DataType::Struct(_, fields) => {
            let all = PyDict::new(py);
            for field in fields {
                all.set_item(&field.name, read(py, &field.ty, &from[field.offset as usize..])?)?;
            }
            Ok(all.into_any())
        }
    }
}
