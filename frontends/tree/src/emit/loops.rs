//! Loops, as `scf.for` where that has the same meaning and else as `scf.while`.
//!
//! A loop is counted if it first compares an integer with a bound that it does not change, and changes that integer
//! once in every iteration: up by a positive constant, or down by 1. Upstream's passes take it that the counter of an
//! `scf.for` never wraps, so that must hold whatever values the bounds turn out to have. `hat-count-loops` finds the
//! other counted loops, after inlining.

use super::writer::Body;
use super::{Emitter, Value, list};
use crate::usage::Usage;
use crate::*;

/// The parts of a counted loop.
struct Counted<'a> {
    counter: Local,
    bound: Bound<'a>,
    step: Step,
    /// The position of the statement that changes the counter.
    position: usize,
}

/// The first value of the counter for which the loop does not run.
enum Bound<'a> {
    Constant(i128),
    Invariant(&'a Expr),
}

#[derive(Clone, Copy)]
enum Step {
    Up(i128),
    Down,
}

impl Emitter<'_> {
    pub(super) fn repeat(&mut self, repeat: &Loop, at: Location) {
        let stmts: Vec<&Stmt> = repeat.body.iter().chain(&repeat.step).collect();
        let mut usage = Usage::of(stmts.iter().copied());
        usage.expr(&repeat.condition);
        let is_carried = |local: &Local| self.values[local.0].is_some() && !self.is_in_memory(*local);
        let mut carried: Vec<Local> = usage.written.keys().copied().filter(is_carried).collect();
        match self.counted(repeat, &stmts, &usage) {
            Some(counted) => {
                let mut stmts = &stmts[..];
                if repeat.counters.contains(&counted.counter) {
                    carried.retain(|&local| local != counted.counter);
                    stmts = &stmts[..stmts.len() - usize::from(counted.position + 1 == stmts.len())];
                }
                self.for_loop(&counted, stmts, &carried, at);
            }
            None => self.while_loop(repeat, &carried, at),
        }
    }

    fn counted<'s>(&self, repeat: &'s Loop, stmts: &[&'s Stmt], usage: &Usage) -> Option<Counted<'s>> {
        use Comparison::*;
        let ExprKind::Compare(comparison, left, right) = &repeat.condition.kind else { return None };
        let changes_once = |side: &Expr| side.as_local().filter(|local| usage.written.get(local) == Some(&1));
        let (counter, comparison, limit) = match changes_once(left) {
            Some(counter) => (counter, *comparison, &**right),
            None => (changes_once(right)?, mirrored(*comparison), &**left),
        };
        let scalar = limit.ty.scalar().filter(|scalar| scalar.is_integer())?;
        if repeat.test != Test::First || self.is_in_memory(counter) || !self.is_invariant(limit, usage) {
            return None;
        }
        let (position, step) =
            stmts.iter().enumerate().find_map(|(position, stmt)| Some((position, self.step(stmt, counter, usage)?)))?;
        let start = self.get(counter).bits().map(|bits| scalar.decode_integer(bits));
        let bound = match (comparison, step, self.known(limit, usage)) {
            (Less, Step::Up(_), None) | (Greater, Step::Down, None) => Bound::Invariant(limit),
            (Less, Step::Up(_), Some(end)) | (Greater, Step::Down, Some(end)) => Bound::Constant(end),
            (LessEqual, Step::Up(_), Some(last)) => Bound::Constant(last + 1),
            (GreaterEqual, Step::Down, Some(last)) => Bound::Constant(last - 1),
            (NotEqual, Step::Up(1), _) if start == Some(*scalar.range().start()) => Bound::Invariant(limit),
            (NotEqual, Step::Up(1), Some(end)) if start.is_some_and(|start| start <= end) => Bound::Constant(end),
            (NotEqual, Step::Down, Some(end)) if end == *scalar.range().start() => Bound::Constant(end),
            _ => return None,
        };
        let end = if let Bound::Constant(end) = bound { Some(end) } else { None };
        is_countable(scalar, start, end, step).then_some(Counted { counter, bound, step, position })
    }

    /// How the statement changes the counter, if it does nothing else.
    fn step(&self, stmt: &Stmt, counter: Local, usage: &Usage) -> Option<Step> {
        let StmtKind::Eval(expr) = &stmt.kind else { return None };
        let (operator, amount) = match &expr.kind {
            ExprKind::Update(place, operator, amount, _) if place.as_local() == Some(counter) => (*operator, amount),
            ExprKind::Assign(place, value) if place.as_local() == Some(counter) => match &value.kind {
                ExprKind::Binary(operator, left, right) if left.as_local() == Some(counter) => (*operator, right),
                ExprKind::Binary(Binary::Add, left, right) if right.as_local() == Some(counter) => (Binary::Add, left),
                _ => return None,
            },
            _ => return None,
        };
        match (operator, self.known(amount, usage)) {
            (Binary::Add, Some(step)) if (1..1 << (amount.scalar().bits() - 1)).contains(&step) => Some(Step::Up(step)),
            (Binary::Add, Some(-1)) | (Binary::Subtract, Some(1)) => Some(Step::Down),
            _ => None,
        }
    }

    fn invariant_value(&self, local: Local, usage: &Usage) -> Option<Value> {
        self.values[local.0].filter(|_| !self.is_in_memory(local) && !usage.written.contains_key(&local))
    }

    /// The value of an integer that is the same constant throughout the loop.
    fn known(&self, expr: &Expr, usage: &Usage) -> Option<i128> {
        let lanes = expr.fold_with(&|local| self.invariant_value(local, usage)?.bits())?;
        Some(expr.scalar().decode_integer(lanes[0]))
    }

    /// Whether the expression has no effect, and the same value throughout a loop with this usage.
    fn is_invariant(&self, expr: &Expr, usage: &Usage) -> bool {
        let own = Usage::of_expr(expr);
        let memory = |local: &Local| self.is_in_memory(*local).then(|| self.locals[local.0].space);
        let mut loads = own.loads.iter().copied().chain(own.read.iter().filter_map(memory));
        let mut stores = usage.stores.clone();
        stores.extend(usage.written.keys().filter_map(memory));
        // Declaring a thread variable writes it too, so thread memory is never taken to stay the same.
        let may_change = |space| usage.has_other_effects || space == Space::Thread || stores.contains(&space);
        !own.has_other_effects
            && own.written.is_empty()
            && own.stores.is_empty()
            && !own.read.iter().any(|local| usage.written.contains_key(local))
            && !loads.any(may_change)
    }

    fn for_loop(&mut self, counted: &Counted, stmts: &[&Stmt], carried: &[Local], at: Location) {
        let ty = &self.locals[counted.counter.0].ty;
        let start = self.get(counted.counter);
        let end = match counted.bound {
            Bound::Constant(end) => self.number(ty, end),
            Bound::Invariant(end) => self.expr(end),
        };
        let (bounds, mirror) = match counted.step {
            Step::Up(step) => ([start, end, self.number(ty, step)], None),
            Step::Down => ([end, start, self.number(ty, 1)], Some(self.op("arith.addi", &[start, end], ty, at))),
        };
        let induction = self.out.fresh();
        let (arguments, initialisers, types) = self.carry(carried);
        let body = self.region(|this| {
            this.set_all(carried, &arguments);
            let counter = mirror.map_or(induction, |sum| this.op("arith.subi", &[sum, induction], ty, at));
            this.set(counted.counter, counter);
            this.stmts(stmts.iter().copied());
            Value::Unit
        });
        let yielded = self.values_after(&body, carried);
        let body = self.terminate(body, "scf.yield", &yielded, &types, at);
        let sign = if ty.scalar().is_some_and(Scalar::is_unsigned) { "unsigned " } else { "" };
        let [low, high, step] = bounds.map(|bound| self.name(bound));
        let state = if carried.is_empty() { String::new() } else { format!(" iter_args({initialisers}) -> ({types})") };
        let (induction, ty) = (self.name(induction), self.ty(ty));
        let before = format!("scf.for {sign}{induction} = {low} to {high} step {step}{state} : {ty}");
        let results = self.out.with_regions(carried.len(), [Body { before, label: None, ops: body }], at);
        self.set_all(carried, &results);
    }

    /// Block arguments for the locals, the text that gives them their current values, and their types.
    fn carry(&mut self, carried: &[Local]) -> (Vec<Value>, String, String) {
        let arguments: Vec<Value> = carried.iter().map(|_| self.out.fresh()).collect();
        let initialisers = (arguments.iter().zip(carried))
            .map(|(&argument, &local)| format!("{} = {}", self.name(argument), self.name(self.get(local))));
        let initialisers = list(initialisers);
        (arguments, initialisers, self.types(carried.iter().map(|local| &self.locals[local.0].ty)))
    }

    fn while_loop(&mut self, repeat: &Loop, carried: &[Local], at: Location) {
        let (before, after): (&[Stmt], &[Stmt]) =
            if repeat.test == Test::First { (&[], &repeat.body) } else { (&repeat.body, &[]) };
        let (arguments, initialisers, types) = self.carry(carried);
        let head = self.region(|this| {
            this.set_all(carried, &arguments);
            this.stmts(before);
            this.expr(&repeat.condition)
        });
        let (test, passed) = (format!("scf.condition({})", self.name(head.result)), self.values_after(&head, carried));
        let head = self.terminate(head, &test, &passed, &types, at);

        let arguments: Vec<Value> = carried.iter().map(|_| self.out.fresh()).collect();
        let tail = self.region(|this| {
            this.set_all(carried, &arguments);
            this.stmts(after.iter().chain(&repeat.step));
            Value::Unit
        });
        let yielded = self.values_after(&tail, carried);
        let tail = self.terminate(tail, "scf.yield", &yielded, &types, at);

        let typed = arguments.iter().zip(carried).map(|(&argument, local)| {
            format!("{}: {} {}", self.name(argument), self.ty(&self.locals[local.0].ty), self.out.location(at))
        });
        let label = (!carried.is_empty()).then(|| format!("^bb0({}):", list(typed)));
        let state = if carried.is_empty() { String::new() } else { format!("({initialisers}) ") };
        let head = Body { before: format!("scf.while {state}: ({types}) -> ({types})"), label: None, ops: head };
        let results = self.out.with_regions(carried.len(), [head, Body { before: "do".into(), label, ops: tail }], at);
        self.set_all(carried, &results);
    }
}

