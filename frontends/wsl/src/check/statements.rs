//! Statements, and whether control can get past them.

use super::*;
use crate::ast::StmtKind as Source;

/// A longer chain of `else if` becomes a flat block, so that it does not nest.
const NESTED_BRANCHES: usize = 8;

/// Whether a statement can be followed by the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Flow {
    Continues,
    /// It cannot, but the original language does not see that, and its programs have a `return` there.
    Ends,
    /// It cannot, and what follows is an error.
    PlainlyEnds,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Construct {
    Loop,
    Switch,
    Case,
}

/// Something that jumps inside it can leave.
pub(super) struct Target {
    construct: Construct,
    pub label: Label,
    pub is_left: bool,
    is_continued: bool,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn block(&mut self, stmts: &'a [ast::Stmt], out: &mut Vec<Stmt>) -> Flow {
        self.scoped(|this| {
            let (mut flow, mut has_reported) = (Flow::Continues, false);
            for stmt in stmts.iter().filter(|stmt| !matches!(stmt.kind, Source::Empty)) {
                if flow == Flow::PlainlyEnds && !has_reported {
                    this.error("unreachable code", stmt.span);
                    has_reported = true;
                }
                flow = flow.max(this.stmt(stmt, out));
            }
            flow
        })
    }

    /// A statement with a scope of its own.
    fn branch(&mut self, stmt: &'a ast::Stmt) -> (Vec<Stmt>, Flow) {
        let mut out = Vec::new();
        let flow = self.scoped(|this| this.stmt(stmt, &mut out));
        (out, flow)
    }

    fn stmt(&mut self, stmt: &'a ast::Stmt, out: &mut Vec<Stmt>) -> Flow {
        let (span, at) = (stmt.span, stmt.span.location());
        let jump = match &stmt.kind {
            Source::Block(stmts) => return self.block(stmts, out),
            Source::If(branches, otherwise) => return self.if_stmt(branches, otherwise.as_deref(), at, out),
            Source::Loop(source) => return self.scoped(|this| this.repeat(source, at, out)),
            Source::Switch(subject, cases) => return self.switch(subject, cases, span, out),
            Source::Variables { is_constant, ty, declarators } => {
                self.variables(*is_constant, ty, declarators, out);
                return Flow::Continues;
            }
            Source::Expr(expr) => {
                self.effects(expr, out);
                return Flow::Continues;
            }
            Source::Empty => return Flow::Continues,
            Source::Invalid => return Flow::Ends,
            Source::Break => {
                self.leave(&[Construct::Loop, Construct::Switch], "`break` outside a loop or switch", span)
            }
            Source::Fallthrough => self.leave(&[Construct::Case], "`fallthrough` outside a switch", span),
            Source::Continue => match self.innermost(&[Construct::Loop]) {
                Some(target) => {
                    target.is_continued = true;
                    Ok(StmtKind::Continue(target.label))
                }
                None => Err(self.error("`continue` outside a loop", span)),
            },
            Source::Return(value) => self.return_value(value.as_ref(), span).map(StmtKind::Return),
            Source::Trap => Ok(StmtKind::Trap(None)),
        };
        jump.map_or(Flow::Ends, |jump| {
            out.push(jump.at(at));
            Flow::PlainlyEnds
        })
    }

    fn effects(&mut self, expr: &'a ast::Expr, out: &mut Vec<Stmt>) {
        match &expr.kind {
            ast::ExprKind::Comma(parts) => parts.iter().for_each(|part| self.effects(part, out)),
            _ if let Some(stmt) = self.debugging(expr) => out.extend(stmt),
            _ => out.extend(self.expr(expr, None).map(Expr::into_stmt)),
        }
    }

    fn innermost(&mut self, constructs: &[Construct]) -> Option<&mut Target> {
        self.frame.targets.iter_mut().rfind(|target| constructs.contains(&target.construct))
    }

    fn leave(&mut self, constructs: &[Construct], misplaced: &str, span: Span) -> Outcome<StmtKind> {
        let Some(target) = self.innermost(constructs) else { return Err(self.error(misplaced, span)) };
        target.is_left = true;
        Ok(StmtKind::Break(target.label))
    }

    fn label(&mut self) -> Label {
        self.frame.labels += 1;
        Label(self.frame.labels)
    }

    /// Checks the inside of a construct, and tells how it was left.
    pub(super) fn within<T>(&mut self, construct: Construct, check: impl FnOnce(&mut Self) -> T) -> (T, Target) {
        let label = self.label();
        self.frame.targets.push(Target { construct, label, is_left: false, is_continued: false });
        let result = check(self);
        (result, self.frame.targets.pop().expect("the target was pushed above"))
    }

    fn return_value(&mut self, value: Option<&'a ast::Expr>, span: Span) -> Outcome<Option<Expr>> {
        let result = self.frame.function.map_or(Err(Reported), |id| self.signatures[id.0].result.clone());
        match (value, result) {
            (Some(value), Ok(result)) => self.expect(value, &result).map(Some),
            (Some(value), Err(Reported)) => Err(self.check_only(value)),
            (None, result) => match result? {
                Type::Unit => Ok(None),
                result => {
                    Err(self.error(format!("this `return` needs a value of type `{}`", self.show(&result)), span))
                }
            },
        }
    }

