//! The methods of numbers and vectors. Those that the tree lacks are spelled out, with the standard library's results.

use super::*;
use Binary::*;
use Comparison::*;

/// An integer as the unsigned type of its width.
pub(super) fn unsigned(value: Expr) -> Expr {
    let scalars = [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64];
    let ty = value.ty.with_scalar(scalars[value.scalar().bits().ilog2() as usize - 3]);
    value.convert(ty)
}

fn apply(left: &Expr, operator: Binary, right: &Expr) -> Expr {
    left.clone().binary(operator, right.clone())
}

fn holds(left: &Expr, comparison: Comparison, right: &Expr) -> Expr {
    left.clone().compare(comparison, right.clone())
}

fn real(other: &Expr, value: f64) -> Expr {
    ExprKind::Constant(other.scalar().encode_float(value)).typed(other.ty.clone(), other.at)
}

fn math(function: Math, operands: &[&Expr]) -> Expr {
    let Expr { ty, at, .. } = operands[0];
    ExprKind::Math(function, operands.iter().copied().cloned().collect()).typed(ty.clone(), *at)
}

fn library(name: &str) -> Option<Math> {
    Some(match name {
        "mul_add" => Math::Fma,
        "copysign" => Math::CopySign,
        "round_ties_even" => Math::RoundEven,
        "ln" => Math::Log,
        "powf" => Math::Pow,
        "atan2" => Math::Atan2,
        _ => return Math::named(name),
    })
}

impl Lowerer {
    /// The operands are cheap to repeat.
    pub(super) fn numeric(&mut self, name: &str, operands: &[Expr], result: &Type) -> Option<Expr> {
        Some(match (name.strip_prefix("wrapping_").unwrap_or(name), operands) {
            ("from" | "from_f32" | "from_f64" | "to_f32" | "to_f64", [x]) => {
                x.clone().convert(x.ty.with_scalar(result.scalar()?))
            }
            ("from_bits" | "to_bits", [x]) => ExprKind::Bitcast(x.clone().into()).typed(result.clone(), x.at),
            ("abs", [x]) => x.clone().unary(Unary::Abs),
            ("min", [x, y]) => apply(x, Min, y),
            ("max", [x, y]) => apply(x, Max, y),
            ("clamp", [x, low, high]) if x.scalar().is_float() => {
                holds(x, Less, low).select(low.clone(), holds(x, Greater, high).select(high.clone(), x.clone()))
            }
            ("clamp", [x, low, high]) => apply(&apply(x, Max, low), Min, high),
            ("rem_euclid" | "div_euclid", [x, y]) if x.scalar().is_unsigned() => {
                apply(x, if name == "rem_euclid" { Remainder } else { Divide }, y)
            }
            ("rem_euclid", [x, y]) => {
                let rest = self.keep(apply(x, Remainder, y));
                holds(&rest, Less, &like(x, 0)).select(apply(&rest, Add, &y.clone().unary(Unary::Abs)), rest)
            }
            ("div_euclid", [x, y]) => {
                let quotient = apply(x, Divide, y);
                let quotient = self.keep(if x.scalar().is_float() { quotient.math(Math::Trunc) } else { quotient });
                let away = holds(y, Greater, &like(x, 0)).select(like(x, -1), like(x, 1));
                holds(&apply(x, Remainder, y), Less, &like(x, 0)).select(apply(&quotient, Add, &away), quotient)
            }
            (name, [x, ..]) if x.scalar().is_float() => return self.float(name, operands),
            (name, _) => return self.integer(name, operands),
        })
    }

