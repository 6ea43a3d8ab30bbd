//! What a piece of the tree reads and writes.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::*;

/// A summary of some statements and expressions.
#[derive(Default)]
pub(crate) struct Usage {
    /// The locals whose value is used.
    pub read: BTreeSet<Local>,
    /// How many expressions write each local, or a part of it, by name.
    pub written: BTreeMap<Local, usize>,
    /// The locals whose address is taken.
    pub escaping: BTreeSet<Local>,
    /// The locals that are subscripted as only memory can be.
    pub subscripted: BTreeSet<Local>,
    /// The spaces that are read through references. `Constant` counts as `Device`, which it may alias.
    pub loads: HashSet<Space>,
    /// The spaces that are written through references.
    pub stores: HashSet<Space>,
    /// Whether there is a call, a barrier, an atomic or an operation of the subgroup.
    pub has_other_effects: bool,
}

/// The lane that a subscript picks from a vector, or the row from a matrix, if it is a constant in range.
pub(crate) fn static_lane(vector: &Type, subscript: &Expr) -> Option<u8> {
    let ExprKind::Constant(bits) = subscript.kind else { return None };
    let (Type::Vector(_, count) | Type::Matrix(_, count, _)) = vector else { return None };
    u8::try_from(bits).ok().filter(|lane| lane < count)
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
    Update,
    Address,
}

impl Usage {
    pub fn of<'a>(stmts: impl IntoIterator<Item = &'a Stmt>) -> Self {
        let mut usage = Self::default();
        usage.stmts(stmts);
        usage
    }

    pub fn of_expr(expr: &Expr) -> Self {
        let mut usage = Self::default();
        usage.expr(expr);
        usage
    }

    fn stmts<'a>(&mut self, stmts: impl IntoIterator<Item = &'a Stmt>) {
        for stmt in stmts {
            match &stmt.kind {
                StmtKind::Declare(_, value) | StmtKind::Return(value) => self.exprs(value),
                StmtKind::Eval(expr) => self.expr(expr),
                StmtKind::If(condition, then, otherwise) => {
                    self.expr(condition);
                    self.stmts(then);
                    self.stmts(otherwise);
                }
                StmtKind::Block(_, body) => self.stmts(body),
                StmtKind::Loop(repeat) => {
                    self.expr(&repeat.condition);
                    self.stmts(&repeat.body);
                    self.stmts(&repeat.step);
                }
                StmtKind::Switch(_, value, arms) => {
                    self.expr(value);
                    arms.iter().for_each(|arm| self.stmts(&arm.body));
                }
                StmtKind::Break(_) | StmtKind::Continue(_) | StmtKind::Trap(_) => {}
            }
        }
    }

    fn exprs<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    pub fn expr(&mut self, expr: &Expr) {
        use ExprKind::*;
        match &expr.kind {
            Constant(_) | Geometry(..) | LaneId => {}
            Read(place) => self.place(place, Access::Read),
            Address(place) => self.place(place, Access::Address),
            Assign(place, value) => {
                self.place(place, if place.parent().is_some() { Access::Update } else { Access::Write });
                self.expr(value);
            }
            Update(place, _, value, _) => {
                self.place(place, Access::Update);
                self.expr(value);
            }
            Unary(_, a) | Convert(a) | Bitcast(a) | Splat(a) | View(a) | Length(a) => self.expr(a),
            Binary(_, a, b) | Compare(_, a, b) | View2d(a, b) => {
                self.expr(a);
                self.expr(b);
            }
            Conditional(operands) | Select(operands) | Slice(operands) => self.exprs(operands.iter()),
            Math(_, operands) | Sequence(operands) | Construct(operands) => self.exprs(operands),
            Bind(bindings, body) => {
                self.exprs(bindings.iter().map(|(_, value)| value));
                self.expr(body);
            }
            Barrier => self.has_other_effects = true,
            Atomic(_, operands) | Subgroup(_, operands) | Call(_, operands) | Print(_, operands) => {
                self.has_other_effects = true;
                self.exprs(operands);
            }
        }
    }

    fn place(&mut self, mut place: &Place, access: Access) {
        let mut needs_memory = false;
        while let Some(parent) = place.parent() {
            if let PlaceKind::Element(_, subscript) = &place.kind {
                needs_memory |= static_lane(&parent.ty, subscript).is_none();
                self.expr(subscript);
            }
            place = parent;
        }
        let writes = matches!(access, Access::Write | Access::Update);
        match &place.kind {
            PlaceKind::Local(local) => {
                self.read.extend((access != Access::Write).then_some(*local));
                self.escaping.extend((access == Access::Address).then_some(*local));
                self.subscripted.extend(needs_memory.then_some(*local));
                if writes {
                    *self.written.entry(*local).or_default() += 1;
                }
            }
            PlaceKind::Temporary(value) => self.expr(value),
            PlaceKind::Deref(reference, _) | PlaceKind::Header(reference, _) => {
                let space = reference.ty.space().filter(|&space| space != Space::Constant).unwrap_or(Space::Device);
                if writes { &mut self.stores } else { &mut self.loads }.insert(space);
                self.expr(reference);
                if let PlaceKind::Deref(_, subscripts) = &place.kind {
                    self.exprs(subscripts);
                }
            }
            PlaceKind::Field(..) | PlaceKind::Element(..) | PlaceKind::Swizzle(..) => {}
        }
    }
}
