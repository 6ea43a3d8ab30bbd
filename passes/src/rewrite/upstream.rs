//! Upstream's ops as ours.

use hat_dialect::{Builder, FloatPredicate, IntPredicate, Op, OpKind, Result, Sign, Value};

/// Rewrites all ops in the functions of `root`.
pub fn adopt_all(root: Op) -> Result {
    for op in root.walk().into_iter().rev().filter(|op| op.function().is_some()) {
        op.remove_attr("isExact");
        // Upstream's printers need these two to be present.
        for (flag, none) in [("overflowFlags", "#arith.overflow<none>"), ("fastmath", "#arith.fastmath<none>")] {
            let is_arith = !op.name().starts_with("llvm.");
            if let Some(none) = op.attr(flag).filter(|_| is_arith).and_then(|_| op.ir().parse_attr(none)) {
                op.set_attr(flag, none);
            }
        }
        if let Some(message) = op.str_attr("hat.message").filter(|_| op.kind() == OpKind::Trap) {
            op.set_location(op.location().with_message(&message));
            op.remove_attr("hat.message");
        }
        if let Some(values) = adopt(op)? {
            op.replace(&values);
        }
    }
    Ok(())
}

fn adopt(op: Op) -> Result<Option<Vec<Value>>> {
    use {OpKind::*, Sign::*};
    let (b, kind) = (Builder::before(op), op.kind());
    let usual = |value: Value| value.ty().lane().is_scalar();
    if kind != ExecuteRegion && kind != IndexSwitch && !op.operands().into_iter().chain(op.results()).all(usual) {
        return Ok(None);
    }
    let (x, y, lane) = (|| op.operand(0), || op.operand(1), || op.result().ty().lane());
    let sign =
        if matches!(kind, DivUI | RemUI | CeilDivUI | UIToFP | FPToUI | IndexCastUI) { Unsigned } else { Signed };
    let divide = |kind| b.op(kind, &[x(), y()], &[x().ty()], &[op.ir().keyword(sign)]).result();
    let value = match kind {
        DivSI | DivUI => divide(Div),
        RemSI | RemUI => divide(Rem),
        CeilDivSI | CeilDivUI | FloorDivSI => {
            let (quotient, remainder, zero) = (divide(Div), divide(Rem), b.zero(x().ty()));
            let negative = b.cmp(IntPredicate::less(sign), b.xor(remainder, y()), zero);
            let (adjust, by) = if kind == FloorDivSI { (negative, -1) } else { (b.not(negative), 1) };
            b.select(b.and(b.cmp(IntPredicate::Ne, remainder, zero), adjust), b.add_int(quotient, by), quotient)
        }
        TruncF if op.int_attr("roundingmode").is_some_and(|mode| mode != 0) => {
            return Err(op.error("floats are rounded to nearest even only"));
        }
        ExtF | TruncF => b.convert(None, x(), lane()),
        SIToFP | UIToFP | FPToSI | FPToUI => b.convert(Some(sign), x(), lane()),
        // A cast to 8 or 16 bits is taken to mean the low bits, and does not limit the launch.
        IndexCast | IndexCastUI if lane().bits() < Some(32) => {
            let wide = b.op(Narrow, &[x()], &[x().ty().with_lane(op.ir().int(64))], &[op.ir().keyword(sign)]);
            b.resize(sign, wide.result(), lane())
        }
        IndexCast | IndexCastUI if lane().bits() == Some(32) => b.resize(sign, x(), lane()),
        MinNumF => b.binary(Min, x(), y()),
        MaxNumF => b.binary(Max, x(), y()),
        MinimumF | MaximumF => {
            let extreme = b.binary(if kind == MinimumF { Min } else { Max }, x(), y());
            b.select(b.cmp_float(FloatPredicate::Uno, x(), y()), b.add(x(), y()), extreme)
        }
        VectorFma => b.value(Fma, &op.operands(), x().ty()),
        Poison => b.zero(op.result().ty()),
        Assert => {
            let location = op.message().map_or(op.location(), |message| op.location().with_message(&message));
            b.if_then(b.not(x()), |b| _ = b.at(location).op(Trap, &[], &[], &[]));
            return Ok(Some(Vec::new()));
        }
        ExecuteRegion if op.blocks().len() == 1 && op.block(0).terminator().kind() == Yield => {
            return Ok(Some(b.take_block(op.block(0), &[])));
        }
        IndexSwitch => {
            let cases = op.attr("cases").and_then(|cases| cases.as_ints()).unwrap_or_default();
            return Ok(Some(switch(b, op, &cases, 0)));
        }
        _ => return Ok(None),
    };
    Ok(Some(vec![value]))
}

/// The cases of an `scf.index_switch` from `position` on. Region 0 is the default.
fn switch<'c>(b: Builder<'c>, op: Op<'c>, cases: &[i64], position: usize) -> Vec<Value<'c>> {
    let Some(&case) = cases.get(position) else { return b.take_block(op.block(0), &[]) };
    b.if_else(b.cmp(IntPredicate::Eq, op.operand(0), b.index(case)), |b, matches| {
        if matches { b.take_block(op.block(position + 1), &[]) } else { switch(b, op, cases, position + 1) }
    })
}
