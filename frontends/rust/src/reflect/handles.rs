//! Typed handles. Code that never runs passes values through them, which fixes their types; code that runs then
//! asks them about those types.

use super::habits::if_constant;
use super::{Callee, KernelType, Literal, Name, Receiver, TypeFn, standard};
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

/// A marked function with the type `F`. A call through `pointer` infers its generic arguments.
pub struct Signature<F>(Callee, PhantomData<F>);

impl<F> Signature<F> {
    pub fn new(callee: Callee) -> Self {
        Self(callee, PhantomData)
    }

    pub fn pointer(&self) -> F {
        any()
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
#[diagnostic::on_unimplemented(
    message = "this method of `{Self}` is not available in kernels",
    label = "neither built in nor marked",
    note = "a method of your own needs `#[hat::device]` on its `impl` block or module"
)]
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

    pub fn item(&self) -> TypeFn
    where
        Left: Iterator<Item: KernelType>,
    {
        Left::Item::ty
    }

    /// Keeps a marked function only if it implements an operator for just this type. Operators do not dereference.
    pub fn operator(&self, marked: Option<Callee>) -> Option<Callee> {
        standard(marked).filter(|callee| callee.function.starts_with(&format!("<{} as ", type_name::<Left>())))
    }

    pub fn member(&self) -> Callee
    where
        Left: Member<NAME, Right>,
    {
        Left::callee()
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
    note = "kernels compare structs only field by field"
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

#[diagnostic::on_unimplemented(message = "a kernel matches only integers and `bool`, not `{Self}`")]
pub trait Matchable {
    fn widen(self) -> i128;
}

macro_rules! matchable {
    ($($ty:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Matchable for $ty {
            fn widen(self) -> i128 {
                self as i128
            }
        }
    )*};
}
matchable!(bool i8 u8 i16 u16 i32 u32 i64 u64 isize usize);

pub fn integer(value: impl Matchable) -> i128 {
    value.widen()
}
