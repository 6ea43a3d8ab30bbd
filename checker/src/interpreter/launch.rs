//! Runs the groups of a launch one after another, and the threads of a group in turns.

use super::code::{Code, Coordinate, Instruction};
use super::endless::Watch;
use super::machine::{Machine, Stop, Thread};
use super::memory::{Block, Lane};
use super::race::History;
use crate::report::{Finding, Order, WorkItem};
use hat_runtime::{Geometry, Grouping};

/// Which threads a group has.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub(super) geometry: Geometry,
    pub(super) grouping: Grouping,
    /// The work-items of one thread.
    pub(super) width: [u64; 3],
    /// Whether they follow each other from one row into the next.
    pub(super) spans_rows: bool,
}

impl Plan {
    pub(super) fn threads_per_group(&self) -> [u64; 3] {
        [0, 1, 2].map(|axis| self.geometry.local[axis].div_ceil(self.width[axis]))
    }

    /// The local id of the first work-item of each thread that runs.
    pub(super) fn threads(self, group: [u64; 3], order: Order) -> impl Iterator<Item = [u64; 3]> {
        let Geometry { global, local, .. } = self.geometry;
        let extent = [0, 1, 2].map(|axis| match self.grouping {
            Grouping::Padded => local[axis],
            _ => local[axis].min(global[axis] - group[axis] * local[axis]),
        });
        let extent = if self.spans_rows { [extent.iter().product(), 1, 1] } else { extent };
        let counts = [0, 1, 2].map(|axis| extent[axis].div_ceil(self.width[axis]));
        positions(counts, order).map(move |thread| match [0, 1, 2].map(|axis| thread[axis] * self.width[axis]) {
            [flat, ..] if self.spans_rows => [flat % local[0], flat / local[0] % local[1], flat / local[0] / local[1]],
            id => id,
        })
    }
}

/// All positions in a box with x first, from the far corner if the order is backward.
pub(super) fn positions(counts @ [width, height, depth]: [u64; 3], order: Order) -> impl Iterator<Item = [u64; 3]> {
    let all = (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])));
    all.map(move |at| if order == Order::Backward { [0, 1, 2].map(|axis| counts[axis] - 1 - at[axis]) } else { at })
}

pub(super) fn group_memory(code: &Code) -> Vec<(Block, History)> {
    code.group_variables.iter().map(|variable| (Block::new(variable), History::default())).collect()
}

