//! Buffers whose layout a Rust struct describes.

use crate::{Arg, Buffer, Data, DataType, Error, RawBuffer, Result, Transfers};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::slice_from_raw_parts_mut;

/// A struct of header fields and then a slice. `#[hat::device]` implements it.
///
/// # Safety
///
/// The struct must be laid out as a buffer of `parts`, and have no invariant beyond those of its scalars.
pub unsafe trait Schema {
    /// The types of the header and of an element.
    fn parts() -> [DataType; 2];

    /// A pointer with the same address, whose slice has the same length.
    fn cast(start: *mut [u8]) -> *mut Self;
}

/// A buffer that holds one value of a schema.
#[derive(Debug)]
pub struct SchemaBuffer<S: ?Sized> {
    raw: RawBuffer,
    schema: PhantomData<S>,
}

impl<S: Schema + ?Sized> SchemaBuffer<S> {
    /// All zeros, with as many elements as the product of `factors`.
    #[doc(hidden)]
    pub fn zeroed(factors: &[i128]) -> Result<Self> {
        let ([header, element], len) = (S::parts(), product(factors)?);
        Ok(Self { raw: RawBuffer::zeroed(Some(header), element, len)?, schema: PhantomData })
    }

    /// The contents, fetched first if a device has changed them.
    pub fn read(&self) -> Result<&S> {
        let start = self.raw.host_address(crate::Access::Read)?;
        // SAFETY: the buffer was made for `S`, host memory covers its trailing padding, and this copy stays current.
        Ok(unsafe { &*S::cast(slice_from_raw_parts_mut(start, self.raw.len() as usize)) })
    }

    /// The contents for changing. Changing a header field never changes the length of the array.
    pub fn write(&mut self) -> Result<&mut S> {
        let start = self.raw.host_address(crate::Access::ReadWrite)?;
        // SAFETY: as in `read`, and the borrow is exclusive.
        Ok(unsafe { &mut *S::cast(slice_from_raw_parts_mut(start, self.raw.len() as usize)) })
    }

    /// How often this buffer has been copied.
    pub fn transfers(&self) -> Transfers {
        self.raw.transfers()
    }
}

impl<'a, S: ?Sized> From<&'a SchemaBuffer<S>> for Arg<'a> {
    fn from(buffer: &'a SchemaBuffer<S>) -> Self {
        Arg::Read(&buffer.raw)
    }
}

impl<'a, S: ?Sized> From<&'a mut SchemaBuffer<S>> for Arg<'a> {
    fn from(buffer: &'a mut SchemaBuffer<S>) -> Self {
        Arg::Write(&mut buffer.raw)
    }
}

fn product(factors: &[i128]) -> Result<u64> {
    let len = factors.iter().try_fold(1u64, |len, &factor| len.checked_mul(factor.try_into().ok()?));
    len.ok_or_else(|| Error::Argument(format!("the product of {factors:?} is not a length")))
}

/// An array in a schema that has several. It dereferences to its elements, which panics where the schema's `read`
/// gives an error.
#[derive(Debug)]
pub struct SchemaArray<T>(Buffer<T>);

impl<T: Data> SchemaArray<T> {
    /// As many zeros as the product of `factors`.
    #[doc(hidden)]
    pub fn zeroed(factors: &[i128]) -> Result<Self> {
        Buffer::zeroed(product(factors)? as usize).map(Self)
    }

    #[doc(hidden)]
    pub fn fetch(&self) -> Result<()> {
        self.0.read().map(drop)
    }

    /// How often this array has been copied.
    pub fn transfers(&self) -> Transfers {
        self.0.transfers()
    }
}

impl<T: Data> Deref for SchemaArray<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.read().expect("the array can be fetched")
    }
}

impl<T: Data> DerefMut for SchemaArray<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.0.write().expect("the array can be fetched")
    }
}

impl<'a, T: Data> IntoIterator for &'a SchemaArray<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T: Data> IntoIterator for &'a mut SchemaArray<T> {
    type Item = &'a mut T;
    type IntoIter = std::slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<'a, T> From<&'a SchemaArray<T>> for Arg<'a> {
    fn from(array: &'a SchemaArray<T>) -> Self {
        (&array.0).into()
    }
}

impl<'a, T> From<&'a mut SchemaArray<T>> for Arg<'a> {
    fn from(array: &'a mut SchemaArray<T>) -> Self {
        (&mut array.0).into()
    }
}
