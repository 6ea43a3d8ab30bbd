//! The ops of subgroups. Each thread gathers the values of all, and works out its own results.

use super::super::code::{Coordinate, Instruction};
use super::super::number::{Binary, Int, OnNan, Wrapping};
use super::{Decoder, Span};
use hat_dialect::Sign::{Signed, Unsigned};
use hat_dialect::{OpKind, Result, SubgroupKind};
use hat_runtime::SUBGROUP;

impl<'c> Decoder<'c> {
    pub(super) fn subgroup(&mut self) -> Result<'c> {
        let flat = Span { first: Coordinate::FLAT, lanes: 1 };
        let result = match self.op.kind() {
            OpKind::LaneId => self.modulo(flat, SUBGROUP),
            OpKind::SubgroupId => self.divided(flat, SUBGROUP),
            _ => self.collective(flat)?,
        };
        self.give(result);
        Ok(())
    }

    fn modulo(&mut self, value: Span, power: u32) -> Span {
        let mask = self.splat((power - 1).into(), value.lanes);
        self.binary(Binary::And, value, mask)
    }

    fn divided(&mut self, value: Span, power: u32) -> Span {
        let count = self.constant(power.ilog2().into());
        self.binary(Binary::ShiftRight(Int::INDEX, Unsigned), value, count)
    }

    fn collective(&mut self, flat: Span) -> Result<'c, Span> {
        let (own, threads) = (self.operand(0)?, (SUBGROUP / self.width).max(1));
        let all = if threads == 1 { own } else { self.temporary(own.lanes * threads) };
        if threads > 1 {
            self.code.cohort = threads;
            self.emit(Instruction::Share { to: all.first, from: own.first, lanes: own.lanes });
        }
        let first = self.divided(flat, self.width / own.lanes);
        let (first, steps) = (self.filled(first, own.lanes), self.constants(0..own.lanes.into()));
        let positions = self.binary(Binary::Wrapping(Wrapping::Add, Int::INDEX), first, steps);
        Ok(match self.op.keyword() {
            SubgroupKind::Read => {
                let lanes = self.operand(1)?;
                self.pick(all, lanes)
            }
            SubgroupKind::ReadXor => {
                let masks = self.operand(1)?;
                let lanes = self.binary(Binary::Xor, positions, masks);
                self.pick(all, lanes)
            }
            SubgroupKind::Ballot => {
                let (bits, to_bits) = (self.temporary(1), all.lanes as u8);
                self.emit(Instruction::Repack { to: bits.first, to_bits, from: all.first, from_bits: 1, lanes: 1 });
                self.filled(bits, own.lanes)
            }
            SubgroupKind::PrefixSum => {
                let (sums, zero) = (self.running_sums(all)?, self.constant(0));
                let before = self.concatenate(&[zero, sums.part(0, all.lanes - 1)]);
                self.pick(before, positions)
            }
            kind => {
                let (combiner, mut rest) = (self.subgroup_operator(kind)?, all);
                while let half @ 1.. = rest.lanes / 2 {
                    rest = self.binary(combiner, rest.part(0, half), rest.part(half, half));
                }
                self.filled(rest, own.lanes)
            }
        })
    }

    fn filled(&mut self, scalar: Span, lanes: u32) -> Span {
        let all = self.temporary(lanes);
        self.copy(all, scalar);
        all
    }

    /// The values at some positions, modulo their number.
    fn pick(&mut self, all: Span, positions: Span) -> Span {
        let (to, positions) = (self.temporary(positions.lanes), self.modulo(positions, all.lanes));
        for lane in 0..to.lanes {
            let (to, index) = (to.first + lane, positions.first + lane);
            self.emit(Instruction::ExtractAt { to, from: all.first, index, lanes: all.lanes });
        }
        to
    }

    /// Each half has its own sums, and the upper then adds the last of the lower.
    fn running_sums(&mut self, values: Span) -> Result<'c, Span> {
        let half @ 1.. = values.lanes / 2 else { return Ok(values) };
        let (lower, upper) = (self.running_sums(values.part(0, half))?, self.running_sums(values.part(half, half))?);
        let (carried, add) = (self.filled(lower.part(half - 1, 1), half), self.subgroup_operator(SubgroupKind::Add)?);
        let upper = self.binary(add, carried, upper);
        Ok(self.concatenate(&[lower, upper]))
    }

    fn subgroup_operator(&self, kind: SubgroupKind) -> Result<'c, Binary> {
        use SubgroupKind::*;
        let ty = self.op.result().ty();
        let (int, is_float) = (self.int(ty)?, ty.lane().float().is_some());
        Ok(match kind {
            Add if is_float => Binary::Add(self.float(ty)?),
            Mul if is_float => Binary::Mul(self.float(ty)?),
            Min => Binary::Min(self.float(ty)?, OnNan::Other),
            Max => Binary::Max(self.float(ty)?, OnNan::Other),
            Add => Binary::Wrapping(Wrapping::Add, int),
            Mul => Binary::Wrapping(Wrapping::Mul, int),
            SMin => Binary::MinInt(int, Signed),
            SMax => Binary::MaxInt(int, Signed),
            UMin => Binary::MinInt(int, Unsigned),
            UMax => Binary::MaxInt(int, Unsigned),
            And => Binary::And,
            Or => Binary::Or(int),
            Xor => Binary::Xor,
            _ => return Err(self.unsupported(kind)),
        })
    }
}
