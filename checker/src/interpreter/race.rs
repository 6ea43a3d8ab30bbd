//! Finds data races, whatever the order in which work-items happen to run.
//!
//! Groups run one after another. Within a group each thread takes a *turn*, up to the next barrier, and a round of
//! turns is a *phase*. Two accesses are concurrent if they are in different groups, or in different turns of one
//! phase. Each word of memory keeps the earliest accesses of each instruction: if a later one would be concurrent with
//! some new access, so would they.
//!
//! The threads of a subgroup are a *cohort*, and break off their turns to wait for each other. That orders no memory.
//!
//! Only the first few instructions at a word have records of their own. The others are *pooled*: they count as one
//! instruction, so an access costs the same however many there are. A race with them is still found, but not each pair.

use rustc_hash::FxHashMap;
use std::ops::Range;

/// What an access does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Touch {
    Read,
    /// A read of the value that the same thread wrote. Others may write that value too.
    ReadBack,
    Write,
    Atomic,
}

/// Where the launch has got to.
#[derive(Default)]
pub(crate) struct Clock {
    turn: u64,
    /// The turns that are under way.
    cohort: Range<u64>,
    phase_start: u64,
    group_start: u64,
    /// The position in the launch of the running thread's first work-item.
    thread: u64,
}

impl Clock {
    pub(crate) fn start_group(&mut self) {
        self.group_start = self.cohort.end;
    }

    pub(crate) fn start_phase(&mut self) {
        self.phase_start = self.cohort.end;
    }

    pub(crate) fn start_cohort(&mut self, threads: u64) {
        self.cohort = self.cohort.end..self.cohort.end + threads;
    }

    /// Starts the turn of a member of the cohort, or goes on with it.
    pub(crate) fn give_turn(&mut self, member: u64, thread: u64) {
        (self.turn, self.thread) = (self.cohort.start + member, thread);
    }

    fn is_concurrent(&self, turn: u64) -> bool {
        turn < self.group_start || (turn >= self.phase_start && turn != self.turn)
    }
}

/// One access to one word.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    turn: u64,
    pub(crate) thread: u64,
    pub(crate) instruction: u32,
    /// The bytes read or written, in place. The others are 0.
    value: u32,
    next: u32,
    pub(crate) touch: Touch,
    /// One bit for each byte of the word.
    bytes: u8,
    is_pooled: bool,
}

impl Record {
    /// Records of one kind can stand in for each other.
    fn kind(&self) -> (Option<u32>, Touch, u8) {
        ((!self.is_pooled).then_some(self.instruction), self.touch, self.bytes)
    }

    /// Whether all that conflicts with another record of its kind conflicts with this one.
    fn stands_for(&self, other: &Self) -> bool {
        !matches!(self.touch, Touch::Write | Touch::ReadBack) || self.value == other.value
    }

    fn mask(&self) -> u32 {
        u32::from_le_bytes([0, 1, 2, 3].map(|byte| (self.bytes >> byte & 1) * 0xff))
    }

    fn conflicts_with(&self, other: &Self) -> bool {
        self.bytes & other.bytes != 0
            && match (self.touch, other.touch) {
                (Touch::Read | Touch::ReadBack, Touch::Read | Touch::ReadBack) | (Touch::Atomic, Touch::Atomic) => {
                    false
                }
                (Touch::Write | Touch::ReadBack, Touch::Write | Touch::ReadBack) => {
                    (self.value ^ other.value) & self.mask() & other.mask() != 0
                }
                _ => true,
            }
    }
}

const WORD: usize = 4;
const PAGE_WORDS: usize = 1024;
/// Once a word has this many records, instructions that have none there are pooled.
const CROWD: usize = 12;

/// The accesses that one allocation has seen.
#[derive(Default)]
pub(crate) struct History {
    /// Per word, one more than the position of its newest record. Pages appear when they are first touched.
    pages: Vec<Option<Box<[u32; PAGE_WORDS]>>>,
    records: Vec<Record>,
    /// By thread and word: what the threads of this group wrote, where that is too repetitive to have a record.
    repeats: FxHashMap<(u64, usize), (u32, u32)>,
}

