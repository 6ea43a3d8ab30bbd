//! Ops of the `hat` dialect on work-items, memory and faults.

use crate::{AtomicKind, Axis, Builder, FaultKind, Op, OpKind, Space, SubgroupKind, Type, Value};

impl<'c> Builder<'c> {
    /// An id or a size: `b.geometry(OpKind::GlobalId, Axis::X)`.
    pub fn geometry(self, kind: OpKind, axis: Axis) -> Value<'c> {
        self.op(kind, &[], &[self.ir().index()], &[self.ir().keyword(axis)]).result()
    }

    /// `hat.barrier`.
    pub fn barrier(self) {
        self.op(OpKind::Barrier, &[], &[], &[]);
    }

    /// `hat.lane_id`.
    pub fn lane_id(self) -> Value<'c> {
        self.value(OpKind::LaneId, &[], self.ir().index())
    }

    /// `hat.subgroup`. Only the kinds that read take a `lane`.
    pub fn subgroup(self, kind: SubgroupKind, value: Value<'c>, lane: Option<Value<'c>>) -> Value<'c> {
        let ty = if kind == SubgroupKind::Ballot { value.ty().with_lane(self.ir().int(32)) } else { value.ty() };
        self.op(OpKind::Subgroup, &[&[value], lane.as_slice()].concat(), &[ty], &[self.ir().keyword(kind)]).result()
    }

    /// `hat.variable`: a pointer to a new variable of type `ty`.
    pub fn variable(self, ty: Type<'c>, space: Space) -> Value<'c> {
        self.value(OpKind::Variable, &[], ty.pointer(space))
    }

    /// `hat.load` through a pointer.
    pub fn load(self, pointer: Value<'c>) -> Value<'c> {
        self.value(OpKind::Load, &[pointer], pointer.ty().element().expect("a load needs a pointer"))
    }

    /// `hat.store` through a pointer.
    pub fn store(self, value: Value<'c>, pointer: Value<'c>) {
        self.op(OpKind::Store, &[value, pointer], &[], &[]);
    }

    /// `hat.alloc`.
    pub fn alloc(self, bytes: u64, space: Space) -> Value<'c> {
        let ir = self.ir();
        self.op(OpKind::Alloc, &[], &[ir.base(space)], &[("bytes", ir.i64_attr(bytes as i64))]).result()
    }

    /// `hat.table`, with these bytes at its start.
    #[doc(hidden)]
    pub fn table(self, bytes: &[u8]) -> Value<'c> {
        let word = |chunk: &[u8]| chunk.iter().rfold(0, |word, &byte| word << 8 | i64::from(byte));
        let (ir, words) = (self.ir(), bytes.chunks(8).map(word).collect::<Vec<_>>());
        self.op(OpKind::Table, &[], &[ir.base(Space::Constant)], &[("words", ir.i64s_attr(&words))]).result()
    }

    /// `hat.read`, or `hat.gather` if the offset is a vector.
    pub fn read(self, base: Value<'c>, offset: Value<'c>, mask: Option<Value<'c>>, ty: Type<'c>) -> Value<'c> {
        let kind = if offset.ty().lanes().is_some() { OpKind::Gather } else { OpKind::Read };
        self.value(kind, &[&[base, offset], mask.as_slice()].concat(), ty)
    }

    /// `hat.write`, or `hat.scatter` if the offset is a vector.
    pub fn write(self, base: Value<'c>, offset: Value<'c>, mask: Option<Value<'c>>, value: Value<'c>) -> Op<'c> {
        let kind = if offset.ty().lanes().is_some() { OpKind::Scatter } else { OpKind::Write };
        self.op(kind, &[&[base, offset, value], mask.as_slice()].concat(), &[], &[])
    }

    /// `hat.prefetch`.
    pub fn prefetch(self, base: Value<'c>, offset: Value<'c>) {
        self.op(OpKind::Prefetch, &[base, offset], &[], &[]);
    }

    /// `hat.update`. `place` is the base and the offset.
    pub fn update(
        self,
        kind: AtomicKind,
        place: [Value<'c>; 2],
        value: Value<'c>,
        expected: Option<Value<'c>>,
        mask: Option<Value<'c>>,
    ) -> Value<'c> {
        let ir = self.ir();
        let segments = ir.i32s_attr(&[1, 1, 1, expected.is_some().into(), mask.is_some().into()]);
        let operands = [&place[..], &[value], expected.as_slice(), mask.as_slice()].concat();
        self.op(OpKind::Update, &operands, &[value.ty()], &[ir.keyword(kind), ("operandSegmentSizes", segments)])
            .result()
    }

    /// `hat.check`. `details` are the index and the length for an index check, and empty otherwise.
    pub fn check(self, cause: FaultKind, holds: Value<'c>, details: &[Value<'c>]) {
        if holds.as_int().is_none_or(|holds| holds == 0) {
            self.op(OpKind::Check, &[&[holds], details].concat(), &[], &[self.ir().keyword(cause)]);
        }
    }

    /// `hat.fault` of the work-item with these global ids.
    pub fn fault(self, cause: FaultKind, work_item: [Value<'c>; 3], details: &[Value<'c>]) {
        self.op(OpKind::Fault, &[&work_item, details].concat(), &[], &[self.ir().keyword(cause)]);
    }
}

impl Op<'_> {
    /// The bytes of a `hat.table`.
    #[doc(hidden)]
    pub fn table_bytes(self) -> Vec<u8> {
        let words = self.attr("words").and_then(|words| words.as_ints()).unwrap_or_default();
        words.into_iter().flat_map(i64::to_le_bytes).collect()
    }
}
