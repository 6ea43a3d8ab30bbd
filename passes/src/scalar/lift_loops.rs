//! `hat-lift-loops`: makes a loop of a nest one more axis of the launch.
//!
//! That is the outer loop, or else an inner one that stores, as in `for k for j c[i][j] += ...`. Its iterations must be
//! independent. Any loop beside it must have the same bounds, and goes with it. The code around them then runs once for
//! each iteration, but its stores only for the first id of the new axis. Bounds that depend on ids become a guard inside
//! a box. The new axis is x if more accesses are contiguous along it than along the old x.

use crate::analysis::axes::{MIN_LANES, Sources, Symbols, independent, may_change, scattering};
use crate::analysis::contractions::loop_around;
use crate::analysis::is_invariant;
use crate::analysis::stage::work_item_kernels;
use crate::rewrite::axes::{geometry, move_to_axis};
use crate::step::Step;
use hat_dialect::{Axis, Builder, Entry, For, IntPredicate, Keyword, Op, OpKind, Sign, Stage, Value};
use hat_runtime::{Axes, Formula, Input, Operator};
use std::array;

pub static PASS: Step = Step {
    name: "hat-lift-loops",
    summary: "Make a loop with independent iterations an axis of the launch",
    needs: Stage::Checked,
    run: |root, _| {
        work_item_kernels(root).into_iter().filter(|&entry| may_change(entry)).for_each(lift);
        Ok(())
    },
    ..Step::PLAIN
};

/// A launch with more work-items gains nothing from their number alone.
const FEW_ITEMS: i64 = 1 << 16;
/// A shorter loop is not worth an axis.
const MIN_ITERATIONS: i64 = 4;
/// Loops are compared in pairs.
const MAX_LOOPS: usize = 32;
/// The bit of the loop among the [`Sources`]. The ids have the three below.
const LOOP: u32 = 1 << 3;

fn lift(entry: Entry) {
    let loops = entry.op().find(OpKind::For);
    let holds_loop = |op: Op| op.walk()[1..].iter().any(|inner| inner.kind().is_loop());
    let stores = |op: Op| For(op).carried().is_empty() && !op.find(OpKind::Write).is_empty();
    let outer = loops.iter().find(|&&op| loop_around(op).is_none() && holds_loop(op));
    let inner = loops.iter().find(|&&op| loop_around(op).is_some() && !holds_loop(op) && stores(op));
    for (&op, which) in [(outer, "outer"), (inner, "inner")].into_iter().filter_map(|(op, which)| Some((op?, which))) {
        match Lifting::new(entry, family(For(op), &loops)) {
            Ok(lifting) => {
                let axis = Axis::ALL[lifting.position];
                let text = format!("this loop is the {axis} axis of the launch: its iterations are independent");
                lifting.loops.iter().for_each(|op| op.0.remark(&text));
                return lifting.apply(entry);
            }
            Err((cause, why)) if cause == op => op.remark(format!("this loop is no axis of the launch: {why}")),
            Err((cause, why)) => cause.remark(format!("the {which} loop is no axis of the launch: {why}")),
        }
    }
}

/// A loop, and those beside it that count alike. In another nest that is the outer loop if this one is outer too.
fn family<'c>(first: For<'c>, all: &[Op<'c>]) -> Vec<For<'c>> {
    let (mut symbols, mut found, mut others) = (Symbols::new(), vec![first], all.to_vec());
    let mut counting = |op: For<'c>| {
        let bits = op.counter().ty().bits().unwrap_or(64);
        (op.sign(), op.counter().ty(), [op.lower(), op.upper(), op.step()].map(|bound| symbols.modular(bound, bits)))
    };
    if loop_around(first.0).is_some() {
        others.reverse();
    }
    for op in others.into_iter().take(MAX_LOOPS).map(For) {
        let is_beside = found.iter().all(|known| !known.0.contains(op.0) && !op.0.contains(known.0));
        if is_beside && counting(op) == counting(first) {
            found.push(op);
        }
    }
    found
}

struct Lifting<'c> {
    loops: Vec<For<'c>>,
    /// The new axis. Those from here on move up.
    position: usize,
    span: Span,
    axes: Axes,
}

/// The ids of the new axis.
struct Span {
    count: Formula,
    /// Whether id 0 stands for a counter of 0, and not for the lower bound.
    from_zero: bool,
    /// Whether each id is an iteration.
    is_full: bool,
    /// The condition that about a quarter of them are.
    is_dense: Formula,
}

