//! Runs a launch as a GPU would, a warp at a time, and counts what each op costs.
//!
//! The threads of a warp that are at the earliest instruction take a step together. Structured control flow is laid out
//! in the order of its text, so they part at a branch and meet again at its end.

mod requests;

use super::code::{Instruction, Label};
use super::launch::{Plan, group_memory, positions};
use super::machine::{Machine, Stop, Thread};
use super::memory::{Block, Lane};
use super::race::History;
use super::{Interpreter, Scrutiny};
use crate::report::{Finding, Order, Site};
use hat_runtime::{Arg, Geometry, NDRange, ParamKind, Result};
use std::collections::BTreeMap;
use std::mem::swap;
use std::ops::AddAssign;

/// What warps have done at some place in the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// How often a warp has run an op. One on a vector counts for each element, and an access for each request.
    pub operations: u64,
    /// The threads that were active, summed over those.
    pub lanes: u64,
    /// The requests to device memory.
    pub requests: u64,
    /// The pieces of 32 bytes that those touched.
    pub sectors: u64,
    /// The requests to threadgroup memory.
    pub shared_requests: u64,
    /// The further turns that those took, because threads asked one bank for different words.
    pub conflicts: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.operations += other.operations;
        self.lanes += other.lanes;
        self.requests += other.requests;
        self.sectors += other.sectors;
        self.shared_requests += other.shared_requests;
        self.conflicts += other.conflicts;
    }
}

/// The ops that have run, each with its counts.
pub type Profile = Vec<(Site, Counts)>;

/// A thread, and the position of its group in its block.
type Member = (Thread, usize);

struct Profiler {
    warp: usize,
    groups_per_block: u64,
    /// For each parameter, whether it is passed by value. A GPU has those at hand.
    is_value: Vec<bool>,
    /// For each instruction, whether it is the one that stands for its op.
    is_counted: Vec<bool>,
    counts: Vec<Counts>,
    /// The memory of each group of the running block.
    memories: Vec<Vec<(Block, History)>>,
}

impl Interpreter {
    /// Runs a kernel that has been mapped to a GPU's threads, in warps of this size.
    pub fn profile(&self, range: &NDRange, args: &mut [Arg], warp: u32) -> Result<Profile> {
        let (code, groups_per_block) = (&self.code, u64::from(self.contract.groups_per_block));
        let [x, y, z] = self.plan(Geometry::new(&self.contract, range)?).threads_per_group();
        self.check_room([x, y, z * groups_per_block])?;
        let mut last = None;
        let stands_for_op = |(instruction, origin)| !is_free(instruction) && last.replace(origin) != Some(origin);
        let mut profiler = Profiler {
            warp: warp as usize,
            groups_per_block,
            is_value: self.contract.params.iter().map(|param| matches!(param.kind, ParamKind::Value(_))).collect(),
            is_counted: code.instructions.iter().zip(&code.origins).map(stands_for_op).collect(),
            counts: vec![Counts::default(); code.instructions.len()],
            memories: (0..groups_per_block).map(|_| group_memory(code)).collect(),
        };
        let mut run = |machine: &mut Machine, plan: Plan, registers: &[Lane]| profiler.launch(machine, plan, registers);
        self.conclude(self.launch_by(range, args, Order::Forward, Scrutiny::Faults, &mut run)?.0)?;
        let counted = (0..).zip(profiler.counts).filter(|(_, counts)| counts.operations > 0);
        Ok(counted.map(|(instruction, counts)| (code.site(instruction), counts)).collect())
    }
}

/// Whether machine code has nothing for an instruction, once registers are assigned and blocks laid out.
fn is_free(instruction: &Instruction) -> bool {
    use Instruction::*;
    matches!(instruction, Copy { .. } | Jump { .. } | PoisonUnless { .. } | Repack { .. } | End)
}

