//! Tells which function rustc has chosen for a name: one that the compiler knows, a marked one, or another.
//!
//! A path is a value, whose type names its function. A method call is not, so its look-up is retraced. rustc tries the
//! receiver's type, then what each reference points to, then an array's slice. At each of those steps the library
//! knows which built-in methods there are, and a *probe* shows whether there is any other: it is the same call, beside
//! a method of that name which rustc takes only as the last resort of the step.

use super::{Callee, Name, any};
use crate::{Local, Vec2, Vec3, Vec4};
use hat_runtime::{Buffer2D, Data, SchemaArray, bf16, f16};
use std::any::type_name;
use std::marker::PhantomData;

/// What a call runs.
pub enum Meaning {
    Builtin,
    Marked(Callee),
    /// A function that kernels do not have.
    Other,
}

impl Meaning {
    /// For a path that ends in `name`, and leads to `function`.
    pub fn of_path(name: Name, function: Name, marked: Option<Callee>) -> Self {
        let declaration = function.rsplit(" as ").next().unwrap_or(function);
        let library = declaration.split("::").next().unwrap_or_default();
        let is_ours = ["core", "std", "half", "hat_runtime", "hat_rust"].contains(&library);
        match marked {
            Some(callee) if callee.function == function => Self::Marked(callee),
            _ if is_ours && declaration.split([':', '<']).any(|part| part == name) => Self::Builtin,
            _ => Self::Other,
        }
    }

    /// For a method. `in_trait` says that a trait which the compiler knows has it, for the type of the last step.
    pub fn of_method(name: Name, steps: &[Step], in_trait: bool, marked: Option<Callee>) -> Self {
        let marked = marked.filter(|callee| !callee.is_hidden);
        let chosen = match steps.iter().find(|step| step.is_found || step.builtins.contains(&name)) {
            Some(step) if step.builtins.contains(&name) => return Self::Builtin,
            Some(step) => marked.filter(|callee| callee.takes_reference || !step.is_pointer),
            // Those traits take `self`, so only an inherent method that does too comes before them.
            None if in_trait => {
                match marked.filter(|callee| callee.trait_name().is_none() && !callee.takes_reference) {
                    None => return Self::Builtin,
                    inherent => inherent,
                }
            }
            None => marked,
        };
        chosen.map_or(Self::Other, Self::Marked)
    }

    /// For `clone`, which gives a value of the type that `result` names.
    pub fn of_clone(result: Name, marked: Option<Callee>) -> Self {
        match marked.filter(|_| !result.starts_with('&')) {
            Some(callee) if callee.is_hidden => Self::Other,
            marked => marked.map_or(Self::Builtin, Self::Marked),
        }
    }

    /// For `into`.
    pub fn of_conversion(from: Option<Callee>) -> Self {
        standard(from).map_or(Self::Builtin, Self::Marked)
    }
}

impl Callee {
    /// Whether a call of the function of this name is one of this. An unmarked one is refused when it is called.
    pub fn is(&self, function: Name) -> bool {
        self.function == function || !self.is_marked
    }

    /// The path of the trait that declares this function, and what follows it in the function's name.
    fn trait_name(&self) -> Option<Name> {
        self.function.rsplit_once(" as ").map(|(_, rest)| rest)
    }
}

/// Drops a marked function that is only spelled like the method of a trait in `core`.
pub fn standard(marked: Option<Callee>) -> Option<Callee> {
    marked.filter(|callee| callee.trait_name().is_some_and(|name| name.starts_with("core::")))
}

/// What is known of one type in the look-up of a method.
pub struct Step {
    pub builtins: &'static [Name],
    pub is_pointer: bool,
    /// Whether the probe has found a method.
    pub is_found: bool,
}

/// The result of the method that a probe falls back on.
pub struct Absent;

/// Stands in for a type that needs no probe.
pub struct Unprobed;

/// The types that are probed: pointers, and for the names that slices have, arrays.
pub trait Probed<const ARRAYS: bool> {}

impl<T: ?Sized, const ARRAYS: bool> Probed<ARRAYS> for &T {}
impl<T: ?Sized, const ARRAYS: bool> Probed<ARRAYS> for &mut T {}
impl<T, const ARRAYS: bool> Probed<ARRAYS> for Local<T> {}
impl<T, const ARRAYS: bool> Probed<ARRAYS> for SchemaArray<T> {}
impl<T, const N: usize> Probed<true> for [T; N] {}
impl<const ARRAYS: bool> Probed<ARRAYS> for Unprobed {}

