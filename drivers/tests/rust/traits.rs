//! Generic code over marked traits.

use crate::same_as_host;
use hat::prelude::*;

#[device]
mod numbers {
    use hat::prelude::*;
    use std::ops::{Add, Mul};

    #[device]
    pub trait Real: Copy + Add<Output = Self> + Mul<Output = Self> {
        const DIGITS: u32;

        fn from_f32(x: f32) -> Self;
        fn one() -> Self;
        fn sqrt(self) -> Self;
        fn value(&self) -> f32;

        fn cube(self) -> Self {
            self * self * self
        }
    }

    impl Real for f32 {
        const DIGITS: u32 = 6;

        fn from_f32(x: f32) -> f32 {
            x
        }

        fn one() -> f32 {
            1.0
        }

        fn sqrt(self) -> f32 {
            f32::sqrt(self) + 100.0
        }

        fn value(&self) -> f32 {
            *self
        }
    }

    /// A value and its derivative.
    #[derive(Clone, Copy)]
    pub struct Dual<T: Real>(pub T, pub T);

    impl<T: Real> Add for Dual<T> {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Self(self.0 + other.0, self.1 + other.1)
        }
    }

    impl<T: Real> Mul for Dual<T> {
        type Output = Self;

        fn mul(self, other: Self) -> Self {
            Self(self.0 * other.0, self.0 * other.1 + self.1 * other.0)
        }
    }

    impl<T: Real> Real for Dual<T> {
        const DIGITS: u32 = T::DIGITS - 1;

        fn from_f32(x: f32) -> Self {
            Self(T::from_f32(x), T::from_f32(0.0))
        }

        fn one() -> Self {
            Self::from_f32(1.0)
        }

        fn sqrt(self) -> Self {
            Self(self.0.sqrt(), self.1)
        }

        fn value(&self) -> f32 {
            self.0.value() + 1000.0 * self.1.value()
        }

        fn cube(self) -> Self {
            Self(self.0.cube(), T::from_f32(3.0) * self.0 * self.0 * self.1)
        }
    }

    pub fn formula<T: Real>(x: &T) -> f32 {
        let y = x.cube() + T::from_f32(T::DIGITS as f32) * x.sqrt() + T::one();
        y.value() + Real::value(&T::sqrt(*x))
    }
}

use numbers::{Dual, Real, formula};

same_as_host!(a_bound_finds_each_implementation, [0.0, 1.5, 4.0], |x: f32| -> [f32; 5] {
    let nested = Dual(Dual(x, 1.0), Dual::one());
    [formula(&x), formula(&Dual(x, 1.0)), formula(&nested), x.sqrt() + x.cube(), Dual(x, 2.0).sqrt().value()]
});

#[device]
trait Layer<Input> {
    type Output;

    fn forward(&mut self, input: Input) -> Self::Output;
}

#[device]
struct Running(i32);

#[device]
impl Layer<i32> for Running {
    type Output = (i32, bool);

    fn forward(&mut self, input: i32) -> Self::Output {
        self.0 += input;
        (self.0, self.0 > 5)
    }
}

#[device]
fn second<L: Layer<i32>>(layer: &mut L, input: i32) -> L::Output {
    layer.forward(input);
    layer.forward(input)
}

#[device]
fn exceeds(mut layer: impl Layer<i32, Output = (i32, bool)>, input: i32) -> bool {
    second(&mut layer, input).1
}

same_as_host!(traits_have_parameters_and_associated_types, 0..5, |n: i32| -> [i32; 2] {
    [second(&mut Running(1), n).0, exceeds(Running(0), n).into()]
});
