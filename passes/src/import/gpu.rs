//! `hat-import-gpu`: makes the kernels of each `gpu.module` ours, and drops the host's code around them.
//!
//! Ids, barriers, shuffles, reductions over a subgroup and `gpu.printf` become `hat` ops, and attributions become
//! `memref.alloca`. A subgroup has 32 lanes on every target. A name that two modules have gets a number in the second.

use crate::step::Step;
use hat_dialect::{
    Attribute, Axis, Builder, Function, IntPredicate, Keyword, Op, OpKind, OpSpec, Result, Sign, SubgroupKind, Value,
};
use hat_runtime::SUBGROUP;
use rustc_hash::{FxHashMap, FxHashSet};

pub static PASS: Step = Step {
    name: "hat-import-gpu",
    summary: "Turn the kernels and ops of the gpu dialect into ours",
    run: |root, _| run(root),
    ..Step::PLAIN
};

fn run(root: Op) -> Result {
    let modules: Vec<_> = root.walk().into_iter().filter(|op| op.name() == "gpu.module").collect();
    if root.kind() == OpKind::Module && !modules.is_empty() {
        let (host, mut taken) = (root.block(0).ops(), FxHashSet::default());
        modules.into_iter().for_each(|module| hoist(module, Builder::at_end(root.block(0)), &mut taken));
        host.into_iter().for_each(Op::erase);
        root.remove_attr("gpu.container_module");
    }
    for op in root.walk().into_iter().filter(|op| op.name().starts_with("gpu.")) {
        op.replace(&convert(op)?);
    }
    Ok(())
}

/// Moves the functions of a module out, under names that are not taken.
fn hoist<'c>(module: Op<'c>, b: Builder<'c>, taken: &mut FxHashSet<String>) {
    let (ir, mut names, mut functions) = (module.ir(), FxHashMap::default(), Vec::new());
    for op in module.block(0).ops().into_iter().filter(|op| op.kind() == OpKind::Func || op.name() == "gpu.func") {
        let old = Function(op).name();
        let mut candidates = [old.to_string()].into_iter().chain((0u64..).map(|number| format!("{old}_{number}")));
        let new = candidates.find(|name| !taken.contains(name)).expect("there are more numbers than functions");
        let function = if op.kind() == OpKind::Func { Function(op) } else { convert_function(op) };
        function.0.set_attr("sym_name", ir.str_attr(&new));
        if !function.is_kernel() {
            function.0.set_attr("sym_visibility", ir.str_attr("private"));
        }
        b.take(function.0);
        names.insert(old, ir.symbol_attr(&new));
        taken.insert(new);
        functions.push(function);
    }
    for call in functions.into_iter().flat_map(|function| function.0.find(OpKind::Call)) {
        if let Some(&name) = call.str_attr("callee").and_then(|callee| names.get(&callee)) {
            call.set_attr("callee", name);
        }
    }
}

fn convert_function(op: Op) -> Function {
    let (ir, (params, results), blocks) = (op.ir(), Function(op).signature(), op.blocks());
    let function = Builder::before(op).function(&Function(op).name(), &params, &results);
    let b = Builder::at_end(function.body());
    for (position, old) in blocks[0].arguments().into_iter().enumerate() {
        let segments = [("operandSegmentSizes", ir.i32s_attr(&[0, 0]))];
        let alloca = OpSpec { name: "memref.alloca", results: &[old.ty()], attributes: &segments, ..OpSpec::default() };
        old.replace_uses(function.params().get(position).copied().unwrap_or_else(|| {
            ir.load_dialect("memref");
            b.at(old.location()).create(alloca).result()
        }));
    }
    blocks[0].ops().into_iter().for_each(|inner| b.take(inner));
    blocks[1..].iter().for_each(|block| block.move_into(function.0));
    for position in 0..params.len() {
        if let Some(name) = Function(op).param_attr(position, "hat.name") {
            function.set_param_attr(position, "hat.name", name);
        }
    }
    if op.attr("gpu.kernel").or(op.attr("kernel")).is_some() {
        function.0.set_attr("hat.kernel", ir.unit_attr());
        op.attr("known_block_size").into_iter().for_each(|size| function.0.set_attr("hat.local_size", size));
    }
    function
}

/// The case of one of upstream's enums, as in `#gpu<dim x>`.
fn case(attribute: Option<Attribute>) -> String {
    let text = attribute.map(|attribute| attribute.to_string()).unwrap_or_default();
    text.trim_end_matches('>').rsplit([' ', '<']).next().unwrap_or_default().to_owned()
}

