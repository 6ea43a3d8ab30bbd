//! Evaluates constant expressions, with the results that a kernel would compute.

use std::cmp::Ordering;

use crate::*;

impl Expr {
    /// The bits of each lane, if this is arithmetic on constants that does not fault. The math library is not run.
    pub fn fold(&self) -> Option<Vec<u64>> {
        self.fold_with(&|_| None)
    }

    /// Like [`fold`](Self::fold), where some scalar locals have known bits.
    pub(crate) fn fold_with(&self, known: &dyn Fn(Local) -> Option<u64>) -> Option<Vec<u64>> {
        let scalar = self.ty.scalar()?;
        let lanes = usize::from(self.ty.lanes().unwrap_or(1));
        let map = |operand: &Self, apply: &dyn Fn(u64) -> Option<u64>| -> Option<Vec<u64>> {
            operand.fold_with(known)?.into_iter().map(apply).collect()
        };
        let zip = |left: &Self, right: &Self, apply: &dyn Fn(u64, u64) -> Option<u64>| -> Option<Vec<u64>> {
            left.fold_with(known)?.into_iter().zip(right.fold_with(known)?).map(|(a, b)| apply(a, b)).collect()
        };
        match &self.kind {
            ExprKind::Constant(bits) => Some(vec![*bits; lanes]),
            ExprKind::Read(place) => fold_place(place, known),
            ExprKind::Unary(operator, operand) => map(operand, &|a| Some(unary(*operator, scalar, a))),
            ExprKind::Binary(operator, left, right) => zip(left, right, &|a, b| binary(*operator, scalar, a, b)),
            ExprKind::Compare(comparison, left, right) => {
                zip(left, right, &|a, b| Some(compare(*comparison, left.scalar(), a, b).into()))
            }
            ExprKind::Math(function, operands) => {
                let apply = exact_function(*function)?;
                map(&operands[0], &|a| Some(scalar.encode_float(apply(scalar.decode_float(a)))))
            }
            ExprKind::Convert(operand) => map(operand, &|a| Some(convert(operand.scalar(), scalar, a))),
            ExprKind::Bitcast(operand) => operand.fold_with(known),
            ExprKind::Conditional(operands) => {
                operands[if operands[0].fold_with(known)?[0] == 1 { 1 } else { 2 }].fold_with(known)
            }
            ExprKind::Sequence(parts) => parts.iter().try_fold(Vec::new(), |_, part| part.fold_with(known)),
            ExprKind::Splat(operand) => Some(operand.fold_with(known)?.repeat(lanes)),
            ExprKind::Construct(parts) => {
                Some(parts.iter().map(|part| part.fold_with(known)).collect::<Option<Vec<_>>>()?.concat())
            }
            _ => None,
        }
    }
}

fn fold_place(place: &Place, known: &dyn Fn(Local) -> Option<u64>) -> Option<Vec<u64>> {
    match &place.kind {
        PlaceKind::Local(local) if place.ty.scalar().is_some() && place.ty.lanes().is_none() => {
            Some(vec![known(*local)?])
        }
        PlaceKind::Temporary(value) => value.fold_with(known),
        PlaceKind::Element(vector, lane) => {
            Some(vec![*fold_place(vector, known)?.get(usize::try_from(lane.fold_with(known)?[0]).ok()?)?])
        }
        PlaceKind::Swizzle(vector, lanes) => {
            let all = fold_place(vector, known)?;
            Some(lanes.iter().map(|&lane| all[usize::from(lane)]).collect())
        }
        _ => None,
    }
}

fn exact_function(function: Math) -> Option<fn(f64) -> f64> {
    Some(match function {
        Math::Sqrt => f64::sqrt,
        Math::Floor => f64::floor,
        Math::Ceil => f64::ceil,
        Math::Trunc => f64::trunc,
        Math::RoundEven => f64::round_ties_even,
        _ => return None,
    })
}

fn unary(operator: Unary, scalar: Scalar, bits: u64) -> u64 {
    let sign = 1 << (scalar.bits() - 1);
    let value = scalar.decode_integer(bits);
    match operator {
        Unary::Negate if scalar.is_float() => bits ^ sign,
        Unary::Abs if scalar.is_float() => bits & !sign,
        Unary::Negate => scalar.encode_integer(-value),
        Unary::Abs => scalar.encode_integer(value.abs()),
        Unary::Not => scalar.encode_integer(!value),
        Unary::CountOnes => bits.count_ones().into(),
        Unary::LeadingZeros => (bits.leading_zeros() - (64 - scalar.bits())).into(),
        Unary::TrailingZeros => bits.trailing_zeros().min(scalar.bits()).into(),
    }
}

fn binary(operator: Binary, scalar: Scalar, left: u64, right: u64) -> Option<u64> {
    if scalar.is_float() {
        // An f64 has over twice the precision of the narrower types, so rounding twice gives the same as once.
        let (a, b) = (scalar.decode_float(left), scalar.decode_float(right));
        return Some(scalar.encode_float(match operator {
            Binary::Add => a + b,
            Binary::Subtract => a - b,
            Binary::Multiply => a * b,
            Binary::Divide => a / b,
            Binary::Remainder => a % b,
            Binary::Min | Binary::Max if a.is_nan() || b.is_nan() => a.min(b),
            Binary::Min => std::cmp::min_by(a, b, f64::total_cmp),
            Binary::Max => std::cmp::max_by(a, b, f64::total_cmp),
            _ => return None,
        }));
    }
    let (a, b) = (scalar.decode_integer(left), scalar.decode_integer(right));
    let count = right % u64::from(scalar.bits().max(32));
    Some(scalar.encode_integer(match operator {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a.wrapping_mul(b),
        Binary::Divide => a.checked_div(b)?,
        Binary::Remainder => a.checked_rem(b)?,
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::ShiftLeft => a << count,
        Binary::ShiftRight => a >> count,
        Binary::Min => a.min(b),
        Binary::Max => a.max(b),
    }))
}

fn compare(comparison: Comparison, scalar: Scalar, left: u64, right: u64) -> bool {
    let order = if scalar.is_float() {
        scalar.decode_float(left).partial_cmp(&scalar.decode_float(right))
    } else {
        Some(scalar.decode_integer(left).cmp(&scalar.decode_integer(right)))
    };
    match comparison {
        Comparison::Equal => order.is_some_and(Ordering::is_eq),
        Comparison::NotEqual => order.is_none_or(Ordering::is_ne),
        Comparison::Less => order.is_some_and(Ordering::is_lt),
        Comparison::LessEqual => order.is_some_and(Ordering::is_le),
        Comparison::Greater => order.is_some_and(Ordering::is_gt),
        Comparison::GreaterEqual => order.is_some_and(Ordering::is_ge),
    }
}

fn convert(from: Scalar, to: Scalar, bits: u64) -> u64 {
    if to == Scalar::Bool {
        compare(Comparison::NotEqual, from, bits, 0).into()
    } else if !from.is_float() {
        to.encode_integer(from.decode_integer(bits))
    } else if to.is_float() {
        to.encode_float(from.decode_float(bits))
    } else {
        to.encode_integer((from.decode_float(bits) as i128).clamp(*to.range().start(), *to.range().end()))
    }
}
