//! `zeros:N`, `iota:N` and `random:N:SEED`.

use super::{Array, Layout, count, elements_mut, peel};
use crate::numbers::counts::{parse_count, parse_shape};
use crate::numbers::{Number, Scalars};
use hat_runtime::Scalar;
use std::sync::Mutex;
use std::thread;

/// About how much a thread fills at a time.
const CHUNK_BYTES: usize = 4 << 20;

/// The value of a buffer's n-th scalar as a function of n.
#[derive(Clone, Copy)]
pub(in crate::cli) enum Pattern {
    Zeros,
    Iota,
    Random(u64),
}

impl Pattern {
    /// The pattern and the shape that `text` asks for, or `None` if it names no pattern.
    pub(in crate::cli) fn parse(text: &str) -> Option<Result<(Self, Vec<u64>), String>> {
        let (name, rest) = text.split_once(':')?;
        let (pattern, sizes) = match (name, rest.split_once(':')) {
            ("zeros", _) => (Ok(Self::Zeros), rest),
            ("iota", _) => (Ok(Self::Iota), rest),
            ("random", None) => (Ok(Self::Random(0)), rest),
            ("random", Some((sizes, seed))) => (
                parse_count(seed).map(Self::Random).map_err(|_| format!("the seed `{seed}` is not a whole number")),
                sizes,
            ),
            _ => return None,
        };
        let shape = parse_shape(sizes).ok_or_else(|| format!("`{sizes}` is not a size such as 1024, 1e6 or 32x32"));
        Some(pattern.and_then(|pattern| Ok((pattern, shape?))))
    }

    pub(in crate::cli) fn generate(self, shape: &[u64], layout: Layout) -> Result<Array, String> {
        let mut buffer = layout.zeroed(count(shape).ok_or("out of memory: the size is over 2^64")?)?;
        if !matches!(self, Self::Zeros) {
            self.fill_in_parallel(&Scalars::of(layout.element), elements_mut(&mut buffer)?);
        }
        Ok(Array { buffer, shape: [shape, &peel(layout.element).1].concat() })
    }

    fn fill_in_parallel(self, scalars: &Scalars, bytes: &mut [u8]) {
        let periods = CHUNK_BYTES.div_ceil(scalars.stride);
        let chunks = bytes.chunks_mut(periods * scalars.stride).enumerate();
        let threads = chunks.len().min(thread::available_parallelism().map_or(1, usize::from));
        let chunks = Mutex::new(chunks);
        let next = || chunks.lock().ok()?.next();
        let work = || {
            while let Some((number, chunk)) = next() {
                self.fill(scalars, (number * periods * scalars.period.len()) as u64, chunk);
            }
        };
        thread::scope(|scope| {
            // The others do the part of a thread that cannot start.
            (1..threads).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
            work();
        });
    }

    /// Fills `bytes`, which start with scalar number `first`.
    fn fill(self, scalars: &Scalars, first: u64, bytes: &mut [u8]) {
        // One loop per type, in which the choices of `bits` fold away.
        macro_rules! fill_with {
            ($only:expr, $($scalar:ident: $size:literal),*) => {
                match $only {
                    $(Scalar::$scalar => for (slot, n) in bytes.as_chunks_mut::<$size>().0.iter_mut().zip(first..) {
                        slot.copy_from_slice(&self.bits(Scalar::$scalar, n).to_le_bytes()[..$size]);
                    })*
                }
            };
        }
        if let [(_, only)] = scalars.period[..]
            && only.size() as usize == scalars.stride
        {
            fill_with!(only, Bool: 1, I8: 1, U8: 1, I16: 2, U16: 2, F16: 2, BF16: 2, I32: 4, U32: 4, F32: 4, I64: 8,
                U64: 8, F64: 8);
            return;
        }
        for ((offset, scalar), n) in scalars.within(bytes.len()).zip(first..) {
            Number { scalar, bits: self.bits(scalar, n) }.store(&mut bytes[offset..]);
        }
    }

    #[inline(always)]
    fn bits(self, scalar: Scalar, n: u64) -> u64 {
        let (integer, float) = match self {
            Self::Zeros => (0, 0.0),
            Self::Iota => (n, n as f64),
            Self::Random(seed) => {
                let random = mix(mix(seed).wrapping_add(n.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)));
                // No more digits than the type has, so that nothing rounds up to 1.
                let digits = match scalar {
                    Scalar::BF16 => 8,
                    Scalar::F16 => 11,
                    Scalar::F32 => 24,
                    _ => 53,
                };
                (random, (random >> (64 - digits)) as f64 / (1u64 << digits) as f64)
            }
        };
        match Number::rounded(scalar, float) {
            Some(number) => number.bits,
            None if scalar == Scalar::Bool => integer & 1,
            None => integer,
        }
    }
}

/// The output function of SplitMix64.
#[inline(always)]
fn mix(mut z: u64) -> u64 {
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
