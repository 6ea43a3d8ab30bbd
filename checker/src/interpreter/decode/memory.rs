//! References, variables and accesses, at the kernel level and at the flat level.

use super::super::code::{Instruction, Lanes, Place, Update, Variable};
use super::super::float::Float;
use super::super::memory::{Address, Owner};
use super::super::number::{Binary, Int, Outcomes, Wrapping};
use super::{Decoder, Span};
use hat_dialect::{AtomicKind, Entry, FaultKind, MemoryAccess, OpKind, Result, Sign, Space, Type, TypeKind};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Load,
    Store,
}

/// Neighbouring scalars of one size.
fn run(base: Span, offset: Span, lanes: u32, size: u64) -> Place {
    let (base, offset, size) = (Lanes::uniform(base.first), Lanes::uniform(offset.first), size as u8);
    Place { base, offset, mask: None, lanes, size, stride: size, align: size.into() }
}

impl<'c> Decoder<'c> {
    pub(super) fn parameters(&mut self, entry: Entry<'c>) -> Result<'c> {
        for parameter in entry.0.params() {
            let (passed, ty) = (self.temporary(2), parameter.ty());
            self.code.parameters.push(passed.first);
            if ty.is_reference() {
                let lanes = self.width(ty)?;
                self.bind(parameter, passed.part(0, lanes));
                continue;
            }
            self.parameters.insert(parameter, passed.first);
            if parameter.uses().iter().any(|it| !matches!(it.op.kind(), OpKind::Argument | OpKind::Base)) {
                let value = self.span(parameter)?;
                self.transfer(Direction::Load, value, ty, passed, 0)?;
            }
        }
        Ok(())
    }

    pub(super) fn memory(&mut self) -> Result<'c, bool> {
        let op = self.op;
        let result = match op.kind() {
            OpKind::Variable | OpKind::Alloc => self.declare()?,
            OpKind::Load => {
                let (address, value) = (self.locate(0)?, self.result()?);
                return self.transfer(Direction::Load, value, op.result().ty(), address, 0).map(|()| true);
            }
            OpKind::Store => {
                let (address, value) = (self.locate(1)?, self.operand(0)?);
                return self.transfer(Direction::Store, value, op.operand(0).ty(), address, 0).map(|()| true);
            }
            OpKind::Atomic => {
                let (address, zero, value) = (self.dereference(0)?, self.constant(0), self.operand(1)?);
                let expected = (op.operand_count() == 3).then(|| self.operand(2)).transpose()?;
                self.update(run(address, zero, 1, op.result().ty().size()), value, expected)
            }
            OpKind::Element => self.locate(0)?,
            OpKind::Field => {
                let owner = match op.operand(0).ty().kind() {
                    TypeKind::Buffer { header: owner, .. } | TypeKind::Ptr { element: owner, .. } => owner,
                    _ => return Ok(false),
                };
                let field = owner.fields().into_iter().find(|field| Some(&field.name) == op.str_attr("field").as_ref());
                let (address, offset) = (self.dereference(0)?, self.constant(field.map_or(0, |field| field.offset)));
                self.advance(address, offset, 1)
            }
            OpKind::View => self.view()?,
            OpKind::View2d => {
                let parts = self.spans(&op.operands())?;
                self.concatenate(&parts)
            }
            OpKind::Slice => self.slice()?,
            OpKind::Length => self.operand(0)?.part(1, 1),
            OpKind::Base => match self.parameters.get(&op.operand(0)) {
                Some(&first) => Span { first, lanes: 1 },
                None => self.operand(0)?.part(0, 1),
            },
            OpKind::Table => {
                let position = self.code.parameters.len() + self.code.tables.len();
                self.code.tables.push(op.table_bytes());
                self.constant(Address::new(Owner::Launch, position).0)
            }
            OpKind::Cast => self.operand(0)?,
            OpKind::Same => self.same()?,
            OpKind::Advance => {
                let (base, offset) = (self.operand(0)?, self.operand(1)?);
                self.advance(base, offset, 1)
            }
            OpKind::Argument => {
                let found = self.parameters.get(&op.operand(0));
                let first = *found.ok_or_else(|| self.unsupported("a parameter that is not the kernel's"))?;
                let place = run(Span { first, lanes: 1 }, self.operand(1)?, 1, op.result().ty().size());
                self.read(place, false)
            }
            OpKind::Subscript => {
                let (index, length) = (self.operand(0)?, self.operand(1)?);
                match op.attr("inclusive") {
                    Some(_) => self.check_end(index, length),
                    None => _ = self.emit(Instruction::Subscript { index: index.first, length: length.first }),
                }
                index
            }
            OpKind::Deref => return self.dereference(0).map(|_| true),
            _ => return MemoryAccess::of(op).map_or(Ok(false), |access| self.access(access).map(|()| true)),
        };
        self.give(result);
        Ok(true)
    }

