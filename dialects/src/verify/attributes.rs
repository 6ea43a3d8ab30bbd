//! The rules of the `hat.*` attributes on functions and their parameters.

use super::{Verdict, require, types};
use crate::kernel::Typed;
use crate::kernel::interface::{ACCESSES, GROUPINGS, SUBGROUPS};
use crate::{Attribute, Config, Function, Op, OpKind, Schedule, Space, Stage, Type, TypeKind};
use hat_runtime::{Axes, Format, Formulas, MAX_GROUP, MAX_LOCAL_SIZE, Specializations};

/// What an attribute is attached to.
#[derive(Clone, Copy)]
pub enum Owner {
    Op,
    Param(usize),
    Result(usize),
}

pub fn check<'c>(op: Op<'c>, owner: Owner, name: &str, value: Attribute<'c>) -> Verdict {
    let expect = |holds: bool, what: &str| require(holds, || format!("`{name}` must be {what}"));
    let sizes = |count: usize, most: i64| {
        value.as_ints().filter(|sizes| sizes.len() == count && sizes.iter().all(|size| (1..=most).contains(size)))
    };
    let function = Function(op);
    if matches!(
        (owner, name),
        (Owner::Op, "hat.exact" | "hat.explain" | "hat.likely" | "hat.defined" | "hat.converged")
    ) {
        return expect(value.is_unit(), "without a value");
    }
    let (on_module, on_function) = (op.kind() == OpKind::Module, op.kind() == OpKind::Func);
    match (owner, name) {
        (Owner::Op, Config::NAME) if on_module => return typed::<Config>(value),
        (Owner::Op, Stage::NAME) if on_module || on_function => return typed::<Stage>(value),
        (Owner::Op, Schedule::NAME) if on_module || function.is_kernel() => return typed::<Schedule>(value),
        (Owner::Op, "hat.remaining") if on_module => return expect(value.as_str().is_some(), "a pipeline"),
        (Owner::Op, "hat.interface") if on_module => return expect(value.as_dictionary().is_some(), "a dictionary"),
        (Owner::Op, "hat.message") if op.kind() == OpKind::Trap => return expect(value.as_str().is_some(), "a string"),
        (Owner::Param(_), "hat.name") if op.name() == "gpu.func" => {
            return expect(value.as_str().is_some(), "a string");
        }
        _ => {}
    }
    let formulas = || value.as_str()?.parse::<Formulas>().ok();
    require(on_function, || format!("`{name}` is no attribute of `{}`", op.name()))?;
    match (owner, name) {
        (Owner::Op, "hat.kernel") => expect(value.is_unit(), "without a value").and(kernel(function)),
        (Owner::Op, _) if !function.is_kernel() => Err(format!("`{name}` needs `hat.kernel`")),
        (Owner::Op, "hat.fast" | "hat.per_group" | "hat.whole_groups") => expect(value.is_unit(), "without a value"),
        (Owner::Op, "hat.axes") => {
            let axes = value.as_str().unwrap_or_default().parse::<Axes>();
            let keeps_launch = axes.map_err(|what| format!("`{name}` must be {what}"))?.keep_launch();
            let is_free = keeps_launch || op.str_attr("hat.grouping").is_some_and(|grouping| grouping != "observed");
            expect(is_free && op.attr("hat.fast").is_some(), "on a fast kernel whose grouping is free or padded")
        }
        (Owner::Op, "hat.specializations") => {
            expect(value.as_str().is_some_and(|text| text.parse::<Specializations>().is_ok()), "a list of formulas")
        }
        (Owner::Op, "hat.bounds") => expect(formulas().is_some_and(|sizes| sizes.0.len() == 3), "three formulas"),
        (Owner::Param(_), "hat.shape") => expect(formulas().is_some(), "a list of formulas"),
        (Owner::Op, "hat.prints") => {
            let is_format = |text: &Attribute| text.as_str().is_some_and(|text| Format::parse(&text).is_ok());
            expect(
                value.as_list().is_some_and(|all| !all.is_empty() && all.iter().all(is_format)),
                "a list of formats",
            )?;
            let (params, log) = (function.signature().0, op.ir().array_reference(op.ir().int(64), Space::Device));
            let has_room = op.int_attr("hat.once").is_none_or(|results| results < params.len() as i64);
            expect(params.last() == Some(&log) && has_room, &format!("on a kernel whose last parameter is a {log}"))
        }
        (Owner::Op, "hat.local_size") => {
            let size = sizes(3, i32::MAX.into()).ok_or(format!("`{name}` must be three positive sizes"))?;
            let total = size.iter().fold(1i64, |total, &size| total.saturating_mul(size));
            require(total <= MAX_GROUP.into(), || {
                format!("a group of {total} work-items is over the limit of {MAX_GROUP}")
            })?;
            let (depth, most) = (size[2], MAX_LOCAL_SIZE[2]);
            require(depth <= most.into(), || format!("a local size of {depth} in z is over the limit of {most}"))
        }
        (Owner::Op, "hat.group_shape") => expect(sizes(3, 1 << 20).is_some(), "three positive sizes"),
        (Owner::Op, "hat.width" | "hat.planned_width") => {
            let widths = sizes(2, 64).filter(|widths| widths.iter().all(|width| width.count_ones() == 1));
            expect(widths.is_some(), "two powers of two up to 64")
        }
        (Owner::Op, "hat.max_global") => expect(sizes(3, i64::MAX).is_some(), "three positive sizes"),
        (Owner::Op, "hat.groups_per_block") => expect(matches!(value.as_int(), Some(1..=64)), "from 1 to 64"),
        (Owner::Op, "hat.small_launch") => expect(matches!(value.as_int(), Some(1..)), "a number of work-items"),
        (Owner::Op, "hat.once") => {
            let params = function.signature().0.len() as i64;
            expect(value.as_int().is_some_and(|count| (0..=params).contains(&count)), "a number of parameters")
        }
        (Owner::Op, "hat.grouping") => one_of(name, value, &GROUPINGS.map(|(text, _)| text)),
        (Owner::Op, "hat.subgroups") => one_of(name, value, &SUBGROUPS.map(|(text, _)| text)),
        (Owner::Param(_), "hat.access") => one_of(name, value, &ACCESSES.map(|(text, _)| text)),
        (Owner::Param(_) | Owner::Result(_), "hat.name") => expect(value.as_str().is_some(), "a string"),
        (Owner::Param(_), "hat.max_length") => expect(matches!(value.as_int(), Some(0..)), "a length"),
        (Owner::Param(position), "hat.host_type") => host_type(value, function.signature().0[position]),
        (Owner::Result(position), "hat.host_type") => host_type(value, function.signature().1[position]),
        _ => Err(format!("`{name}` is no attribute of the hat dialect in this place")),
    }
}

