//! Rust types as types of the tree, and their values as constants.
//!
//! A Rust reference does not say which memory it points to. Here it gets the `Device` space, which is right for a
//! kernel's parameters; elsewhere only the rest of a declared type counts.

use super::choices::Choice;
use super::{Callee, Name};
use crate::{Local, View2D};
use hat_runtime::{Buffer2D, SchemaArray, bf16, f16};
use hat_tree::{Reference, Scalar, ScalarExt, Space, Struct, StructId, Type};
use std::collections::HashMap;
use std::ops::{Add, Mul, Sub};
use std::rc::Rc;

pub type TypeFn = fn(&mut Types) -> Type;

/// The struct that stands for a reference to a `Buffer2D`. No Rust struct can have this name.
const IMAGE: &str = "&Buffer2D";
const TUPLE: &str = "(tuple)";
/// Likewise for a schema in pieces: a pointer to its header, and then its arrays.
const PIECES: &str = "&schema";
/// The empty structs that stand for closures and iterators.
const STATIC: &str = "(static)";

/// Stands for the type of a closure or an iterator, or for one that nothing is coerced to.
pub fn unknown_type(_: &mut Types) -> Type {
    Type::Unit
}

/// The structs and tuples of a program.
#[derive(Default)]
pub struct Types {
    pub(crate) structs: Vec<Struct>,
    /// The name of each struct before it was made distinct.
    labels: Vec<&'static str>,
    /// The structs whose `clone` may do more than copy.
    own_clones: Vec<StructId>,
    /// The structs that have a `drop`, or a field with one.
    own_drops: Vec<StructId>,
    pub(super) choices: HashMap<StructId, Choice>,
}

impl Types {
    pub fn declare(&mut self, label: &'static str, fields: &[(&str, TypeFn)]) -> Type {
        let fields = fields.iter().map(|(name, ty)| (name.to_string(), ty(self))).collect();
        Type::Struct(self.intern(label, fields))
    }

    /// Notes what a struct does when it is cloned and dropped.
    pub fn with_habits(&mut self, ty: Type, clone_copies: bool, needs_drop: bool) -> Type {
        let Type::Struct(id) = ty else { unreachable!("only a struct has habits") };
        for (list, belongs) in [(&mut self.own_clones, !clone_copies), (&mut self.own_drops, needs_drop)] {
            if belongs && !list.contains(&id) {
                list.push(id);
            }
        }
        ty
    }

    /// The name of a struct in a value of this type whose `clone` may do more than copy.
    pub(crate) fn own_clone(&self, ty: &Type) -> Option<&str> {
        self.find_within(ty, &self.own_clones)
    }

    /// The name of a struct in a value of this type that needs to be dropped.
    pub(crate) fn own_drop(&self, ty: &Type) -> Option<&str> {
        self.find_within(ty, &self.own_drops)
    }

    fn find_within(&self, ty: &Type, wanted: &[StructId]) -> Option<&str> {
        match ty {
            _ if wanted.is_empty() => None,
            Type::Struct(id) => {
                let inner = self.structs[id.0].fields.iter().find_map(|(_, field)| self.find_within(field, wanted));
                inner.or(wanted.contains(id).then_some(self.labels[id.0]))
            }
            Type::Array(element, _) => self.find_within(element, wanted),
            _ => None,
        }
    }

    pub fn schema<Header: KernelType, Element: KernelType>(&mut self) -> Type {
        let Type::Struct(header) = Header::ty(self) else { unreachable!("a header is a struct") };
        Type::Reference(Reference::Buffer(header), Rc::new(Element::ty(self)), Space::Device)
    }

    pub(crate) fn tuple(&mut self, members: impl IntoIterator<Item = Type>) -> Type {
        let fields: Vec<_> = members.into_iter().enumerate().map(|(position, ty)| (position.to_string(), ty)).collect();
        if fields.is_empty() { Type::Unit } else { Type::Struct(self.intern(TUPLE, fields)) }
    }

    pub fn schema_in_pieces<Header: KernelType>(&mut self, arrays: &[(&str, TypeFn)]) -> Type {
        self.declare(PIECES, &[&[("(header)", <&Header>::ty as TypeFn)], arrays].concat())
    }

    /// A new type for one closure or iterator.
    pub(crate) fn new_static(&mut self) -> StructId {
        self.structs.push(Struct { name: format!("{STATIC}.{}", self.structs.len()), fields: Vec::new() });
        self.labels.push(STATIC);
        StructId(self.labels.len() - 1)
    }

    pub(super) fn label(&self, id: StructId) -> Name {
        self.labels[id.0]
    }

