//! One scalar, as bits and as text.

use super::counts::{ungrouped, whole_number};
use hat_runtime::Scalar;
use hat_tree::ScalarExt;
use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Number {
    pub(crate) scalar: Scalar,
    pub(crate) bits: u64,
}

impl Number {
    pub(crate) fn load(scalar: Scalar, bytes: &[u8]) -> Self {
        let (mut word, size) = ([0; 8], scalar.size() as usize);
        word[..size].copy_from_slice(&bytes[..size]);
        let bits = u64::from_le_bytes(word);
        Self { scalar, bits: if scalar == Scalar::Bool { u64::from(bits != 0) } else { bits } }
    }

    pub(crate) fn store(self, bytes: &mut [u8]) {
        let size = self.scalar.size() as usize;
        bytes[..size].copy_from_slice(&self.bits.to_le_bytes()[..size]);
    }

    /// The float nearest to `value`, or `None` if `scalar` is no float type.
    #[inline]
    pub(crate) fn rounded(scalar: Scalar, value: f64) -> Option<Self> {
        scalar.is_float().then(|| Self { scalar, bits: scalar.encode_float(value) })
    }

    pub(crate) fn float(self) -> Option<f64> {
        self.scalar.is_float().then(|| self.scalar.decode_float(self.bits))
    }

    pub(crate) fn integer(self) -> i128 {
        self.scalar.decode_integer(self.bits)
    }

    pub(crate) fn parse(scalar: Scalar, text: &str) -> Result<Self, String> {
        let invalid = || format!("`{text}` is not a value of type {scalar}");
        let too_large = || format!("{text} is out of range for {scalar}");
        let text = &*ungrouped(&text.to_lowercase()).ok_or_else(invalid)?;
        match scalar {
            Scalar::Bool => match text {
                "true" | "1" => Ok(Self { scalar, bits: 1 }),
                "false" | "0" => Ok(Self { scalar, bits: 0 }),
                _ => Err(invalid()),
            },
            Scalar::F16 | Scalar::BF16 | Scalar::F32 | Scalar::F64 => {
                let value = if scalar == Scalar::F32 { text.parse::<f32>().map(f64::from) } else { text.parse() };
                let number = value.ok().and_then(|value| Self::rounded(scalar, value)).ok_or_else(invalid)?;
                let overflows = number.float().is_some_and(f64::is_infinite) && text.contains(char::is_numeric);
                if overflows { Err(too_large()) } else { Ok(number) }
            }
            _ => {
                let value = parse_integer(text).ok_or_else(invalid)?;
                let number = Self::load(scalar, &value.to_le_bytes());
                if number.integer() == value { Ok(number) } else { Err(too_large()) }
            }
        }
    }
}

fn parse_integer(text: &str) -> Option<i128> {
    let (sign, magnitude) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    match magnitude.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|value| sign * i128::from(value)),
        None => whole_number(text),
    }
}

/// Floats take the fewest digits that read back the same.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn write<T: fmt::Display + fmt::LowerExp>(f: &mut fmt::Formatter<'_>, value: T, size: f64) -> fmt::Result {
            if size == 0.0 || (1e-5..1e16).contains(&size) { write!(f, "{value}") } else { write!(f, "{value:e}") }
        }
        match (self.scalar, self.float()) {
            (Scalar::Bool, _) => (self.bits != 0).fmt(f),
            (_, None) => self.integer().fmt(f),
            (Scalar::F64, Some(value)) => write(f, value, value.abs()),
            (Scalar::F32, Some(value)) => write(f, value as f32, value.abs()),
            (scalar, Some(value)) => {
                let mut candidates = (0..5).filter_map(|digits| format!("{value:.digits$e}").parse::<f64>().ok());
                let shortest = candidates.find(|&short| Self::rounded(scalar, short) == Some(*self)).unwrap_or(value);
                write(f, shortest, shortest.abs())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_narrow_float_reads_back() {
        for scalar in [Scalar::F16, Scalar::BF16] {
            for number in (0..=0xffff).map(|bits| Number { scalar, bits }) {
                let back = Number::parse(scalar, &number.to_string()).unwrap();
                assert!(back == number || back.float().unwrap().is_nan() && number.float().unwrap().is_nan());
            }
        }
    }

    #[test]
    fn narrow_floats_round_once() {
        let above_a_tie = 1.0 + 2f64.powi(-8) + 2f64.powi(-30);
        assert_eq!(Number::rounded(Scalar::BF16, above_a_tie).unwrap().bits, 0x3f81);
        assert_eq!(Number::rounded(Scalar::BF16, 1.0 + 2f64.powi(-8)).unwrap().bits, 0x3f80);
    }
}