/// How many records of one instruction there are in some span of time. Two with different values are enough:
/// whatever is written next differs from one of them.
#[derive(Default)]
struct Witnesses(u8);

impl Witnesses {
    fn add(&mut self, old: &Record, new: &Record) {
        self.0 = self.0.saturating_add(if old.stands_for(new) { 2 } else { 1 });
    }

    fn suffice(&self) -> bool {
        self.0 >= 2
    }
}

/// The records of a word that are of one kind.
#[derive(Default)]
struct Peers {
    in_phase: Witnesses,
    /// Another turn that is under way and has a witness. That is none against its own thread, so it takes two.
    unfinished: Option<u64>,
    before_phase: u32,
    /// The first in the list of those from before this phase.
    stale: Option<usize>,
}

impl Peers {
    fn add(&mut self, clock: &Clock, at: usize, old: &Record, new: &Record) {
        if old.turn >= clock.cohort.start && old.turn != clock.turn {
            if old.stands_for(new) && self.unfinished.replace(old.turn).is_some_and(|other| other != old.turn) {
                self.in_phase.add(old, new);
            }
        } else if old.turn >= clock.phase_start {
            self.in_phase.add(old, new);
        } else {
            self.before_phase += 1;
            self.stale = self.stale.or(Some(at));
        }
    }

    fn is_empty(&self) -> bool {
        self.in_phase.0 == 0 && self.unfinished.is_none() && self.before_phase == 0
    }
}

impl History {
    pub(crate) fn clear(&mut self) {
        self.pages.iter_mut().flatten().for_each(|page| page.fill(0));
        self.records.clear();
        self.start_group();
    }

    pub(crate) fn start_group(&mut self) {
        if !self.repeats.is_empty() {
            self.repeats = FxHashMap::default();
        }
    }

    /// Notes an access to `bytes` at `offset`, and gives `report` each earlier access that it races with.
    pub(crate) fn touch(
        &mut self,
        clock: &Clock,
        instruction: u32,
        touch: Touch,
        offset: usize,
        bytes: &[u8],
        report: &mut impl FnMut(&Record),
    ) {
        let (turn, thread) = (clock.turn, clock.thread);
        let blank = Record { turn, thread, instruction, value: 0, next: 0, touch, bytes: 0, is_pooled: false };
        if let (Ok(whole), 0) = (bytes.try_into(), offset % WORD) {
            let new = Record { value: u32::from_le_bytes(whole), bytes: 0b1111, ..blank };
            return self.touch_word(clock, offset / WORD, new, report);
        }
        for word in offset / WORD..(offset + bytes.len()).div_ceil(WORD) {
            let mut new = blank;
            for at in offset.max(word * WORD)..(offset + bytes.len()).min((word + 1) * WORD) {
                new.value |= u32::from(bytes[at - offset]) << (at % WORD * 8);
                new.bytes |= 1 << (at % WORD);
            }
            self.touch_word(clock, word, new, report);
        }
    }

    #[inline]
    fn head(&mut self, word: usize) -> &mut u32 {
        if self.pages.len() <= word / PAGE_WORDS {
            self.pages.resize_with(word / PAGE_WORDS + 1, || None);
        }
        &mut self.pages[word / PAGE_WORDS].get_or_insert_with(|| Box::new([0; PAGE_WORDS]))[word % PAGE_WORDS]
    }

    fn list(&self, head: u32) -> impl Iterator<Item = (usize, &Record)> {
        let at = |link: u32| link.checked_sub(1).map(|at| (at as usize, &self.records[at as usize]));
        std::iter::successors(at(head), move |(_, record)| at(record.next))
    }

