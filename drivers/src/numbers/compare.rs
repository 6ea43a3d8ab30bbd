//! Comparing results with expected values.

use super::Scalars;
use super::number::Number;
use hat_runtime::DataType;

/// How far a result may be from its expected value: `atol + rtol * |expected|`. With neither, bits must be equal.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Tolerance {
    /// Allowed difference, relative to the expected value [default: equal bits]
    #[arg(long, value_parser = parse_tolerance)]
    pub(crate) rtol: Option<f64>,
    /// Allowed absolute difference [default: equal bits]
    #[arg(long, value_parser = parse_tolerance)]
    pub(crate) atol: Option<f64>,
}

fn parse_tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&value| value >= 0.0).ok_or("expected a number that is not negative")
}

impl Tolerance {
    /// Describes how two equally long arrays of `element` differ, if they do. Any NaN equals any other.
    pub(crate) fn difference(self, element: &DataType, actual: &[u8], expected: &[u8]) -> Option<String> {
        if actual == expected {
            return None;
        }
        let scalars = Scalars::of(element);
        let mut wrong = scalars.within(actual.len()).filter_map(|(offset, scalar)| {
            let pair = (Number::load(scalar, &actual[offset..]), Number::load(scalar, &expected[offset..]));
            (!self.accepts(pair.0, pair.1)).then_some((offset as u64 / element.size(), pair))
        });
        let (index, (got, wanted)) = wrong.next()?;
        let (count, total) = (wrong.count() + 1, actual.len() / scalars.stride * scalars.period.len());
        Some(format!("{count} of {total} values differ; at index {index} is {got}, expected {wanted}"))
    }

    fn accepts(self, actual: Number, expected: Number) -> bool {
        let (distance, size) = match (actual.float(), expected.float()) {
            _ if actual == expected => return true,
            (Some(a), Some(b)) if !a.is_finite() || !b.is_finite() => return a.is_nan() && b.is_nan(),
            (Some(a), Some(b)) => ((a - b).abs(), b.abs()),
            _ => (actual.integer().abs_diff(expected.integer()) as f64, expected.integer().abs() as f64),
        };
        self.rtol.or(self.atol).is_some() && distance <= self.atol.unwrap_or(0.0) + self.rtol.unwrap_or(0.0) * size
    }
}
