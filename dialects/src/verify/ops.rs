//! The rules of each op.

use super::{Verdict, require, types};
use crate::{
    AtomicKind, Dot, FaultKind, Float, Function, MathFunction, MemoryAccess, Op, OpKind, Sign, Space, SubgroupKind,
    TileProduct, Type, TypeKind, Value,
};

pub fn check(op: Op) -> Verdict {
    for value in op.operands().into_iter().chain(op.results()) {
        types::check(value.ty())?;
    }
    match op.kind() {
        OpKind::Variable | OpKind::Alloc => declaration(op),
        OpKind::Load => subscripts(op, 0, 0),
        OpKind::Store => subscripts(op, 1, 0).and(writable(op.operand(1))),
        OpKind::Atomic => writable(op.operand(0)).and(atomic(op, op.result().ty(), op.operand_count() == 3)),
        OpKind::Element => element(op),
        OpKind::Field => field(op),
        OpKind::View => view(op),
        OpKind::Slice => op.result().ty().element().map_or(Ok(()), sized),
        OpKind::Null => reference_or_base(op.result().ty()),
        OpKind::Same => reference_or_base(op.operand(0).ty().lane()),
        OpKind::Cast => cast(op.operand(0).ty(), op.result().ty()),
        OpKind::Extract => member(op, op.operand(0).ty(), op.result().ty()),
        OpKind::Insert => member(op, op.operand(1).ty(), op.operand(0).ty()),
        OpKind::Convert | OpKind::Narrow | OpKind::InRange => conversion(op),
        OpKind::Math => {
            let function = op.keyword::<MathFunction>();
            require(op.operand_count() == function.arity(), || {
                format!("takes {} operands for {function}", function.arity())
            })
        }
        OpKind::Dot => require(Dot::of(op).is_some() && op.result().ty().lane() == op.ir().int(32), || {
            "works on i32 and its 1-D vectors, with the elements `s16.s16` or two of `s8` and `u8`".into()
        }),
        OpKind::Pick => {
            let ([table, positions], result) = ([0, 1].map(|at| op.operand(at).ty()), op.result().ty());
            let is_table = table.lanes().is_some_and(u32::is_power_of_two) && table.lane().is_integer();
            let has_positions = positions.lanes().is_some() && positions.lane() == op.ir().int(32);
            require(is_table && has_positions && result == positions.with_lane(table.lane()), || {
                "takes a power of two of integers and a vector of i32, and gives one of the first for each i32".into()
            })
        }
        OpKind::ReduceAngle => {
            let is_wide = matches!(op.operand(0).ty().lane().float(), Some(Float::F32 | Float::F64));
            require(is_wide, || "works on f32, f64 and their 1-D vectors".into())
        }
        OpKind::Base | OpKind::Argument => parameter(op),
        OpKind::Table => require(op.result().ty().space() == Some(Space::Constant), || "is constant memory".into()),
        OpKind::Subgroup => subgroup(op),
        OpKind::MultiplyFragments => {
            let (types, sums): (Vec<_>, _) = (op.operands().iter().map(|it| it.ty()).collect(), op.result_types());
            let is_factor = |ty: &Type| matches!(ty.float(), Some(Float::F16 | Float::BF16 | Float::F32));
            let fits = types.len() == 24 && types[16..] == sums && types[..16].iter().all(|ty| *ty == types[0]);
            require(fits && is_factor(&types[0]), || "takes 16 factors of one type and 8 sums, and gives 8".into())
        }
        OpKind::CopyBytes => {
            let [to, from] = [0, 2].map(|position| op.operand(position).ty().space());
            let is_buffer = matches!(from, Some(Space::Device | Space::Constant));
            require(to == Some(Space::Threadgroup) && is_buffer, || "copies from a buffer to threadgroup memory".into())
        }
        OpKind::MultiplyTiles => {
            let product = TileProduct::of(op).ok_or("has a shape, elements or transpositions that it cannot have")?;
            let (sums, is_shared) =
                (product.sums_type(op.ir()), op.operand(1).ty().space() == Some(Space::Threadgroup));
            require(op.result().ty() == sums && is_shared, || format!("needs threadgroup memory, and {sums}"))
        }
        OpKind::AwaitSums => {
            let ty = op.result().ty();
            let is_sums = ty.lanes().is_some() && [op.ir().int(32), op.ir().float(Float::F32)].contains(&ty.lane());
            require(is_sums && matches!(op.int_attr("pending"), Some(0 | 1)), || {
                "takes a vector of f32 or i32, with 0 or 1 pending".into()
            })
        }
        OpKind::Check => details(op, 1),
        OpKind::Fault => details(op, 3),
        _ => MemoryAccess::of(op).map_or(Ok(()), access),
    }
}

