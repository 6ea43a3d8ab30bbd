//! How long loops are, and how long they may be to be written out.

use super::axes::{Polynomial, Symbols};
use super::searches::counters;
use super::{Linear, depends_on};
use hat_dialect::{For, IntPredicate, Op, OpKind, Value, While};
use hat_runtime::{Formula, Operator};

/// The most iterations that are written out, of any loop and of one that gains more from it.
pub const SHORT: usize = 16;
pub const LONG: usize = 64;

/// The most iterations of this loop that are written out. In another loop, what they have in common leaves that too.
pub fn most_written_out(op: Op) -> usize {
    let outermost = op.ancestors().skip(1).filter(|outer| outer.kind().is_loop()).last();
    if outermost.is_some_and(|outer| outer.find(OpKind::Barrier).is_empty()) { LONG } else { SHORT }
}

/// The iterations of a loop for a work-item that no clamp of its bounds concerns, if all those have the same number.
pub fn usual_length<'c>(op: For<'c>, symbols: &mut Symbols<'c>) -> Option<Formula> {
    let step = op.step().as_int().filter(|&step| step > 0)?;
    let span = unclamped(op.upper(), symbols, 3)?.minus(&unclamped(op.lower(), symbols, 3)?)?;
    Some((symbols.formula(&span)? + (step - 1)).with(Operator::Div, step))
}

/// The most iterations of a loop with a `break`, if only its counter and the arguments decide when it ends.
pub fn length_before_break<'c>(op: While<'c>, symbols: &mut Symbols<'c>) -> Option<Formula> {
    let test = op.before().first().filter(|test| test.kind() == OpKind::CmpI)?;
    let (counter, _) = counters(op).into_iter().find(|it| it.0 == test.operand(0) && it.1.as_int() == Some(1))?;
    let is_unknown = |source: Op| source.kind().is_id() || !(source.is_pure() || source.region_count() > 0);
    let is_below = matches!(test.keyword(), IntPredicate::Slt | IntPredicate::Ult);
    (is_below && !depends_on(vec![op.condition()], is_unknown)).then_some(())?;
    let [lower, upper] = [op.0.operand(counter.position()), test.operand(1)].map(|end| unclamped(end, symbols, 0));
    symbols.formula(&upper?.minus(&lower?)?)
}

/// A sum, in which each minimum or maximum with a uniform limit is the value that it limits.
fn unclamped<'c>(value: Value<'c>, symbols: &mut Symbols<'c>, depth: u32) -> Option<Polynomial> {
    use OpKind::*;
    let sum = Linear::of(value);
    sum.terms.iter().try_fold(Polynomial::number(sum.constant), |total, &(term, factor)| {
        let bits = term.ty().bits()?;
        let mut differs = |side: &Value<'c>| {
            let side = symbols.modular(*side, bits);
            symbols.formula(&side).is_none()
        };
        let clamp = term.op().filter(|op| depth > 0 && matches!(op.kind(), MinSI | MinUI | MaxSI | MaxUI));
        let limited: Vec<_> = clamp.into_iter().flat_map(Op::operands).filter(&mut differs).collect();
        let term = match limited[..] {
            [inner] => unclamped(inner, symbols, depth - 1)?,
            _ => symbols.modular(term, bits),
        };
        total.plus(&term.times(&Polynomial::number(factor))?)
    })
}
