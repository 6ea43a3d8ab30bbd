//! Values of enums: their construction, their variants and their discriminants.

use super::expressions::construct;
use super::*;

impl Lowerer {
    /// The position of the variant in a value of an enum.
    pub(super) fn tag(&self, value: Place) -> Expr {
        let (ty, at) = (self.tag_type(&value.ty), value.at);
        PlaceKind::Field(value.into(), 0).typed(ty, at).read()
    }

    fn tag_type(&self, ty: &Type) -> Type {
        let Type::Struct(id) = ty else { unreachable!("an enum is a struct") };
        self.types.structs[id.0].fields[0].1.clone()
    }

    pub(super) fn has_variant(&self, value: Place, name: &str, at: Location) -> Outcome {
        let (position, tag) = (self.variant_position(&value.ty, name, at)?, self.tag(value));
        Ok(match (&tag.ty, &position.kind) {
            (&Type::BOOL, ExprKind::Constant(0)) => tag.unary(Unary::Not),
            (&Type::BOOL, _) => tag,
            _ => tag.compare(Comparison::Equal, position),
        })
    }

    fn variant_position(&self, ty: &Type, name: &str, at: Location) -> Outcome {
        match self.types.variants(ty).and_then(|variants| variants.iter().position(|variant| variant.0 == name)) {
            Some(position) => Ok(Expr::number(position as i128, self.tag_type(ty), at)),
            None => refuse(format!("kernels know a variant only by its own name, which `{name}` is not"), at),
        }
    }

    /// A variant from all its fields, in any order. They are cheap to repeat.
    pub(super) fn variant(&mut self, ty: &Type, name: &str, fields: Vec<(String, Expr)>, at: Location) -> Outcome {
        let Type::Struct(id) = *ty else { unreachable!("an enum is a struct") };
        let mut members = vec![self.variant_position(ty, name, at)?];
        for (field, ty) in self.types.structs[id.0].fields.clone().split_off(1) {
            members.push(match fields.iter().find(|given| field == format!("{name}.{}", given.0)) {
                Some((_, value)) => self.coerce(value.clone().into_place(), &ty)?,
                None => Expr::zero(ty, at),
            });
        }
        let ty = self.types.respaced(id, members.iter().map(|member| member.ty.clone()));
        let value = construct(members, ty, at);
        Ok(self.enum_spaces.get(&value.ty).and_then(|better| self.respace(&value, better)).unwrap_or(value))
    }

    /// The same variant as a type that differs in where the references of other variants would point.
    pub(super) fn respace(&self, value: &Expr, wanted: &Type) -> Option<Expr> {
        let Type::Struct(id) = wanted else { return None };
        let member = |(member, (_, ty)): (&Expr, &(String, Type))| {
            if member.ty == *ty { Some(member.clone()) } else { self.respace(member, ty).or_else(|| null(member, ty)) }
        };
        match &value.kind {
            ExprKind::Construct(members) => {
                let members =
                    members.iter().zip(&self.types.structs[id.0].fields).map(member).collect::<Option<_>>()?;
                Some(construct(members, wanted.clone(), value.at))
            }
            _ => null(value, wanted),
        }
    }

    /// `as`, on a number or an enum.
    pub(super) fn cast(&mut self, value: Expr, ty: Type) -> Expr {
        let Some(variants) = self.types.variants(&value.ty) else { return value.convert(ty) };
        let position = self.keep(self.tag(value.into_place()));
        let odd = (0..).zip(variants.iter()).filter(|(position, variant)| variant.1 != *position);
        odd.fold(position.clone().convert(ty.clone()), |others, (at, (_, discriminant))| {
            let is_it = position.clone().compare(Comparison::Equal, like(&position, at));
            self.keep(is_it.select(Expr::number(*discriminant, ty.clone(), position.at), others))
        })
    }
}

fn null(value: &Expr, ty: &Type) -> Option<Expr> {
    matches!(value.kind, ExprKind::Constant(0)).then(|| Expr::zero(ty.clone(), value.at))
}
