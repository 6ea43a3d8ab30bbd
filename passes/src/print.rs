//! The passes that print analyses. Each gives one remark for each function: its text, with the facts as attributes.

use crate::analysis::axes::{Symbols, independent};
use crate::analysis::contractions::Factor;
use crate::analysis::folds::Fold;
use crate::analysis::stage::work_item_functions;
use crate::analysis::{Ranges, Step, Uniformity};
use crate::step::Step as Pass;
use hat_dialect::{Axis, Builder, Entry, For, Function, Keyword, Mapping, Op, OpKind, Result, Stage, Value};

pub static PASSES: [&Pass; 5] = [
    &Pass {
        name: "hat-print-uniformity",
        summary: "Show how each value changes along x, y and z: 0, a stride, or ? for in any way",
        run: |root, _| root.functions().into_iter().try_for_each(uniformity),
        ..Pass::PLAIN
    },
    &Pass {
        name: "hat-print-ranges",
        summary: "Show the bounds of each integer, read as unsigned, and the checks that cannot fail",
        run: |root, _| root.functions().into_iter().try_for_each(ranges),
        ..Pass::PLAIN
    },
    &Pass {
        name: "hat-print-folds",
        summary: "Show the part that each op has in its loop: the term, the chain from one iteration to the next, or the tail",
        needs: Stage::Checked,
        asks: true,
        run: |root, _| work_item_functions(root).into_iter().try_for_each(folds),
        ..Pass::PLAIN
    },
    &Pass {
        name: "hat-print-contractions",
        summary: "Show which work-items share each read of a loop, and which reads make their loop a contraction",
        needs: Stage::Checked,
        asks: true,
        run: |root, _| work_item_functions(root).into_iter().try_for_each(contractions),
        ..Pass::PLAIN
    },
    &Pass {
        name: "hat-print-dependences",
        summary: "Show for each outer loop what a launch needs for its iterations to be independent, or why they are not",
        needs: Stage::Checked,
        asks: true,
        run: |root, _| root.kernels().into_iter().try_for_each(dependences),
        ..Pass::PLAIN
    },
];

fn folds(function: Function) -> Result {
    let folds: Vec<_> = function.0.find(OpKind::For).into_iter().map(|op| Fold::new(For(op))).collect();
    show(function, "folds", |op| Some(format!("{:?}", folds.iter().find_map(|fold| fold.role(op))?).to_lowercase()))
}

fn contractions(function: Function) -> Result {
    let shapes = Uniformity::of_flat(function);
    show(function, "contractions", |op| {
        let factor = Factor::of(op, &shapes)?;
        let role = if factor.contracts(&shapes) { ", contracts" } else { "" };
        Some(format!("shared by {:?}{role}", factor.sharers).to_lowercase())
    })
}

fn dependences(entry: Entry) -> Result {
    show(entry.0, "dependences", |op| {
        let is_outer = op.kind() == OpKind::For && op.ancestors().skip(1).all(|outer| !outer.kind().is_loop());
        let mut symbols = is_outer.then(Symbols::new)?;
        Some(match independent(entry, &[For(op)], &mut symbols) {
            Ok(()) => symbols.needs.iter().fold("none".to_owned(), |text, need| format!("{text}; needs {need}")),
            Err((_, why)) => why.to_owned(),
        })
    })
}

fn uniformity(function: Function) -> Result {
    let shapes = Uniformity::try_new(function)?;
    show(function, "uniformity", |op| {
        each_value(op, |value| {
            let steps = Axis::ALL.iter().map(|&axis| shapes.shape(value).along(axis)).map(Step::stride);
            Some(
                steps
                    .map(|step| step.map_or("?".to_owned(), |stride| stride.to_string()))
                    .collect::<Vec<_>>()
                    .join(" "),
            )
        })
    })
}

fn ranges(function: Function) -> Result {
    let ranges = Ranges::new(function);
    show(function, "ranges", |op| match op.kind() {
        OpKind::Check => ranges.is_proven(op).then(|| "proven".to_owned()),
        _ => each_value(op, |value| {
            value.ty().is_integer().then(|| format!("{}..={}", ranges.of(value).min, ranges.of(value).max))
        }),
    })
}

/// The facts on the arguments of an op's first block, and then on its results.
fn each_value<'c>(op: Op<'c>, fact: impl Fn(Value<'c>) -> Option<String>) -> Option<String> {
    let arguments = op.blocks().first().map(|block| block.arguments()).unwrap_or_default();
    let facts: Vec<_> = arguments.into_iter().chain(op.results()).filter_map(fact).collect();
    (!facts.is_empty()).then(|| facts.join(", "))
}

fn show<'c>(function: Function<'c>, name: &str, fact: impl Fn(Op<'c>) -> Option<String>) -> Result<'c> {
    let ir = function.0.ir();
    let module = ir.parse_module("module {}", "copy").expect("an empty module parses");
    let copy = Builder::at_end(module.block(0)).copy(function.0, &mut Mapping::default());
    for (op, twin) in function.0.walk().into_iter().zip(copy.walk()).skip(1) {
        fact(op).into_iter().for_each(|text| twin.set_attr(name, ir.str_attr(&text)));
    }
    function.0.report(format!("the {name} of `{}`:\n{}", function.name(), copy.to_local_text()));
    Ok(())
}