    fn float(&mut self, name: &str, operands: &[Expr]) -> Option<Expr> {
        if let Some(function) = library(name) {
            return Some(math(function, &Vec::from_iter(operands)));
        }
        let (x, one) = (&operands[0], &like(&operands[0], 1));
        let (magnitude, sign) = (x.clone().unary(Unary::Abs), math(Math::CopySign, &[one, x]));
        Some(match (name, &operands[1..]) {
            ("recip", []) => apply(one, Divide, x),
            ("fract", []) => apply(x, Subtract, &math(Math::Trunc, &[x])),
            ("round", []) => {
                let whole = self.keep(math(Math::Trunc, &[x]));
                let distance = apply(x, Subtract, &whole).unary(Unary::Abs);
                holds(&distance, GreaterEqual, &real(x, 0.5)).select(apply(&whole, Add, &sign), whole)
            }
            ("signum", []) => holds(x, NotEqual, x).select(x.clone(), sign),
            ("is_nan", []) => holds(x, NotEqual, x),
            ("is_finite", []) => holds(&magnitude, Less, &real(x, f64::INFINITY)),
            ("is_infinite", []) => holds(&magnitude, Equal, &real(x, f64::INFINITY)),
            ("is_sign_negative", []) => holds(&sign, NotEqual, one),
            ("is_sign_positive", []) => holds(&sign, Equal, one),
            ("to_radians", []) => apply(x, Multiply, &real(x, 1f64.to_radians())),
            ("to_degrees", []) => apply(x, Multiply, &real(x, 1f64.to_degrees())),
            ("log", [base]) => apply(&math(Math::Log, &[x]), Divide, &math(Math::Log, &[base])),
            ("hypot", [y]) => {
                let [a, b] = [x, y].map(|side| self.keep(side.clone().convert(Scalar::F64.into()).unary(Unary::Abs)));
                let long = self.keep(apply(&a, Max, &b));
                let ratio = self.keep(apply(&holds(&a, Less, &b).select(a.clone(), b.clone()), Divide, &long));
                let ratio = holds(&a, NotEqual, &a).select(a, ratio);
                let length = apply(&ratio, Multiply, &ratio).binary(Add, like(&long, 1)).math(Math::Sqrt);
                let vanishes = holds(x, Equal, &like(x, 0)).binary(And, holds(y, Equal, &like(x, 0)));
                let is_exact = vanishes.binary(Or, holds(&long, Equal, &real(&long, f64::INFINITY)));
                is_exact.select(long.clone(), length.binary(Multiply, long)).convert(x.ty.clone())
            }
            ("sin_cos", []) => self.tuple(vec![math(Math::Sin, &[x]), math(Math::Cos, &[x])], x.at).ok()?,
            ("powi", [exponent]) => {
                let power = self.power(x, unsigned(exponent.clone().unary(Unary::Abs)));
                holds(exponent, Less, &like(exponent, 0)).conditional(apply(one, Divide, &power), power)
            }
            _ => return None,
        })
    }

