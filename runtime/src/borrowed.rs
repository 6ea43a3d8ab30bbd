//! Arguments in memory that the runtime does not own: slices, parts of buffers, and a GPU's memory.

use crate::raw_buffer::{Home, array_offset};
use crate::{Arg, Data, Device, Error, ParamKind, RawBuffer, Result};
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

/// Memory that an argument borrows for `'a`.
#[derive(Debug)]
#[doc(hidden)]
pub struct Loan<'a> {
    pub(crate) raw: Box<RawBuffer>,
    pub(crate) is_writable: bool,
    borrow: PhantomData<&'a mut [u8]>,
}

impl Loan<'_> {
    /// `size` bytes in the memory of `device`, as what a parameter refers to. The error completes a sentence about that.
    ///
    /// # Safety
    ///
    /// The memory stays valid, and nothing else writes it, until the launches on it have ended.
    pub unsafe fn of_bytes(
        kind: &ParamKind,
        device: Option<&Device>,
        (address, size): (u64, u64),
        is_writable: bool,
    ) -> Result<Self, String> {
        let (header, element) = match kind {
            ParamKind::Value(_) => return Err(format!("is {kind}, but the argument is an array")),
            ParamKind::Pointer(element) | ParamKind::Array(element) => (None, element),
            ParamKind::Buffer { header, element } => (Some(header), element),
        };
        let rest = size.checked_sub(array_offset(header, element)).filter(|rest| rest.is_multiple_of(element.size()));
        let rest = rest.ok_or_else(|| format!("is {kind}, which the {size} bytes of the argument cannot be"))?;
        let home = Home::lent(device, address, size == 0);
        let len = rest.checked_div(element.size()).unwrap_or(1);
        // SAFETY: the caller says so.
        let raw = unsafe { RawBuffer::at(home, header.cloned(), element.clone(), len) };
        Ok(Self { raw: Box::new(raw.map_err(|error| error.to_string())?), is_writable, borrow: PhantomData })
    }

    /// # Safety
    ///
    /// `home` has `len` elements for as long as the loan lasts.
    unsafe fn of<T: Data>(home: Home, len: usize, is_writable: bool) -> Self {
        // SAFETY: the caller says so.
        let raw = unsafe { RawBuffer::at(home, None, T::data_type(), len as u64) };
        Self { raw: Box::new(raw.expect("what exists has a size")), is_writable, borrow: PhantomData }
    }

    pub(crate) fn as_arg(&mut self) -> Arg<'_> {
        if self.is_writable { Arg::Write(&mut self.raw) } else { Arg::Read(&self.raw) }
    }
}

impl<'a, T: Data> From<&'a [T]> for Arg<'a> {
    fn from(elements: &'a [T]) -> Self {
        // SAFETY: the argument keeps the borrow.
        Self::Lent(unsafe { Loan::of::<T>(Home::Host(elements.as_ptr() as u64), elements.len(), false) })
    }
}

impl<'a, T: Data> From<&'a mut [T]> for Arg<'a> {
    fn from(elements: &'a mut [T]) -> Self {
        // SAFETY: the argument keeps the borrow.
        Self::Lent(unsafe { Loan::of::<T>(Home::Host(elements.as_mut_ptr() as u64), elements.len(), true) })
    }
}

/// Some neighbouring elements of a [`Buffer`](crate::Buffer), or of a GPU's memory that another library owns. A kernel
/// takes a reference to it as it takes one to a buffer.
#[derive(Debug)]
pub struct Part<'a, T> {
    loan: Loan<'a>,
    types: PhantomData<T>,
}

impl<'a, T: Data> Part<'a, T> {
    /// `len` elements at an address in the memory of `device`.
    ///
    /// # Safety
    ///
    /// The memory stays valid, and nothing else writes it, until the launches on it have ended.
    pub unsafe fn from_address(device: &Device, address: u64, len: usize) -> Self {
        let home = Home::lent(Some(device), address, len == 0);
        // SAFETY: the caller says so.
        Self { loan: unsafe { Loan::of::<T>(home, len, true) }, types: PhantomData }
    }

    /// A writable part needs an exclusive borrow of those elements further up.
    pub(crate) fn of(whole: &'a RawBuffer, range: impl RangeBounds<usize>, is_writable: bool) -> Result<Self> {
        let all = whole.len() as usize;
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => all,
        };
        if start > end || end > all {
            return Err(Error::Argument(format!("a buffer of {all} elements has no part {start}..{end}")));
        }
        let home = Home::Part(whole, (start * size_of::<T>()) as u64);
        // SAFETY: the range is in the buffer, which is borrowed for as long.
        Ok(Self { loan: unsafe { Loan::of::<T>(home, end - start, is_writable) }, types: PhantomData })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.loan.raw.len() as usize
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.loan.raw.is_empty()
    }
}

impl<'a, T> From<&'a Part<'_, T>> for Arg<'a> {
    fn from(part: &'a Part<'_, T>) -> Self {
        Self::Read(&part.loan.raw)
    }
}

impl<'a, T> From<&'a mut Part<'_, T>> for Arg<'a> {
    fn from(part: &'a mut Part<'_, T>) -> Self {
        part.loan.as_arg()
    }
}
