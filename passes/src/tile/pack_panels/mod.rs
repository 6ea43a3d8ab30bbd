//! `hat-pack-panels`: on a CPU, keeps what all rows of a group load in a loop in one contiguous panel.
//!
//! A matrix product walks down columns. Their pieces lie a row apart, often in the same few cache sets, so each row of
//! threads would get them from far away again. Instead the first thread stores them in order, after any transposition
//! or conversion, and all threads read the panel. A loop that outgrows the panel runs in chunks.
//! What a row computes from its own operand, such as `alpha * a[i][k]`, is computed for a strip of iterations at once.
//!
//! The pass runs after `hat-split-barriers`, where the schedule has `panels=on`. The loop must be
//! counted and outermost, and only compute on what it reads. The order of arithmetic is kept.

mod strips;

use crate::analysis::{Linear, counter_casts, is_read_only, recompute};
use crate::step::Step;
use hat_dialect::{Builder, Entry, For, IntPredicate, Mapping, MemoryAccess, Op, OpKind, Sign, Space, Stage, Value};
use hat_runtime::Grouping;
use rustc_hash::FxHashSet;
use strips::Strips;

pub static PASS: Step = Step {
    name: "hat-pack-panels",
    summary: "Keep what all rows of a group load in a loop in one contiguous panel",
    needs: Stage::Checked,
    run: |root, _| {
        root.kernels().into_iter().for_each(pack);
        Ok(())
    },
    ..Step::PLAIN
};

/// About a second-level cache. Only the part that a launch needs is touched.
const PANEL_BYTES: u64 = 1 << 20;
const MAX_PANELS: usize = 4;

fn pack(entry: Entry) {
    let one_wide = entry.group_shape().zip(entry.width()).is_some_and(|(shape, width)| shape[0] == width[0]);
    if !(entry.op().schedule().panels == Some(true)
        && one_wide
        && entry.is_per_group()
        && entry.grouping() == Grouping::Free)
    {
        return;
    }
    let candidates: Vec<_> =
        entry.op().find(OpKind::For).into_iter().filter_map(|op| Candidate::new(For(op))).collect();
    for candidate in candidates.into_iter().take(MAX_PANELS) {
        candidate.op.0.remark("the rows of a group share this loop's loads through a panel");
        candidate.rewrite(entry);
    }
    entry.op().erase_dead_code();
}

struct Candidate<'c> {
    op: For<'c>,
    /// The counters of the loops over threads along x and z, which the contents of the panel may depend on.
    position: [Value<'c>; 2],
    /// What the panel holds for each iteration.
    kept: Vec<Value<'c>>,
}

/// Whether the counter arrives at the upper bound exactly, and so cannot wrap.
fn ends_exactly(op: For) -> bool {
    let step = op.step().as_unsigned().filter(|step| step.is_power_of_two());
    step.is_some_and(|step| Linear::difference(op.upper(), op.lower()).is_multiple_of(step))
}

