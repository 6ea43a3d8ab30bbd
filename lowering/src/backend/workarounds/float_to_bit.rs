//! Converts a float to one bit by way of 32. LLVM 22's back ends for GPUs take the direct conversion for a comparison.

use crate::convert::numbers::saturate;
use hat_dialect::{Builder, Op, OpKind, Value};

pub fn convert(op: Op) -> Option<Value> {
    (op.kind() == OpKind::Convert && op.result().ty().lane().is_bool()).then_some(())?;
    Some(saturate(Builder::before(op), op.keyword(), op.operand(0), op.result().ty(), op.ir().int(32)))
}