fn convert<'c>(op: Op<'c>) -> Result<'c, Vec<Value<'c>>> {
    let (b, size) = (Builder::before(op), i64::from(SUBGROUP));
    let axis = Axis::ALL.iter().copied().find(|axis| axis.to_string() == case(op.attr("dimension")));
    let geometry = |kind| b.geometry(kind, axis.unwrap_or(Axis::X));
    let effect = |kind, attributes: &[_]| Ok(b.op(kind, &op.operands(), &[], attributes).results());
    Ok(vec![match &*op.name() {
        "gpu.thread_id" => geometry(OpKind::LocalId),
        "gpu.block_id" => geometry(OpKind::GroupId),
        "gpu.block_dim" => geometry(OpKind::LocalSize),
        "gpu.grid_dim" => geometry(OpKind::NumGroups),
        "gpu.global_id" => geometry(OpKind::GlobalId),
        "gpu.lane_id" => b.lane_id(),
        "gpu.subgroup_id" => b.value(OpKind::SubgroupId, &[], b.ir().index()),
        "gpu.subgroup_size" => b.index(size),
        "gpu.num_subgroups" => {
            let items = Axis::ALL.iter().fold(b.index(1), |all, &axis| b.mul(all, b.geometry(OpKind::LocalSize, axis)));
            b.quotient(Sign::Unsigned, b.add_int(items, size - 1), b.index(size))
        }
        "gpu.subgroup_reduce" => reduce(op)?,
        "gpu.shuffle" => return shuffle(op),
        "gpu.barrier" => return effect(OpKind::Barrier, &[]),
        "gpu.return" => return effect(OpKind::Return, &[]),
        "gpu.printf" => return effect(OpKind::Print, op.attr("format").map(|format| ("format", format)).as_slice()),
        "gpu.launch" => return Err(op.error("`gpu.launch` cannot be imported; run `gpu-kernel-outlining` first")),
        name => return Err(op.error(format!("`{name}` cannot be imported"))),
    }])
}

fn number<'c>(op: Op<'c>) -> Result<'c, Value<'c>> {
    let (value, ty) = (op.operand(0), op.operand(0).ty());
    let refusal = || op.error(format!("`{}` cannot be imported for {ty}, only for scalar numbers", op.name()));
    (ty.is_scalar() && !ty.is_bool()).then_some(value).ok_or_else(refusal)
}

/// A lane whose source is not below the width keeps its own value.
fn shuffle<'c>(op: Op<'c>) -> Result<'c, Vec<Value<'c>>> {
    let (b, value, offset, width) = (Builder::before(op), number(op)?, op.operand(1), op.operand(2));
    let (mode, size) = (case(op.attr("mode")), u64::from(SUBGROUP));
    let is_whole = width.as_unsigned() == Some(size) && offset.as_unsigned().is_some_and(|offset| offset < size);
    if is_whole && matches!(&*mode, "xor" | "idx") {
        let kind = if mode == "xor" { SubgroupKind::ReadXor } else { SubgroupKind::Read };
        return Ok(vec![b.subgroup(kind, value, Some(offset)), b.bool(true)]);
    }
    let own = b.resize(Sign::Unsigned, b.lane_id(), offset.ty());
    let source = match &*mode {
        "xor" => b.xor(own, offset),
        "up" => b.sub(own, offset),
        "down" => b.add(own, offset),
        _ => offset,
    };
    let is_valid = b.cmp(IntPredicate::Ult, source, b.min(Sign::Unsigned, width, b.int(width.ty(), size as i64)));
    Ok(vec![b.subgroup(SubgroupKind::Read, value, Some(b.select(is_valid, source, own))), is_valid])
}

fn reduce<'c>(op: Op<'c>) -> Result<'c, Value<'c>> {
    use SubgroupKind::*;
    if op.int_attr("cluster_size").is_some_and(|size| size != i64::from(SUBGROUP)) {
        return Err(op.error("a reduction over clusters cannot be imported; use `gpu.shuffle`"));
    }
    let kind = match &*case(op.attr("op")) {
        "add" => Add,
        "mul" => Mul,
        "minsi" => SMin,
        "maxsi" => SMax,
        "minui" => UMin,
        "maxui" => UMax,
        "minnumf" => Min,
        "maxnumf" => Max,
        "and" => And,
        "or" => Or,
        "xor" => Xor,
        other => return Err(op.error(format!("a reduction with `{other}` cannot be imported"))),
    };
    Ok(Builder::before(op).subgroup(kind, number(op)?, None))
}
