//! Parts of slices.

use crate::{fault, octets, on_each_target, same_as_host};
use hat::prelude::*;

#[device]
fn digest(values: &[i32]) -> i32 {
    let mut hash = values.len() as i32;
    for value in values {
        hash = hash.wrapping_mul(31).wrapping_add(*value);
    }
    hash
}

same_as_host!(ranges_as_subscripts, octets(40), |a: [i32; 8]| -> [i32; 7] {
    let (i, j) = (a[0].unsigned_abs() as usize / 2, 4 + a[1].unsigned_abs() as usize / 3);
    let inner = &a[1..][..6][i..];
    let mut b = a;
    b[i..j].fill(7);
    b[..2].copy_from_slice(&a[j..j + 2]);
    [digest(&a[i..j]), digest(&a[i..=j]), digest(&a[..j]), digest(&a[8..]), digest(&a[..]), digest(inner), digest(&b)]
});

same_as_host!(chunks_windows_and_halves, octets(40), |a: [i32; 8]| -> [i32; 8] {
    let (size, mut b) = (1 + a[0].unsigned_abs() as usize, a);
    let (front, back) = b.split_at_mut(size - 1);
    for (x, y) in front.iter_mut().zip(back) {
        std::mem::swap(x, y);
    }
    for (k, chunk) in b.chunks_mut(3).enumerate() {
        chunk[chunk.len() - 1] += k as i32;
    }
    for pair in b.chunks_exact_mut(2) {
        pair.swap(0, 1);
    }
    let (left, right) = a.split_at(size - 1);
    let mix = |hash: i32, part: &[i32]| hash.wrapping_mul(7).wrapping_add(digest(part));
    [
        a.chunks(size).fold(0, mix),
        a.chunks(size).rev().fold(0, mix),
        a.chunks_exact(size).fold(0, mix),
        a.windows(size).fold(0, mix),
        a.chunks(size).nth(2).map_or(-1, digest),
        digest(left),
        digest(right),
        digest(&b),
    ]
});

same_as_host!(elements_that_may_be_missing, octets(40), |a: [i32; 8]| -> [i32; 5] {
    let (n, mut b) = (a[0].unsigned_abs() as usize, a);
    if let Some(element) = b.get_mut(n + 2) {
        *element = 99;
    }
    let part = &a[..n];
    let ends = match (part.first(), part.last()) {
        (Some(&first), Some(&last)) => first * 10 + last,
        _ => -100,
    };
    [
        a.get(2 * n).copied().unwrap_or(-1),
        a.get(n..6).map_or(-1, digest),
        *part.get(3).unwrap_or(&a[7]),
        ends,
        digest(&b),
    ]
});

#[kernel]
fn reverse_rows(values: &mut [i32], width: usize) {
    let row = &mut values[gix() * width..][..width];
    for k in 0..width / 2 {
        row.swap(k, width - 1 - k);
    }
}

#[kernel]
fn pick(values: &mut [i32], start: usize, end: usize, size: usize) {
    values[0] = values[start..end].chunks(size).count() as i32 + values[start..end][2];
}

#[test]
fn parts_of_buffers_are_written_and_checked() {
    on_each_target(|accelerator| {
        let mut values = Buffer::from_fn(500, |i| i as i32)?;
        accelerator.run(100, reverse_rows(&mut values, 5))?;
        assert!((0..).zip(values.read()?).all(|(i, &value)| value == i / 5 * 5 + 4 - i % 5));
        for (start, end, size, expected) in [
            (3, 501, 1, "index 501 is out of range for length 500"),
            (3, 5, 1, "index 2 is out of range for length 2"),
            (9, 3, 1, "out of range"),
            (3, 9, 0, "by zero"),
        ] {
            let message = fault(accelerator.run(1, pick(&mut values, start, end, size)));
            assert!(message.contains(expected) && message.contains("slices.rs"), "{message}");
        }
        Ok(())
    });
}
