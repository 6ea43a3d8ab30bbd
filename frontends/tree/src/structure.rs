//! Rewrites `Return`, `Break`, `Continue`, `Block` and `Switch` as `If` and `Loop`.
//!
//! What follows an `If` with one branch that always jumps moves into the other branch. Otherwise a jump sets a flag,
//! and what it skips is guarded by that flag. Each target has its own flag, so a jump that only some work-items take
//! does not make the jumps to other targets look divergent. The emitter drops flags that nothing tests.

use std::collections::{BTreeSet, HashMap};
use std::mem::take;

use crate::usage::Usage;
use crate::*;

/// Once structuring has added this many levels, further guards follow each other instead of nesting.
const MAX_ADDED_DEPTH: usize = 32;

/// Where a jump lands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Target {
    EndOfFunction,
    After(Label),
    EndOfBody(Label),
}

/// The targets outside some statements that they may jump to.
type Exits = BTreeSet<Target>;

/// Structures the function's body, and returns the expression that gives its result afterwards.
pub(crate) fn structure(function: &mut Function) -> Result<Option<Expr>, TooDeep> {
    let mut structurer = Structurer {
        escaping: Usage::of(&function.body).escaping,
        locals: &mut function.locals,
        flags: HashMap::new(),
        result: None,
        too_deep: None,
    };
    let mut body = Vec::new();
    if function.result != Type::Unit {
        let result = structurer.temporary(function.result.clone());
        structurer.result = Some(result);
        body.push(StmtKind::Declare(result, None).at(function.at));
    }
    structurer.block(Target::EndOfFunction, take(&mut function.body), function.at, 0, &mut body);
    function.body = body;
    match structurer.too_deep {
        Some(at) => Err(TooDeep { at }),
        None => Ok(structurer.result.map(|result| structurer.place(result, function.at).read())),
    }
}

struct Structurer<'a> {
    locals: &'a mut Vec<Variable>,
    escaping: BTreeSet<Local>,
    flags: HashMap<Target, Local>,
    result: Option<Local>,
    too_deep: Option<Location>,
}