fn declaration(op: Op) -> Verdict {
    let ty = op.result().ty();
    require(matches!(ty.space(), Some(Space::Thread | Space::Threadgroup)), || {
        "declares thread or threadgroup memory only".into()
    })?;
    require(op.int_attr("bytes").is_none_or(|bytes| (0..=1 << 48).contains(&bytes)), || {
        "has a size out of range".into()
    })?;
    ty.element().map_or(Ok(()), sized)
}

fn sized(ty: Type) -> Verdict {
    require(!types::is_opaque(ty), || format!("needs the layout of {ty}; use `hat.cast` first"))
}

fn writable(place: Value) -> Verdict {
    require(place.ty().space() != Some(Space::Constant), || "cannot store to the constant address space".into())
}

/// Checks the operands after the reference at `place`. A pointer takes `for_pointer` of them.
fn subscripts(op: Op, place: usize, for_pointer: usize) -> Verdict {
    let ty = op.operand(place).ty();
    let given = op.operand_count() - place - 1;
    let expected = match ty.kind() {
        TypeKind::Ref { .. } => 1,
        TypeKind::View2d { .. } => 2,
        _ => for_pointer,
    };
    require(given == expected, || format!("needs {expected} subscripts for {ty}, not {given}"))?;
    ty.element().map_or(Ok(()), sized)
}

fn points_to<'c>(op: Op<'c>, element: Type<'c>) -> Verdict {
    let expected = element.pointer(op.operand(0).ty().space().unwrap_or(Space::Thread));
    require(op.result().ty() == expected, || format!("gives {expected}, not {}", op.result().ty()))
}

fn element(op: Op) -> Verdict {
    subscripts(op, 0, 1)?;
    let ty = op.operand(0).ty();
    let element = match ty.kind() {
        TypeKind::Ptr { element, .. } => element.sequence().map(|(_, element)| element),
        _ => ty.element(),
    };
    points_to(op, element.ok_or_else(|| format!("needs a pointer to an array or vector, not {ty}"))?)
}

fn field(op: Op) -> Verdict {
    let (TypeKind::Buffer { header: owner, .. } | TypeKind::Ptr { element: owner, .. }) = op.operand(0).ty().kind()
    else {
        return Err("needs a pointer or a buffer".into());
    };
    let name = op.str_attr("field").unwrap_or_default();
    let found = op.attr("field").and_then(|name| owner.field_named(name));
    points_to(op, found.ok_or_else(|| format!("finds no field \"{name}\" in {owner}"))?)
}

fn view(op: Op) -> Verdict {
    let (source, result) = (op.operand(0).ty(), op.result().ty());
    let of_array = matches!(source.kind(), TypeKind::Ptr { element, .. }
        if element.sequence().map(|(_, inner)| inner) == result.element());
    require(source.space() == result.space() && (of_array || source.element() == result.element()), || {
        format!("cannot view {source} as {result}")
    })
}

fn reference_or_base(ty: Type) -> Verdict {
    require(ty.is_reference() || matches!(ty.kind(), TypeKind::Base(_)), || format!("needs a reference, not {ty}"))
}

fn cast<'c>(from: Type<'c>, to: Type<'c>) -> Verdict {
    let named = |a: Type<'c>, b: Type<'c>| {
        [a.kind(), b.kind()].contains(&TypeKind::Opaque)
            && a.struct_name().is_some()
            && a.struct_name() == b.struct_name()
    };
    require(from.is_reference() && types::alike(from, to, &named), || format!("cannot convert {from} to {to}"))
}

fn member<'c>(op: Op<'c>, whole: Type<'c>, part: Type<'c>) -> Verdict {
    let position = op.int_attr("position").unwrap_or(-1);
    let (expected, _) =
        whole.member(position as u64).ok_or_else(|| format!("finds no member {position} in {whole}"))?;
    require(part == expected, || format!("finds {expected} at position {position}, not {part}"))
}

fn atomic(op: Op, ty: Type, compares: bool) -> Verdict {
    let kind = op.keyword::<AtomicKind>();
    let float_add = kind == AtomicKind::Add && ty.float() == Some(Float::F32);
    require(float_add || matches!(ty.kind(), TypeKind::Int(32 | 64)), || format!("has no {kind} for {ty}"))?;
    require(compares == (kind == AtomicKind::CompareExchange), || {
        "has an `if` operand for compare_exchange only".into()
    })
}

