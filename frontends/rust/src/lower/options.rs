//! The methods of `Option`, and those of numbers that give one.

use super::places::plain;
use super::*;

impl Lowerer {
    pub(super) fn some(&mut self, value: Expr, at: Location) -> Outcome {
        let (ty, value) = (self.types.option(value.ty.clone()), self.keep(value));
        self.variant(&ty, "Some", vec![("0".into(), value)], at)
    }

    /// Evaluates the value only if the condition holds.
    pub(super) fn some_if(
        &mut self,
        condition: Expr,
        at: Location,
        value: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        self.or_none(condition, at, |this| value(this).and_then(|value| this.some(value, at)))
    }

    fn or_none(&mut self, condition: Expr, at: Location, option: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let then = self.branch(option)?;
        let Some(ty) = then.1.as_ref().map(|option| option.ty.clone()) else {
            return refuse("this closure never gives a value", at);
        };
        self.choose(condition, then, (Vec::new(), Some(Expr::zero(ty, at))), at)
    }

    pub(super) fn is_some(&self, option: &Expr) -> Expr {
        self.tag(option.clone().into_place())
    }

    /// It is zero for `None`.
    pub(super) fn payload(&mut self, option: &Expr) -> Outcome {
        self.variant_member(option.clone().into_place(), "Some", "0", option.at).map(read)
    }

    /// The operands are cheap to repeat, and the first is the `Option`.
    pub(super) fn option_method(&mut self, name: Name, operands: &[Expr], result: &Type, at: Location) -> Outcome {
        let (option, is_some, payload) = (&operands[0], self.is_some(&operands[0]), self.payload(&operands[0])?);
        let apply = |this: &mut Self| this.apply(&operands[operands.len() - 1], vec![payload.clone()], at);
        let given =
            |this: &mut Self, value: &Expr| Ok((Vec::new(), Some(this.coerce(value.clone().into_place(), result)?)));
        let (then, otherwise) = match name {
            "is_some" => return Ok(is_some),
            "is_none" => return Ok(is_some.unary(Unary::Not)),
            "unwrap" | "expect" => {
                self.push(StmtKind::If(is_some, Vec::new(), vec![StmtKind::Trap(None).at(at)]).at(at));
                return Ok(payload);
            }
            "map" => return self.some_if(is_some, at, apply),
            "and_then" => return self.or_none(is_some, at, apply),
            "copied" | "cloned" => {
                return self.some_if(is_some, at, |this| {
                    let value = plain(payload);
                    if name == "cloned" { this.require_plain_clone(&value.ty, at).map(|()| value) } else { Ok(value) }
                });
            }
            "filter" => {
                let passes = |this: &mut Self| Ok(this.test_by_reference(&operands[1], payload, at)?.1);
                let passes = self.short_circuit(is_some, false, passes)?;
                return self.or_none(passes, at, |_| Ok(option.clone()));
            }
            "is_some_and" => return self.short_circuit(is_some, false, apply),
            "unwrap_or" => (given(self, &payload)?, given(self, &operands[1])?),
            "unwrap_or_else" => (given(self, &payload)?, self.branch(|this| this.apply(&operands[1], Vec::new(), at))?),
            "map_or" => (self.branch(apply)?, given(self, &operands[1])?),
            "or" => (given(self, option)?, given(self, &operands[1])?),
            _ => return refuse(format!("`{name}` of an enum is not supported in kernels"), at),
        };
        self.choose(is_some, then, otherwise, at)
    }

    /// A method of a number or a `bool` that gives an `Option`, if it is one. The operands are cheap to repeat.
    pub(super) fn giving_option(&mut self, name: &str, operands: &[Expr], at: Location) -> Option<Outcome> {
        let [first, second] = operands else { return None };
        Some(match name {
            "then" => self.some_if(first.clone(), at, |this| this.apply(second, Vec::new(), at)),
            "then_some" => self.some_if(first.clone(), at, |_| Ok(second.clone())),
            _ => {
                let operation = name.strip_prefix("checked_")?;
                let [wrapped, saturated] = ["wrapping", "saturating"]
                    .map(|way| self.numeric(&format!("{way}_{operation}"), operands, &first.ty));
                let wrapped = self.keep(wrapped?);
                self.some_if(wrapped.clone().compare(Comparison::Equal, saturated?), at, |_| Ok(wrapped))
            }
        })
    }
}
