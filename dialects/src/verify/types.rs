//! Which types are well formed.

use super::{Verdict, require};
use crate::{Space, Type, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_DEPTH: usize = 1024;
const MAX_SIZE: u64 = 1 << 40;

/// Remembers for each struct whether it holds references.
#[derive(Default)]
struct Walk<'c>(FxHashMap<Type<'c>, bool>);

impl<'c> Walk<'c> {
    /// Checks a type that memory may hold, and says whether it has references in it.
    fn stored(&mut self, ty: Type<'c>, depth: usize) -> Result<bool, String> {
        require(depth <= MAX_DEPTH, || format!("has a type that nests more than {MAX_DEPTH} deep"))?;
        match ty.kind() {
            _ if ty.lane().is_scalar() => Ok(false),
            TypeKind::Array { length, element } => {
                require(length <= MAX_SIZE, || format!("has an array of more than {MAX_SIZE} elements"))?;
                self.stored(element, depth + 1)
            }
            TypeKind::Struct => self.fields(ty, depth),
            TypeKind::Buffer { header, element, space } => {
                require(header.kind() == TypeKind::Struct, || {
                    format!("has a buffer whose header {header} is no struct")
                })?;
                self.pointee(header, space, depth).and(self.pointee(element, space, depth)).map(|()| true)
            }
            TypeKind::Ptr { element, space }
            | TypeKind::Ref { element, space }
            | TypeKind::View2d { element, space } => self.pointee(element, space, depth).map(|()| true),
            TypeKind::Opaque => Err(format!("has {ty}, which may only be pointed to")),
            _ => Err(format!("has the type {ty}, which kernels do not support")),
        }
    }

    fn fields(&mut self, ty: Type<'c>, depth: usize) -> Result<bool, String> {
        if let Some(&known) = self.0.get(&ty) {
            return Ok(known);
        }
        let (mut names, mut references) = (FxHashSet::default(), false);
        for (name, member) in ty.members() {
            require(names.insert(name.clone()), || format!("has a struct with two fields named \"{name}\""))?;
            references |= self.stored(member, depth + 1)?;
        }
        self.0.insert(ty, references);
        Ok(references)
    }

    fn pointee(&mut self, element: Type<'c>, space: Space, depth: usize) -> Verdict {
        if is_opaque(element) {
            return Ok(());
        }
        let references = self.stored(element, depth + 1)?;
        require(!references || space == Space::Thread, || {
            format!("keeps a reference in {space} memory, but references live only in thread memory")
        })?;
        check_size(element)
    }
}

/// Whether `ty` is an opaque struct or an array of them.
pub fn is_opaque(mut ty: Type) -> bool {
    while let TypeKind::Array { element, .. } = ty.kind() {
        ty = element;
    }
    ty.kind() == TypeKind::Opaque
}

fn check_size(ty: Type) -> Verdict {
    require(ty.size() <= MAX_SIZE, || format!("has a type of more than {MAX_SIZE} bytes"))
}

/// Checks the type of a value, and says whether it is or holds a reference.
pub fn check(ty: Type) -> Result<bool, String> {
    if matches!(ty.lane().kind(), TypeKind::Base(_)) {
        return Ok(true);
    }
    let references = Walk::default().stored(ty, 0)?;
    check_size(ty).map(|()| references)
}

/// Whether two types have the same structure, given which leaves count as equal.
pub fn alike<'c>(a: Type<'c>, b: Type<'c>, equal: &impl Fn(Type<'c>, Type<'c>) -> bool) -> bool {
    use TypeKind::*;
    if a == b || equal(a, b) {
        return true;
    }
    let same_outside = match (a.kind(), b.kind()) {
        (Struct, Struct) => {
            let (ours, theirs) = (a.members(), b.members());
            return ours.len() == theirs.len()
                && ours
                    .into_iter()
                    .zip(theirs)
                    .all(|(ours, theirs)| ours.0 == theirs.0 && alike(ours.1, theirs.1, equal));
        }
        (Vector { lanes: m, .. }, Vector { lanes: n, .. }) => m == n,
        (Array { length: m, .. }, Array { length: n, .. }) => m == n,
        (Ptr { .. }, Ptr { .. }) | (Ref { .. }, Ref { .. }) | (View2d { .. }, View2d { .. }) => true,
        (Buffer { header: ours, .. }, Buffer { header: theirs, .. }) => alike(ours, theirs, equal),
        _ => false,
    };
    same_outside && a.space() == b.space() && a.element().zip(b.element()).is_some_and(|(a, b)| alike(a, b, equal))
}
