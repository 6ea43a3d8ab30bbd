//! Loads, stores and atomics.
//!
//! Thread memory is interleaved: a scalar at offset `o` of each work-item becomes an array of them at `o` times their
//! number. Every location has one type, so these do not overlap, and a uniform subscript is a contiguous access.

use super::emitter::Emitter;
use super::mask::{Mask, first_lane};
use super::simd::interleave::Records;
use crate::analysis::{Linear, Step};
use hat_dialect::{Builder, IntPredicate, MemoryAccess, Op, OpKind, Sign, Space, Value};

/// The greatest stride, in elements, for which one masked access and a shuffle beat a gather.
const MAX_INTERLEAVE: u64 = 4;

/// Where the lanes of one row go.
#[derive(Clone, Copy)]
struct Address<'c> {
    base: Value<'c>,
    /// The offset of the first lane, or of each if there is no stride.
    offset: Value<'c>,
    stride: Option<i64>,
}

/// One row's copy of an access.
#[derive(Clone, Copy)]
struct Row<'c> {
    access: MemoryAccess<'c>,
    row: usize,
    active: Option<Value<'c>>,
}

impl<'c> Emitter<'_, 'c> {
    pub fn access(&mut self, b: Builder<'c>, op: Op<'c>, mask: &Mask<'c>) {
        let access = MemoryAccess::of(op).expect("only accesses come here");
        let for_each = access.space() == Space::Thread || op.kind() == OpKind::Update;
        let rows =
            if for_each { self.rows } else { op.operands().into_iter().map(|v| self.row_count(v)).max().unwrap_or(1) };
        if let Some(results) = mask.is_full().then(|| self.transposed(b, access)).flatten() {
            self.bind(&op.results(), &results);
            return;
        }
        let mut results = Vec::new();
        for row in 0..rows {
            let copy = Row { access, row, active: mask.for_copy(b, row, rows) };
            let address = self.address(b, access, row);
            let scalar = self.lanes == 1 || (address.stride == Some(0) && !for_each);
            // Some lane is active, but not in every row.
            let may_be_idle = rows > 1 && mask.rows() > 1;
            results.extend(match copy.active.filter(|_| scalar && may_be_idle) {
                Some(active) => b.if_else(b.any(active), |b, any| match any {
                    true => self.scalar(b, copy, address),
                    false => op.result_types().into_iter().map(|ty| b.zero(ty)).collect(),
                }),
                None if scalar => self.scalar(b, copy, address),
                None => self.wide(b, Row { active: copy.active.map(|active| self.fill(b, active)), ..copy }, address),
            });
        }
        self.bind(&op.results(), &results);
    }

    fn address(&self, b: Builder<'c>, access: MemoryAccess<'c>, row: usize) -> Address<'c> {
        let (base, size) = (self.entry(access.base, row), access.ty().size() as i64);
        let same_base = self.step(access.base) == Step::Uniform;
        if access.space() == Space::Thread {
            let (lanes, uniform) = (i64::from(self.lanes), same_base && self.step(access.offset) == Step::Uniform);
            let logical = if uniform { self.entry(access.offset, row) } else { self.vector(b, access.offset, row) };
            let offset = b.add_int(b.mul_int(logical, lanes * self.rows as i64), row as i64 * lanes * size);
            let offset = if uniform { offset } else { b.add(offset, b.ramp(offset.ty(), size)) };
            return Address { base, offset, stride: uniform.then_some(size) };
        }
        match self.step(access.offset).stride().filter(|_| same_base) {
            Some(stride) => Address { base, offset: self.entry(access.offset, row), stride: Some(stride) },
            None if !same_base => Address { base, offset: self.vector(b, access.offset, row), stride: None },
            None => {
                // The uniform part goes into the base, which leaves a subscript that a gather can scale.
                let (Linear { terms: uniform, constant }, varying) = self.split(access.offset);
                let scaled = |value, by| b.mul_int(b.resize(Sign::Unsigned, value, b.ir().index()), by);
                let start = uniform
                    .into_iter()
                    .fold(b.index(constant), |sum, (v, by)| b.add(sum, scaled(self.entry(v, row), by)));
                let parts = varying.into_iter().map(|(value, by)| scaled(self.vector(b, value, row), by));
                let offset = parts.reduce(|sum, part| b.add(sum, part)).unwrap_or_else(|| self.fill(b, b.index(0)));
                Address { base: b.value(OpKind::Advance, &[base, start], base.ty()), offset, stride: None }
            }
        }
    }

    /// The uniform part of a sum, and its other terms.
    pub fn split(&self, value: Value<'c>) -> (Linear<'c>, Vec<(Value<'c>, i64)>) {
        let Linear { terms, constant } = Linear::of(value);
        let (terms, varying) = terms.into_iter().partition(|term| self.step(term.0) == Step::Uniform);
        (Linear { terms, constant }, varying)
    }

    /// One access for all lanes. Of different values for one location any may win, since that is a race.
    fn scalar(&self, b: Builder<'c>, Row { access, row, active }: Row<'c>, address: Address<'c>) -> Vec<Value<'c>> {
        let one =
            |value| self.one_lane(b, value, row, first_lane(b, active.filter(|_| self.step(value) != Step::Uniform)));
        let operands = access.value.into_iter().chain(access.expected).map(one);
        b.like(
            access.op,
            &[address.base, address.offset].into_iter().chain(operands).collect::<Vec<_>>(),
            &access.op.result_types(),
        )
        .results()
    }

    fn wide(&self, b: Builder<'c>, copy: Row<'c>, address: Address<'c>) -> Vec<Value<'c>> {
        let (access, size) = (copy.access, copy.access.ty().size() as i64);
        if let (Some(0), OpKind::Update) = (address.stride, access.op.kind())
            && let Some(results) =
                self.combined_update(b, access, [address.base, address.offset], copy.row, copy.active)
        {
            return results;
        }
        let elements = address
            .stride
            .filter(|stride| stride % size == 0 && access.op.kind() != OpKind::Update)
            .map(|stride| stride / size);
        let masks_gaps = self.target.has_fast_masks || (self.target.has_simd() && !access.writes());
        match (elements, address.stride) {
            (Some(1), _) => self.contiguous(b, copy, address),
            (Some(-1), _) => self.shuffled(b, copy, address, -1),
            (Some(step), _) if masks_gaps && (2..=MAX_INTERLEAVE).contains(&step.unsigned_abs()) => {
                self.shuffled(b, copy, address, step)
            }
            (_, Some(stride)) => {
                let base = b.value(OpKind::Advance, &[address.base, address.offset], address.base.ty());
                self.direct(b, copy, base, b.ramp(address.offset.ty().vector(self.lanes), stride), None)
            }
            _ => self.scattered(b, copy, address),
        }
    }

    /// The access as one op: contiguous if the offset is a scalar.
    fn direct(
        &self,
        b: Builder<'c>,
        copy: Row<'c>,
        base: Value<'c>,
        offset: Value<'c>,
        align: Option<u64>,
    ) -> Vec<Value<'c>> {
        let Row { access, row, active } = copy;
        let [value, expected] =
            [access.value, access.expected].map(|value| value.map(|value| self.vector(b, value, row)));
        let op = match value {
            Some(value) if access.op.kind() == OpKind::Update => {
                return vec![b.update(access.op.keyword(), [base, offset], value, expected, active)];
            }
            Some(value) => b.write(base, offset, active, value),
            None => b.read(base, offset, active, access.ty().vector(self.lanes)).op().expect("a read is an op"),
        };
        align.into_iter().for_each(|align| op.set_attr("align", b.ir().i64_attr(align as i64)));
        op.results()
    }

    fn contiguous(&self, b: Builder<'c>, copy: Row<'c>, Address { base, offset, .. }: Address<'c>) -> Vec<Value<'c>> {
        let aligned =
            self.target.needs_alignment() && copy.active.is_none() && self.alignments.skew(copy.access) == Some(0);
        self.direct(b, copy, base, offset, aligned.then(|| self.alignments.wanted(copy.access)))
    }

    /// Lanes that lie a few elements apart, or go down, as one contiguous access that masks what is between them.
    fn shuffled(&self, b: Builder<'c>, copy: Row<'c>, address: Address<'c>, stride: i64) -> Vec<Value<'c>> {
        let value = Vec::from_iter(copy.access.value.map(|value| self.vector(b, value, copy.row)));
        let active = copy.active.or_else(|| (stride != -1).then(|| self.fill(b, b.bool(true))));
        let records = Records { ty: copy.access.ty(), stride, elements: &[0], active };
        self.interleaved(b, (address.base, address.offset), records, &value)
    }

    /// A gather or scatter. Clamped and wrapped subscripts are contiguous away from the edges, which a CPU tests for.
    fn scattered(&self, b: Builder<'c>, copy: Row<'c>, Address { base, offset, .. }: Address<'c>) -> Vec<Value<'c>> {
        let (access, size) = (copy.access, copy.access.ty().size() as i64);
        let Some(subscript) = self.contiguous_subscript(access) else {
            let gather = |b| self.direct(b, copy, base, offset, None);
            return match self.window(access) {
                Some(window) => self.read_window(b, &window, copy.row, copy.active, gather),
                None => gather(b),
            };
        };
        let narrow = subscript.defined_by(OpKind::InRange).map(|op| op.operand(0));
        let lanes = self.vector(b, narrow.unwrap_or(subscript), copy.row);
        // Where the first lane would be, by each lane's own subscript. An inactive one may be clamped, but in the
        // copy for the edges those come last.
        let starts = b.sub(lanes, b.ramp(lanes.ty(), 1));
        let first = match copy.active.filter(|_| !self.scope.shifted) {
            Some(active) => b.lane_at(starts, b.and(first_lane(b, Some(active)), b.index((self.lanes - 1).into()))),
            None => b.lane(lanes, 0),
        };
        let follows = b.cmp(IntPredicate::Eq, starts, self.fill(b, first));
        b.if_else(b.all(copy.active.map_or(follows, |active| b.or(follows, b.not(active)))), |b, follows| {
            let start = || b.mul_int(b.resize(Sign::Signed, first, b.ir().index()), size);
            self.direct(b, copy, base, if follows { start() } else { offset }, None)
        })
    }

    /// The one part of an offset that varies, if it goes to the next element for most lanes.
    pub fn contiguous_subscript(&self, access: MemoryAccess<'c>) -> Option<Value<'c>> {
        let plain = access.space() != Space::Thread && access.op.kind() != OpKind::Update;
        (plain && self.step(access.base) == Step::Uniform && self.target.has_simd()).then_some(())?;
        let [(term, by)] = self.split(access.offset).1[..] else { return None };
        (by == access.ty().size() as i64 && self.usual_stride(term, 8) == Some(1)).then_some(())?;
        // So short a range has clamps or wraps in most vectors.
        let is_short =
            self.window(access).is_some_and(|window| window.is_certain() && window.entries <= 4 * self.lanes);
        (!is_short).then_some(term)
    }

    /// The stride of a value where no clamp or wrap-around takes effect.
    fn usual_stride(&self, value: Value<'c>, depth: u32) -> Option<i64> {
        use OpKind::*;
        if let Some(stride) = self.step(value).stride() {
            return Some(stride);
        }
        let (op, depth) = (value.op()?, depth.checked_sub(1)?);
        let of = |position| self.usual_stride(op.operand(position), depth);
        match op.kind() {
            InRange | ExtSI | ExtUI | IndexCast | IndexCastUI | Narrow | TruncI => of(0),
            AddI => of(0)?.checked_add(of(1)?),
            SubI => of(0)?.checked_sub(of(1)?),
            MulI => match op.operand(1).as_int() {
                Some(factor) => of(0)?.checked_mul(factor),
                None => (of(0)? == 0 && of(1)? == 0).then_some(0),
            },
            MinSI | MinUI | MaxSI | MaxUI | AndI | OrI | XOrI => Some(of(0)?.max(of(1)?)),
            Select => Some(of(1)?.max(of(2)?)),
            Rem => of(0),
            Div => of(0).map(|_| 0),
            _ => None,
        }
    }
}
