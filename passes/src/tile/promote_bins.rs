//! `hat-promote-bins`: gives each group a copy in threadgroup memory of a short array that it only accumulates into.
//!
//! Atomics on a few words of device memory wait for each other across the whole GPU. Integer atomics of one kind give
//! the same in any grouping, so a group adds up its own and passes on one for each word that changed. A launch with an
//! array that is longer than the schedule's `bins` gets the literal variant.

use crate::analysis::bins::{Bins, bins};
use crate::analysis::stage::work_item_kernels;
use crate::rewrite::guards;
use crate::step::Step;
use hat_dialect::{Axis, Builder, Entry, IntPredicate, OpKind, Sign, Space, Stage, Value};
use hat_runtime::{Formula, Grouping, Input};

pub static PASS: Step = Step {
    name: "hat-promote-bins",
    summary: "Accumulate into a copy of a short array in threadgroup memory",
    needs: Stage::Planned,
    default_arch: "sm_80",
    run: |root, _| {
        work_item_kernels(root).into_iter().for_each(promote);
        Ok(())
    },
    ..Step::PLAIN
};

const WORD: i64 = 4;

fn promote(entry: Entry) {
    let (schedule, arrays) = (entry.op().schedule(), bins(entry));
    let (Some(words @ 1..), Some(group @ [_, _, 1])) = (schedule.bins, schedule.group) else { return };
    if arrays.is_empty() {
        return;
    }
    guards::guard_launch(entry, |b| b.bool(true));
    entry.set_grouping(Grouping::Padded);
    let (top, end) = (Builder::at_start(entry.0.body()), Builder::before(entry.0.body().terminator()));
    let copies: Vec<_> = arrays.iter().map(|bins| GroupCopy::new(top, bins, words, group)).collect();
    top.barrier();
    end.barrier();
    for copy in copies {
        entry.assume(vec![Formula::from(Input::Length(copy.bins.buffer.position())).at_most(i64::from(words))]);
        copy.pass_on(end);
    }
}

struct GroupCopy<'a, 'c> {
    bins: &'a Bins<'c>,
    memory: Value<'c>,
    /// The words that this work-item clears and passes on, by their offsets, each with whether the copy has it.
    own: Vec<(Value<'c>, Value<'c>)>,
}

impl<'a, 'c> GroupCopy<'a, 'c> {
    /// Builds a copy with nothing in it.
    fn new(b: Builder<'c>, bins: &'a Bins<'c>, words: u32, [across, down, _]: [u32; 3]) -> Self {
        let (b, word) = (b.at(bins.atomics[0].location()), b.ir().int(32));
        let length = b.resize(Sign::Unsigned, b.value(OpKind::Length, &[bins.buffer], b.ir().index()), word);
        let [x, y] = [Axis::X, Axis::Y].map(|axis| b.geometry(OpKind::LocalId, axis));
        let item = b.add(b.mul_int(y, across.into()), x);
        let place = |first: u32| {
            let number = b.add_int(item, first.into());
            (b.mul_int(number, WORD), b.cmp(IntPredicate::Ult, b.resize(Sign::Unsigned, number, word), length))
        };
        let own: Vec<_> = (0..words).step_by((across * down) as usize).map(place).collect();
        let memory = b.alloc(u64::from(words) * WORD as u64, Space::Threadgroup);
        for &(offset, exists) in &own {
            b.if_then(exists, |b| _ = b.write(memory, offset, None, b.int(word, bins.combination.identity().into())));
        }
        Self { bins, memory, own }
    }

    /// Builds the atomics on the array itself, and turns the kernel's own to the copy.
    fn pass_on(&self, b: Builder<'c>) {
        let model = self.bins.atomics[0];
        let (b, word) = (b.at(model.location()), model.result().ty());
        let base = b.value(OpKind::Base, &[self.bins.buffer], model.operand(0).ty());
        for &(offset, exists) in &self.own {
            b.if_then(exists, |b| {
                let sum = b.read(self.memory, offset, None, word);
                let has_changed = b.cmp(IntPredicate::Ne, sum, b.int(word, self.bins.combination.identity().into()));
                b.if_then(has_changed, |b| _ = b.update(model.keyword(), [base, offset], sum, None, None));
            });
        }
        self.bins.atomics.iter().for_each(|atomic| atomic.set_operand(0, self.memory));
    }
}
