//! The four float formats, as bit patterns. Every operation rounds once, to nearest even, and keeps subnormals.

/// A binary floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Float {
    F16,
    BF16,
    F32,
    F64,
}

impl Float {
    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    fn fraction_bits(self) -> u32 {
        match self {
            Self::F16 => 10,
            Self::BF16 => 7,
            Self::F32 => 23,
            Self::F64 => 52,
        }
    }

    pub(crate) fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    fn infinity(self) -> u64 {
        self.sign_bit() - (1 << self.fraction_bits())
    }

    /// The exponent of the smallest subnormal.
    fn least_exponent(self) -> i32 {
        let bias = (self.infinity() >> self.fraction_bits()) as i32 / 2;
        1 - bias - self.fraction_bits() as i32
    }

    pub(crate) fn is_normal(self, bits: u64) -> bool {
        (1 << self.fraction_bits()..self.infinity()).contains(&(bits & !self.sign_bit()))
    }

    /// The exact value: f64 holds every number of every format.
    #[inline]
    pub(crate) fn value(self, bits: u64) -> f64 {
        match self {
            Self::F16 => half::f16::from_bits(bits as u16).to_f64(),
            Self::BF16 => f32::from_bits((bits as u32) << 16).into(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
        }
    }

    /// The nearest number of this format.
    ///
    /// f64 has over twice the precision of the others, so rounding an f64 sum, product, quotient or square root of
    /// their numbers gives what rounding the exact result would.
    #[inline]
    pub(crate) fn round(self, value: f64) -> u64 {
        match self {
            Self::F64 => value.to_bits(),
            Self::F32 => (value as f32).to_bits().into(),
            Self::F16 | Self::BF16 => self.round_narrow(value),
        }
    }

    fn round_narrow(self, value: f64) -> u64 {
        if value.is_nan() {
            return self.infinity() | 1 << (self.fraction_bits() - 1);
        }
        let (field, fraction) = ((value.to_bits() >> 52 & 0x7ff) as i32, value.to_bits() & ((1 << 52) - 1));
        let significand = if field == 0 { fraction } else { fraction | 1 << 52 };
        self.round_scaled(value.is_sign_negative(), significand, field.max(1) - 1075)
    }

    /// The number nearest to `significand * 2^exponent`.
    pub(crate) fn round_scaled(self, negative: bool, significand: u64, exponent: i32) -> u64 {
        let sign = if negative { self.sign_bit() } else { 0 };
        let Some(top) = significand.checked_ilog2() else { return sign };
        let last_place = (exponent + top as i32 - self.fraction_bits() as i32).max(self.least_exponent());
        let kept = match last_place - exponent {
            dropped @ ..=0 => significand << -dropped,
            65.. => 0,
            dropped => {
                let wide = u128::from(significand);
                let (kept, rest, tie) = (wide >> dropped, wide & ((1 << dropped) - 1), 1 << (dropped - 1));
                kept as u64 + u64::from(rest > tie || (rest == tie && kept & 1 == 1))
            }
        };
        // The leading one of `kept` carries into the exponent field.
        let magnitude = (((last_place - self.least_exponent()) as u64) << self.fraction_bits()) + kept;
        sign | magnitude.min(self.infinity())
    }

    /// `a * b + c`, rounded once.
    pub(crate) fn fma(self, a: u64, b: u64, c: u64) -> u64 {
        let (a, b, c) = (self.value(a), self.value(b), self.value(c));
        match self {
            Self::F64 => a.mul_add(b, c).to_bits(),
            // The product is exact.
            _ => self.round(add_to_odd(a * b, c)),
        }
    }

    /// The neighbour of the rounded number `bits` on the side of `exact`, or `bits` if nothing was lost.
    pub(crate) fn other_neighbour(self, bits: u64, exact: f64) -> u64 {
        match self.value(bits).abs().partial_cmp(&exact.abs()) {
            Some(std::cmp::Ordering::Less) => bits + 1,
            Some(std::cmp::Ordering::Greater) => bits - 1,
            _ => bits,
        }
    }
}

/// The sum, with the last bit set if it is inexact, so that a second rounding cannot mistake it for a tie.
fn add_to_odd(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let b_part = sum - a;
    let error = (a - (sum - b_part)) + (b - b_part);
    if !sum.is_finite() || error == 0.0 || sum.to_bits() & 1 == 1 {
        sum
    } else if error > 0.0 {
        sum.next_up()
    } else {
        sum.next_down()
    }
}

#[cfg(test)]
mod tests {
    use super::Float::{BF16, F16, F32, F64};

    #[test]
    fn narrowing_an_f32_agrees_with_the_half_crate() {
        let mut random = fastrand::Rng::with_seed(1);
        for high in 0..=0xffff_u32 {
            for low in [0, 1, 0x0fff, 0x1000, 0x1001, 0x3000, 0x7fff, 0x8000, 0x8001, random.u32(..0x10000)] {
                let value = f32::from_bits(high << 16 | low);
                let (brain, half) = (BF16.round(value.into()), F16.round(value.into()));
                if value.is_nan() {
                    assert!(BF16.value(brain).is_nan() && F16.value(half).is_nan());
                } else {
                    assert_eq!(brain, u64::from(half::bf16::from_f32(value).to_bits()), "{value:e}");
                    assert_eq!(half, u64::from(half::f16::from_f32(value).to_bits()), "{value:e}");
                }
            }
        }
    }

    #[test]
    fn integers_round_as_the_hardware_rounds_them() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..100_000 {
            let value = random.u64(..) >> random.u32(..64) << random.u32(..40);
            assert_eq!(F32.round_scaled(false, value, 0), u64::from((value as f32).to_bits()));
            assert_eq!(F64.round_scaled(false, value, 0), (value as f64).to_bits());
        }
    }

    #[test]
    fn fma_of_f32_agrees_with_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..100_000 {
            let [a, b, c] = [(); 3].map(|()| random.u32(..) & 0xbfff_f801 | 0x3000_0000);
            let expected = f32::from_bits(a).mul_add(f32::from_bits(b), f32::from_bits(c));
            assert_eq!(F32.fma(a.into(), b.into(), c.into()), u64::from(expected.to_bits()));
        }
    }

    #[test]
    fn nothing_rounds_twice() {
        assert_eq!(BF16.round(1.0 + 2f64.powi(-8) + 2f64.powi(-30)), 0x3f81);
        assert_eq!(BF16.round_scaled(false, 16_842_753, 0), 0x4b81);
        assert_eq!(BF16.fma(0x3fc0, 0x3f81, BF16.round(-(2f64.powi(-40)))), 0x3fc1);
        assert_eq!(BF16.fma(0x3fc0, 0x3f81, BF16.round(-(2f64.powi(-100)))), 0x3fc1);
    }
}
