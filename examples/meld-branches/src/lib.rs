//! `meld-branches`: where work-items part at a branch, a warp or a vector runs both sides. If the sides are alike, each
//! pair of like ops can run once instead, on selected operands.
#![forbid(unsafe_code)]

mod add_or_sub;
mod align;

pub use add_or_sub::AddOrSub;

use align::{Slot, align, are_opposite, weight};
use hat::analysis::Uniformity;
use hat::ir::{Builder, Mapping, Op, OpKind, Options, Pass, Pattern, Result, Value, apply_patterns, count};

/// The pass's name and entry function.
pub static PASS: Pass =
    Pass { name: "meld-branches", summary: "Run the like ops of a divergent branch's sides once", options: &[], run };

/// Marks the branches that work-items may take differently. An analysis goes stale as patterns fire; a mark does not.
const DIVERGENT: &str = "meld.divergent";
/// Aligning takes the product of the two lengths.
const MAX_OPS: usize = 200;

fn run<'c>(root: Op<'c>, _: &Options) -> Result<'c> {
    for function in hat::level::checked_functions(root)? {
        let uniformity = Uniformity::new(function);
        for branch in function.0.find(OpKind::If).into_iter().filter(|op| !uniformity.is_uniform(op.operand(0))) {
            branch.set_attr(DIVERGENT, root.ir().unit_attr());
        }
        apply_patterns(function.0, &[Pattern::new("melded branches", meld)])?;
        function.0.find(OpKind::If).into_iter().for_each(|branch| branch.remove_attr(DIVERGENT));
    }
    Ok(())
}

fn meld(branch: Op) -> Result<bool> {
    let sides: Vec<_> = branch.blocks().into_iter().map(|side| side.body()).collect();
    let [first, second] = &sides[..] else { return Ok(false) };
    if branch.attr(DIVERGENT).is_none() || first.len().max(second.len()) > MAX_OPS {
        return Ok(false);
    }
    let slots = align(first, second);
    if !slots.iter().all(is_safe) || gain(&slots) <= 0 {
        return Ok(false);
    }
    branch.remark("the sides of this branch are melded");
    let (b, condition, mut copies) = (Builder::before(branch), branch.operand(0), Mapping::default());
    for slot in slots {
        match slot {
            [Some(x), Some(y)] => {
                let b = b.at(x.location());
                let both = join(b, condition, [x, y], &select(b, condition, [x, y], &copies));
                [x, y].into_iter().for_each(|op| copies.set_all(&op.results(), &both.results()));
                count("melded ops", 1);
            }
            [Some(op), None] | [None, Some(op)] => {
                let copy = b.copy(op, &mut copies);
                if op.kind() == OpKind::Check {
                    let b = Builder::before(copy);
                    let is_idle = if slot[0].is_some() { b.not(condition) } else { condition };
                    copy.set_operand(0, b.or(copy.operand(0), is_idle));
                }
            }
            [None, None] => {}
        }
    }
    branch.replace(&select(b, condition, [0, 1].map(|side| branch.block(side).terminator()), &copies));
    Ok(true)
}

/// An op without a partner runs for all work-items, so it must be harmless. A check is made to hold on the other side.
fn is_safe(slot: &Slot) -> bool {
    let is_paired = slot.iter().all(Option::is_some);
    slot.iter().flatten().all(|op| match op.kind() {
        OpKind::Read | OpKind::Write => is_paired,
        kind => kind == OpKind::Check || op.is_pure(),
    })
}

/// What the pairs save, less a select for each operand in which they differ.
fn gain<'c>(slots: &[Slot<'c>]) -> i32 {
    let pairs: Vec<_> = slots.iter().filter_map(|&[x, y]| x.zip(y)).collect();
    let differ =
        |(x, y): &(Value<'c>, Value<'c>)| x != y && !pairs.iter().any(|&(a, b)| (x.op(), y.op()) == (Some(a), Some(b)));
    let selects = |(x, y): (Op<'c>, Op<'c>)| x.operands().into_iter().zip(y.operands()).filter(differ).count() as i32;
    pairs.iter().map(|&pair| weight(pair.0) - selects(pair)).sum()
}

/// For each operand of two ops, that of the side which the work-item takes.
fn select<'c>(b: Builder<'c>, condition: Value<'c>, [x, y]: [Op<'c>; 2], copies: &Mapping<'c>) -> Vec<Value<'c>> {
    let operands = x.operands().into_iter().zip(y.operands());
    operands.map(|(x, y)| b.select(condition, copies.get(x), copies.get(y))).collect()
}

fn join<'c>(b: Builder<'c>, condition: Value<'c>, [x, y]: [Op<'c>; 2], operands: &[Value<'c>]) -> Op<'c> {
    if !are_opposite(x, y) {
        return b.like(x, operands, &x.result_types());
    }
    let adds = if x.kind() == OpKind::AddF { condition } else { b.not(condition) };
    b.custom(&AddOrSub, &[&[adds], operands].concat(), &x.result_types(), &[])
}
