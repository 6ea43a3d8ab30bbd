//! Closures, and functions that take them.

use crate::{octets, same_as_host};
use hat::prelude::*;

same_as_host!(closures_see_the_variables_of_their_place, -3..9, |n: i32| -> [i32; 6] {
    let mut scale = 2;
    let by_value = move |x: i32| x * scale;
    scale += n;
    let by_reference = |x| x * scale + by_value(1);
    let scale = 100;
    let mut count = 0;
    let mut next = || {
        count += 1;
        count
    };
    let ordered = next() * 10 + next();
    let mut own = move || {
        count += 5;
        count
    };
    let clamp = |x: i32| -> i32 {
        for limit in [2, 5] {
            if x < limit {
                return limit;
            }
        }
        x
    };
    let length = |values: &[i32]| values.len() as i32;
    [by_value(n) + scale, by_reference(3), ordered, own() + own() + count, clamp(n) * clamp(n + 2), length(&[n; 3])]
});

#[device]
fn twice(f: impl Fn(i32) -> i32, x: i32) -> i32 {
    f(f(x))
}

#[device]
fn four_times<F: Fn(i32) -> i32>(f: &F, x: i32) -> i32 {
    twice(|y| twice(f, y), x)
}

#[device]
fn visit<T: Copy, F>(values: &[T], mut action: F) -> usize
where
    F: FnMut(T) -> bool,
{
    for (i, value) in values.iter().enumerate() {
        if !action(*value) {
            return i;
        }
    }
    values.len()
}

#[device]
fn total(items: impl Iterator<Item = i32>) -> i32 {
    items.map(|x| x + 1).sum()
}

same_as_host!(functions_take_closures_and_iterators, octets(20), |a: [i32; 8]| -> [i32; 5] {
    let mut seen = 0;
    let stop = visit(&a, |x| {
        seen += x;
        seen < 9
    });
    let step = |x| 2 * x + a[1];
    [twice(step, a[0]), four_times(&step, 1), stop as i32, seen, total(a.iter().map(|x| x * a[2])) + total(0..a[3])]
});
