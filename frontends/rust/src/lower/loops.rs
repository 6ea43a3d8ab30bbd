//! Loops.

use super::control::{as_expr, declares};
use super::*;

/// Runs from `start` by `step` while short of `end`. Only -1 steps down, and then the items are below the counter.
pub(super) struct Counter {
    pub start: Expr,
    pub end: Expr,
    pub step: i128,
}

impl Counter {
    pub fn up_to(end: Expr) -> Self {
        Self { start: like(&end, 0), end, step: 1 }
    }
}

impl Lowerer {
    pub(super) fn while_loop(&mut self, name: Option<Name>, test: Option<&Node>, body: &Node, at: Location) -> Outcome {
        let mut condition = Expr::truth(true, at);
        let (label, body, join) = self.targeted(name, true, |this| {
            if let Some(test) = test {
                if declares(test) {
                    let test = this.value(test)?;
                    this.leave_loop_unless(test, at);
                    return this.value(body);
                }
                let (stmts, test) = this.branch(|this| this.value(test))?;
                match test.as_ref().and_then(|test| as_expr(&stmts, test)) {
                    Some(test) => condition = test,
                    None => {
                        this.frame.stmts.extend(stmts);
                        this.leave_loop_unless(test.ok_or(Stop::Diverged)?, at);
                    }
                }
            }
            this.value(body)
        })?;
        let body = self.deliver(&mut Join::default(), body)?;
        let repeat = Loop { label, counters: Vec::new(), condition, test: Test::First, body, step: Vec::new() };
        match self.merge(join, StmtKind::Loop(repeat.into()).at(at)) {
            Err(Stop::Diverged) if test.is_some() => Ok(unit(at)),
            outcome => outcome,
        }
    }

    pub(super) fn leave_loop_unless(&mut self, condition: Expr, at: Location) {
        let leave = vec![StmtKind::Break(self.innermost_loop()).at(at)];
        self.push(StmtKind::If(condition, Vec::new(), leave).at(at));
    }

    pub(super) fn for_loop(
        &mut self,
        name: Option<Name>,
        pattern: &Pattern,
        items: &Node,
        body: &Node,
        at: Location,
    ) -> Outcome<()> {
        let items = self.value(items)?;
        let items = self.sequence(items)?;
        self.each(name, items, at, |this, item| this.bind(pattern, item).and_then(|()| this.value(body)))
    }

    /// Stores one value in every element of an array or a slice.
    pub(super) fn fill(&mut self, elements: Place, value: Expr, at: Location) -> Outcome<()> {
        let length = self.length(elements.clone(), at)?;
        let counter = Counter::up_to(self.keep(length));
        self.count(None, counter, at, |this, position| {
            let element = this.element(elements, vec![position], at)?;
            this.store(element, value).map(|()| unit(at))
        })
    }

    pub(super) fn count(
        &mut self,
        name: Option<Name>,
        Counter { start, end, step }: Counter,
        at: Location,
        body: impl FnOnce(&mut Self, Expr) -> Outcome,
    ) -> Outcome<()> {
        let counter = self.declare(None, start.located(at));
        let (now, amount) = (counter.clone().read(), like(&end, step.abs()));
        let (comparison, operator, item) = match step {
            -1 => (Comparison::Greater, Binary::Subtract, now.clone().binary(Binary::Subtract, amount.clone())),
            _ => (Comparison::Less, Binary::Add, now.clone()),
        };
        let (label, body, _) = self.targeted(name, true, |this| {
            let item = this.keep(item);
            body(this, item)
        })?;
        let repeat = Loop {
            label,
            counters: Vec::from_iter(counter.as_local()),
            condition: now.clone().compare(comparison, end),
            test: Test::First,
            body: self.deliver(&mut Join::default(), body)?,
            step: vec![counter.assign(now.binary(operator, amount)).into_stmt()],
        };
        self.push(StmtKind::Loop(repeat.into()).at(at));
        Ok(())
    }
}