/// Whether a counter stays in its type, and so does the distance that it covers, which upstream computes in that type.
fn is_countable(scalar: Scalar, start: Option<i128>, end: Option<i128>, step: Step) -> bool {
    let range = scalar.range();
    let (least, greatest) = (*range.start(), *range.end());
    let (low, high, step) = match step {
        Step::Up(step) => (start, end, step),
        Step::Down => (end, start, 1),
    };
    // With a power of two for its step, a counter that wraps once never reaches the bound: no run that ends does so.
    let has_room = high.unwrap_or(greatest) - 1 + step <= greatest || (high.is_none() && step.count_ones() == 1);
    let stays = has_room && end.is_none_or(|end| range.contains(&end));
    // Unknown bounds of 32 bits or more are let through: only a loop of over 2^31 iterations is then too long.
    let is_short = high.unwrap_or(greatest) - low.unwrap_or(least) <= greatest;
    stays && (is_short || (scalar.bits() >= 32 && step == 1 && low.and(high).is_none()))
}

/// The comparison with its operands swapped.
fn mirrored(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::Greater,
        Comparison::LessEqual => Comparison::GreaterEqual,
        Comparison::Greater => Comparison::Less,
        Comparison::GreaterEqual => Comparison::LessEqual,
        symmetric => symmetric,
    }
}
