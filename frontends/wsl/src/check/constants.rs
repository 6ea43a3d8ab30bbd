//! Constant expressions and tables.
//!
//! A table is a constant array, matrix or struct. In each function that uses it, it is one read-only local, so a use
//! costs the same however large the table is.

use super::*;

/// The tables that a function uses.
#[derive(Default)]
pub(super) struct Tables {
    /// By the address of the value.
    locals: HashMap<*const Expr, Local>,
    values: std::collections::BTreeMap<Local, Rc<Expr>>,
}

impl Tables {
    pub fn declarations(&self) -> Vec<Stmt> {
        let declare =
            |(local, value): (&Local, &Rc<Expr>)| StmtKind::Declare(*local, Some(Expr::clone(value))).at(value.at);
        self.values.iter().map(declare).collect()
    }

    /// What a place holds, if it is in a table and its subscripts are constants in range. `None` stands for zeros.
    fn look_up(&self, place: &Place) -> Option<Option<&Expr>> {
        let (parent, position) = match &place.kind {
            PlaceKind::Local(local) => return Some(Some(self.values.get(local)?)),
            PlaceKind::Field(parent, position) => (parent, *position),
            PlaceKind::Element(parent, subscript) => {
                let length = match parent.ty {
                    Type::Array(_, length) => length,
                    Type::Matrix(_, rows, _) => rows.into(),
                    _ => return None,
                };
                let position = subscript.scalar().decode_integer(subscript.fold()?[0]);
                (parent, (0..length.into()).contains(&position).then_some(position as usize)?)
            }
            _ => return None,
        };
        Some(match self.look_up(parent)?.map(|whole| &whole.kind) {
            Some(ExprKind::Construct(members)) => Some(&members[position]),
            _ => None,
        })
    }

    /// Whether what a place holds is known.
    pub fn has(&self, place: &Place) -> bool {
        self.look_up(place).is_some()
    }

    fn value_in(&self, place: &Place) -> Option<Expr> {
        let known = self.look_up(place)?;
        Some(known.map_or_else(|| Expr::zero(place.ty.clone(), place.at), |known| known.clone().located(place.at)))
    }
}

impl<'a> Checker<'a, '_> {
    /// A use of a named constant.
    pub(super) fn use_constant(&mut self, value: Rc<Expr>, at: Location) -> Expr {
        if let Some(lanes) = value.fold() {
            return constant(value.ty.clone(), &lanes, at);
        }
        let local = self.frame.tables.locals.get(&Rc::as_ptr(&value)).copied().unwrap_or_else(|| {
            let local = self.add_local(Variable::temporary(value.ty.clone()));
            self.frame.read_only.insert(local);
            self.frame.tables.locals.insert(Rc::as_ptr(&value), local);
            self.frame.tables.values.insert(local, value);
            local
        });
        self.local(local, at).read()
    }

    /// The value in a place. A number in a table is a constant itself.
    pub(super) fn read(&self, place: Place) -> Expr {
        place.ty.scalar().and_then(|_| self.frame.tables.value_in(&place)).unwrap_or_else(|| place.read())
    }

    /// The same value put together from literals, if it is a constant expression.
    fn evaluate(&self, expr: &Expr) -> Option<Expr> {
        match &expr.kind {
            _ if expr.ty.scalar().is_some() => Some(constant(expr.ty.clone(), &expr.fold()?, expr.at)),
            ExprKind::Constant(_) => Some(expr.clone()),
            ExprKind::Read(place) => self.frame.tables.value_in(place),
            ExprKind::Sequence(parts) if parts.len() == 1 => self.evaluate(&parts[0]),
            ExprKind::Construct(members) => {
                let members = members.iter().map(|member| self.evaluate(member)).collect::<Option<_>>()?;
                Some(ExprKind::Construct(members).typed(expr.ty.clone(), expr.at))
            }
            _ => None,
        }
    }

    /// The value of a constant expression that must have this type.
    pub(super) fn constant_value(&mut self, source: &'a ast::Expr, ty: &Type) -> Outcome<Expr> {
        let checked = self.expect(source, ty)?;
        self.evaluate(&checked).ok_or_else(|| self.not_constant(source.span))
    }

    /// The bits of each lane of a constant expression that must have this type.
    pub(super) fn constant_of(&mut self, source: &'a ast::Expr, ty: &Type) -> Outcome<Vec<u64>> {
        self.expect(source, ty)?.fold().ok_or_else(|| self.not_constant(source.span))
    }

    /// The value of a constant expression of any integer type.
    pub(super) fn constant_integer(&mut self, source: &'a ast::Expr) -> Outcome<i128> {
        let checked = self.integer(source)?;
        let bits = checked.fold().ok_or_else(|| self.not_constant(source.span))?;
        Ok(checked.scalar().decode_integer(bits[0]))
    }

    fn not_constant(&mut self, span: Span) -> Reported {
        self.error(
            "expected a constant expression: arithmetic on literals and constants, without division by zero",
            span,
        )
    }
}
