//! Reads and writes of places, in SSA values and in memory.

use super::spelling::quoted;
use super::{Emitter, Value};
use crate::usage::static_lane;
use crate::*;

/// A place whose subscripts and references have been evaluated.
#[derive(Clone)]
struct Spot {
    kind: SpotKind,
    ty: Type,
    at: Location,
}

#[derive(Clone)]
enum SpotKind {
    /// A local that is an SSA value.
    Local(Local),
    Temporary(Value),
    /// A member, by position, of a spot that is not in memory.
    Member(Box<Spot>, usize),
    /// Behind a reference in its open form, with subscripts.
    Memory(Value, Type, Vec<Value>),
    /// Lanes of a vector that is not itself a swizzle.
    Swizzle(Box<Spot>, Vec<u8>),
}

impl Spot {
    fn behind(pointer: Value, ty: &Type, space: Space, at: Location) -> Self {
        Self { kind: SpotKind::Memory(pointer, ty.pointer(space), Vec::new()), ty: ty.clone(), at }
    }
}

impl Emitter<'_> {
    pub(super) fn declare(&mut self, local: Local, value: Option<Value>, at: Location) {
        let variable = &self.locals[local.0];
        let value = if self.is_in_memory(local) {
            self.variable(variable, value, at)
        } else {
            value.unwrap_or_else(|| self.constant(&variable.ty, 0))
        };
        self.set(local, value);
    }

    fn variable(&mut self, variable: &Variable, value: Option<Value>, at: Location) -> Value {
        let Variable { name, ty, space } = variable;
        let label = name.as_ref().map(|name| quoted(name) + " ").unwrap_or_default();
        let pointer = self.out.value(format!("hat.variable {label}: {}", self.speller.open(&ty.pointer(*space))), at);
        if let Some(value) = value {
            self.store(&Spot::behind(pointer, ty, *space, at), value);
        }
        pointer
    }

    pub(super) fn read(&mut self, place: &Place) -> Value {
        let spot = self.locate(place);
        self.load(&spot)
    }

    pub(super) fn assign(&mut self, place: &Place, value: &Expr) -> Value {
        let spot = self.locate(place);
        let value = self.expr(value);
        self.store(&spot, value);
        value
    }

    pub(super) fn update(
        &mut self,
        place: &Place,
        operator: Binary,
        operand: &Expr,
        gives: Gives,
        at: Location,
    ) -> Value {
        let spot = self.locate(place);
        let operands = [self.load(&spot), self.expr(operand)];
        let new = self.binary(operator, operands, [&place.ty, &operand.ty], at);
        self.store(&spot, new);
        if gives == Gives::Old { operands[0] } else { new }
    }

    pub(super) fn address(&mut self, place: &Place, ty: &Type) -> Value {
        let spot = self.locate(place);
        let (pointer, _) = self.pointer_to(&spot);
        self.close(pointer, ty, place.at)
    }

    /// Casts a reference to the form that spells out its element.
    pub(super) fn open(&mut self, reference: Value, ty: &Type, at: Location) -> Value {
        self.respell(reference, self.ty(ty), self.speller.open(ty), at)
    }

    /// The inverse of `open`.
    pub(super) fn close(&mut self, reference: Value, ty: &Type, at: Location) -> Value {
        self.respell(reference, self.speller.open(ty), self.ty(ty), at)
    }

    fn respell(&mut self, value: Value, from: String, to: String, at: Location) -> Value {
        if from == to { value } else { self.out.value(format!("hat.cast {} : {from} to {to}", self.name(value)), at) }
    }

    fn locate(&mut self, place: &Place) -> Spot {
        let (ty, at) = (&place.ty, place.at);
        let kind = match &place.kind {
            PlaceKind::Local(local) if self.is_in_memory(*local) => {
                return Spot::behind(self.get(*local), ty, self.locals[local.0].space, at);
            }
            PlaceKind::Local(local) => SpotKind::Local(*local),
            PlaceKind::Temporary(value) => SpotKind::Temporary(self.expr(value)),
            PlaceKind::Deref(reference, subscripts) => {
                let value = self.expr(reference);
                let value = self.open(value, &reference.ty, at);
                let subscripts = subscripts.iter().map(|subscript| self.index(subscript)).collect();
                SpotKind::Memory(value, reference.ty.clone(), subscripts)
            }
            PlaceKind::Header(buffer, position) => {
                let Type::Reference(Reference::Buffer(header), _, space) = buffer.ty else {
                    panic!("only a buffer has a header")
                };
                let value = self.expr(buffer);
                return self.field(value, &buffer.ty, space, header, *position, at);
            }
            PlaceKind::Field(parent, position) => match (self.locate(parent), &parent.ty) {
                (spot @ Spot { kind: SpotKind::Memory(..), .. }, Type::Struct(id)) => {
                    let (pointer, space) = self.pointer_to(&spot);
                    return self.field(pointer, &parent.ty.pointer(space), space, *id, *position, at);
                }
                (spot, _) => SpotKind::Member(spot.into(), *position),
            },
            PlaceKind::Element(parent, subscript) => {
                let spot = self.locate(parent);
                return match static_lane(&parent.ty, subscript) {
                    Some(lane) => self.lane(&spot, lane),
                    None => {
                        let index = self.index(subscript);
                        self.element(&spot, index, at)
                    }
                };
            }
            PlaceKind::Swizzle(parent, lanes) => match self.locate(parent) {
                Spot { kind: SpotKind::Swizzle(vector, inner), .. } => {
                    SpotKind::Swizzle(vector, lanes.iter().map(|&lane| inner[usize::from(lane)]).collect())
                }
                vector => SpotKind::Swizzle(vector.into(), lanes.clone()),
            },
        };
        Spot { kind, ty: ty.clone(), at }
    }

    fn field(&mut self, base: Value, ty: &Type, space: Space, id: StructId, position: usize, at: Location) -> Spot {
        let (name, field) = &self.program.structs[id.0].fields[position];
        let (from, to) = (self.speller.open(ty), self.speller.open(&field.pointer(space)));
        let pointer = self.out.value(format!("hat.field {}[{}] : {from} -> {to}", self.name(base), quoted(name)), at);
        Spot::behind(pointer, field, space, at)
    }

    fn lane(&mut self, vector: &Spot, lane: u8) -> Spot {
        match &vector.kind {
            SpotKind::Swizzle(whole, lanes) => self.lane(whole, lanes[usize::from(lane)]),
            SpotKind::Memory(..) => {
                let index = self.index_constant(lane.into());
                self.element(vector, index, vector.at)
            }
            _ => {
                let ty = vector.ty.element().expect("only a vector has lanes");
                Spot { kind: SpotKind::Member(vector.clone().into(), lane.into()), ty, at: vector.at }
            }
        }
    }

    fn element(&mut self, parent: &Spot, index: Value, at: Location) -> Spot {
        if let SpotKind::Swizzle(whole, lanes) = &parent.kind {
            // The swizzle's own length decides whether the subscript faults.
            let scratch = self.variable(&Variable::temporary(parent.ty.clone()), None, at);
            self.element(&Spot::behind(scratch, &parent.ty, Space::Thread, at), index, at);
            let mut picked = self.index_constant(0);
            for (position, &lane) in (0..).zip(lanes) {
                let (position, lane) = (self.index_constant(position), self.index_constant(lane.into()));
                let is_it = self.out.value(format!("arith.cmpi eq, {} : index", self.names(&[index, position])), at);
                picked = self.out.value(format!("arith.select {} : index", self.names(&[is_it, lane, picked])), at);
            }
            return self.element(whole, picked, at);
        }
        let (pointer, space) = self.pointer_to(parent);
        let ty = parent.ty.element().expect("only arrays and vectors have elements");
        Spot::behind(
            self.element_op(pointer, &parent.ty.pointer(space), &[index], &ty.pointer(space), at),
            &ty,
            space,
            at,
        )
    }

    fn element_op(&mut self, base: Value, from: &Type, subscripts: &[Value], to: &Type, at: Location) -> Value {
        let (from, to) = (self.speller.open(from), self.speller.open(to));
        self.out.value(format!("hat.element {} : {from} -> {to}", self.subscripted(base, subscripts)), at)
    }

    /// An open pointer to the spot, or to a copy if it is not in memory.
    fn pointer_to(&mut self, spot: &Spot) -> (Value, Space) {
        let SpotKind::Memory(base, reference @ Type::Reference(_, _, space), subscripts) = &spot.kind else {
            let value = self.load(spot);
            return (self.variable(&Variable::temporary(spot.ty.clone()), Some(value), spot.at), Space::Thread);
        };
        if subscripts.is_empty() {
            return (*base, *space);
        }
        (self.element_op(*base, reference, subscripts, &spot.ty.pointer(*space), spot.at), *space)
    }

    fn subscripted(&self, base: Value, subscripts: &[Value]) -> String {
        if subscripts.is_empty() { self.name(base) } else { format!("{}[{}]", self.name(base), self.names(subscripts)) }
    }

    fn load(&mut self, spot: &Spot) -> Value {
        match &spot.kind {
            SpotKind::Local(local) => self.get(*local),
            SpotKind::Temporary(value) => *value,
            SpotKind::Member(parent, position) => {
                let whole = self.load(parent);
                self.extract(whole, &parent.ty, *position, &spot.ty, spot.at)
            }
            SpotKind::Memory(base, reference, subscripts) => {
                let op = format!("hat.load {} : {}", self.subscripted(*base, subscripts), self.speller.open(reference));
                self.out.value(op, spot.at)
            }
            // Lanes are accessed one by one, since other work-items may own the rest of the vector.
            SpotKind::Swizzle(vector, lanes) => {
                let mut values = Vec::new();
                for &lane in lanes {
                    let lane = self.lane(vector, lane);
                    values.push(self.load(&lane));
                }
                self.op("vector.from_elements", &values, &spot.ty, spot.at)
            }
        }
    }

    fn store(&mut self, spot: &Spot, value: Value) {
        match &spot.kind {
            SpotKind::Local(local) => self.set(*local, value),
            SpotKind::Temporary(_) => panic!("a temporary is only read"),
            SpotKind::Member(parent, position) => {
                let whole = self.load(parent);
                let whole = self.insert(value, &spot.ty, whole, &parent.ty, *position, spot.at);
                self.store(parent, whole);
            }
            SpotKind::Memory(base, reference, subscripts) => {
                let (place, reference) = (self.subscripted(*base, subscripts), self.speller.open(reference));
                self.out.effect(format!("hat.store {}, {place} : {reference}", self.name(value)), spot.at);
            }
            SpotKind::Swizzle(vector, lanes) => {
                for (position, &lane) in lanes.iter().enumerate() {
                    let lane = self.lane(vector, lane);
                    let part = self.extract(value, &spot.ty, position, &lane.ty, spot.at);
                    self.store(&lane, part);
                }
            }
        }
    }

    pub(super) fn extract(&mut self, whole: Value, ty: &Type, position: usize, member: &Type, at: Location) -> Value {
        let (whole, from, to) = (self.name(whole), self.ty(ty), self.ty(member));
        let op = match ty {
            Type::Vector(..) => format!("vector.extract {whole}[{position}] : {to} from {from}"),
            _ => format!("hat.extract {whole}[{position}] : {from} -> {to}"),
        };
        self.out.value(op, at)
    }

    pub(super) fn insert(
        &mut self,
        value: Value,
        member: &Type,
        whole: Value,
        ty: &Type,
        position: usize,
        at: Location,
    ) -> Value {
        let dialect = if ty.lanes().is_some() { "vector" } else { "hat" };
        let (operands, member, ty) = (self.names(&[value, whole]), self.ty(member), self.ty(ty));
        self.out.value(format!("{dialect}.insert {operands}[{position}] : {member} into {ty}"), at)
    }
}
