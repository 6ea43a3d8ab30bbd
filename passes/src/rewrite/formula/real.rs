//! Floats in formulas.

use super::{Bits, Operand, Term, Truth};
use hat_dialect::{Builder, Float, FloatPredicate, Op, OpKind, Value};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// A float.
#[derive(Clone, Copy)]
pub struct Real<'c> {
    value: Value<'c>,
    site: Op<'c>,
}

impl<'c> Term<'c> for Real<'c> {
    fn value(self) -> Value<'c> {
        self.value
    }

    fn with(self, value: Value<'c>) -> Self {
        Self { value, ..self }
    }
}

impl<'c> Operand<Real<'c>> for f64 {
    fn beside(self, other: Real<'c>) -> Real<'c> {
        other.like(self)
    }
}

impl<'c> Real<'c> {
    /// `value` in a formula that is built before `site`.
    pub fn new(value: Value<'c>, site: Op<'c>) -> Self {
        Self { value, site }
    }

    pub(super) fn site(self) -> Op<'c> {
        self.site
    }

    fn builder(self) -> Builder<'c> {
        Builder::before(self.site)
    }

    /// The results of an op that stands for a formula of this value.
    pub fn deferred<const N: usize>(self, kind: OpKind, (name, number): (&str, i64)) -> [Self; N] {
        let b = self.builder();
        let op = b.op(kind, &[self.value], &[self.value.ty(); N], &[(name, b.ir().i64_attr(number))]);
        std::array::from_fn(|position| self.with(op.results()[position]))
    }

    pub fn format(self) -> Float {
        self.value.ty().lane().float().expect("a real is a float")
    }

    /// A constant of the same type.
    pub fn like(self, number: f64) -> Self {
        self.with(self.builder().float(self.value.ty(), number))
    }

    pub fn bits(self) -> Bits<'c> {
        Bits::new(self.builder().bitcast(self.value, self.site.ir().int(self.format().bits())), self.site)
    }

    pub fn convert(self, format: Float) -> Self {
        if format == self.format() {
            return self;
        }
        self.with(self.builder().convert(None, self.value, self.site.ir().float(format)))
    }

    fn apply(self, kind: OpKind, others: &[Self]) -> Self {
        let operands: Vec<_> = [self].iter().chain(others).map(|real| real.value).collect();
        let op = self.builder().op(kind, &operands, &[self.value.ty()], &[]);
        if matches!(kind, OpKind::AddF | OpKind::SubF | OpKind::MulF) {
            op.set_attr("hat.exact", op.ir().unit_attr());
        }
        self.with(op.result())
    }

    /// `self * factor + addend`, rounded once.
    pub fn fma(self, factor: impl Operand<Self>, addend: impl Operand<Self>) -> Self {
        self.apply(OpKind::Fma, &[factor.beside(self), addend.beside(self)])
    }

    pub fn abs(self) -> Self {
        self.apply(OpKind::AbsF, &[])
    }

    pub fn sqrt(self) -> Self {
        self.apply(OpKind::Sqrt, &[])
    }

    pub fn trunc(self) -> Self {
        self.apply(OpKind::Trunc, &[])
    }

    pub fn copysign(self, sign: Self) -> Self {
        self.apply(OpKind::CopySign, &[sign])
    }

    /// NaN stays NaN.
    pub fn at_most(self, limit: impl Operand<Self>) -> Self {
        self.apply(OpKind::MinimumF, &[limit.beside(self)])
    }

    /// NaN stays NaN.
    pub fn at_least(self, limit: impl Operand<Self>) -> Self {
        self.apply(OpKind::MaximumF, &[limit.beside(self)])
    }

    fn compare(self, predicate: FloatPredicate, other: impl Operand<Self>) -> Truth<'c> {
        Truth::new(self.builder().cmp_float(predicate, self.value, other.beside(self).value), self.site)
    }

    pub fn lt(self, other: impl Operand<Self>) -> Truth<'c> {
        self.compare(FloatPredicate::Olt, other)
    }

    pub fn gt(self, other: impl Operand<Self>) -> Truth<'c> {
        self.compare(FloatPredicate::Ogt, other)
    }

    pub fn ge(self, other: impl Operand<Self>) -> Truth<'c> {
        self.compare(FloatPredicate::Oge, other)
    }

    pub fn eq(self, other: impl Operand<Self>) -> Truth<'c> {
        self.compare(FloatPredicate::Oeq, other)
    }

    pub fn is_nan(self) -> Truth<'c> {
        self.compare(FloatPredicate::Uno, self)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $kind:ident),*) => {$(
        impl<'c, T: Operand<Real<'c>>> $operator<T> for Real<'c> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.apply(OpKind::$kind, &[other.beside(self)])
            }
        }
    )*};
}

operators!(Add add AddF, Sub sub SubF, Mul mul MulF, Div div DivF);

impl Neg for Real<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(OpKind::NegF, &[])
    }
}
