//! The contents of buffers as users write, generate and print them.

mod generate;
mod text;

pub(super) use crate::numbers::{Tolerance, peel};
pub(super) use generate::Pattern;
pub(super) use text::{parse_list, print};

use super::output::warn;
use hat_runtime::{DataType, RawBuffer};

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

/// The product of a shape, if it has one in 64 bits.
pub(super) fn count(shape: &[u64]) -> Option<u64> {
    if shape.contains(&0) { Some(0) } else { shape.iter().try_fold(1u64, |product, &size| product.checked_mul(size)) }
}

/// A shape as NumPy prints it.
pub(super) fn show_shape(shape: &[u64]) -> String {
    let sizes: Vec<_> = shape.iter().map(u64::to_string).collect();
    format!("({}{})", sizes.join(", "), if sizes.len() == 1 { "," } else { "" })
}

/// Warns if the rows of an array are not the elements that it fills, which have the given dimensions.
pub(super) fn warn_of_regrouping(source: &str, shape: &[u64], element: &DataType, dimensions: &[u64]) {
    let axes = |sizes: &[u64]| sizes.iter().copied().filter(|&size| size != 1).collect::<Vec<_>>();
    let (given, wanted) = (axes(shape), axes(dimensions));
    let is_flat = given.len() <= 1 || given.contains(&0);
    let is_one_element = |tail: &[u64]| count(tail) == count(&wanted) && (tail.len() == 1 || wanted.len() == 1);
    if !is_flat && !given.ends_with(&wanted) && !(0..given.len()).any(|axis| is_one_element(&given[axis..])) {
        let (shape, dimensions) = (show_shape(shape), show_shape(dimensions));
        warn(&format!(
            "{source} has the shape {shape}, which does not end in the {dimensions} of the element type {element}; \
             its values are regrouped in C order"
        ));
    }
}
