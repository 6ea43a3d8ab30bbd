//! Fragments: matrices of 16 by 16 that a subgroup holds.

use crate::reflect::{KernelType, Literal, Number, Type, Types, Zero};
use crate::vector::{lanewise, operator};
use hat_runtime::{bf16, f16};
use hat_tree::FRAGMENT_LANES;
use std::ops::*;

/// A work-item's eight elements of a matrix of 16 by 16. Operators work element by element.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WaveMatrix<T>([T; FRAGMENT_LANES as usize]);

impl<T: Number> WaveMatrix<T> {
    fn splat(value: T) -> Self {
        Self([value; _])
    }

    fn zip(self, other: Self, apply: impl Fn(T, T) -> T) -> Self {
        Self(std::array::from_fn(|lane| apply(self.0[lane], other.0[lane])))
    }
}

impl<T> Index<usize> for WaveMatrix<T> {
    type Output = T;

    fn index(&self, lane: usize) -> &T {
        &self.0[lane]
    }
}

impl<T> IndexMut<usize> for WaveMatrix<T> {
    fn index_mut(&mut self, lane: usize) -> &mut T {
        &mut self.0[lane]
    }
}

#[diagnostic::do_not_recommend]
impl<T: Number> KernelType for WaveMatrix<T> {
    fn ty(_: &mut Types) -> Type {
        Type::Vector(T::SCALAR, FRAGMENT_LANES)
    }

    fn literal(&self) -> Literal {
        Literal::of::<Self>(self.0.map(|lane| lane.literal()))
    }
}

impl<T: Number + Zero> Zero for WaveMatrix<T> {
    fn zero() -> Self {
        Self::splat(T::zero())
    }
}

operator!(WaveMatrix: Add add AddAssign add_assign, Sub sub SubAssign sub_assign);
operator!(WaveMatrix: Mul mul MulAssign mul_assign, Div div DivAssign div_assign);
lanewise!(WaveMatrix<f32>: abs sqrt floor ceil exp ln sin cos tanh; min max);

/// What `wave_matrix_multiply_add` multiplies: `f16`, `bf16` and `f32`.
pub trait WaveFactor: Number {}
impl WaveFactor for f16 {}
impl WaveFactor for bf16 {}
impl WaveFactor for f32 {}

pub(crate) mod functions {
    use super::*;
    use hat_rust_macros::builtin;

    macro_rules! functions {
        ($($what:literal $name:ident[$($generic:ident: $bound:ident),*]($($argument:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {$(
            #[doc = concat!($what, "\n\n# Panics\nOn the host, where there is no subgroup to hold a matrix.")]
            #[builtin]
            #[allow(unused_variables)]
            pub fn $name<$($generic: $bound),*>($($argument: $ty),*) $(-> $result)? {
                panic!(concat!("`", stringify!($name), "` can only run in a kernel"))
            }
        )*};
    }

    functions! {
        "The matrix with this value everywhere." wave_matrix_fill[T: Number](value: T) -> WaveMatrix<T>;
        "Each element converted as by `as`." wave_matrix_convert[U: Number, T: Number](matrix: WaveMatrix<T>) -> WaveMatrix<U>;
        "The row of each element." wave_matrix_rows[]() -> WaveMatrix<u32>;
        "The column of each element." wave_matrix_columns[]() -> WaveMatrix<u32>;
        "The elements at `first + row * down + column * across`."
        wave_matrix_load[T: Number](elements: &[T], first: usize, down: usize, across: usize) -> WaveMatrix<T>;
        "Stores the elements at `first + row * down + column * across`."
        wave_matrix_store[T: Number](matrix: WaveMatrix<T>, elements: &mut [T], first: usize, down: usize, across: usize);
        "`sums` plus the matrix product."
        wave_matrix_multiply_add[T: WaveFactor](left: WaveMatrix<T>, right: WaveMatrix<T>, sums: WaveMatrix<f32>) -> WaveMatrix<f32>;
        "Each element becomes the sum of its row." wave_matrix_row_sum[T: Number](matrix: WaveMatrix<T>) -> WaveMatrix<T>;
        "Each element becomes the smallest of its row." wave_matrix_row_min[T: Number](matrix: WaveMatrix<T>) -> WaveMatrix<T>;
        "Each element becomes the largest of its row." wave_matrix_row_max[T: Number](matrix: WaveMatrix<T>) -> WaveMatrix<T>;
    }
}
