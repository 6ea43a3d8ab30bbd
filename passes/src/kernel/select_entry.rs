//! `hat-select-entry`: keeps one kernel and what it calls, and adds its options to the module's configuration.
//!
//! A plain function gets a kernel around it that runs once and stores the results through extra parameters.

use crate::analysis::CallGraph;
use crate::rewrite::configure::Request;
use crate::step::{ARCH, Job, SCHEDULE, Step, given};
use hat_dialect::{Attribute, Builder, Entry, Function, Op, OpKind, PassOption, Result, Space};
use hat_runtime::Variant;

pub static PASS: Step = Step {
    name: "hat-select-entry",
    summary: "Keep one kernel and its callees, or wrap a plain function in a kernel",
    options: &[
        PassOption { name: "name", default: "", help: "The function; needed if there are several" },
        PassOption { name: "fast", default: "false", help: "Assume distinct buffers and sizes below 2^31 - 2^20" },
        PassOption { name: "explain", default: "false", help: "Let later passes report their decisions as remarks" },
        ARCH,
        PassOption { name: "unchecked", default: "false", help: "Drop the index, null and divisor checks" },
        PassOption { name: "contract", default: "false", help: "Allow fused multiply-add" },
        PassOption {
            name: "tensor",
            default: "false",
            help: "Allow that, and matrix units for products of f16 or bf16",
        },
        SCHEDULE,
    ],
    run,
    ..Step::PLAIN
};

fn run<'c>(root: Op<'c>, job: &Job) -> Result<'c> {
    let graph = CallGraph::new(root)?;
    let request = Request {
        arch: given(job.options, ARCH.name),
        variant: job.options.get::<bool>("fast", root)?.then_some(Variant::Fast),
        unchecked: job.options.get("unchecked", root)?,
        contract_fp: job.options.get("contract", root)?,
        tensor_fp: job.options.get("tensor", root)?,
        schedule: job.request.clone(),
        ..Request::default()
    };
    // The variant alone needs no configuration: it is part of the kernel's interface.
    if request != (Request { variant: request.variant, ..Request::default() }) {
        request.record(root)?;
    }
    let name = given(job.options, "name").or_else(|| job.config.entry.clone());
    let chosen = choose(root, &name.unwrap_or_default())?;
    graph.bottom_up()?;
    let needed = graph.reachable(chosen);
    for op in root.block(0).ops() {
        if !needed.contains(&Function(op)) {
            op.erase();
        } else if op != chosen.0 {
            make_helper(Function(op))?;
        }
    }
    let entry = chosen.as_kernel().map_or_else(|| wrap(chosen), Ok)?;
    entry.op().remove_attr("sym_visibility");
    entry.set_grouping(entry.grouping());
    if root.config().map(|config| config.variant).or(request.variant) == Some(Variant::Fast) {
        entry.set_fast();
    }
    if job.options.get("explain", root)? {
        root.set_attr("hat.explain", root.ir().unit_attr());
    }
    Ok(())
}

fn choose<'c>(root: Op<'c>, name: &str) -> Result<'c, Function<'c>> {
    let functions: Vec<_> = root.functions().into_iter().filter(|function| function.0.parent() == Some(root)).collect();
    let those = |test: fn(Function<'c>) -> bool| functions.iter().copied().filter(|&f| test(f)).collect::<Vec<_>>();
    let list =
        |functions: &[Function]| functions.iter().map(|f| format!("`{}`", f.name())).collect::<Vec<_>>().join(", ");
    let (kernels, public) = (those(Function::is_kernel), those(Function::is_public));
    if !name.is_empty() {
        let known = if public.is_empty() { String::new() } else { format!("; the entries are {}", list(&public)) };
        let found = functions.iter().find(|function| function.name() == name);
        return found.copied().ok_or_else(|| root.error(format!("there is no function named `{name}`{known}")));
    }
    match &[kernels, public, functions.clone()]
        .into_iter()
        .find(|candidates| !candidates.is_empty())
        .unwrap_or_default()[..]
    {
        [] => Err(root.error("there is no kernel or function to run")),
        [only] => Ok(*only),
        several => Err(root.error(format!("choose one of several entries with --entry: {}", list(several)))),
    }
}

fn make_helper(function: Function) -> Result {
    if function.is_kernel() {
        return Err(function.0.error(format!("`{}` is a kernel, so it cannot be called", function.name())));
    }
    function.0.set_attr("sym_visibility", function.0.ir().str_attr("private"));
    Ok(())
}

fn wrap(function: Function) -> Result<Entry> {
    function.check_callable()?;
    let (ir, name) = (function.0.ir(), function.name());
    let (params, results) = function.signature();
    let siblings = function.0.parent().map(Op::functions).unwrap_or_default();
    let mut inner = format!("{name}.body");
    while siblings.iter().any(|other| other.name() == inner) {
        inner.push('_');
    }
    function.0.set_attr("sym_name", ir.str_attr(&inner));
    make_helper(function)?;

    let outputs = results.iter().map(|ty| ty.pointer(Space::Device));
    let kernel =
        Builder::after(function.0).function(&name, &params.iter().copied().chain(outputs).collect::<Vec<_>>(), &[]);
    kernel.0.set_attr("hat.kernel", ir.unit_attr());
    kernel.0.set_attr("hat.once", ir.i64_attr(results.len() as i64));
    for position in 0..params.len() {
        for attribute in ["hat.name", "hat.host_type", "hat.shape"] {
            if let Some(value) = function.param_attr(position, attribute) {
                kernel.set_param_attr(position, attribute, value);
            }
        }
    }
    let (b, values) = (Builder::at_end(kernel.body()), kernel.params());
    for (position, result) in b.call(function, &values[..params.len()]).into_iter().enumerate() {
        let output = params.len() + position;
        b.store(result, values[output]);
        kernel.set_param_attr(output, "hat.name", ir.str_attr(&format!("return.{position}")));
        if let Some(host) = function.result_attr(position, "hat.host_type").and_then(Attribute::as_type) {
            kernel.set_param_attr(output, "hat.host_type", ir.type_attr(host.pointer(Space::Device)));
        }
    }
    b.op(OpKind::Return, &[], &[], &[]);
    Ok(Entry(kernel))
}
