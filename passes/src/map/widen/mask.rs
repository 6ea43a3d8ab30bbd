//! Which work-items are active.

use hat_dialect::{Builder, IntPredicate, OpKind, Sign, Value};

/// No rows if all are active; else one for all rows or one for each, a scalar or a vector. Code runs only while some
/// work-item is active.
#[derive(Clone, Default)]
pub struct Mask<'c>(Vec<Value<'c>>);

/// The entry for `row` in a list that has one for all rows, or one for each.
pub fn pick<T: Copy>(rows: &[T], row: usize) -> T {
    rows[row % rows.len()]
}

/// `a & b`, where each is a scalar or a vector.
pub fn both<'c>(b: Builder<'c>, x: Value<'c>, y: Value<'c>) -> Value<'c> {
    b.and(b.splat_like(x, y.ty()), b.splat_like(y, x.ty()))
}

/// The position of the first lane that is set, as an index.
pub fn first_lane<'c>(b: Builder<'c>, lanes: Option<Value<'c>>) -> Value<'c> {
    let Some(lanes) = lanes.filter(|lanes| lanes.ty().lanes().is_some()) else { return b.index(0) };
    let bits = b.resize(Sign::Unsigned, b.mask_bits(lanes), b.ir().int(64));
    b.resize(Sign::Unsigned, b.value(OpKind::CtTz, &[bits], bits.ty()), b.ir().index())
}

impl<'c> Mask<'c> {
    /// The first `count` of `lanes` lanes, for a count from 1 to their number.
    pub fn prefix(b: Builder<'c>, count: Value<'c>, lanes: u32) -> Self {
        if lanes == 1 {
            return Self::default();
        }
        let count = b.splat(b.resize(Sign::Signed, count, b.ir().int(8)), lanes);
        Self(vec![b.cmp(IntPredicate::Slt, b.ramp(count.ty(), 1), count)])
    }

    pub fn is_full(&self) -> bool {
        self.0.is_empty()
    }

    /// How many rows differ.
    pub fn rows(&self) -> usize {
        self.0.len().max(1)
    }

    /// Those of these work-items for which a condition holds.
    pub fn and(&self, b: Builder<'c>, condition: &[Value<'c>]) -> Self {
        if self.is_full() {
            return Self(condition.to_vec());
        }
        Self(
            (0..self.rows().max(condition.len()))
                .map(|row| both(b, pick(&self.0, row), pick(condition, row)))
                .collect(),
        )
    }

    /// The mask for one of `rows` copies of an op. A single copy serves all rows.
    pub fn for_copy(&self, b: Builder<'c>, row: usize, rows: usize) -> Option<Value<'c>> {
        match rows {
            _ if self.is_full() => None,
            1 => self.0.iter().copied().reduce(|so_far, next| b.or(so_far, next)),
            _ => Some(pick(&self.0, row)),
        }
    }

    /// Whether any work-item is active.
    pub fn any(&self, b: Builder<'c>) -> Value<'c> {
        self.for_copy(b, 0, 1).map_or_else(|| b.bool(true), |lanes| b.any(lanes))
    }
}
