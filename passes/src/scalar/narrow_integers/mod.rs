//! `hat-narrow-integers`: does arithmetic on extended bytes and shorts in the narrow type, where the result fits.
//!
//! A SIMD register then holds two or four times the lanes. Only ops whose operands are extensions or constants
//! change, so no conversion is added. On a CPU, a sum that is under way in 16 bits also goes on there once it may be
//! negative, as that of an edge filter is, and a small number in 64 bits, such as an id, is divided in 32.

mod divisions;
mod signed;

use crate::analysis::Ranges;
use crate::analysis::stage::work_item_functions;
use crate::step::{ARCH, Step};
use hat_dialect::{Builder, Function, IntPredicate, Op, OpKind, Sign, Stage, Type, Value};
use rustc_hash::FxHashMap;
use signed::{as_signed_shorts, interval_of_result};

pub static PASS: Step = Step {
    name: "hat-narrow-integers",
    summary: "Compute in fewer bits where the range of the result allows",
    options: &[ARCH],
    needs: Stage::Checked,
    run: |root, job| {
        for function in work_item_functions(root) {
            narrow(function, job.target.has_simd());
        }
        Ok(())
    },
    ..Step::PLAIN
};

fn narrow(function: Function, has_simd: bool) {
    let (ranges, mut intervals) = (Ranges::new(function), FxHashMap::default());
    for op in function.body().walk() {
        let interval = interval_of_result(op, &intervals).filter(|_| has_simd);
        // One op alone would not repay the extension after it, which a load makes for nothing.
        let goes_on = op.operands().iter().any(|operand| intervals.contains_key(operand));
        if let Some(value) = narrowed(op, &ranges).or_else(|| as_signed_shorts(op, interval.filter(|_| goes_on)?)) {
            intervals.extend(interval.map(|interval| (value, interval)));
            op.replace(&[value]);
        }
    }
    if has_simd {
        divisions::narrow(function, &ranges);
    }
    function.0.erase_dead_code();
}

/// The narrow value that `value` extends, and how.
fn source(value: Value) -> Option<(Value, Sign)> {
    let op = value.op()?;
    let sign = match op.kind() {
        OpKind::ExtUI => Sign::Unsigned,
        OpKind::ExtSI => Sign::Signed,
        _ => return None,
    };
    (op.operand(0).ty().bits() <= Some(16)).then_some((op.operand(0), sign))
}

/// The low bits of a constant or of an extension.
fn low_bits<'c>(b: Builder<'c>, value: Value<'c>, ty: Type<'c>) -> Value<'c> {
    let (value, sign) = source(value).unwrap_or((value, Sign::Unsigned));
    b.resize(sign, value, ty)
}

fn narrowed<'c>(op: Op<'c>, ranges: &Ranges<'c>) -> Option<Value<'c>> {
    use OpKind::*;
    let (b, kind) = (Builder::before(op), op.kind());
    matches!(kind, AddI | SubI | MulI | AndI | OrI | XOrI | MinUI | MaxUI | ShLI | ShRUI | Select | CmpI)
        .then_some(())?;
    let (result, inputs) = (op.result(), &op.operands()[usize::from(kind == Select)..]);
    let from_narrow = inputs.iter().all(|&value| source(value).is_some() || value.as_int().is_some());
    let widest = inputs.iter().filter_map(|&value| source(value)?.0.ty().bits()).max().filter(|_| from_narrow)?;
    // The low bits of a sum or product depend on the low bits of the operands alone. Other ops need their values.
    let bound = |value: Value<'c>| match source(value) {
        Some((narrow, Sign::Unsigned)) => ranges.of(narrow).max,
        _ => value.as_unsigned().unwrap_or(u64::MAX),
    };
    let most = match kind {
        AddI | SubI | MulI | AndI | OrI | XOrI | Select | ShLI => ranges.of(result).max,
        _ => bound(inputs[0]).max(bound(inputs[1])),
    };
    let bits =
        [8, 16].into_iter().find(|&bits| widest <= bits && most < 1 << bits && Some(bits) < inputs[0].ty().bits())?;
    if matches!(kind, ShLI | ShRUI) && inputs[1].as_unsigned()? >= bits.into() {
        return None;
    }
    let [x, y] = [inputs[0], inputs[1]].map(|value| low_bits(b, value, b.ir().int(bits)));
    let narrow = match kind {
        CmpI => return Some(b.cmp(unsigned(op.keyword()), x, y)),
        Select => b.select(op.operand(0), x, y),
        _ => b.binary(kind, x, y),
    };
    Some(b.resize(Sign::Unsigned, narrow, result.ty()))
}

/// The same test on operands that are not negative.
fn unsigned(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    match predicate {
        Slt => Ult,
        Sle => Ule,
        Sgt => Ugt,
        Sge => Uge,
        _ => predicate,
    }
}
