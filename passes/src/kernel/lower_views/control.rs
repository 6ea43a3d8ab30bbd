//! Control flow, with the parts of each value passed in its place.

use super::{Flattener, memory::Place, parts};
use hat_dialect::{Builder, For, If, Op, OpKind, Result, Value, While};

impl<'c> Flattener<'c> {
    pub(super) fn control(&mut self, b: Builder<'c>, op: Op<'c>) -> Result<'c, Vec<Value<'c>>> {
        match op.kind() {
            OpKind::If => self.branch(b, If(op)),
            OpKind::For => self.counted_loop(b, For(op)),
            _ => self.general_loop(b, While(op)),
        }
    }

    fn branch(&mut self, b: Builder<'c>, old: If<'c>) -> Result<'c, Vec<Value<'c>>> {
        let (condition, mut outcome) = (self.scalar(old.condition()), Ok(()));
        let Some(otherwise) = old.else_block() else {
            b.if_then(condition, |b| outcome = self.body(b, old.then_block()));
            return outcome.map(|()| Vec::new());
        };
        let results = b.if_else(condition, |b, taken| {
            let block = if taken { old.then_block() } else { otherwise };
            outcome = outcome.clone().and_then(|()| self.body(b, block));
            if outcome.is_ok() { self.all_parts(&block.terminator().operands()) } else { Vec::new() }
        });
        outcome.map(|()| results)
    }

    fn counted_loop(&mut self, b: Builder<'c>, old: For<'c>) -> Result<'c, Vec<Value<'c>>> {
        let bounds = [old.lower(), old.upper(), old.step()].map(|bound| self.scalar(bound));
        let new = b.open_for(old.sign(), bounds, &self.all_parts(&old.inits()));
        let inner = b.inside(new.body());
        self.bind(&old.body().arguments(), &new.body().arguments());
        self.body(inner, old.body())?;
        inner.yield_values(&self.for_next_iteration(inner, &old.body().terminator().operands()));
        Ok(new.0.results())
    }

    fn general_loop(&mut self, b: Builder<'c>, old: While<'c>) -> Result<'c, Vec<Value<'c>>> {
        let types: Vec<_> = old.0.result_types().into_iter().flat_map(parts::types).collect();
        let new = b.open_while(&self.all_parts(&old.0.operands()), &types);
        let (before, after) = (b.inside(new.before()), b.inside(new.after()));
        self.bind(&old.before().arguments(), &new.before().arguments());
        self.body(before, old.before())?;
        before.condition(self.scalar(old.condition()), &self.all_parts(&old.forwarded()));
        self.bind(&old.after().arguments(), &new.after().arguments());
        self.body(after, old.after())?;
        after.yield_values(&self.for_next_iteration(after, &old.after().terminator().operands()));
        Ok(new.0.results())
    }

    /// The parts of values that a loop carries round. The next iteration overwrites the memory of a large value, so
    /// that is copied; twice, since carried values may swap places.
    fn for_next_iteration(&self, b: Builder<'c>, values: &[Value<'c>]) -> Vec<Value<'c>> {
        let mut carried: Vec<_> = values.iter().map(|&value| self.parts(value).to_vec()).collect();
        for _ in 0..2 {
            for (value, parts) in values.iter().zip(&mut carried).filter(|(value, _)| parts::is_large(value.ty())) {
                *parts = self.snapshot(b, value.ty(), Place::of(parts)).parts();
            }
        }
        carried.concat()
    }
}
