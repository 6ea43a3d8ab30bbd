//! The search for the fastest schedule of one launch.
//!
//! It starts at the cost model's schedule, and always tries the neighbours of the fastest one that has any left.
//! Candidates compile side by side. A GPU times them meanwhile, and a CPU while nothing compiles. The best few then run
//! in turn with the default, and one wins only if it is clearly faster there.

mod candidates;
mod finals;
mod neighbours;
mod report;
pub(crate) mod rig;

pub use report::{Trial, Tuning};

use crate::cache::{Cache, Winner};
use crate::compilation::{Compilation, compile_error};
use crate::engine::{Engine, Reuse};
use crate::printable;
use candidates::{Candidate, Compiled, Frontier};
use hat_runtime::{Arg, Error, Geometry, Kernel, NDRange, Niche, Result};
use rig::{Outcome, Rig};
use std::num::NonZeroUsize;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fmt, thread};

/// The candidates that meet the default in the finals.
const FINALISTS: usize = 4;
/// More compilers at a time would be chosen with less knowledge, and only wait to be timed.
const MAX_COMPILERS: usize = 16;
/// The finals get at least one part in this many of the budget.
const FINAL_SHARE: u32 = 6;

type Watcher<'a> = &'a (dyn Fn(&Trial) + Sync);

/// How a search for a schedule is run. A [`Duration`] converts to one with that budget.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Search<'a> {
    /// The time for all of it; by default 10 s. A compilation or a launch that is under way is not interrupted.
    pub budget: Duration,
    /// The launches of each finalist. By default there are at least 5, and more if the budget allows.
    pub runs: Option<NonZeroUsize>,
    watcher: Option<Watcher<'a>>,
}

impl<'a> Search<'a> {
    /// A search with this budget.
    pub fn within(budget: Duration) -> Self {
        Self { budget, runs: None, watcher: None }
    }

    /// Tells `watcher` of each schedule once it is timed, for showing progress. The first is the cost model's.
    #[must_use]
    pub fn watched_by(self, watcher: Watcher<'a>) -> Self {
        Self { watcher: Some(watcher), ..self }
    }
}

impl Default for Search<'_> {
    fn default() -> Self {
        Self::within(Duration::from_secs(10))
    }
}

impl From<Duration> for Search<'_> {
    fn from(budget: Duration) -> Self {
        Self::within(budget)
    }
}

impl fmt::Debug for Search<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Search").field("budget", &self.budget).field("runs", &self.runs).finish_non_exhaustive()
    }
}

/// A candidate that has run.
struct Timed {
    candidate: Candidate,
    trial: Trial,
}

/// Tunes a launch of `kernel`, which was loaded from `compilation`. The winner goes to that kernel and to the cache.
pub(crate) fn tune(
    engine: &Engine,
    (compilation, kernel): (&Compilation, &Kernel),
    (range, args): (NDRange, &[Arg]),
    search: Search,
) -> Result<Tuning> {
    let start = Instant::now();
    if engine.interpreted {
        return Err(Error::Device("the interpreter has no speed to tune; use the target cpu, cuda or hip".to_owned()));
    }
    let contract = kernel.contract();
    contract.check_arguments(args)?;
    if Geometry::new(contract, &range)?.is_empty() {
        return Err(Error::Launch(format!("cannot tune `{}` on an empty launch", contract.name)));
    }
    let niche = Niche::of(contract, &engine.device, &range, args);
    let (specialized, mut variant) = (compilation.specialized(&niche.fixed), niche.class.variant);
    if !niche.fixed.is_empty() {
        variant = engine.load(specialized.clone(), Reuse::All)?.contract().variant_for(&range, args);
    }
    let (frontier, default, leeway) = Frontier::start(&specialized, &engine.device, variant)?;
    let rig = Rig::new(&default.kernel, range, args)?;
    let extent = Geometry::of_launch(default.kernel.contract(), &range, args)?.0.global;
    let mut tuner = Tuner { search, start, frontier: &frontier, rig, extent, leeway, timed: Vec::new(), skipped: 0 };
    tuner.explore(default)?;
    let Tuner { mut rig, mut timed, skipped, .. } = tuner;

    timed[1..].sort_by_key(|timed| timed.trial.time);
    let contenders = timed[1..].iter().take(FINALISTS).take_while(|other| other.trial.time < timed[0].trial.time);
    let finalists = 1 + contenders.count();
    let time = search.budget.saturating_sub(start.elapsed()).min(search.budget / FINAL_SHARE);
    let rough = timed[0].trial.time;
    let best = finals::hold(&mut rig, &mut timed[..finalists], search.runs, time)?;
    // The others keep their ratio to the default.
    let drift = if rough.is_zero() { 1.0 } else { timed[0].trial.time.div_duration_f64(rough) };
    timed[finalists..].iter_mut().for_each(|other| other.trial.time = other.trial.time.mul_f64(drift));

    let schedule = (best > 0).then(|| timed[best].trial.schedule.to_string());
    let (name, variant) = (&contract.name, frontier.variant);
    let winner = schedule.map(|schedule| Winner { kernel: name.clone(), niche: niche.clone(), schedule, variant });
    let not_stored = store(compilation, &niche, winner).err();
    let (program, device) = ((best > 0).then(|| timed[best].candidate.program.clone()), engine.device.clone());
    kernel.add_tuned(niche.clone(), move || hat_lowering::load(&device, program?).ok());

    let (default, winner) = (timed[0].trial.clone(), timed[best].trial.clone());
    let mut trials: Vec<_> = timed.into_iter().map(|timed| timed.trial).collect();
    trials[..finalists].sort_by_key(|trial| trial.time);
    let (kernel, launches) = (contract.name.clone(), niche.to_string());
    let (skipped, unchecked) = (skipped + frontier.refused(), leeway.map(str::to_owned));
    Ok(Tuning { kernel, launches, default, winner, trials, finalists, skipped, unchecked, not_stored })
}

