//! The memory of other libraries' arrays, through the buffer protocol or DLPack. `../hat/_frameworks.py` knows the libraries.

use crate::devices::Place;
use dlpark::DlpackFlags;
use dlpark::ffi::{DLDataType, DLDataTypeCode, DLDeviceType, DLManagedTensor, DLManagedTensorVersioned, DLTensor};
use hat::runtime::{DataType, Platform, Scalar};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;
use std::ffi::CStr;
use std::slice;

/// An array that stays where it is while this lives.
pub struct Array<'py> {
    pub address: u64,
    pub size: u64,
    pub place: Place,
    /// The stream that its library works on, if that has one.
    pub stream: Option<usize>,
    pub shape: Vec<u64>,
    pub is_writable: bool,
    pub is_contiguous: bool,
    pub element: Element,
    _buffer: Option<PyUntypedBuffer>,
    _capsule: Option<Bound<'py, PyAny>>,
}

#[derive(PartialEq)]
pub enum Element {
    Scalar(Scalar),
    /// Its name, its size, and the offset and the type of each scalar in it.
    Record(String, u64, Vec<(u64, String)>),
}

impl<'py> Array<'py> {
    /// The error completes a sentence about the parameter.
    pub fn of(object: &Bound<'py, PyAny>) -> PyResult<Self> {
        if let Some(array) = Self::of_buffer(object) {
            return Ok(array);
        }
        static FRAMEWORK_OF: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let framework =
            FRAMEWORK_OF.import(object.py(), "hat._frameworks", "framework_of")?.call1((object.get_type(),))?;
        let (export, stream_of, is_mutable): (Bound<PyAny>, Option<Bound<PyAny>>, bool) = framework.extract()?;
        let exported = export.call1((object,)).map_err(|error| refusal(object, error))?;
        let mut array = match exported.cast::<PyTuple>() {
            Ok(parts) => {
                let (bytes, shape, name, size, scalars): (Bound<PyAny>, _, _, _, _) = parts.extract()?;
                Self { shape, element: Element::Record(name, size, scalars), ..Self::of(&bytes)? }
            }
            Err(_) => Self::of_capsule(exported)?,
        };
        array.is_writable &= is_mutable;
        if let Some(((_, number), stream_of)) = array.place.zip(stream_of) {
            array.stream = Some(stream_of.call1((number,))?.extract()?);
        }
        Ok(array)
    }

    fn of_buffer(object: &Bound<'py, PyAny>) -> Option<Self> {
        // SAFETY: the object is alive.
        (unsafe { ffi::PyObject_CheckBuffer(object.as_ptr()) } != 0).then_some(())?;
        let buffer = PyUntypedBuffer::get(object).ok()?;
        let code = match buffer.format().to_bytes() {
            [code] | [b'@' | b'=' | b'<', code] => code,
            _ => return None,
        };
        let kind = match code {
            b'?' => DLDataTypeCode::BOOL,
            b'b' | b'h' | b'i' | b'l' | b'q' | b'n' => DLDataTypeCode::INT,
            b'B' | b'H' | b'I' | b'L' | b'Q' | b'N' => DLDataTypeCode::UINT,
            b'e' | b'f' | b'd' => DLDataTypeCode::FLOAT,
            _ => return None,
        };
        Some(Self {
            address: buffer.buf_ptr() as u64,
            size: buffer.len_bytes() as u64,
            place: None,
            stream: None,
            shape: buffer.shape().iter().map(|&size| size as u64).collect(),
            is_writable: !buffer.readonly(),
            is_contiguous: buffer.is_c_contiguous(),
            element: Element::Scalar(scalar(kind, 8 * buffer.item_size())?),
            _buffer: Some(buffer),
            _capsule: None,
        })
    }

