//! Ops that work lane by lane, and the conditions under which upstream defines them.

use super::super::code::Instruction;
use super::super::float::Float;
use super::super::number::{Binary, Int, OnNan, Outcomes, Rounding, Unary, Wrapping};
use super::{Decoder, Span};
use crate::report::Cause;
use hat_dialect::Sign::{Signed, Unsigned};
use hat_dialect::{FaultKind, FloatPredicate, IntPredicate, OpKind, Result, Sign, Type};

const LESS: u8 = Outcomes::LESS;
const EQUAL: u8 = Outcomes::EQUAL;
const GREATER: u8 = Outcomes::GREATER;

impl<'c> Decoder<'c> {
    pub(super) fn int(&self, ty: Type<'c>) -> Result<'c, Int> {
        let bits = ty.lane().bits().filter(|bits| (1..=64).contains(bits));
        bits.map(|bits| Int(bits as u8)).ok_or_else(|| self.unsupported(format_args!("the type {ty}")))
    }

    pub(super) fn float(&self, ty: Type<'c>) -> Result<'c, Float> {
        let float = ty.lane().float().ok_or_else(|| self.unsupported(format_args!("the type {ty}")))?;
        Ok(match float {
            hat_dialect::Float::F16 => Float::F16,
            hat_dialect::Float::BF16 => Float::BF16,
            hat_dialect::Float::F32 => Float::F32,
            hat_dialect::Float::F64 => Float::F64,
        })
    }

    /// Whether an attribute such as `#arith.overflow<nsw, nuw>` has a flag.
    fn has_flag(&self, attribute: &str, flag: &str) -> bool {
        let flags = self.op.attr(attribute).map(|flags| flags.to_string()).unwrap_or_default();
        flags.split(['<', '>', ',', ' ']).any(|word| word == flag)
    }

    /// The readings under which the op promises not to overflow.
    fn promised_signs(&self) -> Vec<Sign> {
        let promises = [("nsw", Signed), ("nuw", Unsigned)].into_iter();
        promises.filter(|(flag, _)| self.has_flag("overflowFlags", flag)).map(|(_, sign)| sign).collect()
    }

    pub(super) fn arithmetic(&mut self) -> Result<'c, bool> {
        let op = self.op;
        let result = match op.kind() {
            OpKind::Constant => self.literal()?,
            OpKind::Poison => {
                let lanes = self.width(op.result().ty())?;
                self.poison(lanes)
            }
            OpKind::Select => {
                let [condition, a, b] = [self.operand(0)?, self.operand(1)?, self.operand(2)?];
                self.select(condition, a, b)
            }
            OpKind::AddUIExtended | OpKind::MulSIExtended | OpKind::MulUIExtended => return self.extended(),
            kind if kind.is_elementwise() || kind == OpKind::VectorFma || op.name().starts_with("math.") => {
                let (operands, from) = (self.spans(&op.operands())?, op.operand(0).ty().lane());
                let Some(to) = op.result_types().first().map(|ty| ty.lane()) else { return Ok(false) };
                let found = match (from.is_integer(), to.is_integer(), &operands[..]) {
                    (_, _, &[a]) if kind == OpKind::Bitcast => Some(a),
                    (true, true, &[a]) => self.integer_unary(self.int(from)?, self.int(to)?, a),
                    (true, true, &[a, b]) => self.integer_binary(self.int(from)?, a, b),
                    (true, false, &[a]) => {
                        let sign = self.conversion_sign(OpKind::SIToFP);
                        Some(self.unary(Unary::IntToFloat(self.int(from)?, sign, self.float(to)?), a))
                    }
                    (false, true, &[a]) if !op.name().starts_with("math.") => {
                        Some(self.float_to_integer(self.float(from)?, self.int(to)?, a))
                    }
                    (false, ..) => self.float_op(self.float(from)?, to, &operands)?,
                    _ => None,
                };
                let Some(result) = found else { return Ok(false) };
                result
            }
            _ => return Ok(false),
        };
        self.give(result);
        Ok(true)
    }

    fn literal(&mut self) -> Result<'c, Span> {
        let ty = self.op.result().ty();
        let (lanes, int, value) = (self.width(ty)?, self.int(ty)?, self.op.attr("value"));
        let bits = value.and_then(|value| value.as_int().map(|bits| vec![int.wrap(bits as u64)]).or(value.as_bits()));
        let bits = bits.filter(|bits| bits.len() == lanes as usize);
        let bits = bits.ok_or_else(|| self.unsupported(format_args!("this value of type {ty}")))?;
        Ok(self.constants(bits))
    }