fn subgroup(op: Op) -> Verdict {
    use SubgroupKind::*;
    let (kind, ty) = (op.keyword::<SubgroupKind>(), op.operand(0).ty());
    let (is_float, is_number) = (ty.lane().float().is_some(), ty.lane().is_scalar() && !ty.lane().is_bool());
    let fits = match kind {
        Ballot => ty.lane().is_bool(),
        Read | ReadXor | PrefixSum | Add | Mul => is_number,
        Min | Max => is_float,
        SMin | SMax | UMin | UMax | And | Or | Xor => is_number && !is_float,
    };
    require(fits, || format!("has no {kind} for {ty}"))?;
    require((op.operand_count() == 2) == matches!(kind, Read | ReadXor), || {
        "has a lane for read and read_xor, and only then".into()
    })?;
    let width = op.function().and_then(Function::as_kernel).and_then(|entry| entry.width());
    require(ty.lanes().is_none_or(|lanes| lanes <= 32 && width == Some([lanes, 1])), || {
        "takes a scalar, or in a widened kernel a lane for each work-item".into()
    })
}

fn conversion(op: Op) -> Verdict {
    let (source, result) = (op.operand(0).ty(), op.result().ty());
    let (from, to) = (source.lane(), result.lane());
    let fits = match (op.kind(), from.kind(), to.kind()) {
        (OpKind::Narrow, TypeKind::Index, TypeKind::Int(_)) | (OpKind::InRange, TypeKind::Int(32), TypeKind::Index) => {
            true
        }
        (OpKind::Convert, TypeKind::Float(_), TypeKind::Float(_) | TypeKind::Int(_)) => from != to,
        (OpKind::Convert, TypeKind::Int(_), TypeKind::Float(_)) => true,
        _ => false,
    };
    require(fits && source.lanes() == result.lanes(), || format!("cannot convert {source} to {result}"))?;
    let signed = op.optional_keyword::<Sign>().is_some();
    require(op.kind() != OpKind::Convert || signed == (from.is_integer() || to.is_integer()), || {
        "needs `signed` or `unsigned` if one side is an integer, and only then".into()
    })
}

fn parameter(op: Op) -> Verdict {
    let (source, result) = (op.operand(0), op.result().ty());
    require(source.op().is_none() && source.block().parent().kind() == OpKind::Func, || {
        "needs a parameter of a function".into()
    })?;
    let fits = match op.kind() {
        OpKind::Base => source.ty().space().or(Some(Space::Constant)) == result.space(),
        _ => result.is_scalar() && !result.is_bool() && !source.ty().is_scalar() && !source.ty().is_reference(),
    };
    require(fits, || format!("cannot get {result} from {}", source.ty()))
}

fn details(op: Op, leading: usize) -> Verdict {
    let expected = if op.keyword::<FaultKind>() == FaultKind::Index { 2 } else { 0 };
    require(op.operand_count() == leading + expected, || {
        "has an index and a length for an index fault, and only then".into()
    })
}

fn access(access: MemoryAccess) -> Verdict {
    let (op, ty, base, offset) = (access.op, access.ty(), access.base.ty(), access.offset.ty());
    let contiguous = matches!(op.kind(), OpKind::Read | OpKind::Write);
    require(matches!(base.lane().kind(), TypeKind::Base(_)) && offset.lane().is_index(), || {
        format!("needs a base and an index, not {base} and {offset}")
    })?;
    let holds_base = matches!(ty.lane().kind(), TypeKind::Base(_)) && access.space() == Space::Thread;
    require(holds_base || (ty.lane().is_scalar() && !ty.lane().is_bool()), || {
        format!("cannot keep {ty} in {} memory", access.space())
    })?;
    let spread = offset.lanes() == ty.lanes() && [None, ty.lanes()].contains(&base.lanes());
    let needs_vector = access.mask.is_some() || matches!(op.kind(), OpKind::Gather | OpKind::Scatter);
    require((contiguous || spread) && (ty.lanes().is_some() || !needs_vector), || {
        "has operands that disagree on their lanes".into()
    })?;
    require(access.align().is_power_of_two() && access.align() <= 64, || "aligns to a power of two up to 64".into())?;
    if op.kind() == OpKind::Update {
        atomic(op, ty.lane(), access.expected.is_some())?;
    }
    if access.writes() { writable(access.base) } else { Ok(()) }
}