    fn variables(
        &mut self,
        is_constant: bool,
        ty: &'a ast::Type,
        declarators: &'a [ast::Declarator],
        out: &mut Vec<Stmt>,
    ) {
        let storage = self.storage(ty);
        for ast::Declarator { name, value } in declarators {
            let binding = match (&storage, value) {
                (Err(Reported), value) => Err(value.as_ref().map_or(Reported, |value| self.check_only(value))),
                (Ok((ty, space)), _) => {
                    let variable = Variable { name: Some(name.text.into()), ty: ty.clone(), space: *space };
                    Ok(self.variable(variable, is_constant, value.as_ref(), name.span, out))
                }
            };
            self.declare(*name, binding);
        }
    }

    fn storage(&mut self, source: &'a ast::Type) -> Outcome<(Type, Space)> {
        let (ty, space) = self.type_and_space(source)?;
        self.refuse_void(&ty, source.span)?;
        let is_kernel =
            self.frame.function.is_some_and(|id| matches!(self.file.functions[id.0].role, ast::Role::Kernel(_)));
        match space {
            None => Ok((ty, Space::Thread)),
            Some(Space::Threadgroup) if is_kernel => {
                self.check_storage(&ty, Space::Threadgroup, source.span).map(|()| (ty, Space::Threadgroup))
            }
            Some(Space::Threadgroup) => {
                Err(self.error("only a kernel declares `threadgroup` memory; pass a reference to it", source.span))
            }
            Some(space) => Err(self.stray_space(space, source.span)),
        }
    }

    fn variable(
        &mut self,
        variable: Variable,
        is_constant: bool,
        value: Option<&'a ast::Expr>,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Binding {
        match value {
            Some(value) if variable.space == Space::Threadgroup => {
                self.error("`threadgroup` memory is shared, and cannot have an initialiser", value.span);
            }
            None if is_constant => _ = self.error("a constant needs a value", span),
            _ => {}
        }
        let value = value.and_then(|value| self.expect(value, &variable.ty).ok());
        if let Some(lanes) = value.as_ref().filter(|_| is_constant).and_then(Expr::fold) {
            return Binding::Constant(constant(variable.ty, &lanes, span.location()).into());
        }
        let local = self.add_local(variable);
        self.frame.read_only.extend(is_constant.then_some(local));
        out.push(StmtKind::Declare(local, value).at(span.location()));
        Binding::Local(local)
    }

    fn if_stmt(
        &mut self,
        branches: &'a [(ast::Expr, ast::Stmt)],
        otherwise: Option<&'a ast::Stmt>,
        at: Location,
        out: &mut Vec<Stmt>,
    ) -> Flow {
        let (mut checked, mut flow) = (Vec::new(), Flow::PlainlyEnds);
        for (position, (condition, body)) in branches.iter().enumerate() {
            let at = if position == 0 { at } else { condition.span.location() };
            let (condition, (body, branch_flow)) = (self.condition(condition), self.branch(body));
            checked.extend(condition.map(|condition| (condition, body, at)));
            flow = flow.min(branch_flow);
        }
        let (last, last_flow) = otherwise.map_or((Vec::new(), Flow::Continues), |stmt| self.branch(stmt));
        if checked.len() <= NESTED_BRANCHES {
            let nest = |rest, (condition, body, at)| vec![StmtKind::If(condition, body, rest).at(at)];
            out.extend(checked.into_iter().rev().fold(last, nest));
        } else {
            let label = self.label();
            let branches = checked.into_iter().map(|(condition, mut body, at)| {
                body.push(StmtKind::Break(label).at(at));
                StmtKind::If(condition, body, Vec::new()).at(at)
            });
            out.push(StmtKind::Block(label, branches.chain(last).collect()).at(at));
        }
        flow.min(last_flow)
    }

    fn repeat(&mut self, source: &'a ast::Loop, at: Location, out: &mut Vec<Stmt>) -> Flow {
        let first = out.len();
        source.start.iter().for_each(|start| _ = self.stmt(start, out));
        let declared = |stmt: &Stmt| if let StmtKind::Declare(local, _) = stmt.kind { Some(local) } else { None };
        let counters = out[first..].iter().filter_map(declared).collect();
        let condition = source.condition.as_ref().map_or(Ok(Expr::truth(true, at)), |test| self.condition(test));
        let mut step = Vec::new();
        source.step.iter().for_each(|expr| self.effects(expr, &mut step));
        let ((body, body_flow), target) = self.within(Construct::Loop, |this| this.branch(&source.body));

        let Ok(condition) = condition else { return Flow::Ends };
        let is_endless = condition.fold().is_some_and(|lanes| lanes == [1]);
        let is_entered = source.test == Test::AfterBody || matches!(condition.kind, ExprKind::Constant(1));
        let condition = if is_endless { Expr::truth(true, at) } else { condition };
        out.push(
            StmtKind::Loop(Loop { label: target.label, counters, condition, test: source.test, body, step }.into())
                .at(at),
        );
        if target.is_left {
            return Flow::Continues;
        }
        let by_body = if is_entered && !target.is_continued { body_flow } else { Flow::Continues };
        by_body.max(if is_endless { Flow::Ends } else { Flow::Continues })
    }
}
