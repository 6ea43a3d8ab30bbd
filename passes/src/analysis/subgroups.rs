//! How the ids of a kernel relate to its subgroups.

use super::{Ranges, Shape, Step};
use hat_dialect::{Axis, Entry, Function, IntPredicate, Op, OpKind, Sign, SubgroupKind, TypeKind, Value};
use hat_runtime::{SUBGROUP, Subgroups};

const SIZE: i64 = SUBGROUP as i64;
/// How many ops deep a value is followed.
const MAX_DEPTH: u32 = 8;

/// An integer modulo 32: a constant, and the factors of the three local ids and of the lane.
type Residue = [i64; 5];
const ZERO: Residue = [0; 5];
const LANE: Residue = [0, 0, 0, 0, 1];

/// How subgroups lie in the groups of a kernel.
#[derive(Clone, Copy)]
pub struct Layout {
    /// Whether each is part of a row.
    pub in_rows: bool,
    declared: Option<[u32; 3]>,
}

impl Layout {
    pub fn of(function: Function) -> Option<Self> {
        let entry = function.as_kernel()?;
        let subgroups = Some(entry.subgroups()).filter(|&subgroups| subgroups != Subgroups::None)?;
        Some(Self { in_rows: subgroups == Subgroups::InRow, declared: entry.local_size() })
    }

    /// Whether a group is one subgroup.
    pub fn is_single(self) -> bool {
        self.declared.is_some_and(|size| size.iter().product::<u32>() == SUBGROUP)
    }

    /// How the lane changes within a subgroup.
    pub fn lane_shape(self) -> Shape {
        let [down, deep] = match self.declared {
            _ if self.in_rows => [Step::Uniform; 2],
            Some([across, down, _]) => [across, across * down].map(|step| Step::Stride(step.into())),
            None => [Step::Varying; 2],
        };
        Shape([Step::Stride(1), down, deep])
    }

    /// The stride within a subgroup of an op that takes apart a position, such as `id / 32` or `id < 64`.
    /// `step` is that of a value along the axis.
    pub fn stride<'c>(
        self,
        op: Op<'c>,
        axis: Axis,
        step: impl Fn(Value<'c>) -> Step,
        ranges: &Ranges<'c>,
    ) -> Option<i64> {
        use IntPredicate::*;
        use OpKind::{AndI, CmpI, Div, Rem, ShRSI, ShRUI};
        let kind = Some(op.kind()).filter(|kind| matches!(kind, Div | Rem | ShRUI | ShRSI | AndI | CmpI))?;
        let lane = self.lane_shape().along(axis);
        let side = (0..if matches!(kind, AndI | CmpI) { 2 } else { 1 }).find(|&side| step(op.operand(side)) == lane)?;
        let (position, other) = (op.operand(side), op.operand(1 - side));
        (step(other) == Step::Uniform && self.is_lane(position)).then_some(())?;
        let low_bits = || self.residue(other, MAX_DEPTH).filter(|residue| residue[1..] == ZERO[1..]).map(|it| it[0]);
        let keeps_lane = match kind {
            Div | Rem => {
                let in_order = op.keyword::<Sign>() == Sign::Unsigned || ranges.is_non_negative(position);
                (in_order && low_bits()? == 0 && ranges.of(other).min > 0).then_some(kind == Rem)?
            }
            ShRUI | ShRSI => (other.as_unsigned()? >= SIZE.ilog2().into()).then_some(false)?,
            AndI => Some(low_bits()?).filter(|&bits| bits == 0 || bits == SIZE - 1)? != 0,
            _ => {
                let boundary = match if side == 0 { op.keyword() } else { op.keyword::<IntPredicate>().swapped() } {
                    Ult | Uge | Slt | Sge => 0,
                    Ule | Ugt | Sle | Sgt => SIZE - 1,
                    Eq | Ne => return None,
                };
                (low_bits()? == boundary).then_some(false)?
            }
        };
        lane.stride().map(|stride| if keeps_lane { stride } else { 0 })
    }

    /// Whether a value is the lane, modulo 32.
    fn is_lane(self, value: Value) -> bool {
        let flat = match self.declared {
            _ if self.in_rows => Some([0, 1, 0, 0, 0]),
            declared => declared.map(|[x, y, z]| {
                let factor = |size: u32, step: u32| if size == 1 { 0 } else { i64::from(step) % SIZE };
                [0, factor(x, 1), factor(y, x), factor(z, x * y), 0]
            }),
        };
        self.residue(value, MAX_DEPTH).is_some_and(|residue| residue == LANE || Some(residue) == flat)
    }

    fn residue(self, value: Value, depth: u32) -> Option<Residue> {
        use OpKind::*;
        (value.ty().bits()? >= 8).then_some(())?;
        let constant = |number: i64| [number.rem_euclid(SIZE), 0, 0, 0, 0];
        if let Some(number) = value.as_int() {
            return Some(constant(number));
        }
        let (op, depth) = (value.op()?, depth.checked_sub(1)?);
        let of = |position| self.residue(op.operand(position), depth);
        let sum = |a: Residue, b: Residue, by: i64| std::array::from_fn(|at| (a[at] + b[at] * by).rem_euclid(SIZE));
        let size = |axis: Axis| self.declared.map(|size| i64::from(size[axis as usize]));
        let is_whole = |axis| size(axis).map_or(self.in_rows && axis == Axis::X, |size| size % SIZE == 0);
        match op.kind() {
            LaneId => Some(LANE),
            LocalId if size(op.keyword()) == Some(1) => Some(ZERO),
            LocalId | GlobalId if op.kind() == LocalId || is_whole(op.keyword()) => {
                Some(std::array::from_fn(|at| (at == 1 + op.keyword::<Axis>() as usize).into()))
            }
            LocalSize | GlobalSize if is_whole(op.keyword()) => Some(ZERO),
            LocalSize => size(op.keyword()).map(constant),
            Narrow | TruncI | ExtSI | ExtUI | IndexCast | IndexCastUI => of(0),
            AddI => Some(sum(of(0)?, of(1)?, 1)),
            SubI => Some(sum(of(0)?, of(1)?, -1)),
            ShLI => match op.operand(1).as_unsigned()? {
                count @ ..5 => Some(sum(ZERO, of(0)?, 1 << count)),
                _ => Some(ZERO),
            },
            MulI | AndI => match [of(0), of(1)] {
                [Some(ZERO), _] | [_, Some(ZERO)] => Some(ZERO),
                [Some([by, 0, 0, 0, 0]), Some(other)] | [Some(other), Some([by, 0, 0, 0, 0])] => match op.kind() {
                    MulI => Some(sum(ZERO, other, by)),
                    _ => (by == SIZE - 1).then_some(other),
                },
                _ => None,
            },
            Rem if op.keyword::<Sign>() == Sign::Unsigned && op.operand(1).as_int() > Some(0) => {
                of(0).filter(|_| of(1) == Some(ZERO))
            }
            _ => None,
        }
    }
}

/// Whether a `hat.subgroup` is one that a GPU has an instruction for.
#[doc(hidden)]
pub fn is_exchange(op: Op) -> bool {
    let ty = op.operand(0).ty();
    match op.keyword() {
        SubgroupKind::Read | SubgroupKind::ReadXor => ty.kind() == TypeKind::Int(32),
        kind => kind == SubgroupKind::Ballot && ty.is_bool(),
    }
}

/// Whether the threads of a group must all run one copy of the body.
pub fn runs_together(entry: Entry) -> bool {
    entry.subgroups() != Subgroups::None || !entry.op().find(OpKind::Barrier).is_empty()
}