    fn declare(&mut self) -> Result<'c, Span> {
        let (op, ty) = (self.op, self.op.result().ty());
        let shared = ty.space() == Some(Space::Threadgroup);
        let zeroed = !shared && op.kind() == OpKind::Variable;
        let innermost = std::iter::successors(ty.element(), |ty| Some(ty.sequence()?.1)).skip(1).last();
        let variable = Variable {
            name: op.str_attr("label").map_or("unnamed".into(), Into::into),
            bytes: ty.element().map_or(op.int_attr("bytes").unwrap_or(0) as u64, Type::size) as usize,
            element_size: innermost.map(Type::size),
            starts_undefined: !zeroed,
        };
        let (owner, variables) = match shared {
            true => (Owner::Group, &mut self.code.group_variables),
            false => (Owner::Thread, &mut self.code.thread_variables),
        };
        variables.push(variable);
        let position = variables.len() - 1;
        if position >= Address::ALLOCATIONS {
            return Err(self.unsupported("so many variables"));
        }
        if zeroed {
            self.emit(Instruction::Clear { variable: position as u32 });
        }
        Ok(self.constant(Address::new(owner, position).0))
    }

    fn advance(&mut self, base: Span, index: Span, scale: u64) -> Span {
        let to = self.temporary(1);
        self.emit(Instruction::Advance { to: to.first, base: base.first, index: index.first, scale });
        to
    }

    /// The address in an operand, which must not be null.
    fn dereference(&mut self, operand: usize) -> Result<'c, Span> {
        let address = self.operand(operand)?.part(0, 1);
        if self.op.operand(operand).defined_by(OpKind::Variable).is_none() {
            self.emit(Instruction::Check { kind: FaultKind::Null, condition: address.first, lanes: 1, details: None });
        }
        Ok(address)
    }

    /// The address that a reference and the subscripts after it lead to.
    fn locate(&mut self, operand: usize) -> Result<'c, Span> {
        let (ty, reference) = (self.op.operand(operand).ty(), self.operand(operand)?);
        let subscripts = self.spans(&self.op.operands()[operand + 1..])?;
        let (index, length, element) = match (ty.kind(), &subscripts[..]) {
            (TypeKind::Ref { element, .. }, &[index]) => (index, reference.part(1, 1), element),
            (TypeKind::View2d { element, .. }, &[x, y]) => {
                let row = self.binary(Binary::Wrapping(Wrapping::Mul, Int::INDEX), y, reference.part(2, 1));
                (self.binary(Binary::Wrapping(Wrapping::Add, Int::INDEX), row, x), reference.part(1, 1), element)
            }
            (TypeKind::Ptr { element, .. }, &[index]) => {
                let (length, element) = element.sequence().ok_or_else(|| self.unsupported(ty))?;
                self.dereference(operand)?;
                (index, self.constant(length), element)
            }
            _ => return self.dereference(operand),
        };
        self.emit(Instruction::Subscript { index: index.first, length: length.first });
        Ok(self.advance(reference, index, element.size()))
    }

    fn view(&mut self) -> Result<'c, Span> {
        let (ty, source) = (self.op.operand(0).ty(), self.operand(0)?);
        let parts = match ty.kind() {
            TypeKind::Ptr { element, .. } if Some(element) == self.op.result().ty().element() => {
                [source, self.constant(1)]
            }
            TypeKind::Ptr { element, .. } => {
                [source, self.constant(element.sequence().map_or(1, |(length, _)| length))]
            }
            _ => {
                let header = self.constant(ty.array_offset());
                [self.advance(source, header, 1), source.part(1, 1)]
            }
        };
        let (view, null) = (self.concatenate(&parts), self.temporary(2));
        Ok(self.select(source.part(0, 1), view, null))
    }

    /// Faults if a position lies past the end.
    fn check_end(&mut self, position: Span, length: Span) {
        let at_most = Binary::CompareInt(Int::INDEX, Sign::Unsigned, Outcomes(Outcomes::LESS | Outcomes::EQUAL));
        let (condition, details) = (self.binary(at_most, position, length).first, Some([position.first, length.first]));
        self.emit(Instruction::Check { kind: FaultKind::Index, condition, lanes: 1, details });
    }

    fn slice(&mut self) -> Result<'c, Span> {
        let (source, start, count) = (self.operand(0)?, self.operand(1)?, self.operand(2)?);
        let end = self.binary(Binary::Wrapping(Wrapping::Add, Int::INDEX), start, count);
        for position in [start, end, count] {
            self.check_end(position, source.part(1, 1));
        }
        let first = self.advance(source, start, self.op.result().ty().element().map_or(0, Type::size));
        Ok(self.concatenate(&[first, count]))
    }

    fn same(&mut self) -> Result<'c, Span> {
        let (a, b) = (self.operand(0)?, self.operand(1)?);
        let equal = self.binary(Binary::CompareInt(Int::INDEX, Sign::Unsigned, Outcomes(Outcomes::EQUAL)), a, b);
        let parts = if self.op.operand(0).ty().is_reference() { a.lanes } else { 0 };
        let all = (0..parts).map(|part| equal.part(part, 1)).reduce(|a, b| self.binary(Binary::And, a, b));
        Ok(all.unwrap_or(equal))
    }

    /// Loads or stores a value of any type, and touches no padding.
    fn transfer(&mut self, direction: Direction, value: Span, ty: Type<'c>, base: Span, offset: u64) -> Result<'c> {
        let leaf = std::iter::successors(Some(ty), |ty| Some(ty.sequence()?.1)).last().unwrap_or(ty);
        if value.lanes == 0 {
            return Ok(());
        }
        if leaf.kind() == TypeKind::Struct {
            let (fields, mut start) = (leaf.fields(), 0);
            for element in (offset..offset + ty.size()).step_by(leaf.size() as usize) {
                for field in &fields {
                    let lanes = self.width(field.ty)?;
                    self.transfer(direction, value.part(start, lanes), field.ty, base, element + field.offset)?;
                    start += lanes;
                }
            }
            return Ok(());
        }
        // A reference has more room in memory than its registers need, so each is a run of its own.
        let (lanes, size) = if leaf.is_reference() { (self.width(leaf)?, 8) } else { (value.lanes, leaf.size()) };
        for part in 0..value.lanes / lanes {
            let offset = self.constant(offset + u64::from(part) * leaf.size());
            let (place, first) = (run(base, offset, lanes, size), value.first + part * lanes);
            self.emit(match direction {
                Direction::Load => Instruction::Read { to: first, place, strict: true },
                Direction::Store => Instruction::Write { from: first, place },
            });
        }
        if leaf.is_bool() && direction == Direction::Load {
            let truths = self.compare(value, Outcomes::GREATER, 0);
            self.copy(value, truths);
        }
        Ok(())
    }

    fn read(&mut self, place: Place, strict: bool) -> Span {
        let to = self.temporary(place.lanes);
        self.emit(Instruction::Read { to: to.first, place, strict });
        to
    }

    fn access(&mut self, access: MemoryAccess<'c>) -> Result<'c> {
        let (lanes, size) = (self.width(access.ty())?, access.ty().lane().size() as u8);
        let [value, expected, mask] = [access.value, access.expected, access.mask].map(|it| it.map(|it| self.span(it)));
        let place = Place {
            base: self.span(access.base)?.spread(),
            offset: self.span(access.offset)?.spread(),
            mask: mask.transpose()?.map(|mask| mask.first),
            lanes,
            size,
            stride: if matches!(self.op.kind(), OpKind::Read | OpKind::Write) { size } else { 0 },
            align: access.align() as u32,
        };
        let result = match value.transpose()? {
            None => self.read(place, false),
            Some(value) if self.op.kind() == OpKind::Update => self.update(place, value, expected.transpose()?),
            Some(value) => {
                self.emit(Instruction::Write { from: value.first, place });
                return Ok(());
            }
        };
        self.give(result);
        Ok(())
    }

    fn update(&mut self, place: Place, value: Span, expected: Option<Span>) -> Span {
        let (int, to) = (Int(8 * place.size), self.temporary(place.lanes));
        let update = match self.op.keyword() {
            AtomicKind::Add if !self.op.result().ty().lane().is_integer() => Update::Combine(Binary::Add(Float::F32)),
            AtomicKind::Add => Update::Combine(Binary::Wrapping(Wrapping::Add, int)),
            AtomicKind::And => Update::Combine(Binary::And),
            AtomicKind::Or => Update::Combine(Binary::Or(int)),
            AtomicKind::Xor => Update::Combine(Binary::Xor),
            AtomicKind::SMin => Update::Combine(Binary::MinInt(int, Sign::Signed)),
            AtomicKind::SMax => Update::Combine(Binary::MaxInt(int, Sign::Signed)),
            AtomicKind::UMin => Update::Combine(Binary::MinInt(int, Sign::Unsigned)),
            AtomicKind::UMax => Update::Combine(Binary::MaxInt(int, Sign::Unsigned)),
            AtomicKind::Exchange | AtomicKind::CompareExchange => {
                expected.map_or(Update::Exchange, |expected| Update::CompareExchange { expected: expected.first })
            }
        };
        let is_used = !self.op.result().uses().is_empty();
        self.emit(Instruction::Update { update, to: to.first, from: value.first, place, is_used });
        to
    }
}
