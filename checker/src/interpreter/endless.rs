//! Proves that a group is stuck in a loop, long before the step limit.
//!
//! Now and then, a group that has run for long has its flows recorded for a while. Suppose that they repeat, and that
//! all values which lead to a branch or an address are the same in the last two periods. Then they are the same in
//! every later one, whatever else changes, such as a count of attempts. So a loop that would end is never reported.

use super::code::{Instruction, Label};
use super::flow::{Cell, Flow};
use super::machine::{Machine, Stop, Thread};
use super::memory::{Address, Bytes, Owner};
use crate::report::{Event, Finding};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::mem::take;

/// The steps before the first recording, and the factor between the starts of two.
const FIRST_LOOK: u64 = 1 << 20;
const GROWTH: u64 = 4;
/// A recording has one flow for this many of the steps so far, which keeps its cost small beside theirs.
const STEPS_PER_FLOW: u64 = 128;
const MOST_FLOWS: u64 = 1 << 21;

/// When a group's steps get a closer look.
pub(crate) struct Watch {
    /// Every step after this many does.
    pub(crate) alarm: u64,
    limit: u64,
    flows: Vec<Flow>,
}

impl Watch {
    pub(super) fn new(limit: u64) -> Self {
        Self { alarm: FIRST_LOOK.min(limit), limit, flows: Vec::new() }
    }
}

impl Machine<'_> {
    /// Looks at a step after the alarm, before it runs.
    #[cold]
    pub(super) fn watch_step(&mut self, thread: &Thread) -> Result<(), Stop> {
        if self.steps > self.watch.limit {
            return Err(Box::new(Finding::StepLimit { limit: self.step_limit, at: self.event(thread) }));
        }
        let mut flows = take(&mut self.watch.flows);
        self.trace(thread, &mut flows);
        if (flows.len() as u64) < (self.watch.alarm / STEPS_PER_FLOW).min(MOST_FLOWS) {
            self.watch.flows = flows;
            return Ok(());
        }
        self.watch.alarm = self.watch.alarm.saturating_mul(GROWTH).min(self.watch.limit);
        self.endless_loop(&flows).map_or(Ok(()), |finding| Err(Box::new(finding)))
    }

    fn endless_loop(&self, flows: &[Flow]) -> Option<Finding> {
        let mut periods = flows.rchunks_exact(period(flows));
        let (last, before) = (periods.next()?, periods.next()?);
        let steering = steering_cells(last);
        if last.iter().zip(before).any(|(now, then)| steering.contains(&now.to) && now.value != then.value) {
            return None;
        }
        let polls = last.iter().filter(|flow| steering.contains(&flow.to));
        let polls = polls.filter_map(|flow| Some((flow, self.shared(flow.from)?)));
        let poll = polls.min_by_key(|(flow, address)| {
            let is_atomic = matches!(self.code.instructions[flow.at as usize], Instruction::Update { .. });
            (!is_atomic, Reverse(address.0 >> 62), flow.at, flow.thread, address.0)
        });
        let thread = poll.map_or(last[0].thread, |(flow, _)| flow.thread);
        let at = Event { work_item: self.work_item(thread), site: self.code.site(self.outermost_loop(last)?) };
        Some(Finding::EndlessLoop {
            at,
            awaited: poll.map(|(flow, address)| (self.location(address), self.code.site(flow.at))),
        })
    }

    /// The address of a cell that other work-items can write.
    fn shared(&self, cell: Cell) -> Option<Address> {
        let Cell::Byte { address, .. } = cell else { return None };
        Some(Address(address)).filter(|address| match address.owner() {
            Some(Owner::Launch) => matches!(self.launch_memory[address.allocation()].bytes, Bytes::Writable(_)),
            owner => owner == Some(Owner::Group),
        })
    }

    /// Of the backward jumps that run least often, the longest.
    fn outermost_loop(&self, flows: &[Flow]) -> Option<Label> {
        let mut jumps = FxHashMap::<_, u64>::default();
        for &Flow { at, .. } in flows {
            if let Instruction::Jump { target } = self.code.instructions[at as usize]
                && target <= at
            {
                *jumps.entry((at, at - target)).or_default() += 1;
            }
        }
        jumps.into_iter().min_by_key(|&((at, length), count)| (count, Reverse(length), at)).map(|((at, _), _)| at)
    }
}

/// The shortest shift under which the flows are the same but for their values, from Knuth, Morris and Pratt's table.
fn period(flows: &[Flow]) -> usize {
    let shape =
        |position: usize| (flows[position].thread, flows[position].at, flows[position].to, flows[position].from);
    let mut borders = vec![0; flows.len()];
    for position in 1..flows.len() {
        let mut border = borders[position - 1];
        while border > 0 && shape(border) != shape(position) {
            border = borders[border - 1];
        }
        borders[position] = border + usize::from(shape(border) == shape(position));
    }
    flows.len() - borders[flows.len() - 1]
}

/// [`Cell::Control`], and all that flows into it.
fn steering_cells(flows: &[Flow]) -> FxHashSet<Cell> {
    let mut inputs = FxHashMap::<_, Vec<_>>::default();
    flows.iter().for_each(|flow| inputs.entry(flow.to).or_default().push(flow.from));
    let (mut found, mut pending) = (FxHashSet::default(), vec![Cell::Control]);
    while let Some(cell) = pending.pop() {
        found.insert(cell);
        pending.extend(inputs.remove(&cell).unwrap_or_default());
    }
    found
}
