//! Where bf16 or f16 values are only moved, they become integers. A back end without the type would move them
//! through f32, by library calls that may not exist.

use hat_dialect::{Builder, Float, Function, Op, OpKind, Value};

pub fn retype(function: Function) {
    let ir = function.0.ir();
    for half in [Float::BF16, Float::F16].map(|float| ir.float(float)) {
        let is_half = |value: &Value| value.ty().lane().float() == half.float();
        let ops: Vec<_> = function
            .body()
            .walk()
            .into_iter()
            .filter(|op| op.operands().iter().chain(&op.results()).any(is_half))
            .collect();
        if !ops.iter().all(|&op| only_moves(op)) {
            continue;
        }
        for &op in &ops {
            let arguments = op.blocks().into_iter().flat_map(|block| block.arguments());
            for value in op.results().into_iter().chain(arguments).filter(is_half) {
                value.set_type(value.ty().with_lane(ir.int(16)));
            }
        }
        for op in ops {
            match op.kind() {
                OpKind::Bitcast if op.operand(0).ty() == op.result().ty() => op.replace(&[op.operand(0)]),
                OpKind::Constant => {
                    let (b, ty) = (Builder::before(op), op.result().ty());
                    let bits = op.result().constant().and_then(|value| value.as_bits()).unwrap_or_default();
                    let lanes: Vec<_> = bits.into_iter().map(|bits| b.int(ty.lane(), bits as i64)).collect();
                    op.replace(&[if ty.lanes().is_some() { b.vector_of(&lanes) } else { lanes[0] }]);
                }
                _ => {}
            }
        }
    }
}

fn only_moves(op: Op) -> bool {
    use OpKind::*;
    let in_memory = matches!(op.kind(), Read | Write | Gather | Scatter | Argument);
    let in_lanes = matches!(op.kind(), Broadcast | Shuffle | VectorExtract | VectorInsert | FromElements | ToElements);
    in_memory || in_lanes || matches!(op.kind(), Constant | Bitcast | Select | If | For | While | Yield | Condition)
}
