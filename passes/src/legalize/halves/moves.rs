//! Moves halves as `i16`.
//!
//! A back end without the type may move it as an f32 and round it again with a helper that does not exist, and splits
//! its masked accesses into single lanes.

use hat_dialect::{Builder, Op, OpKind, Value};

/// Whether the op only passes values on, and may do so in any type of their size.
fn only_moves(op: Op) -> bool {
    use OpKind::*;
    match op.kind() {
        Yield | Condition => op.parent().is_some_and(only_moves),
        If | For | While | IndexSwitch | Select | Read | Write | Gather | Scatter | Argument => true,
        Broadcast | VectorExtract | VectorInsert | FromElements | ToElements | Shuffle | VectorBitcast => true,
        kind => matches!(kind, ExtractStridedSlice | InsertStridedSlice),
    }
}

/// Changes the moves of the values that `is_chosen` picks, with bit casts to and from all other ops.
pub fn move_as_integers<'c>(root: Op<'c>, is_chosen: impl Fn(Value<'c>) -> bool) {
    let integer = root.ir().int(16);
    for op in root.walk().into_iter().filter(|&op| only_moves(op)) {
        // `hat.argument` names its parameter, whose type stays.
        let operands = op.operands().into_iter().enumerate().skip(usize::from(op.kind() == OpKind::Argument));
        for (position, operand) in operands.filter(|&(_, operand)| is_chosen(operand)) {
            op.set_operand(position, Builder::before(op).bitcast(operand, integer));
        }
        let results = op.results().into_iter().map(|result| (result, Builder::after(op)));
        let arguments = op.blocks().into_iter().flat_map(|block| block.arguments());
        let arguments = arguments.map(|argument| (argument, Builder::at_start(argument.block())));
        for (value, place) in results.chain(arguments).filter(|&(value, _)| is_chosen(value)) {
            let (half, uses) = (value.ty(), value.uses());
            value.set_type(half.with_lane(integer));
            let cast = place.bitcast(value, half.lane());
            for user in uses {
                user.op.set_operand(user.position, cast);
            }
        }
    }
    for cast in root.find(OpKind::Bitcast).into_iter().filter(|cast| is_chosen(cast.operand(0))) {
        let original = cast.operand(0).defined_by(OpKind::Bitcast).map(|inner| inner.operand(0));
        if let Some(original) = original.filter(|original| original.ty() == cast.result().ty()) {
            cast.replace(&[original]);
        }
    }
}
