//! Loads that the source may never make.

use crate::analysis::Linear;
use hat_dialect::{Builder, IntPredicate, OpKind, Sign, Type, Value};

/// Reads from a parameter's array if that is wanted and the offset lies inside, and otherwise gives 0.
pub fn read_inside<'c>(
    b: Builder<'c>,
    buffer: Value<'c>,
    [base, offset]: [Value<'c>; 2],
    ty: Type<'c>,
    wanted: Value<'c>,
) -> Value<'c> {
    let (header, element) = (buffer.ty().array_offset(), buffer.ty().element().map_or(0, |element| element.size()));
    let (length, sum) = (b.value(OpKind::Length, &[buffer], b.ir().index()), Linear::of(offset));
    let in_element = (header..header + element).contains(&sum.constant.cast_unsigned());
    let is_inside = match sum.terms[..] {
        // Comparing the subscript takes half the instructions.
        [(term, by)]
            if let Some(op) = term.defined_by(OpKind::InRange).filter(|_| by == element as i64 && in_element) =>
        {
            b.cmp(IntPredicate::Ult, op.operand(0), b.resize(Sign::Unsigned, length, op.operand(0).ty()))
        }
        _ => b.cmp(IntPredicate::Ult, offset, b.add_int(b.mul_int(length, element as i64), header as i64)),
    };
    let mut wanted = b.and(wanted, is_inside);
    if header > 0 {
        wanted = b.and(wanted, b.not(b.value(OpKind::Same, &[base, b.zero(base.ty())], b.ir().bool())));
    }
    b.if_else(wanted, |b, wanted| vec![if wanted { b.read(base, offset, None, ty) } else { b.zero(ty) }])[0]
}
