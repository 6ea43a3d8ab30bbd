//! Values and operators.

use super::places::{plain, pointee};
use super::*;
use crate::reflect::{Literal, Meaning};
use std::rc::Rc;

/// A longer `[value; N]` is filled by a loop.
const MAX_SPELLED_REPEAT: u64 = 64;

impl Lowerer {
    pub(super) fn value(&mut self, node: &Node) -> Outcome {
        let (at, unions) = (self.at(node), self.frame.open_unions.len());
        let value = self.any_value(node, at)?;
        if matches!(*node.kind, Kind::Assign(..) | Kind::Update(..)) {
            self.close_unions(unions)?;
        } else if self.frame.open_unions.len() > unions {
            return refuse("a mutable reference into a union is not supported in kernels; assign to the field", at);
        }
        match self.types.own_drop(&value.ty) {
            Some(name) => refuse(format!("kernels never call `drop`, so they cannot have a `{name}`"), at),
            None => Ok(value),
        }
    }

    fn any_value(&mut self, node: &Node, at: Location) -> Outcome {
        match &*node.kind {
            Kind::Constant(literal) => self.literal(literal, at),
            Kind::Variable(..) | Kind::Field(..) | Kind::Index(..) | Kind::Deref(_) => {
                self.place(node, Access::Shared).map(read)
            }
            Kind::Borrow(place, access) => {
                let value = self.place(place, *access).map(|place| self.borrow(place))?;
                self.refuse_partial_use(&value, at).map(|()| value)
            }
            Kind::Closure(lambda, moved) => Ok(self.closure(lambda, moved, at)),
            Kind::Apply(closure, arguments) => {
                let (closure, arguments) = (self.kept(closure)?, self.values(arguments)?);
                self.apply(&closure, arguments, at)
            }
            Kind::Range(range) => self.range(range, at),
            Kind::Cast(value, ty) => match ty(&mut self.types) {
                ty @ Type::Scalar(_) => self.value(value).map(|value| self.cast(value, ty)),
                ty => self.value_as(value, &ty, Access::Shared),
            },
            Kind::Call(callee, arguments)
            | Kind::Known(_, arguments, _, Meaning::Marked(callee))
            | Kind::Method(_, arguments, Meaning::Marked(callee)) => self.call(callee, &Vec::from_iter(arguments), at),
            Kind::Known(name, _, _, Meaning::Other) | Kind::Method(name, ..) | Kind::Provided(name, false, _) => {
                let problem =
                    format!("this `{name}` is not supported in kernels: in Rust it is no built-in or marked function");
                refuse(format!("{problem}. If it is your own, mark its trait and its `impl` block `#[device]`"), at)
            }
            Kind::Provided(_, true, inner) => self.value(inner),
            Kind::Known(name, arguments, result, Meaning::Builtin) => {
                let result = result(&mut self.types);
                self.builtin_method(name, arguments, result, at)
            }
            Kind::Unary(_, operand, Some(callee)) => self.call(callee, &[operand], at),
            Kind::Binary(_, left, right, Some(callee)) | Kind::Update(_, left, right, Some(callee)) => {
                self.call(callee, &[left, right], at)
            }
            Kind::Unary(operator, operand, None) => Ok(number(self.value(operand)?)?.unary(*operator).located(at)),
            Kind::Binary(operator, left, right, None) => {
                let [left, right] = self.pair(left, right)?;
                let (left, right) = (number(left)?, number(right)?);
                let left = left.splat(&right.ty);
                let right = right.splat(&left.ty);
                Ok(left.binary(*operator, right).located(at))
            }
            Kind::Update(operator, target, operand, None) => self.update(*operator, target, operand, at),
            Kind::Compare(comparison, left, right, _) => {
                let [left, right] = self.pair(left, right)?;
                self.compare(*comparison, plain(left), plain(right), at)
            }
            Kind::And(left, right) => self.value(left).and_then(|left| self.and_then(left, right)),
            Kind::Or(left, right) => {
                let left = self.value(left)?;
                self.short_circuit(left, true, |this| this.value(right))
            }
            Kind::Contains(range, value) => {
                let operands = self.values(range.start.iter().chain(&range.end).chain(value))?;
                let mut operands: Vec<_> = operands.into_iter().map(|operand| self.keep(plain(operand))).collect();
                let value = operands.pop().expect("`contains` takes a value");
                let upper = if range.is_inclusive { Comparison::LessEqual } else { Comparison::Less };
                let tests = range.start.iter().map(|_| Comparison::GreaterEqual).chain([upper]).zip(operands);
                let tests = tests.map(|(comparison, bound)| value.clone().compare(comparison, bound));
                Ok(tests.reduce(|a, b| a.binary(Binary::And, b)).unwrap_or(Expr::truth(true, at)))
            }
            Kind::Assign(target, value) => {
                let value = self.value(value)?;
                self.assign(target, value).map(|()| unit(at))
            }
            Kind::Tuple(members) => self.values(members).and_then(|members| self.tuple(members, at)),
            Kind::Array(members, ty) => {
                let (mut members, mut ty) = (self.values(members)?, ty(&mut self.types));
                if let (Type::Array(element, _), Some(first)) = (&mut ty, members.first()) {
                    *element = Rc::new(self.coerce(first.clone().into_place(), element)?.ty);
                    members =
                        members.into_iter().map(|member| self.conform(member, element)).collect::<Outcome<_>>()?;
                }
                Ok(construct(members, ty, at))
            }
            Kind::Repeat(element, ty) => {
                let Type::Array(_, length) = ty(&mut self.types) else { unreachable!("`[a; n]` is an array") };
                let element = self.value(element)?;
                self.repeat(element, length, at)
            }
            Kind::Struct(name, fields, rest, ty) => {
                let ty = ty(&mut self.types);
                self.struct_literal(name, fields, rest.as_ref(), ty, at)
            }
            _ => self.control(node),
        }
    }

