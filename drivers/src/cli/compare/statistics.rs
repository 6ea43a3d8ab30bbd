//! Speed-ups, and how sure they are.
//!
//! The two times of one round meet the same noise, so a speed-up is the median of the rounds' ratios. Its interval is a
//! percentile bootstrap over the rounds.

use fastrand::Rng;

const RESAMPLES: usize = 2000;

/// A speed-up, and its 95% confidence interval.
#[derive(Clone, Copy)]
pub(super) struct Speedup {
    pub(super) value: f64,
    pub(super) low: f64,
    pub(super) high: f64,
}

pub(super) fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted[sorted.len() / 2].midpoint(sorted[(sorted.len() - 1) / 2])
}

/// The speed-up of each launch, and their geometric mean. A launch has the baseline's times and the other's.
pub(super) fn speedups(launches: &[[&[f64]; 2]]) -> (Vec<Speedup>, Speedup) {
    let mut random = Rng::with_seed(0);
    let (mut each, mut mean, mut means) = (Vec::new(), 0.0, vec![0.0; RESAMPLES]);
    let count = launches.len() as f64;
    for [baseline, own] in launches {
        let logs: Vec<_> = baseline.iter().zip(*own).map(|(baseline, own)| (baseline / own).ln()).collect();
        let resample = |_| median(&logs.iter().map(|_| logs[random.usize(..logs.len())]).collect::<Vec<_>>());
        let resampled: Vec<_> = (0..RESAMPLES).map(resample).collect();
        mean += median(&logs) / count;
        means.iter_mut().zip(&resampled).for_each(|(mean, own)| *mean += own / count);
        each.push(enclose(median(&logs), resampled));
    }
    (each, enclose(mean, means))
}

fn enclose(log: f64, mut resampled: Vec<f64>) -> Speedup {
    resampled.sort_unstable_by(f64::total_cmp);
    let tail = RESAMPLES / 40;
    Speedup { value: log.exp(), low: resampled[tail].exp(), high: resampled[RESAMPLES - 1 - tail].exp() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drift_cancels_and_the_mean_is_geometric() {
        let drifting = [1.0, 2.0, 4.0, 3.0, 9.0, 1.0];
        let (each, mean) = speedups(&[[&drifting.map(|time| time * 8.0), &drifting], [&[1.0; 6], &[2.0; 6]]]);
        for (found, expected) in [(each[0], 8.0), (each[1], 0.5), (mean, 2.0)] {
            assert!([found.low, found.value, found.high].iter().all(|value| (value - expected).abs() < 1e-9));
        }
    }

    #[test]
    fn the_interval_holds_the_truth_about_as_often_as_it_says() {
        let mut random = Rng::with_seed(1);
        let holds = |_: &_| {
            let [baseline, own] = [3.0, 2.0].map(|time| [(); 21].map(|()| time * (1.0 + random.f64().powi(3))));
            let Speedup { low, high, .. } = speedups(&[[&baseline, &own]]).1;
            (low..=high).contains(&1.5)
        };
        assert!((176..200).contains(&(0..200).filter(holds).count()));
    }
}