impl Profiler {
    fn launch(&mut self, machine: &mut Machine, plan: Plan, registers: &[Lane]) -> std::result::Result<(), Stop> {
        let ([across, down, deep], [x, y, z]) = (plan.geometry.groups, plan.threads_per_group());
        let mut spare = Vec::new();
        for [block, row, layer] in positions([across.div_ceil(self.groups_per_block), down, deep], Order::Forward) {
            machine.start_counting(self.groups_per_block);
            // The search for endless loops follows one thread at a time.
            machine.watch.alarm = u64::MAX;
            let mut warps = BTreeMap::<_, Vec<Member>>::new();
            for (slot, column) in (block * self.groups_per_block..across).take(self.memories.len()).enumerate() {
                self.memories[slot].iter_mut().for_each(|(memory, _)| memory.reset(true));
                for id in plan.threads([column, row, layer], Order::Forward) {
                    let mut thread = spare.pop().unwrap_or_else(|| Thread::new(machine.code, registers));
                    machine.start_thread(&mut thread, &plan.geometry, [column, row, layer], id);
                    let position = ((slot as u64 * z + id[2]) * y + id[1] / plan.width[1]) * x + id[0] / plan.width[0];
                    warps.entry(position / self.warp as u64).or_default().push((thread, slot));
                }
            }
            loop {
                warps.values_mut().try_for_each(|warp| self.run(machine, warp))?;
                if !warps.values_mut().fold(false, |any, warp| self.pass_barriers(machine, warp) | any) {
                    break;
                }
            }
            spare.extend(warps.into_values().flatten().map(|(thread, _)| thread));
        }
        Ok(())
    }

    /// Moves the threads of a warp past the barriers that they wait at, and says whether there were any.
    fn pass_barriers(&mut self, machine: &Machine, warp: &mut [Member]) -> bool {
        let mut waiting = BTreeMap::<Label, u64>::new();
        for (thread, _) in warp.iter_mut().filter(|(thread, _)| thread.at != machine.code.end) {
            *waiting.entry(thread.at).or_default() += 1;
            thread.at += 1;
        }
        for (&at, &lanes) in &waiting {
            self.counts[at as usize] += Counts { operations: 1, lanes, ..Counts::default() };
        }
        !waiting.is_empty()
    }

    /// Runs a warp until each of its threads is at a barrier or has ended.
    fn run(&mut self, machine: &mut Machine, warp: &mut [Member]) -> std::result::Result<(), Stop> {
        let code = machine.code;
        let can_run = |at: &Label| !matches!(code.instructions[*at as usize], Instruction::Barrier | Instruction::End);
        while let Some(at) = warp.iter().map(|(thread, _)| thread.at).filter(can_run).min() {
            let instruction = &code.instructions[at as usize];
            if self.is_counted[at as usize] {
                let counts = self.cost(machine, instruction, warp.iter().filter(|(thread, _)| thread.at == at));
                self.counts[at as usize] += counts;
            }
            if matches!(instruction, Instruction::Share { .. }) {
                share(machine, warp, at)?;
                continue;
            }
            for (thread, slot) in warp.iter_mut().filter(|(thread, _)| thread.at == at) {
                swap(&mut machine.group_memory, &mut self.memories[*slot]);
                machine.step(thread)?;
                swap(&mut machine.group_memory, &mut self.memories[*slot]);
                if machine.steps > machine.step_limit.saturating_mul(self.groups_per_block) {
                    return Err(Box::new(Finding::StepLimit { limit: machine.step_limit, at: machine.event(thread) }));
                }
            }
        }
        Ok(())
    }

    fn cost<'a>(
        &self,
        machine: &Machine,
        instruction: &Instruction,
        active: impl Iterator<Item = &'a Member> + Clone,
    ) -> Counts {
        use Instruction::*;
        let operations = match *instruction {
            Read { ref place, .. } | Write { ref place, .. } | Update { ref place, .. } => {
                return requests::count(place, active, machine.code, &self.is_value);
            }
            Unary { lanes, .. } | Binary { lanes, .. } | Fma { lanes, .. } | Select { lanes, .. } => lanes.into(),
            Custom { lanes, .. } | Share { lanes, .. } => lanes.into(),
            _ => 1,
        };
        Counts { operations, lanes: operations * active.count() as u64, ..Counts::default() }
    }
}

/// Moves the subgroups of a warp that are at a `Share` past it.
fn share(machine: &Machine, warp: &mut [Member], at: Label) -> std::result::Result<(), Stop> {
    for members in
        warp.chunks_mut(machine.code.cohort as usize).filter(|it| it.iter().any(|(thread, _)| thread.at == at))
    {
        let mut cohort: Vec<_> = members.iter_mut().map(|(thread, _)| std::mem::take(thread)).collect();
        machine.share(&mut cohort)?;
        members.iter_mut().zip(cohort).for_each(|((place, _), thread)| *place = thread);
    }
    Ok(())
}
