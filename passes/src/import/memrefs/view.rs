//! A memref as a window on an array reference.

use hat_dialect::{Builder, IntPredicate, Op, OpKind, Space, Type, Value, unless_dynamic};

/// Element `[i, j]` is `array[offset + i * strides[0] + j * strides[1]]`.
#[derive(Clone)]
pub struct View<'c> {
    pub array: Value<'c>,
    pub element: Type<'c>,
    pub space: Space,
    pub offset: Value<'c>,
    pub sizes: Vec<Value<'c>>,
    pub strides: Vec<Value<'c>>,
    /// Whether it has all the elements of the array, in their order.
    pub is_whole: bool,
}

pub fn check<'c>(b: Builder<'c>, index: Value<'c>, size: Value<'c>) {
    b.value(OpKind::Subscript, &[index, size], index.ty());
}

/// The strides of contiguous axes, of which the last has this one.
fn strides<'c>(b: Builder<'c>, sizes: &[Value<'c>], last: Value<'c>) -> Vec<Value<'c>> {
    let mut strides = vec![last; sizes.len()];
    for axis in (1..sizes.len()).rev() {
        strides[axis - 1] = b.mul(strides[axis], sizes[axis]);
    }
    strides
}

fn numbers(op: Op, name: &str) -> Vec<i64> {
    op.attr(name).and_then(|list| list.as_ints()).unwrap_or_default()
}

/// The values of lists whose gaps the operands after the first fill.
fn mixed<'c, const N: usize>(op: Op<'c>, names: [&str; N]) -> [Vec<Value<'c>>; N] {
    let (b, mut given) = (Builder::before(op), op.operands().into_iter().skip(1));
    let mut value = |number| unless_dynamic(number).map_or_else(|| given.next(), |number| Some(b.index(number)));
    names.map(|name| numbers(op, name).into_iter().filter_map(&mut value).collect())
}

/// The axes that each axis of the smaller shape stands for.
fn groups(op: Op) -> Vec<Vec<usize>> {
    let lists = op.attr("reassociation").and_then(|lists| lists.as_list()).unwrap_or_default();
    lists.iter().map(|list| list.as_ints().into_iter().flatten().map(|axis| axis as usize).collect()).collect()
}

const WINDOW: [&str; 3] = ["static_offsets", "static_sizes", "static_strides"];

impl<'c> View<'c> {
    pub fn whole(b: Builder<'c>, array: Value<'c>, (element, space): (Type<'c>, Space), sizes: Vec<Value<'c>>) -> Self {
        let strides = strides(b, &sizes, b.index(1));
        Self { array, element, space, offset: b.index(0), sizes, strides, is_whole: true }
    }

    fn with(&self, offset: Value<'c>, (sizes, strides): (Vec<Value<'c>>, Vec<Value<'c>>)) -> Self {
        Self { offset, sizes, strides, is_whole: false, ..*self }
    }

    fn position(&self, b: Builder<'c>, subscripts: &[Value<'c>]) -> Value<'c> {
        subscripts
            .iter()
            .zip(&self.strides)
            .fold(self.offset, |sum, (&index, &stride)| b.add(sum, b.mul(index, stride)))
    }

    /// Checks each subscript, and gives the array and the index into it.
    pub fn place(&self, b: Builder<'c>, subscripts: &[Value<'c>]) -> [Value<'c>; 2] {
        // The access itself checks its index against the array.
        if !(self.is_whole && subscripts.len() == 1) {
            subscripts.iter().zip(&self.sizes).for_each(|(&index, &size)| check(b, index, size));
        }
        [self.array, self.position(b, subscripts)]
    }

    /// A `memref.subview`, which must lie within this one along each axis that is not empty.
    pub fn subview(&self, op: Op<'c>) -> Self {
        let (b, [starts, sizes, steps]) = (Builder::before(op), mixed(op, WINDOW));
        for (axis, &size) in sizes.iter().enumerate() {
            let last = b.add(starts[axis], b.mul(b.add_int(size, -1), steps[axis]));
            let ends = |b| [starts[axis], last].into_iter().for_each(|end| check(b, end, self.sizes[axis]));
            b.if_then(b.cmp(IntPredicate::Ne, size, b.index(0)), ends);
        }
        let mut left = op.result().ty().as_memref().into_iter().flat_map(|result| result.sizes).peekable();
        let stays = numbers(op, WINDOW[1]).into_iter().map(|size| left.next_if_eq(&unless_dynamic(size)).is_some());
        let axes = stays.enumerate().filter(|&(_, stays)| stays);
        let kept = axes.map(|(axis, _)| (sizes[axis], b.mul(self.strides[axis], steps[axis]))).unzip();
        self.with(self.position(b, &starts), kept)
    }

    pub fn reinterpret(&self, op: Op<'c>) -> Self {
        let [offsets, sizes, strides] = mixed(op, WINDOW);
        self.with(offsets[0], (sizes, strides))
    }

    pub fn transpose(&self, op: Op<'c>) -> Self {
        let order = op.attr("permutation").and_then(|map| map.as_affine_results()).unwrap_or_default();
        let axes = order.into_iter().filter_map(|(_, axis)| axis);
        self.with(self.offset, axes.map(|axis| (self.sizes[axis], self.strides[axis])).unzip())
    }

    pub fn expand(&self, op: Op<'c>) -> Self {
        let (b, [sizes]) = (Builder::before(op), mixed(op, ["static_output_shape"]));
        let mut all = vec![b.index(1); sizes.len()];
        for (group, &stride) in groups(op).into_iter().zip(&self.strides) {
            let own: Vec<_> = group.iter().map(|&axis| sizes[axis]).collect();
            group.into_iter().zip(strides(b, &own, stride)).for_each(|(axis, stride)| all[axis] = stride);
        }
        self.with(self.offset, (sizes, all))
    }

    pub fn collapse(&self, op: Op<'c>) -> Self {
        let b = Builder::before(op);
        // The stride of an axis of size 1 may be anything.
        let join = |(size, stride), axis: usize| match self.sizes[axis] {
            own if own.as_int() == Some(1) => (size, stride),
            own if own.as_int().is_some() || self.is_whole => (b.mul(size, own), self.strides[axis]),
            own => (b.mul(size, own), b.select(b.cmp(IntPredicate::Eq, own, b.index(1)), stride, self.strides[axis])),
        };
        let axes = groups(op).into_iter().map(|group| group.into_iter().fold((b.index(1), b.index(1)), join));
        self.with(self.offset, axes.unzip())
    }

    /// The first element of the array, as `memref.extract_strided_metadata` gives it.
    pub fn base(&self, b: Builder<'c>) -> Self {
        self.with(b.index(0), Default::default())
    }
}
