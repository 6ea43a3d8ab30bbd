//! Integers in formulas.

use super::{Operand, Real, Term, Truth};
use hat_dialect::{Builder, Float, IntPredicate, Op, OpKind, Sign, Value};
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

/// An integer of at most 64 bits. It wraps, and is unsigned unless a method says otherwise.
#[derive(Clone, Copy)]
pub struct Bits<'c> {
    value: Value<'c>,
    site: Op<'c>,
}

impl<'c> Term<'c> for Bits<'c> {
    fn value(self) -> Value<'c> {
        self.value
    }

    fn with(self, value: Value<'c>) -> Self {
        Self { value, ..self }
    }
}

impl<'c> Operand<Bits<'c>> for u64 {
    fn beside(self, other: Bits<'c>) -> Bits<'c> {
        other.like(self)
    }
}

impl<'c> Bits<'c> {
    /// `value` in a formula that is built before `site`.
    pub fn new(value: Value<'c>, site: Op<'c>) -> Self {
        Self { value, site }
    }

    fn builder(self) -> Builder<'c> {
        Builder::before(self.site)
    }

    pub fn width(self) -> u32 {
        self.value.ty().lane().bits().expect("bits are an integer")
    }

    /// The low bits of `number` as a constant of the same type.
    pub fn like(self, number: u64) -> Self {
        self.with(self.builder().int(self.value.ty(), number as i64))
    }

    pub fn resize(self, width: u32) -> Self {
        self.with(self.builder().resize(Sign::Unsigned, self.value, self.site.ir().int(width)))
    }

    pub fn shift_right_signed(self, count: u32) -> Self {
        self.with(self.builder().shr(Sign::Signed, self.value, count))
    }

    /// Whichever of f32 and f64 is as wide.
    pub fn float_format(self) -> Float {
        if self.width() == 32 { Float::F32 } else { Float::F64 }
    }

    /// The f32 or f64 with these bits.
    pub fn float(self) -> Real<'c> {
        self.float_of(self.float_format())
    }

    /// The float with these bits.
    pub fn float_of(self, format: Float) -> Real<'c> {
        Real::new(self.builder().bitcast(self.value, self.site.ir().float(format)), self.site)
    }

    /// The float nearest to this number.
    pub fn convert(self, sign: Sign, format: Float) -> Real<'c> {
        Real::new(self.builder().convert(Some(sign), self.value, self.site.ir().float(format)), self.site)
    }

    fn compare(self, predicate: IntPredicate, other: impl Operand<Self>) -> Truth<'c> {
        Truth::new(self.builder().cmp(predicate, self.value, other.beside(self).value), self.site)
    }

    pub fn ge(self, other: impl Operand<Self>) -> Truth<'c> {
        self.compare(IntPredicate::Uge, other)
    }

    pub fn eq(self, other: impl Operand<Self>) -> Truth<'c> {
        self.compare(IntPredicate::Eq, other)
    }

    fn apply(self, kind: OpKind, other: Self) -> Self {
        self.with(self.builder().binary(kind, self.value, other.value))
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $kind:ident),*) => {$(
        impl<'c, T: Operand<Bits<'c>>> $operator<T> for Bits<'c> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.apply(OpKind::$kind, other.beside(self))
            }
        }
    )*};
}

operators!(Add add AddI, Sub sub SubI, Mul mul MulI, BitAnd bitand AndI, BitOr bitor OrI, BitXor bitxor XOrI);

/// The count must be below the width.
macro_rules! shifts {
    ($($operator:ident $method:ident $kind:ident),*) => {$(
        impl $operator for Bits<'_> {
            type Output = Self;

            fn $method(self, count: Self) -> Self {
                self.apply(OpKind::$kind, count)
            }
        }

        impl $operator<u32> for Bits<'_> {
            type Output = Self;

            fn $method(self, count: u32) -> Self {
                self.apply(OpKind::$kind, self.like(count.into()))
            }
        }
    )*};
}

shifts!(Shl shl ShLI, Shr shr ShRUI);

impl Not for Bits<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.with(self.builder().not(self.value))
    }
}
