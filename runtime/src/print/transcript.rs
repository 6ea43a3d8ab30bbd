//! The calls of `printf` that a launch has made.

use super::{Format, Printed};
use std::fmt::{self, Display, Formatter};
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

/// What a launch prints, by work-item.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Transcript {
    pub(super) calls: Vec<Call>,
    /// How many more did not fit.
    pub(super) dropped: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Call {
    pub work_item: [u64; 3],
    pub format: Arc<Format>,
    pub values: Vec<u64>,
}

impl Transcript {
    /// Writes it to standard output.
    pub(crate) fn print(&self, kernel: &str) {
        let mut out = BufWriter::new(io::stdout().lock());
        // As with C's `printf`, output that cannot be written is lost.
        let _ = self.calls.iter().try_for_each(|call| call.format.write(&call.values, &mut out)).and(out.flush());
        if self.dropped > 0 {
            let (name, dropped) = (kernel.escape_debug(), self.dropped);
            let _ = writeln!(
                io::stderr(),
                "warning: `{name}` prints more than a launch can hold; {dropped} calls are left out"
            );
        }
    }

    /// Describes the first call that is not as expected. Of a log that has overflowed, only the number counts.
    pub fn difference(&self, expected: &Self, are_close: impl Fn(f64, f64) -> bool) -> Option<String> {
        let [made, due] = [self, expected].map(|it| it.calls.len() as u64 + it.dropped);
        let mut pairs = self.calls.iter().zip(&expected.calls).take_while(|_| self.dropped + expected.dropped == 0);
        match pairs.find(|(call, theirs)| !call.is_like(theirs, &are_close)) {
            Some((call, theirs)) => Some(format!("{call}, expected {theirs}")),
            None => (made != due).then(|| format!("{made} calls, expected {due}")),
        }
    }
}

impl Call {
    fn is_like(&self, other: &Self, are_close: impl Fn(f64, f64) -> bool) -> bool {
        let agree = |(kind, (&ours, &theirs)): (Printed, (&u64, &u64))| {
            ours == theirs || (kind == Printed::Float && are_close(f64::from_bits(ours), f64::from_bits(theirs)))
        };
        let mut values = self.format.takes().zip(self.values.iter().zip(&other.values));
        self.work_item == other.work_item && self.format == other.format && values.all(agree)
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let ([x, y, z], mut text) = (self.work_item, Vec::new());
        self.format.write(&self.values, &mut text).map_err(|_| fmt::Error)?;
        write!(f, "{:?} from work-item ({x}, {y}, {z})", String::from_utf8_lossy(&text))
    }
}
