//! What the sides of a branch cost, and which is the usual one.

use hat_dialect::{Block, Cost, Op, OpKind};

/// Marks the branch whose first side nearly all work-items take.
pub const LIKELY: &str = "hat.likely";
/// The most ops on one side of a branch.
const MAX_OPS: usize = 12;

/// Whether running a block needlessly costs less than a test and a jump.
pub fn is_trivial(block: Block) -> bool {
    let ops = block.body();
    let is_cheap = |op: &Op| match op.kind() {
        OpKind::Div | OpKind::Rem => op.operand(1).as_unsigned().is_some_and(u64::is_power_of_two),
        _ => op.info().cost == Cost::Cheap,
    };
    ops.len() <= MAX_OPS && ops.iter().all(|op| op.is_pure() && is_cheap(op))
}

/// Whether an op lies on the other side of a branch that is marked so.
pub fn is_rare(op: Op) -> bool {
    op.ancestors().any(|inner| {
        inner.parent().is_some_and(|outer| outer.attr(LIKELY).is_some() && inner.parent_block() != outer.block(0))
    })
}
