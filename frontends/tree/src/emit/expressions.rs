//! Expressions.

use super::spelling::{sign, symbol};
use super::{Emitter, Value};
use crate::*;

impl Emitter<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Value {
        let (ty, at) = (&expr.ty, expr.at);
        match &expr.kind {
            ExprKind::Constant(bits) => self.constant(ty, *bits),
            ExprKind::Read(place) => self.read(place),
            ExprKind::Address(place) => self.address(place, ty),
            ExprKind::Assign(place, value) => self.assign(place, value),
            ExprKind::Update(place, operator, operand, gives) => self.update(place, *operator, operand, *gives, at),
            ExprKind::Unary(operator, operand) => {
                let value = self.expr(operand);
                self.unary(*operator, value, ty, at)
            }
            ExprKind::Binary(operator, left, right) => {
                let operands = [self.expr(left), self.expr(right)];
                self.binary(*operator, operands, [ty, &right.ty], at)
            }
            ExprKind::Compare(comparison, left, right) => {
                let operands = [self.expr(left), self.expr(right)];
                self.compare(*comparison, operands, &left.ty, at)
            }
            ExprKind::Math(function, operands) => {
                let operands = self.exprs(operands);
                self.math(*function, &operands, ty, at)
            }
            ExprKind::Convert(operand) => {
                let value = self.expr(operand);
                self.convert(value, &operand.ty, ty, at)
            }
            ExprKind::Bitcast(operand) => {
                let value = self.expr(operand);
                let is_same = self.ty(&operand.ty) == self.ty(ty);
                if is_same { value } else { self.cast("arith.bitcast", value, &operand.ty, ty, at) }
            }
            ExprKind::Conditional(operands) => self.conditional(operands, at),
            ExprKind::Select(operands) => {
                let operands = operands.each_ref().map(|operand| self.expr(operand));
                self.select(operands, ty, at)
            }
            ExprKind::Sequence(parts) => self.exprs(parts).pop().unwrap_or(Value::Unit),
            ExprKind::Bind(bindings, body) => {
                for (local, value) in bindings {
                    let value = self.expr(value);
                    self.declare(*local, Some(value), at);
                }
                self.expr(body)
            }
            ExprKind::Splat(operand) => {
                let value = self.expr(operand);
                self.cast("vector.broadcast", value, &operand.ty, ty, at)
            }
            ExprKind::Construct(parts) => self.construct(parts, ty, at),
            ExprKind::View(source) => self.view(source, ty, at),
            ExprKind::View2d(slice, width) => {
                let operands = [self.expr(slice), self.index(width)];
                self.op("hat.view2d", &operands, &slice.ty, at)
            }
            ExprKind::Slice(operands) => self.slice(operands, at),
            ExprKind::Length(reference) => {
                let value = self.expr(reference);
                let length = self.op("hat.length", &[value], &reference.ty, at);
                self.narrow(length, expr)
            }
            ExprKind::Geometry(geometry, axis) => self.geometry(*geometry, *axis, expr),
            ExprKind::LaneId => {
                let index = self.out.value("hat.lane_id".into(), at);
                self.narrow(index, expr)
            }
            ExprKind::Subgroup(operation, operands) => self.subgroup(*operation, operands, expr),
            ExprKind::Barrier => {
                self.out.effect("hat.barrier".into(), at);
                Value::Unit
            }
            ExprKind::Atomic(atomic, operands) => self.atomic(*atomic, operands, expr),
            ExprKind::Print(format, values) => self.print(format, values, at),
            ExprKind::Call(callee, arguments) => self.call(*callee, arguments, expr),
        }
    }

    fn exprs(&mut self, exprs: &[Expr]) -> Vec<Value> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn narrow(&mut self, index: Value, like: &Expr) -> Value {
        let op = format!("hat.narrow {} {} : index to {}", sign(like.scalar()), self.name(index), self.ty(&like.ty));
        self.out.value(op, like.at)
    }

    fn geometry(&mut self, geometry: Geometry, axis: u8, expr: &Expr) -> Value {
        let op = match geometry {
            Geometry::GlobalId => "global_id",
            Geometry::GlobalSize => "global_size",
            Geometry::LocalId => "local_id",
            Geometry::LocalSize => "local_size",
            Geometry::GroupId => "group_id",
            Geometry::NumGroups => "num_groups",
        };
        let index = self.out.value(format!("hat.{op} {}", ["x", "y", "z"][usize::from(axis)]), expr.at);
        self.narrow(index, expr)
    }

    fn construct(&mut self, parts: &[Expr], ty: &Type, at: Location) -> Value {
        let values = self.exprs(parts);
        if ty.lanes().is_none() {
            let zero = self.constant(ty, 0);
            return parts
                .iter()
                .zip(values)
                .enumerate()
                .fold(zero, |whole, (position, (part, value))| self.insert(value, &part.ty, whole, ty, position, at));
        }
        let mut lanes = Vec::new();
        for (part, value) in parts.iter().zip(values) {
            let (Some(count), Some(lane)) = (part.ty.lanes(), part.ty.element()) else {
                lanes.push(value);
                continue;
            };
            lanes.extend((0..count).map(|position| self.extract(value, &part.ty, position.into(), &lane, at)));
        }
        self.op("vector.from_elements", &lanes, ty, at)
    }

    fn view(&mut self, source: &Expr, ty: &Type, at: Location) -> Value {
        let value = self.expr(source);
        let value = self.open(value, &source.ty, at);
        let op =
            format!("hat.view {} : {} -> {}", self.name(value), self.speller.open(&source.ty), self.speller.open(ty));
        let view = self.out.value(op, at);
        self.close(view, ty, at)
    }

    fn slice(&mut self, [whole, start, count]: &[Expr; 3], at: Location) -> Value {
        let value = self.expr(whole);
        let (value, bounds) = (self.open(value, &whole.ty, at), [self.index(start), self.index(count)]);
        let op = format!("hat.slice {}[{}] : {}", self.name(value), self.names(&bounds), self.speller.open(&whole.ty));
        let part = self.out.value(op, at);
        self.close(part, &whole.ty, at)
    }

    fn atomic(&mut self, atomic: Atomic, operands: &[Expr], expr: &Expr) -> Value {
        let is_signed = expr.scalar().is_signed();
        let kind = match atomic {
            Atomic::Add => "add",
            Atomic::And => "and",
            Atomic::Or => "or",
            Atomic::Xor => "xor",
            Atomic::Min if is_signed => "smin",
            Atomic::Min => "umin",
            Atomic::Max if is_signed => "smax",
            Atomic::Max => "umax",
            Atomic::Exchange => "exchange",
            Atomic::CompareExchange => "compare_exchange",
        };
        let values = self.exprs(operands);
        let names = match values[..] {
            [pointer, expected, value] => format!("{} if {}", self.names(&[pointer, value]), self.name(expected)),
            _ => self.names(&values),
        };
        self.out.value(format!("hat.atomic {kind} {names} : {}", self.ty(&operands[0].ty)), expr.at)
    }

    fn call(&mut self, callee: FunctionId, arguments: &[Expr], expr: &Expr) -> Value {
        let values = self.exprs(arguments);
        let (callee, values) = (symbol(&self.program.functions[callee.0].name), self.names(&values));
        let types = self.types(arguments.iter().map(|argument| &argument.ty));
        let op = format!("func.call {callee}({values}) : ({types}) -> {}", self.ty(&expr.ty));
        self.out.values(usize::from(expr.ty != Type::Unit), op, expr.at).pop().unwrap_or(Value::Unit)
    }
}
