//! Loaded code, and the choice between the variants of a kernel.

use crate::abi::{GroupFn, WIDE_ALIGN};
use crate::argument::ArgumentBlock;
use crate::cpu::{CpuCode, runner};
use crate::gpu::{GpuCode, Handle, Ledger};
use crate::raw_buffer::Home;
use crate::{Arg, Contract, Device, Error, Geometry, NDRange, Niche, Origin, Program, Queue, Result, Variant};
use std::any::Any;
use std::ffi::c_void;
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;
use std::{fmt, iter};

type Emulator = dyn Fn(&NDRange, &mut [Arg]) -> Result<()> + Send + Sync;
type Source = dyn Fn(Variant) -> Result<Executable> + Send + Sync;
type TunedSource = dyn FnOnce() -> Option<Executable> + Send;
type Specializer = dyn Fn(&[(usize, i64)]) -> Result<Kernel> + Send + Sync;
/// The positions and values of some arguments, and the code for them.
type Specialized = (Vec<(usize, i64)>, Result<Kernel>);

/// Launches with further values share the code for any, so that a changing argument costs few compilations.
const MAX_SPECIALIZED: usize = 4;

/// One variant of a kernel, ready to run.
#[doc(hidden)]
pub struct Executable(pub(crate) Code);

pub(crate) enum Code {
    Cpu(CpuCode),
    Gpu(Arc<GpuCode>),
    Emulated(Contract, Box<Emulator>),
}

/// What a kernel takes up on a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    /// Registers per thread.
    pub registers: u32,
    /// Bytes per thread that live in memory: spilled registers and thread arrays.
    pub spill_bytes: u32,
    /// Threadgroup memory per block.
    pub threadgroup_bytes: u32,
}

impl Executable {
    /// Loads a program that `hat` compiled. It is machine code, so load only what you would trust as a library.
    pub fn load(device: &Device, program: Program) -> Result<Self> {
        Self::check_suits(device, &program)?;
        if let Some(runner) = runner::runner_for(&program) {
            return Ok(runner::load(runner, program));
        }
        Ok(Self(match device.gpu() {
            Some((gpu, _)) => Code::Gpu(Arc::new(GpuCode::load(gpu, program)?)),
            None => Code::Cpu(CpuCode::load(program)?),
        }))
    }

    /// Adopts CPU code that is already in memory.
    ///
    /// # Safety
    ///
    /// `entry` must behave as `program` describes, and stay callable while `owner` lives.
    pub unsafe fn from_entry(program: Program, entry: GroupFn, owner: impl Any + Send + Sync) -> Result<Self> {
        Self::check_suits(&Device::cpu(None), &program)?;
        Ok(Self(Code::Cpu(CpuCode::new(program, entry, Box::new(owner)))))
    }

    /// Stands in for machine code, as an interpreter does. `run` gets only launches that `contract` accepts.
    pub fn emulated(
        contract: Contract,
        run: impl Fn(&NDRange, &mut [Arg]) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self(Code::Emulated(contract, Box::new(run)))
    }

    /// Says why a device cannot run a program, if it cannot.
    pub fn check_suits(device: &Device, program: &Program) -> Result<()> {
        let refuse = |reason| Error::Device(format!("code for {} cannot run here: {reason}", program.arch));
        device.rank(program).map(drop).map_err(refuse)
    }

    pub(crate) fn alignment(&self) -> u64 {
        match &self.0 {
            Code::Cpu(code) => code.program.alignment,
            Code::Gpu(code) => code.program.alignment,
            Code::Emulated(..) => 1,
        }
    }

    pub(crate) fn contract(&self) -> &Contract {
        match &self.0 {
            Code::Cpu(code) => &code.program.contract,
            Code::Gpu(code) => &code.program.contract,
            Code::Emulated(contract, _) => contract,
        }
    }
}

/// A kernel on a device. Cloning it is cheap, and several threads may launch it at once.
#[derive(Clone)]
pub struct Kernel {
    device: Device,
    variants: Arc<Variants>,
}

struct Variants {
    fast: Executable,
    literal: OnceLock<Result<Executable>>,
    small: OnceLock<Result<Executable>>,
    general: OnceLock<Result<Executable>>,
    source: Box<Source>,
    specializer: OnceLock<Box<Specializer>>,
    specialized: [OnceLock<Specialized>; MAX_SPECIALIZED],
    tuned: OnceLock<Box<Tuned>>,
}

/// Code for one niche, in a list that only grows, so that a launch reads it without a lock.
struct Tuned {
    niche: Niche,
    code: LazyLock<Option<Executable>, Box<TunedSource>>,
    newer: OnceLock<Box<Tuned>>,
}

