//! What passes count. MLIR's own statistics are not in its release builds.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// For each pass, each of its counters.
type Counts = BTreeMap<&'static str, BTreeMap<&'static str, u64>>;

static COUNTS: Mutex<Counts> = Mutex::new(BTreeMap::new());

thread_local!(static RUNNING: Cell<Option<&'static str>> = const { Cell::new(None) });

/// Adds to a counter of the running pass. `hat-opt --mlir-pass-statistics` prints the sums.
pub fn count(name: &'static str, amount: u64) {
    if let Some(pass) = RUNNING.get() {
        *COUNTS.lock().unwrap_or_else(PoisonError::into_inner).entry(pass).or_default().entry(name).or_default() +=
            amount;
    }
}

/// All that has been counted in this process.
#[doc(hidden)]
pub fn statistics() -> Counts {
    COUNTS.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Lets `work`, which does not panic, count for a pass.
pub(crate) fn counting<T>(pass: &'static str, work: impl FnOnce() -> T) -> T {
    let outer = RUNNING.replace(Some(pass));
    let result = work();
    RUNNING.set(outer);
    result
}
