//! The executable meaning of the dialect. It shares nothing with the lowering but the math library, and the
//! layout of tiles.

mod access;
mod atomics;
mod code;
mod decode;
mod endless;
mod float;
mod flow;
mod interleave;
mod launch;
mod machine;
mod memory;
mod number;
mod profile;
mod race;

pub use profile::{Counts, Profile};

use crate::report::{Finding, Order, Report, Site};
use atomics::Atomics;
use code::{Code, Instruction, Label, Variable};
use endless::Watch;
use hat_dialect::{Diagnostics, Entry, Module, Op, OpKind};
use hat_runtime::{
    Arg, Contract, Error, Executable, Fault, FaultKind, FaultSite, Geometry, Log, NDRange, ParamKind, Subgroups,
};
use launch::Plan;
use machine::{Machine, Stop};
use memory::{Address, Allocation, Bytes, Lane, Owner};

/// The steps that a group may take unless [`Interpreter::with_step_limit`] says otherwise.
pub const DEFAULT_STEP_LIMIT: u64 = 1_000_000_000;

/// The most memory that the interpreter uses for the threads of a group.
const MOST_GROUP_BYTES: u64 = 4 << 30;

/// A launch that needs more memory than this for an interleaved order is not tried in one.
const MOST_INTERLEAVED_BYTES: u64 = 1 << 30;

/// What a run looks for. Each level includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scrutiny {
    /// What ends a launch, and results that no target defines.
    Faults,
    Races,
    /// Reads of unwritten threadgroup memory, and all undefined arithmetic.
    Undefined,
    /// What each atomic sees, for comparing with another order.
    Atomics,
}

/// Runs the threads of a launch, which start with the given registers.
type Runner<'a> = dyn FnMut(&mut Machine, Plan, &[Lane]) -> Result<(), Stop> + 'a;

/// A kernel, decoded for running without machine code.
pub struct Interpreter {
    code: Code,
    contract: Contract,
    per_group: bool,
    step_limit: u64,
}

impl Interpreter {
    /// Decodes the only kernel of a module, at any level above the LLVM dialect.
    pub fn new(module: &Module) -> Result<Self, Diagnostics> {
        if module.inspect(|root| root.walk().into_iter().any(hat_passes::is_tile_op)) {
            let plain = module.clone();
            plain.inspect(hat_passes::spell_out_tile_ops);
            return Self::new(&plain);
        }
        if module.inspect(|root| !root.find(OpKind::Print).is_empty()) {
            hat_passes::register();
            let mut logging = module.clone();
            logging.run_pipeline("hat-prune-blocks,lift-cf-to-scf,hat-lower-prints")?;
            return Self::expand(&logging);
        }
        Self::expand(module)
    }

    fn expand(module: &Module) -> Result<Self, Diagnostics> {
        if module.inspect(|root| root.walk().into_iter().any(needs_library)) {
            hat_passes::register();
            let mut expanded = module.clone();
            // The second run writes out what the first leaves as `hat.reduce_angle`.
            expanded.run_pipeline("hat-expand-math,hat-expand-math")?;
            return Self::decode(&expanded);
        }
        Self::decode(module)
    }

    fn decode(module: &Module) -> Result<Self, Diagnostics> {
        module.inspect(|root| {
            let entry = Entry::of(root)?;
            let (code, contract, per_group) = (decode::decode(entry)?, entry.contract(), entry.is_per_group());
            Ok(Self { code, contract, per_group, step_limit: DEFAULT_STEP_LIMIT })
        })
    }

    /// Ends a launch in which one group takes more than this many steps. A step is about one op of one thread.
    pub fn with_step_limit(self, step_limit: u64) -> Self {
        Self { step_limit, ..self }
    }

    /// Takes the limits on sizes, and what each parameter is used for, from a later form of the same kernel. Then the
    /// interpreter accepts the launches that other targets accept.
    pub fn with_limits_of(mut self, later: &Contract) -> Self {
        (self.contract.max_global, self.contract.subgroups) = (later.max_global, later.subgroups);
        for (param, later) in self.contract.params.iter_mut().zip(&later.params) {
            (param.access, param.max_length) = (later.access, later.max_length);
        }
        self
    }

    pub(crate) fn step_limit(&self) -> u64 {
        self.step_limit
    }

    /// The terms on which the kernel is launched.
    pub fn contract(&self) -> &Contract {
        &self.contract
    }

    pub(crate) fn has_atomics(&self) -> bool {
        self.code.instructions.iter().any(|instruction| matches!(instruction, Instruction::Update { .. }))
    }

    pub(crate) fn site(&self, instruction: Label) -> Site {
        self.code.site(instruction)
    }

