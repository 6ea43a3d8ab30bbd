//! Each kernel twice: with plain subscripts and loops, and with iterators, closures, traits or enums.

use hat::prelude::*;

#[kernel]
pub fn row_product_plain(a: &[f32], b: &[f32], out: &mut [f32], n: u32) {
    let (n, mut sum) = (n as usize, -0.0);
    for k in 0..n {
        sum += a[giy() * n + k] * b[gix() * n + k];
    }
    out[giy() * n + gix()] = sum;
}

#[kernel]
pub fn row_product(a: &[f32], b: &[f32], out: &mut [f32], n: u32) {
    let n = n as usize;
    let (left, right) = (&a[giy() * n..][..n], &b[gix() * n..(gix() + 1) * n]);
    out[giy() * n + gix()] = left.iter().zip(right).map(|(x, y)| x * y).sum();
}

#[kernel]
pub fn product_plain(a: &[f32], b: &[f32], out: &mut [f32], n: u32) {
    let (n, mut sum) = (n as usize, 0.0);
    for k in 0..n {
        sum += a[giy() * n + k] * b[k * n + gix()];
    }
    out[giy() * n + gix()] = sum;
}

#[kernel]
pub fn product(a: &[f32], b: &[f32], out: &mut [f32], n: u32) {
    let n = n as usize;
    let at = |matrix: &[f32], row: usize, column: usize| matrix[row * n + column];
    out[giy() * n + gix()] = (0..n).fold(0.0, |sum, k| sum + at(a, giy(), k) * at(b, k, gix()));
}

#[kernel]
pub fn normalize_plain(a: &[f32], b: &[f32], out: &mut [f32], n: u32) {
    let (n, mut sum, mut squares) = (n as usize, -0.0, -0.0f32);
    for k in 0..n {
        sum += a[gix() * n + k];
    }
    let mean = sum / n as f32;
    for k in 0..n {
        squares += (a[gix() * n + k] - mean) * (a[gix() * n + k] - mean);
    }
    let scale = (squares / n as f32).rsqrt();
    for k in 0..n {
        out[gix() * n + k] = (a[gix() * n + k] - mean) * scale * b[k];
    }
}

#[kernel]
pub fn normalize(a: &[f32], b: &[f32], out: &mut [f32], n: u32) {
    let n = n as usize;
    let row = &a[gix() * n..][..n];
    let mean = row.iter().sum::<f32>() / n as f32;
    let scale = (row.iter().map(|x| (x - mean) * (x - mean)).sum::<f32>() / n as f32).rsqrt();
    for ((y, x), weight) in out[gix() * n..][..n].iter_mut().zip(row).zip(&b[..n]) {
        *y = (x - mean) * scale * weight;
    }
}

#[kernel]
pub fn filtered_plain(a: &[f32], b: &[f32], out: &mut [f32], n: u32) {
    let (x, mut sum) = (a[gix()], -0.0);
    for k in 0..n as usize {
        if b[k] > x {
            sum += (b[k] - x).sqrt();
        }
    }
    out[gix()] = sum;
}

#[device]
trait Distance {
    fn to(&self, other: f32) -> f32;
}

#[device]
impl Distance for f32 {
    fn to(&self, other: f32) -> f32 {
        (other - self).sqrt()
    }
}

#[device]
fn total_distance(from: impl Distance, others: impl Iterator<Item = f32>) -> f32 {
    others.map(|other| from.to(other)).sum()
}

#[kernel]
pub fn filtered(a: &[f32], b: &[f32], out: &mut [f32], n: u32) {
    let x = a[gix()];
    out[gix()] = total_distance(x, b[..n as usize].iter().copied().filter(|&y| y > x));
}

#[kernel]
pub fn neighbours_plain(a: &[f32], b: &[f32], out: &mut [f32], n: u32) {
    let next = gix() + n as usize;
    out[gix()] = a[gix()] + if next < b.len() { b[next] } else { 0.0 };
}

#[kernel]
pub fn neighbours(a: &[f32], b: &[f32], out: &mut [f32], n: u32) {
    out[gix()] = a[gix()] + if let Some(next) = b.get(gix() + n as usize) { *next } else { 0.0 };
}
