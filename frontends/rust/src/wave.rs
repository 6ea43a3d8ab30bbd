//! The functions of subgroups. On the host the caller is a subgroup of one.

use crate::{Vec2, Vec3, Vec4};
use hat_runtime::{bf16, f16};

mod sealed {
    pub trait Sealed: Copy + Default {}
}

/// What the work-items of a subgroup can read from each other: `bool`, numbers and vectors.
pub trait WaveValue: sealed::Sealed {}
/// What they can add, multiply and order: numbers and vectors.
pub trait WaveNumber: WaveValue {}
/// What they can combine bit by bit: integers and their vectors.
pub trait WaveInteger: WaveNumber {}

macro_rules! implement {
    ($traits:tt for $($ty:ty),*) => { $(implement!(each $ty: $traits);)* };
    (each $ty:ty: [$($name:ident)*]) => {
        impl sealed::Sealed for $ty {}
        $(impl $name for $ty {})*
    };
}

implement!([WaveValue] for bool);
implement!([WaveValue WaveNumber] for f16, bf16, f32, f64);
implement!([WaveValue WaveNumber WaveInteger] for i8, u8, i16, u16, i32, u32, i64, u64, isize, usize);

macro_rules! vectors {
    ($($vector:ident)*) => {$(
        impl<T: WaveNumber> sealed::Sealed for $vector<T> {}
        impl<T: WaveNumber> WaveValue for $vector<T> {}
        impl<T: WaveNumber> WaveNumber for $vector<T> {}
        impl<T: WaveInteger> WaveInteger for $vector<T> {}
    )*};
}

vectors!(Vec2 Vec3 Vec4);

pub(crate) mod functions {
    use super::*;
    use crate::reflect::note_launch_call;
    use hat_rust_macros::builtin;

    macro_rules! functions {
        ($($what:literal $name:ident$(<$bound:ident>)?($($argument:ident: $ty:ty),*) -> $result:ty = $alone:expr;)*) => {$(
            #[doc = $what]
            #[builtin]
            #[allow(unused_variables)]
            pub fn $name$(<T: $bound>)?($($argument: $ty),*) -> $result {
                note_launch_call();
                $alone
            }
        )*};
    }

    functions! {
        "The work-item's position in its subgroup, from 0 to 31." wave_get_lane_index() -> usize = 0;
        "The size of a subgroup, which is 32. On the host it is 1." wave_get_lane_count() -> usize = 1;
        "The value in a lane, modulo 32." wave_read_lane_at<WaveValue>(value: T, lane: usize) -> T = value;
        "The value in lane 0." wave_read_lane_first<WaveValue>(value: T) -> T = value;
        "The sum over the subgroup." wave_active_sum<WaveNumber>(value: T) -> T = value;
        "The product over the subgroup." wave_active_product<WaveNumber>(value: T) -> T = value;
        "The smallest value in the subgroup." wave_active_min<WaveNumber>(value: T) -> T = value;
        "The largest value in the subgroup." wave_active_max<WaveNumber>(value: T) -> T = value;
        "The `&` over the subgroup." wave_active_bit_and<WaveInteger>(value: T) -> T = value;
        "The `|` over the subgroup." wave_active_bit_or<WaveInteger>(value: T) -> T = value;
        "The `^` over the subgroup." wave_active_bit_xor<WaveInteger>(value: T) -> T = value;
        "The sum over the lanes before this one." wave_prefix_sum<WaveNumber>(value: T) -> T = T::default();
        "Whether the condition holds in all lanes." wave_active_all_true(condition: bool) -> bool = condition;
        "Whether the condition holds in any lane." wave_active_any_true(condition: bool) -> bool = condition;
        "A bit for each lane where the condition holds." wave_active_ballot(condition: bool) -> u32 = condition.into();
    }
}
