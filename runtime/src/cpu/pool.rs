//! Worker threads that last as long as the process and help one launch at a time.

use crate::lock;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

const STACK_SIZE: usize = 64 << 20;
/// How long a thread looks for news before it sleeps.
const SPIN: Duration = Duration::from_micros(100);
/// The bit of `Pool::gate` that lets workers join.
const OPEN: usize = 1 << (usize::BITS - 1);

/// A worker's part in a job, given its number from 1.
type Job<'a> = &'a (dyn Fn(usize) + Sync);

#[derive(Default)]
pub(crate) struct Pool {
    threads: usize,
    /// The process that has the workers. A forked child has none of them.
    process: u32,
    /// Started by the first launch that wants help.
    workers: OnceLock<Vec<Thread>>,
    owner: Mutex<()>,
    /// Counts jobs.
    epoch: AtomicU64,
    /// `OPEN`, plus the number of workers inside the job.
    gate: AtomicUsize,
    /// A `Job` on the owner's stack, valid while `gate` is not 0.
    job: AtomicPtr<()>,
    emptied: (Mutex<()>, Condvar),
}

/// The right to give the workers a job.
pub(super) struct Team {
    pool: &'static Pool,
    _owner: MutexGuard<'static, ()>,
}

impl Pool {
    /// The process's pool of this size, which counts the caller.
    pub(crate) fn with_threads(threads: usize) -> &'static Self {
        static POOLS: Mutex<Vec<&'static Pool>> = Mutex::new(Vec::new());
        let (mut pools, process) = (lock(&POOLS), std::process::id());
        pools.iter().copied().find(|pool| (pool.threads, pool.process) == (threads, process)).unwrap_or_else(|| {
            let pool = &*Box::leak(Box::new(Self { threads, process, ..Self::default() }));
            pools.push(pool);
            pool
        })
    }

    pub(crate) fn threads(&self) -> usize {
        self.threads
    }

    pub(super) fn try_acquire(&'static self) -> Option<Team> {
        if self.process != std::process::id() {
            return Self::with_threads(self.threads).try_acquire();
        }
        let owner = self.owner.try_lock().ok()?;
        // If the system refuses a thread, the others do its share.
        self.workers.get_or_init(|| (1..self.threads).map_while(|number| self.spawn(number)).collect());
        Some(Team { pool: self, _owner: owner })
    }

    fn spawn(&'static self, number: usize) -> Option<Thread> {
        let builder = thread::Builder::new().name(format!("hat-worker-{number}")).stack_size(STACK_SIZE);
        Some(builder.spawn(move || self.serve(number)).ok()?.thread().clone())
    }

    fn serve(&self, number: usize) {
        let mut seen = 0;
        loop {
            let news = || self.epoch.load(Acquire) != seen;
            if !spin_until(news) {
                while !news() {
                    thread::park();
                }
            }
            seen = self.epoch.load(Acquire);
            if self.gate.fetch_update(Acquire, Relaxed, |gate| (gate & OPEN != 0).then_some(gate + 1)).is_err() {
                continue;
            }
            self.wake_children(number);
            // SAFETY: the owner keeps the job alive until every worker that passed the gate has left.
            let job = unsafe { *self.job.load(Relaxed).cast::<Job>() };
            job(number);
            if self.gate.fetch_sub(1, Release) == 1 {
                let _guard = lock(&self.emptied.0);
                self.emptied.1.notify_one();
            }
        }
    }

    /// Threads wake each other along a tree, so that none makes many system calls before it starts to work.
    fn wake_children(&self, number: usize) {
        const FAN_OUT: usize = 4;
        self.workers.get().into_iter().flatten().skip(number * FAN_OUT).take(FAN_OUT).for_each(Thread::unpark);
    }
}

impl Team {
    /// Runs `own` here and `job` on every worker that arrives before `own` is done. Returns when all have left.
    pub(super) fn run(self, job: Job, own: impl FnOnce()) {
        let pool = self.pool;
        pool.job.store((&raw const job).cast_mut().cast(), Relaxed);
        pool.gate.store(OPEN, Release);
        pool.epoch.fetch_add(1, Release);
        pool.wake_children(0);
        own();
        pool.gate.fetch_and(!OPEN, AcqRel);
        let empty = || pool.gate.load(Acquire) == 0;
        if !spin_until(empty) {
            drop(pool.emptied.1.wait_while(lock(&pool.emptied.0), |()| !empty()));
        }
    }
}

fn spin_until(condition: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while start.elapsed() < SPIN {
        for _ in 0..32 {
            if condition() {
                return true;
            }
            std::hint::spin_loop();
        }
    }
    false
}
