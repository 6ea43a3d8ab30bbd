//! Typed handles. Code that never runs passes values through them, which fixes their types; code that runs then
//! asks them about those types.

use super::habits::if_constant;
use super::{Callee, KernelType, Literal, Name, Pattern, Receiver, TypeFn, standard, unknown_type};
use hat_tree::ScalarExt;
use std::any::type_name;
use std::marker::PhantomData;

/// Stands for a parameter in code that never runs.
pub fn any<T>() -> T {
    unreachable!("this code only gives types to handles")
}

/// The type of an expression.
pub struct Slot<T>(PhantomData<T>);

impl<T> Slot<T> {
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        Self(PhantomData)
    }

    /// The type that a closure gives, which never runs.
    pub fn of_result(_: impl FnOnce() -> T) -> Self {
        Self::new()
    }

    pub fn is(&self, value: T) -> T {
        value
    }

    /// Like `is`, where the expected type must not change the value's.
    pub fn is_behind<'a>(&self, value: &'a T) -> &'a T {
        value
    }

    pub fn value(&self) -> T {
        any()
    }

    /// The type of a function names it, and the trait that declares it.
    pub fn name(&self) -> Name {
        type_name::<T>()
    }

    pub fn ty(&self) -> TypeFn
    where
        T: KernelType,
    {
        T::ty
    }

    pub fn literal(&self, value: T) -> Literal
    where
        T: KernelType,
    {
        value.literal()
    }

    /// The result of a function that the host calls.
    pub fn computed(&self, call: impl FnOnce() -> T) -> Literal
    where
        T: KernelType,
    {
        if_constant(call).map_or(Literal::Varying, |value| value.literal())
    }
}

impl<T: KernelType> Slot<T> {
    pub fn ty_if_any(&self) -> TypeFn {
        T::ty
    }
}

/// Answers for closures and iterators.
pub trait OfAnyType {
    fn ty_if_any(&self) -> TypeFn {
        unknown_type
    }
}

impl<T> OfAnyType for Slot<T> {}

/// A marked function with the type `F`. A call through `pointer_to` infers its generic arguments.
pub struct Signature<F>(Callee, PhantomData<F>);

impl<F> Signature<F> {
    pub fn new(callee: Callee) -> Self {
        Self(callee, PhantomData)
    }

    /// Also infers the generic arguments of `function`.
    pub fn pointer_to(&self, function: F) -> F {
        function
    }

    pub fn callee(&self) -> Callee {
        self.0
    }
}

/// A marked struct. It has only the methods and operators that are marked too.
pub trait UserType {}

/// The marked method or operator whose name has this hash. `Operand` tells apart an operator's implementations.
pub trait Member<const NAME: u64, Operand> {
    fn callee() -> Callee;
}

macro_rules! look_through {
    ($($pointer:ty $(: ?$sized:ident)?),*) => {$(
        impl<T: UserType $(+ ?$sized)?> UserType for $pointer {}

        #[diagnostic::do_not_recommend]
        impl<const NAME: u64, Operand, T: Member<NAME, Operand> $(+ ?$sized)?> Member<NAME, Operand> for $pointer {
            fn callee() -> Callee {
                T::callee()
            }
        }
    )*};
}
look_through!(&T: ?Sized, &mut T: ?Sized, crate::Local<T>);

/// The operand types of a method or an operator.
pub struct Site<const NAME: u64, Left: ?Sized, Right>(PhantomData<Left>, PhantomData<Right>);

