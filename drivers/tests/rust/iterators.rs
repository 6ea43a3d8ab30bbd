//! Iterators beyond `for`.
#![allow(clippy::unnecessary_fold, clippy::map_clone, clippy::needless_for_each)]

use crate::{octets, same_as_host, uniform};
use hat::prelude::*;

#[device]
fn square(x: f32) -> f32 {
    x * x
}

fn floats() -> impl Iterator<Item = [f32; 6]> {
    (0..30).map(|seed| std::array::from_fn(|i| uniform(seed * 6 + i, -1e3, 1e3))).chain([[-0.0; 6]])
}

same_as_host!(floats_are_summed_in_order, floats(), |a: [f32; 6]| -> [f32; 7] {
    let mean = a.iter().sum::<f32>() / a.len() as f32;
    let deviations = a.iter().map(|x| x - mean).map(square);
    [
        mean,
        deviations.clone().sum(),
        deviations.rev().sum(),
        a.iter().zip(&a[1..]).map(|(x, y)| x * y).sum(),
        a[..0].iter().sum(),
        a.into_iter().take(3).product(),
        a.iter().copied().fold(f32::NEG_INFINITY, f32::max),
    ]
});

same_as_host!(adapters_combine, octets(40), |a: [i32; 8]| -> [i32; 6] {
    let n = a[0].unsigned_abs() as usize;
    let mix = |hash: i32, item: i32| hash.wrapping_mul(31).wrapping_add(item);
    let range = a[1]..a[2] + 6;
    let mut total = 0;
    a.iter().enumerate().filter(|&(i, _)| i % 3 != 0).for_each(|(i, x)| total += i as i32 * x);
    for x in a.iter().filter(|x| **x > 0).map(|x| x * x).rev() {
        if x == 25 {
            break;
        }
        total = mix(total, x);
    }
    [
        range.clone().step_by(n + 1).rev().fold(0, mix),
        range.rev().skip(1).map(|i| i * i).take(n).fold(0, mix),
        (0..=n).map(|i| i as i32).zip(a).map(|(i, x)| i - x).fold(0, mix),
        a.iter().filter(|&&x| x > 2).count() as i32,
        (0..20).step_by(3).map(|i| (0..i).sum::<i32>()).sum(),
        total,
    ]
});

same_as_host!(reversed_closures_see_what_the_host_shows_them, octets(20), |a: [i32; 8]| -> [i32; 3] {
    let mut seen = 0;
    let mut see = |x: i32| {
        seen = (seen * 3 + x) % 1000;
        seen
    };
    let first = a.iter().take(5).zip(&a[2..]).map(|(x, y)| see(x - y)).rev().sum();
    let second = a.into_iter().map(see).enumerate().rev().take(3).map(|(i, x)| i as i32 * x).sum();
    [first, second, seen]
});

same_as_host!(searches_stop_early, octets(60), |a: [i32; 8]| -> [i32; 8] {
    let (part, mut calls) = (&a[..a[0].unsigned_abs() as usize], 0);
    let has_large = part.iter().any(|&x| {
        calls += 1;
        x > 6
    });
    [
        i32::from(has_large) + 2 * i32::from(part.iter().all(|&x| x > -3)),
        calls,
        part.iter().position(|&x| x < 0).map_or(-1, |i| i as i32),
        part.iter().filter(|x| **x != 1).position(|&x| x < 0).map_or(-1, |i| i as i32),
        part.iter().find(|x| **x % 4 == 2).copied().unwrap_or(-9),
        part.iter().max().map_or(-9, |x| *x),
        part.iter().map(|x| x * 3).min().unwrap_or(-9),
        part.iter().copied().reduce(|a, b| a * 2 - b).unwrap_or(-9),
    ]
});

same_as_host!(arrays_come_from_closures, octets(5), |a: [i32; 8]| -> [i32; 8] {
    let long: [i32; 100] = std::array::from_fn(|i| a[i % 8] * i as i32);
    a.map(|x| long[(x + 4) as usize * 7])
});
