//! One launch that can be repeated with any candidate. What it writes are copies, never the user's buffers.

use crate::numbers::Tolerance;
use hat_runtime::{Arg, Error, Kernel, NDRange, RawBuffer, Result, Snapshot};
use std::time::{Duration, Instant};

/// A candidate's launches end once they have taken this long, or are this many.
const SCREENING_TIME: Duration = Duration::from_millis(25);
const SCREENING_RUNS: usize = 50;
/// One that is within this factor of the best gets a few in any case, and one beyond it no more than it has had.
const CLOSE: f64 = 1.5;
const FEW_RUNS: usize = 3;

pub(crate) struct Rig<'a> {
    pub(crate) range: NDRange,
    /// How far a candidate's results may be from the default's.
    pub(crate) tolerance: Tolerance,
    args: &'a [Arg<'a>],
    outputs: Vec<Output>,
}

/// A buffer that the kernel writes.
struct Output {
    name: String,
    position: usize,
    original: Snapshot,
    working: RawBuffer,
    /// What the default schedule leaves in it.
    expected: Option<RawBuffer>,
}

pub(crate) enum Outcome {
    /// With how its results differ from the default's, if they do.
    Ran {
        time: Duration,
        difference: Option<String>,
    },
    Faulted(String),
    /// The device has no room for it.
    Refused,
}

impl<'a> Rig<'a> {
    /// Launches the default once, for the results that the others must have.
    pub(crate) fn new(default: &Kernel, range: NDRange, args: &'a [Arg<'a>]) -> Result<Self> {
        default.contract().check_apart(args, "a measurement")?;
        let (params, mut outputs) = (&default.contract().params, Vec::new());
        let is_written =
            |owner| (0..args.len()).any(|other| Arg::owner(args, other) == owner && params[other].access.writes());
        for position in (0..args.len()).filter(|&position| is_written(position)) {
            let Some(buffer) = Arg::buffer(args, position) else { continue };
            let working = buffer.zeroed_like()?;
            let (name, original) = (params[position].name.clone(), Snapshot::new(buffer, default.device())?);
            outputs.push(Output { name, position, original, working, expected: None });
        }
        let mut rig = Self { range, tolerance: Tolerance::default(), args, outputs };
        rig.time_again(default)?;
        for output in &mut rig.outputs {
            output.expected = Some(output.working.try_clone()?);
        }
        Ok(rig)
    }

    /// Times one launch on the original data.
    pub(crate) fn time_again(&mut self, kernel: &Kernel) -> Result<Duration> {
        let borrow = |(position, arg): (usize, &'a Arg)| match arg {
            Arg::Value(value) => Arg::Value(value.clone()),
            Arg::Same(owner) => Arg::Same(*owner),
            _ => Arg::buffer(self.args, position).map_or(Arg::Null, Arg::Read),
        };
        let mut args: Vec<_> = self.args.iter().enumerate().map(borrow).collect();
        for Output { position, original, working, .. } in &mut self.outputs {
            original.restore(working)?;
            args[*position] = Arg::Write(working);
        }
        kernel.time(self.range, &mut args)
    }

    /// Launches a candidate, and compares its results with the default's.
    pub(crate) fn check(&mut self, kernel: &Kernel) -> Result<Outcome> {
        let time = match self.time_again(kernel) {
            Ok(time) => time,
            Err(Error::Fault(fault)) => return Ok(Outcome::Faulted(format!("one faults: {fault}"))),
            Err(_) => {
                // Unless the device is lost.
                self.outputs.iter_mut().try_for_each(|output| output.original.restore(&mut output.working))?;
                return Ok(Outcome::Refused);
            }
        };
        let differences = self.outputs.iter().map(|output| output.difference(self.tolerance));
        Ok(Outcome::Ran { time, difference: differences.filter_map(Result::transpose).next().transpose()? })
    }

    /// A quick estimate of the time of a kernel whose first launch took `first`.
    ///
    /// A machine's speed drifts. So where that is cheap, the kernel takes turns with the default, and its time is scaled
    /// to the one that the default has been given.
    pub(super) fn screen(
        &mut self,
        kernel: &Kernel,
        first: Duration,
        best: Duration,
        default: Option<(&Kernel, Duration)>,
    ) -> Result<Duration> {
        let default = default.filter(|&(_, time)| time < SCREENING_TIME);
        let (start, mut times, mut beside) = (Instant::now(), vec![first], Vec::new());
        let is_close = |times: &[Duration]| times.iter().any(|&time| time < best.mul_f64(CLOSE));
        let least = |times: &[Duration]| if is_close(times) { FEW_RUNS } else { 1 };
        let is_cheap = || start.elapsed() + first < SCREENING_TIME;
        while times.len() < least(&times) || (times.len() < SCREENING_RUNS && is_cheap()) {
            beside.extend(default.map(|(default, _)| self.time_again(default)).transpose()?);
            times.push(self.time_again(kernel)?);
        }
        // Disturbances only add time.
        let undisturbed = |times: &[Duration]| (!times.is_empty()).then(|| ranked(times, times.len() / 4));
        let now = undisturbed(&beside).filter(|now| !now.is_zero());
        let drift = default.zip(now).map_or(1.0, |((_, given), now)| given.div_duration_f64(now));
        Ok(undisturbed(&times).unwrap_or(first).mul_f64(drift))
    }
}

impl Output {
    fn difference(&self, tolerance: Tolerance) -> Result<Option<String>> {
        let Some(expected) = &self.expected else { return Ok(None) };
        let start = self.working.array_offset();
        let (actual, expected) = (self.working.bytes()?, expected.bytes()?);
        let header = self.working.header().and_then(|header| {
            let size = header.size() as usize;
            tolerance.difference(header, &actual[..size], &expected[..size])
        });
        let how = header.or_else(|| tolerance.difference(self.working.element(), &actual[start..], &expected[start..]));
        Ok(how.map(|how| format!("in `{}`, {how}", self.name)))
    }
}

/// The lower one, if their number is even.
pub(crate) fn median(times: &[Duration]) -> Duration {
    ranked(times, (times.len() - 1) / 2)
}

fn ranked(times: &[Duration], rank: usize) -> Duration {
    *times.to_vec().select_nth_unstable(rank).1
}
