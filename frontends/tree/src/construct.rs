//! Short ways to build well-typed nodes. A node takes the location of its first operand.

use crate::*;

impl StmtKind {
    /// The statement at a location.
    pub fn at(self, at: Location) -> Stmt {
        Stmt { kind: self, at }
    }
}

impl ExprKind {
    /// The expression with a type and a location.
    pub fn typed(self, ty: Type, at: Location) -> Expr {
        Expr { kind: self, ty, at }
    }
}

impl PlaceKind {
    /// The place with a type and a location.
    pub fn typed(self, ty: Type, at: Location) -> Place {
        Place { kind: self, ty, at }
    }
}

impl Variable {
    /// A thread variable without a name.
    pub fn temporary(ty: Type) -> Self {
        Self { name: None, ty, space: Space::Thread }
    }
}

impl Expr {
    /// Zeros and nulls.
    pub fn zero(ty: Type, at: Location) -> Self {
        ExprKind::Constant(0).typed(ty, at)
    }

    /// `true` or `false`.
    pub fn truth(value: bool, at: Location) -> Self {
        ExprKind::Constant(value.into()).typed(Type::BOOL, at)
    }

    /// An integer in every lane, wrapped or rounded to the type.
    pub fn number(value: i128, ty: Type, at: Location) -> Self {
        ExprKind::Constant(ty.scalar().map_or(0, |scalar| scalar.encode_integer(value))).typed(ty, at)
    }

    /// The same expression at another location.
    pub fn located(self, at: Location) -> Self {
        Self { at, ..self }
    }

    /// The operator applied to this.
    pub fn unary(self, operator: Unary) -> Self {
        let (ty, at) = (self.ty.clone(), self.at);
        ExprKind::Unary(operator, self.into()).typed(ty, at)
    }

    /// The operator applied to this and another.
    pub fn binary(self, operator: Binary, right: Self) -> Self {
        let (ty, at) = (self.ty.clone(), self.at);
        ExprKind::Binary(operator, self.into(), right.into()).typed(ty, at)
    }

    /// This compared with another, lane by lane.
    pub fn compare(self, comparison: Comparison, right: Self) -> Self {
        let (ty, at) = (self.ty.with_scalar(Scalar::Bool), self.at);
        ExprKind::Compare(comparison, self.into(), right.into()).typed(ty, at)
    }

    /// A function of this one float.
    pub fn math(self, function: Math) -> Self {
        let (ty, at) = (self.ty.clone(), self.at);
        ExprKind::Math(function, vec![self]).typed(ty, at)
    }

    /// This as another numeric type with as many lanes.
    pub fn convert(self, ty: Type) -> Self {
        let at = self.at;
        if self.ty == ty { self } else { ExprKind::Convert(self.into()).typed(ty, at) }
    }

    /// This scalar in every lane if `like` is a vector, and else just this.
    pub fn splat(self, like: &Type) -> Self {
        if self.ty.lanes().is_some() || like.lanes().is_none() {
            return self;
        }
        let (ty, at) = (like.with_scalar(self.scalar()), self.at);
        match self.kind {
            ExprKind::Constant(_) => Self { ty, ..self },
            _ => ExprKind::Splat(self.into()).typed(ty, at),
        }
    }

    /// Swaps each unit of `2^level` bits of this integer with its neighbour. Evaluates this twice.
    pub fn swap_units(self, level: u32) -> Self {
        let number = |value: u64| Self::number(value.into(), self.ty.clone(), self.at);
        let (mask, width) = (number(u64::MAX / ((1 << (1 << level)) + 1)), number(1 << level));
        let down = self.clone().binary(Binary::ShiftRight, width.clone()).binary(Binary::And, mask.clone());
        down.binary(Binary::Or, self.binary(Binary::And, mask).binary(Binary::ShiftLeft, width))
    }

    /// Evaluates only the operand that this condition chooses.
    pub fn conditional(self, then: Self, otherwise: Self) -> Self {
        let (ty, at) = (then.ty.clone(), self.at);
        ExprKind::Conditional([self, then, otherwise].into()).typed(ty, at)
    }