impl Kernel {
    /// Asks `source` for the fast variant now, and for each other one when a launch first needs it.
    #[doc(hidden)]
    pub fn new(
        device: &Device,
        source: impl Fn(Variant) -> Result<Executable> + Send + Sync + 'static,
    ) -> Result<Self> {
        let (literal, small, general, specializer, specialized, tuned) = Default::default();
        let (fast, source) = (source(Variant::Fast)?, Box::new(source));
        let variants = Variants { fast, literal, small, general, source, specializer, specialized, tuned };
        Ok(Self { device: device.clone(), variants: Arc::new(variants) })
    }

    /// Lets launches ask `specializer` for code in which the arguments at some positions have given values.
    #[doc(hidden)]
    pub fn specialized_by(self, specializer: impl Fn(&[(usize, i64)]) -> Result<Self> + Send + Sync + 'static) -> Self {
        self.variants.specializer.get_or_init(|| Box::new(specializer));
        self
    }

    /// Gives the launches of a niche code of their own, in all clones of this kernel. The first of them asks `source`
    /// for it. Without any, they get the ordinary variant again.
    #[doc(hidden)]
    pub fn add_tuned(&self, niche: Niche, source: impl FnOnce() -> Option<Executable> + Send + 'static) {
        let source: Box<TunedSource> = Box::new(source);
        let mut new = Some(Box::new(Tuned { niche, code: LazyLock::new(source), newer: OnceLock::new() }));
        let mut end = &self.variants.tuned;
        while new.is_some() {
            end = &end.get_or_init(|| new.take().expect("it has no place yet")).newer;
        }
    }

    /// Whether a launch gets code with a tuned schedule.
    pub fn is_tuned_for(&self, range: impl Into<NDRange>, args: &[Arg]) -> bool {
        self.tuned(&range.into(), args).is_some()
    }

    /// The same code behind another handle of its device, with that handle's threads and counters.
    pub fn on(&self, device: &Device) -> Result<Self> {
        self.check_platform(device)?;
        Ok(Self { device: device.clone(), variants: self.variants.clone() })
    }

    /// The parameters, and the launch terms of the fast variant.
    #[doc(hidden)]
    pub fn contract(&self) -> &Contract {
        self.variants.fast.contract()
    }

    /// The range to launch an imported `linalg` op or parallel loop over, with these arguments. Other kernels have none.
    pub fn bounds(&self, args: &[Arg]) -> Option<NDRange> {
        self.contract().bounds(args).map(|global| NDRange { global, local: None })
    }

    /// Where the kernel runs.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Runs the kernel and waits for it.
    pub fn launch(&self, range: impl Into<NDRange>, args: &mut [Arg]) -> Result<()> {
        let mut queue = Queue::new(&self.device);
        queue.dispatch(self, range, args)?;
        queue.finish()
    }

    /// The same, but what it prints is returned.
    #[doc(hidden)]
    pub fn transcribe(&self, range: impl Into<NDRange>, args: &mut [Arg]) -> Result<crate::Transcript> {
        Queue::new(&self.device).transcribe(self, &range.into(), args)
    }

    /// Starts the kernel on a `CUstream` or `hipStream_t` of its device, or on the default stream for null, and does not
    /// wait. The stream may be recording a graph. A fault is reported by [`Device::synchronize`] or by a later call of this.
    ///
    /// That takes buffers that are all [in the device's memory](crate::Part::from_address). With any other, with a kernel
    /// that prints, and on a CPU, this waits for the device and is then a [`launch`](Self::launch).
    ///
    /// # Safety
    ///
    /// The stream is valid, and the buffers and the kernel outlive the launch and every graph that has it.
    pub unsafe fn enqueue(&self, stream: *mut c_void, range: impl Into<NDRange>, args: &mut [Arg]) -> Result<()> {
        let range = range.into();
        let Some((gpu, _)) = self.device.gpu() else { return self.launch(range, args) };
        let mut buffers = (0..args.len()).filter_map(|position| Arg::buffer(args, position));
        let is_resident = buffers.all(|buffer| matches!(buffer.home(), Home::Device(..)));
        match self.select(&range, args)? {
            (Executable(Code::Gpu(code)), geometry, origin)
                if is_resident
                    && !code.program.contract.prints()
                    && Arg::are_aligned(args, code.program.alignment, true) =>
            {
                let block = ArgumentBlock::pack(&code.program.contract, args, &self.device)?;
                Ledger::of(gpu).launch(code, Handle(stream), (geometry, origin), block)
            }
            _ => self.device.synchronize().and_then(|()| self.launch(range, args)),
        }
    }

