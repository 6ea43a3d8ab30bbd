//! `hat-import-memrefs`: turns memrefs into array references, and checks each subscript against its own axis.
//!
//! A parameter is a contiguous array in C order. Each of its dynamic sizes becomes a parameter `NAME.sizeAXIS` after the
//! others. An allocation of a static size becomes a variable, and views are arithmetic. A memref that passes through
//! control flow or a call is an error.

mod view;

use crate::step::Step;
use hat_dialect::{AtomicKind, Builder, Function, IntPredicate, MemRef, Op, OpKind, Result, Space, Type, Value};
use hat_runtime::{Formula, Formulas, Input};
use rustc_hash::FxHashMap;
use view::View;

pub static PASS: Step = Step {
    name: "hat-import-memrefs",
    summary: "Turn memrefs into checked array references",
    run: |root, _| root.functions().into_iter().try_for_each(import),
    ..Step::PLAIN
};

type Views<'c> = FxHashMap<Value<'c>, View<'c>>;

fn import<'c>(function: Function<'c>) -> Result<'c> {
    let (ir, ops, mut views) = (function.0.ir(), function.body().walk(), Views::default());
    let params: Vec<_> = function.params().into_iter().filter(|param| param.ty().is_memref()).collect();
    let top = Builder::at_start(function.body());
    for &param in &params {
        views.insert(param, parameter(top, function, param)?);
    }
    let has_memrefs = |op: &Op| op.operands().into_iter().chain(op.results()).any(|value| value.ty().is_memref());
    let users: Vec<_> = ops.into_iter().filter(has_memrefs).collect();
    users.iter().try_for_each(|&op| convert(op, &mut views))?;
    users.into_iter().for_each(Op::erase);
    for param in params {
        param.set_type(ir.array_reference(views[&param].element, views[&param].space));
        function.update_signature();
    }
    Ok(())
}

/// The parts of a type that can be imported, and the space that it names.
fn examine(ty: Type) -> std::result::Result<(MemRef, Option<Space>), String> {
    let refuse = |why: &str| format!("{ty} cannot be imported: {why}");
    let memref = ty.as_memref().ok_or_else(|| refuse("it has no rank"))?;
    if !memref.element.lane().is_scalar() {
        return Err(refuse("kernels have no such elements"));
    }
    let space = match memref.space.map(|space| (space.as_int(), space.to_string())) {
        None | Some((Some(0), _)) => None,
        Some((number, name)) if number == Some(1) || name.ends_with("<global>") => Some(Space::Device),
        Some((number, name)) if number == Some(3) || name.ends_with("<workgroup>") => Some(Space::Threadgroup),
        Some((number, name)) if number == Some(5) || name.ends_with("<private>") => Some(Space::Thread),
        Some(_) => return Err(refuse("its memory space is not global, workgroup or private")),
    };
    Ok((memref, space))
}

/// Whether an array in C order has this type.
fn admits_contiguous(memref: &MemRef) -> bool {
    let Some((strides, None | Some(0))) = &memref.layout else { return false };
    let mut expected = Some(1i64);
    strides.iter().zip(&memref.sizes).rev().all(|(&stride, &size)| {
        let fits = stride.is_none() || stride == expected || size == Some(1) || expected == Some(0);
        expected = expected.zip(size).and_then(|(stride, size)| stride.checked_mul(size));
        fits
    })
}

fn parameter<'c>(b: Builder<'c>, function: Function<'c>, param: Value<'c>) -> Result<'c, View<'c>> {
    let (ir, name) = (b.ir(), function.param_name(param.position()));
    let refuse = |why| hat_dialect::Error::new(param.location(), format!("parameter `{name}`: {why}"));
    let (memref, space) = examine(param.ty()).map_err(refuse)?;
    if space.is_some_and(|space| space != Space::Device) || !admits_contiguous(&memref) {
        return Err(refuse(format!("a host supplies contiguous arrays in global memory, and not {}", param.ty())));
    }
    let size = |(axis, size): (usize, &Option<i64>)| match *size {
        Some(size) => (b.index(size), Formula::from(size)),
        None => {
            let given = function.add_param(ir.index());
            function.set_param_attr(given.position(), "hat.name", ir.str_attr(&format!("{name}.size{axis}")));
            (given, Input::Integer { position: given.position(), offset: 0, bytes: 8 }.into())
        }
    };
    let (sizes, formulas) = memref.sizes.iter().enumerate().map(size).unzip();
    function.set_param_attr(param.position(), "hat.shape", ir.str_attr(&Formulas(formulas).to_string()));
    Ok(View::whole(b, param, (memref.element, Space::Device), sizes))
}

