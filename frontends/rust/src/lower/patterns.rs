//! Patterns: what they test, and the variables that they declare.

use super::places::{deref, is_pointer, plain, pointee};
use super::*;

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
            Pattern::Either(cases) => {
                let (value, mut any) = (self.keep(value), Expr::truth(false, at));
                for case in cases {
                    let Some(test) = self.destructure(case, value.clone())? else { return Ok(None) };
                    any = self.keep(any.binary(Binary::Or, test));
                }
                Ok(Some(any))
            }
            Pattern::Empty => {
                let elements = pointee(self.keep(value).into_place());
                let length = self.length(elements, at)?;
                Ok(Some(like(&length, 0).compare(Comparison::Equal, length)))
            }
            Pattern::Deref(inner) => self.destructure(inner, read(deref(value, at))),
            // The variables of `let (a, b) = (x, y)` need no tuple.
            Pattern::Members(members) if matches!(value.kind, ExprKind::Construct(_)) && value.ty.lanes().is_none() => {
                let (names, ExprKind::Construct(parts)) = (self.member_names(&value.ty), value.kind) else {
                    unreachable!()
                };
                let parts: Vec<Expr> = parts.into_iter().map(|part| self.keep(part)).collect();
                members.iter().try_fold(None, |all, (name, pattern)| {
                    let position = names.iter().position(|other| other == name).expect("rustc has checked the pattern");
                    Ok(both(all, self.destructure(pattern, parts[position].clone())?))
                })
            }
            Pattern::Members(members) => {
                // Behind a reference, the variables become references too.
                let by_reference = is_pointer(&value.ty) || self.types.is_view(&value.ty);
                let whole = pointee(self.keep(value).into_place());
                let mut all = None;
                for (name, pattern) in members {
                    let member = self.member(whole.clone(), name, at)?;
                    let member = if by_reference { self.borrow(member) } else { read(member) };
                    all = both(all, self.destructure(pattern, member)?);
                }
                Ok(all)
            }
        }
    }
}

fn both(first: Option<Expr>, second: Option<Expr>) -> Option<Expr> {
    first.into_iter().chain(second).reduce(|first, second| first.binary(Binary::And, second))
}
