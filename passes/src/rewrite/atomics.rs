//! Atomics as plain arithmetic.

use hat_dialect::{AtomicKind, Builder, Sign, Value};

/// Builds what an atomic leaves where it finds `old`; for a compare-exchange, one that succeeds.
pub fn combine<'c>(b: Builder<'c>, kind: AtomicKind, old: Value<'c>, value: Value<'c>) -> Value<'c> {
    match kind {
        AtomicKind::Add => b.add(old, value),
        AtomicKind::And => b.and(old, value),
        AtomicKind::Or => b.or(old, value),
        AtomicKind::Xor => b.xor(old, value),
        AtomicKind::SMin => b.min(Sign::Signed, old, value),
        AtomicKind::SMax => b.max(Sign::Signed, old, value),
        AtomicKind::UMin => b.min(Sign::Unsigned, old, value),
        AtomicKind::UMax => b.max(Sign::Unsigned, old, value),
        AtomicKind::Exchange | AtomicKind::CompareExchange => value,
    }
}
