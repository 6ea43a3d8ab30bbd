//! Runs the groups of a launch one after another, and the threads of a group in turns.

use super::code::Coordinate;
use super::machine::{Machine, Pause, Stop, Thread};
use super::memory::{Block, Lane};
use crate::report::Finding;
use hat_runtime::{Geometry, Grouping};

/// Which threads a group has.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub(super) geometry: Geometry,
    pub(super) grouping: Grouping,
    /// The work-items of one thread.
    pub(super) width: [u64; 3],
}

impl Plan {
    pub(super) fn threads_per_group(&self) -> [u64; 3] {
        [0, 1, 2].map(|axis| self.geometry.local[axis].div_ceil(self.width[axis]))
    }

    /// The local id of the first work-item of each thread that runs.
    fn threads(self, group: [u64; 3]) -> impl Iterator<Item = [u64; 3]> {
        let Geometry { global, local, .. } = self.geometry;
        let extent = [0, 1, 2].map(|axis| match self.grouping {
            Grouping::Padded => local[axis],
            _ => local[axis].min(global[axis] - group[axis] * local[axis]),
        });
        let counts = [0, 1, 2].map(|axis| extent[axis].div_ceil(self.width[axis]));
        positions(counts).map(move |thread| [0, 1, 2].map(|axis| thread[axis] * self.width[axis]))
    }
}

fn positions([width, height, depth]: [u64; 3]) -> impl Iterator<Item = [u64; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}

impl Machine<'_> {
    /// Runs a launch that is not empty. `registers` hold the constants and the arguments.
    pub(super) fn launch(&mut self, plan: Plan, registers: Vec<Lane>) -> Result<(), Stop> {
        let code = self.code;
        let fresh = || Thread {
            registers: registers.clone(),
            memory: code.thread_variables.iter().map(Block::new).collect(),
            at: 0,
        };
        let (mut spare, mut waiting) = (Vec::new(), Vec::new());
        for group in positions(plan.geometry.groups) {
            self.start_group();
            let mut ended = None;
            for local_id in plan.threads(group) {
                let mut thread = spare.pop().unwrap_or_else(fresh);
                self.start_thread(&mut thread, &plan.geometry, group, local_id);
                if self.turn(&mut thread)? == Pause::Barrier {
                    waiting.push(thread);
                } else {
                    ended = ended.or(Some(thread.work_item()));
                    spare.push(thread);
                }
            }
            while let Some(first) = waiting.iter().find(|thread| thread.at != code.end).or(waiting.first()) {
                let elsewhere = waiting.iter().find(|thread| !self.are_together(first, thread));
                if let Some(absent) = ended.or(elsewhere.map(Thread::work_item)) {
                    return Err(Box::new(Finding::SplitBarrier { waiting: self.event(first), absent }));
                }
                if first.at == code.end {
                    break;
                }
                self.clock.start_phase();
                for thread in &mut waiting {
                    thread.at += 1;
                    self.turn(thread)?;
                }
            }
            spare.append(&mut waiting);
        }
        Ok(())
    }

    fn start_group(&mut self) {
        self.earlier_steps += std::mem::take(&mut self.steps);
        self.clock.start_group();
        self.clock.start_phase();
        self.launch_memory.iter_mut().for_each(|allocation| allocation.history.start_group());
        for (block, history) in &mut self.group_memory {
            block.reset(true);
            history.clear();
        }
    }

    fn start_thread(&self, thread: &mut Thread, geometry: &Geometry, group: [u64; 3], local_id: [u64; 3]) {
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
        for (block, variable) in thread.memory.iter_mut().zip(&self.code.thread_variables) {
            if variable.starts_undefined {
                block.reset(true);
            }
        }
        thread.at = 0;
    }

    fn turn(&mut self, thread: &mut Thread) -> Result<Pause, Stop> {
        let ([x, y, z], [width, height, _]) = (thread.work_item().0, self.extent);
        self.clock.start_turn((z * height + y) * width + x);
        self.run(thread)
    }

    /// Whether two threads are at the same instruction, by way of the same calls.
    fn are_together(&self, a: &Thread, b: &Thread) -> bool {
        a.at == b.at && self.code.links.iter().all(|&link| a.get(link).bits == b.get(link).bits)
    }
}
