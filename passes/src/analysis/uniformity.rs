//! How each value changes from one work-item to the next.
//!
//! Ids are the source of all difference. A value's shape compares the work-items that compute it together: inside a
//! divergent loop a counter is still uniform, and only what leaves the loop varies.

use super::stage::is_regrouped;
use super::subgroups::Layout;
use super::{Ranges, always, id_behind};
use hat_dialect::{
    Axis, Block, For, Function, IntPredicate, MemoryAccess, Op, OpKind, Result, Sign, Space, SubgroupKind, Value,
    Variation, While, refuse,
};
use hat_runtime::{SMALL_LIMIT, SUBGROUP};
use rustc_hash::{FxHashMap, FxHashSet};

/// How a value changes along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// It does not.
    Uniform,
    /// By this much per work-item, modulo the width of its type. Never 0.
    Stride(i64),
    /// In any way.
    Varying,
}

impl Step {
    /// The stride, which is 0 for a uniform value.
    pub fn stride(self) -> Option<i64> {
        match self {
            Self::Uniform => Some(0),
            Self::Stride(stride) => Some(stride),
            Self::Varying => None,
        }
    }

    fn from_stride(stride: Option<i64>, bits: u32) -> Self {
        let unused = 64u32.saturating_sub(bits);
        match stride.map(|stride| stride << unused >> unused) {
            Some(0) => Self::Uniform,
            Some(stride) if bits > 1 => Self::Stride(stride),
            _ => Self::Varying,
        }
    }
}

/// How a value changes along x, y and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape(pub [Step; 3]);

impl Shape {
    const UNIFORM: Self = Self([Step::Uniform; 3]);

    /// The step along one axis.
    pub fn along(self, axis: Axis) -> Step {
        self.0[axis as usize]
    }

    /// Whether all work-items have the same value.
    pub fn is_uniform(self) -> bool {
        self == Self::UNIFORM
    }

    fn zip(self, other: Self, combine: impl Fn(Step, Step) -> Step) -> Self {
        Self(std::array::from_fn(|axis| combine(self.0[axis], other.0[axis])))
    }

    /// The shape of a value that is one of two, by a uniform choice.
    fn join(self, other: Self) -> Self {
        self.zip(other, |a, b| if a == b { a } else { Step::Varying })
    }

    /// This shape, disturbed in any way by a value of the other.
    fn mixed_with(self, other: Self) -> Self {
        self.zip(other, |ours, theirs| if theirs == Step::Uniform { ours } else { Step::Varying })
    }
}

/// The work-items that are compared.
#[derive(Clone, Default)]
pub(crate) struct Scope<'c> {
    /// An aligned block of this many along x and y; or else the whole group.
    pub width: Option<[u32; 2]>,
    /// Whether they are a subgroup instead of the group. In a kernel that has subgroups, a block is part of one.
    pub subgroup: bool,
    /// Whether the block may start anywhere instead.
    pub shifted: bool,
    /// Divisions of a dividend with stride 1 along x whose quotient is the same for all of them.
    pub in_row: FxHashSet<Op<'c>>,
    /// Conditions that have the same outcome for all of them.
    pub decided: FxHashMap<Value<'c>, bool>,
    /// Minima and maxima that are this operand for all of them.
    pub unclamped: FxHashMap<Value<'c>, Value<'c>>,
}

/// The shape of each value in the body of one work-item, which is a function before `hat-widen`.
pub struct Uniformity<'c> {
    shapes: FxHashMap<Value<'c>, Shape>,
    /// The shape of a value that the analysis has not seen.
    unseen: Shape,
}

impl<'c> Uniformity<'c> {
    /// Compares the work-items of a group.
    ///
    /// It is sound at the kernel level, but knows most after [`flat_functions`](crate::level::flat_functions): thread
    /// variables, results of calls and parameters of helpers count as varying. So do values that are built later.
    ///
    /// After `hat-widen` or `hat-split-barriers` there is no body of one work-item, and the pass that asks ends with an
    /// error. [`Self::try_new`] returns that instead.
    pub fn new(function: Function<'c>) -> Self {
        Self::try_new(function).unwrap_or_else(|_| refuse(too_late(function)))
    }

