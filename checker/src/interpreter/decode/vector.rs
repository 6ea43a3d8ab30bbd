//! Ops that rearrange the lanes of vectors and the members of aggregates.

use super::super::code::Instruction;
use super::super::number::{Binary, Int, OnNan, Outcomes, Wrapping};
use super::{Decoder, Span};
use hat_dialect::{OpKind, Result, Sign, Type};

impl<'c> Decoder<'c> {
    pub(super) fn vector(&mut self) -> Result<'c, bool> {
        let op = self.op;
        let is_known = op.kind() != OpKind::Other || op.name().starts_with("vector.");
        if !is_known || op.results().is_empty() {
            return Ok(false);
        }
        let (operands, lanes) = (self.spans(&op.operands())?, self.width(op.results()[0].ty())?);
        let result = match (op.kind(), &*op.name(), &operands[..]) {
            (OpKind::Zero | OpKind::Null, ..) => self.temporary(lanes),
            (OpKind::Step, ..) => self.constants(0..lanes.into()),
            (OpKind::FromElements, ..) => self.concatenate(&operands),
            (OpKind::Broadcast, _, &[source]) => {
                let result = self.temporary(lanes);
                self.copy(result, source);
                result
            }
            (OpKind::ToElements, _, &[source]) => {
                (0..).zip(op.results()).for_each(|(lane, value)| self.bind(value, source.part(lane, 1)));
                return Ok(true);
            }
            (OpKind::Extract, _, &[whole]) => whole.part(self.member_start(op.operand(0).ty())?, lanes),
            (OpKind::Insert, _, &[part, whole]) => {
                let start = self.member_start(op.operand(1).ty())?;
                self.replace(whole, start, part)
            }
            (OpKind::ExtractStridedSlice, _, &[whole]) => whole.part(self.first_of("offsets") as u32, lanes),
            (OpKind::InsertStridedSlice, _, &[part, whole]) => {
                self.replace(whole, self.first_of("offsets") as u32, part)
            }
            (OpKind::VectorExtract, _, &[whole, ref dynamic @ ..]) => self.extract(whole, dynamic, lanes),
            (OpKind::VectorInsert, _, &[part, whole, ref dynamic @ ..]) => self.insert(part, whole, dynamic),
            (OpKind::Shuffle, _, &[a, b]) => {
                let mask = op.attr("mask").and_then(|mask| mask.as_ints()).unwrap_or_default();
                self.shuffle(a, b, mask)
            }
            (OpKind::VectorBitcast, _, &[source]) => {
                let (Int(from_bits), Int(to_bits)) = (self.int(op.operand(0).ty())?, self.int(op.result().ty())?);
                let result = self.temporary(lanes);
                self.emit(Instruction::Repack { to: result.first, to_bits, from: source.first, from_bits, lanes });
                result
            }
            (OpKind::Reduction, _, &[source, ref start @ ..]) => {
                let combine = self.combiner()?;
                let terms = start.iter().copied().chain((0..source.lanes).map(|lane| source.part(lane, 1)));
                terms.reduce(|total, term| self.binary(combine, total, term)).unwrap_or(source)
            }
            (_, "vector.shape_cast" | "vector.transpose", &[source]) => source,
            (_, "vector.interleave", &[a, b]) => {
                self.shuffle(a, b, (0..lanes).map(|lane| (lane / 2 + lane % 2 * a.lanes).into()))
            }
            (_, "vector.deinterleave", &[source]) => {
                for (start, value) in (0..).zip(op.results()) {
                    let half = self.shuffle(source, source, (0..lanes).map(|lane| (2 * lane + start).into()));
                    self.bind(value, half);
                }
                return Ok(true);
            }
            (_, "vector.constant_mask", _) => {
                let count = self.first_of("mask_dim_sizes");
                self.constants((0..lanes).map(|lane| (i64::from(lane) < count).into()))
            }
            (_, "vector.create_mask", &[count]) => {
                let (positions, limit) = (self.constants(0..lanes.into()), self.temporary(lanes));
                self.copy(limit, count);
                self.binary(Binary::CompareInt(Int::INDEX, Sign::Signed, Outcomes(Outcomes::LESS)), positions, limit)
            }
            _ => return Ok(false),
        };
        self.give(result);
        Ok(true)
    }

    fn first_of(&self, list: &str) -> i64 {
        self.op.attr(list).and_then(|list| list.as_ints()?.first().copied()).unwrap_or(0)
    }

    fn member_start(&mut self, whole: Type<'c>) -> Result<'c, u32> {
        let position = self.op.int_attr("position").unwrap_or(0) as u64;
        match whole.sequence() {
            Some((_, element)) => Ok((u64::from(self.width(element)?) * position) as u32),
            None => whole.fields()[..position as usize].iter().map(|field| self.width(field.ty)).sum(),
        }
    }

    fn replace(&mut self, whole: Span, start: u32, part: Span) -> Span {
        let result = self.concatenate(&[whole]);
        self.copy(result.part(start, part.lanes), part);
        result
    }

    fn extract(&mut self, whole: Span, dynamic: &[Span], lanes: u32) -> Span {
        match (dynamic, u32::try_from(self.first_of("static_position"))) {
            ([index], _) => {
                let result = self.temporary(1);
                let (to, from, index) = (result.first, whole.first, index.first);
                self.emit(Instruction::ExtractAt { to, from, index, lanes: whole.lanes });
                result
            }
            (_, Ok(position)) => whole.part(position, lanes),
            _ => self.poison(lanes),
        }
    }

    fn insert(&mut self, part: Span, whole: Span, dynamic: &[Span]) -> Span {
        match (dynamic, u32::try_from(self.first_of("static_position"))) {
            ([index], _) => {
                let result = self.concatenate(&[whole]);
                let (to, from, index) = (result.first, part.first, index.first);
                self.emit(Instruction::InsertAt { to, from, index, lanes: whole.lanes });
                result
            }
            (_, Ok(position)) => self.replace(whole, position, part),
            _ => self.poison(whole.lanes),
        }
    }

    fn shuffle(&mut self, a: Span, b: Span, mask: impl IntoIterator<Item = i64>) -> Span {
        let mut runs: Vec<Span> = Vec::new();
        for position in mask {
            let lane = match u32::try_from(position) {
                Ok(position) if position < a.lanes => a.part(position, 1),
                Ok(position) => b.part(position - a.lanes, 1),
                Err(_) => self.poison(1),
            };
            match runs.last_mut() {
                Some(run) if run.first + run.lanes == lane.first => run.lanes += 1,
                _ => runs.push(lane),
            }
        }
        self.concatenate(&runs)
    }

    fn combiner(&self) -> Result<'c, Binary> {
        let (ty, kind) = (self.op.result().ty(), self.op.attr("kind").map(|kind| kind.to_string()).unwrap_or_default());
        let int = self.int(ty)?;
        Ok(match (kind.split(['<', '>']).nth(1).unwrap_or_default(), self.float(ty)) {
            ("add", Ok(float)) => Binary::Add(float),
            ("mul", Ok(float)) => Binary::Mul(float),
            ("minnumf", Ok(float)) => Binary::Min(float, OnNan::Other),
            ("maxnumf", Ok(float)) => Binary::Max(float, OnNan::Other),
            ("minimumf", Ok(float)) => Binary::Min(float, OnNan::Nan),
            ("maximumf", Ok(float)) => Binary::Max(float, OnNan::Nan),
            ("add", _) => Binary::Wrapping(Wrapping::Add, int),
            ("mul", _) => Binary::Wrapping(Wrapping::Mul, int),
            ("and", _) => Binary::And,
            ("or", _) => Binary::Or(int),
            ("xor", _) => Binary::Xor,
            ("minsi", _) => Binary::MinInt(int, Sign::Signed),
            ("minui", _) => Binary::MinInt(int, Sign::Unsigned),
            ("maxsi", _) => Binary::MaxInt(int, Sign::Signed),
            ("maxui", _) => Binary::MaxInt(int, Sign::Unsigned),
            _ => return Err(self.unsupported(kind)),
        })
    }
}
