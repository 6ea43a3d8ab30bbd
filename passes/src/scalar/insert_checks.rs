//! `hat-insert-checks`: each op that may fault becomes a `hat.check` and an op that cannot.
//!
//! Where the length is known to be small, a subscript that came from 32 bits is checked in 32 bits and addresses
//! memory through `hat.in_range`. That is what lets `hat-widen` use wide accesses without testing for wrap-around.

use crate::analysis::stage::functions_at;
use crate::analysis::{is_fast, origins};
use crate::step::{Job, Step};
use hat_dialect::{Builder, FaultKind, Function, IntPredicate, Op, OpKind, PassOption, Result, Sign, Stage, Value};
use hat_runtime::SMALL_LIMIT;

pub static PASS: Step = Step {
    name: "hat-insert-checks",
    summary: "Make index, null and divisor checks explicit",
    options: &[PassOption { name: "unchecked", default: "false", help: "Drop these checks instead; traps stay" }],
    needs: Stage::Flat,
    ends: Some(Stage::Checked),
    run,
    ..Step::PLAIN
};

fn run<'c>(root: Op<'c>, job: &Job) -> Result<'c> {
    let checked = !job.options.get::<bool>("unchecked", root)? && !job.config.unchecked;
    functions_at(root, Stage::Flat).into_iter().for_each(|function| make_explicit(function, checked));
    Ok(())
}

fn make_explicit(function: Function, checked: bool) {
    let small_launch = is_fast(function.0);
    for op in function.body().walk() {
        let b = Builder::before(op);
        match op.kind() {
            OpKind::Subscript => {
                let (index, length) = (op.operand(0), op.operand(1));
                let narrow = cast_from(32, index).filter(|_| is_small(length, small_launch));
                if checked {
                    // Compared in the source's own type, the check can be proved by the source's own test.
                    let index = narrow.or(cast_from(64, index)).unwrap_or(index);
                    let limit = if index.ty().is_index() || length.as_int().is_some() {
                        b.resize(Sign::Unsigned, length, index.ty())
                    } else {
                        b.op(OpKind::Narrow, &[length], &[index.ty()], &[b.ir().keyword(Sign::Unsigned)]).result()
                    };
                    let limit = if op.attr("inclusive").is_some() { b.add_int(limit, 1) } else { limit };
                    b.check(FaultKind::Index, b.cmp(IntPredicate::Ult, index, limit), &op.operands());
                }
                op.replace(&[narrow.map_or(index, |narrow| b.value(OpKind::InRange, &[narrow], index.ty()))]);
            }
            OpKind::Deref => {
                let base = op.operand(0);
                if checked {
                    b.check(
                        FaultKind::Null,
                        b.not(b.value(OpKind::Same, &[base, b.zero(base.ty())], b.ir().bool())),
                        &[],
                    );
                }
                op.erase();
            }
            OpKind::Div | OpKind::Rem if op.attr("unchecked").is_none() => {
                let divisor = op.operand(1);
                if checked && divisor.as_int().is_none_or(|divisor| divisor == 0) {
                    b.check(FaultKind::Divisor, b.all(b.cmp(IntPredicate::Ne, divisor, b.zero(divisor.ty()))), &[]);
                }
                op.set_attr("unchecked", op.ir().unit_attr());
            }
            OpKind::Trap => {
                b.check(FaultKind::Trap, b.bool(false), &[]);
                op.erase();
            }
            _ => {}
        }
    }
}

fn cast_from(bits: u32, index: Value) -> Option<Value> {
    let cast = index.op().filter(|op| matches!(op.kind(), OpKind::IndexCast | OpKind::IndexCastUI))?;
    Some(cast.operand(0)).filter(|source| source.ty().bits() == Some(bits))
}

/// Whether a length is at most [`SMALL_LIMIT`]. One that is no constant is a parameter's, or was kept in memory.
fn is_small(length: Value, small_launch: bool) -> bool {
    origins(length).into_iter().all(|length| length.as_unsigned().map_or(small_launch, |length| length <= SMALL_LIMIT))
}
