//! Control flow around barriers that only looks as if it differed within a group.

use super::simplify;
use crate::analysis::{Linear, Ranges, check_barriers, id_behind};
use hat_dialect::{Axis, Builder, Entry, Function, IntPredicate, Op, OpKind, Result, Sign, Value};

/// Refuses a flat function with a barrier that part of a group may miss, or the like for a subgroup. Before that, it
/// spells what only looks different within a group in a way that the uniformity analysis can see through.
pub fn make_uniform(function: Function) -> Result {
    function.as_kernel().map_or(Ok(()), super::subgroups::settle)?;
    let verdict = check_barriers(function);
    let Some(entry) = function.as_kernel().filter(|_| verdict.is_err()) else { return verdict };
    let ranges = Ranges::new(function);
    for op in function.body().walk() {
        let [result] = op.results()[..] else { continue };
        match ranges.of(result).single().filter(|_| op.is_pure() && result.ty().is_integer()) {
            Some(only) => op.replace(&[Builder::before(op).int(result.ty(), only as i64)]),
            None => _ = Groups { entry, ranges: &ranges }.respell(op),
        }
    }
    simplify::fold(function);
    check_barriers(function)
}

struct Groups<'a, 'c> {
    entry: Entry<'c>,
    ranges: &'a Ranges<'c>,
}

impl<'c> Groups<'_, 'c> {
    /// An op that cannot tell the work-items of a group apart, such as `id / 8` in groups of 8, gets the id of the
    /// first. The remainder is then that of the first, plus the local id.
    fn respell(&self, op: Op<'c>) -> Option<()> {
        use {IntPredicate::*, OpKind::*};
        let kind = Some(op.kind()).filter(|kind| matches!(kind, Div | Rem | ShRUI | ShRSI | AndI | CmpI))?;
        let sides = if matches!(kind, AndI | CmpI) { 0..2 } else { 0..1 };
        let (side, axis) = sides.into_iter().find_map(|side| Some((side, self.counts_along(op.operand(side))?)))?;
        let (position, other) = (op.operand(side), op.operand(1 - side));
        let size = self.entry.local_size().map(|size| u64::from(size[axis as usize]));
        let low_bits = size.filter(|size| size.is_power_of_two()).map(|size| size - 1);
        // An id that is read as signed stays positive in all launches but those that are refused below.
        let is_signed =
            op.optional_keyword().or_else(|| op.optional_keyword::<IntPredicate>()?.sign()) == Some(Sign::Signed);
        let needs_limit = is_signed && !self.ranges.is_non_negative(position);
        let in_order = !needs_limit || id_behind(position).is_some();
        let keeps_local_id = match kind {
            Div | Rem => {
                let divisor = other.as_int().is_some_and(|divisor| divisor > 0) || is_local_size(other, axis);
                (in_order && divisor && self.is_multiple(other, 0, axis)).then_some(kind == Rem)?
            }
            ShRUI | ShRSI => (other.as_unsigned()? >= low_bits?.count_ones().into()).then_some(false)?,
            AndI => match other.as_unsigned()? & low_bits? {
                0 => false,
                kept => (Some(kept) == low_bits).then_some(true)?,
            },
            _ => {
                let predicate = if side == 0 { op.keyword() } else { op.keyword::<IntPredicate>().swapped() };
                let inclusive = matches!(predicate, Ule | Ugt | Sle | Sgt);
                (in_order && predicate.sign().is_some() && self.is_multiple(other, inclusive.into(), axis))
                    .then_some(false)?
            }
        };
        if needs_limit {
            self.entry.limit_global(axis, 1 << 31);
        }
        let b = Builder::before(op);
        let local = b.resize(Sign::Unsigned, b.geometry(LocalId, axis), position.ty());
        op.set_operand(side, b.sub(position, local));
        if keeps_local_id {
            op.replace(&[b.add(b.like(op, &op.operands(), &op.result_types()).result(), local)]);
        }
        Some(())
    }

    /// The axis along which a value is an id plus a multiple of the local size.
    fn counts_along(&self, value: Value<'c>) -> Option<Axis> {
        let mut sum = Some(value).filter(|value| value.ty().is_integer()).map(Linear::of)?;
        let id = sum.terms.iter().position(|&(term, factor)| factor == 1 && id_behind(term).is_some())?;
        let axis = id_behind(sum.terms.remove(id).0)?.keyword();
        ((sum.terms.is_empty() && sum.constant == 0) || self.wraps_evenly(&sum, axis)).then_some(axis)
    }

    /// Whether `value + more` is a multiple of the local size.
    fn is_multiple(&self, value: Value<'c>, more: i64, axis: Axis) -> bool {
        let mut sum = Linear::of(value);
        sum.constant = sum.constant.wrapping_add(more);
        let divides = |size: [u32; 3]| sum.constant >= 0 && sum.constant % i64::from(size[axis as usize]) == 0;
        (more == 0 && is_local_size(value, axis))
            || (sum.terms.is_empty() && self.entry.local_size().is_some_and(divides))
            || self.wraps_evenly(&sum, axis)
    }

    /// Whether a sum is a multiple of a local size that is a power of two, and so stays one when it wraps.
    fn wraps_evenly(&self, sum: &Linear<'c>, axis: Axis) -> bool {
        let size = self.entry.local_size().map(|size| size[axis as usize]).filter(|size| size.is_power_of_two());
        size.is_some_and(|size| sum.is_multiple_of(size.into()))
    }
}

fn is_local_size(value: Value, axis: Axis) -> bool {
    let narrow = value.defined_by(OpKind::Narrow).filter(|_| value.ty().bits() >= Some(32));
    narrow
        .map_or(value, |op| op.operand(0))
        .defined_by(OpKind::LocalSize)
        .is_some_and(|op| op.keyword::<Axis>() == axis)
}