impl<'c> Candidate<'c> {
    fn new(op: For<'c>) -> Option<Self> {
        let around: Vec<_> = op.0.ancestors().skip(1).filter(|op| op.kind().is_loop()).collect();
        let [x, y, z] = around[..] else { return None };
        let only_computes =
            |op: &Op| op.is_pure() || matches!(op.kind(), OpKind::Read | OpKind::Gather | OpKind::If | OpKind::Yield);
        let counted = around.iter().all(|op| op.kind() == OpKind::For);
        (counted && ends_exactly(op) && op.body().walk().iter().all(only_computes)).then_some(())?;

        // The values that are the same for all rows, and the vectors among them that come from memory.
        let (position, mut loaded) = ([For(x).counter(), For(z).counter()], FxHashSet::default());
        let mut common = FxHashSet::from_iter([position[0], op.counter()]);
        let is_common = |common: &FxHashSet<_>, value: Value<'c>| {
            common.contains(&value) || value == position[1] || !value.is_inside(z)
        };
        for inner in z.walk().into_iter().filter(|inner| inner.region_count() == 0) {
            let read = MemoryAccess::of(inner).is_some_and(|access| !access.writes() && is_read_only(access));
            if (read || inner.is_pure()) && inner.operands().into_iter().all(|value| is_common(&common, value)) {
                common.extend(inner.results());
                let from_memory = read || inner.operands().iter().any(|value| loaded.contains(value));
                let storable = |value: &Value<'c>| {
                    value.ty().lanes().is_some() && value.ty().lane().is_scalar() && !value.ty().lane().is_bool()
                };
                let in_loop = inner.parent() == Some(op.0);
                loaded.extend(inner.results().into_iter().filter(|value| from_memory && in_loop && storable(value)));
            }
        }
        let leaves =
            |value: &Value<'c>| value.uses().iter().any(|user| !user.op.results().iter().any(|r| loaded.contains(r)));
        let results = op.body().body().into_iter().flat_map(Op::results);
        let kept: Vec<_> = results.filter(|value| loaded.contains(value) && leaves(value)).collect();
        let same_bounds = [op.lower(), op.upper()].into_iter().all(|bound| is_common(&common, bound));
        (same_bounds && !kept.is_empty() && For(y).counter().is_used()).then_some(Self { op, position, kept })
    }

    /// Where each kept value lies in an iteration's part of the panel, and the size of that part.
    fn layout(&self) -> (Vec<u64>, u64) {
        let mut end = 0;
        let starts = self.kept.iter().map(|value| {
            let start = end;
            end += value.ty().size().next_multiple_of(16);
            start
        });
        (starts.collect(), end)
    }

    fn rewrite(&self, entry: Entry<'c>) {
        let (op, b, (starts, pitch)) = (self.op, Builder::before(self.op.0), self.layout());
        let (index, chunk) = (b.ir().index(), (PANEL_BYTES / pitch).max(1));
        let top = Builder::at_start(entry.0.body()).at(op.0.location());
        let (panel, label) = (top.alloc(chunk * pitch, Space::Thread), Label::new(top));

        let (strips, casts) = (Strips::of(op), counter_casts(op));
        let bytes = |strip: &strips::Strip| strips::LENGTH as u64 * strip.0[0].ty().size();
        let buffers: Vec<_> = strips.all.iter().map(|strip| top.alloc(bytes(strip), Space::Thread)).collect();
        if let Some(first) = strips.all.first().and_then(|strip| strip.0[0].op()) {
            first.remark("each row computes this for a strip of iterations at once");
        }
        let step = op.step().as_unsigned().expect("the step is a power of two") as i64;

        let count = b.resize(Sign::Unsigned, b.quotient(Sign::Unsigned, op.span(b), op.step()), index);
        let bounds = [b.index(0), count, b.index(chunk as i64)];
        let results = b.for_loop(Sign::Unsigned, bounds, &op.inits(), |b, done, carried| {
            let iterations = b.min(Sign::Unsigned, b.sub(count, done), b.index(chunk as i64));
            let mapping_at = |b: Builder<'c>, within: Value<'c>| {
                let (mut mapping, moved) = (Mapping::default(), b.mul_int(b.add(done, within), step));
                mapping.set(op.counter(), b.add(op.lower(), b.resize(Sign::Unsigned, moved, op.step().ty())));
                let wide = b.add(b.resize(op.sign(), op.lower(), index), moved);
                casts.iter().for_each(|cast| mapping.set(cast.result(), wide));
                mapping
            };
            let slots = |b: Builder<'c>, within: Value<'c>| {
                let part = b.mul_int(within, pitch as i64);
                self.kept.iter().zip(&starts).map(move |(&value, &start)| (value, b.add_int(part, start as i64)))
            };
            label.unless_current(b, [done, self.position[0], self.position[1]], |b| {
                b.repeat(iterations, 1, |b, within| {
                    let mut mapping = mapping_at(b, within);
                    for (value, offset) in slots(b, within) {
                        b.write(panel, offset, None, recompute(b, value, &mut mapping, &|value| value.is_inside(op.0)));
                    }
                });
            });
            let run = |b: Builder<'c>, first: Value<'c>, count: Value<'c>, carried: &[Value<'c>]| {
                b.for_loop(Sign::Signed, [b.index(0), count, b.index(1)], carried, |b, number, carried| {
                    let within = b.add(first, number);
                    let mut mapping = mapping_at(b, within);
                    mapping.set_all(&op.carried(), carried);
                    let mut stored: Vec<_> = slots(b, within).map(|(value, offset)| (value, panel, offset)).collect();
                    for (strip, &buffer) in strips.all.iter().zip(&buffers) {
                        let size = strip.0[0].ty().size() as i64;
                        let part = b.mul_int(number, step * size);
                        stored.extend(
                            (0..).zip(&strip.0).map(|(at, &value)| (value, buffer, b.add_int(part, at * size))),
                        );
                    }
                    for inner in op.body().body().into_iter().filter(|inner| !casts.contains(inner)) {
                        b.copy(inner, &mut mapping);
                        for &(value, base, offset) in stored.iter().filter(|slot| slot.0.op() == Some(inner)) {
                            mapping.set(value, b.at(inner.location()).read(base, offset, None, value.ty()));
                        }
                    }
                    mapping.get_all(&op.body().terminator().operands())
                })
            };
            if strips.all.is_empty() {
                return run(b, b.index(0), iterations, carried);
            }
            let length = b.index(strips::LENGTH / step);
            b.for_loop(Sign::Signed, [b.index(0), iterations, length], carried, |b, first, carried| {
                let count = b.min(Sign::Unsigned, b.sub(iterations, first), length);
                strips.fill(b, &buffers, mapping_at(b, first), b.mul_int(count, step));
                run(b, first, count, carried)
            })
        });
        op.0.replace(&results);
    }
}

/// A note in memory of what a panel holds.
#[derive(Clone, Copy)]
struct Label<'c>(Value<'c>);

impl<'c> Label<'c> {
    const WORDS: usize = 3;

    /// The label of an empty panel. No counter is negative.
    fn new(b: Builder<'c>) -> Self {
        let label = Self(b.alloc(8 * Self::WORDS as u64, Space::Thread));
        label.write(b, [b.index(-1); Self::WORDS]);
        label
    }

    fn write(self, b: Builder<'c>, words: [Value<'c>; Label::WORDS]) {
        (0..).step_by(8).zip(words).for_each(|(offset, word)| _ = b.write(self.0, b.index(offset), None, word));
    }

    /// Builds `fill`, to run unless the panel has this label already.
    fn unless_current(self, b: Builder<'c>, words: [Value<'c>; Label::WORDS], fill: impl FnOnce(Builder<'c>)) {
        let differs = |(offset, word): (i64, Value<'c>)| {
            b.cmp(IntPredicate::Ne, b.read(self.0, b.index(offset), None, word.ty()), word)
        };
        b.if_then((0..).step_by(8).zip(words).map(differs).fold(b.bool(false), |any, next| b.or(any, next)), |b| {
            fill(b);
            self.write(b, words);
        });
    }
}
