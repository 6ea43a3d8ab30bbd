//! Patterns: what they test, and the variables that they declare.

use super::places::{deref, is_pointer, plain, pointee};
use super::*;
use crate::reflect::Literal;

impl Lowerer {
    /// Declares the variables of a pattern that always matches.
    pub(super) fn bind(&mut self, pattern: &Pattern, value: Expr) -> Outcome<()> {
        self.destructure(pattern, value).map(drop)
    }

    /// Declares the pattern's variables, and gives the condition under which it matches, if there is one.
    pub(super) fn destructure(&mut self, pattern: &Pattern, value: Expr) -> Outcome<Option<Expr>> {
        let at = value.at;
        match pattern {
            Pattern::Any => {
                self.push(value.into_stmt());
                Ok(None)
            }
            Pattern::Bind(name, inner) => {
                let place = self.declare(Some(name), value);
                self.frame.scope.extend(place.as_local().map(|local| (*name, local)));
                if matches!(**inner, Pattern::Any) { Ok(None) } else { self.destructure(inner, read(place)) }
            }
            Pattern::Between(low, high) => {
                let value = self.keep(plain(value));
                let test = |comparison, bound| value.clone().compare(comparison, like(&value, bound));
                Ok(match (*low, *high) {
                    _ if value.scalar().is_float() => return refuse("a kernel matches only integers and `bool`", at),
                    (Some(low), Some(high)) if low == high => Some(test(Comparison::Equal, low)),
                    (low, high) => {
                        let above = low.map(|low| test(Comparison::GreaterEqual, low));
                        both(above, high.map(|high| test(Comparison::LessEqual, high)))
                    }
                })
            }
            Pattern::Equal(Literal::Scalar(scalar, bits)) => {
                let number = Some(scalar.decode_integer(*bits));
                self.destructure(&Pattern::Between(number, number), value)
            }
            Pattern::Equal(Literal::Variant(_, name, members)) if members.is_empty() => {
                self.destructure(&Pattern::Members(name, Vec::new()), value)
            }
            Pattern::Equal(_) => refuse("a constant with fields is not supported as a pattern in kernels", at),
            Pattern::Either(cases) => self.alternatives(cases, value),
            Pattern::Empty => {
                let elements = pointee(self.keep(value).into_place());
                let length = self.length(elements, at)?;
                Ok(Some(like(&length, 0).compare(Comparison::Equal, length)))
            }
            Pattern::Deref(inner) => self.destructure(inner, read(deref(value, at))),
            // The variables of `let (a, b) = (x, y)` need no tuple.
            Pattern::Members(_, members)
                if matches!(value.kind, ExprKind::Construct(_))
                    && value.ty.lanes().is_none()
                    && self.types.variants(&value.ty).is_none() =>
            {
                let (names, ExprKind::Construct(parts)) = (self.member_names(&value.ty), value.kind) else {
                    unreachable!()
                };
                let parts: Vec<Expr> = parts.into_iter().map(|part| self.keep(part)).collect();
                members.iter().try_fold(None, |all, (name, pattern)| {
                    let position = names.iter().position(|other| other == name).expect("rustc has checked the pattern");
                    Ok(both(all, self.destructure(pattern, parts[position].clone())?))
                })
            }
            Pattern::Members(variant, members) => {
                // Behind a reference, the variables become references too.
                let by_reference = is_pointer(&value.ty) || self.types.is_view(&value.ty);
                let whole = pointee(self.keep(value).into_place());
                let is_enum = self.types.variants(&whole.ty).is_some();
                let parts = |this: &mut Self| {
                    members.iter().try_fold(None, |all, (name, pattern)| {
                        let member = match is_enum {
                            true => this.variant_member(whole.clone(), variant, name, at)?,
                            false => this.member(whole.clone(), name, at)?,
                        };
                        let member =
                            if by_reference && member.ty != Type::Unit { this.borrow(member) } else { read(member) };
                        Ok(both(all, this.destructure(pattern, member)?))
                    })
                };
                if !is_enum && whole.ty.scalar().is_none_or(|_| whole.ty.lanes().is_some()) {
                    return parts(self);
                }
                let is_it = self.keep(self.has_variant(whole.clone(), variant, at)?);
                // The references of any other variant are null.
                if self.types.holds_references(&whole.ty) && members.iter().any(|member| member.1.looks_inside()) {
                    return self.guarded(is_it, parts).map(Some);
                }
                Ok(both(Some(is_it), parts(self)?))
            }
        }
    }

    /// The variables are those of the first alternative. A later one that is the first to match assigns them.
    fn alternatives(&mut self, cases: &[Pattern], value: Expr) -> Outcome<Option<Expr>> {
        let (at, outer) = (value.at, self.frame.scope.len());
        let (value, mut any) = (self.keep(value), Expr::truth(false, at));
        for (position, case) in cases.iter().enumerate() {
            let known = self.frame.scope.len();
            let test = self.destructure(case, value.clone())?;
            if position > 0 && known > outer {
                let own = self.frame.scope.split_off(known);
                let (assignments, _) = self.branch(|this| {
                    own.into_iter().try_for_each(|(name, local)| {
                        let first =
                            this.frame.scope[outer..].iter().find(|entry| entry.0 == name).map_or(local, |it| it.1);
                        this.store(this.place_of(first, at), read(this.place_of(local, at)))
                    })
                })?;
                self.push(StmtKind::If(any.clone(), Vec::new(), assignments).at(at));
            }
            let Some(test) = test else { return Ok(None) };
            any = self.keep(any.binary(Binary::Or, test));
        }
        Ok(Some(any))
    }

    /// A field of a variant. One of the type `()` has no place in the enum.
    pub(super) fn variant_member(&mut self, whole: Place, variant: &str, name: &str, at: Location) -> Outcome<Place> {
        let name = format!("{variant}.{name}");
        if self.member_names(&whole.ty).contains(&name) {
            self.member(whole, &name, at)
        } else {
            Ok(unit(at).into_place())
        }
    }
}

impl Pattern {
    fn looks_inside(&self) -> bool {
        match self {
            Self::Any => false,
            Self::Bind(_, inner) => inner.looks_inside(),
            _ => true,
        }
    }
}

fn both(first: Option<Expr>, second: Option<Expr>) -> Option<Expr> {
    first.into_iter().chain(second).reduce(|first, second| first.binary(Binary::And, second))
}
