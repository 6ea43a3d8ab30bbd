//! Arrays, structs, vectors and matrices from their members: `{a, b}` and `T(a, b)`.

use super::calls::Argument;
use super::*;
use crate::ast::Flexible;

pub(super) fn has_members(ty: &Type) -> bool {
    matches!(ty, Type::Array(..) | Type::Struct(_) | Type::Vector(..) | Type::Matrix(..))
}

impl<'a> Checker<'a, '_> {
    pub(super) fn braces(&mut self, members: &'a [ast::Expr], hint: Option<&Type>, span: Span) -> Outcome<Expr> {
        let ty = match hint {
            Some(ty) if has_members(ty) => ty.clone(),
            Some(ty) => {
                return Err(
                    self.error(format!("mismatched types: expected `{}`, found `{{...}}`", self.show(ty)), span)
                );
            }
            None => return Err(self.error("`{...}` needs a context that gives it a type; write `T(...)`", span)),
        };
        if members.is_empty() {
            return Ok(Expr::zero(ty, span.location()));
        }
        if let Type::Struct(id) = ty {
            self.fields(id, span)?;
        }
        let members = all(members.iter().enumerate().map(|(position, member)| {
            let hint = self.member_type(&ty, position);
            self.argument(member, hint.as_ref())
        }))?;
        self.assemble(ty, members, span)
    }

    /// Whether the literals in braces suit a type, and there are as many members as it has.
    pub(super) fn braces_fit(&self, source: &ast::Expr, ty: &Type) -> bool {
        let ast::ExprKind::Braces(members) = &source.kind else { return has_members(ty) };
        let is_flat = matches!(ty, Type::Matrix(_, rows, columns) if usize::from(rows * columns) == members.len());
        let fits = |(position, member): (usize, &ast::Expr)| match (member.flexible, self.member_type(ty, position)) {
            (None, _) => true,
            (Some(Flexible::Braces), Some(ty)) => self.braces_fit(member, &ty),
            (_, ty) => ty.is_some_and(|ty| literals::fits(member, &ty)),
        };
        let is_whole = self.member_count(ty) == members.len() as u64 && members.iter().enumerate().all(fits);
        has_members(ty) && (members.is_empty() || is_flat || is_whole)
    }

    fn member_count(&self, ty: &Type) -> u64 {
        match ty {
            Type::Array(_, length) => *length,
            Type::Struct(id) => self.struct_sources[id.0].fields.len() as u64,
            Type::Vector(_, count) | Type::Matrix(_, count, _) => (*count).into(),
            _ => 0,
        }
    }

    fn member_type(&self, ty: &Type, position: usize) -> Option<Type> {
        match ty {
            Type::Struct(id) => self.structs[id.0].fields.get(position).map(|field| field.1.clone()),
            _ => ty.element(),
        }
    }

    /// Whether the one argument of `T(a)` is a member, and not a value to convert.
    pub(super) fn is_only_member(&mut self, argument: &Argument, ty: &Type, span: Span) -> Outcome<bool> {
        if let Type::Struct(id) = ty {
            self.fields(*id, span)?;
        }
        let member = self.member_type(ty, 0).filter(|_| self.member_count(ty) == 1);
        Ok(member.is_some_and(|member| self.distance(argument, &member).is_some()))
    }

    pub(super) fn assemble(&mut self, ty: Type, members: Vec<Argument<'a>>, span: Span) -> Outcome<Expr> {
        let (wanted, given) = (self.member_count(&ty), members.len());
        let what = match ty {
            Type::Vector(scalar, lanes) => return self.assemble_vector(scalar, lanes, members, span),
            Type::Matrix(scalar, rows, columns) if given == usize::from(rows * columns) => {
                let mut rest = members.into_iter();
                let row = |_| self.assemble_vector(scalar, columns, rest.by_ref().take(columns.into()).collect(), span);
                return Ok(ExprKind::Construct(all((0..rows).map(row))?).typed(ty, span.location()));
            }
            Type::Matrix(..) => "rows",
            Type::Struct(id) => self.fields(id, span).map(|()| "fields")?,
            _ => "elements",
        };
        if wanted != given as u64 {
            let ty = self.show(&ty);
            return Err(self.error(format!("`{ty}` has {wanted} {what}, not {given}; `{{}}` is all zeros"), span));
        }
        // A field whose type is faulty is missing.
        let types: Vec<_> =
            (0..given).map(|position| self.member_type(&ty, position)).collect::<Option<_>>().ok_or(Reported)?;
        let members = all(members.into_iter().zip(types).map(|(member, ty)| self.pass(member, &ty)))?;
        Ok(ExprKind::Construct(members).typed(ty, span.location()))
    }

    /// From scalars and shorter vectors.
    fn assemble_vector(&mut self, scalar: Scalar, lanes: u8, parts: Vec<Argument<'a>>, span: Span) -> Outcome<Expr> {
        let ty = Type::Vector(scalar, lanes);
        let parts = all(parts.into_iter().map(|part| {
            let shape = part.ty().map_or(scalar.into(), |ty| ty.with_scalar(scalar));
            self.pass(part, &shape)
        }))?;
        match parts.iter().map(|part| usize::from(part.ty.lanes().unwrap_or(1))).sum::<usize>() {
            total if total == usize::from(lanes) => Ok(ExprKind::Construct(parts).typed(ty, span.location())),
            total => Err(self.error(format!("`{}` has {lanes} lanes, but {total} are given", self.show(&ty)), span)),
        }
    }
}