    #[inline]
    fn reads_back(&self, word: usize, head: u32, read: &Record) -> bool {
        let wrote = |value: u32, mask: u32| mask & read.mask() == read.mask() && value & read.mask() == read.value;
        let is_own_write = |old: &Record| old.thread == read.thread && old.touch == Touch::Write;
        self.list(head).any(|(_, old)| is_own_write(old) && wrote(old.value, old.mask()))
            || self.repeats.get(&(read.thread, word)).is_some_and(|&(value, mask)| wrote(value, mask))
    }

    fn touch_word(&mut self, clock: &Clock, word: usize, mut new: Record, report: &mut impl FnMut(&Record)) {
        let head = *self.head(word);
        if new.touch == Touch::Read && self.reads_back(word, head, &new) {
            new.touch = Touch::ReadBack;
        }
        let (mut own, mut pooled, mut count) = (Peers::default(), Peers::default(), 0);
        for (at, old) in self.list(head) {
            if clock.is_concurrent(old.turn) && old.conflicts_with(&new) {
                report(old);
            }
            count += 1;
            match old.kind() {
                (_, touch, bytes) if (touch, bytes) != (new.touch, new.bytes) => {}
                (None, ..) => pooled.add(clock, at, old, &new),
                (Some(instruction), ..) if instruction == new.instruction => own.add(clock, at, old, &new),
                _ => {}
            }
        }
        new.is_pooled = count >= CROWD && own.is_empty();
        let Peers { in_phase, before_phase, stale, .. } = if new.is_pooled { pooled } else { own };
        match stale {
            _ if in_phase.suffice() => self.repeat(word, &new),
            Some(at) if before_phase > 1 && self.is_redundant(head, at) => {
                let old = self.records[at];
                if old.turn >= clock.group_start && !self.repeats.contains_key(&(old.thread, word)) {
                    self.repeat(word, &old);
                }
                self.records[at] = Record { next: old.next, ..new };
            }
            _ => {
                self.records.push(Record { next: head, ..new });
                *self.head(word) = u32::try_from(self.records.len()).expect("memory runs out before 2^32 records");
            }
        }
    }

    /// Whether earlier records tell later groups all that this one, of a finished phase, would.
    fn is_redundant(&self, head: u32, at: usize) -> bool {
        let record = &self.records[at];
        let earlier =
            || self.list(head).map(|(_, old)| old).filter(|old| old.kind() == record.kind() && old.turn < record.turn);
        let Some(first) = earlier().next() else { return false };
        matches!(record.touch, Touch::Read | Touch::Atomic)
            || first.value == record.value
            || earlier().any(|old| old.value != first.value)
    }

