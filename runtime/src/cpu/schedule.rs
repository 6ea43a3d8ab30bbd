//! Spreads the groups of a launch over threads.
//!
//! The caller starts alone unless the launch is expected to be long, and calls the pool once it has proved long. Then
//! each thread has a contiguous share, so that it meets the same data in every launch, and goes on to the others'
//! shares when its own is done.

use super::{Launch, Pool};
use crate::Result;
use crate::memory::HostMemory;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A launch shorter than this is over before a sleeping thread has woken.
const WORTH_SHARING: Duration = Duration::from_micros(25);
/// How long a thread should work between two visits to a shared counter.
const RUN_TIME: Duration = Duration::from_micros(50);
/// What cold caches and fresh pages may add to the first groups.
const COLD_START: Duration = Duration::from_micros(500);

pub(super) fn is_worth_sharing(seconds: f64) -> bool {
    seconds > WORTH_SHARING.as_secs_f64()
}

/// Whether little is lost if the other threads wait for one of these groups, which take `seconds` in all.
pub(super) fn can_spare_one(groups: u64, threads: usize, seconds: f64) -> bool {
    threads == 1 || groups >= 8 * threads as u64 || seconds < groups as f64 * RUN_TIME.as_secs_f64()
}

/// Runs the first of `count` groups on this thread, for as long as each takes at most `limit` seconds on average. Gives
/// how many have run.
pub(super) fn run_alone(launch: &Launch, count: u64, limit: f64, was_heavy: bool) -> Result<u64> {
    let grace = if was_heavy { WORTH_SHARING } else { COLD_START }.as_secs_f64();
    launch.with_scratch(|scratch| {
        let mut caller = Runner::new(launch, scratch);
        let keeps_up =
            |caller: &Runner| caller.done == 0 || caller.busy.as_secs_f64() < grace + limit * caller.done as f64;
        while caller.done < count && !launch.has_faulted() && keeps_up(&caller) {
            caller.run(caller.done..count.min(caller.done + caller.length));
        }
        caller.done
    })
}

/// Runs groups, and gives the seconds that one took, if that was measured.
pub(super) fn run(pool: &'static Pool, launch: &Launch, groups: Range<u64>, heavy: bool) -> Result<Option<f64>> {
    launch.with_scratch(|scratch| {
        let Range { start: mut next, end: count } = groups;
        if count == 1 || pool.threads() == 1 {
            launch.run(next..count, scratch);
            return None;
        }
        let mut caller = Runner::new(launch, scratch);
        while next < count && !launch.has_faulted() {
            // While another launch has the pool, this one goes on alone.
            if (heavy || caller.busy > WORTH_SHARING)
                && count - next > 1
                && let Some(team) = pool.try_acquire()
            {
                let shares = Share::split(next..count, pool.threads());
                // A worker that is refused memory leaves its share to the others.
                let help = |thread| drop(launch.help(|launch, own| Runner::new(launch, own).drain(&shares, thread)));
                team.run(&help, || caller.drain(&shares, 0));
                break;
            }
            let end = count.min(next + caller.length);
            caller.run(next..end);
            next = end;
        }
        (caller.done > 0 && !launch.has_faulted()).then(|| caller.busy.as_secs_f64() / caller.done as f64)
    })
}

/// Groups that have not been claimed yet. Each share has cache lines of its own.
#[repr(align(128))]
struct Share {
    next: AtomicU64,
    end: u64,
}

impl Share {
    fn split(groups: Range<u64>, parts: usize) -> Vec<Self> {
        let count = u128::from(groups.end - groups.start);
        let boundary = |part| groups.start + (count * part as u128).div_ceil(parts as u128) as u64;
        (0..parts).map(|part| Self { next: AtomicU64::new(boundary(part)), end: boundary(part + 1) }).collect()
    }

    /// Up to `length` groups, and fewer towards the end so that all `threads` finish together.
    fn claim(&self, length: u64, threads: usize) -> Option<Range<u64>> {
        let left = self.end.checked_sub(self.next.load(Relaxed)).filter(|&left| left > 0)?;
        let length = length.min(left.div_ceil(4 * threads as u64));
        let start = self.next.fetch_add(length, Relaxed);
        (start < self.end).then(|| start..self.end.min(start + length))
    }
}

/// One thread's part in a launch.
struct Runner<'a> {
    launch: &'a Launch<'a>,
    scratch: &'a HostMemory,
    /// Groups in the next run, adapted to take about `RUN_TIME`.
    length: u64,
    done: u64,
    busy: Duration,
    last: Instant,
}

impl<'a> Runner<'a> {
    fn new(launch: &'a Launch<'a>, scratch: &'a HostMemory) -> Self {
        Self { launch, scratch, length: 1, done: 0, busy: Duration::ZERO, last: Instant::now() }
    }

    fn run(&mut self, groups: Range<u64>) {
        let count = groups.end - groups.start;
        self.launch.run(groups, self.scratch);
        let now = Instant::now();
        let taken = now - self.last;
        (self.last, self.busy, self.done) = (now, self.busy + taken, self.done + count);
        self.length = if taken < RUN_TIME { count * 2 } else { count.div_ceil(2) };
    }

    fn drain(&mut self, shares: &[Share], own: usize) {
        self.last = Instant::now();
        for share in shares[own..].iter().chain(&shares[..own]) {
            // A share that is still there may have longer groups.
            self.length = 1;
            while !self.launch.has_faulted()
                && let Some(groups) = share.claim(self.length, shares.len())
            {
                self.run(groups);
            }
        }
    }
}
