//! What a search has found.

use crate::printable;
use hat_dialect::Schedule;
use std::fmt;
use std::time::Duration;

/// The rows of the table.
const ROWS: usize = 12;

/// One schedule that a search has timed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// All its decisions.
    pub schedule: Schedule,
    /// The time of a launch; for a finalist, the median.
    pub time: Duration,
    /// Whether its results are those of the default. That is so unless [`Tuning::unchecked`] gives a reason.
    pub has_same_bits: bool,
}

/// The outcome of a search. It prints as a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuning {
    /// The kernel's name.
    pub kernel: String,
    /// The device and the size class, in words.
    pub launches: String,
    /// The cost model's schedule.
    pub default: Trial,
    /// The schedule that such launches now get. It is the default, unless another was clearly faster.
    pub winner: Trial,
    /// The finalists and then the others, each from fast to slow.
    pub trials: Vec<Trial>,
    /// How many were timed again in turn, with the default among them. The times of the others are rough.
    pub finalists: usize,
    /// How many schedules the compiler or the device refused.
    pub skipped: usize,
    /// Why other bits were no error, if they were none.
    pub unchecked: Option<String>,
    /// Why later processes will not know of the winner, if they will not.
    pub not_stored: Option<String>,
}

impl Tuning {
    /// How many times faster than the default the winner is.
    pub fn speedup(&self) -> f64 {
        self.speedup_of(&self.winner)
    }

    fn speedup_of(&self, trial: &Trial) -> f64 {
        if trial.time.is_zero() { 1.0 } else { self.default.time.div_duration_f64(trial.time) }
    }
}

impl fmt::Display for Tuning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} on {}\n\n{:>10}  speed-up  schedule", printable::line(&self.kernel), self.launches, "ms")?;
        for (row, trial) in self.trials.iter().enumerate().take(ROWS) {
            let marks = [
                (trial.schedule == self.default.schedule, " (default)"),
                (row >= self.finalists, " (rough)"),
                (!trial.has_same_bits, " (other bits)"),
            ];
            let marks: String = marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).collect();
            let ms = trial.time.as_secs_f64() * 1e3;
            writeln!(f, "{ms:10.4}  {:7.2}x  {}{marks}", self.speedup_of(trial), trial.schedule)?;
        }
        write!(f, "\n{} timed, {} refused; ", self.trials.len(), self.skipped)?;
        match &self.unchecked {
            Some(why) => writeln!(f, "other bits are allowed, since {why}")?,
            None => writeln!(f, "all gave the same bits")?,
        }
        if self.winner.schedule == self.default.schedule {
            write!(f, "none is clearly faster than the default:")?;
        } else {
            write!(f, "the winner is {:.2}x as fast as the default:", self.speedup())?;
        }
        write!(f, "\n--schedule '{}'", self.winner.schedule)
    }
}
