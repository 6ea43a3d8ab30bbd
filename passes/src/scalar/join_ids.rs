//! `hat-join-ids`: a kernel that uses its groups only to compute global ids and sizes does not observe them.
//!
//! Every sum and product of group ids, local ids and their sizes must be one of `group id * local size + local id` and
//! `groups * local size` by the time that anything else uses it. Then it is the same for any grouping, such as one group
//! of the whole launch. In the fast variant all of these fit 32 bits.

use crate::analysis::axes::Polynomial;
use crate::analysis::stage::work_item_kernels;
use crate::rewrite::simplify::simplify;
use crate::step::Step;
use hat_dialect::{Axis, Builder, Entry, Op, OpKind, Sign, Space, Stage, Value};
use hat_runtime::{Grouping, Subgroups, Variant};
use rustc_hash::FxHashMap;

pub static PASS: Step = Step {
    name: "hat-join-ids",
    summary: "Free the groups of a kernel that only computes global ids from them",
    needs: Stage::Checked,
    run: |root, _| {
        work_item_kernels(root).into_iter().for_each(join);
        Ok(())
    },
    ..Step::PLAIN
};

/// With three axes each, these are the first atoms.
const KINDS: [OpKind; 4] = [OpKind::GroupId, OpKind::LocalId, OpKind::LocalSize, OpKind::NumGroups];
const GROUP: usize = 0;
const LOCAL: usize = 3;
const SIZE: usize = 6;
const COUNT: usize = 9;
const OTHERS: usize = 12;

fn join(entry: Entry) {
    let is_open = entry.variant() == Variant::Fast && entry.op().stage() < Stage::Planned && !entry.is_once();
    if !is_open || entry.grouping() != Grouping::Observed || entry.subgroups() != Subgroups::None {
        return;
    }
    let ops = entry.0.body().walk();
    let cooperates = |op: &Op| match op.kind() {
        OpKind::Alloc => op.result().ty().space() == Some(Space::Threadgroup),
        kind => matches!(kind, OpKind::Barrier | OpKind::Other),
    };
    let schedules = [Some(entry.op()), entry.op().parent()].into_iter().flatten().map(Op::schedule);
    let shares_blocks = schedules.into_iter().any(|schedule| schedule.groups_per_block.is_some());
    if shares_blocks || ops.iter().any(cooperates) || ops.iter().all(|op| op.kind() != OpKind::LocalId) {
        return;
    }
    let mut uses = Uses { declared: entry.local_size(), grouped: FxHashMap::default(), others: FxHashMap::default() };
    if let Some(op) = ops.iter().find(|&&op| uses.visit(op).is_none()) {
        return op.remark("the kernel observes its groups: this uses them for more than a global id");
    }
    for op in ops.into_iter().filter(|op| KINDS.contains(&op.kind())) {
        let (b, axis) = (Builder::before(op), op.keyword::<Axis>());
        let size = b.index(uses.declared.map_or(1, |sizes| sizes[axis as usize].into()));
        op.replace(&[match op.kind() {
            OpKind::GroupId => b.index(0),
            OpKind::LocalId => b.geometry(OpKind::GlobalId, axis),
            OpKind::LocalSize => size,
            _ => b.quotient(Sign::Unsigned, b.geometry(OpKind::GlobalSize, axis), size),
        }]);
    }
    entry.op().remark("the kernel uses its groups only for global ids, so the compiler chooses them");
    entry.free_groups();
    simplify(entry.0);
}

struct Uses<'c> {
    declared: Option<[u32; 3]>,
    /// The values that depend on the grouping.
    grouped: FxHashMap<Value<'c>, Polynomial>,
    /// The atom of each other value.
    others: FxHashMap<Value<'c>, usize>,
}

impl<'c> Uses<'c> {
    /// Gives `None` if the op makes the grouping matter.
    fn visit(&mut self, op: Op<'c>) -> Option<()> {
        use OpKind::*;
        let polynomial = match KINDS.iter().position(|&kind| kind == op.kind()) {
            Some(position) => self.atom(3 * position + op.keyword::<Axis>() as usize),
            None if op.operands().iter().all(|operand| !self.grouped.contains_key(operand)) => return Some(()),
            None => {
                let operands: Vec<_> = op.operands().into_iter().map(|operand| self.of(operand)).collect();
                match op.kind() {
                    AddI => operands[0].plus(&operands[1])?,
                    SubI => operands[0].minus(&operands[1])?,
                    MulI => operands[0].times(&operands[1])?,
                    ShLI => {
                        let count = operands[1].as_number().filter(|count| (0..31).contains(count))?;
                        operands[0].times(&Polynomial::number(1 << count))?
                    }
                    Narrow | TruncI | ExtSI | ExtUI | IndexCast | IndexCastUI => {
                        let (from, to) = (op.operand(0).ty().bits(), op.result().ty().bits());
                        (to >= Some(32) && (to <= from || self.is_small(&operands[0]))).then(|| operands[0].clone())?
                    }
                    _ => return None,
                }
            }
        };
        if !self.is_global(&polynomial)? {
            self.grouped.insert(op.result(), polynomial);
        }
        Some(())
    }

    /// An atom, or the constant that the kernel declares for it.
    fn atom(&self, atom: usize) -> Polynomial {
        match (atom, self.declared) {
            (SIZE..COUNT, Some(sizes)) => Polynomial::number(sizes[atom - SIZE].into()),
            _ => Polynomial::atom(atom),
        }
    }

    fn of(&mut self, value: Value<'c>) -> Polynomial {
        let next = OTHERS + self.others.len();
        let known = self.grouped.get(&value).cloned().or_else(|| value.as_int().map(Polynomial::number));
        known.unwrap_or_else(|| Polynomial::atom(*self.others.entry(value).or_insert(next)))
    }

    /// Whether a value is at most a global size, so that it does not wrap.
    fn is_small(&self, polynomial: &Polynomial) -> bool {
        let is_start = |axis| self.atom(GROUP + axis).times(&self.atom(SIZE + axis)).as_ref() == Some(polynomial);
        (0..OTHERS).any(|atom| *polynomial == Polynomial::atom(atom)) || (0..3).any(is_start)
    }

    /// Whether a polynomial follows from global ids and sizes.
    fn is_global(&self, polynomial: &Polynomial) -> Option<bool> {
        // After this the atom of a local id stands for the global one.
        let local = |axis| self.atom(LOCAL + axis).minus(&self.atom(GROUP + axis).times(&self.atom(SIZE + axis))?);
        let locals = [local(0)?, local(1)?, local(2)?];
        let global = polynomial.substitute(|atom| match atom {
            LOCAL..SIZE => locals[atom - LOCAL].clone(),
            _ => Polynomial::atom(atom),
        })?;
        Some(global.terms().all(|term| {
            let degree = |atom| term.atoms.iter().filter(|&&own| own == atom).count();
            let is_whole = |axis| self.declared.is_some() || degree(SIZE + axis) == degree(COUNT + axis);
            (0..3).all(|axis| degree(GROUP + axis) == 0 && is_whole(axis))
        }))
    }
}