    pub(super) fn values<'a>(&mut self, nodes: impl IntoIterator<Item = &'a Node>) -> Outcome<Vec<Expr>> {
        self.in_order(nodes, Self::value)
    }

    fn pair(&mut self, left: &Node, right: &Node) -> Outcome<[Expr; 2]> {
        Ok(self.values([left, right])?.try_into().expect("two operands give two values"))
    }

    pub(super) fn tuple(&mut self, members: Vec<Expr>, at: Location) -> Outcome {
        if members.iter().any(|member| member.ty == Type::Unit) {
            return refuse("a tuple cannot hold `()` in kernels", at);
        }
        let ty = self.types.tuple(members.iter().map(|member| member.ty.clone()));
        Ok(construct(members, ty, at))
    }

    fn literal(&mut self, literal: &Literal, at: Location) -> Outcome {
        let mut all =
            |members: &[Literal]| members.iter().map(|member| self.literal(member, at)).collect::<Outcome<_>>();
        match literal {
            Literal::Scalar(scalar, bits) => Ok(ExprKind::Constant(*bits).typed((*scalar).into(), at)),
            Literal::Members(_, members) if members.iter().any(|member| matches!(member, Literal::Reference(_))) => {
                refuse("a constant cannot hold references in kernels", at)
            }
            Literal::Members(ty, members) => Ok(construct(all(members)?, ty(&mut self.types), at)),
            Literal::Variant(ty, name, members) => {
                let (members, ty): (Vec<_>, _) = (all(members)?, ty(&mut self.types));
                let names = self.member_names(&ty);
                let names = names.iter().filter_map(|field| field.strip_prefix(name)?.strip_prefix('.'));
                let members = names.map(String::from).zip(members.into_iter().filter(|member| member.ty != Type::Unit));
                self.variant(&ty, name, members.collect(), at)
            }
            Literal::Elements(element, members) => {
                let (members, element): (Vec<_>, _) = (all(members)?, element(&mut self.types));
                let ty = Type::Array(Rc::new(element.clone()), members.len() as u64);
                self.coerce(construct(members, ty, at).into_place(), &element.slice(Space::Thread))
            }
            Literal::Reference(referent) => self.literal(referent, at).map(|value| self.borrow(value.into_place())),
            Literal::Varying => refuse("the host computes this call, so it cannot use ids, sizes or barriers", at),
            Literal::Opaque => refuse("a kernel gets the host's memory and its unions only through its parameters", at),
        }
    }

    fn repeat(&mut self, element: Expr, length: u64, at: Location) -> Outcome {
        let (ty, element) = (Type::Array(Rc::new(element.ty.clone()), length), self.keep(element));
        if matches!(element.kind, ExprKind::Constant(0)) {
            return Ok(Expr::zero(ty, at));
        }
        if length <= MAX_SPELLED_REPEAT {
            return Ok(construct(vec![element; length as usize], ty, at));
        }
        let array = self.declare(None, Expr::zero(ty, at));
        self.fill(array.clone(), element, at)?;
        Ok(array.read())
    }

    fn struct_literal(
        &mut self,
        name: Name,
        fields: &[(Name, Node)],
        rest: Option<&Node>,
        ty: Type,
        at: Location,
    ) -> Outcome {
        let values = self.values(fields.iter().map(|field| &field.1).chain(rest))?;
        let values: Vec<Expr> = values.into_iter().map(|value| self.keep(value)).collect();
        if self.types.variants(&ty).is_some() {
            return self.variant(&ty, name, fields.iter().map(|field| field.0.into()).zip(values).collect(), at);
        } else if fields.first().is_some_and(|field| self.types.union_member(&ty, field.0).is_some()) {
            let union = self.declare(None, Expr::zero(ty, at));
            return self.store_in_union(union.clone(), values[0].clone()).map(|()| union.read());
        }
        let names = self.member_names(&ty);
        let member = |name: String| match fields.iter().position(|field| field.0 == name) {
            Some(position) => {
                let wanted = self.member(Expr::zero(ty.clone(), at).into_place(), &name, at)?.ty;
                self.conform(values[position].clone(), &wanted)
            }
            None => self.member(values[fields.len()].clone().into_place(), &name, at).map(read),
        };
        let members = names.into_iter().map(member);
        Ok(construct(members.collect::<Outcome<_>>()?, ty, at))
    }

    /// Rust evaluates the right side first.
    fn assign(&mut self, target: &Node, value: Expr) -> Outcome<()> {
        let value = if matches!(*target.kind, Kind::Variable(..)) { value } else { self.keep(value) };
        match &*target.kind {
            Kind::Ignore => Ok(()),
            Kind::Tuple(targets) => targets.iter().zip(self.member_names(&value.ty)).try_for_each(|(target, name)| {
                let member = self.member(value.clone().into_place(), &name, value.at)?;
                self.assign(target, read(member))
            }),
            Kind::Field(base, name) => match pointee(self.base(base, Access::Mutable)?) {
                union if self.types.union_member(&union.ty, name).is_some() => self.store_in_union(union, value),
                base => self.member(base, name, self.at(target)).and_then(|place| self.store(place, value)),
            },
            _ => self.place(target, Access::Mutable).and_then(|place| self.store(place, value)),
        }
    }

    fn update(&mut self, operator: Binary, target: &Node, operand: &Node, at: Location) -> Outcome {
        let operand = number(self.value(operand)?)?;
        // A loop's step stays in the one statement by which the tree recognises counted loops.
        let is_step = matches!(*target.kind, Kind::Variable(..))
            && matches!(operand.kind, ExprKind::Geometry(..) | ExprKind::Read(_));
        let operand = if is_step { operand } else { self.keep(operand) };
        let place = pointee(self.base(target, Access::Mutable)?);
        let (ty, operand) = (number(place.clone().read())?.ty, operand.splat(&place.ty));
        self.push(ExprKind::Update(place.into(), operator, operand.into(), Gives::New).typed(ty, at).into_stmt());
        Ok(unit(at))
    }

    pub(super) fn compare(&mut self, comparison: Comparison, left: Expr, right: Expr, at: Location) -> Outcome {
        if let (Type::Scalar(_), Type::Scalar(_)) = (&left.ty, &right.ty) {
            return Ok(left.compare(comparison, right).located(at));
        }
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        // The fields of the variants that an enum does not have are equal, but they may be null.
        let is_plain_enum = self.types.derives_eq(&left.ty) && !self.types.holds_references(&left.ty);
        let is_opaque = self.types.is_view(&left.ty) || (self.types.is_users(&left.ty) && !is_plain_enum);
        if !is_equality || left.ty != right.ty || is_opaque {
            return refuse(
                "kernels order only numbers, and test only numbers, vectors, arrays, tuples and enums of these for equality",
                at,
            );
        }
        let (left, right) = (self.keep(left).into_place(), self.keep(right).into_place());
        let mut equal = Expr::truth(true, at);
        for name in self.member_names(&left.ty) {
            let (a, b) = (self.member(left.clone(), &name, at)?, self.member(right.clone(), &name, at)?);
            let same = self.compare(Comparison::Equal, read(pointee(a)), read(pointee(b)), at)?;
            equal = self.keep(equal.binary(Binary::And, same));
        }
        Ok(if comparison == Comparison::Equal { equal } else { equal.unary(Unary::Not) })
    }
}

/// The operand of a built-in operator.
pub(super) fn number(value: Expr) -> Outcome {
    let value = plain(value);
    if value.ty.scalar().is_none() {
        return refuse("this operation on a struct has no marked implementation that kernels can find", value.at);
    }
    Ok(value)
}

pub(super) fn construct(members: Vec<Expr>, ty: Type, at: Location) -> Expr {
    let is_zero = members.iter().all(|member| matches!(member.kind, ExprKind::Constant(0)));
    if is_zero { ExprKind::Constant(0) } else { ExprKind::Construct(members) }.typed(ty, at)
}
