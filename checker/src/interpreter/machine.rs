//! Runs the instructions of one thread, up to its next barrier.

use super::Scrutiny;
use super::atomics::Atomics;
use super::code::{Code, Coordinate, Custom, Instruction, Label, Reg};
use super::endless::Watch;
use super::memory::{Address, Allocation, Block, Lane, Poison};
use super::race::{Clock, History};
use crate::report::{Cause, Event, Finding, Order, Report, WorkItem};
use hat_runtime::FaultKind;
use rustc_hash::FxHashSet;

/// The state of one thread.
#[derive(Default)]
pub(crate) struct Thread {
    pub(crate) registers: Vec<Lane>,
    pub(crate) memory: Vec<Block>,
    /// The instruction that is running, or that the thread stopped at.
    pub(crate) at: Label,
    /// Whether it has had a turn end at an atomic.
    has_given_way: bool,
}

impl Thread {
    pub(crate) fn new(code: &Code, registers: &[Lane]) -> Self {
        let memory = code.thread_variables.iter().map(Block::new).collect();
        Self { registers: registers.to_vec(), memory, at: 0, has_given_way: false }
    }

    #[inline]
    pub(crate) fn get(&self, register: Reg) -> Lane {
        self.registers[register as usize]
    }

    #[inline]
    pub(crate) fn set(&mut self, register: Reg, lane: Lane) {
        self.registers[register as usize] = lane;
    }

    /// The position in the group of its first work-item.
    pub(crate) fn flat(&self) -> u64 {
        self.get(Coordinate::FLAT).bits
    }

    pub(crate) fn work_item(&self) -> WorkItem {
        WorkItem([0, 1, 2].map(|axis| self.get(Coordinate::GlobalId.register(axis)).bits))
    }
}

/// Why a thread's turn ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pause {
    Barrier,
    Share,
    End,
    /// Only in an interleaved order. The thread is at the instruction after the atomic.
    Atomic,
    /// Only for [`Machine::step`].
    Step,
}

/// A finding that ends the launch.
pub(crate) type Stop = Box<Finding>;

/// What the threads of a launch share.
pub(crate) struct Machine<'a> {
    pub(crate) code: &'a Code,
    pub(crate) launch_memory: Vec<Allocation<'a>>,
    pub(crate) group_memory: Vec<(Block, History)>,
    pub(crate) scrutiny: Scrutiny,
    pub(crate) finds_races: bool,
    pub(crate) clock: Clock,
    pub(crate) local_size: [u64; 3],
    /// The work-items per axis of all groups together, which number the threads.
    pub(crate) extent: [u64; 3],
    pub(crate) step_limit: u64,
    /// The steps of the running group.
    pub(crate) steps: u64,
    pub(crate) watch: Watch,
    pub(crate) atomics: Atomics,
    /// Has the order, the findings so far, and the steps of earlier groups.
    pub(crate) report: Report,
    /// The instructions, and the pairs of them, that there is a finding about.
    pub(crate) reported: FxHashSet<(Label, Option<Label>)>,
}

