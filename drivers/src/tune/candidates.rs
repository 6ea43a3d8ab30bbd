//! The schedules that wait for their turn, and their way to loaded code.

use crate::compilation::{Compilation, compile_error, on_big_stack};
use crate::lock;
use hat_dialect::{AtomicKind, Diagnostics, Entry, MemoryAccess, OpKind, Schedule};
use hat_passes::pipeline::{PLANNING, pass_name};
use hat_runtime::{Device, Kernel, Platform, Program, Result, Variant};
use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// The neighbours of a schedule that is this many times slower than the best are not worth a try.
const HOPELESS: u32 = 2;

/// A GPU's driver takes many seconds for code that is far longer than the default's, and that does not win. So a thread
/// gets at most this many times the default's work-items, or 16, and the code twice its bytes, or this many.
const MAX_WIDENING: u32 = 4;
const MAX_CODE_BYTES: usize = 512 << 10;

/// A whole schedule with its code.
pub(super) struct Compiled {
    schedule: Schedule,
    program: Program,
    time: Duration,
}

/// The same on the device.
pub(super) struct Candidate {
    pub(super) schedule: Schedule,
    pub(super) program: Program,
    pub(super) kernel: Kernel,
    /// With the loading.
    pub(super) compile_time: Duration,
}

impl Candidate {
    pub(super) fn is_for_gpu(&self) -> bool {
        self.program.platform != Platform::Cpu
    }
}

pub(super) struct Frontier {
    compilation: Compilation,
    /// What the user's options have decided.
    fixed: Schedule,
    device: Device,
    /// What candidates are compiled as.
    pub(super) variant: Variant,
    /// The most work-items for each thread, and bytes of code.
    limits: (u32, usize),
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The untried neighbours of each timed schedule, by its time.
    waiting: BTreeMap<Duration, VecDeque<Schedule>>,
    /// What has been asked of the planner, what it made of that, and the code.
    asked: HashSet<Schedule>,
    planned: HashSet<Schedule>,
    programs: Vec<Program>,
    refused: usize,
}

impl Frontier {
    /// Also gives the default, and why other schedules may rightly give other bits, if they may.
    pub(super) fn start(
        compilation: &Compilation,
        device: &Device,
        variant: Variant,
    ) -> Result<(Self, Candidate, Option<&'static str>)> {
        let (start, mut compilation) = (Instant::now(), compilation.clone());
        compilation.options.dump_dir = None;
        let (schedule, leeway) = inspect_plan(&compilation, variant, |entry| (entry.op().schedule(), leeway(entry)))?;
        let (mut program, fixed) = (compilation.program(variant)?, compilation.request(Variant::Fast)?.schedule);
        // It gets launches of one size, and has no small variant to pass them on to.
        program.contract.small_launch = None;
        let state =
            State { planned: [decisions(&schedule)].into(), programs: vec![program.clone()], ..State::default() };
        // A whole schedule leaves the small variant nothing to decide.
        let (device, variant) = (device.clone(), if variant == Variant::Small { Variant::Fast } else { variant });
        let limits = match device.platform() {
            Platform::Cpu => (u32::MAX, usize::MAX),
            _ => (MAX_WIDENING * items(&schedule).max(4), MAX_CODE_BYTES.max(2 * program.code.len())),
        };
        let frontier = Self { compilation, fixed, device, variant, limits, state: state.into() };
        let default = frontier.load(Compiled { schedule, program, time: start.elapsed() })?;
        Ok((frontier, default, leeway))
    }

    pub(super) fn add(&self, time: Duration, neighbours: Vec<Schedule>) {
        lock(&self.state).waiting.entry(time).or_default().extend(neighbours);
    }

    /// How many schedules the compiler has refused.
    pub(super) fn refused(&self) -> usize {
        lock(&self.state).refused
    }

