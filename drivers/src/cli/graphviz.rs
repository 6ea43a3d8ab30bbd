//! `hat compile --emit call-graph`.

use hat_dialect::{Function, Op, OpKind, Result};
use hat_passes::analysis::CallGraph;
use std::collections::{BTreeMap, HashMap};

/// The functions of a module and their calls, in Graphviz's language. Kernels are boxes, and declarations are dashed.
pub(super) fn call_graph(module: Op) -> Result<String> {
    let functions = module.block(0).ops().into_iter().filter(|op| op.kind() == OpKind::Func).map(Function);
    let (mut lines, mut numbers) = (String::new(), HashMap::new());
    for (number, function) in functions.enumerate() {
        numbers.insert(function, number);
        let style = match function {
            _ if function.is_kernel() => ", shape=box",
            _ if !function.is_defined() => ", style=dashed",
            _ => "",
        };
        lines += &format!("  f{number} [label=\"{}\"{style}];\n", escape(&function.name()));
    }
    let mut calls = BTreeMap::new();
    for (_, caller, callee) in CallGraph::new(module)?.calls() {
        *calls.entry((numbers[&caller], numbers[&callee])).or_insert(0) += 1;
    }
    for ((caller, callee), count) in calls {
        let label = if count > 1 { format!(" [label=\"{count} calls\"]") } else { String::new() };
        lines += &format!("  f{caller} -> f{callee}{label};\n");
    }
    Ok(format!("digraph calls {{\n{lines}}}\n"))
}

/// Graphviz reads both backslash escapes and HTML entities in a label.
fn escape(name: &str) -> String {
    name.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, "\u{fffd}")
}
