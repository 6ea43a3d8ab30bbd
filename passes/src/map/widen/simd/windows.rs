//! Gathers whose lanes lie within a few registers of memory: one load of that window, and a `hat.pick`.
//!
//! That is certain for a lookup in a small table. It is likely, and tested, where the subscript grows more slowly than
//! the id, as in `x / 2` or `int(x * scale)`. The window has elements that no lane asks for, so the array must be
//! read-only, and a window that reaches past its end falls back to the gather.

use crate::analysis::{Linear, Step, is_read_only};
use crate::map::widen::emitter::Emitter;
use crate::map::widen::mask::first_lane;
use hat_dialect::{Builder, IntPredicate, MemoryAccess, OpKind, Sign, TypeKind, Value};

/// The most bytes of a table, and of a window that is only likely to hold the lanes. That has at most so many elements.
const MAX_TABLE_BYTES: u64 = 1024;
const MAX_GUESS_BYTES: u64 = 256;
const MAX_GUESS_ENTRIES: u64 = 64;
/// How many ops deep a subscript is followed to the ids.
const MAX_DEPTH: u32 = 10;

pub struct Window<'c> {
    access: MemoryAccess<'c>,
    /// The elements in it.
    pub entries: u32,
    /// The offset, less its one term that varies.
    fixed: Linear<'c>,
    /// That term, in 32 bits if it is a `hat.in_range`, and the elements from one of its values to the next.
    subscript: Value<'c>,
    pitch: u32,
    /// The least value of the subscript, if the greatest is known to be in the window too.
    least: Option<Linear<'c>>,
}

impl Window<'_> {
    pub fn is_certain(&self) -> bool {
        self.least.is_some()
    }
}

