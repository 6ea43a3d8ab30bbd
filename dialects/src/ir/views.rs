//! Names for the operands and regions of control flow and of flat memory ops.

use crate::{Block, Op, OpKind, Sign, Space, Type, Value};

/// An `scf.if`.
#[derive(Clone, Copy, Debug)]
pub struct If<'c>(pub Op<'c>);

impl<'c> If<'c> {
    /// What decides.
    pub fn condition(self) -> Value<'c> {
        self.0.operand(0)
    }

    /// The block for true.
    pub fn then_block(self) -> Block<'c> {
        self.0.block(0)
    }

    /// The block for false.
    pub fn else_block(self) -> Option<Block<'c>> {
        self.0.region_blocks(1).first().copied()
    }
}

/// An `scf.for`. It runs while the counter is below the upper bound, and the counter wraps.
#[derive(Clone, Copy, Debug)]
pub struct For<'c>(pub Op<'c>);

impl<'c> For<'c> {
    /// The counter's first value.
    pub fn lower(self) -> Value<'c> {
        self.0.operand(0)
    }

    /// The bound that the counter stays below.
    pub fn upper(self) -> Value<'c> {
        self.0.operand(1)
    }

    /// What each iteration adds.
    pub fn step(self) -> Value<'c> {
        self.0.operand(2)
    }

    /// How the counter is compared with the bound.
    pub fn sign(self) -> Sign {
        if self.0.attr("unsignedCmp").is_some() { Sign::Unsigned } else { Sign::Signed }
    }

    /// The first values of what the loop carries.
    pub fn inits(self) -> Vec<Value<'c>> {
        self.0.operands().split_off(3)
    }

    /// The body.
    pub fn body(self) -> Block<'c> {
        self.0.block(0)
    }

    /// The counter.
    pub fn counter(self) -> Value<'c> {
        self.body().argument(0)
    }

    /// The carried values in the body.
    pub fn carried(self) -> Vec<Value<'c>> {
        self.body().arguments().split_off(1)
    }
}

/// An `scf.while`.
#[derive(Clone, Copy, Debug)]
pub struct While<'c>(pub Op<'c>);

impl<'c> While<'c> {
    /// The block that decides whether to go on.
    pub fn before(self) -> Block<'c> {
        self.0.block(0)
    }

    /// The block that runs if so.
    pub fn after(self) -> Block<'c> {
        self.0.block(1)
    }

    /// Whether to go on.
    pub fn condition(self) -> Value<'c> {
        self.before().terminator().operand(0)
    }

    /// What goes to the second block, or out of the loop.
    pub fn forwarded(self) -> Vec<Value<'c>> {
        self.before().terminator().operands().split_off(1)
    }
}

/// A `hat.read`, `write`, `gather`, `scatter` or `update`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MemoryAccess<'c> {
    /// The op.
    pub op: Op<'c>,
    /// The allocation: operand 0.
    pub base: Value<'c>,
    /// Bytes into it: operand 1.
    pub offset: Value<'c>,
    /// What is stored, or the operand of the atomic.
    pub value: Option<Value<'c>>,
    /// What a compare-exchange compares with.
    pub expected: Option<Value<'c>>,
    /// The lanes that take part, if not all.
    pub mask: Option<Value<'c>>,
}

impl<'c> MemoryAccess<'c> {
    /// Takes `op` apart, if it is such an access.
    pub fn of(op: Op<'c>) -> Option<Self> {
        let (stores, compares) = match op.kind() {
            OpKind::Read | OpKind::Gather => (false, false),
            OpKind::Write | OpKind::Scatter => (true, false),
            OpKind::Update => (true, op.attr("operandSegmentSizes")?.as_ints()?[3] == 1),
            _ => return None,
        };
        let mut operands = op.operands().into_iter();
        let (base, offset) = (operands.next()?, operands.next()?);
        let [value, expected, mask] = [stores, compares, true].map(|there| there.then(|| operands.next()).flatten());
        Some(Self { op, base, offset, value, expected, mask })
    }

    /// The type that is loaded or stored.
    pub fn ty(self) -> Type<'c> {
        self.value.unwrap_or_else(|| self.op.result()).ty()
    }

    /// The address space.
    pub fn space(self) -> Space {
        self.base.ty().space().expect("the verifier asks for a base")
    }

    /// Whether memory changes.
    pub fn writes(self) -> bool {
        self.value.is_some()
    }

    /// What the address is known to be a multiple of.
    pub fn align(self) -> u64 {
        self.op.int_attr("align").map_or_else(|| self.ty().lane().size(), |align| align as u64)
    }
}

impl<'c> Value<'c> {
    /// For a result or block argument of `scf.if`, `for` or `while`: the values that can flow into it. Other values,
    /// a loop's counter among them, have none.
    pub fn incoming(self) -> Vec<Self> {
        let position = self.position();
        let yielded = |block: Block<'c>, position| block.terminator().operand(position);
        match self.op() {
            Some(op) => match op.kind() {
                OpKind::If => op.blocks().into_iter().map(|block| yielded(block, position)).collect(),
                OpKind::For => vec![op.operand(position + 3), yielded(op.block(0), position)],
                OpKind::While => vec![yielded(op.block(0), position + 1)],
                _ => Vec::new(),
            },
            None => {
                let (block, op) = (self.block(), self.block().parent());
                match op.kind() {
                    OpKind::For if position > 0 => vec![op.operand(position + 2), yielded(block, position - 1)],
                    OpKind::While if block == op.block(0) => vec![op.operand(position), yielded(op.block(1), position)],
                    OpKind::While => vec![yielded(op.block(0), position + 1)],
                    _ => Vec::new(),
                }
            }
        }
    }
}
