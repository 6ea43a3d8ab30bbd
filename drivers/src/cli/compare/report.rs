//! The figures of a comparison, as a table and as JSON.

use super::statistics::{Speedup, median, speedups};
use crate::printable;
use hat_runtime::Resources;
use serde_json::{Value, json};

/// One launch under one set of options.
pub(super) struct Measured {
    pub(super) device: String,
    /// In milliseconds, for each round.
    pub(super) times: Vec<f64>,
    pub(super) compile_ms: f64,
    pub(super) resources: Option<Resources>,
}

/// One launch under each set.
pub(super) struct Row {
    pub(super) name: String,
    pub(super) sets: Vec<Measured>,
}

pub(super) struct Report<'a> {
    options: &'a [String],
    pub(super) rows: Vec<Row>,
    /// For each set after the first: its speed-up in each row, and their geometric mean.
    pub(super) speedups: Vec<(Vec<Speedup>, Speedup)>,
}

impl<'a> Report<'a> {
    pub(super) fn new(options: &'a [String], rows: Vec<Row>) -> Self {
        let against = |set: usize| {
            speedups(&rows.iter().map(|row| [0, set].map(|set| &row.sets[set].times[..])).collect::<Vec<_>>())
        };
        Self { options, speedups: (1..options.len()).map(against).collect(), rows }
    }

    /// The options of a set, for showing.
    pub(super) fn label(&self, set: usize) -> String {
        if self.options[set].trim().is_empty() { "(default)".to_owned() } else { printable::line(&self.options[set]) }
    }

    fn speedup(&self, row: usize, set: usize) -> Option<Speedup> {
        Some(self.speedups[set.checked_sub(1)?].0[row])
    }

    pub(super) fn table(&self) -> String {
        let cells = |speedup: Option<Speedup>| match speedup {
            Some(Speedup { value, low, high }) => [format!("{value:.3}"), format!("{low:.3} to {high:.3}")],
            None => Default::default(),
        };
        let titles = ["launch", "set", "median ms", "speed-up", "95% interval", "rounds", "registers", "compile ms"];
        let mut lines = vec![titles.map(str::to_owned)];
        for (number, row) in self.rows.iter().enumerate() {
            for (set, Measured { times, compile_ms, resources, .. }) in row.sets.iter().enumerate() {
                let name = if set == 0 { printable::line(&row.name) } else { String::new() };
                let ([speedup, interval], time) = (cells(self.speedup(number, set)), format!("{:.4}", median(times)));
                let registers = resources.map_or("-".to_owned(), |used| used.registers.to_string());
                let (set, rounds) = ((set + 1).to_string(), times.len().to_string());
                lines.push([name, set, time, speedup, interval, rounds, registers, format!("{compile_ms:.0}")]);
            }
        }
        for ((_, mean), set) in self.speedups.iter().zip(2usize..).filter(|_| self.rows.len() > 1) {
            let ([speedup, interval], none) = (cells(Some(*mean)), String::new);
            lines.push([
                "geometric mean".to_owned(),
                set.to_string(),
                none(),
                speedup,
                interval,
                none(),
                none(),
                none(),
            ]);
        }
        let widths: [_; 8] =
            std::array::from_fn(|at| lines.iter().map(|line| line[at].chars().count()).max().unwrap_or(0));
        let align = |line: &[String; 8]| {
            let rest: String =
                line.iter().zip(widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}")).collect();
            let gap = " ".repeat(widths[0] - line[0].chars().count());
            format!("{}{gap}{rest}", line[0]).trim_end().to_owned() + "\n"
        };
        let key = |set: usize| format!("set {}: {} on {}\n", set + 1, self.label(set), self.rows[0].sets[set].device);
        (0..self.options.len()).map(key).chain(lines.iter().map(align)).collect()
    }

    pub(super) fn to_json(&self) -> Value {
        let of = |Speedup { value, low, high }| json!({ "value": value, "low": low, "high": high });
        let launch = |(number, row): (usize, &Row)| {
            let set = |(set, Measured { device, times, compile_ms, resources }): (usize, &Measured)| {
                json!({
                    "device": device, "median_ms": median(times), "times_ms": times, "compile_ms": compile_ms,
                    "speedup": self.speedup(number, set).map(of),
                    "registers": resources.map(|used| used.registers), "spills": resources.map(|used| used.spill_bytes),
                })
            };
            json!({ "name": row.name, "sets": row.sets.iter().enumerate().map(set).collect::<Vec<_>>() })
        };
        let means = [None].into_iter().chain(self.speedups.iter().map(|(_, mean)| Some(of(*mean))));
        json!({
            "options": self.options, "geometric_means": means.collect::<Vec<_>>(),
            "launches": self.rows.iter().enumerate().map(launch).collect::<Vec<_>>(),
        })
    }
}