    /// Evaluates both operands, and chooses by this condition lane by lane.
    pub fn select(self, then: Self, otherwise: Self) -> Self {
        let (ty, at) = (then.ty.clone(), self.at);
        ExprKind::Select([self, then, otherwise].into()).typed(ty, at)
    }

    /// `self && right`, short-circuiting.
    pub fn and_then(self, right: Self) -> Self {
        let otherwise = Self::truth(false, self.at);
        self.conditional(right, otherwise)
    }

    /// `self || right`, short-circuiting.
    pub fn or_else(self, right: Self) -> Self {
        let then = Self::truth(true, self.at);
        self.conditional(then, right)
    }

    /// The place that this reads, or else a temporary with its value.
    pub fn into_place(self) -> Place {
        let (ty, at) = (self.ty.clone(), self.at);
        match self.kind {
            ExprKind::Read(place) => *place,
            _ => PlaceKind::Temporary(self).typed(ty, at),
        }
    }

    /// `count` elements of this slice, from `start` on.
    pub fn slice(self, start: Self, count: Self) -> Self {
        let (ty, at) = (self.ty.clone(), self.at);
        ExprKind::Slice([self, start, count].into()).typed(ty, at)
    }

    /// Whether this is a constant, or is put together from constants.
    pub fn is_literal(&self) -> bool {
        match &self.kind {
            ExprKind::Construct(parts) => parts.iter().all(Self::is_literal),
            kind => matches!(kind, ExprKind::Constant(_)),
        }
    }

    /// One lane of this vector, or one row of this matrix.
    pub fn lane(self, lane: u8) -> Self {
        self.into_place().lane(lane).read()
    }

    /// The statement that evaluates this.
    pub fn into_stmt(self) -> Stmt {
        let at = self.at;
        StmtKind::Eval(self).at(at)
    }

    /// The local that this reads as a whole.
    pub(crate) fn as_local(&self) -> Option<Local> {
        match &self.kind {
            ExprKind::Read(place) => place.as_local(),
            _ => None,
        }
    }
}

impl Place {
    /// The value in this place.
    pub fn read(self) -> Expr {
        let (ty, at) = (self.ty.clone(), self.at);
        ExprKind::Read(self.into()).typed(ty, at)
    }

    /// Stores a value in this place.
    pub fn assign(self, value: Expr) -> Expr {
        let (ty, at) = (self.ty.clone(), self.at);
        ExprKind::Assign(self.into(), value.into()).typed(ty, at)
    }

    /// One lane of this vector, or one row of this matrix.
    ///
    /// # Panics
    /// If this is neither.
    pub fn lane(self, lane: u8) -> Self {
        let (ty, at) = (self.ty.element().expect("only a vector has lanes"), self.at);
        PlaceKind::Element(self.into(), Expr::number(lane.into(), Scalar::U32.into(), at)).typed(ty, at)
    }

    /// The place that this is part of.
    pub fn parent(&self) -> Option<&Self> {
        match &self.kind {
            PlaceKind::Field(parent, _) | PlaceKind::Element(parent, _) | PlaceKind::Swizzle(parent, _) => Some(parent),
            _ => None,
        }
    }

    /// The outermost place that this is part of, or itself.
    pub fn root(&self) -> &Self {
        std::iter::successors(Some(self), |place| place.parent()).last().unwrap_or(self)
    }

    /// The local that this is as a whole.
    pub fn as_local(&self) -> Option<Local> {
        match self.kind {
            PlaceKind::Local(local) => Some(local),
            _ => None,
        }
    }

    /// The address space of this place in a function with these locals. A temporary has none.
    pub fn space(&self, locals: &[Variable]) -> Option<Space> {
        match &self.root().kind {
            PlaceKind::Local(local) => Some(locals[local.0].space),
            PlaceKind::Deref(reference, _) | PlaceKind::Header(reference, _) => reference.ty.space(),
            _ => None,
        }
    }
}
