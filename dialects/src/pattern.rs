//! Local rewrites, and running them until none applies.

use crate::{Op, Result, Value, count};

/// Patterns that fire more often than this for each op, and [`SPARE_REWRITES`] more, are taken to undo each other.
const REWRITES_PER_OP: usize = 64;
const SPARE_REWRITES: usize = 1024;

/// A rewrite of one op and what lies near it.
#[derive(Clone, Copy)]
pub struct Pattern {
    name: &'static str,
    rewrite: for<'c> fn(Op<'c>) -> Result<'c, bool>,
}

impl Pattern {
    /// `rewrite` is tried on each op, and says whether it has changed anything. The name is for statistics.
    pub const fn new(name: &'static str, rewrite: for<'c> fn(Op<'c>) -> Result<'c, bool>) -> Self {
        Self { name, rewrite }
    }
}

/// Tries the patterns, in their order, on the ops in `root` until none fires, and erases the ops that become dead. Inner
/// ops come before those that hold them. Gives the number of rewrites.
pub fn apply_patterns<'c>(root: Op<'c>, patterns: &[Pattern]) -> Result<'c, usize> {
    let (limit, mut fired) = (REWRITES_PER_OP * root.walk().len() + SPARE_REWRITES, 0);
    loop {
        let (before, mut pending) = (fired, Vec::new());
        push_inner(root, &mut pending);
        while let Some(op) = pending.pop() {
            if op == root || !root.contains(op) {
                continue;
            }
            let (near, location) = (neighbours(op), op.location());
            if op.is_dead() {
                op.erase();
            } else if let Some(name) = fire(op, patterns)? {
                count(name, 1);
                fired += 1;
                if fired > limit {
                    let message =
                        format!("the patterns reach no fixed point: `{name}` still fires after {limit} rewrites");
                    return Err(crate::Error::new(location, message));
                }
            } else {
                continue;
            }
            pending.extend(near);
        }
        if fired == before {
            return Ok(fired);
        }
    }
}

/// Pushes the ops in `op`, so that they are popped in order, each after those that it holds.
fn push_inner<'c>(op: Op<'c>, pending: &mut Vec<Op<'c>>) {
    for inner in op.blocks().into_iter().flat_map(|block| block.ops()).rev() {
        pending.push(inner);
        push_inner(inner, pending);
    }
}

/// The ops that a rewrite of `op` is likely to give a chance.
fn neighbours(op: Op) -> Vec<Op> {
    let users = op.results().into_iter().flat_map(Value::uses).map(|used| used.op);
    users.chain(op.operands().into_iter().filter_map(Value::op)).collect()
}

fn fire<'c>(op: Op<'c>, patterns: &[Pattern]) -> Result<'c, Option<&'static str>> {
    for pattern in patterns {
        if (pattern.rewrite)(op)? {
            return Ok(Some(pattern.name));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Builder, Context, Module, OpKind};

    /// `x * n` is `x * (n - 1) + x`, down to `x`.
    const PEEL: Pattern = Pattern::new("peel", |op| {
        let Some(factor) = (op.kind() == OpKind::MulI).then(|| op.operand(1).as_int()).flatten() else {
            return Ok(false);
        };
        let (b, x) = (Builder::before(op), op.operand(0));
        op.replace(&[b.add(b.mul_int(x, factor - 1), x)]);
        Ok(true)
    });

    fn rewritten(factor: i32) -> std::result::Result<(usize, usize), String> {
        let text = format!(
            "func.func @f(%x: i32) -> i32 {{
              %n = arith.constant {factor} : i32
              %y = arith.muli %x, %n : i32
              return %y : i32
            }}"
        );
        let mut module = Module::parse(&Context::new(), text.as_bytes(), "test").unwrap();
        let outcome = module.edit(|root| Ok((apply_patterns(root, &[PEEL])?, root.functions()[0].body().body().len())));
        outcome.map_err(|errors| errors.to_string())
    }

    #[test]
    fn new_ops_are_rewritten_too_and_dead_ones_go() {
        assert_eq!(rewritten(5), Ok((4, 4)));
    }

    #[test]
    fn patterns_that_do_not_end_are_an_error() {
        assert!(rewritten(-1).unwrap_err().contains("test:3:20: error: the patterns reach no fixed point: `peel`"));
    }
}
