//! Integer ops on known operands.

use hat_dialect::{IntPredicate, Op, OpKind, Sign, Type};

/// The low bits that an integer type has.
pub fn wrap(bits: u64, ty: Type) -> u64 {
    bits & u64::MAX >> (64 - ty.bits().unwrap_or(64))
}

/// The bits of an integer type, read as signed.
fn signed(bits: u64, ty: Type) -> i64 {
    let unused = 64 - ty.bits().unwrap_or(64);
    (bits << unused) as i64 >> unused
}

/// Whether a test holds of two integers of one type.
pub fn compare(predicate: IntPredicate, a: u64, b: u64, ty: Type) -> bool {
    use IntPredicate::*;
    let order = if predicate.sign() == Some(Sign::Signed) { signed(a, ty).cmp(&signed(b, ty)) } else { a.cmp(&b) };
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Slt | Ult => order.is_lt(),
        Sle | Ule => order.is_le(),
        Sgt | Ugt => order.is_gt(),
        Sge | Uge => order.is_ge(),
    }
}

/// The result of an op on these operands, all zero-extended. There is none where the op faults or is undefined.
pub fn evaluate(op: Op, operands: &[u64]) -> Option<u64> {
    op.results().iter().all(|result| result.ty().lanes().is_none()).then(|| evaluate_lane(op, operands))?
}

/// The same for one lane of an op that may be on vectors.
pub fn evaluate_lane(op: Op, operands: &[u64]) -> Option<u64> {
    use OpKind::*;
    let [result] = op.results()[..] else { return None };
    let is_word = |ty: &Type| ty.is_integer() && ty.bits() <= Some(64);
    let (from, to) = (
        op.operands().first().map(|value| value.ty().lane()).filter(is_word)?,
        Some(result.ty().lane()).filter(is_word)?,
    );
    let (read, width) = (|bits| signed(bits, from), u64::from(from.bits()?));
    let bits = match (op.kind(), operands) {
        (ExtUI | TruncI | IndexCastUI | Narrow, &[a]) => a,
        (ExtSI | IndexCast | InRange, &[a]) => read(a) as u64,
        (AddI, &[a, b]) => a.wrapping_add(b),
        (SubI, &[a, b]) => a.wrapping_sub(b),
        (MulI, &[a, b]) => a.wrapping_mul(b),
        (AndI, &[a, b]) => a & b,
        (OrI, &[a, b]) => a | b,
        (XOrI, &[a, b]) => a ^ b,
        (ShLI, &[a, count]) if count < width => a << count,
        (ShRUI, &[a, count]) if count < width => a >> count,
        (ShRSI, &[a, count]) if count < width => (read(a) >> count) as u64,
        (MinUI, &[a, b]) => a.min(b),
        (MaxUI, &[a, b]) => a.max(b),
        (MinSI, &[a, b]) => read(a).min(read(b)) as u64,
        (MaxSI, &[a, b]) => read(a).max(read(b)) as u64,
        (kind @ (Div | Rem), &[a, b]) if b != 0 => match (kind, op.keyword()) {
            (Div, Sign::Unsigned) => a / b,
            (Div, Sign::Signed) => read(a).wrapping_div(read(b)) as u64,
            (_, Sign::Unsigned) => a % b,
            (_, Sign::Signed) => read(a).wrapping_rem(read(b)) as u64,
        },
        (CmpI, &[a, b]) => compare(op.keyword(), a, b, from).into(),
        _ => return None,
    };
    Some(wrap(bits, to))
}