    /// The capsule is not consumed, so it ends the loan when it goes.
    fn of_capsule(capsule: Bound<'py, PyAny>) -> PyResult<Self> {
        // SAFETY: DLPack says what a capsule of each name points to.
        let (tensor, is_writable) = unsafe {
            let named = |name: &CStr| {
                let is_valid = ffi::PyCapsule_IsValid(capsule.as_ptr(), name.as_ptr()) != 0;
                is_valid.then(|| ffi::PyCapsule_GetPointer(capsule.as_ptr(), name.as_ptr()))
            };
            match (named(c"dltensor"), named(c"dltensor_versioned").map(|it| &*it.cast::<DLManagedTensorVersioned>())) {
                (Some(plain), _) => (&(*plain.cast::<DLManagedTensor>()).dl_tensor, true),
                (_, Some(managed)) if managed.version.major == 1 => {
                    (&managed.dl_tensor, !managed.flags.intersects(DlpackFlags::READ_ONLY | DlpackFlags::IS_COPIED))
                }
                _ => return Err(PyTypeError::new_err("cannot take the argument: it gives no tensor of DLPack 1")),
            }
        };
        let DLTensor { data, device, ndim, dtype: DLDataType { code, bits, lanes }, shape, strides, byte_offset } =
            *tensor;
        let place = match device.device_type {
            DLDeviceType::CPU | DLDeviceType::CUDAHOST | DLDeviceType::ROCMHOST => None,
            DLDeviceType::CUDA | DLDeviceType::CUDAMANAGED => Some((Platform::Cuda, device.device_id as u32)),
            DLDeviceType::ROCM => Some((Platform::Hip, device.device_id as u32)),
            other => return Err(PyValueError::new_err(format!("cannot be on a device of DLPack's kind {}", other.0))),
        };
        let unknown =
            || PyTypeError::new_err(format!("cannot take elements of DLPack's kind {} with {bits} bits", code.0));
        let element = scalar(code, bits.into()).filter(|_| lanes == 1).ok_or_else(unknown)?;
        // SAFETY: each has a number for each dimension, unless it is null.
        let [shape, strides] = [shape, strides]
            .map(|at| if at.is_null() { &[] } else { unsafe { slice::from_raw_parts(at, ndim as usize) } });
        let length: i64 = shape.iter().product();
        let mut dimensions = shape.iter().zip(strides).rev();
        let is_dense =
            dimensions.try_fold(1, |next, (&size, &stride)| (size == 1 || stride == next).then_some(next * size));
        Ok(Self {
            address: data as u64 + byte_offset,
            size: length as u64 * element.size(),
            place,
            stream: None,
            shape: shape.iter().map(|&size| size as u64).collect(),
            is_writable,
            is_contiguous: length == 0 || is_dense.is_some(),
            element: Element::Scalar(element),
            _buffer: None,
            _capsule: Some(capsule),
        })
    }

    /// Whether it is an array of this type. Scalars stand for a vector or a struct of their type, and bytes for any other
    /// struct, if the array is flat or its last dimensions hold one.
    pub fn holds(&self, ty: &DataType) -> bool {
        if let (Element::Scalar(own), DataType::Scalar(wanted)) = (&self.element, ty) {
            return own == wanted;
        }
        let mut wanted = Vec::new();
        flatten(ty, 0, &mut wanted);
        match &self.element {
            Element::Record(_, size, own) => {
                *size == ty.size()
                    && own.iter().cloned().eq(wanted.iter().map(|(at, scalar)| (*at, scalar.to_string())))
            }
            Element::Scalar(own) => {
                let first = wanted.first().map(|first| first.1);
                let sole = first.filter(|first| wanted.iter().all(|other| other.1 == *first)).unwrap_or(Scalar::U8);
                let mut tails =
                    (0..self.shape.len()).map(|start| self.shape[start..].iter().product::<u64>() * own.size());
                *own == sole && (self.shape.len() == 1 || tails.any(|bytes| bytes == ty.size()))
            }
        }
    }

    pub fn describe(&self) -> String {
        let element = match &self.element {
            Element::Scalar(scalar) => scalar.to_string(),
            Element::Record(name, ..) => name.clone(),
        };
        format!("an array of {element} with the shape {:?}", self.shape)
    }
}

fn refusal(object: &Bound<PyAny>, error: PyErr) -> PyErr {
    let py = object.py();
    let text = format!("cannot take the argument: {}", error.value(py));
    if error.is_instance_of::<PyValueError>(py) { PyValueError::new_err(text) } else { PyTypeError::new_err(text) }
}

fn scalar(kind: DLDataTypeCode, bits: usize) -> Option<Scalar> {
    use Scalar::*;
    let of_kind: &[Scalar] = match kind {
        DLDataTypeCode::BOOL => &[Bool],
        DLDataTypeCode::INT => &[I8, I16, I32, I64],
        DLDataTypeCode::UINT => &[U8, U16, U32, U64],
        DLDataTypeCode::FLOAT => &[F16, F32, F64],
        DLDataTypeCode::BFLOAT => &[BF16],
        _ => &[],
    };
    of_kind.iter().copied().find(|scalar| 8 * scalar.size() == bits as u64)
}

fn flatten(ty: &DataType, at: u64, found: &mut Vec<(u64, Scalar)>) {
    match ty {
        DataType::Scalar(scalar) => found.push((at, *scalar)),
        DataType::Array(element, count) => (0..*count).for_each(|i| flatten(element, at + i * element.size(), found)),
        DataType::Struct(_, fields) => fields.iter().for_each(|field| flatten(&field.ty, at + field.offset, found)),
    }
}