impl<'c> Lifting<'c> {
    fn new(entry: Entry<'c>, loops: Vec<For<'c>>) -> Result<Self, (Op<'c>, &'static str)> {
        let (geometry, op) = (geometry(entry), loops[0]);
        let used = geometry.iter().map(|op| op.keyword::<Axis>() as usize + 1).max().unwrap_or(0);
        if used == 3 {
            return Err((op.0, "the kernel uses all three"));
        }
        let reads_sizes = !geometry.iter().all(|op| op.kind().is_id());
        let mut symbols = if reads_sizes { Symbols::new() } else { Symbols::within_guards(entry) };
        let nest = op.0.ancestors().filter(|outer| outer.kind().is_loop()).last().unwrap_or(op.0);
        if ![op.lower(), op.upper()].into_iter().all(|bound| is_invariant(bound, nest)) {
            return Err((op.0, "its bounds change in the loops around it"));
        }
        independent(entry, &loops, &mut symbols)?;
        let span =
            Span::new(op, &mut symbols).ok_or((op.0, "it skips values, and its start differs between work-items"))?;

        let ids =
            geometry.iter().filter(|op| op.kind().is_id()).map(|id| (id.result(), 1 << id.keyword::<Axis>() as u32));
        let sources = Sources::new(entry, ids.chain(loops.iter().map(|op| (op.counter(), LOOP))));
        let mut others = entry.op().find(OpKind::For);
        others.retain(|&other| loops.iter().all(|op| op.0 != other));
        if let Some(&inner) = others.iter().find(|&&inner| sources.of_bounds(inner) == LOOP) {
            return Err((inner, "work-items would no longer leave this loop together"));
        }
        let position = if used == 0 || is_better_x(&loops, &sources) { 0 } else { used };
        let (mut sizes, mut bits) = (symbols.extents[..used].to_vec(), vec![1, 2]);
        let items = sizes.iter().cloned().fold(Formula::from(1), |product, size| product * size);
        sizes.insert(position, span.count.clone());
        sizes.resize(3, 1.into());
        bits.insert(position, LOOP);

        let at_least = |least: i64, size: &Formula| Formula::from(least).at_most(size.clone());
        let mut wants =
            vec![span.is_dense.clone(), at_least(if position == 0 { MIN_LANES } else { MIN_ITERATIONS }, &span.count)];
        if others.iter().any(|&other| sources.is_product(other, bits[0], bits[1])) {
            wants.extend(sizes[..2].iter().map(|size| at_least(MIN_LANES, size)));
        } else if position > 0 {
            wants.push(items.at_most(FEW_ITEMS));
        }
        if wants.contains(&0.into()) {
            return Err((op.0, "it is short"));
        }
        wants.retain(|want| *want != 1.into());
        symbols.needs.extend((used..3).map(|axis| Formula::from(Input::Size(axis)).at_most(1)));
        let ids = array::from_fn(|axis| if axis < used { Input::Id(moved(axis, position)).into() } else { 0.into() });
        let axes = Axes { sizes: array::from_fn(|axis| sizes[axis].clone()), ids, needs: symbols.needs, wants };
        Ok(Self { loops, position, span, axes })
    }

    fn apply(self, entry: Entry<'c>) {
        let Self { loops, position, span, axes } = self;
        for old in geometry(entry) {
            move_to_axis(old, moved(old.keyword::<Axis>() as usize, position));
        }
        let top = Builder::at_start(entry.0.body());
        let id = top.geometry(OpKind::GlobalId, Axis::ALL[position]);
        let word = top.resize(Sign::Unsigned, id, top.ir().int(32));
        let is_outside = |&store: &Op<'c>| loops.iter().all(|op| !op.0.contains(store));
        for store in entry.op().find(OpKind::Write).into_iter().filter(is_outside) {
            let b = Builder::before(store);
            b.if_then(b.cmp(IntPredicate::Eq, word, b.zero(word.ty())), |b| b.take(store));
        }
        for op in loops {
            span.replace(op, if op.counter().ty().bits() > Some(32) { id } else { word });
        }
        entry.op().erase_dead_code();
        entry.set_grouping(entry.grouping());
        entry.set_axes(&axes);
    }
}

impl Span {
    fn new<'c>(op: For<'c>, symbols: &mut Symbols<'c>) -> Option<Self> {
        let (lower, upper) = (symbols.exact(op.lower(), op.sign())?, symbols.exact(op.upper(), op.sign())?);
        let (length, step) = (upper.minus(&lower)?, op.step().as_int()?);
        let is_full = symbols.formula(&length).is_some();
        // Counters that do not depend on the old ids let work-items share loads.
        let from_zero = !is_full && symbols.formula(&lower).is_none();
        let [shortest, longest] = symbols.interval(&length)?;
        let mut reach = longest.clone();
        if from_zero {
            let ([first, _], [_, end]) = (symbols.interval(&lower)?, symbols.interval(&upper)?);
            symbols.require(Formula::from(0).at_most(first)).filter(|()| step == 1)?;
            reach = end;
        }
        let is_dense = if is_full { 1.into() } else { reach.clone().at_most((shortest + longest) * 2) };
        Some(Self { count: (reach + (step - 1)).with(Operator::Div, step), from_zero, is_full, is_dense })
    }

    /// Replaces a loop by the iteration that an id stands for.
    fn replace<'c>(&self, op: For<'c>, id: Value<'c>) {
        let (b, less) = (Builder::before(op.0), IntPredicate::less(op.sign()));
        let mut counter = b.resize(Sign::Unsigned, id, op.counter().ty());
        if !self.from_zero {
            counter = b.add(op.lower(), b.mul(counter, op.step()));
        }
        let body = |b: Builder<'c>| _ = b.take_block(op.body(), &[counter]);
        if self.is_full {
            body(b);
        } else {
            let has_begun = if self.from_zero { b.cmp(less.negated(), counter, op.lower()) } else { b.bool(true) };
            b.if_then(b.and(has_begun, b.cmp(less, counter, op.upper())), body);
        }
        op.0.erase();
    }
}

/// Where an old axis is once the new one is at `position`.
fn moved(axis: usize, position: usize) -> usize {
    axis + usize::from(axis >= position)
}

/// Whether neighbouring iterations scatter fewer accesses, and split fewer loops, than neighbours along x.
fn is_better_x<'c>(loops: &[For<'c>], sources: &Sources<'c>) -> bool {
    let (mut symbols, mut costs) = (Symbols::new(), [0, 0]);
    for op in loops {
        let variables = [(symbols.modular(op.counter(), 32), LOOP), (symbols.id(0), 1)];
        for (cost, (variable, bit)) in costs.iter_mut().zip(variables) {
            *cost += scattering(&op.body().walk(), &variable, bit, (sources, &mut symbols));
        }
    }
    costs[0] < costs[1]
}