impl Structurer<'_> {
    fn temporary(&mut self, ty: Type) -> Local {
        self.locals.push(Variable::temporary(ty));
        Local(self.locals.len() - 1)
    }

    fn place(&self, local: Local, at: Location) -> Place {
        PlaceKind::Local(local).typed(self.locals[local.0].ty.clone(), at)
    }

    fn declare_flag(&mut self, target: Target, at: Location) -> Stmt {
        let flag = self.temporary(Type::BOOL);
        self.flags.insert(target, flag);
        StmtKind::Declare(flag, None).at(at)
    }

    fn jump(&self, target: Target, at: Location, out: &mut Vec<Stmt>) -> Exits {
        out.push(self.place(self.flags[&target], at).assign(Expr::truth(true, at)).into_stmt());
        Exits::from([target])
    }

    fn has_jumped(&self, exits: &Exits, at: Location) -> Expr {
        any(exits.iter().map(|target| self.place(self.flags[target], at).read()).collect(), at)
    }

    fn block(&mut self, end: Target, body: Vec<Stmt>, at: Location, depth: usize, out: &mut Vec<Stmt>) -> Exits {
        out.push(self.declare_flag(end, at));
        let mut exits = self.sequence(body, depth, out);
        exits.remove(&end);
        exits
    }

    fn sequence(&mut self, stmts: Vec<Stmt>, depth: usize, out: &mut Vec<Stmt>) -> Exits {
        let mut rest = stmts.into_iter();
        let mut exits = Exits::new();
        while let Some(mut stmt) = rest.next() {
            let at = stmt.at;
            if depth > MAX_REGION_DEPTH {
                self.too_deep = Some(at);
                break;
            }
            if !exits.is_empty() {
                // A declaration that moves out of its guard runs too often, which an old pointer to it could see.
                let must_nest = matches!(stmt.kind, StmtKind::Declare(local, _) if self.escaping.contains(&local));
                let mut guarded = Vec::new();
                let skip = self.has_jumped(&exits, at);
                if depth < MAX_ADDED_DEPTH || must_nest {
                    let all = std::iter::once(stmt).chain(rest.by_ref()).collect();
                    exits.extend(self.sequence(all, depth + 1, &mut guarded));
                } else if let StmtKind::Declare(local, value) = stmt.kind {
                    out.push(StmtKind::Declare(local, None).at(at));
                    guarded.extend(value.map(|value| self.place(local, at).assign(value).into_stmt()));
                } else {
                    exits.extend(self.stmt(stmt, depth, &mut guarded));
                }
                out.push(StmtKind::If(skip, Vec::new(), guarded).at(at));
                continue;
            }
            let mut added = 0;
            if let StmtKind::If(_, then, otherwise) = &mut stmt.kind
                && depth < MAX_ADDED_DEPTH
                && rest.len() > 0
                && always_jumps(then) != always_jumps(otherwise)
            {
                if always_jumps(then) { otherwise } else { then }.extend(rest.by_ref());
                added = 1;
            }
            exits = self.stmt(stmt, depth + added, out);
        }
        exits
    }

    fn stmt(&mut self, stmt: Stmt, depth: usize, out: &mut Vec<Stmt>) -> Exits {
        let at = stmt.at;
        match stmt.kind {
            StmtKind::Declare(..) | StmtKind::Eval(_) | StmtKind::Trap(_) => {
                out.push(stmt);
                Exits::new()
            }
            StmtKind::If(condition, then, otherwise) => {
                let (mut first, mut second) = (Vec::new(), Vec::new());
                let mut exits = self.sequence(then, depth, &mut first);
                exits.extend(self.sequence(otherwise, depth, &mut second));
                out.push(StmtKind::If(condition, first, second).at(at));
                exits
            }
            StmtKind::Block(label, body) => self.block(Target::After(label), body, at, depth, out),
            StmtKind::Loop(repeat) => self.repeat(*repeat, at, depth, out),
            StmtKind::Switch(label, value, arms) => {
                let body = self.switch(value, arms, at);
                self.block(Target::After(label), body, at, depth, out)
            }
            StmtKind::Break(label) => self.jump(Target::After(label), at, out),
            StmtKind::Continue(label) => self.jump(Target::EndOfBody(label), at, out),
            StmtKind::Return(value) => {
                out.extend(value.map(|value| match self.result {
                    Some(result) => self.place(result, at).assign(value).into_stmt(),
                    None => value.into_stmt(),
                }));
                self.jump(Target::EndOfFunction, at, out)
            }
        }
    }

    /// A loop that can be left early tests after its body, so that its step needs no guard.
    fn repeat(&mut self, mut repeat: Loop, at: Location, depth: usize, out: &mut Vec<Stmt>) -> Exits {
        let end = Target::After(repeat.label);
        let declaration = self.declare_flag(end, at);
        let (mut body, mut step) = (Vec::new(), Vec::new());
        let mut exits = self.block(Target::EndOfBody(repeat.label), repeat.body, at, depth, &mut body);
        self.sequence(repeat.step, depth, &mut step);
        if !exits.is_empty() {
            let mut condition = Some(repeat.condition).filter(|test| !matches!(test.kind, ExprKind::Constant(1)));
            if let Some(condition) = condition.take_if(|_| repeat.test == Test::First) {
                let mut leave = Vec::new();
                exits.extend(self.jump(end, at, &mut leave));
                body = vec![StmtKind::If(condition, body, leave).at(at)];
            }
            body.insert(0, declaration);
            let goes_on = self.has_jumped(&exits, at).unary(Unary::Not);
            repeat.condition = condition.into_iter().fold(goes_on, Expr::and_then);
            repeat.test = Test::AfterBody;
            exits.remove(&end);
        }
        out.push(StmtKind::Loop(Loop { body, step, ..repeat }.into()).at(at));
        exits
    }

    /// One `If` per arm. Whoever gets past an arm without jumping has either run it, or not yet found a match.
    fn switch(&mut self, value: Expr, arms: Vec<Arm>, at: Location) -> Vec<Stmt> {
        let (subject, entered) = (self.temporary(value.ty.clone()), self.temporary(Type::BOOL));
        let mut stmts = vec![StmtKind::Declare(subject, Some(value)).at(at), StmtKind::Declare(entered, None).at(at)];
        let is_one_of = |values: &[u64], at| {
            let subject = self.place(subject, at);
            let constant = |bits| ExprKind::Constant(bits).typed(subject.ty.clone(), at);
            any(
                values.iter().map(|&bits| subject.clone().read().compare(Comparison::Equal, constant(bits))).collect(),
                at,
            )
        };
        let all_values: Vec<u64> = arms.iter().flat_map(|arm| arm.values.clone()).collect();
        let (count, mut falls_in) = (arms.len(), false);
        for (position, mut arm) in arms.into_iter().enumerate() {
            let is_last = position + 1 == count;
            if arm.is_default && is_last {
                stmts.append(&mut arm.body);
                break;
            }
            let mut reasons = Vec::from_iter(falls_in.then(|| self.place(entered, arm.at).read()));
            reasons.extend((!arm.values.is_empty()).then(|| is_one_of(&arm.values, arm.at)));
            reasons.extend(arm.is_default.then(|| is_one_of(&all_values, arm.at).unary(Unary::Not)));
            let mut condition = any(reasons, arm.at);
            falls_in = !always_jumps(&arm.body);
            if falls_in && !is_last {
                condition = self.place(entered, arm.at).assign(condition);
            }
            stmts.push(StmtKind::If(condition, arm.body, Vec::new()).at(arm.at));
        }
        stmts
    }
}

/// Whether any of the conditions holds, as a balanced tree.
fn any(mut conditions: Vec<Expr>, at: Location) -> Expr {
    if conditions.len() < 2 {
        return conditions.pop().unwrap_or_else(|| Expr::truth(false, at));
    }
    let second = conditions.split_off(conditions.len() / 2);
    any(conditions, at).binary(Binary::Or, any(second, at))
}

/// Whether the statements plainly never run to their end.
fn always_jumps(stmts: &[Stmt]) -> bool {
    match stmts.last().map(|stmt| &stmt.kind) {
        Some(StmtKind::Break(_) | StmtKind::Continue(_) | StmtKind::Return(_)) => true,
        Some(StmtKind::If(_, then, otherwise)) => always_jumps(then) && always_jumps(otherwise),
        _ => false,
    }
}