impl<'c> Emitter<'_, 'c> {
    pub fn window(&self, access: MemoryAccess<'c>) -> Option<Window<'c>> {
        let is_number = access.ty().is_scalar() && !access.ty().is_bool();
        (self.target.has_permutes() && self.lanes >= 8 && access.op.kind() == OpKind::Read).then_some(())?;
        (is_number && has_known_end(access.base) && is_read_only(access)).then_some(())?;
        let (size, (fixed, varying)) = (access.ty().size(), self.split(access.offset));
        let [(term, by)] = varying[..] else { return None };
        let by = u64::try_from(by).ok().filter(|by| by.is_multiple_of(size) && *by <= MAX_GUESS_BYTES)?;
        let subscript = term.defined_by(OpKind::InRange).map_or(term, |op| op.operand(0));
        let window = |entries: u64, least| {
            Some(Window { access, entries: entries as u32, fixed, subscript, pitch: (by / size) as u32, least })
        };
        match self.bounds(subscript).filter(|&(_, span)| span <= (MAX_TABLE_BYTES - size) / by) {
            Some((least, span)) => window(span * by / size + 1, Some(least)),
            None if self.is_slowed(subscript, MAX_DEPTH)? => {
                let entries = MAX_GUESS_ENTRIES.min(MAX_GUESS_BYTES / size);
                (2 * by <= entries * size).then(|| window(entries, None))?
            }
            None => None,
        }
    }

    /// The least value that a subscript has in any lane, and how much more it may be.
    fn bounds(&self, subscript: Value<'c>) -> Option<(Linear<'c>, u64)> {
        let ((mut least, varying), mut span) = (self.split(subscript), 0u64);
        for (value, factor) in varying {
            let range = self.ranges.of(value);
            let lowest = if factor < 0 { range.max } else { range.min };
            least.constant = least.constant.wrapping_add(factor.wrapping_mul(lowest.cast_signed()));
            span = span.checked_add(factor.unsigned_abs().checked_mul(range.max - range.min)?)?;
        }
        Some((least, span))
    }

    /// For a value that follows from ids: whether something on the way may give neighbours the same result.
    fn is_slowed(&self, value: Value<'c>, depth: u32) -> Option<bool> {
        use OpKind::{AndI, Convert, Div, MulI, ShRSI, ShRUI};
        if self.step(value) != Step::Varying {
            return Some(false);
        }
        let (op, depth) = (value.op().filter(|op| op.is_pure() && op.region_count() == 0)?, depth.checked_sub(1)?);
        // A row that differs among the lanes puts them far apart.
        (op.kind() != MulI || op.operand(1).as_int().is_some()).then_some(())?;
        let rounds = op.kind() == Convert && value.ty().is_integer();
        let slows = rounds || matches!(op.kind(), Div | ShRSI | ShRUI | AndI);
        op.operands().into_iter().try_fold(slows, |any, operand| Some(self.is_slowed(operand, depth)? || any))
    }

    /// Builds the read for one row, with `gather` for where the window does not serve.
    pub fn read_window(
        &self,
        b: Builder<'c>,
        window: &Window<'c>,
        row: usize,
        active: Option<Value<'c>>,
        gather: impl Fn(Builder<'c>) -> Vec<Value<'c>>,
    ) -> Vec<Value<'c>> {
        let (access, entries, index) = (window.access, window.entries, b.ir().index());
        let (size, pitch) = (access.ty().size() as i64, i64::from(window.pitch));
        access.op.remark(match window.is_certain() {
            true => "this table is held in registers",
            false => "where neighbours read nearby elements here, one load serves them all",
        });
        let lanes = self.vector(b, window.subscript, row);
        let first = match &window.least {
            Some(least) => self.sum(b, least, window.subscript, row),
            None if active.is_none() => b.min(Sign::Signed, b.lane(lanes, 0), b.lane(lanes, self.lanes - 1)),
            None => b.lane_at(lanes, b.and(first_lane(b, active), b.index((self.lanes - 1).into()))),
        };
        let steps = b.sub(lanes, self.fill(b, first));
        let from_first = b.mul_int(b.resize(Sign::Signed, first, index), pitch * size);
        let start = b.add(self.sum(b, &window.fixed, access.offset, row), from_first);

        let (base, bytes) = (self.entry(access.base, row), i64::from(entries) * size);
        let room = b.add_int(self.end(b, access.base, row), -bytes);
        let mut serves = b.and(b.cmp(IntPredicate::Sge, start, b.index(0)), b.cmp(IntPredicate::Sle, start, room));
        if !window.is_certain() {
            let is_near = b.cmp(IntPredicate::Ule, steps, b.int(steps.ty(), (i64::from(entries) - 1) / pitch));
            serves = b.and(serves, b.all(active.map_or(is_near, |active| b.or(is_near, b.not(active)))));
        }
        b.if_else(serves, |b, serves| {
            if !serves {
                return gather(b);
            }
            let (whole, word) = (entries.next_power_of_two(), b.ir().int(32));
            let ty = word.vector(whole);
            let mask = (entries < whole).then(|| b.cmp(IntPredicate::Ult, b.ramp(ty, 1), b.int(ty, entries.into())));
            let table = b.bitcast(b.read(base, start, mask, access.ty().vector(whole)), b.ir().int(8 * size as u32));
            vec![b.bitcast(b.pick(table, b.mul_int(b.resize(Sign::Unsigned, steps, word), pitch)), access.ty())]
        })
    }

    /// A sum of uniform values, in the type of `model`.
    fn sum(&self, b: Builder<'c>, sum: &Linear<'c>, model: Value<'c>, row: usize) -> Value<'c> {
        let terms = sum.terms.iter().map(|&(value, factor)| (self.entry(value, row), factor)).collect();
        Linear { terms, constant: sum.constant }.rebuild(b, model.ty())
    }

    /// The bytes behind a base that [`has_known_end`].
    fn end(&self, b: Builder<'c>, base: Value<'c>, row: usize) -> Value<'c> {
        let op = base.op().expect("its end is known");
        if op.kind() == OpKind::Table {
            return b.index(op.table_bytes().len() as i64);
        }
        let param = self.entry(op.operand(0), row);
        match param.ty().element().filter(|_| param.ty().is_reference()) {
            Some(element) => b.mul_int(b.value(OpKind::Length, &[param], b.ir().index()), element.size() as i64),
            None => b.index(param.ty().size() as i64),
        }
    }
}

/// Whether a base is that of a table, of a plain array, or of a parameter that is passed by value.
fn has_known_end(base: Value) -> bool {
    let is_plain = |param: Value| matches!(param.ty().kind(), TypeKind::Ref { .. }) || !param.ty().is_reference();
    base.defined_by(OpKind::Table).is_some() || base.defined_by(OpKind::Base).is_some_and(|op| is_plain(op.operand(0)))
}
