//! Runs the threads of two groups in turns that end at an atomic, so that others see what lies between two atomics.
//!
//! A thread gives way after its first atomic and after each that changes memory. One that waits for a lock or a
//! ticket changes nothing, so it keeps its turn until its loop is found to be endless. Turns go back and forth, so that
//! whoever came later asks first.

use super::launch::{Plan, group_memory, positions};
use super::machine::{Machine, Pause, Stop, Thread};
use super::memory::{Block, Lane};
use super::race::History;
use crate::report::Order;
use fastrand::Rng;
use hat_runtime::SUBGROUP;
use std::collections::BTreeMap;
use std::mem::{replace, swap, take};

/// How many groups run together.
pub(super) const GROUPS: usize = 2;

/// A group that is under way.
struct Group {
    memory: Vec<(Block, History)>,
    ready: Vec<Thread>,
    /// At a barrier, or at the end.
    stopped: Vec<Thread>,
}

impl Machine<'_> {
    /// Runs a launch that is not empty. `registers` hold the constants and the arguments.
    pub(super) fn interleave(&mut self, plan: Plan, registers: &[Lane], seed: u64) -> Result<(), Stop> {
        let mut random = Rng::with_seed(seed);
        let mut ids = scattered(plan.geometry.groups, &mut random).peekable();
        while ids.peek().is_some() {
            let mut groups: Vec<_> =
                ids.by_ref().take(GROUPS).map(|id| self.shuffled_group(plan, id, registers, &mut random)).collect();
            self.start_counting(groups.len() as u64);
            while !groups.is_empty() {
                groups.iter_mut().try_for_each(|group| self.round(group))?;
                groups.retain(|group| !group.ready.is_empty());
                groups.reverse();
            }
        }
        Ok(())
    }

    fn shuffled_group(&mut self, plan: Plan, id: [u64; 3], registers: &[Lane], random: &mut Rng) -> Group {
        self.start_group();
        let start = |local_id| {
            let mut thread = Thread::new(self.code, registers);
            self.start_thread(&mut thread, &plan.geometry, id, local_id);
            thread
        };
        let mut ready: Vec<_> = plan.threads(id, Order::Forward).map(start).collect();
        random.shuffle(&mut ready);
        Group { memory: replace(&mut self.group_memory, group_memory(self.code)), ready, stopped: Vec::new() }
    }

    /// Makes the subgroups ready whose threads have all come to a `Share`.
    fn release_subgroups(&self, group: &mut Group) -> Result<(), Stop> {
        let mut subgroups = BTreeMap::<_, Vec<_>>::new();
        for thread in take(&mut group.stopped) {
            subgroups.entry(thread.flat() / u64::from(SUBGROUP)).or_default().push(thread);
        }
        for mut cohort in subgroups.into_values() {
            let goes_on = cohort.len() == self.code.cohort as usize && self.share(&mut cohort)?;
            if goes_on { &mut group.ready } else { &mut group.stopped }.append(&mut cohort);
        }
        Ok(())
    }

    /// Gives each thread that is ready one turn.
    fn round(&mut self, group: &mut Group) -> Result<(), Stop> {
        swap(&mut self.group_memory, &mut group.memory);
        for mut thread in take(&mut group.ready) {
            match self.run(&mut thread)? {
                Pause::Atomic | Pause::Step => group.ready.push(thread),
                Pause::Barrier | Pause::Share | Pause::End => group.stopped.push(thread),
            }
        }
        if self.code.cohort > 1 {
            self.release_subgroups(group)?;
        }
        swap(&mut self.group_memory, &mut group.memory);
        group.ready.reverse();
        if group.ready.is_empty() && self.pass_barrier(&mut group.stopped, None)? {
            group.ready = take(&mut group.stopped);
        }
        Ok(())
    }
}

/// All positions in a box. Each axis goes round from a random start, by a random stride that reaches every position.
fn scattered(counts: [u64; 3], random: &mut Rng) -> impl Iterator<Item = [u64; 3]> + use<> {
    let axes = counts.map(|count| {
        let stride = (random.u64(1..=count)..).find(|&stride| greatest_common_divisor(stride, count) == 1);
        [random.u64(..count), stride.unwrap_or(1), count].map(u128::from)
    });
    let scatter = |position: u64, [start, stride, count]: [u128; 3]| (start + u128::from(position) * stride) % count;
    positions(counts, Order::Forward).map(move |at| [0, 1, 2].map(|axis| scatter(at[axis], axes[axis]) as u64))
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
