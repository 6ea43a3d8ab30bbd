//! Operators, casts and the methods of numbers, against the standard library.
#![expect(clippy::unnecessary_cast, reason = "a literal takes its type from a cast")]

use crate::{noise, same_as_host, uniform};
use hat::prelude::*;

fn pairs<T: Copy>(values: &[T]) -> Vec<[T; 2]> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b])).collect()
}

fn integers() -> impl Iterator<Item = i64> {
    let edges =
        [7, 8, 15, 16, 31, 32, 63].map(|bit| 1i64 << bit).into_iter().flat_map(|edge| [edge, edge.wrapping_sub(1)]);
    (-3..=3).chain(edges).chain((0..4).map(|seed| noise(seed) as i64))
}

const FLOATS: [f32; 14] =
    [0.0, -0.0, 0.5, -0.5, 0.499_999_97, 1.5, 2.5, -7.25, 1e-40, 8_388_609.0, 3e9, -1e30, f32::INFINITY, f32::NAN];

macro_rules! integer_methods {
    ($($test:ident: $ty:ident),*) => {$(
        same_as_host!($test, pairs(&Vec::from_iter(integers().map(|n| n as $ty))), |pair: [$ty; 2]| -> [[$ty; 8]; 4] {
            let [a, b] = pair;
            let (count, divisor) = (b as u32, if b == 0 || b == !0 { 7 } else { b });
            [
                [a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_neg(), a / divisor, a % divisor,
                    a.wrapping_div(b | 1), a.wrapping_rem(b | 1)],
                [a & b, a | b, a ^ !b, a.wrapping_shl(count), a.wrapping_shr(count), a >> 3, a.rotate_left(count),
                    a.rotate_right(count)],
                [a.min(b), $ty::max(a, b), a.clamp(2, 100), a.saturating_add(b), a.saturating_sub(b),
                    a.abs_diff(b) as $ty, a.rem_euclid(divisor), a.div_euclid(divisor)],
                [a.count_ones() as $ty, a.count_zeros() as $ty, a.leading_zeros() as $ty, a.trailing_zeros() as $ty,
                    a.reverse_bits(), a.swap_bytes(), a.wrapping_pow(count % 70), a.max(1).ilog2() as $ty],
            ]
        });
    )*};
}
integer_methods!(methods_of_i8: i8, methods_of_u16: u16, methods_of_i32: i32, methods_of_u64: u64);

same_as_host!(methods_of_one_sign, pairs(&[0, 1, 2, 5, 64, 65, 1000]), |pair: [u32; 2]| -> [u32; 10] {
    let (a, b, signed) = (pair[0], pair[1], 5 - pair[0] as i32);
    let tests = [a.is_power_of_two(), a.is_multiple_of(b), signed.is_negative(), (2..65).contains(&a)];
    let (quotient, multiple) = (a.div_ceil(b + 1), a.next_multiple_of(b + 1));
    let magnitude = signed.unsigned_abs() + (signed.abs() * signed.signum()).pow(2) as u32;
    [
        quotient,
        multiple,
        magnitude,
        tests[0] as u32,
        tests[1].into(),
        u32::from(tests[2]),
        tests[3] as _,
        u32::MAX - a,
        1 << 31,
        a.next_power_of_two(),
    ]
});

same_as_host!(methods_of_floats, pairs(&FLOATS), |pair: [f32; 2]| -> [[f32; 8]; 3] {
    let [a, b] = pair;
    let tests = [a.is_nan(), a.is_finite(), a.is_infinite(), !a.is_nan() && a.is_sign_negative(), a < b, a != b];
    let mut bits = 0;
    for test in tests {
        bits = 2 * bits + test as i32;
    }
    [
        [a + b, a - b, a * b, a / b, a % b, -a, a.mul_add(b, 0.1), bits as f32],
        [a.abs(), a.sqrt(), a.floor(), a.ceil(), a.trunc(), a.round(), a.round_ties_even(), a.fract()],
        [
            a.signum(),
            a.recip(),
            a.clamp(-1.0, 2.0),
            a.max(1.0) + b.min(f32::MAX),
            a.to_degrees(),
            a.to_radians(),
            a.rem_euclid(b),
            2f32.copysign(a.min(9.0)),
        ],
    ]
});

same_as_host!(powers, -4..9, |n: i32| -> [f64; 3] { [2f64.powi(n), (n as f64).powi(3), f64::from(n).powi(0)] });

same_as_host!(casts, FLOATS, |x: f32| -> [i64; 9] {
    let (half, big) = (f16::from_f32(x), 4_000_000_000 as u64 + (x as u8) as u64);
    let bits = if x.is_nan() { 0 } else { half.to_bits() as i64 + f32::from_bits(x.to_bits() ^ 1).to_bits() as i64 };
    let squared = (half * half).abs().to_f64() as i64;
    [
        x as i8 as i64,
        x as u16 as i64,
        x as i32 as i64,
        x as u32 as i64,
        x as i64,
        x as f64 as usize as i64,
        big as i64,
        bits,
        squared,
    ]
});

same_as_host!(vectors, (0..20).map(|i| uniform(i, 0.5, 4.0)), |x: f32| -> [Float4; 4] {
    let mut v = Float4 { x, y: 1.0, z: -x, w: 0.25 };
    v *= 2.0;
    v += Float4::splat(x) / 3.0;
    v.y -= v[x as usize];
    let Float3 { x: first, z, .. } = Float3::new(x, 2.0, 3.0).cross([1.0, x, 0.5].into()).normalize();
    let steps = (Int2::new(x as i32, -7).abs() * 3).max(Int2::splat(5));
    let last = Float4::new(first, z, steps.sum() as f32, if v == v * 1.0 { v.length() } else { 0.0 });
    [-v, 1.0 - v.abs().sqrt(), v.mul_add(v, Float4::default()).min(v), last]
});

#[test]
fn library_functions_are_the_named_ones() {
    #[device]
    fn all(x: f64) -> [f64; 20] {
        let (sine, cosine) = x.sin_cos();
        [
            x.exp(),
            x.exp2(),
            x.ln(),
            x.log2(),
            x.log10(),
            x.log(3.0),
            x.sin(),
            x.cos(),
            x.tan(),
            x.asin(),
            x.acos(),
            x.atan(),
            x.sinh(),
            x.cosh(),
            x.tanh(),
            x.powf(1.7),
            x.atan2(-2.0),
            x.rsqrt(),
            x.hypot(-2.0) + 0f32.hypot(0.0) as f64,
            sine - cosine,
        ]
    }

    #[kernel]
    fn apply(results: &mut [f64; 20], x: f64) {
        *results = all(x);
    }
    crate::on_each_target(|accelerator| {
        let mut results = Buffer::zeroed(1)?;
        accelerator.run(1, apply(&mut results, 0.3))?;
        for (result, expected) in results.read()?[0].iter().zip(all(0.3)) {
            assert!((result - expected).abs() < 1e-14, "{result} is not {expected}");
        }
        Ok(())
    });
}
