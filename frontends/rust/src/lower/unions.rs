//! Unions. A field is put together from the union's words when it is read, and taken apart when it is written.

use super::expressions::construct;
use super::*;

/// Each scalar of a field is handled by itself.
const MAX_FIELD_BYTES: u64 = 4096;

/// A copy of a field, which goes back into its union at the end of the assignment.
pub(super) struct Opened {
    union: Place,
    copy: Place,
}

fn unsigned_of(scalar: Scalar) -> Type {
    [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64][scalar.size().ilog2() as usize].into()
}

fn bitcast(value: Expr, ty: Type) -> Expr {
    let at = value.at;
    ExprKind::Bitcast(value.into()).typed(ty, at)
}

impl Lowerer {
    /// The size and the alignment in C's layout.
    fn layout(&self, ty: &Type) -> (u64, u64) {
        let Type::Struct(id) = ty else {
            let (size, align) =
                ty.element().map_or([ty.scalar().map_or(1, Scalar::size); 2].into(), |it| self.layout(&it));
            return (
                size * if let Type::Array(_, length) = ty { *length } else { ty.lanes().unwrap_or(1).into() },
                align,
            );
        };
        let layouts = self.types.structs[id.0].fields.iter().map(|field| self.layout(&field.1));
        let (end, align) = layouts.fold((0, 1), |(end, widest): (u64, u64), (size, align)| {
            (end.next_multiple_of(align) + size, widest.max(align))
        });
        (end.next_multiple_of(align), align)
    }

    /// The type and the offset of each member of a struct, an array or a vector at `start`.
    fn offsets(&self, ty: &Type, mut start: u64) -> Vec<(Type, u64)> {
        let types = match ty {
            Type::Struct(id) => self.types.structs[id.0].fields.iter().map(|field| field.1.clone()).collect(),
            _ => Vec::from_iter(self.member_names(ty).iter().flat_map(|_| ty.element())),
        };
        let place = |ty: Type| {
            let (size, align) = self.layout(&ty);
            start = start.next_multiple_of(align) + size;
            (ty, start - size)
        };
        types.into_iter().map(place).collect()
    }

    /// The word that holds a byte, and the position of that byte's first bit in it.
    fn word_at(&mut self, union: &Place, offset: u64) -> Outcome<(Place, Expr)> {
        let words = self.member(union.clone(), &self.member_names(&union.ty)[0], union.at)?;
        let size = self.layout(&words.ty).1;
        let word = self.member(words, &(offset / size).to_string(), union.at)?;
        let shift = Expr::number((offset % size * 8).into(), word.ty.clone(), union.at);
        Ok((word, shift))
    }

    fn decode(&mut self, union: &Place, ty: &Type, offset: u64) -> Outcome {
        let &Type::Scalar(scalar) = ty else {
            let members = self.offsets(ty, offset).into_iter().map(|(ty, offset)| self.decode(union, &ty, offset));
            return Ok(construct(members.collect::<Outcome<_>>()?, ty.clone(), union.at));
        };
        let (word, shift) = self.word_at(union, offset)?;
        let bits = word.read().binary(Binary::ShiftRight, shift).convert(unsigned_of(scalar));
        Ok(if scalar == Scalar::Bool { bits.convert(Type::BOOL) } else { bitcast(bits, ty.clone()) })
    }

    /// Leaves the bytes around the value as they are. Both places can be used more than once.
    fn encode(&mut self, union: &Place, value: Place, offset: u64) -> Outcome<()> {
        let Type::Scalar(scalar) = value.ty else {
            for (name, (_, offset)) in self.member_names(&value.ty).iter().zip(self.offsets(&value.ty, offset)) {
                let member = self.member(value.clone(), name, value.at)?;
                self.encode(union, member, offset)?;
            }
            return Ok(());
        };
        let ((word, shift), narrow) = (self.word_at(union, offset)?, unsigned_of(scalar));
        let mut bits = if scalar == Scalar::Bool { read(value).convert(narrow) } else { bitcast(read(value), narrow) };
        if bits.ty != word.ty {
            let placed = |bits: Expr| bits.convert(word.ty.clone()).binary(Binary::ShiftLeft, shift.clone());
            let others = word.clone().read().binary(Binary::And, placed(like(&bits, -1)).unary(Unary::Not));
            bits = others.binary(Binary::Or, placed(bits));
        }
        self.store(word, bits)
    }

    fn limit_field(&self, ty: &Type, at: Location) -> Outcome<()> {
        match self.layout(ty).0 {
            ..=MAX_FIELD_BYTES => Ok(()),
            size => refuse(format!("this field of a union has {size} bytes; the limit is {MAX_FIELD_BYTES}"), at),
        }
    }

    /// A copy of a field of type `ty`.
    pub(super) fn union_field(&mut self, union: Place, ty: &Type, access: Access, at: Location) -> Outcome<Place> {
        self.limit_field(ty, at)?;
        let union = Place { at, ..self.pin(union) };
        let value = self.decode(&union, ty, 0)?;
        let copy = self.declare(None, value);
        self.frame.open_unions.extend((access == Access::Mutable).then(|| Opened { union, copy: copy.clone() }));
        Ok(copy)
    }

    pub(super) fn store_in_union(&mut self, union: Place, value: Expr) -> Outcome<()> {
        self.limit_field(&value.ty, value.at)?;
        let value = self.declare(None, value);
        self.encode(&union, value, 0)
    }

    /// Stores back the copies that have been made since there were `earlier` ones, the innermost first.
    pub(super) fn close_unions(&mut self, earlier: usize) -> Outcome<()> {
        let opened = self.frame.open_unions.split_off(earlier);
        opened.into_iter().rev().try_for_each(|Opened { union, copy }| self.encode(&union, copy, 0))
    }
}