    fn extended(&mut self) -> Result<'c, bool> {
        let (a, b, int) = (self.operand(0)?, self.operand(1)?, self.int(self.op.operand(0).ty())?);
        let results = if self.op.kind() == OpKind::AddUIExtended {
            let sum = self.binary(Binary::Wrapping(Wrapping::Add, int), a, b);
            [sum, self.binary(Binary::CompareInt(int, Unsigned, Outcomes(LESS)), sum, a)]
        } else {
            let sign = if self.op.kind() == OpKind::MulSIExtended { Signed } else { Unsigned };
            [Binary::Wrapping(Wrapping::Mul, int), Binary::MulHigh(int, sign)].map(|half| self.binary(half, a, b))
        };
        self.op.results().into_iter().zip(results).for_each(|(value, span)| self.bind(value, span));
        Ok(true)
    }

    fn conversion_sign(&self, signed: OpKind) -> Sign {
        self.op.optional_keyword().unwrap_or(if self.op.kind() == signed { Signed } else { Unsigned })
    }

    fn float_to_integer(&mut self, float: Float, int: Int, a: Span) -> Span {
        let sign = self.conversion_sign(OpKind::FPToSI);
        let result = self.unary(Unary::FloatToInt(float, int, sign), a);
        if self.op.kind() != OpKind::Convert {
            let fits = self.unary(Unary::FloatFits(float, int, sign), a);
            self.poison_unless(result, fits, Cause::Conversion);
        }
        result
    }

    fn integer_unary(&mut self, from: Int, to: Int, a: Span) -> Option<Span> {
        let unary = match self.op.kind() {
            OpKind::ExtSI | OpKind::IndexCast | OpKind::InRange => Unary::Resize(from, Signed, to),
            OpKind::ExtUI | OpKind::IndexCastUI | OpKind::TruncI | OpKind::Narrow => Unary::Resize(from, Unsigned, to),
            OpKind::AbsI => Unary::AbsInt(from),
            OpKind::CtLz => Unary::LeadingZeros(from),
            OpKind::CtTz => Unary::TrailingZeros(from),
            OpKind::CtPop => Unary::CountOnes,
            _ => return None,
        };
        let result = self.unary(unary, a);
        for sign in self.promised_signs() {
            let fits = self.unary(Unary::IntFits(from, sign, to), a);
            self.poison_unless(result, fits, Cause::Overflow);
        }
        if self.op.attr("nonNeg").is_some() {
            let positive = self.compare(a, LESS, 1 << (from.0 - 1));
            self.poison_unless(result, positive, Cause::Negative);
        }
        Some(result)
    }

    fn integer_binary(&mut self, int: Int, a: Span, b: Span) -> Option<Span> {
        let (op, truncating) = (self.op, Rounding::TowardZero);
        let binary = match op.kind() {
            OpKind::AddI => Binary::Wrapping(Wrapping::Add, int),
            OpKind::SubI => Binary::Wrapping(Wrapping::Sub, int),
            OpKind::MulI => Binary::Wrapping(Wrapping::Mul, int),
            OpKind::ShLI => Binary::Wrapping(Wrapping::ShiftLeft, int),
            OpKind::ShRSI => Binary::ShiftRight(int, Signed),
            OpKind::ShRUI => Binary::ShiftRight(int, Unsigned),
            OpKind::AndI => Binary::And,
            OpKind::OrI => Binary::Or(int),
            OpKind::XOrI => Binary::Xor,
            OpKind::MinSI => Binary::MinInt(int, Signed),
            OpKind::MinUI => Binary::MinInt(int, Unsigned),
            OpKind::MaxSI => Binary::MaxInt(int, Signed),
            OpKind::MaxUI => Binary::MaxInt(int, Unsigned),
            OpKind::Div => Binary::Div(int, op.keyword(), truncating),
            OpKind::DivSI => Binary::Div(int, Signed, truncating),
            OpKind::DivUI => Binary::Div(int, Unsigned, truncating),
            OpKind::CeilDivSI => Binary::Div(int, Signed, Rounding::Up),
            OpKind::CeilDivUI => Binary::Div(int, Unsigned, Rounding::Up),
            OpKind::FloorDivSI => Binary::Div(int, Signed, Rounding::Down),
            OpKind::Rem => Binary::Rem(int, op.keyword()),
            OpKind::RemSI => Binary::Rem(int, Signed),
            OpKind::RemUI => Binary::Rem(int, Unsigned),
            OpKind::CmpI => {
                let predicate: IntPredicate = op.keyword();
                Binary::CompareInt(int, predicate.sign().unwrap_or(Unsigned), integer_outcomes(predicate))
            }
            _ if op.name() == "math.ipowi" => Binary::Power(int),
            _ => return None,
        };
        let divides = matches!(binary, Binary::Div(..) | Binary::Rem(..));
        if divides && op.attr("unchecked").is_none() {
            self.emit(Instruction::Check {
                kind: FaultKind::Divisor,
                condition: b.first,
                lanes: b.lanes,
                details: None,
            });
        }
        let result = self.binary(binary, a, b);
        if let Binary::Div(_, Signed, _) | Binary::Rem(_, Signed) = binary
            && !matches!(op.kind(), OpKind::Div | OpKind::Rem)
        {
            let fits = self.binary(Binary::Divisible(int, Signed), a, b);
            self.poison_unless(result, fits, Cause::Division);
        }
        if let Binary::Wrapping(wrapping, _) = binary {
            for sign in self.promised_signs() {
                let fits = self.binary(Binary::Fits(wrapping, int, sign), a, b);
                self.poison_unless(result, fits, Cause::Overflow);
            }
        }
        if op.attr("isExact").is_some() {
            let exact = match binary {
                Binary::Div(_, sign, _) => {
                    let remainder = self.binary(Binary::Rem(int, sign), a, b);
                    self.compare(remainder, EQUAL, 0)
                }
                _ => self.binary(Binary::ShiftIsExact, a, b),
            };
            self.poison_unless(result, exact, Cause::Inexact);
        }
        if let Binary::Wrapping(Wrapping::ShiftLeft, _) | Binary::ShiftRight(..) = binary {
            let in_range = self.compare(b, LESS, int.0.into());
            self.poison_unless(result, in_range, Cause::Shift);
        }
        Some(result)
    }

    fn float_op(&mut self, float: Float, to: Type<'c>, operands: &[Span]) -> Result<'c, Option<Span>> {
        let result = match *operands {
            [a] => self.float_unary(float, to)?.map(|unary| self.unary(unary, a)),
            [a, b] => self.float_binary(float).map(|binary| self.binary(binary, a, b)),
            [a, b, c] if matches!(self.op.kind(), OpKind::Fma | OpKind::VectorFma) => {
                let (to, lanes) = (self.temporary(a.lanes), a.lanes);
                self.emit(Instruction::Fma { float, to: to.first, a: a.first, b: b.first, c: c.first, lanes });
                Some(to)
            }
            [a, least, most] if self.op.name() == "math.clampf" => {
                let capped = self.binary(Binary::Min(float, OnNan::Nan), a, most);
                Some(self.binary(Binary::Max(float, OnNan::Nan), capped, least))
            }
            _ => None,
        };
        let Some(result) = result else { return Ok(None) };
        for (flag, test) in [("nnan", Unary::IsNan(float)), ("ninf", Unary::IsInfinite(float))] {
            if self.has_flag("fastmath", flag) || self.has_flag("fastmath", "fast") {
                let same_type = to == self.op.operand(0).ty().lane();
                for &value in operands.iter().chain(same_type.then_some(&result)) {
                    let excluded = self.unary(test, value);
                    let allowed = self.compare(excluded, EQUAL, 0);
                    self.poison_unless(result, allowed, Cause::NotFinite);
                }
            }
        }
        Ok(Some(result))
    }

    fn float_unary(&self, float: Float, to: Type<'c>) -> Result<'c, Option<Unary>> {
        use Rounding::*;
        Ok(Some(match self.op.kind() {
            OpKind::NegF => Unary::Negate(float),
            OpKind::AbsF => Unary::Abs(float),
            OpKind::Sqrt => Unary::Sqrt(float),
            OpKind::Floor => Unary::ToIntegral(float, Down),
            OpKind::Ceil => Unary::ToIntegral(float, Up),
            OpKind::Trunc => Unary::ToIntegral(float, TowardZero),
            OpKind::Round => Unary::ToIntegral(float, NearestAway),
            OpKind::RoundEven => Unary::ToIntegral(float, NearestEven),
            OpKind::IsNan => Unary::IsNan(float),
            OpKind::IsInf => Unary::IsInfinite(float),
            OpKind::IsFinite => Unary::IsFinite(float),
            OpKind::ExtF | OpKind::TruncF | OpKind::Convert => {
                let mode = self.op.int_attr("roundingmode").unwrap_or(0) as usize;
                Unary::FloatToFloat(float, self.float(to)?, [NearestEven, Down, Up, TowardZero, NearestAway][mode])
            }
            _ if self.op.name() == "math.isnormal" => Unary::IsNormal(float),
            _ => return Ok(None),
        }))
    }

    fn float_binary(&self, float: Float) -> Option<Binary> {
        Some(match self.op.kind() {
            OpKind::AddF => Binary::Add(float),
            OpKind::SubF => Binary::Sub(float),
            OpKind::MulF => Binary::Mul(float),
            OpKind::DivF => Binary::Quotient(float),
            OpKind::RemF => Binary::Fmod(float),
            OpKind::CopySign => Binary::CopySign(float),
            OpKind::Min | OpKind::MinNumF => Binary::Min(float, OnNan::Other),
            OpKind::Max | OpKind::MaxNumF => Binary::Max(float, OnNan::Other),
            OpKind::MinimumF => Binary::Min(float, OnNan::Nan),
            OpKind::MaximumF => Binary::Max(float, OnNan::Nan),
            OpKind::CmpF => Binary::Compare(float, float_outcomes(self.op.keyword())),
            _ => return None,
        })
    }
}

fn integer_outcomes(predicate: IntPredicate) -> Outcomes {
    use IntPredicate::*;
    Outcomes(match predicate {
        Eq => EQUAL,
        Ne => LESS | GREATER,
        Slt | Ult => LESS,
        Sle | Ule => LESS | EQUAL,
        Sgt | Ugt => GREATER,
        Sge | Uge => GREATER | EQUAL,
    })
}

fn float_outcomes(predicate: FloatPredicate) -> Outcomes {
    use FloatPredicate::*;
    let ordered = match predicate {
        False | Uno => 0,
        Oeq | Ueq => EQUAL,
        One | Une => LESS | GREATER,
        Olt | Ult => LESS,
        Ole | Ule => LESS | EQUAL,
        Ogt | Ugt => GREATER,
        Oge | Uge => GREATER | EQUAL,
        Ord | True => LESS | EQUAL | GREATER,
    };
    let unordered = matches!(predicate, Uno | Ueq | Une | Ult | Ule | Ugt | Uge | True);
    Outcomes(ordered | if unordered { Outcomes::UNORDERED } else { 0 })
}
