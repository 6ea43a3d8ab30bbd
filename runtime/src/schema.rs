//! Buffers whose layout a Rust struct describes.

use crate::{Arg, DataType, Error, RawBuffer, Result, Transfers};
use std::marker::PhantomData;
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
        let len = factors.iter().try_fold(1u64, |len, &factor| len.checked_mul(factor.try_into().ok()?));
        let len = len.ok_or_else(|| Error::Argument(format!("the product of {factors:?} is not a length")))?;
        let [header, element] = S::parts();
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
