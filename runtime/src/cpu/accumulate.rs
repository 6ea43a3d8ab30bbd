//! Gives each helping thread copies of the buffers that a kernel only accumulates into, so that no atomic has to lock.
//! The launching thread keeps the buffers themselves, and takes the copies in at the end.
//!
//! Sums of floats must not be regrouped. They avoid locks only while the launching thread works alone.

use crate::abi::Combination;
use crate::argument::ArgumentBlock;
use crate::memory::HostMemory;
use crate::{ParamKind, Program, Result, lock};
use std::slice;
use std::sync::Mutex;

/// All copies together may have this many words, however short the launch, and never more than the second number.
const ALWAYS_WORDS: u64 = 64 << 10;
const MAX_WORDS: u64 = 16 << 20;
/// In between, making and combining a word of a copy is small beside the work of so many work-items, or seconds.
const ITEMS_PER_WORD: u64 = 2;
const SECONDS_PER_WORD: f64 = 4e-9;

/// The seconds that an atomic takes to lock a cache line that the thread has, and one that another has.
const LOCK_TIME: f64 = 5e-9;
const HANDOVER_TIME: f64 = 30e-9;
const WORDS_PER_LINE: usize = 16;

/// One buffer in one launch.
struct Bins {
    /// The word of the argument block that has its address.
    slot: usize,
    words: usize,
    combination: Combination,
}

impl Bins {
    fn of(program: &Program, arguments: &[u64]) -> Option<Vec<Self>> {
        let mut bins = Vec::new();
        for accumulator in &program.accumulators {
            let mut params = program.contract.params.iter().zip(ArgumentBlock::layout(&program.contract));
            let (param, place) = params.nth(accumulator.param)?;
            let slot = place.start / 8;
            let bytes = match &param.kind {
                ParamKind::Pointer(ty) => ty.size(),
                ParamKind::Array(ty) => ty.size() * arguments[slot + 1],
                _ => return None,
            };
            if arguments[slot] != 0 {
                bins.push(Self { slot, words: (bytes / 4) as usize, combination: accumulator.combination });
            }
        }
        Some(bins)
    }
}

/// For a launch that sums floats: up to how many seconds for each work-item one thread without locks beats all with them.
pub(super) fn solo_limit(program: &Program, arguments: &[u64], threads: usize) -> Option<f64> {
    let sums = Bins::of(program, arguments)?.into_iter().filter(|bins| bins.combination == Combination::FloatAdd);
    let lines = sums.map(|bins| bins.words.div_ceil(WORDS_PER_LINE).max(1)).min()?;
    Some((LOCK_TIME / (threads - 1) as f64).max(HANDOVER_TIME / lines as f64))
}

/// The most words that all copies of a launch may have.
fn affordable_words(items: u64, seconds: f64) -> u64 {
    let by_time = if seconds.is_finite() { (seconds / SECONDS_PER_WORD) as u64 } else { 0 };
    by_time.max(items / ITEMS_PER_WORD).clamp(ALWAYS_WORDS, MAX_WORDS)
}

/// The accumulators of a launch.
#[derive(Default)]
pub(super) struct Accumulation {
    bins: Vec<Bins>,
    /// The copies of the threads that have finished.
    finished: Mutex<Vec<Vec<HostMemory>>>,
}

impl Accumulation {
    /// The copies for a launch with this argument block, unless they would cost more than locking does. `seconds` is
    /// what its work-items are expected to take, and infinite if that is not known.
    pub(super) fn plan(program: &Program, arguments: &[u64], items: u64, seconds: f64, threads: usize) -> Option<Self> {
        let mut bins = Bins::of(program, arguments)?;
        bins.retain(|bins| bins.combination != Combination::FloatAdd);
        let words = bins.iter().map(|bins| bins.words as u64).sum::<u64>().saturating_mul(threads as u64 - 1);
        (words <= affordable_words(items, seconds)).then_some(Self { bins, ..Self::default() })
    }

    /// Calls `work` with a helping thread's own version of the argument block.
    pub(super) fn help(&self, arguments: &[u64], work: impl FnOnce(&[u64])) -> Result<()> {
        if self.bins.is_empty() {
            work(arguments);
            return Ok(());
        }
        let (mut own, mut copies) = (arguments.to_vec(), Vec::new());
        for bins in &self.bins {
            let copy = HostMemory::zeroed(4 * bins.words)?;
            if bins.combination.identity() != 0 {
                // SAFETY: the copy is this thread's alone, aligned, and as large as the buffer.
                unsafe { slice::from_raw_parts_mut(copy.as_ptr().cast(), bins.words) }
                    .fill(bins.combination.identity());
            }
            own[bins.slot] = copy.as_ptr() as u64;
            copies.push(copy);
        }
        work(&own);
        lock(&self.finished).push(copies);
        Ok(())
    }

    /// Combines the copies into the buffers.
    ///
    /// # Safety
    ///
    /// `arguments` is the block of [`Self::plan`], and no thread runs the launch any more.
    pub(super) unsafe fn finish(&self, arguments: &[u64]) {
        for (bins, copy) in lock(&self.finished).iter().flat_map(|copies| self.bins.iter().zip(copies)) {
            // SAFETY: both have this many words, and the launch has the buffer to itself.
            let (sums, parts) = unsafe {
                let sums = slice::from_raw_parts_mut(arguments[bins.slot] as *mut i32, bins.words);
                (sums, slice::from_raw_parts(copy.as_ptr().cast::<i32>(), bins.words))
            };
            sums.iter_mut().zip(parts).for_each(|(sum, &part)| *sum = bins.combination.apply(*sum, part));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::affordable_words;

    #[test]
    fn few_work_items_get_large_copies_once_they_have_proved_slow() {
        let words = 1 << 20;
        assert!(affordable_words(1000, f64::INFINITY) < words);
        assert!(affordable_words(1000, 1e-4) < words);
        assert!(affordable_words(1000, 1e-2) >= words);
    }

    #[test]
    fn many_work_items_get_them_at_once_but_within_a_limit() {
        assert!(affordable_words(1 << 22, f64::INFINITY) >= 1 << 20);
        assert_eq!(affordable_words(u64::MAX, 1e9), 16 << 20);
    }
}
