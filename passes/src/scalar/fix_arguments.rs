//! `hat-fix-arguments`: makes constants of integer arguments whose values are known.
//!
//! A launch whose arguments make a loop short, such as the radius of a filter, gets code of its own. The loop can then
//! be written out. So does a matrix product with a single row, which is then a product with a vector. The values become
//! conditions of the launch, so the code cannot run with others.

use crate::analysis::axes::{may_assume, may_change};
use crate::analysis::stage::work_item_kernels;
use crate::rewrite::simplify;
use crate::step::{Job, Step, given};
use hat_dialect::{Axis, Builder, Entry, Op, OpKind, PassOption, Result, Stage};
use hat_runtime::{Formula, Input, Specializations};

pub static PASS: Step = Step {
    name: "hat-fix-arguments",
    summary: "Make constants of the integer arguments of one launch",
    options: &[
        PassOption { name: "values", default: "", help: "Positions of parameters and their values, as in 2:16,4:-1" },
        PassOption { name: "one-row", default: "false", help: "The global size along y is 1" },
    ],
    needs: Stage::Flat,
    run,
    ..Step::PLAIN
};

/// The pass with its option.
pub fn with_values(values: &[(usize, i64)]) -> String {
    let arguments = values.iter().filter(|&&fixed| fixed != Specializations::ONE_ROW);
    let pairs: Vec<_> = arguments.map(|(position, value)| format!("{position}:{value}")).collect();
    let options = [
        (!pairs.is_empty()).then(|| format!("values={}", pairs.join(","))),
        (pairs.len() < values.len()).then(|| "one-row".to_owned()),
    ];
    format!("{}{{{}}}", PASS.name, options.into_iter().flatten().collect::<Vec<_>>().join(" "))
}

fn fix_row(entry: Entry) {
    let b = Builder::at_start(entry.0.body());
    for (kind, value) in [(OpKind::GlobalId, 0), (OpKind::GlobalSize, 1)] {
        let along_y = entry.op().find(kind).into_iter().filter(|op| op.keyword::<Axis>() == Axis::Y);
        along_y.for_each(|op| op.result().replace_uses(b.index(value)));
    }
    entry.assume(vec![Formula::from(Input::Size(1)).at_most(1)]);
    entry.op().remark("this code is for launches with one row");
    simplify::fold(entry.0);
    entry.op().erase_dead_code();
}

fn run<'c>(root: Op<'c>, job: &Job) -> Result<'c> {
    if job.options.get("one-row", root)? {
        work_item_kernels(root).into_iter().filter(|&entry| may_change(entry)).for_each(fix_row);
    }
    let Some(text) = given(job.options, "values") else { return Ok(()) };
    let read = |pair: &str| pair.split_once(':').and_then(|(at, value)| at.parse().ok().zip(value.parse().ok()));
    let values: Option<Vec<(usize, i64)>> = text.split(',').map(read).collect();
    let values = values.ok_or_else(|| root.error(format!("`values` must be as in 2:16,4:-1, not `{text}`")))?;
    for entry in work_item_kernels(root).into_iter().filter(|&entry| may_assume(entry)) {
        for &(position, value) in &values {
            let (b, params) = (Builder::at_start(entry.0.body()), entry.0.params());
            let param = params.get(position).filter(|param| param.ty().is_integer() && !param.ty().is_bool());
            let fitting =
                param.map(|&param| (param, b.int(param.ty(), value))).filter(|it| it.1.as_int() == Some(value));
            let Some((param, constant)) = fitting else {
                return Err(entry.op().error(format!("parameter {position} is no integer that can be {value}")));
            };
            param.replace_uses(constant);
            let argument = Formula::from(Input::Integer { position, offset: 0, bytes: param.ty().size() as usize });
            entry.assume(vec![argument.clone().at_most(value), Formula::from(value).at_most(argument)]);
            entry
                .op()
                .remark(format!("this code is for launches in which `{}` is {value}", entry.0.param_name(position)));
        }
        simplify::fold(entry.0);
    }
    Ok(())
}