    /// Compiles the most promising schedule that is new and possible, if any is left. Many threads may do so at once.
    pub(super) fn next_candidate(&self) -> Option<Compiled> {
        loop {
            let asked = self.fixed.clone().or(lock(&self.state).pop()?);
            match on_big_stack(|| self.compile(asked)).flatten() {
                Ok(Some(candidate)) => return Some(candidate),
                Ok(None) => {}
                Err(_) => lock(&self.state).refused += 1,
            }
        }
    }

    /// `None` if it turns out to be one that has had its turn, or too large.
    fn compile(&self, asked: Schedule) -> Result<Option<Compiled>> {
        let start = Instant::now();
        if !lock(&self.state).asked.insert(asked.clone()) {
            return Ok(None);
        }
        let schedule =
            inspect_plan(&self.compilation.with_schedule(asked), self.variant, |entry| entry.op().schedule())?;
        if items(&schedule) > self.limits.0 || !lock(&self.state).planned.insert(decisions(&schedule)) {
            return Ok(None);
        }
        // Starting again from the whole schedule gives just the code that later runs get for it.
        let program = self.compilation.with_schedule(schedule.clone()).program(self.variant)?;
        let mut state = lock(&self.state);
        if program.code.len() > self.limits.1 || state.programs.contains(&program) {
            return Ok(None);
        }
        state.programs.push(program.clone());
        Ok(Some(Compiled { schedule, program, time: start.elapsed() }))
    }

    pub(super) fn load(&self, Compiled { schedule, program, time }: Compiled) -> Result<Candidate> {
        let (start, device, only) = (Instant::now(), self.device.clone(), program.clone());
        let kernel = Kernel::new(&self.device, move |_| hat_lowering::load(&device, only.clone()))?;
        Ok(Candidate { schedule, program, kernel, compile_time: time + start.elapsed() })
    }
}

impl State {
    fn pop(&mut self) -> Option<Schedule> {
        let best = *self.waiting.keys().next()?;
        self.waiting.range_mut(..=best * HOPELESS).find_map(|(_, neighbours)| neighbours.pop_front())
    }
}

fn items(schedule: &Schedule) -> u32 {
    schedule.sizes().iter().product()
}

/// A whole schedule without the hint that led to it.
fn decisions(schedule: &Schedule) -> Schedule {
    let mut decisions = schedule.clone();
    decisions.small_launch = None;
    decisions
}

/// Runs the pipeline until the kernel has its whole schedule.
fn inspect_plan<T>(compilation: &Compilation, variant: Variant, look: impl FnOnce(Entry) -> T) -> Result<T> {
    let passes = compilation.passes(variant)?;
    let planning = passes.iter().position(|pass| pass_name(pass) == PLANNING);
    let planning =
        planning.ok_or_else(|| compile_error(format!("cannot tune: the pipeline has no `{PLANNING}` left")))?;
    let mut module = compilation.configured(variant)?;
    compilation.run(&mut module, &passes, planning + 1, variant)?;
    let seen = module.inspect(|root| Entry::of(root).map(look).map_err(Diagnostics::from));
    seen.map_err(|errors| compilation.source.error(&errors))
}

fn leeway<'c>(entry: Entry<'c>) -> Option<&'static str> {
    let atomics: Vec<_> = entry.op().find(OpKind::Update).into_iter().filter_map(MemoryAccess::of).collect();
    let kind = |atomic: &MemoryAccess| atomic.op.keyword::<AtomicKind>();
    let depends_on_order = |atomic: &MemoryAccess| {
        let overwrites = matches!(kind(atomic), AtomicKind::Exchange | AtomicKind::CompareExchange);
        overwrites || atomic.op.result().is_used() || atomic.ty().lane().float().is_some()
    };
    let meets_another_kind = |atomic: &MemoryAccess<'c>| {
        atomics.iter().any(|other| other.base == atomic.base && kind(other) != kind(atomic))
    };
    if atomics.iter().any(|atomic| depends_on_order(atomic) || meets_another_kind(atomic)) {
        return Some("the result may depend on the order of the kernel's atomics");
    }
    entry.op().config().filter(|config| config.contract_fp).map(|_| "multiplications and additions may fuse")
}
