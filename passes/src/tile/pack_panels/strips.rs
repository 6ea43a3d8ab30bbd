//! What a row computes from its own operand before all its lanes use it, as in `alpha * a[i][k]` or a conversion.
//!
//! One at a time, these scalars take the units that the products need. So they are computed as vectors along the loop,
//! a strip of iterations ahead, and the loop only broadcasts them from memory.

use crate::analysis::{Change, Linear, Recurrences, is_read_only, recompute};
use hat_dialect::{Builder, For, Mapping, MemoryAccess, Op, OpKind, Sign, Value};

/// The elements of a strip. Those of all rows stay in the first-level cache.
pub const LENGTH: i64 = 256;
/// The elements that are computed together.
const LANES: u32 = 8;
const MAX_DEPTH: u32 = 6;
const MAX_STRIPS: usize = 16;

/// The values that are one function of consecutive elements: one for each that an iteration steps over.
pub struct Strip<'c>(pub Vec<Value<'c>>);

pub struct Strips<'c> {
    recurrences: Recurrences<'c>,
    pub all: Vec<Strip<'c>>,
}

impl<'c> Strips<'c> {
    pub fn of(op: For<'c>) -> Self {
        let mut this = Self { recurrences: Recurrences::new(op), all: Vec::new() };
        let broadcasts = op.body().body().into_iter().filter(|op| op.kind() == OpKind::Broadcast);
        for value in broadcasts.map(|op| op.operand(0)) {
            let is_computed = value.op().is_some_and(Op::is_pure) && !this.is_fixed(value);
            let is_new = this.all.iter().all(|strip| !strip.0.contains(&value));
            if !(is_computed && is_new && value.ty().is_scalar() && !value.ty().is_bool() && this.runs_along(value, 0))
            {
                continue;
            }
            match this.all.iter().position(|strip| this.is_shifted(value, strip.0[0], strip.0.len() as i64)) {
                Some(position) => this.all[position].0.push(value),
                None => this.all.push(Strip(vec![value])),
            }
        }
        let step = op.step().as_int().filter(|&step| step <= LENGTH);
        this.all.retain(|strip| Some(strip.0.len() as i64) == step);
        this.all.truncate(MAX_STRIPS);
        this
    }

    fn is_fixed(&self, value: Value<'c>) -> bool {
        self.recurrences.change(value) == Change::None
    }

    /// Whether a value follows lane by lane from fixed ones, and from reads that go on to the next element.
    fn runs_along(&self, value: Value<'c>, depth: u32) -> bool {
        let is_plain = value.ty().lanes().is_none() && value.ty().is_scalar();
        let follows = |op: Op<'c>| match MemoryAccess::of(op) {
            Some(read) => {
                let is_next = self.recurrences.growth(read.offset) == Some(read.ty().size() as i64);
                op.kind() == OpKind::Read && is_read_only(read) && self.is_fixed(read.base) && is_next
            }
            None => {
                let is_elementwise = op.is_pure() && op.kind().is_elementwise() && op.results().len() == 1;
                is_elementwise && op.operands().into_iter().all(|operand| self.runs_along(operand, depth + 1))
            }
        };
        is_plain && (self.is_fixed(value) || (depth < MAX_DEPTH && value.op().is_some_and(follows)))
    }

    /// Whether a value is what `first` would be so many elements later.
    fn is_shifted(&self, value: Value<'c>, first: Value<'c>, elements: i64) -> bool {
        let (Some(ours), Some(theirs), false) = (value.op(), first.op(), self.is_fixed(value) || self.is_fixed(first))
        else {
            return value == first || (value.constant().is_some() && value.constant() == first.constant());
        };
        let alike = ours.kind() == theirs.kind() && value.ty() == first.ty() && ours.attrs() == theirs.attrs();
        alike
            && match MemoryAccess::of(ours).zip(MemoryAccess::of(theirs)) {
                Some((ours, theirs)) => {
                    let bytes = Linear::of(ours.offset).distance_from(&Linear::of(theirs.offset));
                    ours.base == theirs.base && bytes == Some(elements * value.ty().size() as i64)
                }
                None => {
                    ours.operands().into_iter().zip(theirs.operands()).all(|(a, b)| self.is_shifted(a, b, elements))
                }
            }
    }

    /// Fills a buffer for each strip with `count` elements, from the iteration that `start` maps to.
    pub fn fill(&self, b: Builder<'c>, buffers: &[Value<'c>], mut start: Mapping<'c>, count: Value<'c>) {
        let op = self.recurrences.op;
        let mut at_start = |value| recompute(b, value, &mut start, &|value| value.is_inside(op.0));
        let mut inputs = Mapping::default();
        self.all.iter().for_each(|strip| self.inputs(strip.0[0], &mut |value| inputs.set(value, at_start(value))));
        let whole = b.and(count, b.index(-i64::from(LANES)));
        for (lower, upper, lanes) in [(b.index(0), whole, LANES), (whole, count, 1)] {
            b.for_loop(Sign::Signed, [lower, upper, b.index(lanes.into())], &[], |b, element, _| {
                for (Strip(values), &buffer) in self.all.iter().zip(buffers) {
                    let offset = b.mul_int(element, values[0].ty().size() as i64);
                    b.write(buffer, offset, None, self.build(b, values[0], &inputs, element, lanes));
                }
                Vec::new()
            });
        }
    }

    /// Visits the fixed values and the addresses that a value needs.
    fn inputs(&self, value: Value<'c>, visit: &mut dyn FnMut(Value<'c>)) {
        match value.op().filter(|_| !self.is_fixed(value)) {
            Some(op) if op.kind() == OpKind::Read => op.operands().into_iter().for_each(visit),
            Some(op) => op.operands().into_iter().for_each(|operand| self.inputs(operand, visit)),
            None => visit(value),
        }
    }

    fn build(
        &self,
        b: Builder<'c>,
        value: Value<'c>,
        inputs: &Mapping<'c>,
        element: Value<'c>,
        lanes: u32,
    ) -> Value<'c> {
        let ty = if lanes == 1 { value.ty() } else { value.ty().vector(lanes) };
        let Some(op) = value.op().filter(|_| !self.is_fixed(value)) else { return b.splat_like(inputs.get(value), ty) };
        let b = b.at(op.location());
        if let Some(read) = MemoryAccess::of(op) {
            let offset = b.add(inputs.get(read.offset), b.mul_int(element, value.ty().size() as i64));
            return b.read(inputs.get(read.base), offset, None, ty);
        }
        let operands: Vec<_> = op.operands().into_iter().map(|v| self.build(b, v, inputs, element, lanes)).collect();
        b.like(op, &operands, &[ty]).result()
    }
}
