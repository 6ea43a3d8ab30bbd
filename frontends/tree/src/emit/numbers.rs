//! Constants, arithmetic and conversions.

use super::spelling::sign;
use super::{Emitter, Value};
use crate::*;

fn scalar_of(ty: &Type) -> Scalar {
    ty.scalar().expect("arithmetic is on scalars and vectors")
}

impl Emitter<'_> {
    pub(super) fn constant(&mut self, ty: &Type, bits: u64) -> Value {
        let spelled = self.ty(ty);
        let lane = ty.scalar().map(|scalar| match scalar {
            Scalar::Bool => (bits != 0).to_string(),
            _ if scalar.is_float() => format!("0x{bits:0width$X}", width = scalar.bits() as usize / 4),
            _ => scalar.decode_integer(bits).to_string(),
        });
        let op = match (ty, lane) {
            (Type::Unit, _) => return Value::Unit,
            (Type::Vector(..), Some(lane)) => format!("arith.constant dense<{lane}> : {spelled}"),
            (_, Some(lane)) if ty.scalar() == Some(Scalar::Bool) => format!("arith.constant {lane}"),
            (_, Some(lane)) => format!("arith.constant {lane} : {spelled}"),
            (Type::Reference(..), None) => format!("hat.null : {spelled}"),
            (_, None) => format!("hat.zero : {spelled}"),
        };
        self.out.constant(op, bits)
    }

    pub(super) fn number(&mut self, ty: &Type, value: i128) -> Value {
        self.constant(ty, scalar_of(ty).encode_integer(value))
    }

    pub(super) fn index_constant(&mut self, value: i64) -> Value {
        self.out.constant(format!("arith.constant {value} : index"), value as u64)
    }

    /// Evaluates an integer as an `index`.
    pub(super) fn index(&mut self, integer: &Expr) -> Value {
        let (value, scalar) = (self.expr(integer), integer.scalar());
        if let Some(bits) = value.bits() {
            return self.index_constant(scalar.decode_integer(bits) as i64);
        }
        let op = if scalar.is_signed() { "arith.index_cast" } else { "arith.index_castui" };
        self.out.value(format!("{op} {} : {} to index", self.name(value), self.ty(&integer.ty)), integer.at)
    }

    /// An op of the form `op a, b : type`.
    pub(super) fn op(&mut self, op: &str, operands: &[Value], ty: &Type, at: Location) -> Value {
        self.out.value(format!("{op} {} : {}", self.names(operands), self.ty(ty)), at)
    }

    /// An op of the form `op a : from to to`.
    pub(super) fn cast(&mut self, op: &str, value: Value, from: &Type, to: &Type, at: Location) -> Value {
        self.out.value(format!("{op} {} : {} to {}", self.name(value), self.ty(from), self.ty(to)), at)
    }

    pub(super) fn unary(&mut self, operator: Unary, value: Value, ty: &Type, at: Location) -> Value {
        let scalar = scalar_of(ty);
        match operator {
            Unary::Negate if scalar.is_float() => self.op("arith.negf", &[value], ty, at),
            Unary::Negate => {
                let zero = self.number(ty, 0);
                self.op("arith.subi", &[zero, value], ty, at)
            }
            Unary::Not => {
                let ones = self.number(ty, -1);
                self.op("arith.xori", &[value, ones], ty, at)
            }
            Unary::Abs if scalar.is_float() => self.op("math.absf", &[value], ty, at),
            Unary::Abs if scalar.is_signed() => {
                let negated = self.unary(Unary::Negate, value, ty, at);
                self.op("arith.maxsi", &[value, negated], ty, at)
            }
            Unary::Abs => value,
            Unary::CountOnes => self.op("math.ctpop", &[value], ty, at),
            Unary::LeadingZeros => self.op("math.ctlz", &[value], ty, at),
            Unary::TrailingZeros => self.op("math.cttz", &[value], ty, at),
        }
    }

    pub(super) fn binary(&mut self, operator: Binary, operands: [Value; 2], types: [&Type; 2], at: Location) -> Value {
        let scalar = scalar_of(types[0]);
        let [float, signed, unsigned] = match operator {
            Binary::Add => ["arith.addf", "arith.addi", "arith.addi"],
            Binary::Subtract => ["arith.subf", "arith.subi", "arith.subi"],
            Binary::Multiply => ["arith.mulf", "arith.muli", "arith.muli"],
            Binary::Divide => ["arith.divf", "hat.div signed", "hat.div unsigned"],
            Binary::Remainder => ["hat.math fmod", "hat.rem signed", "hat.rem unsigned"],
            Binary::Min => ["hat.min", "arith.minsi", "arith.minui"],
            Binary::Max => ["hat.max", "arith.maxsi", "arith.maxui"],
            Binary::And => ["arith.andi"; 3],
            Binary::Or => ["arith.ori"; 3],
            Binary::Xor => ["arith.xori"; 3],
            Binary::ShiftLeft => return self.shift("arith.shli", operands, types, at),
            Binary::ShiftRight if scalar.is_signed() => return self.shift("arith.shrsi", operands, types, at),
            Binary::ShiftRight => return self.shift("arith.shrui", operands, types, at),
        };
        let integer = if scalar.is_signed() { signed } else { unsigned };
        self.op(if scalar.is_float() { float } else { integer }, &operands, types[0], at)
    }

    /// Shifts in at least 32 bits, so that every masked count is defined.
    fn shift(&mut self, op: &str, [value, count]: [Value; 2], [ty, count_type]: [&Type; 2], at: Location) -> Value {
        let wide = if scalar_of(ty).bits() < 32 { ty.with_scalar(Scalar::I32) } else { ty.clone() };
        let mask = u64::from(scalar_of(&wide).bits() - 1);
        let count = match count.bits() {
            Some(bits) => self.constant(&wide, bits & mask),
            None => {
                let operands = [self.convert(count, count_type, &wide, at), self.constant(&wide, mask)];
                self.op("arith.andi", &operands, &wide, at)
            }
        };
        let value = self.convert(value, ty, &wide, at);
        let shifted = self.op(op, &[value, count], &wide, at);
        self.convert(shifted, &wide, ty, at)
    }

    pub(super) fn compare(&mut self, comparison: Comparison, operands: [Value; 2], ty: &Type, at: Location) -> Value {
        let Some(scalar) = ty.scalar() else {
            let same = self.op("hat.same", &operands, ty, at);
            return if comparison == Comparison::Equal { same } else { self.unary(Unary::Not, same, &Type::BOOL, at) };
        };
        let [float, signed, unsigned] = match comparison {
            Comparison::Equal => ["oeq", "eq", "eq"],
            Comparison::NotEqual => ["une", "ne", "ne"],
            Comparison::Less => ["olt", "slt", "ult"],
            Comparison::LessEqual => ["ole", "sle", "ule"],
            Comparison::Greater => ["ogt", "sgt", "ugt"],
            Comparison::GreaterEqual => ["oge", "sge", "uge"],
        };
        let op = if scalar.is_float() {
            format!("arith.cmpf {float},")
        } else {
            format!("arith.cmpi {},", if scalar.is_signed() { signed } else { unsigned })
        };
        self.op(&op, &operands, ty, at)
    }

    pub(super) fn math(&mut self, function: Math, operands: &[Value], ty: &Type, at: Location) -> Value {
        use Math::*;
        let name = format!("{function:?}").to_lowercase();
        let is_exact = matches!(function, Sqrt | Fma | CopySign | Floor | Ceil | Trunc | RoundEven);
        self.op(&if is_exact { format!("math.{name}") } else { format!("hat.math {name}") }, operands, ty, at)
    }

    /// Chooses between scalars, or lane by lane between vectors.
    pub(super) fn select(&mut self, [condition, then, otherwise]: [Value; 3], ty: &Type, at: Location) -> Value {
        if ty.lanes().is_some() {
            let types = self.types([&ty.with_scalar(Scalar::Bool), ty]);
            return self.out.value(format!("arith.select {} : {types}", self.names(&[condition, then, otherwise])), at);
        }
        match (*ty == Type::BOOL, then.bits(), otherwise.bits()) {
            (true, Some(1), Some(0)) => condition,
            (true, _, Some(0)) => self.op("arith.andi", &[condition, then], ty, at),
            (true, Some(1), _) => self.op("arith.ori", &[condition, otherwise], ty, at),
            _ => self.op("arith.select", &[condition, then, otherwise], ty, at),
        }
    }

    pub(super) fn convert(&mut self, value: Value, from: &Type, to: &Type, at: Location) -> Value {
        let (source, target) = (scalar_of(from), scalar_of(to));
        if source == target {
            return value;
        }
        if target == Scalar::Bool {
            let zero = self.number(from, 0);
            return self.compare(Comparison::NotEqual, [value, zero], from, at);
        }
        let op = match (source.is_float(), target.is_float()) {
            (false, true) if source == Scalar::Bool => {
                let operands = [value, self.number(to, 1), self.number(to, 0)];
                return self.select(operands, to, at);
            }
            (true, true) => "hat.convert",
            (true, false) => &format!("hat.convert {}", sign(target)),
            (false, true) => &format!("hat.convert {}", sign(source)),
            _ if source.bits() == target.bits() => return value,
            _ if source.bits() > target.bits() => "arith.trunci",
            _ if source.is_signed() => "arith.extsi",
            _ => "arith.extui",
        };
        self.cast(op, value, from, to, at)
    }
}
