//! Constants and arithmetic. Operands have one type, scalar or vector. Integer identities such as `x + 0` and
//! arithmetic on scalar constants fold on the spot.

use crate::{Attribute, Builder, FloatPredicate, IntPredicate, OpKind, Sign, Type, TypeKind, Value};

impl<'c> Builder<'c> {
    /// `arith.constant`, with `lane` in every lane.
    pub fn constant(self, ty: Type<'c>, lane: Attribute<'c>) -> Value<'c> {
        let value = if ty.lanes().is_some() { self.ir().vector_attr(ty, &[lane]) } else { lane };
        self.op(OpKind::Constant, &[], &[ty], &[("value", value)]).result()
    }

    /// The low bits of `value` as an integer constant.
    pub fn int(self, ty: Type<'c>, value: i64) -> Value<'c> {
        self.constant(ty, self.ir().int_attr(ty.lane(), value))
    }

    /// An `index` constant.
    pub fn index(self, value: i64) -> Value<'c> {
        self.int(self.ir().index(), value)
    }

    /// An `i1` constant.
    pub fn bool(self, value: bool) -> Value<'c> {
        self.int(self.ir().bool(), value.into())
    }

    /// A float constant.
    pub fn float(self, ty: Type<'c>, value: f64) -> Value<'c> {
        self.constant(ty, self.ir().float_attr(ty.lane(), value))
    }

    /// The zero or null of any type.
    pub fn zero(self, ty: Type<'c>) -> Value<'c> {
        match ty.lane().kind() {
            TypeKind::Int(_) | TypeKind::Index => self.int(ty, 0),
            TypeKind::Float(_) => self.float(ty, 0.0),
            TypeKind::Array { .. } | TypeKind::Struct => self.value(OpKind::Zero, &[], ty),
            _ => self.splat_like(self.value(OpKind::Null, &[], ty.lane()), ty),
        }
    }

    /// An op whose result has the type of its operands.
    pub fn binary(self, kind: OpKind, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        use OpKind::*;
        let ty = a.ty();
        assert!(ty == b.ty(), "`{}` of {ty} and {}", kind.name(), b.ty());
        let folded = match (kind, a.as_int(), b.as_int()) {
            (AddI, Some(x), Some(y)) => Some(self.int(ty, x.wrapping_add(y))),
            (SubI, Some(x), Some(y)) => Some(self.int(ty, x.wrapping_sub(y))),
            (MulI, Some(x), Some(y)) => Some(self.int(ty, x.wrapping_mul(y))),
            (XOrI, Some(x), Some(y)) => Some(self.int(ty, x ^ y)),
            (AddI | SubI | OrI | XOrI | ShLI | ShRSI | ShRUI, _, Some(0)) | (MulI, _, Some(1)) => Some(a),
            (AndI, _, Some(-1)) | (MulI | AndI, Some(0), _) | (OrI, Some(-1), _) => Some(a),
            (AddI | OrI | XOrI, Some(0), _) | (MulI, Some(1), _) | (AndI, Some(-1), _) => Some(b),
            (MulI | AndI, _, Some(0)) | (OrI, _, Some(-1)) => Some(b),
            _ => None,
        };
        folded.unwrap_or_else(|| self.value(kind, &[a, b], ty))
    }

    fn either(self, int: OpKind, float: OpKind, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.binary(if a.ty().lane().is_integer() { int } else { float }, a, b)
    }

    /// `a + b`, of integers or floats.
    pub fn add(self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.either(OpKind::AddI, OpKind::AddF, a, b)
    }

    /// `a - b`, of integers or floats.
    pub fn sub(self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.either(OpKind::SubI, OpKind::SubF, a, b)
    }

    /// `a * b`, of integers or floats.
    pub fn mul(self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.either(OpKind::MulI, OpKind::MulF, a, b)
    }

    /// An integer plus a constant.
    pub fn add_int(self, a: Value<'c>, constant: i64) -> Value<'c> {
        if constant == 0 { a } else { self.add(a, self.int(a.ty(), constant)) }
    }

    /// An integer times a constant.
    pub fn mul_int(self, a: Value<'c>, constant: i64) -> Value<'c> {
        if constant == 1 { a } else { self.mul(a, self.int(a.ty(), constant)) }
    }

    /// `a & b`.
    pub fn and(self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.binary(OpKind::AndI, a, b)
    }

    /// `a | b`.
    pub fn or(self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.binary(OpKind::OrI, a, b)
    }

    /// `a ^ b`.
    pub fn xor(self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.binary(OpKind::XOrI, a, b)
    }

    /// Every bit of `a` flipped.
    pub fn not(self, a: Value<'c>) -> Value<'c> {
        self.xor(a, self.int(a.ty(), -1))
    }

    /// `a << count`, for a count below the width.
    pub fn shl(self, a: Value<'c>, count: u32) -> Value<'c> {
        self.binary(OpKind::ShLI, a, self.int(a.ty(), count.into()))
    }

    /// `a >> count`, for a count below the width.
    pub fn shr(self, sign: Sign, a: Value<'c>, count: u32) -> Value<'c> {
        let kind = if sign == Sign::Signed { OpKind::ShRSI } else { OpKind::ShRUI };
        self.binary(kind, a, self.int(a.ty(), count.into()))
    }

    /// The smaller integer.
    pub fn min(self, sign: Sign, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.binary(if sign == Sign::Signed { OpKind::MinSI } else { OpKind::MinUI }, a, b)
    }

    /// The larger integer.
    pub fn max(self, sign: Sign, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.binary(if sign == Sign::Signed { OpKind::MaxSI } else { OpKind::MaxUI }, a, b)
    }

    /// How far `upper` is above `lower`, as an unsigned number, or 0.
    pub fn span(self, sign: Sign, lower: Value<'c>, upper: Value<'c>) -> Value<'c> {
        self.sub(self.max(sign, upper, lower), lower)
    }

    /// `-value` where the integer `tested` is negative, and elsewhere `value`.
    #[doc(hidden)]
    pub fn negated_if_negative(self, value: Value<'c>, tested: Value<'c>) -> Value<'c> {
        let zero = self.zero(value.ty());
        self.select(self.cmp(IntPredicate::Slt, tested, zero), self.sub(zero, value), value)
    }

    /// `hat.div unchecked`: it never faults.
    pub fn quotient(self, sign: Sign, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        if b.as_int() == Some(1) { a } else { self.division(OpKind::Div, sign, a, b) }
    }

    /// `hat.rem unchecked`: it never faults.
    pub fn remainder(self, sign: Sign, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.division(OpKind::Rem, sign, a, b)
    }

    fn division(self, kind: OpKind, sign: Sign, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.op(kind, &[a, b], &[a.ty()], &[self.ir().keyword(sign), ("unchecked", self.ir().unit_attr())]).result()
    }

    /// Compares integers.
    pub fn cmp(self, predicate: IntPredicate, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        let ir = self.ir();
        self.op(OpKind::CmpI, &[a, b], &[a.ty().with_lane(ir.bool())], &[ir.keyword(predicate)]).result()
    }

    /// Compares floats.
    pub fn cmp_float(self, predicate: FloatPredicate, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        let ir = self.ir();
        self.op(OpKind::CmpF, &[a, b], &[a.ty().with_lane(ir.bool())], &[ir.keyword(predicate)]).result()
    }

    /// `condition ? a : b`. A scalar condition also selects between vectors.
    pub fn select(self, condition: Value<'c>, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        match condition.as_int() {
            Some(0) => b,
            None if a != b => self.value(OpKind::Select, &[condition, a, b], a.ty()),
            _ => a,
        }
    }

    /// The bits of `a` as `lane`, lane by lane.
    pub fn bitcast(self, a: Value<'c>, lane: Type<'c>) -> Value<'c> {
        if a.ty().lane() == lane { a } else { self.value(OpKind::Bitcast, &[a], a.ty().with_lane(lane)) }
    }

    /// `hat.convert` to `lane`, lane by lane. `sign` is that of the integer side, if there is one.
    pub fn convert(self, sign: Option<Sign>, a: Value<'c>, lane: Type<'c>) -> Value<'c> {
        let sign: Vec<_> = sign.into_iter().map(|sign| self.ir().keyword(sign)).collect();
        self.op(OpKind::Convert, &[a], &[a.ty().with_lane(lane)], &sign).result()
    }

    /// An integer or `index` cut or extended to `lane`, lane by lane. It puts no limit on the launch, once
    /// `hat-lower-views` has recorded those.
    pub fn resize(self, sign: Sign, a: Value<'c>, lane: Type<'c>) -> Value<'c> {
        let (from, to) = (a.ty().lane(), a.ty().with_lane(lane));
        let signed = sign == Sign::Signed;
        let constant = if signed { a.as_int() } else { a.as_unsigned().map(|value| value as i64) };
        let kind = match constant {
            _ if from == lane => return a,
            Some(value) => return self.int(to, value),
            _ if from.is_index() && lane.bits() < Some(64) => {
                return self.op(OpKind::Narrow, &[a], &[to], &[self.ir().keyword(sign)]).result();
            }
            _ if from.is_index() || lane.is_index() => [OpKind::IndexCastUI, OpKind::IndexCast][usize::from(signed)],
            _ if lane.bits() < from.bits() => OpKind::TruncI,
            _ => [OpKind::ExtUI, OpKind::ExtSI][usize::from(signed)],
        };
        self.value(kind, &[a], to)
    }
}
