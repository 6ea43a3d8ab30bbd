//! Folds on the flat level that upstream's `canonicalize` does not know.

use crate::analysis::always;
use hat_dialect::{Builder, Function, If, Op, OpKind, Sign, Value};

/// Folds what the launch and the allocations decide, and the constants and branches that follow from it.
pub fn fold(function: Function) {
    for op in function.body().walk() {
        if !op.is_erased()
            && let Some(values) = folded(function, op)
        {
            op.replace(&values);
        }
    }
    function.0.erase_dead_code();
}

fn folded<'c>(function: Function<'c>, op: Op<'c>) -> Option<Vec<Value<'c>>> {
    use OpKind::*;
    let b = Builder::before(op);
    let maker = |position| op.operand(position).op().map(Op::kind);
    let value = match op.kind() {
        Deref if maker(0) == Some(Alloc) => return Some(Vec::new()),
        If => return branch(b, self::If(op)),
        Same if op.result().ty().is_bool() => match (maker(0)?, maker(1)?) {
            (Null, Null) => b.bool(true),
            (Alloc, Null) | (Null, Alloc) => b.bool(false),
            _ => return None,
        },
        Subscript if op.operand(0).as_unsigned()? < op.operand(1).as_unsigned()? => op.operand(0),
        Select => op.operand(if op.operand(0).as_int()? == 0 { 2 } else { 1 }),
        CmpI => b.bool(always(op.result())?),
        LocalSize => {
            b.index(function.as_kernel()?.fixed_local_size()?[op.keyword::<hat_dialect::Axis>() as usize].into())
        }
        Narrow | IndexCastUI => {
            op.operand(0).as_int().map(|_| b.resize(Sign::Unsigned, op.operand(0), op.result().ty()))?
        }
        IndexCast | InRange => {
            op.operand(0).as_int().map(|_| b.resize(Sign::Signed, op.operand(0), op.result().ty()))?
        }
        kind @ (AddI | SubI | MulI | XOrI | AndI | OrI) => {
            op.operand(0).as_int().and(op.operand(1).as_int())?;
            b.binary(kind, op.operand(0), op.operand(1))
        }
        _ => return None,
    };
    Some(vec![value])
}

fn branch<'c>(b: Builder<'c>, op: If<'c>) -> Option<Vec<Value<'c>>> {
    let taken = if op.condition().as_int()? == 0 { op.else_block() } else { Some(op.then_block()) };
    Some(taken.map(|block| b.take_block(block, &[])).unwrap_or_default())
}