impl<const NAME: u64, Left: ?Sized, Right> Site<NAME, Left, Right> {
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        Self(PhantomData, PhantomData)
    }

    pub fn left<'a>(&self, left: &'a Left) -> &'a Left {
        left
    }

    pub fn right(&self, right: Right) -> Right {
        right
    }

    /// The same operands for another method.
    pub fn renamed<const OTHER: u64>(&self) -> Site<OTHER, Left, Right> {
        Site::new()
    }

    pub fn receiver<const ARRAYS: bool>(&self) -> Receiver<Left, ARRAYS> {
        Receiver::new()
    }

    pub fn operand(&self) -> Right {
        any()
    }

    /// Keeps a marked function only if it implements an operator for just this type. Operators do not dereference.
    fn own(marked: Option<Callee>) -> Option<Callee> {
        standard(marked).filter(|callee| callee.function.starts_with(&format!("<{} as ", type_name::<Left>())))
    }
}

impl<const NAME: u64, Left: KernelType + ?Sized, Right> Site<NAME, Left, Right> {
    /// The marked function for an operator. Generic code sees none, and asks the type.
    pub fn operator(&self, marked: Option<Callee>) -> Option<Callee> {
        Self::own(marked.or_else(|| Left::marked_operator(NAME, type_name::<Right>())))
    }
}

/// Answers where the left operand is not known to be a type of kernels.
pub trait OfAnyOperand {
    fn operator(&self, marked: Option<Callee>) -> Option<Callee>;
}

impl<const NAME: u64, Left: ?Sized, Right> OfAnyOperand for Site<NAME, Left, Right> {
    fn operator(&self, marked: Option<Callee>) -> Option<Callee> {
        Self::own(marked)
    }
}

/// `(&&&site).resolve()` takes the first of `ViaMember`, `ViaUnmarked` and `ViaBuiltin` that applies.
pub trait ViaMember {
    fn resolve(&self) -> Option<Callee>;
}

impl<const NAME: u64, Left: Member<NAME, Right> + ?Sized, Right> ViaMember for &&Site<NAME, Left, Right> {
    fn resolve(&self) -> Option<Callee> {
        Some(Left::callee())
    }
}

pub struct Unmarked;

impl From<Unmarked> for Option<Callee> {
    fn from(_: Unmarked) -> Self {
        None
    }
}

pub trait ViaUnmarked {
    fn resolve(&self) -> Unmarked {
        Unmarked
    }
}

impl<const NAME: u64, Left: UserType + ?Sized, Right> ViaUnmarked for &Site<NAME, Left, Right> {}

pub trait ViaBuiltin {
    fn resolve(&self) -> Option<Callee> {
        None
    }
}

impl<const NAME: u64, Left: ?Sized, Right> ViaBuiltin for Site<NAME, Left, Right> {}

#[diagnostic::on_unimplemented(
    message = "this method or operator of a struct is not available in kernels",
    label = "its `impl` block needs `#[hat::device]`",
    note = "kernels compare structs only field by field, and enums that derive `PartialEq` below `#[device]`"
)]
pub trait Resolution {
    fn callee(self) -> Option<Callee>;
}

#[diagnostic::do_not_recommend]
impl Resolution for Option<Callee> {
    fn callee(self) -> Option<Callee> {
        self
    }
}

pub fn resolved(resolution: impl Resolution) -> Option<Callee> {
    resolution.callee()
}

/// Like `resolved`, for a method that a struct need not have.
pub fn if_marked(resolution: impl Into<Option<Callee>>) -> Option<Callee> {
    resolution.into()
}

#[diagnostic::on_unimplemented(message = "a kernel matches only integers, `bool` and marked enums, not `{Self}`")]
pub trait Matchable: KernelType {}

macro_rules! matchable {
    ($($ty:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Matchable for $ty {}
    )*};
}
matchable!(bool i8 u8 i16 u16 i32 u32 i64 u64 isize usize);

/// The end of a range in a pattern.
pub fn integer(value: impl Matchable) -> i128 {
    let Literal::Scalar(scalar, bits) = value.literal() else { unreachable!("an enum has no ranges") };
    scalar.decode_integer(bits)
}

impl Pattern {
    pub fn equal_to(constant: impl Matchable) -> Self {
        Self::Equal(constant.literal())
    }
}
