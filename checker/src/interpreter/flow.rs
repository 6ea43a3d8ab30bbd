//! Which registers and bytes one step of a thread computes from which.

use super::code::{Instruction, Label, Place, Reg, Update};
use super::machine::{Machine, Thread};
use super::memory::{Address, Owner};
use crate::report::WorkItem;

/// Something that holds a value. A thread is known by its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cell {
    /// Which instruction runs next, which bytes it touches, and whether it faults.
    Control,
    Register {
        thread: u64,
        register: Reg,
    },
    /// All that the threads of any subgroup give to a `Share`.
    Shared(Label),
    /// `holder` is the thread that has the byte, or the first of its group, or 0 for the launch.
    Byte {
        holder: u64,
        address: u64,
    },
}

/// One input of one output of a step.
#[derive(Clone, Copy)]
pub(super) struct Flow {
    pub(super) thread: u64,
    pub(super) at: Label,
    pub(super) to: Cell,
    pub(super) from: Cell,
    /// What `from` holds.
    pub(super) value: u64,
}

/// Collects the flows of a step that is about to run.
struct Step<'a> {
    machine: &'a Machine<'a>,
    thread: &'a Thread,
    number: u64,
    flows: &'a mut Vec<Flow>,
}

impl Machine<'_> {
    /// Adds the flows of the thread's next step. A jump has one too, so that it shows among them.
    pub(super) fn trace(&self, thread: &Thread, flows: &mut Vec<Flow>) {
        let mut step = Step { machine: self, thread, number: self.number(thread.work_item()), flows };
        step.instruction(&self.code.instructions[thread.at as usize]);
    }
}

impl Step<'_> {
    fn instruction(&mut self, instruction: &Instruction) {
        match *instruction {
            Instruction::Copy { to, from, lanes } => self.lanewise(to, lanes, |lane| [from.at(lane)]),
            Instruction::Unary { to, a, lanes, .. } => self.lanewise(to, lanes, |lane| [a + lane]),
            Instruction::Binary { to, a, b, lanes, .. } => self.lanewise(to, lanes, |lane| [a + lane, b + lane]),
            Instruction::Fma { to, a, b, c, lanes, .. } => self.lanewise(to, lanes, |lane| [a, b, c].map(|x| x + lane)),
            Instruction::Select { to, condition, a, b, lanes } => {
                self.lanewise(to, lanes, |lane| [condition.at(lane), a + lane, b + lane]);
            }
            Instruction::Custom { position, lanes } => {
                let custom = &self.machine.code.customs[position as usize];
                for &(to, _) in &custom.results {
                    self.lanewise(to, lanes, |lane| custom.operands.iter().map(move |first| first + lane));
                }
            }
            Instruction::Repack { to, to_bits, from, from_bits, lanes } => {
                let source = |bit: u32| from + bit / u32::from(from_bits);
                let bits = u32::from(to_bits);
                self.lanewise(to, lanes, |lane| source(lane * bits)..=source(lane * bits + bits - 1));
            }
            Instruction::ExtractAt { to, from, index, lanes } => {
                self.lanewise(to, 1, |_| (from..from + lanes).chain([index]));
            }
            Instruction::InsertAt { to, from, index, lanes } => self.lanewise(to, lanes, |x| [to + x, from, index]),
            Instruction::Advance { to, base, index, .. } => self.lanewise(to, 1, |_| [base, index]),
            Instruction::Read { to, ref place, .. } => self.access(place, Some(to), None),
            Instruction::Write { from, ref place } => self.access(place, None, Some(from)),
            Instruction::Update { update, to, from, ref place, .. } => {
                self.access(place, Some(to), Some(from));
                if let Update::CompareExchange { expected } = update {
                    self.access(place, None, Some(expected));
                }
            }
            Instruction::Share { to, from, lanes } => {
                let shared = Cell::Shared(self.thread.at);
                self.feed(shared, from..from + lanes);
                (0..lanes * self.machine.code.cohort).for_each(|lane| self.add(self.register(to + lane), shared, 0));
            }
            Instruction::Check { condition, lanes, .. } => self.feed(Cell::Control, condition..condition + lanes),
            Instruction::Subscript { index, length } => self.feed(Cell::Control, [index, length]),
            Instruction::JumpUnless { condition, .. } => self.feed(Cell::Control, [condition]),
            Instruction::PoisonUnless { .. }
            | Instruction::Unreachable
            | Instruction::Clear { .. }
            | Instruction::Fault { .. }
            | Instruction::Jump { .. }
            | Instruction::Call { .. }
            | Instruction::Return { .. }
            | Instruction::Barrier
            | Instruction::End => self.add(Cell::Control, Cell::Control, 0),
        }
    }

    fn add(&mut self, to: Cell, from: Cell, value: u64) {
        self.flows.push(Flow { thread: self.number, at: self.thread.at, to, from, value });
    }

    fn register(&self, register: Reg) -> Cell {
        Cell::Register { thread: self.number, register }
    }

    fn feed(&mut self, to: Cell, inputs: impl IntoIterator<Item = Reg>) {
        inputs.into_iter().for_each(|input| self.add(to, self.register(input), self.thread.get(input).bits));
    }

    fn lanewise<I: IntoIterator<Item = Reg>>(&mut self, to: Reg, lanes: u32, inputs: impl Fn(u32) -> I) {
        (0..lanes).for_each(|lane| self.feed(self.register(to + lane), inputs(lane)));
    }

    /// A read into `to`, a write from `from`, or an update with both.
    fn access(&mut self, place: &Place, to: Option<Reg>, from: Option<Reg>) {
        for lane in 0..place.lanes {
            let (base, offset, mask) = (place.base.at(lane), place.offset.at(lane), place.mask.map(|mask| mask + lane));
            self.feed(Cell::Control, [base, offset].into_iter().chain(mask));
            if mask.is_some_and(|mask| self.thread.get(mask).bits == 0) {
                continue;
            }
            let first = Address(self.thread.get(base).bits).advance(self.thread.get(offset).bits);
            let start = first.advance(u64::from(lane) * u64::from(place.stride));
            let bytes: Vec<_> = (0..place.size.into()).filter_map(|byte| self.byte(start.advance(byte))).collect();
            for &(cell, value) in &bytes {
                if let Some(to) = to {
                    self.add(self.register(to + lane), cell, value);
                }
                self.feed(cell, from.map(|from| from + lane));
                if to.is_some() && from.is_some() {
                    bytes.iter().for_each(|&(old, value)| self.add(cell, old, value));
                }
            }
        }
    }

    /// The byte at an address and its value, unless the access is about to fail.
    fn byte(&self, address: Address) -> Option<(Cell, u64)> {
        let (machine, allocation) = (self.machine, address.allocation());
        let (holder, bytes): (_, &[u8]) = match address.owner()? {
            Owner::Thread => (self.number, &self.thread.memory.get(allocation)?.bytes),
            Owner::Group => {
                let (WorkItem(id), size) = (self.thread.work_item(), machine.local_size);
                let first = WorkItem([0, 1, 2].map(|axis| id[axis] / size[axis] * size[axis]));
                (machine.number(first), &machine.group_memory.get(allocation)?.0.bytes)
            }
            Owner::Launch => (0, &machine.launch_memory.get(allocation)?.bytes),
        };
        let value = *bytes.get(usize::try_from(address.offset()).ok()?)?;
        Some((Cell::Byte { holder, address: address.0 }, value.into()))
    }
}
