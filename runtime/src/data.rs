//! Rust types that kernels can read and write.

use crate::{DataType, Scalar, bf16, f16};

/// A Rust type with the layout of a [`DataType`]. [`data_struct!`](crate::data_struct) declares structs that have it.
///
/// # Safety
///
/// The type must have exactly the layout that `data_type` describes, and no invariant beyond those of its scalars.
pub unsafe trait Data: Copy + Send + Sync + 'static {
    /// The type as kernels see it.
    fn data_type() -> DataType;
}

macro_rules! scalars {
    ($($rust:ty => $scalar:ident),*) => {$(
        // SAFETY: each pair names one scalar, and kernels store a `bool` as 0 or 1.
        unsafe impl Data for $rust {
            fn data_type() -> DataType {
                DataType::Scalar(Scalar::$scalar)
            }
        }
    )*};
}

scalars!(bool => Bool, i8 => I8, u8 => U8, i16 => I16, u16 => U16, i32 => I32, u32 => U32, i64 => I64, u64 => U64);
scalars!(f16 => F16, bf16 => BF16, f32 => F32, f64 => F64);
#[cfg(target_pointer_width = "64")]
scalars!(isize => I64, usize => U64);

// SAFETY: Rust lays arrays out as C does.
unsafe impl<T: Data, const N: usize> Data for [T; N] {
    fn data_type() -> DataType {
        DataType::Array(Box::new(T::data_type()), N as u64)
    }
}

/// Declares a `Copy` struct with C layout that implements [`Data`].
///
/// ```
/// hat_runtime::data_struct! {
///     pub struct Body { pub position: [f32; 3], pub mass: f64 }
/// }
/// let bodies = hat_runtime::Buffer::<Body>::zeroed(100)?;
/// assert_eq!(bodies.read()?[99].mass, 0.0);
/// # Ok::<(), hat_runtime::Error>(())
/// ```
#[macro_export]
macro_rules! data_struct {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $ty:ty),* $(,)?
    }) => {
        #[repr(C)]
        #[derive(Clone, Copy)]
        $(#[$meta])*
        $vis struct $name { $($(#[$field_meta])* $field_vis $field: $ty),* }

        // SAFETY: the struct has C layout, and the offsets are the compiler's.
        unsafe impl $crate::Data for $name {
            fn data_type() -> $crate::DataType {
                let ty = $crate::DataType::Struct(stringify!($name).into(), vec![$($crate::Field {
                    name: stringify!($field).into(),
                    offset: ::core::mem::offset_of!($name, $field) as u64,
                    ty: <$ty as $crate::Data>::data_type(),
                }),*]);
                let layout = (::core::mem::size_of::<$name>() as u64, ::core::mem::align_of::<$name>() as u64);
                assert_eq!((ty.size(), ty.align()), layout, "a kernel's struct cannot be packed or over-aligned");
                ty
            }
        }
    };
}
