//! Thread memory to SSA values.

use hat_dialect::{Block, Builder, Function, MemoryAccess, Op, OpKind, Space, Type, Value};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// One scalar of one allocation, by its position among all that are promoted.
type Slot = usize;

/// Promotes each allocation that is only read and written, at constant offsets. Says whether there was one.
pub fn promote(function: Function) -> bool {
    let (mut promoter, mut types, mut promoted) = (Promoter::default(), Vec::new(), Vec::new());
    if function.body().walk().into_iter().any(|op| op.region_count() > 0 && op.kind() == OpKind::Other) {
        return false;
    }
    for alloc in function.0.find(OpKind::Alloc) {
        let Some(scalars) = scalars(alloc) else { continue };
        promoted.push(alloc);
        for (ty, accesses) in scalars.into_values() {
            for access in accesses {
                promoter.slots.insert(access.op, types.len());
                for region_op in access.op.ancestors().skip(1).filter(|_| access.writes()) {
                    promoter.written.entry(region_op).or_default().insert(types.len());
                }
            }
            types.push(ty);
        }
    }
    let b = Builder::at_start(function.body());
    promoter.values = types.into_iter().map(|ty| b.zero(ty)).collect();
    promoter.block(function.body());
    promoted.iter().for_each(|alloc| alloc.erase());
    !promoted.is_empty()
}

/// The type and the accesses at each offset of an allocation, if it can be promoted.
fn scalars(alloc: Op) -> Option<BTreeMap<u64, (Type, Vec<MemoryAccess>)>> {
    let mut scalars = BTreeMap::new();
    for user in alloc.result().uses() {
        let access = MemoryAccess::of(user.op).filter(|access| user.position == 0 && access.mask.is_none())?;
        let (ty, accesses) = scalars.entry(access.offset.as_unsigned()?).or_insert((access.ty(), Vec::new()));
        accesses.push(access);
        (*ty == access.ty() && user.op.kind() != OpKind::Update).then_some(())?;
    }
    let ends = scalars.iter().map(|(offset, (ty, _))| offset.saturating_add(ty.size()));
    let disjoint = ends.zip(scalars.keys().skip(1)).all(|(end, &next)| end <= next);
    (disjoint && alloc.result().ty().space() == Some(Space::Thread)).then_some(scalars)
}

#[derive(Default)]
struct Promoter<'c> {
    /// The slot of each access.
    slots: FxHashMap<Op<'c>, Slot>,
    /// The slots that are written within each op.
    written: FxHashMap<Op<'c>, BTreeSet<Slot>>,
    /// What each slot holds at this point.
    values: Vec<Value<'c>>,
}

impl<'c> Promoter<'c> {
    fn block(&mut self, block: Block<'c>) {
        for op in block.ops() {
            match (self.slots.get(&op), op.kind()) {
                (Some(&slot), OpKind::Write) => {
                    self.values[slot] = op.operand(2);
                    op.erase();
                }
                (Some(&slot), _) => op.replace(&[self.values[slot]]),
                _ => match self.written.remove(&op) {
                    Some(slots) => self.thread_through(op, &Vec::from_iter(slots)),
                    None => op.blocks().into_iter().for_each(|block| self.block(block)),
                },
            }
        }
    }

    /// Passes the slots that a branch or loop writes through its regions.
    fn thread_through(&mut self, op: Op<'c>, slots: &[Slot]) {
        let is_branch = op.kind() == OpKind::If;
        let before = self.get(slots);
        let types: Vec<_> = before.iter().map(|value| value.ty()).collect();
        if is_branch && op.blocks().len() == 1 {
            Builder::at_end(op.add_block(1)).yield_values(&[]);
        }
        for block in op.blocks() {
            let arguments = || types.iter().map(|&ty| block.add_argument(ty)).collect();
            self.set(slots, if is_branch { before.clone() } else { arguments() });
            self.block(block);
            block.terminator().set_operands(&[block.terminator().operands(), self.get(slots)].concat());
        }
        let old_results = op.results().len();
        let results = op.extend(if is_branch { &[] } else { &before }, &types).results();
        self.set(slots, results[old_results..].to_vec());
    }

    fn get(&self, slots: &[Slot]) -> Vec<Value<'c>> {
        slots.iter().map(|&slot| self.values[slot]).collect()
    }

    fn set(&mut self, slots: &[Slot], values: Vec<Value<'c>>) {
        for (&slot, value) in slots.iter().zip(values) {
            self.values[slot] = value;
        }
    }
}