    pub(super) fn intern(&mut self, label: &'static str, fields: Vec<(String, Type)>) -> StructId {
        let namesakes: Vec<usize> = (0..self.labels.len()).filter(|&id| self.labels[id] == label).collect();
        let id = namesakes.iter().copied().find(|&id| self.structs[id].fields == fields).unwrap_or_else(|| {
            let name = if namesakes.is_empty() { label.to_owned() } else { format!("{label}.{}", namesakes.len()) };
            self.structs.push(Struct { name, fields });
            self.labels.push(label);
            self.labels.len() - 1
        });
        StructId(id)
    }

    pub(crate) fn is_image(&self, ty: &Type) -> bool {
        matches!(ty, Type::Struct(id) if self.labels[id.0] == IMAGE)
    }

    pub(crate) fn is_in_pieces(&self, ty: &Type) -> bool {
        matches!(ty, Type::Struct(id) if self.labels[id.0] == PIECES)
    }

    pub(crate) fn is_static(&self, ty: &Type) -> bool {
        matches!(ty, Type::Struct(id) if self.labels[id.0] == STATIC)
    }

    /// Whether the type of a value or of any of its parts is one that is wanted.
    pub(crate) fn holds(&self, ty: &Type, is_wanted: &dyn Fn(&Type) -> bool) -> bool {
        match ty {
            _ if is_wanted(ty) => true,
            Type::Struct(id) => self.structs[id.0].fields.iter().any(|field| self.holds(&field.1, is_wanted)),
            Type::Array(element, _) => self.holds(element, is_wanted),
            _ => false,
        }
    }

    pub(crate) fn holds_references(&self, ty: &Type) -> bool {
        self.holds(ty, &|ty| ty.space().is_some())
    }

    /// Whether this is a marked struct, an enum or a union.
    pub(crate) fn is_users(&self, ty: &Type) -> bool {
        matches!(ty, Type::Struct(id) if ![IMAGE, TUPLE, PIECES, STATIC].contains(&self.labels[id.0]))
    }

    /// Whether a reference to this type is the same as the type, which already refers to memory.
    pub(crate) fn is_view(&self, ty: &Type) -> bool {
        matches!(ty, Type::Struct(id) if [IMAGE, PIECES, STATIC].contains(&self.labels[id.0]))
            || matches!(ty, Type::Reference(kind, ..) if *kind != Reference::Pointer)
    }

    /// Whether two types differ in address spaces at most.
    pub(crate) fn are_alike(&self, a: &Type, b: &Type) -> bool {
        match (a, b) {
            (Type::Reference(a_kind, a, _), Type::Reference(b_kind, b, _)) => a_kind == b_kind && self.are_alike(a, b),
            (Type::Array(a, a_length), Type::Array(b, b_length)) => a_length == b_length && self.are_alike(a, b),
            (Type::Struct(a), Type::Struct(b))
                if a != b && self.labels[a.0] == self.labels[b.0] && self.labels[a.0] != STATIC =>
            {
                let (a, b) = (&self.structs[a.0].fields, &self.structs[b.0].fields);
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.are_alike(&a.1, &b.1))
            }
            _ => a == b,
        }
    }
}

/// A value that the host has computed.
pub enum Literal {
    Scalar(Scalar, u64),
    Members(TypeFn, Vec<Literal>),
    /// An enum, with the name of its variant.
    Variant(TypeFn, Name, Vec<Literal>),
    /// The elements of a slice, and their type.
    Elements(TypeFn, Vec<Literal>),
    Reference(Box<Literal>),
    /// Host memory, which a kernel reaches only through its parameters, or a union, whose bytes may be undefined.
    Opaque,
    /// The result of a function that has asked about the launch, which the host cannot answer.
    Varying,
}

impl Literal {
    pub fn of<T: KernelType>(members: impl IntoIterator<Item = Self>) -> Self {
        Self::Members(T::ty, members.into_iter().collect())
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot use the type `{Self}`",
    label = "not a kernel type",
    note = "kernels have numbers, `bool`, vectors, arrays, tuples, references, `Option`, and types marked `#[hat::device]`"
)]
pub trait KernelType {
    fn ty(types: &mut Types) -> Type;

    fn literal(&self) -> Literal {
        Literal::Opaque
    }

    /// The marked operator whose name has this hash, for an operand of the type with this name.
    fn marked_operator(_name: u64, _operand: &str) -> Option<Callee> {
        None
    }

    /// Gives a handle the type before the `::` of a path.
    fn kernel_type<'a>() -> &'a Self {
        super::any()
    }
}