    /// Runs the kernel in the forward order and reports what is wrong. An error means that the launch was refused.
    pub fn check(&self, range: &NDRange, args: &mut [Arg]) -> hat_runtime::Result<Report> {
        self.launch(range, args, Order::Forward, Scrutiny::Undefined).map(|(report, _)| report)
    }

    /// Runs the kernel as a target would, without looking for races or for reads of undefined memory.
    pub fn run(&self, range: &NDRange, args: &mut [Arg]) -> hat_runtime::Result<()> {
        self.execute(range, args, Scrutiny::Faults)
    }

    fn execute(&self, range: &NDRange, args: &mut [Arg], scrutiny: Scrutiny) -> hat_runtime::Result<()> {
        self.conclude(self.launch(range, args, Order::Forward, scrutiny)?.0)
    }

    /// The error that a target would give for what has been found.
    fn conclude(&self, report: Report) -> hat_runtime::Result<()> {
        let mut findings = report.findings.into_iter();
        // What another target would report comes before a race.
        let other = findings.clone().find(|finding| !matches!(finding, Finding::Race { .. }));
        match other.or_else(|| findings.next()) {
            None => Ok(()),
            Some(race @ Finding::Race { .. }) => Err(Error::Race(format!("`{}` has a {race}", self.contract.name))),
            Some(Finding::Fault { kind, at, index }) => {
                let site = FaultSite { kind, file: at.site.file, line: at.site.line, column: at.site.column };
                let fault = Fault::new(&self.contract.name, site, at.work_item.0, index.unwrap_or_default());
                Err(fault.saying(at.site.message.filter(|_| kind == FaultKind::Trap)).into())
            }
            Some(finding) => Err(Error::Device(finding.to_string())),
        }
    }

    /// The interpreter in the place of machine code.
    pub fn into_executable(self) -> Executable {
        Executable::emulated(self.contract.clone(), move |range, args| self.run(range, args))
    }

    /// The interpreter in the place of machine code, where a launch with a race ends in [`Error::Race`].
    pub fn into_race_detector(self) -> Executable {
        Executable::emulated(self.contract.clone(), move |range, args| self.execute(range, args, Scrutiny::Races))
    }

    fn plan(&self, geometry: Geometry) -> Plan {
        let [x, y] = self.contract.width.map(u64::from);
        let width = if self.per_group { geometry.local } else { [x, y, 1] };
        let spans_rows = self.contract.subgroups != Subgroups::None && !self.per_group;
        Plan { geometry, grouping: self.contract.grouping, width, spans_rows }
    }

    /// Whether there is room for all threads of the groups that an interleaved order runs together.
    pub(crate) fn can_interleave(&self, range: &NDRange) -> hat_runtime::Result<bool> {
        let group = self.group_bytes(self.plan(Geometry::new(&self.contract, range)?).threads_per_group());
        Ok(group * interleave::GROUPS as u128 <= MOST_INTERLEAVED_BYTES.into())
    }

    pub(crate) fn launch(
        &self,
        range: &NDRange,
        args: &mut [Arg],
        order: Order,
        scrutiny: Scrutiny,
    ) -> hat_runtime::Result<(Report, Atomics)> {
        self.launch_by(range, args, order, scrutiny, &mut |machine, plan, registers| match order {
            Order::Interleaved(seed) => machine.interleave(plan, registers, seed),
            _ => machine.launch(plan, registers),
        })
    }

    /// Sets a machine up, and lets `run` give the threads their turns. Without a log, what they print is in the report.
    fn launch_by(
        &self,
        range: &NDRange,
        args: &mut [Arg],
        order: Order,
        scrutiny: Scrutiny,
        run: &mut Runner,
    ) -> hat_runtime::Result<(Report, Atomics)> {
        if self.contract.prints() && args.len() == self.contract.params.len() {
            let mut log = Log::new()?;
            let (report, atomics) = self.launch_by(range, &mut log.after(args), order, scrutiny, run)?;
            return Ok((Report { printed: Some(log.read(&self.contract)?), ..report }, atomics));
        }
        self.contract.with_log().check_arguments(args)?;
        let (geometry, origin) = Geometry::of_launch(&self.contract, range, args)?;
        let plan = self.plan(geometry);
        if geometry.is_empty() {
            return Ok(Default::default());
        }
        self.check_room(if self.code.has_barrier() {
            plan.threads_per_group()
        } else {
            [self.code.cohort.into(), 1, 1]
        })?;

        let registers = self.registers(args);
        let mut machine = Machine {
            code: &self.code,
            launch_memory: self.allocations(args)?,
            group_memory: launch::group_memory(&self.code),
            scrutiny,
            // The clock knows only turns that last up to a barrier.
            finds_races: scrutiny >= Scrutiny::Races && !matches!(order, Order::Interleaved(_)),
            clock: Default::default(),
            local_size: geometry.local,
            extent: [0, 1, 2].map(|axis| geometry.groups[axis] * geometry.local[axis]),
            step_limit: self.step_limit,
            steps: 0,
            watch: Watch::new(self.step_limit),
            atomics: Atomics::default(),
            report: Report { order, printed: Some(Default::default()), ..Report::default() },
            reported: Default::default(),
        };
        let outcome = run(&mut machine, plan, &registers);
        let Machine { mut report, atomics, steps, .. } = machine;
        report.findings.extend(outcome.err().map(|stop| *stop));
        if let Some(Finding::Fault { at, .. }) = report.findings.last_mut() {
            at.work_item.0 = origin.of(at.work_item.0);
        }
        report.steps += steps;
        Ok((report, atomics))
    }