/// A type in the look-up of a method. Where a bound of one of its methods does not hold, [`Otherwise`] answers.
pub struct Receiver<T: ?Sized, const ARRAYS: bool>(PhantomData<T>);

impl<T: ?Sized, const ARRAYS: bool> Receiver<T, ARRAYS> {
    pub(super) fn new() -> Self {
        Self(PhantomData)
    }

    pub fn itself(&self) -> Self {
        Self::new()
    }

    /// A reference, for code that never runs.
    pub fn borrowed<'a>(&self) -> &'a T {
        any()
    }

    /// Whether `probe`, which never runs, gives another type than [`Absent`].
    pub fn finds<R>(&self, _probe: impl FnOnce() -> R) -> bool {
        type_name::<R>() != type_name::<Absent>()
    }
}

pub trait Otherwise: Sized {
    fn next(&self) -> &Self {
        self
    }

    fn pointee(&self) -> &Self {
        self
    }

    fn probed(&self) -> Unprobed {
        Unprobed
    }

    fn builtins(&self) -> &'static [Name] {
        &[]
    }

    fn is_pointer(&self) -> bool {
        false
    }

    fn is_probed(&self) -> bool {
        false
    }

    fn is_ordered(&self) -> bool {
        false
    }

    fn is_iterator(&self) -> bool {
        false
    }
}

impl<T: ?Sized, const ARRAYS: bool> Otherwise for Receiver<T, ARRAYS> {}

macro_rules! steps {
    ($([$($parameters:tt)*] $from:ty => $to:ty, $is_pointer:literal;)*) => {$(
        impl<$($parameters)*, const ARRAYS: bool> Receiver<$from, ARRAYS> {
            pub fn next(&self) -> Receiver<$to, ARRAYS> {
                Receiver::new()
            }

            pub fn is_pointer(&self) -> bool {
                $is_pointer
            }
        }
    )*};
}

steps! {
    [T: ?Sized] &T => T, true;
    [T: ?Sized] &mut T => T, true;
    [T] Local<T> => T, true;
    [T] SchemaArray<T> => [T], true;
    [T, const N: usize] [T; N] => [T], false;
}

macro_rules! pointers {
    ($($pointer:ty $(: ?$sized:ident)?),*) => {$(
        impl<T $(: ?$sized)?, const ARRAYS: bool> Receiver<$pointer, ARRAYS> {
            pub fn pointee(&self) -> Receiver<T, ARRAYS> {
                Receiver::new()
            }
        }
    )*};
}

pointers!(&T: ?Sized, &mut T: ?Sized, Local<T>);

impl<T: Probed<ARRAYS>, const ARRAYS: bool> Receiver<T, ARRAYS> {
    pub fn probed(&self) -> T {
        any()
    }

    pub fn is_probed(&self) -> bool {
        true
    }
}

impl<T: Builtins + ?Sized, const ARRAYS: bool> Receiver<T, ARRAYS> {
    pub fn builtins(&self) -> &'static [Name] {
        T::NAMES
    }
}

macro_rules! bounds {
    ($($question:ident: $bound:ident),*) => {$(
        impl<T: $bound, const ARRAYS: bool> Receiver<T, ARRAYS> {
            pub fn $question(&self) -> bool {
                true
            }
        }
    )*};
}

bounds!(is_ordered: Ord, is_iterator: Iterator);

/// What the probes for `Rsqrt` and `HalfMath` fall back on where those are out of scope, or are not implemented for the type.
pub trait OutOfScope {
    fn probe_hat_rsqrt(&self) -> Absent {
        Absent
    }

    fn probe_hat_half_math(&self) -> Absent {
        Absent
    }
}

impl<T: ?Sized> OutOfScope for &T {}

/// The inherent methods that the compiler knows and that rustc finds in the step of this type.
pub trait Builtins {
    const NAMES: &'static [Name];
}

/// After `in` comes an example of a type that has the methods, so that a name which it lacks does not compile.
/// Methods that are generic or belong to a trait follow `and`.
macro_rules! builtins_of {
    ([$($parameters:tt)*] $ty:ty, in $example:ty: [$($name:ident)*] $(and $($generic:ident)*)?) => {
        impl<$($parameters)*> Builtins for $ty {
            const NAMES: &'static [Name] = &[$(stringify!($name),)* $($(stringify!($generic),)*)?];
        }
        const _: () = { $(let _ = <$example>::$name;)* };
    };
}

