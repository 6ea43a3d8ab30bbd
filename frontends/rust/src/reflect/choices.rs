//! Enums and unions as structs of the tree.
//!
//! An enum has the position of its variant, and then the fields of all variants, each named as in `Some.0`. Those of
//! the other variants are zero. A union has one array of words.

use super::{KernelType, Literal, Name, TypeFn, Types};
use hat_tree::{Scalar, StructId, Type};
use std::rc::Rc;

#[derive(Clone)]
pub(crate) enum Choice {
    Enum {
        /// With their discriminants.
        variants: Rc<[(Name, i128)]>,
        /// Whether `==` compares all fields.
        derives_eq: bool,
    },
    Union(Rc<[(Name, Type)]>),
}

/// The name, the discriminant and the fields.
type Variant<'a> = (Name, i128, &'a [(Name, TypeFn)]);

const OPTION: [(Name, i128); 2] = [("None", 0), ("Some", 1)];

/// The integer that is as wide as the alignment of a type, and how many of those it holds.
pub(super) fn words_of<T>() -> (Scalar, u64) {
    let word = [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64][align_of::<T>().ilog2() as usize];
    (word, size_of::<T>() as u64 / word.size())
}

impl Types {
    pub fn enumeration(&mut self, label: Name, variants: &[Variant], derives_eq: bool) -> Type {
        let mut fields = Vec::new();
        for (variant, _, members) in variants {
            fields.extend(members.iter().map(|(name, ty)| (format!("{variant}.{name}"), ty(self))));
        }
        self.enum_of(label, variants.iter().map(|variant| (variant.0, variant.1)).collect(), fields, derives_eq)
    }

    fn enum_of(
        &mut self,
        label: Name,
        variants: Rc<[(Name, i128)]>,
        mut fields: Vec<(String, Type)>,
        derives_eq: bool,
    ) -> Type {
        // Its name tells apart enums that have the same name and fields.
        let tag = Vec::from_iter(variants.iter().map(|(name, value)| format!("{name}={value}"))).join("|");
        // As a truth value, the position in an `Option` is the very condition that has made it.
        let is_binary = variants.len() == 2 && !fields.is_empty();
        fields.insert(0, (tag, if is_binary { Type::BOOL } else { Scalar::U32.into() }));
        fields.retain(|field| field.1 != Type::Unit);
        let id = self.intern(label, fields);
        self.choices.insert(id, Choice::Enum { variants, derives_eq });
        Type::Struct(id)
    }

    pub(crate) fn option(&mut self, payload: Type) -> Type {
        self.enum_of("Option", OPTION.into(), vec![("Some.0".into(), payload)], true)
    }

    /// The same enum where its references point to other memory.
    pub(crate) fn respaced(&mut self, id: StructId, types: impl Iterator<Item = Type>) -> Type {
        let fields = self.structs[id.0].fields.iter().map(|field| field.0.clone()).zip(types).collect();
        let other = self.intern(self.label(id), fields);
        self.choices.insert(other, self.choices[&id].clone());
        Type::Struct(other)
    }

    pub fn union<T>(&mut self, label: Name, members: &[(Name, TypeFn)]) -> Type {
        let members: Rc<[_]> = members.iter().map(|(name, ty)| (*name, ty(self))).collect();
        let ((word, count), known) = (words_of::<T>(), Vec::from_iter(members.iter().map(|it| it.0)).join("|"));
        // Unions that have one name, size and list of fields may still differ in the fields' types.
        let mut names = (0..).map(|twin| known.clone() + &"'".repeat(twin));
        loop {
            let words = (names.next().unwrap_or_default(), Type::Array(Rc::new(word.into()), count));
            let id = self.intern(label, vec![words]);
            if matches!(self.choices.entry(id).or_insert(Choice::Union(members.clone())), Choice::Union(it) if *it == members)
            {
                return Type::Struct(id);
            }
        }
    }

    fn choice(&self, ty: &Type) -> Option<&Choice> {
        if let Type::Struct(id) = ty { self.choices.get(id) } else { None }
    }

    /// The names and discriminants of an enum.
    pub(crate) fn variants(&self, ty: &Type) -> Option<Rc<[(Name, i128)]>> {
        if let Choice::Enum { variants, .. } = self.choice(ty)? { Some(variants.clone()) } else { None }
    }

    pub(crate) fn derives_eq(&self, ty: &Type) -> bool {
        matches!(self.choice(ty), Some(Choice::Enum { derives_eq: true, .. }))
    }

    /// The type of a field, if this is a union.
    pub(crate) fn union_member(&self, ty: &Type, name: &str) -> Option<Type> {
        let Choice::Union(members) = self.choice(ty)? else { return None };
        members.iter().find(|member| member.0 == name).map(|member| member.1.clone())
    }
}

#[diagnostic::do_not_recommend]
impl<T: KernelType> KernelType for Option<T> {
    fn ty(types: &mut Types) -> Type {
        let payload = T::ty(types);
        types.option(payload)
    }

    fn literal(&self) -> Literal {
        Literal::Variant(Self::ty, OPTION[usize::from(self.is_some())].0, self.iter().map(T::literal).collect())
    }
}
