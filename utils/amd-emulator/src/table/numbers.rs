//! The types of operands.

use half::f16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Flag,
    Integer(u32),
    Float(u32),
}

impl Type {
    pub const fn bits(self) -> u32 {
        match self {
            Self::Flag => 1,
            Self::Integer(bits) | Self::Float(bits) => bits,
        }
    }
}

pub trait Number: Copy + 'static {
    const TYPE: Type;
    /// Ignores the bits above its own.
    fn read(bits: u64) -> Self;
    fn bits(self) -> u64;
}

/// What an operation gives: a number, a flag, or both.
pub trait Outcome {
    const RESULT: Option<Type>;
    const HAS_FLAG: bool;
    fn split(self) -> (u64, bool);
}

impl Number for bool {
    const TYPE: Type = Type::Flag;

    fn read(bits: u64) -> Self {
        bits & 1 == 1
    }

    fn bits(self) -> u64 {
        self.into()
    }
}

impl<T: Number> Outcome for T {
    const RESULT: Option<Type> = if Self::HAS_FLAG { None } else { Some(T::TYPE) };
    const HAS_FLAG: bool = matches!(T::TYPE, Type::Flag);

    fn split(self) -> (u64, bool) {
        (self.bits(), Self::HAS_FLAG && self.bits() == 1)
    }
}

impl<T: Number> Outcome for (T, bool) {
    const RESULT: Option<Type> = Some(T::TYPE);
    const HAS_FLAG: bool = true;

    fn split(self) -> (u64, bool) {
        (self.0.bits(), self.1)
    }
}

macro_rules! numbers {
    ($($ty:ty: $kind:ident($word:ty);)*) => {$(
        impl Number for $ty {
            const TYPE: Type = Type::$kind(<$word>::BITS);

            fn read(bits: u64) -> Self {
                Self::from_ne_bytes((bits as $word).to_ne_bytes())
            }

            fn bits(self) -> u64 {
                <$word>::from_ne_bytes(self.to_ne_bytes()).into()
            }
        }
    )*};
}

numbers! {
    u16: Integer(u16); i16: Integer(u16); f16: Float(u16);
    u32: Integer(u32); i32: Integer(u32); f32: Float(u32);
    u64: Integer(u64); i64: Integer(u64); f64: Float(u64);
}

/// Arithmetic is in f64, which has enough digits that rounding a second time does no harm.
pub trait Float: Number {
    /// The bit of a NaN that makes it quiet.
    const QUIET: u64;
    const LEAST_NORMAL: f64;

    fn wide(self) -> f64;
    fn round(exact: f64) -> Self;

    fn fma(self, b: Self, c: Self) -> Self {
        Self::round(self.wide().mul_add(b.wide(), c.wide()))
    }
}

impl Float for f16 {
    const QUIET: u64 = 1 << 9;
    const LEAST_NORMAL: f64 = 1.0 / 16384.0;

    fn wide(self) -> f64 {
        self.to_f32().into()
    }

    /// By way of an f32 that is rounded to odd, since the crate's own conversion is wrong just above a tie.
    fn round(exact: f64) -> Self {
        let near = toward_zero(exact);
        Self::from_f32(f32::from_bits(near.to_bits() | u32::from(f64::from(near) != exact)))
    }
}

impl Float for f32 {
    const QUIET: u64 = 1 << 22;
    const LEAST_NORMAL: f64 = Self::MIN_POSITIVE as f64;

    fn wide(self) -> f64 {
        self.into()
    }

    fn round(exact: f64) -> Self {
        exact as Self
    }

    fn fma(self, b: Self, c: Self) -> Self {
        self.mul_add(b, c)
    }
}

impl Float for f64 {
    const QUIET: u64 = 1 << 51;
    const LEAST_NORMAL: f64 = Self::MIN_POSITIVE;

    fn wide(self) -> f64 {
        self
    }

    fn round(exact: f64) -> Self {
        exact
    }
}

pub fn toward_zero(exact: f64) -> f32 {
    let near = exact as f32;
    f32::from_bits(near.to_bits() - u32::from(f64::from(near).abs() > exact.abs()))
}
