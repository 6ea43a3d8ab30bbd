//! Timing the best candidates in turn with the default, so that all meet the same noise.

use super::Timed;
use super::rig::{Rig, median};
use hat_runtime::Result;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

pub(super) const MIN_ROUNDS: usize = 5;
const MAX_ROUNDS: usize = 200;
/// A smaller gain does not last from one process to the next.
const MIN_SPEEDUP: f64 = 1.03;

/// Gives the finalists their new times, and the position of the winner. The first is the default.
pub(super) fn hold(
    rig: &mut Rig,
    finalists: &mut [Timed],
    runs: Option<NonZeroUsize>,
    time: Duration,
) -> Result<usize> {
    let (start, count) = (Instant::now(), finalists.len());
    let (least, most) = runs.map_or((MIN_ROUNDS, MAX_ROUNDS), |runs| (runs.get(), runs.get()));
    let mut times = vec![Vec::new(); count];
    for round in (0..most).take_while(|&round| count > 1 && (round < least || start.elapsed() < time)) {
        // Each round starts with another, since a launch leaves its traces in caches.
        for position in (0..count).map(|turn| (round + turn) % count) {
            times[position].push(rig.time_again(&finalists[position].candidate.kernel)?);
        }
    }
    for (finalist, times) in finalists.iter_mut().zip(&times).filter(|(_, times)| !times.is_empty()) {
        finalist.trial.time = median(times);
    }
    let faster = (1..count).filter(|&position| is_clearly_faster(&times[position], &times[0]));
    Ok(faster.min_by_key(|&position| finalists[position].trial.time).unwrap_or(0))
}

/// Whether the median is lower by a margin, and the rounds won are two standard deviations above chance.
fn is_clearly_faster(own: &[Duration], default: &[Duration]) -> bool {
    let (won, rounds) = (own.iter().zip(default).filter(|(own, default)| own < default).count(), own.len() as f64);
    won as f64 >= (rounds / 2.0 + rounds.sqrt()).min(rounds) && median(own).mul_f64(MIN_SPEEDUP) < median(default)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_does_not_win() {
        let beats = |own: [u64; 5], default: [u64; 5]| {
            is_clearly_faster(&own.map(Duration::from_micros), &default.map(Duration::from_micros))
        };
        assert!(beats([90, 90, 180, 90, 90], [100, 100, 200, 100, 100]));
        assert!(!beats([99; 5], [100; 5]));
        assert!(!beats([80, 80, 80, 120, 120], [100; 5]));
        assert!(!beats([0; 5], [0; 5]));
    }
}
