//! Along which axes values may vary, where the axes need not be those of the launch.

use crate::analysis::contractions::Sharers;
use crate::analysis::is_read_only;
use hat_dialect::{Entry, For, MemoryAccess, Op, OpKind, Value};
use rustc_hash::FxHashMap;

/// A set of axes for each value, as bits. It only guides choices: no result depends on it.
pub struct Sources<'c>(FxHashMap<Value<'c>, u32>);

impl<'c> Sources<'c> {
    /// Starts from the values whose axes are given.
    pub fn new(entry: Entry<'c>, given: impl IntoIterator<Item = (Value<'c>, u32)>) -> Self {
        let mut this = Self(given.into_iter().chain(entry.0.params().into_iter().map(|param| (param, 0))).collect());
        for op in entry.0.body().walk() {
            let (inputs, outputs) = match op.kind() {
                OpKind::For => (vec![For(op).lower(), For(op).step()], vec![For(op).counter()]),
                _ if op.is_pure() || op.kind() == OpKind::Read => (op.operands(), op.results()),
                _ => continue,
            };
            let axes = this.of_all(&inputs);
            outputs.into_iter().for_each(|output| _ = this.0.entry(output).or_insert(axes));
        }
        this
    }

    pub fn of_all(&self, values: &[Value<'c>]) -> u32 {
        values.iter().fold(0, |axes, value| axes | self.0.get(value).copied().unwrap_or(u32::MAX))
    }

    /// The axes along which a counted loop may have other bounds.
    pub fn of_bounds(&self, op: Op<'c>) -> u32 {
        self.of_all(&op.operands()[..3])
    }

    /// Whether an op has a read that varies along only the one set of axes, and one that varies along only the other.
    pub fn shares_reads(&self, op: Op<'c>, x: u32, y: u32) -> bool {
        let reads = op.walk().into_iter().filter_map(MemoryAccess::of).filter(|&access| is_read_only(access));
        let axes = reads.map(|read| self.of_all(&[read.offset]));
        let sharers: Vec<_> = axes.map(|axes| Sharers::differing(axes & x != 0, axes & y != 0)).collect();
        sharers.contains(&Sharers::Column) && sharers.contains(&Sharers::Row)
    }

    /// Whether a counted loop has those, and is the same along both sets.
    pub fn is_product(&self, op: Op<'c>, x: u32, y: u32) -> bool {
        self.of_bounds(op) & (x | y) == 0 && self.shares_reads(op, x, y)
    }

    /// Such a loop inside `scope`.
    pub fn product(&self, scope: Op<'c>, x: u32, y: u32) -> Option<Op<'c>> {
        scope.find(OpKind::For).into_iter().find(|&op| op != scope && self.is_product(op, x, y))
    }
}
