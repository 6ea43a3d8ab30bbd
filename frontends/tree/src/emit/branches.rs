//! Regions, and the choice between `scf.if` and `arith.select`.

use std::collections::{BTreeMap, BTreeSet};

use super::writer::{Body, Ops};
use super::{Emitter, Value};
use crate::usage::static_lane;
use crate::*;

/// How many operations may be evaluated needlessly to save a branch.
const SPECULATION_BUDGET: usize = 12;

/// The ops of a region, still without its terminator.
pub(super) struct Region {
    ops: Ops,
    /// The values that locals from outside have at its end, where they have changed.
    changes: BTreeMap<Local, Value>,
    pub result: Value,
}

impl Emitter<'_> {
    /// Writes a region, and puts all locals back as they were before it.
    pub(super) fn region(&mut self, fill: impl FnOnce(&mut Self) -> Value) -> Region {
        let (outer, mark) = (self.out.enter(Ops::default()), self.trail.len());
        let result = fill(self);
        let mut changes = BTreeMap::new();
        for (local, earlier) in self.trail.drain(mark..).rev() {
            if let Some(later) = std::mem::replace(&mut self.values[local.0], earlier) {
                changes.entry(local).or_insert(later);
            }
        }
        changes.retain(|local, value| self.values[local.0].is_some_and(|before| before != *value));
        Region { ops: self.out.leave(outer), changes, result }
    }

    pub(super) fn values_after(&self, region: &Region, locals: &[Local]) -> Vec<Value> {
        locals.iter().map(|local| region.changes.get(local).copied().unwrap_or_else(|| self.get(*local))).collect()
    }

    /// The region's ops, ended by a terminator that passes on these values.
    pub(super) fn terminate(&mut self, region: Region, op: &str, values: &[Value], types: &str, at: Location) -> Ops {
        let outer = self.out.enter(region.ops);
        let op = if values.is_empty() { op.into() } else { format!("{op} {} : {types}", self.names(values)) };
        self.out.effect(op, at);
        self.out.leave(outer)
    }

    pub(super) fn if_stmt(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt], at: Location) {
        let (condition, then, otherwise) = if self.does_nothing(then) && !self.does_nothing(otherwise) {
            (self.negation(condition), otherwise, then)
        } else {
            (self.expr(condition), then, otherwise)
        };
        let regions = [then, otherwise].map(|stmts| {
            self.region(|this| {
                this.stmts(stmts);
                Value::Unit
            })
        });
        self.join(condition, regions, &Type::Unit, at);
    }

    fn does_nothing(&self, stmts: &[Stmt]) -> bool {
        stmts.iter().all(|stmt| match &stmt.kind {
            StmtKind::Eval(Expr { kind: ExprKind::Assign(place, value), .. }) => {
                matches!(value.kind, ExprKind::Constant(_))
                    && place.as_local().is_some_and(|local| self.is_unused(local))
            }
            _ => false,
        })
    }

    fn negation(&mut self, condition: &Expr) -> Value {
        match &condition.kind {
            ExprKind::Unary(Unary::Not, operand) => self.expr(operand),
            ExprKind::Compare(comparison, left, right) if !left.ty.scalar().is_some_and(Scalar::is_float) => {
                let opposite = match comparison {
                    Comparison::Equal => Comparison::NotEqual,
                    Comparison::NotEqual => Comparison::Equal,
                    Comparison::Less => Comparison::GreaterEqual,
                    Comparison::LessEqual => Comparison::Greater,
                    Comparison::Greater => Comparison::LessEqual,
                    Comparison::GreaterEqual => Comparison::Less,
                };
                let operands = [self.expr(left), self.expr(right)];
                self.compare(opposite, operands, &left.ty, condition.at)
            }
            _ => {
                let value = self.expr(condition);
                self.unary(Unary::Not, value, &Type::BOOL, condition.at)
            }
        }
    }

    pub(super) fn conditional(&mut self, [condition, then, otherwise]: &[Expr; 3], at: Location) -> Value {
        let condition = self.expr(condition);
        let mut budget = SPECULATION_BUDGET;
        if is_scalar(&then.ty) && self.is_cheap(then, &mut budget) && self.is_cheap(otherwise, &mut budget) {
            let operands = [condition, self.expr(then), self.expr(otherwise)];
            return self.select(operands, &then.ty, at);
        }
        let regions = [then, otherwise].map(|operand| self.region(|this| this.expr(operand)));
        self.join(condition, regions, &then.ty, at)
    }

    /// Whether the expression has no effect, touches no memory, cannot fault, and fits the budget.
    fn is_cheap(&self, expr: &Expr, budget: &mut usize) -> bool {
        use ExprKind::*;
        let operands: Vec<&Expr> = match &expr.kind {
            Constant(_) | Geometry(..) | LaneId => return true,
            Read(place) => return self.is_in_value(place),
            Binary(crate::Binary::Divide, ..) if !expr.scalar().is_float() => return false,
            Binary(crate::Binary::Remainder, ..) => return false,
            Unary(_, a) | Convert(a) | Bitcast(a) | Length(a) => vec![a],
            Binary(_, a, b) | Compare(_, a, b) => vec![a, b],
            Conditional(operands) | Select(operands) => operands.iter().collect(),
            _ => return false,
        };
        let Some(left) = budget.checked_sub(1) else { return false };
        *budget = left;
        operands.into_iter().all(|operand| self.is_cheap(operand, budget))
    }

    fn is_in_value(&self, place: &Place) -> bool {
        match &place.kind {
            PlaceKind::Local(local) => !self.is_in_memory(*local),
            PlaceKind::Field(parent, _) | PlaceKind::Swizzle(parent, _) => self.is_in_value(parent),
            PlaceKind::Element(parent, lane) => static_lane(&parent.ty, lane).is_some() && self.is_in_value(parent),
            _ => false,
        }
    }

    /// Runs one of two regions, merges the locals that they change, and gives the result of type `ty`.
    fn join(&mut self, condition: Value, regions: [Region; 2], ty: &Type, at: Location) -> Value {
        let changed: BTreeSet<Local> = regions.iter().flat_map(|region| region.changes.keys().copied()).collect();
        let changed = Vec::from_iter(changed);
        let has_result = *ty != Type::Unit;
        let locals = self.locals;
        let types: Vec<&Type> =
            changed.iter().map(|local| &locals[local.0].ty).chain(has_result.then_some(ty)).collect();
        let [first, second] = regions.each_ref().map(|region| {
            Vec::from_iter(self.values_after(region, &changed).into_iter().chain(has_result.then_some(region.result)))
        });
        let results = if regions.iter().all(|region| region.ops.is_empty()) && types.iter().all(|ty| is_scalar(ty)) {
            (0..types.len()).map(|i| self.select([condition, first[i], second[i]], types[i], at)).collect()
        } else {
            let ([then, otherwise], spelled) = (regions, self.types(types.iter().copied()));
            let arrow = if types.is_empty() { String::new() } else { format!(" -> ({spelled})") };
            let before = format!("scf.if {}{arrow}", self.name(condition));
            let then = Body { before, label: None, ops: self.terminate(then, "scf.yield", &first, &spelled, at) };
            let otherwise = (!types.is_empty() || !otherwise.ops.is_empty()).then(|| {
                let ops = self.terminate(otherwise, "scf.yield", &second, &spelled, at);
                Body { before: "else".into(), label: None, ops }
            });
            self.out.with_regions(types.len(), [then].into_iter().chain(otherwise), at)
        };
        self.set_all(&changed, &results);
        results.get(changed.len()).copied().unwrap_or(Value::Unit)
    }

    pub(super) fn set_all(&mut self, locals: &[Local], values: &[Value]) {
        locals.iter().zip(values).for_each(|(&local, &value)| self.set(local, value));
    }
}

fn is_scalar(ty: &Type) -> bool {
    matches!(ty, Type::Scalar(_) | Type::Newtype(..))
}
