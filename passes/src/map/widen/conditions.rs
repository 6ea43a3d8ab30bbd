//! Builds the scalar tests that a condition has one outcome in all lanes.

use super::emitter::Emitter;
use crate::analysis::Test;
use hat_dialect::{Builder, IntPredicate, Sign, Value};

impl<'c> Emitter<'_, 'c> {
    /// Builds a test for all rows, and for `lanes` work-items from the first.
    pub fn holds_for_all(&self, b: Builder<'c>, test: &Test<'c>, lanes: u32) -> Value<'c> {
        let rows = test.inputs().into_iter().map(|input| self.row_count(input)).max().unwrap_or(1);
        (0..rows).fold(b.bool(true), |all, at| b.and(all, row(test, b, &|value| self.entry(value, at), lanes)))
    }
}

fn row<'c>(test: &Test<'c>, b: Builder<'c>, first: &dyn Fn(Value<'c>) -> Value<'c>, lanes: u32) -> Value<'c> {
    use IntPredicate::*;
    match *test {
        Test::Is(condition, true) => first(condition),
        Test::Is(condition, false) => b.not(first(condition)),
        Test::Both(ref parts) => b.and(row(&parts[0], b, first, lanes), row(&parts[1], b, first, lanes)),
        Test::Either(ref parts) => b.or(row(&parts[0], b, first, lanes), row(&parts[1], b, first, lanes)),
        Test::Compare(predicate, value, stride, bound) => {
            let (bound, span) = (first(bound), stride.abs() * i64::from(lanes - 1));
            let (low, sign) = (b.add_int(first(value), if stride < 0 { -span } else { 0 }), predicate.sign());
            let Some(sign) = sign else { return b.cmp(Ugt, b.sub(bound, low), b.int(low.ty(), span)) };
            let bits = low.ty().bits().unwrap_or(64) - u32::from(sign == Sign::Signed);
            let least = if sign == Sign::Signed { -1 << bits } else { 0 };
            if matches!(predicate, Ult | Slt) {
                // One comparison for each thread, with a limit that is the same for all.
                let floor = b.int(low.ty(), least + span);
                return b.cmp(predicate, low, b.add_int(b.max(sign, bound, floor), -span));
            }
            let high = b.add_int(low, span);
            let extreme = if matches!(predicate, Ule | Sle) { high } else { low };
            b.and(b.cmp(IntPredicate::less(sign), low, high), b.cmp(predicate, extreme, bound))
        }
    }
}
