//! Reads, writes and atomic updates, and what can be wrong with them.

use super::Scrutiny;
use super::code::{Label, Place, Reg, Update};
use super::machine::{Machine, Stop, Thread};
use super::memory::{self, Address, Allocation, Bytes, Lane, Owner, Poison};
use super::race::{Record, Touch};
use crate::report::{Event, Finding};
use std::ops::Range;

/// Bytes that exist.
struct Target {
    owner: Owner,
    allocation: usize,
    range: Range<usize>,
}

impl Target {
    fn address(&self) -> Address {
        Address::new(self.owner, self.allocation).advance(self.range.start as u64)
    }
}

impl Machine<'_> {
    pub(crate) fn read(&mut self, thread: &mut Thread, to: Reg, place: &Place, strict: bool) -> Result<(), Stop> {
        for lane in 0..place.lanes {
            let mut value = Lane::default();
            if let Some(target) = self.resolve(thread, place, lane)? {
                value = self.load(thread, &target, strict);
                self.note(thread, &target, Touch::Read, value.bits);
            }
            thread.set(to + lane, value);
        }
        Ok(())
    }

    pub(crate) fn write(&mut self, thread: &mut Thread, from: Reg, place: &Place) -> Result<(), Stop> {
        for lane in 0..place.lanes {
            if let Some(target) = self.resolve(thread, place, lane)? {
                self.store(thread, &target, from + lane)?;
                self.note(thread, &target, Touch::Write, thread.get(from + lane).bits);
            }
        }
        Ok(())
    }

    /// Tells whether memory has changed.
    pub(crate) fn update(
        &mut self,
        thread: &mut Thread,
        update: Update,
        [to, from]: [Reg; 2],
        place: &Place,
        is_used: bool,
    ) -> Result<bool, Stop> {
        let mut has_changed = false;
        for lane in 0..place.lanes {
            let mut old = Lane::default();
            if let Some(target) = self.resolve(thread, place, lane)? {
                old = self.load(thread, &target, true);
                let operand = thread.get(from + lane);
                let new = match update {
                    Update::Combine(op) => {
                        Lane { bits: op.apply(old.bits, operand.bits), poison: old.poison.or(operand.poison) }
                    }
                    Update::Exchange => operand,
                    Update::CompareExchange { expected } => {
                        if self.observe(thread, expected + lane, "compares it") == old.bits { operand } else { old }
                    }
                };
                thread.set(to + lane, new);
                self.store(thread, &target, to + lane)?;
                self.note(thread, &target, Touch::Atomic, 0);
                has_changed |= new.bits != old.bits;
                if self.scrutiny >= Scrutiny::Atomics {
                    self.atomics.add(thread.at, update, is_used, (thread.work_item(), target.address(), old.bits));
                }
            }
            thread.set(to + lane, old);
        }
        Ok(has_changed)
    }

    /// What a lane touches, unless it is masked off.
    #[inline]
    fn resolve(&mut self, thread: &Thread, place: &Place, lane: u32) -> Result<Option<Target>, Stop> {
        if place.mask.is_some_and(|mask| self.observe(thread, mask + lane, "masks an access with it") == 0) {
            return Ok(None);
        }
        let base = Address(self.observe(thread, place.base.at(lane), "uses it in an address"));
        let first =
            base.offset().wrapping_add(self.observe(thread, place.offset.at(lane), "uses it in an address") as i64);
        let start = first.wrapping_add(i64::from(lane) * i64::from(place.stride));
        let allocation = base.allocation();
        let found = base.owner().and_then(|owner| match owner {
            Owner::Thread => Some((owner, thread.memory.get(allocation)?.bytes.len())),
            Owner::Group => Some((owner, self.group_memory.get(allocation)?.0.bytes.len())),
            Owner::Launch => Some((owner, self.launch_memory.get(allocation)?.bytes.len())),
        });
        let invalid = |problem| Err(Box::new(Finding::InvalidAccess { problem, at: self.event(thread) }));
        let Some((owner, length)) = found else {
            return invalid("the address is null, or is of no allocation".into());
        };
        let size = usize::from(place.size);
        if start < 0 || start as usize + size > length {
            let name = self.name(owner, allocation);
            return invalid(format!("{size} bytes at offset {start} of {name}, which has {length} bytes"));
        }
        if first & (i64::from(place.align) - 1) != 0 {
            let name = self.name(owner, allocation);
            return invalid(format!("offset {first} of {name} is not a multiple of {}", place.align));
        }
        Ok(Some(Target { owner, allocation, range: start as usize..start as usize + size }))
    }

    #[inline]
    fn load(&mut self, thread: &Thread, target: &Target, strict: bool) -> Lane {
        let range = target.range.clone();
        let mut lane = match target.owner {
            Owner::Thread => thread.memory[target.allocation].read(range),
            Owner::Group => self.group_memory[target.allocation].0.read(range),
            Owner::Launch => Lane::new(memory::load(&self.launch_memory[target.allocation].bytes[range])),
        };
        if lane.poison == Poison::UNWRITTEN {
            lane.poison = if strict { Poison::NONE } else { Poison::from(thread.at) };
            if strict && self.scrutiny >= Scrutiny::Undefined {
                self.report_undefined_read(thread, target);
            }
        }
        lane
    }

    #[inline]
    fn store(&mut self, thread: &mut Thread, target: &Target, from: Reg) -> Result<(), Stop> {
        let (range, lane) = (target.range.clone(), thread.get(from));
        match target.owner {
            Owner::Thread => thread.memory[target.allocation].write(range, lane),
            Owner::Group => self.group_memory[target.allocation].0.write(range, lane),
            Owner::Launch => {
                let bits = self.observe(thread, from, "stores it");
                let Bytes::Writable(bytes) = &mut self.launch_memory[target.allocation].bytes else {
                    let problem =
                        format!("a write to {}, which is marked as only read", self.location(target.address()));
                    return Err(Box::new(Finding::InvalidAccess { problem, at: self.event(thread) }));
                };
                memory::store(&mut bytes[range], bits);
            }
        }
        Ok(())
    }

    /// Tells the race detector of an access.
    #[inline]
    fn note(&mut self, thread: &Thread, target: &Target, touch: Touch, bits: u64) {
        let history = match target.owner {
            Owner::Group if self.finds_races => &mut self.group_memory[target.allocation].1,
            Owner::Launch if self.finds_races => match &mut self.launch_memory[target.allocation] {
                Allocation { bytes: Bytes::Writable(_), history, .. } => history,
                _ => return,
            },
            _ => return,
        };
        let mut rivals = Vec::new();
        let bytes = &bits.to_le_bytes()[..target.range.len()];
        history.touch(&self.clock, thread.at, touch, target.range.start, bytes, &mut |rival| {
            if self.reported.insert((rival.instruction.min(thread.at), Some(rival.instruction.max(thread.at)))) {
                rivals.push(*rival);
            }
        });
        for rival in rivals {
            self.report_race(thread, target, touch, &rival);
        }
    }

    #[cold]
    fn report_race(&mut self, thread: &Thread, target: &Target, touch: Touch, rival: &Record) {
        let work_item = self.work_item(rival.thread);
        let (first, second) = (Event { work_item, site: self.code.site(rival.instruction) }, self.event(thread));
        let is_known = |finding: &Finding| match finding {
            Finding::Race { accesses: [(a, _), (b, _)], .. } => {
                (same_line(a, &first) && same_line(b, &second)) || (same_line(a, &second) && same_line(b, &first))
            }
            _ => false,
        };
        if !self.report.findings.iter().any(is_known) {
            let group = |event: &Event| [0, 1, 2].map(|axis| event.work_item.0[axis] / self.local_size[axis]);
            let same_group = group(&first) == group(&second);
            let accesses = [(first, verb(rival.touch)), (second, verb(touch))];
            self.report.add(Finding::Race { location: self.location(target.address()), accesses, same_group });
        }
    }

    #[cold]
    fn report_undefined_read(&mut self, thread: &Thread, target: &Target) {
        if self.reported.insert((thread.at, None::<Label>)) {
            let at = self.event(thread);
            let is_known = |old: &Finding| matches!(old, Finding::UndefinedRead { at: old, .. } if same_line(old, &at));
            if !self.report.findings.iter().any(is_known) {
                self.report.add(Finding::UndefinedRead { location: self.location(target.address()), at });
            }
        }
    }

    fn name(&self, owner: Owner, allocation: usize) -> &str {
        match owner {
            Owner::Thread => &self.code.thread_variables[allocation].name,
            Owner::Group => &self.code.group_variables[allocation].name,
            Owner::Launch => &self.launch_memory[allocation].name,
        }
    }

    /// Describes an address that exists.
    pub(super) fn location(&self, address: Address) -> String {
        let (owner, allocation) = (address.owner().expect("the address is not null"), address.allocation());
        let (name, start) = (self.name(owner, allocation), address.offset() as u64);
        let (space, elements) = match owner {
            Owner::Thread => ("thread", None),
            Owner::Group => ("threadgroup", self.code.group_variables[allocation].element_size.map(|size| (0, size))),
            Owner::Launch => ("device", self.launch_memory[allocation].elements),
        };
        match elements {
            Some((first, size)) if start >= first && size > 0 => match ((start - first) / size, (start - first) % size)
            {
                (index, 0) => format!("{space} memory `{name}[{index}]`"),
                (index, byte) => format!("{space} memory `{name}[{index}]`, byte {byte}"),
            },
            _ if start == 0 => format!("{space} memory `{name}`"),
            _ => format!("{space} memory `{name}`, byte {start}"),
        }
    }
}

fn same_line(a: &Event, b: &Event) -> bool {
    (&a.site.file, a.site.line) == (&b.site.file, b.site.line)
}

fn verb(touch: Touch) -> &'static str {
    match touch {
        Touch::Read | Touch::ReadBack => "reads",
        Touch::Write => "writes",
        Touch::Atomic => "updates it atomically",
    }
}
