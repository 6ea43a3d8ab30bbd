//! What the work-items of a subgroup do together.

use super::{Emitter, Value};
use crate::*;

impl Emitter<'_> {
    pub(super) fn subgroup(&mut self, operation: Subgroup, operands: &[Expr], expr: &Expr) -> Value {
        let (ty, scalar, at) = (&operands[0].ty, operands[0].scalar(), expr.at);
        let values: Vec<_> = operands.iter().map(|operand| self.expr(operand)).collect();
        let ordered = |names: [&'static str; 3]| names[if scalar.is_float() { 2 } else { scalar.is_signed().into() }];
        let kind = match operation {
            Subgroup::Read => "read",
            Subgroup::Combine(Binary::Add) => "add",
            Subgroup::Combine(Binary::Multiply) => "mul",
            Subgroup::Combine(Binary::Min) => ordered(["umin", "smin", "min"]),
            Subgroup::Combine(Binary::Max) => ordered(["umax", "smax", "max"]),
            Subgroup::Combine(Binary::And) => "and",
            Subgroup::Combine(Binary::Or) => "or",
            Subgroup::Combine(Binary::Xor) => "xor",
            Subgroup::Combine(other) => unreachable!("a subgroup does not combine by {other:?}"),
            Subgroup::PrefixSum => "prefix_sum",
            Subgroup::Ballot => "ballot",
            Subgroup::MultiplyAdd => return self.multiply_add(&values, operands, at),
            Subgroup::AlongRows(operator) => return self.along_rows(operator, values[0], ty, at),
        };
        let op = format!("hat.subgroup {kind}");
        if ty.lanes().is_none() {
            return self.op(&op, &values, ty, at);
        }
        let lanes = self.lanes_of(values[0], ty, at).into_iter();
        let each: Vec<_> =
            lanes.map(|lane| self.op(&op, &[&[lane], &values[1..]].concat(), &scalar.into(), at)).collect();
        self.op("vector.from_elements", &each, ty, at)
    }

    fn lanes_of(&mut self, vector: Value, ty: &Type, at: Location) -> Vec<Value> {
        let (lanes, lane) = ty.lanes().zip(ty.element()).expect("it is a vector");
        (0..lanes).map(|position| self.extract(vector, ty, position.into(), &lane, at)).collect()
    }

    fn multiply_add(&mut self, values: &[Value], operands: &[Expr], at: Location) -> Value {
        let all: Vec<_> =
            values.iter().zip(operands).flat_map(|(&value, it)| self.lanes_of(value, &it.ty, at)).collect();
        let [factor, sum] = [0, 2].map(|position| self.ty(&operands[position].scalar().into()));
        let types = [factor.as_str(); 2].into_iter().chain([sum.as_str()]);
        let types: Vec<_> = types.map(|ty| [ty; FRAGMENT_LANES as usize].join(", ")).collect();
        let op = format!("hat.multiply_fragments {} : ({}) -> ({})", self.names(&all), types.join(", "), types[2]);
        let sums = self.out.values(FRAGMENT_LANES.into(), op, at);
        self.op("vector.from_elements", &sums, &operands[2].ty, at)
    }

    /// Each element combines with that in column `^ 8`, then `^ 1`, `^ 2` and `^ 4`.
    fn along_rows(&mut self, operator: Binary, fragment: Value, ty: &Type, at: Location) -> Value {
        let (own, lane) = (self.lanes_of(fragment, ty, at), &ty.element().expect("it is a vector"));
        let rows = [0, 2].map(|first| {
            let pairs = [first, first + 1].map(|left| self.binary(operator, [own[left], own[left + 4]], [lane; 2], at));
            let four = self.binary(operator, pairs, [lane; 2], at);
            [1, 2].into_iter().fold(four, |so_far, mask| {
                let mask = self.number(&Scalar::U32.into(), mask);
                let theirs = self.op("hat.subgroup read_xor", &[so_far, mask], lane, at);
                self.binary(operator, [so_far, theirs], [lane; 2], at)
            })
        });
        self.op("vector.from_elements", &[0, 0, 1, 1, 0, 0, 1, 1].map(|row| rows[row]), ty, at)
    }
}
