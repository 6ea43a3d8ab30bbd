//! The flat values that stand for a value of each type.

use hat_dialect::{Function, OpKind, Result, Space, Type, TypeKind};

/// Larger arrays and structs stay in memory.
const MAX_SPLIT_BYTES: u64 = 256;
const MAX_LANES: u32 = 1024;

/// Whether a value of this type stands for itself.
pub fn is_one(ty: Type) -> bool {
    ty.is_integer() || ty.float().is_some() || matches!(ty.kind(), TypeKind::Base(_)) || ty.is_llvm()
}

/// Whether a value of this type is a base and an offset in memory.
pub fn is_large(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Array { .. } | TypeKind::Struct) && ty.size() > MAX_SPLIT_BYTES
}

/// The scalars and bases in a value of a type that is not large, with their offsets.
pub fn leaves(ty: Type) -> Vec<(Type, u64)> {
    let shifted = |ty, by: u64| leaves(ty).into_iter().map(move |(leaf, offset)| (leaf, offset + by));
    if ty.size() == 0 {
        Vec::new()
    } else if let Some((length, element)) = ty.sequence() {
        (0..length).flat_map(|position| shifted(element, position * element.size())).collect()
    } else if let Some(space) = ty.space() {
        (0..ty.size()).step_by(8).map(|at| (if at == 0 { ty.ir().base(space) } else { ty.ir().index() }, at)).collect()
    } else if ty.kind() == TypeKind::Struct {
        ty.fields().into_iter().flat_map(|field| shifted(field.ty, field.offset)).collect()
    } else {
        vec![(ty, 0)]
    }
}

/// The types of the parts.
pub fn types(ty: Type) -> Vec<Type> {
    if ty.is_llvm() {
        vec![ty]
    } else if is_large(ty) {
        vec![ty.ir().base(Space::Thread), ty.ir().index()]
    } else {
        leaves(ty).into_iter().map(|(leaf, _)| leaf).collect()
    }
}

/// Refuses values that have no parts. The verifier has seen only the types on `hat` ops.
pub fn check_types(function: Function) -> Result {
    for op in function.body().walk() {
        for ty in op.result_types() {
            let usable = match ty.kind() {
                TypeKind::Vector { lanes, element } => lanes <= MAX_LANES && element.is_scalar(),
                TypeKind::Other if ty.is_llvm() => op.target_dialect().is_some(),
                TypeKind::Other | TypeKind::Unsigned(_) | TypeKind::Opaque => false,
                TypeKind::Int(bits) => (1..=64).contains(&bits),
                TypeKind::Index | TypeKind::Float(_) => true,
                _ => op.name().starts_with("hat.") || op.region_count() > 0 || op.kind() == OpKind::Select,
            };
            if !usable {
                return Err(op.error(format!("`{}` gives {ty}, which is not supported in a kernel", op.name())));
            }
        }
    }
    Ok(())
}
