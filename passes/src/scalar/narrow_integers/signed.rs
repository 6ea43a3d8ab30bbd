//! Sums that fit 16 bits as signed numbers. `Ranges` reads integers as unsigned, and so knows nothing of these.

use super::{low_bits, source};
use hat_dialect::{Builder, Op, OpKind, Sign, Value};
use rustc_hash::FxHashMap;

/// The least and the greatest value, read as signed.
type Interval = [i64; 2];

/// For a sum, difference or product of extensions and constants. `known` has the extensions that this pass has made.
pub fn interval_of_result<'c>(op: Op<'c>, known: &FxHashMap<Value<'c>, Interval>) -> Option<Interval> {
    use OpKind::*;
    (matches!(op.kind(), AddI | SubI | MulI | ShLI) && op.result().ty().bits() >= Some(32)).then_some(())?;
    let of = |value: Value<'c>| match source(value) {
        _ if let Some(&interval) = known.get(&value) => Some(interval),
        Some((narrow, Sign::Unsigned)) => Some([0, (1 << narrow.ty().bits()?) - 1]),
        Some((narrow, Sign::Signed)) => narrow.ty().bits().map(|bits| [-1 << (bits - 1), (1 << (bits - 1)) - 1]),
        None => value.as_int().filter(|&constant| i16::try_from(constant).is_ok()).map(|constant| [constant; 2]),
    };
    let ([a, b], [c, d]) = (of(op.operand(0))?, of(op.operand(1))?);
    let corners = match op.kind() {
        AddI => vec![a + c, b + d],
        SubI => vec![a - d, b - c],
        MulI => vec![a * c, a * d, b * c, b * d],
        _ => (c == d && (0..16).contains(&c)).then(|| vec![a << c, b << c])?,
    };
    let interval = [*corners.iter().min()?, *corners.iter().max()?];
    // Anything more may have wrapped.
    interval.iter().all(|&end| i32::try_from(end).is_ok()).then_some(interval)
}

pub fn as_signed_shorts(op: Op, interval: Interval) -> Option<Value> {
    interval.iter().all(|&end| i16::try_from(end).is_ok()).then_some(())?;
    op.remark("this arithmetic stays in 16 bits, though it may be negative");
    let b = Builder::before(op);
    let [x, y] = [0, 1].map(|position| low_bits(b, op.operand(position), b.ir().int(16)));
    Some(b.resize(Sign::Signed, b.binary(op.kind(), x, y), op.result().ty()))
}