    fn repeat(&mut self, word: usize, record: &Record) {
        if record.touch == Touch::Write {
            let (value, mask) = self.repeats.entry((record.thread, word)).or_default();
            *value = *value & !record.mask() | record.value;
            *mask |= record.mask();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    struct Event {
        group: u64,
        phase: u64,
        thread: u64,
        instruction: u32,
        touch: Touch,
        value: u8,
    }

    /// The definition, pair by pair.
    fn racing_pairs(events: &[Event]) -> BTreeSet<(u32, u32)> {
        let mut pairs = BTreeSet::new();
        for (position, b) in events.iter().enumerate() {
            for a in &events[..position] {
                let concurrent = a.group != b.group || (a.phase == b.phase && a.thread != b.thread);
                let conflict = match (a.touch, b.touch) {
                    (Touch::Write, Touch::Write) => a.value != b.value,
                    (first, second) => first != second,
                };
                if concurrent && conflict {
                    pairs.insert((a.instruction.min(b.instruction), a.instruction.max(b.instruction)));
                }
            }
        }
        pairs
    }

    fn detect(events: &[Event]) -> (BTreeSet<(u32, u32)>, usize) {
        detect_in_cohorts(events, 1)
    }

    fn detect_in_cohorts(events: &[Event], size: u64) -> (BTreeSet<(u32, u32)>, usize) {
        let (mut history, mut clock, mut pairs) = (History::default(), Clock::default(), BTreeSet::new());
        let mut last = [u64::MAX; 3];
        for event in events {
            let now = [event.group, event.phase, event.thread / size];
            if now[..1] != last[..1] {
                clock.start_group();
                history.start_group();
            }
            if now[..2] != last[..2] {
                clock.start_phase();
            }
            if now != last {
                clock.start_cohort(size);
            }
            clock.give_turn(event.thread % size, event.group * 100 + event.thread);
            last = now;
            history.touch(&clock, event.instruction, event.touch, 5, &[event.value], &mut |old| {
                pairs.insert((old.instruction.min(event.instruction), old.instruction.max(event.instruction)));
            });
        }
        (pairs, history.records.len())
    }

    #[test]
    fn finds_exactly_the_pairs_of_the_definition() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..20_000 {
            let (groups, phases, cohort) = (random.u64(1..4), random.u64(1..8), random.u64(1..4));
            let mut events: Vec<_> = (0..random.usize(..14))
                .map(|_| {
                    let instruction = random.u32(..4);
                    let touch = [Touch::Read, Touch::Write, Touch::Write, Touch::Atomic][instruction as usize];
                    let value = if touch == Touch::Write { random.u8(..3) } else { 9 };
                    let (group, phase, thread) = (random.u64(..groups), random.u64(..phases), random.u64(..4));
                    Event { group, phase, thread, instruction, touch, value }
                })
                .collect();
            events.sort_by_key(|event| (event.group, event.phase, event.thread / cohort));
            let (found, records) = detect_in_cohorts(&events, cohort);
            let all = racing_pairs(&events);
            assert!(found == all || (records > CROWD && found.is_subset(&all) && !found.is_empty()));
        }
    }

    #[test]
    fn a_crowded_word_keeps_few_records_and_hides_no_race() {
        let (mut random, mut outcomes) = (fastrand::Rng::with_seed(5), [0, 0]);
        for _ in 0..1000 {
            // One thread in each phase is busy, and one access may come from another.
            let (phases, rival) = (random.u64(1..6), random.u32(..200));
            let event = |instruction| {
                let touch = [Touch::Read, Touch::Write, Touch::Atomic][random.usize(..3)];
                let value = if touch == Touch::Write { random.u8(..2) } else { 9 };
                let phase = random.u64(..phases);
                let [group, thread] = [(); 2].map(|()| if instruction == rival { random.u64(..3) } else { 1 });
                Event { group, phase, thread, instruction, touch, value }
            };
            let mut events: Vec<_> = (0..100).map(event).collect();
            events.sort_by_key(|event| (event.group, event.phase, event.thread));
            let ((found, records), all) = (detect(&events), racing_pairs(&events));
            assert!(found.is_subset(&all) && found.is_empty() == all.is_empty());
            assert!(records <= CROWD + 14, "{records}");
            outcomes[usize::from(found.is_empty())] += 1;
        }
        assert!(outcomes.iter().all(|&count| count > 300), "{outcomes:?}");
    }

    #[test]
    fn writers_of_one_value_may_read_it_back() {
        let event = |thread, touch| Event { group: 0, phase: 0, thread, instruction: touch as u32, touch, value: 16 };
        let mut events: Vec<_> = (0..4).flat_map(|at| [event(at, Touch::Write), event(at, Touch::Read)]).collect();
        assert!(detect(&events).0.is_empty());
        events.push(event(4, Touch::Read));
        assert_eq!(detect(&events).0.len(), 1);
    }

    #[test]
    fn a_long_run_keeps_few_records() {
        let write = |phase: u64| Event {
            group: 0,
            phase,
            thread: phase % 7,
            instruction: 0,
            touch: Touch::Write,
            value: phase as u8,
        };
        let (pairs, records) = detect(&(0..1000).map(write).collect::<Vec<_>>());
        assert!(pairs.is_empty() && records <= 4);
    }
}
