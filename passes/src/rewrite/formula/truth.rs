//! Conditions and control flow in formulas.

use super::{Real, Term};
use hat_dialect::{Builder, Op, OpKind, Value};
use std::ops::{BitAnd, BitOr, Not};

/// The result of a comparison.
#[derive(Clone, Copy)]
pub struct Truth<'c> {
    value: Value<'c>,
    site: Op<'c>,
}

/// Moves what `build` builds, which would stand before `site`, to `place`.
fn build_at<'c, T>(place: Builder<'c>, site: Op<'c>, build: impl FnOnce() -> T) -> T {
    let marker = Builder::before(site).bool(false).op().expect("a constant is an op");
    let result = build();
    while let Some(op) = marker.next().filter(|&op| op != site) {
        place.take(op);
    }
    marker.erase();
    result
}

impl<'c> Truth<'c> {
    pub(super) fn new(value: Value<'c>, site: Op<'c>) -> Self {
        Self { value, site }
    }

    fn builder(self) -> Builder<'c> {
        Builder::before(self.site)
    }

    pub fn select<T: Term<'c>>(self, if_true: T, if_false: T) -> T {
        if_true.with(self.builder().select(self.value, if_true.value(), if_false.value()))
    }

    /// Whether any lane is true, in a form that the kernel level accepts too.
    fn any(self) -> Value<'c> {
        if self.value.ty().lanes().is_none() {
            return self.value;
        }
        let ir = self.site.ir();
        let or = ir.parse_attr("#vector.kind<or>").expect("the vector dialect is loaded");
        self.builder().op(OpKind::Reduction, &[self.value], &[ir.bool()], &[("kind", or)]).result()
    }

    /// As [`Self::select`], in a region that runs if any lane is true.
    fn in_true_lanes<T: Term<'c>>(self, new: T, old: T) -> T {
        if self.value.ty().lanes().is_some() { self.select(new, old) } else { new }
    }

    /// What `rare` gives where this is true, else `usual`. It is computed only if some lane needs it.
    pub fn rarely<const N: usize>(self, usual: [Real<'c>; N], rare: impl Fn() -> [Real<'c>; N]) -> [Real<'c>; N] {
        let b = self.builder();
        let results = b.if_else(self.any(), |inner, is_taken| {
            if !is_taken {
                return usual.map(Term::value).into();
            }
            build_at(inner, self.site, || {
                rare().into_iter().zip(usual).map(|(new, old)| self.in_true_lanes(new, old).value()).collect()
            })
        });
        std::array::from_fn(|position| usual[position].with(results[position]))
    }
}

impl<'c> Real<'c> {
    /// Applies `step` for as long as `goes_on` holds.
    pub fn repeat_while(self, goes_on: impl Fn(Self) -> Truth<'c>, step: impl FnOnce(Self) -> Self) -> Self {
        let (site, b) = (self.site(), Builder::before(self.site()));
        let repeat = b.open_while(&[self.value()], &[self.value().ty()]);
        let (test, body) = (b.inside(repeat.before()), b.inside(repeat.after()));

        let tested = self.with(repeat.before().argument(0));
        let condition = build_at(test, site, || goes_on(tested).any());
        test.condition(condition, &[tested.value()]);

        let old = self.with(repeat.after().argument(0));
        let new = build_at(body, site, || match old.value().ty().lanes() {
            Some(_) => goes_on(old).select(step(old), old),
            None => step(old),
        });
        body.yield_values(&[new.value()]);
        self.with(repeat.0.result())
    }
}

impl BitAnd for Truth<'_> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self { value: self.builder().and(self.value, other.value), ..self }
    }
}

impl BitOr for Truth<'_> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { value: self.builder().or(self.value, other.value), ..self }
    }
}

impl Not for Truth<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Self { value: self.builder().not(self.value), ..self }
    }
}