macro_rules! builtins {
    ($($ty:ty),+: $names:tt) => { $(builtins_of!([] $ty, in $ty: $names);)+ };
}

macro_rules! integers {
    ($($ty:ty),+: [$($name:ident)*]) => {
        builtins!($($ty),+: [
            $($name)* abs_diff checked_add checked_sub count_ones count_zeros div_euclid ilog2 leading_zeros pow rem_euclid reverse_bits
            rotate_left rotate_right saturating_add saturating_sub swap_bytes trailing_zeros wrapping_add wrapping_div
            wrapping_mul wrapping_neg wrapping_pow wrapping_rem wrapping_shl wrapping_shr wrapping_sub
        ]);
    };
}

integers!(i8, i16, i32, i64, isize: [abs is_negative is_positive signum unsigned_abs wrapping_abs]);
integers!(u8, u16, u32, u64, usize: [div_ceil is_multiple_of is_power_of_two next_multiple_of next_power_of_two]);
builtins!(f32, f64: [
    abs acos asin atan atan2 ceil clamp copysign cos cosh div_euclid exp exp2 floor fract hypot is_finite is_infinite
    is_nan is_sign_negative is_sign_positive ln log log10 log2 max min mul_add powf powi recip rem_euclid round
    round_ties_even signum sin sin_cos sinh sqrt tan tanh to_bits to_degrees to_radians trunc
]);
builtins!(f16, bf16: [
    clamp copysign is_finite is_infinite is_nan is_sign_negative is_sign_positive max min signum to_bits to_f32 to_f64
]);
builtins!(Vec2<f32>, Vec3<f32>, Vec4<f32>, Vec2<f64>, Vec3<f64>, Vec4<f64>: [
    abs ceil cos exp floor ln max min mul_add sin sqrt tanh
]);
builtins!(crate::WaveMatrix<f32>: [abs ceil cos exp floor ln max min sin sqrt tanh]);
builtins!(Vec2<i32>, Vec3<i32>, Vec4<i32>: [abs max min]);
builtins!(Vec2<u32>, Vec3<u32>, Vec4<u32>: [max min]);
builtins_of!([T] [T], in [u8]: [
    chunks chunks_exact chunks_exact_mut chunks_mut copy_from_slice fill first first_mut is_empty iter iter_mut last
    last_mut len split_at split_at_mut swap windows
] and get get_mut into_iter);
builtins_of!([T] &[T], in [u8]: [chunks chunks_exact first is_empty iter last len split_at windows] and get into_iter);
builtins_of!([T] &mut [T], in [u8]: [
    chunks_exact_mut chunks_mut copy_from_slice fill first_mut iter_mut last_mut split_at_mut swap
] and get_mut into_iter);
builtins_of!([T] &SchemaArray<T>, in (): [] and into_iter);
builtins_of!([T] &mut SchemaArray<T>, in (): [] and into_iter);
builtins_of!([] bool, in bool: [] and then then_some);
builtins_of!([T] Option<T>, in Option<&u8>: [cloned copied expect is_none is_some or unwrap unwrap_or]
    and and_then filter is_some_and map map_or unwrap_or_else);
builtins_of!([T] &Option<T>, in Option<u8>: [is_none is_some]);
builtins_of!([T, const N: usize] [T; N], in [u8; 1]: [as_mut_slice as_slice] and into_iter map);
builtins_of!([T, const N: usize] &[T; N], in [u8; 1]: [as_slice] and into_iter);
builtins_of!([T, const N: usize] &mut [T; N], in [u8; 1]: [as_mut_slice] and into_iter);
builtins_of!([T: Data] Buffer2D<T>, in Buffer2D<u8>: [as_mut_slice as_slice height is_empty len width]);
builtins_of!([T: Data] &Buffer2D<T>, in Buffer2D<u8>: [as_slice height is_empty len width]);
builtins_of!([T: Data] &mut Buffer2D<T>, in Buffer2D<u8>: [as_mut_slice]);

/// The macros that kernels have. Beside a glob import of these, a call of a namesake is ambiguous, which is an error.
pub mod macros {
    pub use std::{assert, assert_eq, assert_ne, debug_assert, debug_assert_eq, debug_assert_ne};
    pub use std::{matches, panic, print, println, todo, unimplemented, unreachable};
}
