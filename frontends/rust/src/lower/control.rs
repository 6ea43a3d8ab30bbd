//! Blocks, branches and jumps. A value that several paths give is assigned to one local.

use super::closures::RETURN;
use super::*;

/// The value of a branch, a loop or a labelled block.
#[derive(Clone, Copy, Default)]
pub(super) struct Join {
    is_reached: bool,
    local: Option<Local>,
}

/// What `break` can leave.
pub(super) struct Target {
    name: Option<Name>,
    label: Label,
    is_loop: bool,
    join: Join,
}

/// Statements and a value as one expression, if the statements only declare locals.
pub(super) fn as_expr(stmts: &[Stmt], value: &Expr) -> Option<Expr> {
    let binding = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Declare(local, Some(value)) => Some((*local, value.clone())),
        _ => None,
    };
    let bindings: Vec<_> = stmts.iter().map(binding).collect::<Option<_>>()?;
    let bound = |bindings| ExprKind::Bind(bindings, value.clone().into()).typed(value.ty.clone(), value.at);
    Some(if bindings.is_empty() { value.clone() } else { bound(bindings) })
}

/// The last of a chain of pointers.
fn innermost_pointer(ty: &Type) -> &Type {
    match ty {
        Type::Reference(Reference::Pointer, referent, _) if referent.space().is_some() => innermost_pointer(referent),
        _ => ty,
    }
}

/// Whether a condition has a `let`.
pub(super) fn declares(condition: &Node) -> bool {
    match &*condition.kind {
        Kind::And(left, right) => declares(right) || declares(left),
        kind => matches!(kind, Kind::Matches(..)),
    }
}

type Branch = (Vec<Stmt>, Option<Expr>);

impl Lowerer {
    pub(super) fn control(&mut self, node: &Node) -> Outcome {
        let at = self.at(node);
        match &*node.kind {
            Kind::Let(pattern, Some(value)) => self.value(value).and_then(|value| self.bind(pattern, value))?,
            Kind::Let(pattern, None) => self.declare_unassigned(pattern, at),
            Kind::Block(None, stmts, value) => return self.block(stmts, value.as_ref(), at),
            Kind::Block(name, stmts, value) => {
                let block = self.targeted(*name, false, |this| this.block(stmts, value.as_ref(), at))?;
                return self.labelled(block, at);
            }
            Kind::Matches(pattern, value) => {
                let value = self.value(value)?;
                return Ok(self.destructure(pattern, value)?.unwrap_or(Expr::truth(true, at)));
            }
            Kind::LetElse(pattern, value, otherwise) => {
                let (value, (otherwise, _)) = (self.kept(value)?, self.branch(|this| this.value(otherwise))?);
                let test = self.destructure(pattern, value)?;
                self.frame.stmts.extend(test.map(|test| StmtKind::If(test, Vec::new(), otherwise).at(at)));
            }
            Kind::If(condition, then, otherwise) => {
                let scope = self.frame.scope.len();
                let (condition, then) = (self.value(condition)?, self.branch(|this| this.value(then))?);
                self.frame.scope.truncate(scope);
                let otherwise = self.branch(|this| this.optional(otherwise.as_ref(), at))?;
                return self.choose(condition, then, otherwise, at);
            }
            Kind::Match(subject, arms) => {
                let subject = self.value(subject)?;
                let subject = self.keep(subject);
                return self.arms(&subject, arms);
            }
            Kind::Loop(name, condition, body) => return self.while_loop(*name, condition.as_ref(), body, at),
            Kind::For(name, pattern, items, body) => self.for_loop(*name, pattern, items, body, at)?,
            Kind::Break(name, value) => {
                return self.optional(value.as_ref(), at).and_then(|value| self.break_with(*name, value, at));
            }
            Kind::Continue(name) => {
                return self.jump(StmtKind::Continue(self.frame.targets[self.target(*name)].label), at);
            }
            Kind::Return(value) => return self.leave(value.as_ref(), at),
            Kind::Trap(message) => return self.jump(StmtKind::Trap(message.map(str::to_owned)), at),
            Kind::Print(pieces, values) => self.print(pieces, values, at)?,
            _ => unreachable!("`value` lowers the other kinds"),
        }
        Ok(unit(at))
    }

    fn optional(&mut self, node: Option<&Node>, at: Location) -> Outcome {
        node.map_or(Ok(unit(at)), |node| self.value(node))
    }

    fn jump(&mut self, jump: StmtKind, at: Location) -> Outcome {
        self.push(jump.at(at));
        Err(Stop::Diverged)
    }

