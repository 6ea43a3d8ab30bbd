//! `hat-pack-products`: sums several products of bytes with one instruction.
//!
//! In a loop that only sums such products, the factors of neighbouring iterations are packed into words for a `hat.dot`:
//! four for NVIDIA's `dp4a`, and two for x86's `pmaddwd` or VNNI. The last few iterations follow as they are. A product
//! for matrix units is left alone. So is any but a matrix product on a CPU, where LLVM does the same along a row.

use crate::analysis::products::{Product, multiplied};
use crate::analysis::stage::work_item_kernels;
use crate::step::{ARCH, Job, Step};
use hat_dialect::{Builder, Dot, Entry, For, IntPredicate, Mapping, Op, OpKind, Sign, Stage, TileElement, Value};

pub static PASS: Step = Step {
    name: "hat-pack-products",
    summary: "Sum several products of bytes with one instruction",
    options: &[ARCH],
    needs: Stage::Checked,
    run: |root, job| {
        let is_open = |entry: &Entry| entry.op().stage() < Stage::Planned;
        work_item_kernels(root).into_iter().filter(is_open).for_each(|entry| pack_all(entry, job));
        Ok(())
    },
    ..Step::PLAIN
};

fn pack_all(entry: Entry, job: &Job) {
    let mut loops: Vec<_> = entry.op().find(OpKind::For).into_iter().filter_map(|op| Bytes::of(For(op))).collect();
    let Some(count) = job.target.dot_factors().filter(|_| !loops.is_empty()) else { return };
    let product = Product::find(entry).ok().map(|product| product.op.0);
    let asked = entry.asked_schedule().or(entry.op().parent().map(Op::schedule).unwrap_or_default());
    let has_units = job.target.has_matrix_units() && asked.matrix != Some(false);
    loops.retain(|bytes| if Some(bytes.op.0) == product { !has_units } else { job.target.has_threads() });
    for bytes in loops {
        bytes.op.0.remark(format!("this loop sums {count} products of bytes with one instruction"));
        bytes.pack(if count == 2 { Dot::Shorts } else { Dot::Bytes(bytes.factors.map(|factor| factor.1)) });
    }
    entry.op().erase_dead_code();
}

/// A loop that only sums the products of two reads.
struct Bytes<'c> {
    op: For<'c>,
    factors: [(Value<'c>, Sign); 2],
}

impl<'c> Bytes<'c> {
    fn of(op: For<'c>) -> Option<Self> {
        let [(left, TileElement::Byte(first)), (right, TileElement::Byte(second))] = multiplied(op)? else {
            return None;
        };
        let only_reads = op.body().body().into_iter().all(|inner| inner.is_pure() || inner.kind() == OpKind::Read);
        let counts = op.step().as_int() == Some(1) && op.counter().ty().bits() >= Some(32);
        let factors = [(left.result(), first), (right.result(), second)];
        (only_reads && counts && op.carried()[0].uses().len() == 1).then_some(Self { op, factors })
    }

    /// Copies the body for the iteration with a number. Gives its values, and the next sum.
    fn iteration(&self, b: Builder<'c>, number: Value<'c>, sum: Value<'c>) -> (Mapping<'c>, Vec<Value<'c>>) {
        let mut mapping = Mapping::default();
        mapping.set_all(&self.op.body().arguments(), &[b.add(self.op.lower(), number), sum]);
        let next = b.copy_block(self.op.body(), &mut mapping);
        (mapping, next)
    }

    fn pack(&self, dot: Dot) {
        let (op, b, count) = (self.op, Builder::before(self.op.0), dot.count());
        let (span, ty, word) = (op.span(b), op.counter().ty(), b.ir().int(32));
        let (whole, bits) = (b.shr(Sign::Unsigned, span, count.ilog2()), 32 / count);
        let sum = b.for_loop(Sign::Unsigned, [b.zero(ty), whole, b.int(ty, 1)], &op.inits(), |b, number, sum| {
            let first = b.mul_int(number, count.into());
            let parts: Vec<_> = (0..count).map(|at| self.iteration(b, b.add_int(first, at.into()), sum[0]).0).collect();
            let words = self.factors.map(|(read, sign)| {
                (0..).zip(&parts).fold(b.zero(word), |packed, (at, part)| {
                    let factor = b.resize(sign, part.get(read), b.ir().int(bits));
                    b.or(packed, b.shl(b.resize(Sign::Unsigned, factor, word), at * bits))
                })
            });
            vec![dot.build(b, words, sum[0])]
        });
        op.0.replace(&(0..count - 1).fold(sum, |sum, at| {
            let number = b.add_int(b.mul_int(whole, count.into()), at.into());
            b.if_else(b.cmp(IntPredicate::Ult, number, span), |b, exists| {
                if exists { self.iteration(b, number, sum[0]).1 } else { sum.clone() }
            })
        }));
    }
}
