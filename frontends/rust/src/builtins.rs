//! The types and functions that mean something special in a kernel. Their bodies are what they do on the host.

use hat_runtime::{bf16, f16};
use std::ops::{Deref, DerefMut, Index, IndexMut};

/// Threadgroup memory, from `local`. It dereferences to its contents.
#[derive(Debug)]
pub struct Local<T>(T);

impl<T> Deref for Local<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Local<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// A slice as rows: `view[(x, y)]` is element `y * width + x`. Only that flat index is checked.
#[derive(Clone, Copy, Debug)]
pub struct View2D<S> {
    elements: S,
    width: usize,
}

impl<T, S: Deref<Target = [T]>> Index<(usize, usize)> for View2D<S> {
    type Output = T;

    fn index(&self, (x, y): (usize, usize)) -> &T {
        &self.elements[y * self.width + x]
    }
}

impl<T> IndexMut<(usize, usize)> for View2D<&mut [T]> {
    fn index_mut(&mut self, (x, y): (usize, usize)) -> &mut T {
        &mut self.elements[y * self.width + x]
    }
}

mod sealed {
    pub trait Sealed: Copy {
        fn plus(self, other: Self) -> Self;
    }

    macro_rules! sealed {
        ($($ty:ty: $add:path),*) => {$(
            impl Sealed for $ty {
                fn plus(self, other: Self) -> Self {
                    $add(self, other)
                }
            }
        )*};
    }
    sealed!(i32: i32::wrapping_add, u32: u32::wrapping_add, i64: i64::wrapping_add, u64: u64::wrapping_add);
    sealed!(f32: std::ops::Add::add);
}

/// `i32`, `u32`, `i64`, `u64` and `f32`.
pub trait AtomicNumber: sealed::Sealed {}
impl AtomicNumber for i32 {}
impl AtomicNumber for u32 {}
impl AtomicNumber for i64 {}
impl AtomicNumber for u64 {}
impl AtomicNumber for f32 {}

/// `i32`, `u32`, `i64` and `u64`.
pub trait AtomicInteger:
    AtomicNumber
    + Ord
    + std::ops::Not<Output = Self>
    + std::ops::BitAnd<Output = Self>
    + std::ops::BitOr<Output = Self>
    + std::ops::BitXor<Output = Self>
{
}
impl AtomicInteger for i32 {}
impl AtomicInteger for u32 {}
impl AtomicInteger for i64 {}
impl AtomicInteger for u64 {}

pub(crate) mod functions {
    use super::*;
    use crate::reflect::{Zero, note_launch_call};
    use hat_rust_macros::builtin;
    use std::mem::replace;

    macro_rules! geometry {
        ($($x:ident $y:ident $z:ident = $on_host:literal: $what:literal;)*) => {
            $(geometry!($x, "x", $on_host, $what); geometry!($y, "y", $on_host, $what); geometry!($z, "z", $on_host, $what);)*
        };
        ($name:ident, $axis:literal, $on_host:literal, $what:literal) => {
            #[doc = concat!($what, " along ", $axis, ". On the host it is ", $on_host, ".")]
            #[builtin]
            pub fn $name() -> usize {
                note_launch_call();
                $on_host
            }
        };
    }

    geometry! {
        gix giy giz = 0: "The work-item's position in the launch";
        gsx gsy gsz = 1: "The number of work-items in the launch";
        lix liy liz = 0: "The work-item's position in its group";
        lsx lsy lsz = 1: "The number of work-items in a group";
        bix biy biz = 0: "The group's position in the launch";
        bsx bsy bsz = 1: "The number of groups";
    }

    /// Waits for the whole group, and orders its memory accesses.
    #[builtin]
    pub fn barrier() {
        note_launch_call();
    }

    /// Memory that the work-items of a group share. It starts undefined.
    #[builtin]
    pub fn local<T: Zero>() -> Local<T> {
        Local(T::zero())
    }

    /// Private memory that starts as zero, such as an array of structs.
    #[builtin]
    pub fn private<T: Zero>() -> T {
        T::zero()
    }

    /// Views a slice as rows of `width` elements.
    #[builtin]
    pub fn view2d<T>(elements: &[T], width: usize) -> View2D<&[T]> {
        View2D { elements, width }
    }

    /// Views a slice as rows of `width` elements, for changing.
    #[builtin]
    pub fn view2d_mut<T>(elements: &mut [T], width: usize) -> View2D<&mut [T]> {
        View2D { elements, width }
    }

    macro_rules! atomics {
        ($($what:literal $name:ident<$bound:ident>($old:ident, $value:ident) = $new:expr;)*) => {$(
            #[doc = concat!("Atomically ", $what, ", and gives the old value.")]
            #[builtin]
            pub fn $name<T: $bound>(place: &mut T, $value: T) -> T {
                let $old = *place;
                *place = $new;
                $old
            }
        )*};
    }

    atomics! {
        "adds" atomic_add<AtomicNumber>(old, value) = old.plus(value);
        "subtracts" atomic_sub<AtomicInteger>(old, value) = !(!old).plus(value);
        "applies `&`" atomic_and<AtomicInteger>(old, value) = old & value;
        "applies `|`" atomic_or<AtomicInteger>(old, value) = old | value;
        "applies `^`" atomic_xor<AtomicInteger>(old, value) = old ^ value;
        "keeps the smaller" atomic_min<AtomicInteger>(old, value) = old.min(value);
        "keeps the larger" atomic_max<AtomicInteger>(old, value) = old.max(value);
        "stores" atomic_exchange<AtomicInteger>(old, value) = value;
    }

    /// Atomically stores `value` if the place holds `expected`, and gives the old value.
    #[builtin]
    pub fn atomic_compare_exchange<T: AtomicInteger>(place: &mut T, expected: T, value: T) -> T {
        if *place == expected { replace(place, value) } else { *place }
    }
}

/// The reciprocal square root.
pub trait Rsqrt {
    /// `1 / sqrt(self)`.
    fn rsqrt(self) -> Self;

    /// Shows the attributes that this trait is in scope.
    #[doc(hidden)]
    fn probe_hat_rsqrt(&self) {}
}

impl Rsqrt for f32 {
    fn rsqrt(self) -> Self {
        self.sqrt().recip()
    }
}

impl Rsqrt for f64 {
    fn rsqrt(self) -> Self {
        self.sqrt().recip()
    }
}

macro_rules! half_math {
    ($($name:ident)*) => {
        /// The methods of `f32` that `f16` and `bf16` lack. Each computes in `f32` and rounds once.
        pub trait HalfMath: Sized {
            $(#[doc = concat!("`", stringify!($name), "` as for `f32`.")] fn $name(self) -> Self;)*

            /// Shows the attributes that this trait is in scope.
            #[doc(hidden)]
            fn probe_hat_half_math(&self) {}
        }
        half_math!(f16: $($name)*);
        half_math!(bf16: $($name)*);
    };
    ($ty:ty: $($name:ident)*) => {
        impl HalfMath for $ty {
            $(fn $name(self) -> Self { Self::from_f32(self.to_f32().$name()) })*
        }
    };
}

half_math!(abs sqrt rsqrt floor ceil trunc exp exp2 ln log2 log10 sin cos tan tanh);