    fn break_with(&mut self, name: Option<Name>, value: Expr, at: Location) -> Outcome {
        let position = self.target(name);
        let Target { label, mut join, .. } = self.frame.targets[position];
        let stmts = self.deliver(&mut join, (Vec::new(), Some(value)))?;
        self.frame.stmts.extend(stmts);
        self.frame.targets[position].join = join;
        self.jump(StmtKind::Break(label), at)
    }

    /// Adds a block that `targeted` has lowered, and gives its value.
    pub(super) fn labelled(&mut self, (label, body, mut join): (Label, Branch, Join), at: Location) -> Outcome {
        if !join.is_reached {
            self.frame.stmts.extend(body.0);
            return body.1.ok_or(Stop::Diverged);
        }
        let body = self.deliver(&mut join, body)?;
        self.merge(join, StmtKind::Block(label, body).at(at))
    }

    /// Returns from the function or the closure.
    pub(super) fn leave(&mut self, value: Option<&Node>, at: Location) -> Outcome {
        let value = self.optional(value, at)?;
        if let Some(result) = self.frame.inlined_result.clone() {
            let value = self.coerce(value.into_place(), &result)?;
            return self.break_with(Some(RETURN), value, at);
        }
        let value = match (self.frame.result.clone(), self.frame.declared_result.clone()) {
            (Some(settled), _) => self.conform(value, &settled)?,
            (None, declared) => self.coerce(value.into_place(), &declared.unwrap_or(Type::Unit))?,
        };
        self.frame.result = Some(value.ty.clone());
        if value.ty != Type::Unit {
            return self.jump(StmtKind::Return(Some(value)), at);
        }
        self.discard(value);
        self.jump(StmtKind::Return(None), at)
    }

    pub(super) fn discard(&mut self, value: Expr) {
        if !matches!(value.kind, ExprKind::Constant(_)) {
            self.push(value.into_stmt());
        }
    }

    fn block(&mut self, stmts: &[Node], value: Option<&Node>, at: Location) -> Outcome {
        let (stmts, value) = self.branch(|this| {
            stmts.iter().try_for_each(|stmt| this.value(stmt).map(|value| this.discard(value)))?;
            this.optional(value, at)
        })?;
        // A variable that is never assigned has no type, and needs no declaration.
        let locals = &self.frame.locals;
        let is_typed =
            |stmt: &Stmt| !matches!(stmt.kind, StmtKind::Declare(local, _) if locals[local.0].ty == Type::Unit);
        self.frame.stmts.extend(stmts.into_iter().filter(is_typed));
        value.ok_or(Stop::Diverged)
    }

    fn declare_unassigned(&mut self, pattern: &Pattern, at: Location) {
        match pattern {
            Pattern::Bind(name, _) => {
                let local = self.local(Some(name.to_string()), Type::Unit);
                self.frame.scope.push((name, local));
                self.push(StmtKind::Declare(local, None).at(at));
            }
            Pattern::Members(_, members) => members.iter().for_each(|member| self.declare_unassigned(&member.1, at)),
            _ => {}
        }
    }

    fn target(&self, name: Option<Name>) -> usize {
        let is_it = |target: &Target| if name.is_some() { target.name == name } else { target.is_loop };
        self.frame.targets.iter().rposition(is_it).expect("rustc has checked the labels")
    }

    pub(super) fn innermost_loop(&self) -> Label {
        self.frame.targets[self.target(None)].label
    }

    pub(super) fn label(&mut self) -> Label {
        self.frame.labels += 1;
        Label(self.frame.labels)
    }