fn typed<T: Typed>(value: Attribute) -> Verdict {
    require(T::of_attribute(value).is_some(), || format!("`{0}` must be a `#{0}<...>`", T::NAME))
}

fn one_of(name: &str, value: Attribute, choices: &[&str]) -> Verdict {
    require(value.as_str().is_some_and(|text| choices.contains(&&*text)), || {
        format!("`{name}` must be one of {choices:?}")
    })
}

fn host_type<'c>(value: Attribute<'c>, ty: Type<'c>) -> Verdict {
    let signless = |host: Type, ty: Type| match (host.kind(), ty.kind()) {
        (TypeKind::Unsigned(unsigned), TypeKind::Int(bits)) => unsigned == bits && bits > 1,
        _ => false,
    };
    require(value.as_type().is_some_and(|host| types::alike(host, ty, &signless)), || {
        format!("`hat.host_type` must be {ty}, with unsigned types for some of its integers")
    })
}

fn kernel(function: Function) -> Verdict {
    let (name, (params, results)) = (function.name(), function.signature());
    require(function.is_defined(), || format!("the kernel `{name}` has no body"))?;
    require(results.is_empty(), || format!("the kernel `{name}` cannot have results"))?;
    let once = function.0.attr("hat.once").is_some();
    // `hat-import-memrefs` judges memrefs.
    params.into_iter().enumerate().filter(|(_, ty)| !ty.is_memref()).try_for_each(|(position, ty)| {
        check_param_type(ty, once)
            .map_err(|why| format!("parameter `{}` of `{name}` {why}", function.param_name(position)))
    })
}

/// Checks that a host can supply a value of type `ty`. It can stand in for any memory of a function that runs `once`.
pub fn check_param_type(ty: Type, once: bool) -> Verdict {
    types::check(ty)?;
    let data = match ty.kind() {
        TypeKind::Ptr { element, .. } | TypeKind::Ref { element, .. } => vec![element],
        TypeKind::Buffer { header, element, .. } => vec![header, element],
        _ => vec![ty],
    };
    for data in data {
        require(!types::is_opaque(data) && !types::check(data)?, || {
            format!("has the type {ty}, which a host cannot supply")
        })?;
    }
    require(once || matches!(ty.space(), None | Some(Space::Device | Space::Constant)), || {
        "must refer to device or constant memory".into()
    })
}