    /// Runs the kernel and measures it, without compilation or copies. On a GPU the time is the device's own, from a
    /// cold cache and without the latency of the launch. What the kernel prints is dropped.
    pub fn time(&self, range: impl Into<NDRange>, args: &mut [Arg]) -> Result<Duration> {
        let mut queue = Queue::new(&self.device);
        let elapsed = queue.submit(self, &range.into(), args, true)?;
        queue.finish().map(|()| elapsed)
    }

    /// Checks a launch without running it, and readies the variant that it needs. On a GPU, tells what that takes up.
    pub fn prepare(&self, range: impl Into<NDRange>, args: &[Arg]) -> Result<Option<Resources>> {
        match &self.select(&range.into(), args)?.0.0 {
            Code::Gpu(code) => code.resources().map(Some),
            _ => Ok(None),
        }
    }

    pub(crate) fn check_platform(&self, device: &Device) -> Result<()> {
        let (own, other) = match (self.device.gpu(), device.gpu()) {
            (None, None) => return Ok(()),
            (Some((own, _)), Some((other, _))) if own.is(other) => return Ok(()),
            _ if self.device.platform() == device.platform() => (self.device.label(), device.label()),
            _ => (format!("the {} target", self.device.platform()), device.platform().to_string()),
        };
        Err(Error::Device(format!("`{}` was loaded for {own}, not for {other}", self.contract().name)))
    }

    /// Checks a launch, and gives the code and the groups for it.
    pub(crate) fn select(&self, range: &NDRange, args: &[Arg]) -> Result<(&Executable, Geometry, Origin)> {
        let is_aligned = self.device.gpu().is_none() || Arg::are_aligned(args, WIDE_ALIGN, true);
        let executable = if !is_aligned {
            self.variant(Variant::General)?
        } else if let Some(tuned) = self.tuned(range, args) {
            tuned
        } else if let Some(specialized) = self.specialized(range, args) {
            return specialized.as_ref().map_err(Error::clone)?.select(range, args);
        } else {
            self.variant(self.contract().variant_for(range, args))?
        };
        executable.contract().check_arguments(args)?;
        let (geometry, origin) = Geometry::of_launch(executable.contract(), range, args)?;
        Ok((executable, geometry, origin))
    }

    fn tuned(&self, range: &NDRange, args: &[Arg]) -> Option<&Executable> {
        let all = iter::successors(Some(self.variants.tuned.get()?), |tuned| tuned.newer.get());
        let niches = Niche::finder(self.contract(), &self.device, range, args);
        let code = all
            .filter_map(|tuned| Some((niches(&tuned.niche)?, tuned)))
            .max_by_key(|found| found.0)?
            .1
            .code
            .as_ref()?;
        let contract = code.contract();
        (contract.variant == Variant::General || contract.variant_for(range, args) == Variant::Fast).then_some(code)
    }

    fn variant(&self, variant: Variant) -> Result<&Executable> {
        let Variants { fast, literal, small, general, source, .. } = &*self.variants;
        Ok(match variant {
            Variant::General if fast.contract().variant == Variant::Fast => general
                .get_or_init(|| source(Variant::General).and_then(require_general))
                .as_ref()
                .map_err(Error::clone)?,
            Variant::Literal => literal.get_or_init(|| source(Variant::Literal)).as_ref().map_err(Error::clone)?,
            Variant::Small => small.get_or_init(|| source(Variant::Small)).as_ref().map_err(Error::clone)?,
            _ => fast,
        })
    }

    /// The code for the arguments of a launch, if they are worth it and there is room.
    fn specialized(&self, range: &NDRange, args: &[Arg]) -> Option<&Result<Self>> {
        let (contract, specializer) = (self.contract(), self.variants.specializer.get()?);
        let fixed = contract.fixed_for(range, args);
        (!fixed.is_empty() && contract.check_arguments(args).is_ok()).then_some(())?;
        let slots = self.variants.specialized.iter();
        let mut known = slots.map(|slot| slot.get_or_init(|| (fixed.clone(), specializer(&fixed))));
        known.find(|(values, _)| *values == fixed).map(|(_, kernel)| kernel)
    }
}

fn require_general(executable: Executable) -> Result<Executable> {
    let Contract { name, variant, .. } = executable.contract();
    if *variant == Variant::General {
        return Ok(executable);
    }
    Err(Error::Launch(format!(
        "this launch needs the general variant of `{name}`, but its pipeline makes the fast one"
    )))
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kernel `{}` on {:?}", self.contract().name, self.device)
    }
}