    /// The memory for a group of which this many threads per axis are under way at once.
    fn group_bytes(&self, threads: [u64; 3]) -> u128 {
        // A byte of a variable may come with four of poison.
        let size = |variables: &[Variable]| variables.iter().map(|variable| 5 * variable.bytes as u128).sum::<u128>();
        let thread = size(&self.code.thread_variables) + (self.code.registers.len() * size_of::<Lane>()) as u128;
        size(&self.code.group_variables) + threads.map(u128::from).iter().product::<u128>() * thread
    }

    fn check_room(&self, threads: [u64; 3]) -> hat_runtime::Result<()> {
        match self.group_bytes(threads) {
            needed if needed > MOST_GROUP_BYTES.into() => Err(Error::Launch(format!(
                "the interpreter would need {needed} bytes for a group of `{}`, over its limit of {MOST_GROUP_BYTES}",
                self.contract.name
            ))),
            _ => Ok(()),
        }
    }

    /// The registers that each thread starts with. An argument's allocation has the argument's position.
    fn registers(&self, args: &[Arg]) -> Vec<Lane> {
        let mut registers: Vec<_> = self.code.registers.iter().copied().map(Lane::new).collect();
        for (position, &first) in self.code.parameters.iter().enumerate() {
            if !matches!(args[position], Arg::Null) {
                registers[first as usize].bits = Address::new(Owner::Launch, Arg::owner(args, position)).0;
                registers[first as usize + 1].bits = Arg::buffer(args, position).map_or(0, |buffer| buffer.len());
            }
        }
        registers
    }

    fn allocations<'a>(&'a self, args: &'a mut [Arg]) -> hat_runtime::Result<Vec<Allocation<'a>>> {
        let params = &self.contract.with_log().params;
        let writers = (0..args.len()).filter(|&position| params[position].access.writes());
        let written: Vec<_> = writers.map(|position| Arg::owner(args, position)).collect();
        let mut allocations = Vec::new();
        for (position, param) in params.iter().enumerate() {
            let elements = Arg::buffer(args, position)
                .filter(|buffer| !matches!(param.kind, ParamKind::Pointer(_)) || buffer.len() > 1)
                .map(|buffer| (buffer.array_offset() as u64, buffer.element().size()));
            let (name, bytes) = (param.name.clone(), Bytes::ReadOnly(&[]));
            allocations.push(Allocation { name, bytes, elements, history: Default::default() });
        }
        for (position, arg) in args.iter_mut().enumerate() {
            allocations[position].bytes = match arg {
                Arg::Write(buffer) => match written.contains(&position) {
                    true => Bytes::Writable(buffer.bytes_mut()?),
                    false => Bytes::ReadOnly(buffer.bytes()?),
                },
                Arg::Read(buffer) => Bytes::ReadOnly(buffer.bytes()?),
                Arg::Value(value) => Bytes::ReadOnly(value.bytes()),
                _ => continue,
            };
        }
        for table in &self.code.tables {
            let (name, bytes) = ("a table".to_owned(), Bytes::ReadOnly(table));
            allocations.push(Allocation { name, bytes, elements: None, history: Default::default() });
        }
        Ok(allocations)
    }
}

/// Whether IEEE 754 leaves the op's bits open, so that they are those of our math library.
fn needs_library(op: Op) -> bool {
    use OpKind::*;
    let exact = matches!(
        op.kind(),
        Sqrt | Fma
            | AbsF
            | AbsI
            | CopySign
            | Floor
            | Ceil
            | Trunc
            | RoundEven
            | Round
            | IsNan
            | IsInf
            | IsFinite
            | CtPop
            | CtLz
            | CtTz
    );
    matches!(op.kind(), Math | ReduceAngle) || (op.name().starts_with("math.") && !exact)
}
