//! What the threads of a subgroup pass to each other.

use crate::convert::Kernel;
use hat_dialect::{Builder, Op, SubgroupKind, Value};
use hat_runtime::SUBGROUP;

/// A `hat.subgroup` that reads a word of another thread, or takes a ballot of threads.
#[derive(Clone, Copy)]
pub struct Exchange<'c> {
    pub kind: SubgroupKind,
    pub value: Value<'c>,
    /// The thread to read, unless it is a ballot.
    pub source: Option<Value<'c>>,
    /// The threads of a subgroup. They are neighbours in a warp, from a multiple of this on.
    pub span: u32,
    /// Whether the rest of the warp is here too.
    pub is_converged: bool,
}

impl<'c> Exchange<'c> {
    pub fn of(op: Op<'c>, kernel: &Kernel<'c>) -> Self {
        Self {
            kind: op.keyword(),
            value: op.operand(0),
            source: op.operands().get(1).copied(),
            span: (SUBGROUP / kernel.interface.contract.width[0]).max(1),
            is_converged: op.attr("hat.converged").is_some(),
        }
    }

    /// The position in the warp of the subgroup's first thread, given that of any.
    pub fn first(self, b: Builder<'c>, own: Value<'c>) -> Value<'c> {
        b.and(own, b.int(own.ty(), -i64::from(self.span)))
    }

    /// A word with a bit for each thread of a subgroup, from the lowest on.
    pub fn ones(self, b: Builder<'c>) -> Value<'c> {
        b.int(b.ir().int(32), (1 << self.span) - 1)
    }
}
