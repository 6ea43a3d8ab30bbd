//! Small vectors. Operators and float methods work lane by lane, and a scalar operand stands for every lane.

use crate::device;
use crate::reflect::{KernelType, Literal, Number, Type, Types, Zero};
use hat_runtime::{Data, DataType, bf16, f16};
use std::ops::*;

pub(crate) mod aliases {
    macro_rules! aliases {
        ($($lane:ident: $two:ident $three:ident $four:ident),*) => {$(
            #[doc = concat!("Two `", stringify!($lane), "`s.")]
            pub type $two = super::Vec2<$lane>;
            #[doc = concat!("Three `", stringify!($lane), "`s.")]
            pub type $three = super::Vec3<$lane>;
            #[doc = concat!("Four `", stringify!($lane), "`s.")]
            pub type $four = super::Vec4<$lane>;
        )*};
    }
    aliases!(f32: Float2 Float3 Float4, f64: Double2 Double3 Double4, i32: Int2 Int3 Int4, u32: UInt2 UInt3 UInt4);
}

macro_rules! operator {
    ($name:ident: $($operator:ident $method:ident $assign:ident $assign_method:ident),*) => {$(
        impl<T: Number + $operator<Output = T>> $operator for $name<T> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.zip(other, T::$method)
            }
        }

        impl<T: Number + $operator<Output = T>> $operator<T> for $name<T> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.zip(Self::splat(other), T::$method)
            }
        }

        impl<T: Number + $operator<Output = T>> $assign for $name<T> {
            fn $assign_method(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }

        impl<T: Number + $operator<Output = T>> $assign<T> for $name<T> {
            fn $assign_method(&mut self, other: T) {
                *self = self.$method(other);
            }
        }

        operator!(scalar first: $name $operator $method: f16 bf16 f32 f64 i32 u32);
    )*};
    (scalar first: $name:ident $operator:ident $method:ident: $($lane:ident)*) => {$(
        impl $operator<$name<$lane>> for $lane {
            type Output = $name<$lane>;

            fn $method(self, other: $name<$lane>) -> $name<$lane> {
                $name::splat(self).$method(other)
            }
        }
    )*};
}

macro_rules! lanewise {
    ($name:ident<$lane:ident>: $($unary:ident)*; $($binary:ident)*) => {
        impl $name<$lane> {
            $(#[doc = concat!("`", stringify!($unary), "` of each lane.")]
            pub fn $unary(self) -> Self { self.zip(self, |lane, _| lane.$unary()) })*
            $(#[doc = concat!("`", stringify!($binary), "` of each pair of lanes.")]
            pub fn $binary(self, other: Self) -> Self { self.zip(other, $lane::$binary) })*
        }
    };
}

pub(crate) use {lanewise, operator};

macro_rules! floats {
    ($name:ident: $($lane:ident)*) => {$(
        lanewise!($name<$lane>: abs sqrt floor ceil exp ln sin cos tanh; min max);

        #[device]
        impl $name<$lane> {
            /// The Euclidean length.
            pub fn length(self) -> $lane {
                self.dot(self).sqrt()
            }

            /// The vector divided by its length.
            pub fn normalize(self) -> Self {
                self / self.length()
            }

            /// `self * factor + addend` in each lane, rounded once.
            #[host]
            pub fn mul_add(self, factor: Self, addend: Self) -> Self {
                Self::from_array(std::array::from_fn(|lane| self[lane].mul_add(factor[lane], addend[lane])))
            }
        }
    )*};
}

macro_rules! vector {
    ($name:ident[$count:literal] { x, $($lane:ident = $position:literal),* }) => {
        #[doc = concat!("A vector of ", $count, " lanes, laid out as an array.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C)]
        #[allow(missing_docs)]
        pub struct $name<T> { pub x: T, $(pub $lane: T),* }

        #[device]
        impl<T: Number> $name<T> {
            /// The vector of these lanes.
            pub const fn new(x: T, $($lane: T),*) -> Self {
                Self { x, $($lane),* }
            }

            /// The value in every lane.
            pub const fn splat(value: T) -> Self {
                Self { x: value, $($lane: value),* }
            }

            /// The vector of an array's elements.
            pub const fn from_array([x, $($lane),*]: [T; $count]) -> Self {
                Self { x, $($lane),* }
            }

            /// The lanes in order.
            pub const fn to_array(self) -> [T; $count] {
                [self.x, $(self.$lane),*]
            }

            /// The elements of a slice from `start` on.
            pub fn load(elements: &[T], start: usize) -> Self {
                Self { x: elements[start], $($lane: elements[start + $position]),* }
            }

            /// Writes the lanes to a slice from `start` on.
            pub fn store(self, elements: &mut [T], start: usize) {
                elements[start] = self.x;
                $(elements[start + $position] = self.$lane;)*
            }

            /// The lanes, added from the first to the last.
            pub fn sum(self) -> T {
                self.x $(+ self.$lane)*
            }

            /// The sum of the products of the lanes.
            pub fn dot(self, other: Self) -> T {
                (self * other).sum()
            }

            #[host]
            fn zip(self, other: Self, apply: impl Fn(T, T) -> T) -> Self {
                Self { x: apply(self.x, other.x), $($lane: apply(self.$lane, other.$lane)),* }
            }
        }

        #[device]
        impl<T: Number> From<[T; $count]> for $name<T> {
            fn from(lanes: [T; $count]) -> Self {
                Self::from_array(lanes)
            }
        }

        impl<T> Index<usize> for $name<T> {
            type Output = T;

            fn index(&self, lane: usize) -> &T {
                [&self.x, $(&self.$lane),*][lane]
            }
        }

        impl<T> IndexMut<usize> for $name<T> {
            fn index_mut(&mut self, lane: usize) -> &mut T {
                [&mut self.x, $(&mut self.$lane),*].into_iter().nth(lane).expect("the vector has this lane")
            }
        }

        impl<T: Number + Neg<Output = T>> Neg for $name<T> {
            type Output = Self;

            fn neg(self) -> Self {
                self.zip(self, |lane, _| -lane)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Number> KernelType for $name<T> {
            fn ty(_: &mut Types) -> Type {
                Type::Vector(T::SCALAR, $count)
            }

            fn literal(&self) -> Literal {
                Literal::of::<Self>(self.to_array().map(|lane| lane.literal()))
            }
        }

        impl<T: Number + Zero> Zero for $name<T> {
            fn zero() -> Self {
                Self::splat(T::zero())
            }
        }

        // SAFETY: a struct with C layout and fields of one type is laid out as an array.
        unsafe impl<T: Number + Data> Data for $name<T> {
            fn data_type() -> DataType {
                <[T; $count]>::data_type()
            }
        }

        operator!($name: Add add AddAssign add_assign, Sub sub SubAssign sub_assign);
        operator!($name: Mul mul MulAssign mul_assign, Div div DivAssign div_assign);
        floats!($name: f32 f64);
        lanewise!($name<i32>: abs; min max);
        lanewise!($name<u32>: ; min max);
    };
}

vector!(Vec2[2] { x, y = 1 });
vector!(Vec3[3] { x, y = 1, z = 2 });
vector!(Vec4[4] { x, y = 1, z = 2, w = 3 });

#[device]
impl<T: Number> Vec3<T> {
    /// The cross product.
    pub fn cross(self, other: Self) -> Self {
        let Self { x, y, z } = self;
        Self { x: y * other.z - z * other.y, y: z * other.x - x * other.z, z: x * other.y - y * other.x }
    }
}