impl Machine<'_> {
    /// Runs from `thread.at`.
    pub(crate) fn run(&mut self, thread: &mut Thread) -> Result<Pause, Stop> {
        self.execute::<false>(thread)
    }

    /// Runs the instruction at `thread.at`, unless the thread waits there.
    pub(crate) fn step(&mut self, thread: &mut Thread) -> Result<Pause, Stop> {
        self.execute::<true>(thread)
    }

    fn execute<const ONCE: bool>(&mut self, thread: &mut Thread) -> Result<Pause, Stop> {
        let instructions = &self.code.instructions[..];
        loop {
            self.steps += 1;
            if self.steps > self.watch.alarm {
                self.watch_step(thread)?;
            }
            let mut next = thread.at + 1;
            match instructions[thread.at as usize] {
                Instruction::Copy { to, from, lanes } => {
                    for lane in 0..lanes {
                        thread.set(to + lane, thread.get(from.at(lane)));
                    }
                }
                Instruction::Unary { op, to, a, lanes } => {
                    for lane in 0..lanes {
                        let a = thread.get(a + lane);
                        thread.set(to + lane, Lane { bits: op.apply(a.bits), poison: a.poison });
                    }
                }
                Instruction::Binary { op, to, a, b, lanes } => {
                    for lane in 0..lanes {
                        let (a, b) = (thread.get(a + lane), thread.get(b + lane));
                        let mut poison = a.poison.or(b.poison);
                        let decides = |lane: Lane| lane.poison == Poison::NONE && op.is_decided_by(lane.bits);
                        if poison != Poison::NONE && (decides(a) || decides(b)) {
                            poison = Poison::NONE;
                        }
                        thread.set(to + lane, Lane { bits: op.apply(a.bits, b.bits), poison });
                    }
                }
                Instruction::Fma { float, to, a, b, c, lanes } => {
                    for lane in 0..lanes {
                        let [a, b, c] = [a, b, c].map(|operand| thread.get(operand + lane));
                        let poison = a.poison.or(b.poison).or(c.poison);
                        thread.set(to + lane, Lane { bits: float.fma(a.bits, b.bits, c.bits), poison });
                    }
                }
                Instruction::Select { to, condition, a, b, lanes } => {
                    for lane in 0..lanes {
                        let condition = thread.get(condition.at(lane));
                        let chosen = thread.get(if condition.bits != 0 { a } else { b } + lane);
                        thread.set(to + lane, Lane { bits: chosen.bits, poison: chosen.poison.or(condition.poison) });
                    }
                }
                Instruction::Custom { position, lanes } => {
                    evaluate(&self.code.customs[position as usize], lanes, thread)
                }
                Instruction::Repack { to, to_bits, from, from_bits, lanes } => {
                    let (to_bits, from_bits) = (u64::from(to_bits), u64::from(from_bits));
                    for lane in 0..lanes {
                        let mut packed = Lane::default();
                        for bit in 0..to_bits {
                            let position = u64::from(lane) * to_bits + bit;
                            let source = thread.get(from + (position / from_bits) as Reg);
                            packed.bits |= (source.bits >> (position % from_bits) & 1) << bit;
                            packed.poison = packed.poison.or(source.poison);
                        }
                        thread.set(to + lane, packed);
                    }
                }
                Instruction::ExtractAt { to, from, index, lanes } => {
                    let lane = lane_at(thread, index, lanes);
                    thread.set(to, lane.map_or_else(|poison| poison, |lane| thread.get(from + lane)));
                }
                Instruction::InsertAt { to, from, index, lanes } => match lane_at(thread, index, lanes) {
                    Ok(lane) => thread.set(to + lane, thread.get(from)),
                    Err(poison) => (0..lanes).for_each(|lane| thread.set(to + lane, poison)),
                },
                Instruction::PoisonUnless { cause, .. }
                    if cause.is_settled() && self.scrutiny < Scrutiny::Undefined => {}
                Instruction::PoisonUnless { value, condition, lanes, .. } => {
                    for lane in 0..lanes {
                        let condition = thread.get(condition.at(lane));
                        if condition.bits == 0 && condition.poison == Poison::NONE {
                            thread.registers[(value + lane) as usize].poison = Poison::from(thread.at);
                        }
                    }
                }
                Instruction::Unreachable => {
                    let origin = self.event(thread);
                    return Err(Box::new(Finding::Undefined { origin, reason: "is reached", used: None }));
                }

                Instruction::Advance { to, base, index, scale } => {
                    let (base, index) = (thread.get(base), thread.get(index));
                    let bits = Address(base.bits).advance(index.bits.wrapping_mul(scale)).0;
                    thread.set(to, Lane { bits, poison: base.poison.or(index.poison) });
                }
                Instruction::Read { to, ref place, strict } => self.read(thread, to, place, strict)?,
                Instruction::Write { from, ref place } => self.write(thread, from, place)?,
                Instruction::Update { update, to, from, ref place, is_used } => {
                    let has_changed = self.update(thread, update, [to, from], place, is_used)?;
                    if matches!(self.report.order, Order::Interleaved(_)) && (has_changed || !thread.has_given_way) {
                        (thread.at, thread.has_given_way) = (next, true);
                        return Ok(Pause::Atomic);
                    }
                }
                Instruction::Clear { variable } => thread.memory[variable as usize].reset(false),

                Instruction::Check { kind, condition, lanes, details } => {
                    for lane in 0..lanes {
                        if self.observe(thread, condition + lane, "checks it") == 0 {
                            return Err(self.fault(thread, kind, thread.work_item(), details));
                        }
                    }
                }
                Instruction::Subscript { index, length } => {
                    if self.observe(thread, index, "uses it as an index") >= thread.get(length).bits {
                        return Err(self.fault(thread, FaultKind::Index, thread.work_item(), Some([index, length])));
                    }
                }
                Instruction::Fault { kind, work_item, details } => {
                    return Err(self.fault(thread, kind, WorkItem(work_item.map(|id| thread.get(id).bits)), details));
                }

                Instruction::Jump { target } => next = target,
                Instruction::JumpUnless { condition, target } => {
                    if self.observe(thread, condition, "branches on it") == 0 {
                        next = target;
                    }
                }
                Instruction::Call { target, link } => {
                    thread.set(link, Lane::new(next.into()));
                    next = target;
                }
                Instruction::Return { link } => {
                    next = thread.get(link).bits as Label;
                    thread.set(link, Lane::new(0));
                }
                Instruction::Share { .. } => return Ok(Pause::Share),
                Instruction::Barrier => return Ok(Pause::Barrier),
                Instruction::End => return Ok(Pause::End),
            }
            thread.at = next;
            if ONCE {
                return Ok(Pause::Step);
            }
        }
    }

    /// The position of a work-item in the launch, with x first.
    pub(crate) fn number(&self, WorkItem([x, y, z]): WorkItem) -> u64 {
        let [width, height, _] = self.extent;
        (z * height + y) * width + x
    }

    pub(crate) fn work_item(&self, number: u64) -> WorkItem {
        let [width, height, _] = self.extent;
        WorkItem([number % width, number / width % height, number / width / height])
    }

    pub(crate) fn event(&self, thread: &Thread) -> Event {
        Event { work_item: thread.work_item(), site: self.code.site(thread.at) }
    }

    /// The bits of a register whose value matters, so that poison in it is a finding.
    #[inline]
    pub(crate) fn observe(&mut self, thread: &Thread, register: Reg, how: &'static str) -> u64 {
        let lane = thread.get(register);
        if let Some(origin) = lane.poison.origin() {
            self.report_poison(thread, origin, how);
        }
        lane.bits
    }

    #[cold]
    fn report_poison(&mut self, thread: &Thread, origin: Label, how: &'static str) {
        if self.reported.insert((origin, None)) {
            let reason = match self.code.instructions[origin as usize] {
                Instruction::PoisonUnless { cause, .. } => cause.text(),
                Instruction::ExtractAt { .. } | Instruction::InsertAt { .. } => Cause::Position.text(),
                _ => "reads memory that nothing has written",
            };
            let used = Some((how, self.code.site(thread.at)));
            let origin = Event { work_item: thread.work_item(), site: self.code.site(origin) };
            self.report.add(Finding::Undefined { origin, reason, used });
        }
    }

    #[cold]
    fn fault(&self, thread: &Thread, kind: FaultKind, work_item: WorkItem, details: Option<[Reg; 2]>) -> Stop {
        let index = details.map(|[index, length]| (thread.get(index).bits as i64, thread.get(length).bits));
        Box::new(Finding::Fault { kind, at: Event { work_item, site: self.code.site(thread.at) }, index })
    }
}

#[inline(never)]
fn evaluate(custom: &Custom, lanes: u32, thread: &mut Thread) {
    for lane in 0..lanes {
        let operands = custom.operands.iter().map(|first| thread.get(first + lane));
        let poison = operands.clone().fold(Poison::NONE, |poison, operand| poison.or(operand.poison));
        let mut results = vec![0; custom.results.len()];
        (custom.meaning)(&operands.map(|operand| operand.bits).collect::<Vec<_>>(), &mut results);
        for (&(first, mask), bits) in custom.results.iter().zip(results) {
            thread.set(first + lane, Lane { bits: bits & mask, poison });
        }
    }
}

/// The lane of a vector that `index` names, or else the poison that results.
fn lane_at(thread: &Thread, index: Reg, lanes: u32) -> Result<u32, Lane> {
    match thread.get(index) {
        Lane { bits, poison: Poison::NONE } if bits < lanes.into() => Ok(bits as u32),
        Lane { poison: Poison::NONE, .. } => Err(Lane { bits: 0, poison: Poison::from(thread.at) }),
        Lane { poison, .. } => Err(Lane { bits: 0, poison }),
    }
}
