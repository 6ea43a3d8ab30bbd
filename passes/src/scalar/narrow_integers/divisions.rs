//! Divisions in 64 bits whose dividend is below 2^31. Any larger divisor gives what 2^31 does.
//!
//! In 32 bits, `id / width` is also seen to be the same along a row.

use crate::analysis::Ranges;
use hat_dialect::{Builder, Function, OpKind, Sign, Value};
use rustc_hash::{FxHashMap, FxHashSet};

const LIMIT: i64 = 1 << 31;

pub fn narrow<'c>(function: Function<'c>, ranges: &Ranges<'c>) {
    // A quotient and a remainder share their operands, so that widening sees them as one division.
    let (mut dividends, mut divisors, mut small) = (FxHashMap::default(), FxHashMap::default(), FxHashSet::default());
    for op in function.body().walk().into_iter().filter(|op| matches!(op.kind(), OpKind::Div | OpKind::Rem)) {
        let (dividend, divisor, sign, ty) = (op.operand(0), op.operand(1), op.keyword::<Sign>(), op.result().ty());
        if ty != op.ir().int(64) || !(small.contains(&dividend) || ranges.of(dividend).max < LIMIT as u64) {
            continue;
        }
        op.remark("this is divided in 32 bits: its dividend is small");
        let x = *dividends.entry(dividend).or_insert_with(|| low_word(dividend));
        let y = *divisors.entry((divisor, sign)).or_insert_with(|| limited_magnitude(divisor, sign));
        let b = Builder::before(op);
        let divide = if op.kind() == OpKind::Div { Builder::quotient } else { Builder::remainder };
        let magnitude = b.resize(Sign::Unsigned, divide(b, Sign::Unsigned, x, y), ty);
        small.insert(magnitude);
        let may_be_negative = op.kind() == OpKind::Div && sign == Sign::Signed && !ranges.is_non_negative(divisor);
        op.replace(&[if may_be_negative { b.negated_if_negative(magnitude, divisor) } else { magnitude }]);
    }
}

/// Builds where all users of a value can see it.
fn beside(value: Value) -> Builder {
    value.op().map_or_else(|| Builder::at_start(value.block()), Builder::after)
}

fn low_word(value: Value) -> Value {
    let b = beside(value);
    let word = b.ir().int(32);
    let extension = value.op().filter(|op| matches!(op.kind(), OpKind::ExtUI | OpKind::ExtSI));
    let source = extension.map(|op| op.operand(0)).filter(|source| source.ty() == word);
    source.unwrap_or_else(|| b.resize(Sign::Unsigned, value, word))
}

fn limited_magnitude(value: Value, sign: Sign) -> Value {
    let b = beside(value);
    let word = b.ir().int(32);
    let constant = if sign == Sign::Signed { value.as_int().map(i64::unsigned_abs) } else { value.as_unsigned() };
    if let Some(constant) = constant {
        return b.int(word, constant.min(LIMIT as u64) as i64);
    }
    let magnitude = if sign == Sign::Signed { b.negated_if_negative(value, value) } else { value };
    b.resize(Sign::Unsigned, b.min(Sign::Unsigned, magnitude, b.int(value.ty(), LIMIT)), word)
}
