//! Buffers of Rust types.

use crate::{Arg, Data, Error, Part, RawBuffer, Result, Transfers};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut, RangeBounds};
use std::slice;

/// A 1-D array that kernels can use.
#[derive(Debug)]
pub struct Buffer<T> {
    raw: RawBuffer,
    types: PhantomData<T>,
}

/// A 2-D array in rows: `(x, y)` is element `y * width + x`. A kernel loaded from a file receives the flat array.
#[derive(Debug)]
pub struct Buffer2D<T> {
    raw: RawBuffer,
    width: usize,
    height: usize,
    types: PhantomData<T>,
}

/// A struct `H` and then an array, in one allocation.
#[derive(Debug)]
pub struct HeaderBuffer<H, T> {
    raw: RawBuffer,
    types: PhantomData<(H, T)>,
}

impl<T: Data> Buffer<T> {
    /// `len` zeros.
    pub fn zeroed(len: usize) -> Result<Self> {
        Ok(Self { raw: RawBuffer::zeroed(None, T::data_type(), len as u64)?, types: PhantomData })
    }

    /// A copy of `elements`.
    pub fn from_slice(elements: &[T]) -> Result<Self> {
        let mut buffer = Self::zeroed(elements.len())?;
        buffer.write()?.copy_from_slice(elements);
        Ok(buffer)
    }

    /// `element(i)` for each `i` below `len`.
    pub fn from_fn(len: usize, mut element: impl FnMut(usize) -> T) -> Result<Self> {
        let mut buffer = Self::zeroed(len)?;
        buffer.write()?.iter_mut().enumerate().for_each(|(i, slot)| *slot = element(i));
        Ok(buffer)
    }

    /// Some of the elements, for kernels that do not write them. The buffer still moves between devices as a whole.
    pub fn part(&self, range: impl RangeBounds<usize>) -> Result<Part<'_, T>> {
        Part::of(&self.raw, range, false)
    }

    /// Some of the elements, for any kernel.
    pub fn part_mut(&mut self, range: impl RangeBounds<usize>) -> Result<Part<'_, T>> {
        Part::of(&self.raw, range, true)
    }

    /// The elements before `middle` and the others, for any kernel.
    pub fn split_at_mut(&mut self, middle: usize) -> Result<(Part<'_, T>, Part<'_, T>)> {
        Ok((Part::of(&self.raw, ..middle, true)?, Part::of(&self.raw, middle.., true)?))
    }
}

impl<T: Data> Buffer2D<T> {
    /// `height` rows of `width` zeros.
    pub fn zeroed(width: usize, height: usize) -> Result<Self> {
        let len = width.checked_mul(height);
        let len = len.ok_or_else(|| Error::Argument(format!("a buffer of {width} by {height} is too large")))?;
        Ok(Self { raw: RawBuffer::zeroed(None, T::data_type(), len as u64)?, width, height, types: PhantomData })
    }

    /// `element(x, y)` for each position.
    pub fn from_fn(width: usize, height: usize, mut element: impl FnMut(usize, usize) -> T) -> Result<Self> {
        let mut buffer = Self::zeroed(width, height)?;
        for (y, row) in buffer.write()?.chunks_mut(width.max(1)).enumerate() {
            row.iter_mut().enumerate().for_each(|(x, slot)| *slot = element(x, y));
        }
        Ok(buffer)
    }

    /// The length of a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }
}

/// What a helper that takes a `Buffer2D` uses. On the host these panic where `read` and `write` give an error.
impl<T: Data> Buffer2D<T> {
    /// The elements, row after row.
    pub fn as_slice(&self) -> &[T] {
        self.read().expect("the buffer can be fetched")
    }

    /// The elements, row after row, for changing.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        self.write().expect("the buffer can be fetched")
    }
}

impl<T: Data> Index<(usize, usize)> for Buffer2D<T> {
    type Output = T;

    fn index(&self, (x, y): (usize, usize)) -> &T {
        &self.as_slice()[y * self.width + x]
    }
}

impl<T: Data> IndexMut<(usize, usize)> for Buffer2D<T> {
    fn index_mut(&mut self, (x, y): (usize, usize)) -> &mut T {
        let position = y * self.width + x;
        &mut self.as_mut_slice()[position]
    }
}

impl<H: Data, T: Data> HeaderBuffer<H, T> {
    /// `header` and `len` zeros.
    pub fn new(header: H, len: usize) -> Result<Self> {
        let raw = RawBuffer::zeroed(Some(H::data_type()), T::data_type(), len as u64)?;
        let mut buffer = Self { raw, types: PhantomData };
        *buffer.header_mut()? = header;
        Ok(buffer)
    }

    /// The header, fetched first if a device has changed the buffer.
    pub fn header(&self) -> Result<&H> {
        Ok(&view(self.raw.bytes()?, 1)[0])
    }

    /// The header for changing. That never changes the length of the array.
    pub fn header_mut(&mut self) -> Result<&mut H> {
        Ok(&mut view_mut(self.raw.bytes_mut()?, 1)[0])
    }
}

macro_rules! array_access {
    ($name:ident<$($param:ident),*>) => {
        impl<$($param: Data),*> $name<$($param),*> {
            /// The number of elements.
            pub fn len(&self) -> usize {
                self.raw.len() as usize
            }

            /// Whether there are no elements.
            pub fn is_empty(&self) -> bool {
                self.raw.is_empty()
            }

            /// The elements, fetched first if a device has changed them.
            pub fn read(&self) -> Result<&[T]> {
                Ok(view(&self.raw.bytes()?[self.raw.array_offset()..], self.len()))
            }

            /// The elements for changing. The next launch on a GPU uploads them again.
            pub fn write(&mut self) -> Result<&mut [T]> {
                let (offset, len) = (self.raw.array_offset(), self.len());
                Ok(view_mut(&mut self.raw.bytes_mut()?[offset..], len))
            }

            /// How often this buffer has been copied.
            pub fn transfers(&self) -> Transfers {
                self.raw.transfers()
            }
        }

        impl<'a, $($param),*> From<&'a $name<$($param),*>> for Arg<'a> {
            fn from(buffer: &'a $name<$($param),*>) -> Self {
                Arg::Read(&buffer.raw)
            }
        }

        impl<'a, $($param),*> From<&'a mut $name<$($param),*>> for Arg<'a> {
            fn from(buffer: &'a mut $name<$($param),*>) -> Self {
                Arg::from(&mut buffer.raw)
            }
        }
    };
}

array_access!(Buffer<T>);
array_access!(Buffer2D<T>);
array_access!(HeaderBuffer<H, T>);

fn view<T: Data>(bytes: &[u8], len: usize) -> &[T] {
    assert!(size_of::<T>() * len <= bytes.len() && bytes.as_ptr().cast::<T>().is_aligned());
    // SAFETY: the buffer was made for `T`s, and launches check the type.
    unsafe { slice::from_raw_parts(bytes.as_ptr().cast(), len) }
}

fn view_mut<T: Data>(bytes: &mut [u8], len: usize) -> &mut [T] {
    let len = view::<T>(bytes, len).len();
    // SAFETY: as in `view`.
    unsafe { slice::from_raw_parts_mut(bytes.as_mut_ptr().cast(), len) }
}