fn store(compilation: &Compilation, niche: &Niche, winner: Option<Winner>) -> Result<(), String> {
    let cache = Cache::from_environment()?.ok_or("the cache is off")?;
    let stored = cache.set_winner(compilation, niche, winner);
    stored.map_err(|error| printable::line(format!("cannot write to {}: {error}", cache.folder.display())))
}

struct Tuner<'a> {
    search: Search<'a>,
    start: Instant,
    frontier: &'a Frontier,
    rig: Rig<'a>,
    /// The global sizes that run.
    extent: [u64; 3],
    /// Why schedules may rightly give other bits, if they may.
    leeway: Option<&'static str>,
    /// The default is first.
    timed: Vec<Timed>,
    /// Candidates that the device refused.
    skipped: usize,
}

impl Tuner<'_> {
    fn explore(&mut self, default: Candidate) -> Result<()> {
        let (first, is_gpu) = (self.rig.time_again(&default.kernel)?, default.is_for_gpu());
        self.record(default, first, true)?;
        let (frontier, deadline) = (self.frontier, self.search.budget - self.time_for_finals());
        // A GPU's timer needs a core.
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let compilers = (cores - usize::from(is_gpu)).clamp(1, MAX_COMPILERS);
        let (sender, compiled) = mpsc::channel();
        thread::scope(|scope| {
            let (mut busy, mut has_more) = (0, true);
            loop {
                while has_more
                    && busy < compilers
                    && self.start.elapsed() + self.best().candidate.compile_time < deadline
                {
                    let sender = sender.clone();
                    let compile = move || drop(sender.send(frontier.next_candidate()));
                    let started = thread::Builder::new().spawn_scoped(scope, compile);
                    started.map_err(|error| compile_error(format!("cannot start a compiler: {error}")))?;
                    busy += 1;
                }
                if busy == 0 {
                    return Ok(());
                }
                let arrived: Vec<_> = compiled.iter().take(if is_gpu { 1 } else { busy }).collect();
                busy -= arrived.len();
                has_more = arrived.iter().any(Option::is_some);
                for candidate in arrived.into_iter().flatten() {
                    if self.start.elapsed() + self.time_for_finals() / 2 < self.search.budget {
                        self.try_out(candidate)?;
                    }
                }
            }
        })
    }

    fn time_for_finals(&self) -> Duration {
        let (rounds, budget) = (self.search.runs.map_or(finals::MIN_ROUNDS, NonZeroUsize::get), self.search.budget);
        let launches = u32::try_from(rounds.saturating_mul(1 + FINALISTS)).unwrap_or(u32::MAX);
        self.timed[0].trial.time.saturating_mul(launches).clamp(budget / FINAL_SHARE, budget / 2)
    }

    fn best(&self) -> &Timed {
        self.timed.iter().min_by_key(|timed| timed.trial.time).expect("the default is timed first")
    }

    fn try_out(&mut self, compiled: Compiled) -> Result<()> {
        // A GPU's driver loads one code at a time, and launches nothing while others wait to be loaded.
        let Ok(candidate) = self.frontier.load(compiled) else {
            self.skipped += 1;
            return Ok(());
        };
        match self.rig.check(&candidate.kernel)? {
            Outcome::Refused => self.skipped += 1,
            Outcome::Ran { time, difference: None } => self.record(candidate, time, true)?,
            Outcome::Ran { time, .. } if self.leeway.is_some() => self.record(candidate, time, false)?,
            Outcome::Ran { difference: Some(how), .. } | Outcome::Faulted(how) => {
                return Err(self.accuse(&candidate, &how));
            }
        }
        Ok(())
    }

    /// Times a candidate whose first launch took `first`, and adds its neighbours to the frontier.
    fn record(&mut self, candidate: Candidate, first: Duration, has_same_bits: bool) -> Result<()> {
        let best = self.timed.iter().map(|timed| timed.trial.time).min().unwrap_or(first);
        let default = self.timed.first().map(|default| (&default.candidate.kernel, default.trial.time));
        let time = self.rig.screen(&candidate.kernel, first, best, default)?;
        let trial = Trial { schedule: candidate.schedule.clone(), time, has_same_bits };
        self.search.watcher.inspect(|watcher| watcher(&trial));
        self.frontier.add(time, neighbours::of(&trial.schedule, candidate.is_for_gpu(), self.extent));
        self.timed.push(Timed { candidate, trial });
        Ok(())
    }

    /// The error for a candidate with another result than the default's.
    fn accuse(&mut self, candidate: &Candidate, how: &str) -> Error {
        let default = &self.timed[0].candidate;
        let name = printable::line(&default.kernel.contract().name);
        let mut differs = || matches!(self.rig.check(&default.kernel), Ok(Outcome::Ran { difference: Some(_), .. }));
        if (0..3).any(|_| differs()) {
            return compile_error(format!(
                "`{name}` cannot be tuned: its result changes from launch to launch\n\
                 note: `hat check` finds races and reads of undefined memory"
            ));
        }
        compile_error(format!(
            "two schedules of `{name}` give different results: {}\n\
             note: the default is --schedule '{}'\n\
             note: the other is --schedule '{}'\n\
             note: this is a bug in the compiler, unless `hat check` finds a race or a read of undefined memory; \
             `hat blame` with that schedule names the pass",
            printable::line(how),
            default.schedule,
            candidate.schedule
        ))
    }
}