impl Machine<'_> {
    /// Runs a launch that is not empty, forward or backward. `registers` hold the constants and the arguments.
    pub(super) fn launch(&mut self, plan: Plan, registers: &[Lane]) -> Result<(), Stop> {
        let (mut spare, mut waiting, order) = (Vec::new(), Vec::new(), self.report.order);
        let (mut cohort, size) = (Vec::new(), self.code.cohort as usize);
        for group in positions(plan.geometry.groups, order) {
            self.start_counting(1);
            self.start_group();
            let mut ended = None;
            for local_id in plan.threads(group, order) {
                let mut thread = spare.pop().unwrap_or_else(|| Thread::new(self.code, registers));
                self.start_thread(&mut thread, &plan.geometry, group, local_id);
                cohort.push(thread);
                if cohort.len() < size {
                    continue;
                }
                self.turns(&mut cohort)?;
                for thread in cohort.drain(..) {
                    if thread.at == self.code.end {
                        ended = ended.or(Some(thread.work_item()));
                        spare.push(thread);
                    } else {
                        waiting.push(thread);
                    }
                }
            }
            while self.pass_barrier(&mut waiting, ended)? {
                self.clock.start_phase();
                waiting.chunks_mut(size).try_for_each(|cohort| self.turns(cohort))?;
            }
            spare.append(&mut waiting);
        }
        Ok(())
    }

    /// Moves the threads past the barrier that they all wait at, or gives `false` if they have all ended. `ended` is
    /// a thread of their group that is not among them.
    pub(super) fn pass_barrier(&self, threads: &mut [Thread], ended: Option<WorkItem>) -> Result<bool, Stop> {
        let Some(first) = threads.iter().find(|thread| thread.at != self.code.end) else { return Ok(false) };
        let elsewhere = threads.iter().find(|thread| !self.are_together(first, thread));
        if let Some(absent) = ended.or(elsewhere.map(Thread::work_item)) {
            return Err(Box::new(Finding::SplitBarrier { waiting: self.event(first), absent }));
        }
        threads.iter_mut().for_each(|thread| thread.at += 1);
        Ok(true)
    }

    /// Starts to count the steps of so many groups that run together.
    pub(super) fn start_counting(&mut self, groups: u64) {
        self.report.steps += std::mem::take(&mut self.steps);
        self.watch = Watch::new(self.step_limit.saturating_mul(groups));
    }

    pub(super) fn start_group(&mut self) {
        self.clock.start_group();
        self.clock.start_phase();
        self.launch_memory.iter_mut().for_each(|allocation| allocation.history.start_group());
        for (block, history) in &mut self.group_memory {
            block.reset(true);
            history.clear();
        }
    }

    pub(super) fn start_thread(&self, thread: &mut Thread, geometry: &Geometry, group: [u64; 3], local_id: [u64; 3]) {
        for axis in 0..3 {
            for (coordinate, value) in [
                (Coordinate::GlobalId, group[axis] * geometry.local[axis] + local_id[axis]),
                (Coordinate::GlobalSize, geometry.global[axis]),
                (Coordinate::LocalId, local_id[axis]),
                (Coordinate::LocalSize, geometry.local[axis]),
                (Coordinate::GroupId, group[axis]),
                (Coordinate::NumGroups, geometry.groups[axis]),
            ] {
                thread.set(coordinate.register(axis), Lane::new(value));
            }
        }
        let ([x, y, z], [across, down, _]) = (local_id, geometry.local);
        thread.set(Coordinate::FLAT, Lane::new((z * down + y) * across + x));
        for (block, variable) in thread.memory.iter_mut().zip(&self.code.thread_variables) {
            if variable.starts_undefined {
                block.reset(true);
            }
        }
        thread.at = 0;
    }

    /// Runs the threads of a subgroup, or one thread of a kernel without, up to a barrier or the end.
    fn turns(&mut self, cohort: &mut [Thread]) -> Result<(), Stop> {
        self.clock.start_cohort(cohort.len() as u64);
        loop {
            for (member, thread) in cohort.iter_mut().enumerate() {
                self.clock.give_turn(member as u64, self.number(thread.work_item()));
                self.run(thread)?;
            }
            if !self.share(cohort)? {
                return Ok(());
            }
        }
    }

    /// Moves the threads of a subgroup, which have all stopped, past the `Share` that they wait at, if there is one.
    pub(super) fn share(&self, cohort: &mut [Thread]) -> Result<bool, Stop> {
        let shares = |thread: &Thread| match self.code.instructions[thread.at as usize] {
            Instruction::Share { to, from, lanes } => Some((to, from, lanes)),
            _ => None,
        };
        let Some((first, (to, from, lanes))) = cohort.iter().find_map(|it| Some((it, shares(it)?))) else {
            return Ok(false);
        };
        if let Some(absent) = cohort.iter().find(|thread| !self.are_together(first, thread)) {
            return Err(Box::new(Finding::SplitSubgroup { waiting: self.event(first), absent: absent.work_item() }));
        }
        let mut in_order: Vec<_> = cohort.iter().collect();
        in_order.sort_by_key(|thread| thread.flat());
        let all: Vec<_> = in_order.iter().flat_map(|thread| (from..from + lanes).map(|at| thread.get(at))).collect();
        for thread in cohort {
            thread.registers[to as usize..][..all.len()].copy_from_slice(&all);
            thread.at += 1;
        }
        Ok(true)
    }

    /// Whether two threads are at the same instruction, by way of the same calls.
    fn are_together(&self, a: &Thread, b: &Thread) -> bool {
        a.at == b.at && self.code.links.iter().all(|&link| a.get(link).bits == b.get(link).bits)
    }
}
