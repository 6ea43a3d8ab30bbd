//! Values that constants, allocations or the launch decide.

use super::replace;
use crate::analysis::{always, evaluate};
use hat_dialect::{Axis, Builder, Op, OpKind, Value};

pub fn value(op: Op) -> bool {
    replace(op, known(op))
}

/// An allocation is never null.
pub fn dereference(op: Op) -> bool {
    let is_safe = op.kind() == OpKind::Deref && op.operand(0).defined_by(OpKind::Alloc).is_some();
    is_safe.then(|| op.erase()).is_some()
}

fn known(op: Op) -> Option<Value> {
    use OpKind::*;
    let b = Builder::before(op);
    let maker = |position| op.operand(position).op().map(Op::kind);
    Some(match op.kind() {
        Same if op.result().ty().is_bool() => match (maker(0)?, maker(1)?) {
            (Null, Null) => b.bool(true),
            (Alloc, Null) | (Null, Alloc) => b.bool(false),
            _ => return None,
        },
        Subscript if op.operand(0).as_unsigned()? < op.operand(1).as_unsigned()? => op.operand(0),
        Select => op.operand(if op.operand(0).as_int()? == 0 { 2 } else { 1 }),
        CmpI if let Some(holds) = always(op.result()) => b.bool(holds),
        LocalSize => b.index(op.function()?.as_kernel()?.fixed_local_size()?[op.keyword::<Axis>() as usize].into()),
        _ => {
            let operands: Vec<_> = op.operands().into_iter().map(Value::as_unsigned).collect::<Option<_>>()?;
            let bits = evaluate(op, &operands)?;
            b.int(op.result().ty(), bits as i64)
        }
    })
}
