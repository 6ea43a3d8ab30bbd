//! Four ways to compute `c = a * b` for `n` by `n` matrices in rows. All add in the same order, so they give the same bits.

use hat::prelude::*;

/// One work-item for each element of `c`.
#[kernel]
pub fn naive(a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let (column, row) = (gix(), giy());
    let mut sum = 0.0;
    for k in 0..n {
        sum += a[row * n + k] * b[k * n + column];
    }
    c[row * n + column] = sum;
}

/// A group stages `T` by `T` tiles in local memory.
#[kernel(local_size = [T, T])]
pub fn tiled<const T: usize>(a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let (mut left, mut right) = (local::<[[f32; T]; T]>(), local::<[[f32; T]; T]>());
    let (x, y, column, row) = (lix(), liy(), gix(), giy());
    let mut sum = 0.0;
    for start in (0..n).step_by(T) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        barrier();
        for k in 0..T {
            sum += left[y][k] * right[k][x];
        }
        barrier();
    }
    c[row * n + column] = sum;
}

/// A group computes `B` by `B` elements in steps of `K`, and each work-item keeps `R` by `R` of them in registers.
#[kernel(local_size = [B / R, B / R])]
pub fn register_tiled<const B: usize, const K: usize, const R: usize>(a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let (mut left, mut right) = (local::<[[f32; B]; K]>(), local::<[[f32; B]; K]>());
    let (top, first, items) = (biy() * B, bix() * B, (B / R) * (B / R));
    let mut sums = [[0.0; R]; R];
    for start in (0..n).step_by(K) {
        for turn in 0..B * K / items {
            let i = turn * items + liy() * (B / R) + lix();
            left[i % K][i / K] = a[(top + i / K) * n + start + i % K];
            right[i / B][i % B] = b[(start + i / B) * n + first + i % B];
        }
        barrier();
        for k in 0..K {
            for y in 0..R {
                for x in 0..R {
                    sums[y][x] += left[k][liy() * R + y] * right[k][lix() * R + x];
                }
            }
        }
        barrier();
    }
    for y in 0..R {
        for x in 0..R {
            c[(giy() * R + y) * n + gix() * R + x] = sums[y][x];
        }
    }
}

/// The same with blocks of 64 by 64, moving and multiplying four numbers at a time.
#[kernel(local_size = [16, 16])]
pub fn float4(a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let (mut left, mut right) = (local::<[[Float4; 4]; 64]>(), local::<[[Float4; 16]; 16]>());
    let (x, y) = (lix(), liy());
    let (row, quarter) = (4 * y + x / 4, x % 4);
    let mut sums = [Float4::splat(0.0); 4];
    for start in (0..n).step_by(16) {
        left[row][quarter] = Float4::load(a, (biy() * 64 + row) * n + start + 4 * quarter);
        right[y][x] = Float4::load(b, (start + y) * n + 4 * gix());
        barrier();
        for k in 0..4 {
            for (i, sum) in sums.iter_mut().enumerate() {
                let factors = left[4 * y + i][k];
                *sum += factors.x * right[4 * k][x];
                *sum += factors.y * right[4 * k + 1][x];
                *sum += factors.z * right[4 * k + 2][x];
                *sum += factors.w * right[4 * k + 3][x];
            }
        }
        barrier();
    }
    for (i, sum) in sums.iter().enumerate() {
        sum.store(c, (4 * giy() + i) * n + 4 * gix());
    }
}
