//! A sequence of launches.

use crate::argument::ArgumentBlock;
use crate::device::Processor;
use crate::gpu::InFlight;
use crate::kernel::Code;
use crate::{Arg, Device, Error, Executable, Geometry, Kernel, Log, NDRange, Origin, Result};
use std::time::{Duration, Instant};

/// Launches that run in order. On a GPU the host does not wait between them, unless one prints.
#[must_use = "faults on a GPU are reported by `finish`"]
pub struct Queue<'a> {
    device: &'a Device,
    in_flight: InFlight,
}

impl<'a> Queue<'a> {
    /// An empty sequence on `device`.
    pub fn new(device: &'a Device) -> Self {
        Self { device, in_flight: InFlight::default() }
    }

    /// Adds a launch. A fault on a GPU is reported by a later call, at the latest by [`finish`](Self::finish).
    pub fn dispatch(&mut self, kernel: &Kernel, range: impl Into<NDRange>, args: &mut [Arg]) -> Result<()> {
        self.submit(kernel, &range.into(), args, false).map(drop)
    }

    /// Waits for all launches, and reports the first fault.
    pub fn finish(mut self) -> Result<()> {
        self.in_flight.wait()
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
        if !executable.contract().prints() {
            return self.start(executable, (range, geometry, origin), args, timed);
        }
        let mut log = Log::new()?;
        let outcome = self.start(executable, (range, geometry, origin), &mut log.after(args), timed);
        let outcome = outcome.and_then(|time| self.in_flight.wait().map(|()| time));
        if !timed && matches!(outcome, Ok(_) | Err(Error::Fault(_) | Error::Race(_))) {
            log.print(executable.contract())?;
        }
        outcome
    }

    fn start(
        &mut self,
        executable: &Executable,
        (range, geometry, origin): (&NDRange, Geometry, Origin),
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
            (Code::Emulated(_, run), _) => on_host(timed, || run(range, args)),
            _ => Err(Error::Device(format!("the code of `{}` is for another target", executable.contract().name))),
        }
    }
}

fn on_host(timed: bool, run: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = timed.then(Instant::now);
    run()?;
    Ok(start.map_or(Duration::ZERO, |start| start.elapsed()))
}