/// A type of a fixed size without references.
#[diagnostic::on_unimplemented(
    message = "local and private memory cannot hold `{Self}`",
    note = "they hold numbers, `bool`, vectors, arrays, tuples and structs marked `#[hat::device]`"
)]
pub trait Zero: Sized {
    fn zero() -> Self;
}

/// What the lanes of a vector can be.
pub trait Number: KernelType + Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    const SCALAR: Scalar;
}

macro_rules! scalars {
    ($($ty:ident: $scalar:ident $(.$bits:ident)?),*) => {$(
        #[diagnostic::do_not_recommend]
        impl KernelType for $ty {
            fn ty(_: &mut Types) -> Type {
                Scalar::$scalar.into()
            }

            fn literal(&self) -> Literal {
                Literal::Scalar(Scalar::$scalar, (*self)$(.$bits())? as u64 & u64::MAX >> (64 - Scalar::$scalar.bits()))
            }
        }

        #[diagnostic::do_not_recommend]
        impl Zero for $ty {
            fn zero() -> Self {
                Self::default()
            }
        }
    )*};
}

macro_rules! numbers {
    ($($ty:ident: $scalar:ident $(.$bits:ident)?),*) => {
        scalars!($($ty: $scalar $(.$bits)?),*);
        $(impl Number for $ty { const SCALAR: Scalar = Scalar::$scalar; })*
    };
}

scalars!(bool: Bool);
numbers!(i8: I8, u8: U8, i16: I16, u16: U16, i32: I32, u32: U32, i64: I64, u64: U64, isize: I64, usize: U64);
numbers!(f16: F16.to_bits, bf16: BF16.to_bits, f32: F32.to_bits, f64: F64.to_bits);

macro_rules! tuples {
    ($(($($member:ident $position:tt)*))*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($member: KernelType),*> KernelType for ($($member,)*) {
            fn ty(types: &mut Types) -> Type {
                let members = [$($member::ty(types)),*];
                types.tuple(members)
            }

            fn literal(&self) -> Literal {
                Literal::of::<Self>([$(self.$position.literal()),*])
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($member: Zero),*> Zero for ($($member,)*) {
            #[allow(clippy::unused_unit)]
            fn zero() -> Self {
                ($($member::zero(),)*)
            }
        }
    )*};
}

tuples! {
    () (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6) (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}

#[diagnostic::do_not_recommend]
impl<T: KernelType, const N: usize> KernelType for [T; N] {
    fn ty(types: &mut Types) -> Type {
        Type::Array(Rc::new(T::ty(types)), N as u64)
    }

    fn literal(&self) -> Literal {
        Literal::of::<Self>(self.iter().map(T::literal))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Zero, const N: usize> Zero for [T; N] {
    fn zero() -> Self {
        std::array::from_fn(|_| T::zero())
    }
}

#[diagnostic::do_not_recommend]
impl<T: KernelType> KernelType for [T] {
    fn ty(types: &mut Types) -> Type {
        T::ty(types).slice(Space::Device)
    }

    fn literal(&self) -> Literal {
        Literal::Elements(T::ty, self.iter().map(T::literal).collect())
    }
}

#[diagnostic::do_not_recommend]
impl<T: KernelType + ?Sized> KernelType for &T {
    fn ty(types: &mut Types) -> Type {
        let referent = T::ty(types);
        if types.is_view(&referent) { referent } else { referent.pointer(Space::Device) }
    }

    fn literal(&self) -> Literal {
        Literal::Reference(Box::new(T::literal(self)))
    }
}

#[diagnostic::do_not_recommend]
impl<T: KernelType + ?Sized> KernelType for &mut T {
    fn ty(types: &mut Types) -> Type {
        <&T>::ty(types)
    }
}

#[diagnostic::do_not_recommend]
impl<T: KernelType> KernelType for Local<T> {
    fn ty(types: &mut Types) -> Type {
        T::ty(types).pointer(Space::Threadgroup)
    }
}

#[diagnostic::do_not_recommend]
impl<S: KernelType> KernelType for View2D<S> {
    fn ty(types: &mut Types) -> Type {
        let element = S::ty(types).element().expect("a view is made from a slice");
        Type::Reference(Reference::View2d, Rc::new(element), Space::Device)
    }
}

#[diagnostic::do_not_recommend]
impl<T: KernelType> KernelType for Buffer2D<T> {
    fn ty(types: &mut Types) -> Type {
        types.declare(IMAGE, &[("width", usize::ty), ("height", usize::ty), ("elements", <[T]>::ty)])
    }
}

#[diagnostic::do_not_recommend]
impl<T: KernelType> KernelType for SchemaArray<T> {
    fn ty(types: &mut Types) -> Type {
        <[T]>::ty(types)
    }
}