    fn integer(&mut self, name: &str, operands: &[Expr]) -> Option<Expr> {
        let x = &operands[0];
        let (scalar, zero, one) = (x.scalar(), &like(x, 0), &like(x, 1));
        let (bits, (lowest, highest)) = (i128::from(scalar.bits()), scalar.range().into_inner());
        let count = |x: &Expr, what| x.clone().unary(what).convert(Scalar::U32.into());
        let masked = |amount: &Expr| apply(amount, And, &like(amount, bits - 1));
        Some(match (name, &operands[1..]) {
            ("add", [y]) => apply(x, Add, y),
            ("sub", [y]) => apply(x, Subtract, y),
            ("mul", [y]) => apply(x, Multiply, y),
            ("div", [y]) => apply(x, Divide, y),
            ("rem", [y]) => apply(x, Remainder, y),
            ("neg", []) => x.clone().unary(Unary::Negate),
            ("shl", [amount]) => apply(x, ShiftLeft, &masked(amount)),
            ("shr", [amount]) => apply(x, ShiftRight, &masked(amount)),
            ("pow", [exponent]) => self.power(x, exponent.clone()),
            ("rotate_left" | "rotate_right", [amount]) => {
                let (value, back) = (unsigned(x.clone()), masked(&amount.clone().unary(Unary::Negate)));
                let (left, right) = if name == "rotate_left" { (masked(amount), back) } else { (back, masked(amount)) };
                apply(&apply(&value, ShiftLeft, &left), Or, &apply(&value, ShiftRight, &right)).convert(x.ty.clone())
            }
            ("saturating_add", [y]) if scalar.is_unsigned() => {
                apply(x, Add, &apply(y, Min, &x.clone().unary(Unary::Not)))
            }
            ("saturating_sub", [y]) if scalar.is_unsigned() => apply(x, Subtract, &apply(x, Min, y)),
            ("saturating_add" | "saturating_sub", [y]) => {
                let (operator, falls) = if name == "saturating_add" { (Add, Less) } else { (Subtract, Greater) };
                let (wrapped, falls) = (self.keep(apply(x, operator, y)), holds(y, falls, zero));
                let fits = holds(&holds(&wrapped, Less, x), Equal, &falls);
                fits.select(wrapped, falls.select(like(x, lowest), like(x, highest)))
            }
            ("abs_diff", [y]) => unsigned(apply(&apply(x, Max, y), Subtract, &apply(x, Min, y))),
            ("unsigned_abs", []) => unsigned(x.clone().unary(Unary::Abs)),
            ("signum", []) => apply(&apply(x, Max, &like(x, -1)), Min, one),
            ("is_negative", []) => holds(x, Less, zero),
            ("is_positive", []) => holds(x, Greater, zero),
            ("is_power_of_two", []) => holds(&x.clone().unary(Unary::CountOnes), Equal, one),
            ("is_multiple_of", [y]) => {
                holds(y, Equal, zero).conditional(holds(x, Equal, zero), holds(&apply(x, Remainder, y), Equal, zero))
            }
            ("div_ceil" | "next_multiple_of", [y]) => {
                let quotient = apply(&apply(x, Divide, y), Add, &apply(&apply(x, Remainder, y), Min, one));
                if name == "div_ceil" { quotient } else { apply(&quotient, Multiply, y) }
            }
            ("next_power_of_two", []) => {
                let zeros = count(&apply(&apply(x, Max, one), Subtract, one), Unary::LeadingZeros);
                apply(one, ShiftLeft, &apply(&like(&zeros, bits), Subtract, &zeros))
            }
            ("count_ones", []) => count(x, Unary::CountOnes),
            ("count_zeros", []) => count(&x.clone().unary(Unary::Not), Unary::CountOnes),
            ("leading_zeros", []) => count(x, Unary::LeadingZeros),
            ("trailing_zeros", []) => count(x, Unary::TrailingZeros),
            ("ilog2", []) => {
                self.push(
                    StmtKind::If(holds(x, LessEqual, zero), vec![StmtKind::Trap(None).at(x.at)], Vec::new()).at(x.at),
                );
                let zeros = count(x, Unary::LeadingZeros);
                apply(&like(&zeros, bits - 1), Subtract, &zeros)
            }
            ("reverse_bits", []) => self.reverse(x, 0),
            ("swap_bytes", []) => self.reverse(x, 3),
            _ => return None,
        })
    }

    /// Reverses the order of units of `2^level` bits, by swapping neighbours, then pairs, and so on.
    fn reverse(&mut self, x: &Expr, level: u32) -> Expr {
        let swap = |value: Expr, level: u32| self.keep(value).swap_units(level);
        (level..x.scalar().bits().ilog2()).fold(unsigned(x.clone()), swap).convert(x.ty.clone())
    }

    /// Squares and multiplies, from the lowest bit of the exponent up.
    fn power(&mut self, base: &Expr, exponent: Expr) -> Expr {
        let at = base.at;
        if let Some(&[exponent]) = exponent.fold().as_deref() {
            let (mut product, mut square) = (None, base.clone());
            for bit in 0..u64::BITS - exponent.leading_zeros() {
                if bit > 0 {
                    square = self.keep(apply(&square, Multiply, &square));
                }
                if exponent >> bit & 1 == 1 {
                    product =
                        Some(product.map_or_else(|| square.clone(), |product| apply(&product, Multiply, &square)));
                }
            }
            return self.keep(product.unwrap_or_else(|| like(base, 1)));
        }
        let places = [like(base, 1), base.clone(), exponent].map(|start| self.declare(None, start));
        let [product, square, rest] = &places.clone().map(Place::read);
        let is_odd = holds(&apply(rest, And, &like(rest, 1)), NotEqual, &like(rest, 0));
        let next = [
            is_odd.select(apply(product, Multiply, square), product.clone()),
            apply(square, Multiply, square),
            apply(rest, ShiftRight, &like(rest, 1)),
        ];
        let body = places.into_iter().zip(next).map(|(place, next)| place.assign(next).into_stmt()).collect();
        let (label, condition) = (self.label(), holds(rest, NotEqual, &like(rest, 0)));
        let repeat = Loop { label, counters: Vec::new(), condition, test: Test::First, body, step: Vec::new() };
        self.push(StmtKind::Loop(repeat.into()).at(at));
        product.clone()
    }
}
