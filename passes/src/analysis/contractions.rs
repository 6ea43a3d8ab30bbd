//! Which reads of a loop are the same for several work-items.
//!
//! A *contraction* is a fold in which neighbours along one axis share a read, and combine it with data of their own.
//! A matrix product is one, whatever its operators, types and layout. A thread that runs several work-items, and a
//! group that stages the read, then load it once.

use super::{Step, Uniformity};
use hat_dialect::{Axis, MemoryAccess, Op, OpKind, Space, Value};

/// The work-items of a plane for which a value is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharers {
    All,
    /// Those of a column: it differs only along x.
    Column,
    /// Those of a row: it differs only along y.
    Row,
    None,
}

impl Sharers {
    pub fn of<'c>(value: Value<'c>, shapes: &Uniformity<'c>) -> Self {
        let [x, y] = [Axis::X, Axis::Y].map(|axis| shapes.shape(value).along(axis) != Step::Uniform);
        Self::differing(x, y)
    }

    /// For a value that differs along x, along y, along both or along neither.
    pub fn differing(along_x: bool, along_y: bool) -> Self {
        match (along_x, along_y) {
            (false, false) => Self::All,
            (true, false) => Self::Column,
            (false, true) => Self::Row,
            (true, true) => Self::None,
        }
    }
}

/// A read in a loop, of memory that work-items have in common.
#[derive(Clone, Copy)]
pub struct Factor<'c> {
    pub access: MemoryAccess<'c>,
    /// The innermost loop that holds it.
    pub repeater: Op<'c>,
    pub sharers: Sharers,
}

impl<'c> Factor<'c> {
    pub fn of(op: Op<'c>, shapes: &Uniformity<'c>) -> Option<Self> {
        let access = MemoryAccess::of(op).filter(|access| !access.writes() && access.space() != Space::Thread)?;
        Some(Self { access, repeater: loop_around(op)?, sharers: Sharers::of(access.offset, shapes) })
    }

    /// Whether it makes its loop a contraction: the work-items of a column share it, run the loop together, and each
    /// folds a value of its own.
    pub fn contracts(&self, shapes: &Uniformity<'c>) -> bool {
        let op = self.repeater;
        let is_own = |&carried: &Value<'c>| Sharers::of(carried, shapes) == Sharers::None;
        // Reads under a condition are shared through tiles, which need such a loop.
        let suits_tiles = || op.find(OpKind::Check).is_empty() && loop_around(op).is_none();
        self.sharers == Sharers::Column
            && shapes.divergence(op).is_uniform()
            && op.block(0).arguments().iter().any(is_own)
            && (self.access.op.parent() == Some(op) || suits_tiles())
    }
}

/// The innermost loop that holds an op.
pub fn loop_around(op: Op) -> Option<Op> {
    op.ancestors().skip(1).find(|op| op.kind().is_loop())
}
