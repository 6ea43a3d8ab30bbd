//! `hat-lift-strides`: gives each iteration of a grid-stride loop a work-item of its own.
//!
//! `for (i = gix(); i < n; i += gsx())` fits any launch to `n` elements, which the compiler can do better. The loop must
//! be all that the kernel does, its iterations must be independent, and nothing else may read that id or size.

use crate::analysis::axes::{Symbols, independent, may_change};
use crate::analysis::depends_on;
use crate::analysis::stage::work_item_kernels;
use crate::analysis::tiles::common_start;
use crate::rewrite::counting::{Counting, greatest};
use crate::rewrite::simplify::simplify;
use crate::step::Step;
use hat_dialect::{Axis, Builder, Entry, For, Op, OpKind, Sign, Stage, Value, While};
use hat_runtime::{Axes, Formula, Input, Operator};

pub static PASS: Step = Step {
    name: "hat-lift-strides",
    summary: "Make the iterations of a grid-stride loop the x axis of the launch",
    needs: Stage::Checked,
    run: |root, _| {
        work_item_kernels(root).into_iter().filter(|&entry| may_change(entry)).for_each(lift);
        Ok(())
    },
    ..Step::PLAIN
};

fn lift(entry: Entry) {
    let Some(op) = grid_stride_loop(entry) else { return };
    let (b, ty, (id, size)) = (Builder::before(op.0), op.counter().ty(), (op.lower(), op.step()));
    // Together the work-items run this loop.
    op.0.set_operand(0, b.zero(ty));
    op.0.set_operand(2, b.int(ty, 1));
    match axes(entry, op) {
        Ok(axes) => {
            op.0.remark("this grid-stride loop is the x axis of the launch: its iterations are independent");
            b.take_block(op.body(), &[b.resize(Sign::Unsigned, b.geometry(OpKind::GlobalId, Axis::X), ty)]);
            op.0.erase();
            entry.set_grouping(entry.grouping());
            entry.set_axes(&axes);
        }
        Err((cause, why)) => {
            cause.remark(format!("the grid-stride loop is no axis of the launch: {why}"));
            op.0.set_operand(0, id);
            op.0.set_operand(2, size);
        }
    }
    entry.op().erase_dead_code();
}

/// Whether a value is the global id or size along x, in 32 bits or more.
fn is_along_x(value: Value, kind: OpKind) -> bool {
    use OpKind::*;
    value.op().filter(|_| value.ty().bits() >= Some(32)).is_some_and(|op| match op.kind() {
        Narrow | ExtSI | ExtUI | IndexCast | IndexCastUI => is_along_x(op.operand(0), kind),
        own => own == kind && op.keyword::<Axis>() == Axis::X,
    })
}

/// The only op with effects that depend on an id, as a counted loop, if it is such a loop.
fn grid_stride_loop(entry: Entry) -> Option<For> {
    let only = || {
        let (mut ops, common) = (entry.0.body().body(), common_start(entry));
        ops.retain(|op| !op.is_pure() && op.kind() != OpKind::Alloc && !common.contains(op));
        let reads_size = |op: &Op| !op.is_pure() && depends_on(op.operands(), |it| it.kind() == OpKind::GlobalSize);
        (ops.len() == 1 && !common.iter().any(reads_size)).then(|| ops[0])
    };
    let strides = |start, step| is_along_x(start, OpKind::GlobalId) && is_along_x(step, OpKind::GlobalSize);
    if let Some(op) = only().filter(|op| op.kind() == OpKind::While) {
        let counting = Counting::of(While(op)).filter(|counting| counting.endless_bound().is_none())?;
        counting.step.is_some_and(|step| strides(counting.start(), step)).then(|| counting.close())?;
        simplify(entry.0);
    }
    only().filter(|op| op.kind() == OpKind::For).map(For).filter(|op| strides(op.lower(), op.step()))
}

fn axes<'c>(entry: Entry<'c>, op: For<'c>) -> Result<Axes, (Op<'c>, &'static str)> {
    let is_x = |op: Op| op.kind().is_geometry() && op.keyword::<Axis>() == Axis::X;
    if depends_on(op.0.walk().into_iter().flat_map(Op::operands).collect(), is_x) {
        return Err((op.0, "it reads the id or the size along x for more"));
    }
    let mut symbols = Symbols::new();
    independent(entry, &[op], &mut symbols)?;
    let count = symbols.exact(op.upper(), op.sign()).and_then(|count| symbols.formula(&count));
    let count = count.ok_or((op.0, "its bound differs between work-items"))?;
    let (size, mut axes) = (Formula::from(Input::Size(0)), Axes { needs: symbols.needs, ..Axes::default() });
    axes.needs.push((count.clone() + size.clone()).at_most(greatest(Sign::Signed, op.counter().ty()) as i64));
    (axes.sizes[0], axes.ids[0]) = (count, Formula::from(Input::Id(0)).with(Operator::Rem, size));
    Ok(axes)
}
