//! A sequence of launches.

use crate::argument::ArgumentBlock;
use crate::device::Processor;
use crate::gpu::InFlight;
use crate::kernel::Code;
use crate::raw_buffer::Home;
use crate::{Arg, Copies, Device, Error, Executable, Geometry, Kernel, Log, NDRange, Origin, Result, Transcript};
use std::time::{Duration, Instant};

type Launch<'a> = (&'a NDRange, Geometry, Origin);

/// Launches that run in order. On a GPU the host does not wait between them, unless one prints or has a slice.
#[must_use = "faults on a GPU are reported by `finish`"]
pub struct Queue<'a> {
    device: &'a Device,
    in_flight: InFlight,
    /// If there is one, it takes the place of standard output.
    transcript: Option<Transcript>,
}

impl<'a> Queue<'a> {
    /// An empty sequence on `device`.
    pub fn new(device: &'a Device) -> Self {
        Self { device, in_flight: InFlight::default(), transcript: None }
    }

    /// Adds a launch. A fault on a GPU is reported by a later call, at the latest by [`finish`](Self::finish).
    pub fn dispatch(&mut self, kernel: &Kernel, range: impl Into<NDRange>, args: &mut [Arg]) -> Result<()> {
        self.submit(kernel, &range.into(), args, false).map(drop)
    }

    /// Waits for all launches, and reports the first fault.
    pub fn finish(mut self) -> Result<()> {
        self.in_flight.wait()
    }

    /// Runs one launch, and gives what it prints.
    pub(crate) fn transcribe(mut self, kernel: &Kernel, range: &NDRange, args: &mut [Arg]) -> Result<Transcript> {
        self.transcript = Some(Transcript::default());
        self.submit(kernel, range, args, false)?;
        self.in_flight.wait().map(|()| self.transcript.take().unwrap_or_default())
    }

    /// Launches, and gives the time taken if `timed`.
    pub(crate) fn submit(
        &mut self,
        kernel: &Kernel,
        range: &NDRange,
        args: &mut [Arg],
        timed: bool,
    ) -> Result<Duration> {
        kernel.check_platform(self.device)?;
        let (executable, geometry, origin) = kernel.select(range, args)?;
        if geometry.is_empty() {
            return Ok(Duration::ZERO);
        }
        let (on_gpu, launch) = (self.device.gpu().is_some(), (range, geometry, origin));
        let time = match Arg::are_aligned(args, executable.alignment(), on_gpu) {
            true => self.with_log(executable, launch, args, timed),
            false => with_aligned_copies(executable, args, |args| self.with_log(executable, launch, args, timed)),
        }?;
        // The caller's memory is the caller's again after this call.
        let buffers = (0..args.len()).filter(|_| on_gpu).filter_map(|position| Arg::buffer(args, position));
        buffers
            .filter(|buffer| matches!(buffer.home(), Home::Host(_)))
            .try_for_each(|buffer| buffer.bytes().map(drop))?;
        Ok(time)
    }

    fn with_log(&mut self, executable: &Executable, launch: Launch, args: &mut [Arg], timed: bool) -> Result<Duration> {
        if !executable.contract().prints() {
            return self.start(executable, launch, args, timed);
        }
        let mut log = Log::new()?;
        let outcome = self.start(executable, launch, &mut log.after(args), timed);
        let outcome = outcome.and_then(|time| self.in_flight.wait().map(|()| time));
        if !timed && matches!(outcome, Ok(_) | Err(Error::Fault(_) | Error::Race(_))) {
            let printed = log.read(executable.contract())?;
            match &mut self.transcript {
                Some(kept) => *kept = printed,
                None => printed.print(&executable.contract().name),
            }
        }
        outcome
    }

    fn start(
        &mut self,
        executable: &Executable,
        (range, geometry, origin): Launch,
        args: &mut [Arg],
        timed: bool,
    ) -> Result<Duration> {
        let pack = || ArgumentBlock::pack(&executable.contract().with_log(), args, self.device);
        match (&executable.0, self.device.processor) {
            (Code::Cpu(code), Processor::Cpu(pool)) => {
                let block = pack()?;
                on_host(timed, || code.launch(pool, geometry, &origin, block))
            }
            (Code::Gpu(code), Processor::Gpu(gpu)) if code.program.platform == gpu.info().platform => {
                self.in_flight.launch(code, geometry, origin, pack()?, timed)
            }
            (Code::Emulated(contract, run), _) => {
                contract.check_apart(args, "the interpreter")?;
                on_host(timed, || run(range, &mut args.iter_mut().map(Arg::reborrow).collect::<Vec<_>>()))
            }
            _ => Err(Error::Device(format!("the code of `{}` is for another target", executable.contract().name))),
        }
    }
}

/// Runs code from a bundle that counts on more alignment than the caller's memory has.
fn with_aligned_copies<T>(code: &Executable, args: &mut [Arg], run: impl FnOnce(&mut [Arg]) -> Result<T>) -> Result<T> {
    let contract = code.contract();
    contract.check_apart(args, "a bundle of this age")?;
    let mut copies = Copies::of(args)?;
    let result = run(&mut copies.in_place(args))?;
    for (position, _) in contract.params.iter().enumerate().filter(|(_, param)| param.access.writes()) {
        let owner = Arg::owner(args, position);
        if let (Arg::Write(buffer), Some(copy)) = (args[owner].reborrow(), &copies.0[owner]) {
            buffer.overwrite(copy.bytes()?)?;
        }
    }
    Ok(result)
}

fn on_host(timed: bool, run: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = timed.then(Instant::now);
    run()?;
    Ok(start.map_or(Duration::ZERO, |start| start.elapsed()))
}