    /// As [`Self::new`], with an error for a stage that the analysis does not understand.
    pub fn try_new(function: Function<'c>) -> Result<'c, Self> {
        if is_regrouped(function) {
            return Err(function.0.error(too_late(function)));
        }
        let params = if function.is_kernel() { function.params() } else { Vec::new() };
        let shapes = params.into_iter().map(|param| (param, Shape::UNIFORM)).collect();
        let known = Self { shapes, unseen: Shape([Step::Varying; 3]) };
        Ok(known.solve(function, &Ranges::new(function), &Scope::default()))
    }

    /// As [`Self::new`], for a flat function. Its parameters and any later values count as uniform.
    pub(crate) fn of_flat(function: Function<'c>) -> Self {
        Self::within(function, &Ranges::new(function), &Scope::default())
    }

    /// The same within each subgroup, if the function has them.
    pub(crate) fn in_subgroups(function: Function<'c>) -> Self {
        Self::within(function, &Ranges::new(function), &Scope { subgroup: true, ..Scope::default() })
    }

    pub(crate) fn within(function: Function<'c>, ranges: &Ranges<'c>, scope: &Scope<'c>) -> Self {
        Self { shapes: FxHashMap::default(), unseen: Shape::UNIFORM }.solve(function, ranges, scope)
    }

    fn solve(self, function: Function<'c>, ranges: &Ranges<'c>, scope: &Scope<'c>) -> Self {
        let declared = function.as_kernel().and_then(|entry| entry.fixed_local_size());
        let subgroup = Layout::of(function).filter(|all| scope.subgroup || scope.width.is_some() || all.is_single());
        let row = subgroup.filter(|layout| layout.in_rows).map(|_| [SUBGROUP, 1]);
        let extent = scope.width.or(row).map(|[x, y]| [x, y, 1]).or(declared).unwrap_or([u32::MAX; 3]);
        let mut solver = Solver { known: self, ranges, scope, extent, subgroup, changed: true };
        while std::mem::take(&mut solver.changed) {
            solver.block(function.body());
        }
        solver.known
    }

    /// The shape of a value.
    pub fn shape(&self, value: Value<'c>) -> Shape {
        self.shapes.get(&value).copied().unwrap_or(self.unseen)
    }

    /// Whether all work-items have the same value.
    pub fn is_uniform(&self, value: Value<'c>) -> bool {
        self.shape(value).is_uniform()
    }

    /// The axes along which work-items may take different paths through a branch or loop.
    pub fn divergence(&self, op: Op<'c>) -> Shape {
        self.mix(&deciders(op))
    }

    /// The results that follow from ids and from uniform values by pure ops.
    pub(crate) fn computed_from_ids(&self, function: Function<'c>) -> FxHashSet<Value<'c>> {
        let mut found = FxHashSet::default();
        for op in function.body().walk().into_iter().filter(|op| op.is_pure()) {
            if op.operands().iter().all(|&operand| found.contains(&operand) || self.is_uniform(operand)) {
                found.extend(op.results());
            }
        }
        found
    }

    fn mix(&self, values: &[Value<'c>]) -> Shape {
        values.iter().fold(Shape::UNIFORM, |shape, &value| shape.mixed_with(self.shape(value)))
    }
}

fn too_late(function: Function) -> String {
    format!(
        "uniformity compares single work-items, but `{}` is at the stage `mapped` and runs several",
        function.name()
    )
}

/// What decides whether a branch is taken, or how long a loop runs.
pub(crate) fn deciders(op: Op) -> Vec<Value> {
    match op.kind() {
        OpKind::If | OpKind::IndexSwitch => vec![op.operand(0)],
        OpKind::For => vec![For(op).lower(), For(op).upper(), For(op).step()],
        OpKind::While => vec![While(op).condition()],
        _ => Vec::new(),
    }
}

struct Solver<'a, 'c> {
    known: Uniformity<'c>,
    ranges: &'a Ranges<'c>,
    scope: &'a Scope<'c>,
    /// How many work-items are compared along each axis.
    extent: [u32; 3],
    /// Set if they are all in one subgroup.
    subgroup: Option<Layout>,
    changed: bool,
}

impl<'c> Solver<'_, 'c> {
    fn block(&mut self, block: Block<'c>) {
        block.body().into_iter().for_each(|op| self.op(op));
    }

    fn update(&mut self, value: Value<'c>, shape: Shape) {
        let old = self.known.shapes.get(&value).copied();
        let new = old.map_or(shape, |old| old.join(shape));
        self.changed |= old.is_some_and(|old| old != new);
        self.known.shapes.insert(value, new);
    }

    fn flow(&mut self, to: &[Value<'c>], from: &[Value<'c>], divergence: Shape) {
        for (&to, &from) in to.iter().zip(from) {
            self.update(to, self.known.shape(from).mixed_with(divergence));
        }
    }

    fn op(&mut self, op: Op<'c>) {
        let yielded = |block: Block<'c>| block.terminator().operands();
        match op.kind() {
            OpKind::If => {
                let decided = self.scope.decided.get(&op.operand(0)).copied();
                for (block, taken) in op.blocks().into_iter().zip([true, false]) {
                    if decided != Some(!taken) {
                        self.block(block);
                        self.flow(&op.results(), &yielded(block), self.known.divergence(op));
                    }
                }
            }
            OpKind::For => {
                let op = For(op);
                self.flow(&[op.counter()], &[op.lower()], self.known.shape(op.step()));
                self.flow(&op.carried(), &op.inits(), Shape::UNIFORM);
                self.block(op.body());
                self.flow(&op.carried(), &yielded(op.body()), Shape::UNIFORM);
                self.flow(&op.0.results(), &op.carried(), self.known.divergence(op.0));
            }
            OpKind::While => {
                let (before, after) = (While(op).before(), While(op).after());
                self.flow(&before.arguments(), &op.operands(), Shape::UNIFORM);
                self.block(before);
                self.flow(&after.arguments(), &While(op).forwarded(), Shape::UNIFORM);
                self.block(after);
                self.flow(&before.arguments(), &yielded(after), Shape::UNIFORM);
                self.flow(&op.results(), &While(op).forwarded(), self.known.divergence(op));
            }
            _ => {
                for result in op.results() {
                    let steps = [Axis::X, Axis::Y, Axis::Z].map(|axis| self.step(op, result, axis));
                    self.update(result, Shape(steps));
                }
            }
        }
    }

    fn step(&self, op: Op<'c>, result: Value<'c>, axis: Axis) -> Step {
        let of = |value| self.known.shape(value).along(axis);
        if self.extent[axis as usize] == 1 || self.scope.decided.contains_key(&result) || always(result).is_some() {
            return Step::Uniform;
        }
        if let Some(&inner) = self.scope.unclamped.get(&result) {
            return of(inner);
        }
        let private = MemoryAccess::of(op).is_some_and(|access| access.space() == Space::Thread);
        match op.info().variation {
            Variation::Id if op.keyword::<Axis>() == axis => Step::Stride(1),
            _ if op.kind().uses_subgroups() => self.subgroup_step(op, axis),
            Variation::Always => Step::Varying,
            _ if op.kind() == OpKind::Variable && result.ty().space() == Some(Space::Thread) => Step::Varying,
            _ if private || op.region_count() > 0 => Step::Varying,
            _ if op.operands().into_iter().all(|operand| of(operand) == Step::Uniform) => Step::Uniform,
            _ if result.ty().is_integer() => Step::from_stride(self.stride(op, axis), result.ty().bits().unwrap_or(64)),
            _ => Step::Varying,
        }
    }

    fn subgroup_step(&self, op: Op<'c>, axis: Axis) -> Step {
        let is_uniform = |position| self.known.is_uniform(op.operand(position));
        let agrees = match op.kind() {
            OpKind::LaneId => return self.subgroup.map_or(Step::Varying, |layout| layout.lane_shape().along(axis)),
            OpKind::MultiplyFragments => false,
            OpKind::SubgroupId => self.subgroup.is_some(),
            _ => {
                // The operand may differ in the rest of the subgroup, where only a part of that is compared.
                let is_constant = is_uniform(0) && self.scope.width.is_none();
                match op.keyword() {
                    SubgroupKind::PrefixSum => false,
                    SubgroupKind::ReadXor => is_constant,
                    SubgroupKind::Read => is_constant || (self.subgroup.is_some() && is_uniform(1)),
                    _ => is_constant || self.subgroup.is_some(),
                }
            }
        };
        if agrees { Step::Uniform } else { Step::Varying }
    }

    /// The stride of an integer op that has an operand that is not uniform.
    fn stride(&self, op: Op<'c>, axis: Axis) -> Option<i64> {
        use OpKind::*;
        let of = |position| self.known.shape(op.operand(position)).along(axis).stride();
        let constant = |position| op.operand(position).as_int();
        let bits = op.operand(0).ty().bits();
        let step = |value| self.known.shape(value).along(axis);
        if let Some(stride) = self.subgroup.and_then(|layout| layout.stride(op, axis, step, self.ranges)) {
            return Some(stride);
        }
        match op.kind() {
            AddI => Some(of(0)?.wrapping_add(of(1)?)),
            SubI => Some(of(0)?.wrapping_sub(of(1)?)),
            MulI => {
                constant(1).map_or(constant(0).zip(of(1)), |by| of(0).map(|a| (a, by))).map(|(a, b)| a.wrapping_mul(b))
            }
            ShLI => Some(of(0)? << constant(1).filter(|count| (0..bits.unwrap_or(0).into()).contains(count))?),
            Select if of(0) == Some(0) && of(1) == of(2) => of(1),
            TruncI | Narrow => of(0),
            Subscript => of(0),
            IndexCast | IndexCastUI if bits == Some(64) => of(0),
            // Lanes that matter lie well inside the signed range, so sign-extending any lane near them is exact.
            InRange | ExtSI | ExtUI | IndexCast | IndexCastUI if bits == Some(32) => {
                let small = op.kind() == InRange || self.ranges.of(op.result()).max < SMALL_LIMIT + (1 << 16);
                let few_rows = op.kind() == InRange && axis == Axis::Y && self.scope.width.is_some();
                let most = if few_rows { (1 << 19) / u64::from(self.extent[1]) } else { 1 << 10 };
                let near = of(0).filter(|stride| stride.unsigned_abs() <= most);
                near.filter(|_| small || undoes_narrowed_id(op))
            }
            Div | Rem if axis == Axis::X && self.scope.in_row.contains(&op) => Some((op.kind() == Rem).into()),
            Div | Rem => self.never_straddles(op.operand(0), constant(1)?, axis).then_some((op.kind() == Rem).into()),
            CmpI => {
                use IntPredicate::{Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
                let boundary = match op.keyword() {
                    Ult | Uge | Slt | Sge => constant(1)?,
                    Ule | Ugt | Sle | Sgt => constant(1)?.checked_add(1)?,
                    _ => return None,
                };
                self.never_straddles(op.operand(0), boundary, axis).then_some(0)
            }
            _ => None,
        }
    }

    /// Whether a value is a local id whose aligned block lies on one side of each multiple of `boundary`.
    fn never_straddles(&self, value: Value<'c>, boundary: i64, axis: Axis) -> bool {
        let is_id = id_behind(value).is_some_and(|id| id.kind() == OpKind::LocalId);
        let aligned = self.scope.width.is_some() && !self.scope.shifted;
        is_id && aligned && boundary > 0 && boundary % i64::from(self.extent[axis as usize]) == 0
    }
}

/// Whether an extension undoes the narrowing of an id, which the launch keeps from wrapping.
pub(crate) fn undoes_narrowed_id(op: Op) -> bool {
    let sign = if matches!(op.kind(), OpKind::ExtUI | OpKind::IndexCastUI) { Sign::Unsigned } else { Sign::Signed };
    let narrow = op.operand(0).defined_by(OpKind::Narrow).filter(|narrow| narrow.keyword::<Sign>() == sign);
    narrow.is_some_and(|narrow| narrow.operand(0).defined_by(OpKind::GlobalId).is_some())
}
