//! How a method is found through a marked trait, beside the marked `impl` blocks of a type.

use super::{Absent, Callee, Member, Slot, Unmarked};

pub use crate::{__hat_first as for_unmarked_trait, __hat_second as for_marked_trait};

#[doc(hidden)]
#[macro_export]
macro_rules! __hat_first {
    ({ $($first:tt)* } $second:tt) => { $($first)* };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __hat_second {
    ($first:tt { $($second:tt)* }) => { $($second)* };
}

/// What the probe for a marked trait's method gives: `Absent`, or the type of a function.
pub trait Route {
    fn callee() -> Option<Callee>;
}

impl Route for Absent {
    fn callee() -> Option<Callee> {
        None
    }
}

impl<F: Fn() -> Callee> Route for F {
    fn callee() -> Option<Callee> {
        const { assert!(size_of::<F>() == 0) };
        // SAFETY: probes give the type of a named function, whose only value has no bytes.
        Some(unsafe { std::mem::zeroed::<F>() }())
    }
}

/// What `resolve` gives. A method of the type itself comes before that of a trait.
pub trait Lookup {
    fn or(self, through_trait: Option<Callee>) -> Option<Callee>;
}

impl Lookup for Option<Callee> {
    /// The receiver is a type parameter, which hides no method, or a built-in type, whose own methods are known.
    fn or(self, through_trait: Option<Callee>) -> Option<Callee> {
        Option::or(self, through_trait.map(|callee| Callee { is_hidden: false, ..callee }))
    }
}

impl Lookup for Unmarked {
    fn or(self, through_trait: Option<Callee>) -> Option<Callee> {
        through_trait
    }
}

#[diagnostic::on_unimplemented(
    message = "this method of a struct is not available in kernels",
    label = "its `impl` block needs `#[hat::device]`"
)]
pub trait Suffices<R> {}

#[diagnostic::do_not_recommend]
impl<R> Suffices<R> for Option<Callee> {}

#[diagnostic::do_not_recommend]
impl<F: Fn() -> Callee> Suffices<F> for Unmarked {}

/// The marked function for a name that may also be built in.
pub fn resolved_or<R: Route>(lookup: impl Lookup + Suffices<R>, route: Slot<R>) -> Option<Callee> {
    found_or(lookup, route)
}

/// The same for any other name.
pub fn found_or<R: Route>(lookup: impl Lookup, _: Slot<R>) -> Option<Callee> {
    lookup.or(R::callee())
}

/// A type that has a marked method of its own, or by the route `R`.
pub trait Has<const NAME: u64, R> {}

impl<const NAME: u64, T: Member<NAME, ()> + ?Sized> Has<NAME, Absent> for T {}
impl<const NAME: u64, T: ?Sized, F: Fn() -> Callee> Has<NAME, F> for T {}
