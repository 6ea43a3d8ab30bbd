//! Which types are well formed.

use super::{Verdict, require};
use crate::ir::structs::Topic;
use crate::{Space, Type, TypeKind};
use rustc_hash::FxHashSet;

const MAX_DEPTH: usize = 1024;
const MAX_SIZE: u64 = 1 << 40;

/// What is known of a type that memory may hold.
#[derive(Clone, Copy, Default)]
struct Stored {
    has_references: bool,
    /// How many levels of types it has in it.
    height: usize,
}

impl Stored {
    fn with_part(self, part: Self) -> Self {
        Self { has_references: self.has_references || part.has_references, height: self.height.max(part.height + 1) }
    }
}

fn check_depth(depth: usize) -> Verdict {
    require(depth <= MAX_DEPTH, || format!("has a type that nests more than {MAX_DEPTH} deep"))
}

fn stored(ty: Type, depth: usize) -> Result<Stored, String> {
    check_depth(depth)?;
    let reference = Stored { has_references: true, height: 0 };
    match ty.kind() {
        _ if ty.lane().is_scalar() => Ok(Stored::default()),
        TypeKind::Array { length, element } => {
            require(length <= MAX_SIZE, || format!("has an array of more than {MAX_SIZE} elements"))?;
            Ok(Stored::default().with_part(stored(element, depth + 1)?))
        }
        TypeKind::Struct => {
            let work_out = || fields(ty, depth).map(|it| [it.has_references.into(), it.height as u64]);
            let [references, height] = ty.remembered(Topic::Validity, work_out)?;
            check_depth(depth + height as usize)?;
            Ok(Stored { has_references: references != 0, height: height as usize })
        }
        TypeKind::Buffer { header, element, space } => {
            require(header.kind() == TypeKind::Struct, || format!("has a buffer whose header {header} is no struct"))?;
            Ok(reference.with_part(pointee(header, space, depth)?).with_part(pointee(element, space, depth)?))
        }
        TypeKind::Ptr { element, space } | TypeKind::Ref { element, space } | TypeKind::View2d { element, space } => {
            Ok(reference.with_part(pointee(element, space, depth)?))
        }
        TypeKind::Opaque => Err(format!("has {ty}, which may only be pointed to")),
        _ => Err(format!("has the type {ty}, which kernels do not support")),
    }
}

fn fields(ty: Type, depth: usize) -> Result<Stored, String> {
    let mut names = FxHashSet::default();
    ty.members().into_iter().try_fold(Stored::default(), |whole, (name, member)| {
        require(names.insert(name.clone()), || format!("has a struct with two fields named \"{name}\""))?;
        Ok(whole.with_part(stored(member, depth + 1)?))
    })
}

fn pointee(element: Type, space: Space, depth: usize) -> Result<Stored, String> {
    if is_opaque(element) {
        return Ok(Stored::default());
    }
    let found = stored(element, depth + 1)?;
    require(!found.has_references || space == Space::Thread, || {
        format!("keeps a reference in {space} memory, but references live only in thread memory")
    })?;
    check_size(element).map(|()| found)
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
    let references = stored(ty, 0)?.has_references;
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
