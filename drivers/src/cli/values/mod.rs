//! The contents of buffers as users write, generate, print and compare them.

mod compare;
mod generate;
mod number;
mod text;

pub(super) use compare::Tolerance;
pub(super) use generate::Pattern;
pub(super) use text::{parse_list, print};

use hat_runtime::{DataType, RawBuffer, Scalar};

/// A buffer and the shape that it has as a NumPy array.
pub(super) struct Array {
    pub(super) buffer: RawBuffer,
    pub(super) shape: Vec<u64>,
}

/// What a new buffer is to hold.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    pub(super) header: Option<&'a DataType>,
    pub(super) element: &'a DataType,
}

impl Layout<'_> {
    pub(super) fn zeroed(self, len: u64) -> Result<RawBuffer, String> {
        RawBuffer::zeroed(self.header.cloned(), self.element.clone(), len).map_err(|error| error.to_string())
    }
}

/// The bytes after the header.
pub(super) fn elements(buffer: &RawBuffer) -> Result<&[u8], String> {
    Ok(&buffer.bytes().map_err(|error| error.to_string())?[buffer.array_offset()..])
}

pub(super) fn elements_mut(buffer: &mut RawBuffer) -> Result<&mut [u8], String> {
    let offset = buffer.array_offset();
    Ok(&mut buffer.bytes_mut().map_err(|error| error.to_string())?[offset..])
}

/// Splits nested arrays into the innermost type and the dimensions.
pub(super) fn peel(mut ty: &DataType) -> (&DataType, Vec<u64>) {
    let mut dimensions = Vec::new();
    while let DataType::Array(element, count) = ty {
        dimensions.push(*count);
        ty = element;
    }
    (ty, dimensions)
}

/// The product of a shape, if it has one in 64 bits.
pub(super) fn count(shape: &[u64]) -> Option<u64> {
    if shape.contains(&0) { Some(0) } else { shape.iter().try_fold(1u64, |product, &size| product.checked_mul(size)) }
}

/// The scalars of a sequence of values in order, each with its offset.
struct Scalars {
    /// Those of the innermost type, which repeats.
    period: Vec<(usize, Scalar)>,
    stride: usize,
}

impl Scalars {
    fn of(ty: &DataType) -> Self {
        fn collect(ty: &DataType, at: u64, found: &mut Vec<(usize, Scalar)>) {
            match ty {
                _ if ty.size() == 0 => {}
                DataType::Scalar(scalar) => found.push((at as usize, *scalar)),
                DataType::Array(item, count) => (0..*count).for_each(|i| collect(item, at + i * item.size(), found)),
                DataType::Struct(_, fields) => fields.iter().for_each(|f| collect(&f.ty, at + f.offset, found)),
            }
        }
        let (inner, mut period) = (peel(ty).0, Vec::new());
        collect(inner, 0, &mut period);
        Self { period, stride: inner.size().max(1) as usize }
    }

    /// Those in the first `size` bytes.
    fn within(&self, size: usize) -> impl Iterator<Item = (usize, Scalar)> {
        let starts = (0..size).step_by(self.stride);
        starts.flat_map(|start| self.period.iter().map(move |&(offset, scalar)| (start + offset, scalar)))
    }
}
