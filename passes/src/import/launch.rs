//! `hat-import-launch`: makes a function around one `scf.parallel` a kernel, whose launch is the loop's bounds.
//!
//! The last dimension is x, the one before it y, and all others together z. The code around the loop runs in every
//! work-item, so it may not touch memory. A parallel loop in a kernel becomes ordinary loops.

use crate::step::Step;
use hat_dialect::{Axis, Builder, Function, IntPredicate, Op, OpKind, Result, Sign, Value};
use hat_runtime::{Formula, Formulas, Input, Operator};
use std::ops::Range;

pub static PASS: Step = Step {
    name: "hat-import-launch",
    summary: "Make the parallel loop of a function its launch",
    run: |root, _| root.functions().into_iter().try_for_each(import),
    ..Step::PLAIN
};

/// These bound the launcher's work.
const MAX_FORMULA: usize = 300;
const MAX_OPS: usize = 100;

/// The lower bound, the upper bound and the step of each dimension.
fn dimensions(op: Op) -> Vec<[Value; 3]> {
    let count = op.block(0).arguments().len();
    (0..count).map(|dimension| [0, 1, 2].map(|list| op.operand(list * count + dimension))).collect()
}

fn import(function: Function) -> Result {
    let mut loops: Vec<_> = function.0.walk().into_iter().filter(|op| op.name() == "scf.parallel").collect();
    if let Some(op) = loops.iter().find(|op| !op.results().is_empty()) {
        return Err(op.error("a parallel loop that reduces cannot be imported; use an atomic, or an ordinary loop"));
    }
    if !function.is_kernel() && !loops.is_empty() {
        let outer = loops.remove(0);
        check_surroundings(function, outer, &loops)?;
        launch(function, outer)?;
    }
    loops.into_iter().for_each(run_in_turn);
    Ok(())
}

fn check_surroundings<'c>(function: Function<'c>, outer: Op<'c>, others: &[Op<'c>]) -> Result<'c> {
    const RULE: &str = "a function is one launch";
    if let Some(second) = others.iter().find(|&&other| !outer.contains(other)) {
        let error = second.error(format!("{RULE}, and this is a second one; give it a function of its own"));
        return Err(error.note(outer.location(), "the first is here"));
    }
    if outer.parent() != Some(function.0) || function.0.blocks().len() > 1 {
        return Err(outer.error(format!("{RULE}, so this cannot be under a branch or in a loop")));
    }
    if !function.signature().1.is_empty() {
        return Err(function.body().terminator().error(format!("{RULE}, and a launch returns nothing")));
    }
    let may_repeat = |op: &Op| {
        use OpKind::*;
        op.is_pure() || matches!(op.kind(), If | Yield | Return | Subscript | Trap | Assert | Div | Rem)
    };
    let mut around = function.body().ops().into_iter().filter(|&op| op != outer).flat_map(Op::walk);
    match around.find(|op| !may_repeat(op)) {
        Some(op) => Err(op.error(format!("{RULE}, so only arithmetic and views may lie outside its parallel part"))),
        None => Ok(()),
    }
}

fn launch<'c>(function: Function<'c>, op: Op<'c>) -> Result<'c> {
    let (b, ir, dimensions) = (Builder::before(op), op.ir(), dimensions(op));
    let unknown =
        || op.error("these bounds are the launch, so they must follow simply from sizes and integer arguments");
    let mut sizes = vec![Formula::from(1); 3];
    let (mut ids, mut rest) = (Vec::new(), b.geometry(OpKind::GlobalId, Axis::Z));
    for (from_last, &[lower, upper, step]) in dimensions.iter().rev().enumerate() {
        let [first, end, stride] = [lower, upper, step].map(|value| formula(value, &mut (0..MAX_OPS)));
        let (span, stride) = (end.ok_or_else(unknown)? - first.ok_or_else(unknown)?, stride.ok_or_else(unknown)?);
        let count = (span.with(Operator::Max, 0) + (stride.clone() - 1)).with(Operator::Div, stride);
        let size = &mut sizes[from_last.min(2)];
        *size = Some(size.clone() * count).filter(|size| size.size() <= MAX_FORMULA).ok_or_else(unknown)?;
        let id = match from_last {
            0 => b.geometry(OpKind::GlobalId, Axis::X),
            1 => b.geometry(OpKind::GlobalId, Axis::Y),
            _ if from_last + 1 == dimensions.len() => rest,
            _ => {
                let count = b.quotient(Sign::Unsigned, b.add(b.sub(upper, lower), b.add_int(step, -1)), step);
                let digit = b.remainder(Sign::Unsigned, rest, count);
                rest = b.quotient(Sign::Unsigned, rest, count);
                digit
            }
        };
        ids.insert(0, b.add(lower, b.mul(id, step)));
    }
    b.take_block(op.block(0), &ids);
    op.erase();
    function.0.erase_dead_code();
    function.0.set_attr("hat.kernel", ir.unit_attr());
    function.0.set_attr("hat.bounds", ir.str_attr(&Formulas(sizes).to_string()));
    Ok(())
}

fn run_in_turn(op: Op) {
    let (mut b, mut ids) = (Builder::before(op), Vec::new());
    for bounds in dimensions(op) {
        let counted = b.open_for(Sign::Signed, bounds, &[]);
        ids.push(counted.counter());
        b = Builder::before(b.inside(counted.body()).op(OpKind::Yield, &[], &[], &[]));
    }
    b.take_block(op.block(0), &ids);
    op.erase();
}

/// A signed integer as the launcher can compute it. Each op takes one of the steps.
fn formula(value: Value, steps: &mut Range<usize>) -> Option<Formula> {
    use {OpKind::*, Operator::*};
    let Some(op) = value.op() else {
        let bytes = value.ty().bits().filter(|bits| bits % 8 == 0)? as usize / 8;
        return Some(Input::Integer { position: value.position(), offset: 0, bytes }.into());
    };
    steps.next()?;
    let operands = op.operands().into_iter().map(|operand| formula(operand, steps)).collect::<Option<Vec<_>>>()?;
    let operand = |position: usize| operands.get(position).cloned();
    let binary = |operator| Some(operand(0)?.with(operator, operand(1)?));
    let found = match op.kind() {
        Constant if !value.ty().is_bool() => value.as_int()?.into(),
        IndexCast | ExtSI => operand(0)?,
        AddI => binary(Add)?,
        SubI => binary(Sub)?,
        MulI => binary(Mul)?,
        DivSI => binary(Operator::Div)?,
        RemSI => binary(Operator::Rem)?,
        MinSI => binary(Operator::Min)?,
        MaxSI => binary(Operator::Max)?,
        CeilDivSI | FloorDivSI => {
            let (a, b) = (operand(0)?, operand(1)?);
            let rest = a.clone().with(Operator::Rem, b.clone()) * b.clone();
            let quotient = a.with(Operator::Div, b);
            if op.kind() == CeilDivSI { quotient + Formula::from(1).at_most(rest) } else { quotient - rest.at_most(-1) }
        }
        CmpI => match (op.keyword(), operand(0)?, operand(1)?) {
            (IntPredicate::Sle, a, b) | (IntPredicate::Sge, b, a) => a.at_most(b),
            (IntPredicate::Slt, a, b) | (IntPredicate::Sgt, b, a) => (a + 1).at_most(b),
            _ => return None,
        },
        Select => {
            let holds = operand(0)?;
            holds.clone() * operand(1)? + (Formula::from(1) - holds) * operand(2)?
        }
        _ => return None,
    };
    (found.size() <= MAX_FORMULA).then_some(found)
}