fn allocate(op: Op) -> Result<View> {
    let (b, ty) = (Builder::before(op), op.result().ty());
    let (memref, space) = examine(ty).map_err(|why| op.error(why))?;
    let is_on_heap = space.map_or(op.name() == "memref.alloc", |space| space == Space::Device);
    let length = memref.sizes.iter().try_fold(1i64, |product, &size| product.checked_mul(size?));
    let Some(length) = length.filter(|_| !is_on_heap && admits_contiguous(&memref)) else {
        let rule = "a kernel has only contiguous workgroup and private memory of a static size";
        return Err(op.error(format!("this `{}` of {ty} cannot be imported: {rule}", op.name())));
    };
    let space = space.unwrap_or(Space::Thread);
    let variable = b.variable(memref.element.array(length as u64), space);
    let array = b.value(OpKind::View, &[variable], b.ir().array_reference(memref.element, space));
    Ok(View::whole(
        b,
        array,
        (memref.element, space),
        memref.sizes.into_iter().flatten().map(|size| b.index(size)).collect(),
    ))
}

/// Builds what stands for an op, and records the view that it gives.
fn convert<'c>(op: Op<'c>, views: &mut Views<'c>) -> Result<'c> {
    let (b, name, operands) = (Builder::before(op), op.name(), op.operands());
    if matches!(&*name, "memref.alloca" | "memref.alloc") {
        views.insert(op.result(), allocate(op)?);
        return Ok(());
    }
    let refusal = || op.error(format!("`{name}` on a memref cannot be imported"));
    let at = operands.iter().position(|operand| operand.ty().is_memref()).ok_or_else(refusal)?;
    let (view, subscripts) = (views.get(&operands[at]).ok_or_else(refusal)?, &operands[at + 1..]);
    let give = |values: &[Value<'c>]| {
        op.results().into_iter().rev().zip(values.iter().rev()).for_each(|(old, &new)| old.replace_uses(new));
        None
    };
    let made = match &*name {
        "memref.load" => give(&[b.value(OpKind::Load, &view.place(b, subscripts), view.element)]),
        "memref.store" => {
            give(&b.op(OpKind::Store, &[&operands[..1], &view.place(b, subscripts)].concat(), &[], &[]).results())
        }
        "memref.atomic_rmw" => {
            let kind = [b.ir().keyword(atomic_kind(op)?)];
            let pointer = b.value(OpKind::Element, &view.place(b, subscripts), view.element.pointer(view.space));
            give(&b.op(OpKind::Atomic, &[pointer, operands[0]], &[view.element], &kind).results())
        }
        "memref.dim" => give(&[size_along(b, view, subscripts[0])]),
        "memref.rank" => give(&[b.index(view.sizes.len() as i64)]),
        "memref.dealloc" => None,
        "memref.extract_strided_metadata" => {
            give(&[&[view.offset], &view.sizes[..], &view.strides].concat());
            Some(view.base(b))
        }
        "memref.subview" => Some(view.subview(op)),
        "memref.reinterpret_cast" => Some(view.reinterpret(op)),
        "memref.transpose" => Some(view.transpose(op)),
        "memref.expand_shape" => Some(view.expand(op)),
        "memref.collapse_shape" => Some(view.collapse(op)),
        "memref.cast" | "memref.memory_space_cast" | "memref.assume_alignment" => {
            examine(op.result().ty()).map_err(|why| op.error(why))?;
            Some(view.clone())
        }
        _ => return Err(refusal()),
    };
    views.extend(made.map(|view| (op.results()[0], view)));
    Ok(())
}

fn size_along<'c>(b: Builder<'c>, view: &View<'c>, axis: Value<'c>) -> Value<'c> {
    axis.as_unsigned().and_then(|axis| view.sizes.get(axis as usize).copied()).unwrap_or_else(|| {
        view::check(b, axis, b.index(view.sizes.len() as i64));
        let choose = |rest, (own, &size)| b.select(b.cmp(IntPredicate::Eq, axis, b.index(own)), size, rest);
        (0..).zip(&view.sizes).fold(b.index(0), choose)
    })
}

/// Upstream numbers the kinds anew from one release to the next, so this goes by the name.
fn atomic_kind(op: Op) -> Result<AtomicKind> {
    let text = op.to_local_text();
    Ok(match text.split_whitespace().skip_while(|word| *word != op.name()).nth(1).unwrap_or_default() {
        "addi" | "addf" => AtomicKind::Add,
        "andi" => AtomicKind::And,
        "ori" => AtomicKind::Or,
        "xori" => AtomicKind::Xor,
        "mins" => AtomicKind::SMin,
        "maxs" => AtomicKind::SMax,
        "minu" => AtomicKind::UMin,
        "maxu" => AtomicKind::UMax,
        "assign" => AtomicKind::Exchange,
        other => return Err(op.error(format!("an atomic `{other}` cannot be imported"))),
    })
}