    /// Lowers the body of a loop or labelled block, and tells what its `break`s gave.
    pub(super) fn targeted(
        &mut self,
        name: Option<Name>,
        is_loop: bool,
        lower: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome<(Label, Branch, Join)> {
        let label = self.label();
        self.frame.targets.push(Target { name, label, is_loop, join: Join::default() });
        let body = self.branch(lower)?;
        Ok((label, body, self.frame.targets.pop().expect("the target was pushed").join))
    }

    /// The statements of a branch, which end by handing over its value.
    pub(super) fn deliver(&mut self, join: &mut Join, (mut stmts, value): Branch) -> Outcome<Vec<Stmt>> {
        let Some(value) = value else { return Ok(stmts) };
        join.is_reached = true;
        let (handover, _) = self.branch(|this| {
            if value.ty == Type::Unit {
                this.discard(value);
                return Ok(());
            }
            let local = *join.local.get_or_insert_with(|| this.local(None, value.ty.clone()));
            this.store(this.place_of(local, value.at), value)
        })?;
        stmts.extend(handover);
        Ok(stmts)
    }

    /// Adds the statement whose paths meet in `join`, and gives their value.
    pub(super) fn merge(&mut self, join: Join, stmt: Stmt) -> Outcome {
        let at = stmt.at;
        self.frame.stmts.extend(join.local.map(|local| StmtKind::Declare(local, None).at(at)));
        self.push(stmt);
        let value = join.local.map_or(unit(at), |local| self.place_of(local, at).read());
        join.is_reached.then_some(value).ok_or(Stop::Diverged)
    }

    pub(super) fn choose(&mut self, condition: Expr, then: Branch, otherwise: Branch, at: Location) -> Outcome {
        let is_number = |(_, value): &Branch| value.as_ref().is_some_and(|value| value.ty.scalar().is_some());
        if is_number(&then)
            && let [Some(then), Some(otherwise)] =
                [&then, &otherwise].map(|(stmts, value)| as_expr(stmts, value.as_ref()?))
        {
            return Ok(condition.conditional(then, otherwise));
        }
        let mut join = Join::default();
        // References to arrays of different shapes meet as a slice.
        if let (Some(first), Some(second)) = (&then.1, &otherwise.1)
            && !self.types.are_alike(&first.ty, &second.ty)
        {
            let types = [&first.ty, &second.ty].map(|ty| innermost_pointer(ty).clone());
            let common = match &types[0] {
                Type::Reference(Reference::Pointer, array, space) if types[0] != types[1] => {
                    array.element().map(|element| element.slice(*space))
                }
                same => Some(same.clone()),
            };
            join.local = common.map(|ty| self.local(None, ty));
        } else if let (Some(first), Some(second)) = (&then.1, &otherwise.1)
            && first.ty != second.ty
            && self.respace(first, &second.ty).is_some()
        {
            join.local = Some(self.local(None, second.ty.clone()));
        }
        let (then, otherwise) = (self.deliver(&mut join, then)?, self.deliver(&mut join, otherwise)?);
        self.merge(join, StmtKind::If(condition, then, otherwise).at(at))
    }

    /// `left || right` if `decided` is true, and else `left && right`.
    pub(super) fn short_circuit(
        &mut self,
        left: Expr,
        decided: bool,
        right: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let at = left.at;
        let (right, known) = (self.branch(right)?, (Vec::new(), Some(Expr::truth(decided, at))));
        if decided { self.choose(left, known, right, at) } else { self.choose(left, right, known, at) }
    }

    /// `left && right`, where the variables that `right` declares stay in scope.
    pub(super) fn and_then(&mut self, left: Expr, right: &Node) -> Outcome {
        if !declares(right) {
            return self.short_circuit(left, false, |this| this.value(right));
        }
        self.guarded(left, |this| this.value(right).map(Some))
    }

    /// Runs a test only if a condition holds, and gives whether both do. The variables that the test declares stay in
    /// scope, and are zero if it has not run.
    pub(super) fn guarded(
        &mut self,
        condition: Expr,
        test: impl FnOnce(&mut Self) -> Outcome<Option<Expr>>,
    ) -> Outcome {
        let (at, outer) = (condition.at, take(&mut self.frame.stmts));
        let passes = test(self);
        let (stmts, mut inner) = (replace(&mut self.frame.stmts, outer), Vec::new());
        let passes = match passes {
            Err(Stop::Diverged) => {
                return refuse("a `let` whose value never comes is not supported here in kernels", at);
            }
            passes => passes?,
        };
        for stmt in stmts {
            match stmt.kind {
                StmtKind::Declare(local, value) => {
                    self.push(StmtKind::Declare(local, None).at(stmt.at));
                    inner.extend(value.map(|value| self.place_of(local, stmt.at).assign(value).into_stmt()));
                }
                _ => inner.push(stmt),
            }
        }
        let holds = self.declare(None, condition);
        inner.extend(passes.map(|passes| holds.clone().assign(passes).into_stmt()));
        self.push(StmtKind::If(holds.clone().read(), inner, Vec::new()).at(at));
        Ok(holds.read())
    }

    /// rustc has checked that some arm matches, so the last needs no test.
    fn arms(&mut self, subject: &Expr, arms: &[(Pattern, Option<Node>, Node)]) -> Outcome {
        let [(pattern, guard, body), rest @ ..] = arms else { return self.jump(StmtKind::Trap(None), subject.at) };
        let (scope, at) = (self.frame.scope.len(), self.at(body));
        let condition = match (self.destructure(pattern, subject.clone())?, guard) {
            (test, None) => test.filter(|_| !rest.is_empty()),
            (test, Some(guard)) => Some(self.and_then(test.unwrap_or(Expr::truth(true, at)), guard)?),
        };
        let then = self.branch(|this| this.value(body))?;
        self.frame.scope.truncate(scope);
        let Some(condition) = condition else {
            self.frame.stmts.extend(then.0);
            return then.1.ok_or(Stop::Diverged);
        };
        let otherwise = self.branch(|this| this.arms(subject, rest))?;
        self.choose(condition, then, otherwise, at)
    }
}
