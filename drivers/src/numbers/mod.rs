//! The numbers in buffers: finding, reading, printing and comparing them.

mod compare;
pub(crate) mod counts;
mod number;

pub(crate) use compare::Tolerance;
pub(crate) use number::Number;

use hat_runtime::{DataType, Scalar};

/// Splits nested arrays into the innermost type and the dimensions.
pub(crate) fn peel(mut ty: &DataType) -> (&DataType, Vec<u64>) {
    let mut dimensions = Vec::new();
    while let DataType::Array(element, count) = ty {
        dimensions.push(*count);
        ty = element;
    }
    (ty, dimensions)
}

/// The scalars of a sequence of values in order, each with its offset.
pub(crate) struct Scalars {
    /// Those of the innermost type, which repeats.
    pub(crate) period: Vec<(usize, Scalar)>,
    pub(crate) stride: usize,
}

impl Scalars {
    pub(crate) fn of(ty: &DataType) -> Self {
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
    pub(crate) fn within(&self, size: usize) -> impl Iterator<Item = (usize, Scalar)> {
        let starts = (0..size).step_by(self.stride);
        starts.flat_map(|start| self.period.iter().map(move |&(offset, scalar)| (start + offset, scalar)))
    }
}
